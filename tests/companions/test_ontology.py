import networkx as nx
import numpy as np
import pytest
from cafaeval.evaluation import cafa_eval
from sklearn.metrics import average_precision_score

from linkstack.common.errors import InputError
from linkstack.common.matrices import Sparse
from linkstack.companions.proteins.information import accretion, read_information, write_information
from linkstack.companions.proteins.metrics import measure
from linkstack.companions.proteins.obo import OBSOLETE, read_obo
from linkstack.companions.proteins.ontology import most_frequent


def term(name, *lines, aspect="process"):
    return "\n".join(["[Term]", f"id: {name}", f"namespace: {aspect}", *lines, "", ""])


def read(folder, *stanzas):
    (folder / "go.obo").write_text("ontology: go\n\n" + "".join(stanzas))
    return read_obo(folder / "go.obo")


@pytest.fixture(params=range(3))
def dag(request, tmp_path):
    """Two aspects with several parents to a term, named in no useful order. The graph's edges lead to the parents."""
    rng, graph, stanzas = np.random.default_rng(request.param), nx.DiGraph(), []
    for aspect in ("a", "b"):
        names = [f"{aspect}:{number}" for number in rng.permutation(15)]
        for place, name in enumerate(names):
            parents = {names[other] for other in rng.integers(place, size=2)} if place else ()
            graph.add_edges_from((name, parent) for parent in parents)
            stanzas.append(term(name, *(f"is_a: {parent}" for parent in sorted(parents)), aspect=aspect))
    ontology = read(tmp_path, *rng.permutation(stanzas)).ontology
    graph = nx.relabel_nodes(graph, {name: number for number, name in enumerate(ontology.terms)})
    return ontology, graph, rng.random((40, 30))


def test_the_repairs_are_the_extremes_over_relatives(dag):
    ontology, graph, scores = dag
    up = np.column_stack([scores[:, [n, *nx.ancestors(graph, n)]].max(axis=1) for n in range(30)])
    down = np.column_stack([scores[:, [n, *nx.descendants(graph, n)]].min(axis=1) for n in range(30)])
    np.testing.assert_array_equal(ontology.raised(scores), up)
    np.testing.assert_array_equal(ontology.lowered(scores), down)
    np.testing.assert_array_equal(ontology.with_ancestors(Sparse(1.0 * (scores > 0.9))).toarray(), up > 0.9)
    children, parents = np.array(graph.edges).T
    mean, final = (scores + up + down) / 3, ontology.consistent(scores)
    assert (mean[:, children] > mean[:, parents]).any() and (final[:, children] <= final[:, parents]).all()
    np.testing.assert_array_equal(final, ontology.lowered(mean))


def test_conditional_scores_follow_the_recursion(dag):
    ontology, graph, given = dag

    def chance(n):
        return given[:, n] * (1 - np.prod([1 - chance(parent) for parent in graph[n]], axis=0) if graph[n] else 1)

    np.testing.assert_allclose(ontology.from_conditional(given), np.column_stack([chance(n) for n in range(30)]))
    truth = given > 0.5
    expected = [truth[:, list(graph[n])].any(axis=1) | (not graph[n]) for n in range(30)]
    np.testing.assert_array_equal(ontology.has_true_parent(Sparse(1.0 * truth)), np.column_stack(expected))


def test_given_the_rarest_parent_the_chain_rule_is_exact_and_given_any_parent_it_is_too_high(dag):
    ontology, _, noise = dag
    truth = 1.0 * ontology.raised(noise > 0.8)

    def shares_by(own):
        given = truth.sum(axis=0) / own.has_true_parent(Sparse(truth)).sum(axis=0).clip(1)
        return own.from_conditional(given[None])[0]

    np.testing.assert_allclose(shares_by(ontology.by_rarest_parents(truth.sum(axis=0))), truth.mean(axis=0))
    assert (shares_by(ontology) - truth.mean(axis=0)).max() > 0.02


