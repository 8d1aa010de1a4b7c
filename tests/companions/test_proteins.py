from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import normalize

from linkstack.common.components.fitting import Fitting
from linkstack.common.errors import InputError
from linkstack.common.matrices import Sparse
from linkstack.common.metrics import auc
from linkstack.companions.proteins.base import BaseModel
from linkstack.companions.proteins.boosting import SketchedTrees
from linkstack.companions.proteins.dataset import Proteins
from linkstack.companions.proteins.demo import write_demo
from linkstack.companions.proteins.gcn import Convolution, GCNStacker
from linkstack.companions.proteins.inputs import prepare
from linkstack.companions.proteins.listing import Listing
from linkstack.companions.proteins.networks import Averaged, Landmarks
from linkstack.companions.proteins.ontology import Ontology
from linkstack.companions.proteins.plan import ProteinsPlan
from linkstack.companions.proteins.scores import pooled
from linkstack.companions.proteins.settings import GCNSettings, LogisticSettings, NetworkSettings, TreeSettings
from linkstack.companions.proteins.stages import base_scores, stacked_scores
from linkstack.companions.proteins.submission import Predictions
from linkstack.companions.proteins.targets import Targets

CPU = torch.device("cpu")
DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")),
]
CHAIN = Ontology(np.array(["root", "child", "leaf"]), np.array(["a"] * 3), np.array([[1, 0], [2, 1]]))


@pytest.fixture
def folder(tmp_path):
    write_demo(tmp_path)
    return tmp_path


def prepared(folder, terms=1000, **files):
    plan = ProteinsPlan({"data": str(folder), "proteins": {"files": files}})
    plan.check()
    prepare(plan.inputs, 30, folder / "cache/dataset.json")
    return Proteins(folder / "cache/dataset.json", terms)


def append(path, text):
    path.write_text(path.read_text() + text)


def planted(rows=600):
    """Two terms, each with its own feature, and a third of the second's targets unknown."""
    rng = np.random.default_rng(0)
    features = rng.standard_normal((rows, 4)).astype(np.float32)
    targets = (3 * features[:, :2] > rng.logistic(size=(rows, 2))).astype(np.float32)
    targets[::3, 1] = np.nan
    return features, targets


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", ["trees", "logistic", "mlps"])
def test_every_base_model_learns_each_term_from_its_known_targets(kind, device):
    torch.manual_seed(0)
    features, targets = planted()
    settings, how = {
        "trees": (TreeSettings(trees=60, learning_rate=0.15, rows=300), np.random.default_rng(0)),
        "logistic": (LogisticSettings(landmarks=100), torch.device(device)),
        "mlps": (NetworkSettings(epochs=15, width=64, networks=2, learning_rate=0.01), torch.device(device)),
    }[kind]
    fit = SketchedTrees.fit if kind == "trees" else getattr(Averaged, kind)
    scores = fit(features[:400], targets[:400], settings, how).predict(features[400:])
    assert all(auc(features[400:, n] > 0, scores[:, n]) > 0.95 for n in range(2))
    assert scores[:, 1].mean() == pytest.approx(0.5, abs=0.08)  # a third of zeros would make it 0.33


def test_logistic_regression_is_scikit_learns_and_the_landmarks_give_the_kernel():
    features, targets = planted()
    settings = LogisticSettings(landmarks=0, l2=2, epochs=300, batch=600, min_batches=1)
    scores = Averaged.logistic(features, targets, settings, CPU).predict(features)
    known, strength = ~np.isnan(targets[:, 1]), 2 * np.mean(np.sum(features**2, axis=1))
    peer = LogisticRegression(C=1 / strength, tol=1e-8).fit(features[known], targets[known, 1])
    np.testing.assert_allclose(scores[:, 1], peer.predict_proba(features)[:, 1], atol=2e-3)

    features = features[:50]  # on the landmarks themselves, the approximation is exact
    landmarks = Landmarks(torch.tensor(features), LogisticSettings(landmarks=200, gamma=1.5))
    mapped = (landmarks(torch.tensor(features)) + landmarks.mean).numpy()
    np.testing.assert_allclose(mapped @ mapped.T, rbf_kernel(normalize(features), gamma=1.5), atol=1e-3)


