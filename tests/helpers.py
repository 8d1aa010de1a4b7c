"""Small graphs, and their dense matrices built the slow and obvious way."""

import numpy as np

from linkstack.papers.graph import Graph
from linkstack.papers.settings import SplitSettings
from linkstack.papers.split import split_links


def make_graph(authors, papers, links, coauthors=(), citations=(), vectors=None):
    edges = (np.array(rows, np.int32).reshape(-1, 2) for rows in (links, coauthors, citations))
    vectors = np.zeros((papers + 1, 0), np.float32) if vectors is None else vectors
    return Graph(authors + 1, papers + 1, *edges, lambda: vectors)


def split_world(world):
    """A generated world's training graph, and its split."""
    shape = int(world.train[:, 0].max()) + 1, len(world.vectors)
    split = split_links(world.train.astype(np.int32), shape, SplitSettings(), seed=202)
    vectors = np.vstack([world.vectors, np.zeros_like(world.vectors[:1])])
    return make_graph(*shape, split.train_rows, world.coauthors, world.citations, vectors), split


def all_pairs(graph):
    return np.array([(a, p) for a in range(graph.n_authors) for p in range(graph.n_papers)], np.int32)


def dense(graph, counts=False):
    """R (author by paper), S (co-authors) and C (the first paper cites the second)."""
    r = np.zeros((graph.n_authors, graph.n_papers))
    s = np.zeros((graph.n_authors, graph.n_authors))
    c = np.zeros((graph.n_papers, graph.n_papers))
    for author, paper in graph.link_rows:
        r[author, paper] += 1
    for one, other in graph.coauthor_rows:
        s[one, other] = s[other, one] = one != other
    for citing, cited in graph.citation_rows:
        c[citing, cited] += citing != cited
    return (r, s, c) if counts else (np.sign(r), s, np.sign(c))


def by_row(matrix):
    return matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-30)


def assert_matches(column, matrix, tolerance=1e-5):
    np.testing.assert_allclose(column, np.ravel(matrix), rtol=tolerance, atol=tolerance / 10)