def test_a_terms_information_is_its_surprise_given_all_its_parents(dag):
    ontology, graph, noise = dag
    truth = ontology.raised(noise > 0.9)
    padded = np.vstack([truth, np.ones(30, bool)])
    expected = [-np.log2(padded[padded[:, list(graph[n])].all(axis=1), n].mean()) * bool(graph[n]) for n in range(30)]
    np.testing.assert_allclose(accretion(ontology, Sparse(1.0 * truth)), expected, atol=1e-12)


def test_the_most_frequent_terms_keep_all_their_parents(dag):
    ontology, graph, scores = dag
    for limit in range(1, 30):
        kept = most_frequent((ontology.raised(scores[:2]) > 0.8).sum(axis=0), limit)
        assert set(map(tuple, kept[ontology.subset(kept).edges])) == set(graph.out_edges(kept))


def test_fmax_is_cafaevals_and_average_precision_is_scikit_learns(dag, tmp_path):
    ontology, _, noise = dag
    truth = ontology.raised(noise > 0.94)
    scores = ontology.lowered((0.3 * truth + 0.7 * noise[::-1]).round(2))
    scores[scores < 0.15] = 0
    (tmp_path / "predictions").mkdir()
    for name, values in (("truth.tsv", truth), ("predictions/ours.tsv", scores)):
        lines = (f"p{row}\t{ontology.terms[n]}\t{values[row, n]}\n" for row, n in np.argwhere(values))
        (tmp_path / name).write_text("".join(lines))
    weights = noise[0] * (noise[1] > 0.3)
    write_information(tmp_path / "IA.txt", ontology, weights)
    chunks = [(Sparse(1.0 * truth[rows]), Sparse(scores[rows])) for rows in (slice(1), slice(1, 25), slice(25, None))]
    ours = measure(ontology, chunks, read_information(tmp_path / "IA.txt", ontology))
    best = cafa_eval(*(str(tmp_path / name) for name in ("go.obo", "predictions", "truth.tsv", "IA.txt")))[1]
    assert [ours["fmax_a"], ours["fmax_b"]] == pytest.approx(best["f"]["f"].tolist(), abs=1e-12)
    assert [ours["weighted_fmax_a"], ours["weighted_fmax_b"]] == pytest.approx(best["f_w"]["f_w"].tolist(), abs=1e-12)
    annotated = np.column_stack([truth[:, ontology.aspects == aspect].any(axis=1) for aspect in ontology.aspects])
    counted = annotated & (ontology.depths > 0)
    assert not annotated.all()
    assert ours["average_precision"] == pytest.approx(average_precision_score(truth[counted], scores[counted]))


def test_relations_alternative_ids_and_obsolete_terms(tmp_path):
    obo = read(
        tmp_path,
        term(
            "child",
            "alt_id: alias",
            "is_a: root ! a comment",
            "relationship: part_of part",
            "relationship: regulates z",
        ),
        term("part", "is_a: root", "relationship: part_of z"),
        term("old", "is_obsolete: true", "alt_id: older"),
        term("root"),
        term("z", aspect="function"),
    )
    edges = obo.ontology.terms[obo.ontology.edges].tolist()
    assert edges == [["part", "root"], ["child", "root"], ["child", "part"]]
    assert obo.numbers["alias"] == obo.numbers["child"] and obo.numbers["old"] == obo.numbers["older"] == OBSOLETE


@pytest.mark.parametrize(
    ("stanzas", "message"),
    [
        ([term("a", "is_a: c"), term("b", "is_a: a"), term("c", "relationship: part_of b")], "cycle.*a > b > c > a"),
        ([term("a", "is_a: a")], "cycle.*a > a"),
        ([term("a", "is_a: b")], "a is_a b, which the file does not define"),
        (["[Term]\nid: a\nname: a\n"], "a has no namespace"),
        (["[Term]\nname: a\n"], "a term has no 'id'"),
        ([term("a", "nonsense")], "cannot be read as an ontology.*nonsense"),
        ([], r"holds no \[Term\]"),
    ],
)
def test_a_bad_ontology_is_refused(tmp_path, stanzas, message):
    with pytest.raises(InputError, match=rf"go\.obo.*{message}"):
        read(tmp_path, *stanzas)