def test_a_leaf_takes_a_newton_step_for_each_term():
    features, targets = planted()
    settings = TreeSettings(trees=1, depth=1, column_sampling=1, learning_rate=1, reg_lambda=3)
    model = SketchedTrees.fit(features, targets, settings, np.random.default_rng(0))
    inside = model.trees[0][0].apply(features) == 1
    for term, start in enumerate(model.start):
        known, prior = pd.Series(targets[inside, term]).dropna(), expit(start)
        step = (known - prior).sum() / (len(known) * prior * (1 - prior) + 3)
        np.testing.assert_allclose(model.predict(features[inside])[:, term], expit(start + step), rtol=1e-4)


def test_a_conditional_model_sees_a_term_only_below_a_true_parent_and_rare_terms_get_their_prior():
    class Half:
        def __init__(self, features, targets):
            self.targets = targets

        def predict(self, features):
            return np.full((len(features), 2), 0.5)

    targets = np.tile(np.float32([[1, 1, 1], [1, 1, 0], [1, 0, 0], [0, 0, 0]]), (500, 1))
    given = Targets(Sparse(targets), CHAIN, {"a": np.ones(len(targets), bool)})
    model = BaseModel.fit(targets, given, Half, terms=2, condition="any_parent")
    np.testing.assert_array_equal(model.model.targets[:4], [[1, 1], [1, 1], [1, 0], [0, np.nan]])
    np.testing.assert_allclose(model.predict(targets[:1]), [[0.5, 0.25, 0.25 * 0.5]], atol=1e-3)


def test_a_convolution_matches_a_dense_calculation():
    torch.manual_seed(0)
    layer, states, parents = Convolution(3), torch.randn(3, 2, 3), torch.tensor(CHAIN.parents.toarray())
    middle = layer.own(states[1]) + layer.above(states[0]) + layer.below(states[2]) + layer.overall(states.mean(dim=0))
    found = layer(states, parents.to_sparse(), parents.T.to_sparse())
    torch.testing.assert_close(found[1], states[1] + middle * middle.sigmoid())


@pytest.mark.parametrize("device", DEVICES)
def test_the_stacker_passes_an_annotation_along_an_edge_and_ignores_unannotated_proteins(device):
    rng = np.random.default_rng(0)
    rows, targets = np.full((600, 3, 3), 0.5, np.float32), np.ones((600, 3), np.float32)
    targets[:, 1] = rows[:, 2, 2] = rng.integers(2, size=600)
    targets[300:], settings = np.nan, GCNSettings(epochs=5, learning_rate=0.03)
    fit = partial(GCNStacker.fit, ontology=CHAIN, models=2, settings=settings, device=torch.device(device))
    scores = []
    for count in (600, 300):
        torch.manual_seed(0)
        scores.append(fit(rows[:count], targets[:count]).predict(rows))
    np.testing.assert_array_equal(*scores)
    np.testing.assert_allclose(scores[0][:, 1], rows[:, 2, 2], atol=0.1)


def test_a_short_list_never_holds_a_child_without_its_parent(folder):
    data = prepared(folder, terms=60)
    scores = np.random.default_rng(0).choice([0.0004, 0.12344, 0.12346, 0.9], (50, 60)).astype(np.float32)
    listed = Listing(60, 0.001, 7).of(data, scores, post_process=True).toarray()
    children, parents = data.whole.edges.T
    assert (listed[:, children] <= listed[:, parents]).all() and (listed > 0).sum(axis=1).max() == 7
    assert all(value == float(f"{value:.3g}") for value in listed.ravel())


