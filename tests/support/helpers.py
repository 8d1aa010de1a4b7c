"""Small graphs, and their dense matrices built the slow and obvious way."""

from typing import NamedTuple

import numpy as np

from linkstack.data.further_relations import Further
from linkstack.data.inputs import read_dataset
from linkstack.features.describe import BlockJob
from linkstack.graph import Graph
from linkstack.split.holdouts import Holdout, draw_split
from linkstack.split.validation_pairs import validation_pairs
from linkstack.workflow.plan import Plan


def make_graph(authors, papers, links, coauthors=(), citations=(), vectors=None):
    edges = (np.array(rows, np.int32).reshape(-1, 2) for rows in (links, coauthors, citations))
    vectors = np.zeros((papers + 1, 0), np.float32) if vectors is None else vectors
    return Graph(authors + 1, papers + 1, *edges, lambda: vectors)


def with_own_ids(graph):
    """No author has a paper's id. Groups that go by the numbers would otherwise make links look like reverses."""
    ids = {"author": np.arange(graph.n_authors - 1), "paper": graph.n_authors + np.arange(graph.n_papers - 1)}
    return graph.changed(load_ids=ids.get)


def read_folder(folder, **config):
    plan = Plan({"data": str(folder), **config})
    plan.check()
    inputs = {role: paths[0] for role, paths in plan.inputs.items() if paths}
    settings, further = plan.settings, Further(plan.settings.target, plan.settings.relations, plan.folder)
    given = settings.files, settings.integer_ids, settings.text, "cpu", settings.graph_kind, settings.terms, further
    with settings.terms.in_errors():
        return read_dataset(inputs, *given)


class Split(NamedTuple):
    train_rows: np.ndarray
    val_pairs: np.ndarray
    val_labels: np.ndarray


def split_links(links, shape, mask):
    split = draw_split(make_graph(*shape, links), mask)
    return Split(split.known.link_rows, *validation_pairs(split, links, mask))


def split_world(world):
    """A generated world's training graph, and its split."""
    shape = int(world.train[:, 0].max()) + 1, len(world.vectors)
    split = split_links(world.train.astype(np.int32), shape, Holdout())
    vectors = np.vstack([world.vectors, np.zeros_like(world.vectors[:1])])
    return make_graph(*shape, split.train_rows, world.coauthors, world.citations, vectors), split


def columns_of(block, graph, pairs, embeddings=None, among=None):
    return BlockJob(block(), list(embeddings or {}), among).on(graph, embeddings or {})(pairs)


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


def with_relations(graph, edges):
    """`edges` has the rows of each `Relation`."""
    rows = np.vstack([np.insert(own, 0, number, axis=1) for number, own in enumerate(edges.values())]).astype(np.int32)
    return graph.changed(relations=tuple(edges), relation_rows=rows, relation_dates=np.full(len(rows), np.nan))
