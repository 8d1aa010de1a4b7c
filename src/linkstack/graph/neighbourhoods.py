"""What the works cite that are most like a query, in measures that mean the same in a collection of any size."""

from typing import NamedTuple

import numpy as np

from linkstack.common.matrices import Sparse
from linkstack.common.sparse_vectors import SparseVector, as_shares
from linkstack.graph.queries import Queries
from linkstack.graph.query_similarity import KINDS, Index, given_papers, index_of, query_similarities
from linkstack.graph.relations import Graph

WORKS_OF_A_KIND, ALL_WORKS, RIDGE_WORKS = 120, 300, 160
FEWEST_KEPT = 600
WAYS = ("cite", "closest_cite", "lately_cite", "own")  # in which a similarity speaks for a paper
MEASURES = (
    *(f"{kind}_{way}" for kind in KINDS for way in WAYS),
    "goes_with",
    "given_cite",
    "authors_cite",
    "ridge",
    "sharp_ridge",
)
# A paper that nobody cites yet is found by its own similarity.
VOTES = {"overall_cite": 1, "overall_lately_cite": 1, "overall_closest_cite": 0.5, "overall_own": 0.6, "ridge": 0.7}
VOTES |= {"goes_with": 0.4, "people_lately_cite": 0.3, "people_own": 0.25, "words_own": 0.4, "authors_cite": 0.3}


class Neighbourhood(NamedTuple):
    """The papers that speak most for one query."""

    papers: np.ndarray  # in order, among those that it allows
    votes: np.ndarray
    measures: np.ndarray  # a row for each paper, and a column for each of MEASURES
    highest: np.ndarray  # of each measure, whatever the filters allow
    closest: np.ndarray  # the highest similarity of each of KINDS


def neighbourhoods(graph: Graph, queries: Queries, count: int = 0) -> list[Neighbourhood]:
    """One for each query, of at least `count` papers if so many can be reached. A retriever and a block share them."""
    kept, found = queries.derived.get(neighbourhoods, (-1, []))
    if kept < count:
        kept = max(count, FEWEST_KEPT)
        found = [_around(graph, queries, row, kept) for row in range(len(queries))]
        queries.derived[neighbourhoods] = kept, found
    return found


def _around(graph: Graph, queries: Queries, row: int, count: int) -> Neighbourhood:
    index, like, given = index_of(graph), query_similarities(graph, queries, row), given_papers(graph, queries, row)
    allowed = queries.open_to(row)
    # A work whose references the query has all is like it, but has nothing to add.
    has_more = given.through(graph.cited_by) < index.lengths
    all_works = np.flatnonzero(has_more)
    near = {kind: SparseVector(all_works, like[kind][all_works]).best(WORKS_OF_A_KIND) for kind in KINDS}
    near["overall"] = SparseVector(all_works, like["overall"][all_works]).best(ALL_WORKS)

    voters: dict[str, SparseVector] = {}
    for kind, (close, values) in near.items():
        lead = as_shares(values)
        shares = lead**2 * (index.lengths[close] + 10) ** -0.25
        ways = shares, shares * lead**3, shares * index.time.fast[close] ** 0.7
        voters |= {f"{kind}_{way}": SparseVector(close, weights) for way, weights in zip(WAYS, ways, strict=False)}
    citer_shares = given.times(1 / (index.citations + 2)).through(graph.cited_by)
    voters["goes_with"] = SparseVector(all_works, citer_shares[all_works]).best(ALL_WORKS)
    voters["given_cite"] = given.times(has_more * index.time.slow).best(ALL_WORKS)
    voters["authors_cite"] = (
        SparseVector.of_row(queries.authors, row).along(graph.wrote).times(index.time.slow).best(ALL_WORKS)
    )
    voters |= _by_ridge(index, near["overall"].best(RIDGE_WORKS).places, like, len(given.places))

    works = np.unique(np.concatenate([some.places for some in voters.values()]))
    weights = np.zeros((len(works), len(MEASURES)), np.float32)
    for name, some in voters.items():
        weights[np.searchsorted(works, some.places), MEASURES.index(name)] = some.values
    cites = graph.cites[works]
    alike = SparseVector.of_dense(like["overall"] * allowed * (1 + index.time.fast)).best(count)
    reached = np.zeros(graph.n_papers, bool)
    for some_papers in (
        cites.indices,
        works,
        alike.places,
        SparseVector.of_dense(like["words"] * allowed).best(count).places,
    ):
        reached[some_papers] = True
    papers = np.flatnonzero(reached)
    places = np.empty(graph.n_papers, np.int32)
    places[papers] = np.arange(len(papers))
    measures = Sparse((cites.data, places[cites.indices], cites.indptr), shape=(len(works), len(papers))).T @ weights
    measures[:, [MEASURES.index(f"{kind}_own") for kind in KINDS]] = np.array([like[kind][papers] for kind in KINDS]).T

    highest = np.delete(measures, places[given.places[reached[given.places]]], 0).max(axis=0, initial=1e-9)
    votes = np.zeros(len(papers), np.float32)
    for name, weight in VOTES.items():  # hundreds of papers are half as like the query as the closest
        share = measures[:, MEASURES.index(name)] / highest[MEASURES.index(name)]
        votes += weight * (share**4 if name.endswith("own") else share)
    best = SparseVector(np.arange(len(papers)), np.maximum(votes, 1e-9) * allowed[papers]).best(count)
    closest = np.array([near[kind].values.max(initial=0) for kind in KINDS])
    return Neighbourhood(papers[best.places], best.values, measures[best.places], highest, closest)


def _by_ridge(index: Index, works: np.ndarray, like: dict[str, np.ndarray], references: int) -> dict[str, SparseVector]:
    """Weights with which the works add up to the query. Ten copies of one work then count little more than one."""
    kernel, wanted = np.zeros((len(works), len(works)), np.float32), np.zeros(len(works), np.float32)
    for kind, rows, weight in (("references", index.references, min(references / 5, 2)), ("words", index.words, 1)):
        if weight and like[kind][works].any():
            kernel += weight * gram(rows[works])
            wanted += weight * like[kind][works]
    penalties = {"ridge": np.ones(len(works)), "sharp_ridge": 0.2 / np.sqrt(index.time.slow[works])}
    return {
        name: SparseVector(works, np.linalg.solve(kernel + np.diag(some), wanted)) for name, some in penalties.items()
    }


def gram(rows: Sparse) -> np.ndarray:
    """rows @ rows.T as a dense matrix, at a cost that does not grow with the number of columns."""
    used, columns = np.unique(rows.indices, return_inverse=True)
    narrow = Sparse((rows.data, columns.astype(np.int32), rows.indptr), shape=(rows.shape[0], len(used)))
    return (narrow @ narrow.T).toarray()