def test_targets_are_propagated_and_unknown_in_an_aspect_with_no_annotation(folder, caplog):
    append(folder / "go-basic.obo", "alt_id: GO:alias\n\n[Term]\nid: GO:old\nis_obsolete: true\n")
    (folder / "train_terms.tsv").write_text("EntryID\tterm\nP0007\tGO:alias\nP0007\tGO:old\nP0002\tGO:0000001\n")
    data = prepared(folder)
    targets = pd.DataFrame(data.targets[:], data.ids[:2], data.ontology.terms)
    assert {"GO:0000003", "GO:0000120"} < set(
        targets
    ) and "1 rows are left out, since they have obsolete terms" in caplog.text
    assert targets.loc["P0002"].dropna().to_dict() == {"GO:0000001": 1}
    assert targets.loc["P0007"].dropna().to_dict() == dict.fromkeys(targets.columns.drop("GO:0000001"), 1)


def test_embeddings_are_joined_by_id_and_rare_taxa_are_pooled(folder):
    from_table, files = np.nan_to_num(prepared(folder).part("features")), {}
    for side in ("train", "test"):
        table = pd.read_csv(folder / f"{side}_features.tsv", sep="\t", index_col=0).fillna(0)
        np.save(folder / f"{side}_t5.npy", table.iloc[:, :10])
        np.save(folder / f"{side}_t5_ids.npy", table.index.to_numpy(str))
        np.save(folder / f"{side}_esm.npy", table.iloc[::-1, 10:])
        (folder / f"{side}_esm_ids.txt").write_text("\n".join(table.index[::-1]))
        files[f"{side}_embeddings"] = [
            {"vectors": f"{side}_{name}.npy", "ids": f"{side}_{name}_ids.{kind}"}
            for name, kind in (("t5", "npy"), ("esm", "txt"))
        ]
    data = prepared(folder, **files)
    np.testing.assert_array_equal(data.part("features"), from_table)
    taxa = pd.read_csv(folder / "taxonomy.tsv", sep="\t", index_col=0)["taxonomyID"][data.ids]
    np.testing.assert_array_equal(from_table[:, 16:], np.eye(4)[taxa - 1000])

    (folder / "test_esm_ids.txt").write_text("\n".join([*table.index[:-1], "stranger"]))
    with pytest.raises(InputError, match=r"P0649 has no features in one embedding: .*test_esm_ids\.txt"):
        prepared(folder, **files)


@pytest.mark.parametrize(
    ("name", "line", "message"),
    [
        ("train_terms.tsv", "Q1\tGO:0000001", r"line \d+: protein Q1 has no features in .*train_features\.tsv"),
        ("train_terms.tsv", "P0001\tGO:9", r"line \d+: the term must be one that the ontology defines, not 'GO:9'"),
        ("test_features.tsv", "Q1" + "\tNA" * 16, "line 152: protein Q1 has no features"),
        ("test_features.tsv", "P0500" + "\t1" * 16, "line 152: protein P0500 is listed twice"),
        ("test_features.tsv", "=cmd()" + "\t1" * 16, "line 152: an EntryID holds no space"),
        ("test_features.tsv", "Total" + "\t1" * 16, "line 152: this row holds totals"),
        ("train_features.tsv", "Q1" + "\thigh" * 16, "line 502: x0 must be a number"),
        ("taxonomy.tsv", "P0001\t9606", "line 652: protein P0001 is listed twice"),
    ],
)
def test_bad_rows_are_refused_by_file_line_and_cause(folder, name, line, message):
    append(folder / name, f"{line}\n")
    with pytest.raises(InputError, match=f"{name}, {message}"):
        prepared(folder)


def test_a_column_that_might_deny_an_annotation_is_refused(folder):
    (folder / "train_terms.tsv").write_text("EntryID\tterm\taspect\tscore\nP0001\tGO:0000001\tMFO\t0\n")
    with pytest.raises(InputError, match="the column score is not read"):
        prepared(folder)


