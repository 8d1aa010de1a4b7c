"""On a small graph nothing is pruned, so each closed form must equal its dense definition."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.linalg import matrix_power

from helpers import all_pairs, assert_matches, columns_of, dense, make_graph, split_world
from linkstack.common.components.fitting import Fitting
from linkstack.common.matrices import unit_rows
from linkstack.common.metrics import auc
from linkstack.embeddings import spectral
from linkstack.features import authorship, communities, content, diffusion, neighbour_sets, peers, reach
from linkstack.graph.paths import hop
from linkstack.graph.peers import RIDGE_PENALTY, find_peers
from linkstack.graph.profile import profile
from linkstack.graph.ranks import rank_columns, reference_pairs
from linkstack.graph.recency import PULL_TO_ZERO, recency
from linkstack.graph.works import infer_works


def link_weights(graph):
    counts = dense(graph, counts=True)[0]
    return np.sign(counts) + np.log(np.maximum(counts, 1))


def random_embedding(graph):
    return np.random.default_rng(0).standard_normal((graph.n_authors + graph.n_papers, 6), dtype=np.float32)


@pytest.mark.parametrize("seed", range(5))
def test_a_pruned_hop_keeps_exact_values_and_drops_only_the_smallest(seed):
    rows, edges = (sp.random_array(shape, density=0.1, rng=seed, format="csr") for shape in ((30, 80), (80, 400)))
    exact, pruned = (rows @ edges).toarray(), hop(rows, edges, keep=50).toarray()
    assert_matches(hop(rows, edges).toarray().ravel(), exact)
    assert_matches(pruned.ravel(), exact * (pruned > 0))
    for full, kept in zip(exact, pruned > 0, strict=True):
        assert kept.sum() == min(50, np.count_nonzero(full))
        assert full[~kept].max() <= 1.07 * full[kept].min(initial=np.inf)


def test_peer_cosines_and_ridge_weights(small):
    r = dense(small)[0]
    history = unit_rows(link_weights(small) / (r.sum(axis=0) + 1) ** 0.25)
    gram = history @ history.T
    others = gram * (1 - np.eye(len(gram)))
    terms = np.sort(others[:, None, :] * r.T[None], axis=2)
    found = columns_of(peers.Peers, small, all_pairs(small))
    assert_matches(found["cosine_total"], others @ r)
    assert_matches(found["cosine_first"], terms[..., -1])
    assert_matches(found["cosine_second"], terms[..., -2])
    for author, weights in enumerate(find_peers(small).ridge.toarray()):
        near = np.flatnonzero(others[author])
        expected = np.linalg.solve(gram[np.ix_(near, near)] + RIDGE_PENALTY * np.eye(len(near)), others[author, near])
        np.testing.assert_allclose(weights[near], expected, atol=1e-4)


def test_diffusion_is_a_power_of_the_normalised_graph(small):
    _, s, c = dense(small)
    r, weights, n = dense(small)[0], link_weights(small), np.sign(c + c.T)
    edges = np.block([[5 * s, weights], [weights.T, 2 * n]])
    scale = np.maximum(edges.sum(axis=1), 1e-30) ** -0.5
    found = columns_of(diffusion.Diffusion, small, all_pairs(small))
    for length in (3, 4, 5):
        reached = matrix_power(scale[:, None] * edges * scale, length - 1)[: small.n_authors] * scale
        assert_matches(found[f"steps{length}"], reached @ np.vstack([r, n]))


def test_reach_is_a_walks_chance_over_its_stationary_chance(small, monkeypatch):
    monkeypatch.setattr(reach, "LANES", 5)  # so that buffers are used again, and the last authors leave lanes empty
    r, s, c = dense(small)
    weights, n = link_weights(small), np.sign(c + c.T)
    edges = np.block([[5 * s, weights], [weights.T, 2 * n]])
    volumes = np.maximum(edges.sum(axis=1), 1e-30)
    found = columns_of(reach.Reach, small, all_pairs(small))
    for length in range(2, 7):
        lifts = matrix_power(edges / volumes[:, None], length)[: small.n_authors] / (volumes / volumes.sum())
        at_authors, at_papers = np.split(lifts, [small.n_authors], axis=1)
        expected = {"paper": np.log(at_papers + 1e-7)}
        for side, values, ties in (("readers", at_authors, r), ("neighbours", at_papers, n)):
            shares = ties / np.maximum(ties.sum(axis=0), 1)
            expected[f"{side}_mean"] = np.log(values @ shares + 1e-7)
            expected[f"{side}_best"] = np.log((values[:, :, None] * ties).max(axis=1) + 1e-7)
            expected[f"{side}_typical"] = np.log(values + 1e-7) @ shares
        for name, table in expected.items():
            np.testing.assert_allclose(found[f"steps{length}_{name}"], table.ravel(), atol=1e-4)


def test_recency_solves_its_least_squares_problem(small):
    c = dense(small)[2]
    springs = np.array([np.eye(len(c))[new] - np.eye(len(c))[old] for new, old in np.argwhere(c)])
    expected = np.linalg.solve(springs.T @ springs + PULL_TO_ZERO * np.eye(len(c)), springs.sum(axis=0))
    np.testing.assert_allclose(recency(small), expected, atol=2e-3)


def test_whoever_cites_most_of_a_papers_references_probably_wrote_it():
    links = [*((0, paper) for paper in range(1, 6)), (1, 1)]
    graph = make_graph(2, 9, links, citations=[(0, paper) for paper in range(1, 8)])
    written = infer_works(graph).written.toarray()
    assert written[0, 0] > 0.95 and written[1, 0] < 0.05
    found = columns_of(authorship.Authorship, graph, np.array([[0, 7], [0, 8], [1, 7]], np.int32))
    assert found["in_own_work_total"].round().tolist() == [1, 0, 0]


def test_profile_z_scores_and_density(small):
    r, pairs, embedding = dense(small)[0], all_pairs(small), random_embedding(small)
    papers = unit_rows(embedding[small.n_authors :])
    cosines = unit_rows(link_weights(small) @ papers) @ papers.T
    found = profile(small, embedding, pairs)
    for name, axis in (("author_z", 1), ("paper_z", 0)):
        expected = (cosines - cosines.mean(axis, keepdims=True)) / (cosines.std(axis, keepdims=True) + 1e-4)
        assert_matches(found[name], expected, tolerance=1e-3)
    alike = np.maximum(papers @ papers.T - np.eye(len(papers)), 0)
    assert_matches(found["history_density"], r / np.maximum(r.sum(axis=0), 1) @ alike**4, tolerance=1e-4)


def test_witnesses_are_the_closest_papers_with_their_own_traits(small):
    r, _, c = dense(small)
    pairs, embedding = all_pairs(small), random_embedding(small)
    authors, papers = np.split(unit_rows(embedding), [small.n_authors])
    found = columns_of(neighbour_sets.NeighbourSets, small, pairs, {"spectral": embedding})
    for row, (author, paper) in enumerate(pairs):
        history = sorted(set(np.flatnonzero(r[author])) - {paper}, key=lambda q: -papers[q] @ papers[paper])
        assert [found[f"history[{slot}].present"][row] for slot in range(10)] == [s < len(history) for s in range(10)]
        for slot, other in enumerate(history[:10]):
            assert found[f"history[{slot}].readers"][row] == r[:, other].sum()
            assert found[f"history[{slot}].spectral_to_author"][row] == pytest.approx(
                papers[other] @ authors[author], abs=1e-5
            )
        neighbours = sorted(np.flatnonzero((c + c.T)[paper]), key=lambda q: -papers[q] @ authors[author])
        for slot, other in enumerate(neighbours[:6]):
            traits = [found[f"neighbours[{slot}].{trait}"][row] for trait in ("read", "cited_by_the_paper")]
            assert traits == [r[author, other], c[paper, other]]


def test_witnesses_count_their_short_paths_to_the_paper(small):
    r, _, c = dense(small)
    pairs, embedding, n = all_pairs(small), random_embedding(small), np.sign(c + c.T)
    authors, papers = np.split(unit_rows(embedding), [small.n_authors])
    found = columns_of(neighbour_sets.NeighbourSets, small, pairs, {"spectral": embedding, "low_pass": embedding})
    of_papers = {"shared_readers": r.T @ r, "shared_neighbours": n @ n, "co_cited": c.T @ c, "is_neighbour": n}
    of_readers = {"neighbours_read": r @ n, "in_own_work": infer_works(small).written @ c}
    for row, (author, paper) in enumerate(pairs):
        history = sorted(set(np.flatnonzero(r[author])) - {paper}, key=lambda q: -papers[q] @ papers[paper])
        readers = sorted(set(np.flatnonzero(r[:, paper])) - {author}, key=lambda b: -authors[b] @ authors[author])
        for name, nodes, tables in (
            ("history", history[:10], of_papers | {"low_pass_to_paper": papers @ papers.T}),
            ("readers", readers[:6], of_readers),
        ):
            for slot, node in enumerate(nodes):
                traits = [found[f"{name}[{slot}].{trait}"][row] for trait in tables]
                assert traits == pytest.approx([table[node, paper] for table in tables.values()], abs=1e-5)


def test_ranks_against_the_fixed_reference(small):
    table = np.random.default_rng(0).random((small.n_authors, small.n_papers))
    found = rank_columns(small, lambda pairs: table[tuple(pairs.T)], all_pairs(small), "reference")
    reference = reference_pairs(small)
    own = table[:, reference[:128, 1]]
    np.testing.assert_allclose(
        found["rank"], (table[tuple(reference.T)] < table.reshape(-1, 1)).mean(axis=1), atol=0.01
    )
    assert_matches(found["author_percentile"], (own[:, None, :] < table[:, :, None]).mean(axis=2))
    assert_matches(found["author_z"], (table - own.mean(1, keepdims=True)) / own.std(1, keepdims=True), tolerance=1e-4)


def test_the_low_rank_columns_find_planted_links(world):
    graph, split = split_world(world)
    pairs, embeddings = split.val_pairs, {"spectral": spectral.Spectral().fit(graph, Fitting())}
    assert auc(split.val_labels, profile(graph, embeddings["spectral"], pairs)["author_z"]) > 0.88
    assert auc(split.val_labels, columns_of(communities.Communities, graph, pairs, embeddings)["two_steps_lift"]) > 0.85
    assert auc(split.val_labels, columns_of(content.Content, graph, pairs)["smoothed_author_z"]) > 0.85
