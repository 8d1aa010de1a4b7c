import numpy as np
import pytest
from numpy.linalg import matrix_power

from helpers import all_pairs, assert_matches, by_row, columns_of, dense
from linkstack.features import content_mean, high_order, high_order_directed, metapath, top_similarity
from linkstack.graph.ranks import rank_columns
from linkstack.graph.similarity import decode, similarity_to_readers


def test_metapath_counts(small):
    r, s, c = dense(small)
    found = columns_of(metapath.MetaPaths, small, all_pairs(small))
    read, readers = np.maximum(r.sum(axis=1), 1), np.maximum(r.sum(axis=0), 1)
    expected = {
        "aap": s @ r,
        "app_out": r @ c,
        "app_in": r @ c.T,
        "apap": r @ r.T @ r,
        "apap_cosine": (r @ r.T / np.sqrt(np.outer(read, read))) @ r,
        "apap_resource": (r / readers) @ r.T @ by_row(r),
        "aap_per_coauthor": by_row(s) @ r,
        "app_per_paper_read": by_row(r) @ (c + c.T),
        "apap_per_reader": r @ r.T @ r / readers,
        "degree_references": np.tile(c.sum(axis=1), small.n_authors),
    }
    for name, matrix in expected.items():
        assert_matches(found[name], matrix)


def test_undirected_h_and_g_keep_repeats_as_weights(small):
    r, s, c = dense(small, counts=True)
    found = columns_of(high_order.HighOrder, small, all_pairs(small))
    popularity = 1 + np.sign(r).sum(axis=0) + np.sign(c + c.T).sum(axis=0)
    for k in range(4):
        h = by_row(r) @ matrix_power(by_row(c + c.T), k + 1)
        assert_matches(found[f"h{k + 1}"], h)
        assert_matches(found[f"h{k + 1}_by_popularity"], h / popularity)
        assert_matches(np.exp(found[f"h{k + 1}_log"]), h)
        assert_matches(found[f"g{k}"], by_row(s) @ by_row(r) @ matrix_power(by_row(c + c.T), k))


def test_directed_h_and_g(small):
    r, s, c = dense(small)
    found = columns_of(high_order_directed.DirectedHighOrder, small, all_pairs(small))
    for direction, edges in {"forward": c, "backward": c.T, "both": by_row(c) + by_row(c.T)}.items():
        for k in (1, 2, 3):
            before, h = (by_row(r) @ matrix_power(by_row(edges), hops) for hops in (k - 1, k))
            assert_matches(found[f"{direction}_h{k}"], h)
            assert_matches(found[f"{direction}_h{k}_change"], np.log((h + 1e-9) / (before + 1e-9)))
            assert_matches(found[f"{direction}_g{k}"], by_row(s) @ h)


def test_content_columns(small):
    r, pairs = dense(small)[0], all_pairs(small)
    raw = small.load_vectors()
    unit = raw / np.maximum(np.linalg.norm(raw, axis=1, keepdims=True), 1e-30)
    top, mean = (
        columns_of(top_similarity.TopSimilarity, small, pairs),
        columns_of(content_mean.ContentMean, small, pairs, among="list"),
    )
    for row, (author, paper) in enumerate(pairs):
        cosines = sorted((unit[paper] @ unit[q] for q in np.flatnonzero(r[author]) if q != paper), reverse=True) or [0]
        for k in (1, 3, 5):
            assert top[f"top{k}"][row] == pytest.approx(np.mean(cosines[:k]), abs=1e-6)
        profile = r[author] @ unit
        assert mean["score"][row] == pytest.approx(unit[paper] @ profile / (np.linalg.norm(profile) or 1), abs=1e-6)


def test_likeness_to_readers(small):
    r, pairs = dense(small)[0], all_pairs(small)
    vectors = np.random.default_rng(0).standard_normal((small.n_authors, 9), dtype=np.float32)
    found = similarity_to_readers(small, vectors, pairs)
    for row, (author, paper) in enumerate(pairs):
        dots = [vectors[author] @ vectors[b] for b in np.flatnonzero(r[:, paper]) if b != author] or [0]
        actual = found.top(1)[row], found.mean[row], found.spread[row], found.lowest[row]
        assert actual == pytest.approx((max(dots), np.mean(dots), np.std(dots), min(dots)), abs=2e-3)


def test_decoders(small):
    embedding = np.random.default_rng(0).standard_normal((small.n_authors + small.n_papers, 6), dtype=np.float32)
    authors, papers = np.split(embedding, [small.n_authors])
    found = decode(small, embedding, all_pairs(small))
    assert_matches(found.dot, authors @ papers.T)
    assert_matches(found.cosine, authors @ papers.T / np.outer(*(np.linalg.norm(x, axis=1) for x in (authors, papers))))
    assert_matches(found.distance, np.linalg.norm(authors[:, None] - papers, axis=2))


def test_ranks_within_the_list(small):
    found = rank_columns(small, lambda _: np.array([3.0, 1, 2, 5]), np.array([[0, 0], [0, 1], [0, 2], [1, 0]]), "list")
    assert_matches(found["rank"], [5 / 8, 1 / 8, 3 / 8, 7 / 8])
    assert_matches(found["author_percentile"], [5 / 6, 1 / 6, 3 / 6, 1 / 2])
    assert_matches(found["author_rank"] * 4 / 100_000, [0.5, 2.5, 1.5, 0.5])