def test_stored_scores_keep_each_proteins_highest_and_give_no_other_more_than_those(folder, monkeypatch):
    monkeypatch.setattr("linkstack.companions.proteins.dataset.CHUNK_ROWS", 70)
    data = prepared(folder)
    scores = np.random.default_rng(0).integers(1, 50, (len(data.ids), len(data.scored))).astype(np.float32) / 50
    data.save_scores(folder / "scores.npy", lambda rows: scores[rows], kept=20)
    found, best = (
        data.load_scores(folder / "scores.npy")(slice(None)),
        np.argsort(-scores, axis=1, kind="stable")[:, :20],
    )
    expected = np.minimum(np.nanmean(data.targets[:], axis=0), np.sort(scores)[:, [-20]])
    np.put_along_axis(expected, best, np.take_along_axis(scores, best, axis=1), axis=1)
    np.testing.assert_allclose(found, expected, rtol=1e-6)
    assert (folder / "scores.npy").stat().st_size < scores.nbytes / 3


def test_chunks_and_sparse_targets_change_no_score(folder, monkeypatch):
    def scores():
        data, settings = prepared(folder), LogisticSettings(landmarks=0, epochs=2, terms=50).plain()
        scores_of = base_scores(data, "conditional_logistic", settings, "rarest_parent", 2, Fitting())
        return np.vstack(list(map(scores_of, data.chunks())))

    whole = scores()
    monkeypatch.setattr("linkstack.companions.proteins.dataset.CHUNK_ROWS", 70)
    monkeypatch.setattr("linkstack.companions.proteins.networks.MOST_DENSE", 0)
    np.testing.assert_allclose(scores(), whole, atol=1e-5)


def test_where_a_term_is_its_parents_and_one_more_rule_the_hierarchy_pays(folder, monkeypatch):
    monkeypatch.setattr("linkstack.companions.proteins.demo.TRAINING", 2000)
    write_demo(folder)
    (folder / "electronic_terms.tsv").unlink()
    data, found = prepared(folder), {}
    settings, counted = LogisticSettings(landmarks=0).plain(), ~np.isnan(data.targets[:]) & (data.ontology.depths > 0)
    for name, condition in (("logistic", None), ("conditional_logistic", "rarest_parent")):
        data.save_scores(folder / f"{name}.npy", base_scores(data, name, settings, condition, 5, Fitting()), 1500)
        found[name] = data.load_scores(folder / f"{name}.npy")
    found["gcn"] = stacked_scores(data, [found["logistic"]], GCNSettings(epochs=10, learning_rate=0.02), 2, Fitting())
    precision = {
        name: average_precision_score(data.targets[:][counted], scores(slice(0, data.training))[counted])
        for name, scores in found.items()
    }
    assert precision["conditional_logistic"] > precision["logistic"] + 0.01, precision
    assert precision["gcn"] > precision["logistic"] + 0.005, precision


def test_a_term_gets_the_mean_of_only_the_models_that_learned_it(folder):
    data, models = prepared(folder), []
    for trained, score in ((10, 0.9), (30, 0.5)):
        same = np.full((len(data.ids), len(data.scored)), score, np.float32)
        data.save_scores(folder / f"{trained}.npy", same.__getitem__, 1500)
        models.append(data.load_scores(folder / f"{trained}.npy", trained))
    by_frequency = pooled(models, slice(1))[0, np.argsort(-data.targets.counts, kind="stable")]
    np.testing.assert_allclose(by_frequency, [0.7] * 10 + [0.5] * 20 + [0.7] * 90, rtol=1e-6)


def test_known_terms_count_towards_the_most_that_are_listed(folder):
    data = prepared(folder)
    data.save_scores(folder / "priors.npy", lambda rows: np.tile(data.priors, (rows.stop - rows.start, 1)), 1500)
    known = data.as_matrix(np.array([[0, 118], [0, 119]]), 150)
    found = Predictions(data, data.load_scores(folder / "priors.npy"), Listing(1000, 0.001, 5), [known]).of(
        np.arange(2)
    )
    assert found[[0]].indices.tolist() == [0, 1, 2, 118, 119] and found[[1]].nnz == 5
