"""Candidates for an author: the best papers by several cheap scores, merged by their places."""

from typing import NamedTuple

import numpy as np

from linkstack.core.arrays import Columns, chunks_of
from linkstack.core.matrices import Sparse, degrees, row_normalised, scaled, with_entries
from linkstack.papers.embeddings.content import content_embeddings
from linkstack.papers.graph import Graph, once_per_graph
from linkstack.papers.paths import BATCH_AUTHORS, hop
from linkstack.papers.peers import find_peers
from linkstack.papers.works import infer_works

DEPTH = 2  # each score proposes this many times the candidates wanted
DAMPING = 20  # of reciprocal rank fusion: place p counts 1 / (DAMPING + p)
WEIGHTS = {
    "ridge": 2.0,
    "peers": 2.0,
    "citations": 1.0,
    "co_citations": 1.0,
    "own_works": 1.0,
    "team": 0.25,
    "content": 2.0,
    "popular": 0.01,
}


class Candidates(NamedTuple):
    pairs: np.ndarray  # by author, and then best first
    columns: Columns  # what the cheap scores said of each

    def only(self, rows: np.ndarray) -> "Candidates":
        return Candidates(self.pairs[rows], {name: values[rows] for name, values in self.columns.items()})


class _Steps(NamedTuple):
    ridge: Sparse
    to_neighbours: Sparse
    to_citing: Sparse
    to_team: Sparse
    popularity: np.ndarray
    by_popularity: np.ndarray


@once_per_graph
def _steps(graph: Graph) -> _Steps:
    ridge = find_peers(graph).ridge
    popularity = degrees(graph.readers) + degrees(graph.cited_by)
    return _Steps(
        with_entries(ridge, ridge.data.clip(min=0)),
        scaled(graph.neighbours, rows=(degrees(graph.neighbours) + 1) ** -0.5),
        scaled(graph.cited_by, rows=(degrees(graph.cited_by) + 1) ** -0.5, columns=1 / (degrees(graph.cites) + 3)),
        row_normalised(graph.coauthors),
        popularity,
        np.argsort(-popularity, kind="stable"),
    )


def retrieve(graph: Graph, authors: np.ndarray, count: int) -> Candidates:
    """Up to `count` papers for each author, none of which they cite or wrote."""
    found = []
    for chunk in chunks_of(len(authors), BATCH_AUTHORS):
        batch = authors[chunk]
        own = graph.own_papers[batch]
        scores = _cheap_scores(graph, batch, own, DEPTH * count)
        for row, author in enumerate(batch):
            excluded = _row(own, row)[0]
            papers, traits = _merge([_best(*_row(rows, row), excluded, DEPTH * count) for rows in scores], count)
            found.append((np.column_stack([np.full(len(papers), author), papers]), traits))
    pairs, traits = (np.vstack(parts) for parts in zip(*found, strict=True))
    names = [f"{source}_{trait}" for trait in ("place", "share_of_best") for source in WEIGHTS] + ["fused", "place"]
    return Candidates(pairs.astype(np.int32), dict(zip(names, traits.T, strict=True)))


def _cheap_scores(graph: Graph, authors: np.ndarray, own: Sparse, depth: int) -> list[Sparse]:
    """Author by paper, in the order of WEIGHTS."""
    steps, peers = _steps(graph), find_peers(graph)
    covered = hop(own, steps.to_citing)
    enough = min(depth + int(degrees(own).max()), graph.n_papers)
    popular = np.tile(steps.by_popularity[:enough], (len(authors), 1))
    scores = {
        "ridge": hop(steps.ridge[authors], peers.unit_history),
        "peers": hop(peers.shares[authors], graph.link_weights),
        "citations": hop(own, steps.to_neighbours),
        "co_citations": hop(with_entries(covered, covered.data**2), graph.cites),
        "own_works": hop(infer_works(graph).written[authors], graph.cites),
        "team": hop(steps.to_team[authors], graph.link_weights),
        "content": _by_content(graph, own, enough),
        "popular": _as_rows(popular, steps.popularity[popular], graph),
    }
    return [scores[source] for source in WEIGHTS]


def _by_content(graph: Graph, own: Sparse, count: int) -> Sparse:
    """The only score that reaches a paper with no edges."""
    if not graph.load_vectors().shape[1]:
        return Sparse(own.shape, dtype=np.float32)
    papers = content_embeddings(graph)["smoothed"][graph.n_authors :]
    closeness = (own @ papers) @ papers.T
    closest = np.sort(np.argpartition(-closeness, count - 1, axis=1)[:, :count], axis=1)
    return _as_rows(closest, np.take_along_axis(closeness, closest, axis=1), graph)


def _as_rows(papers: np.ndarray, values: np.ndarray, graph: Graph) -> Sparse:
    starts = np.arange(len(papers) + 1) * papers.shape[1]
    return Sparse((values.ravel(), papers.ravel(), starts), shape=(len(papers), graph.n_papers))


def _row(rows: Sparse, row: int) -> tuple[np.ndarray, np.ndarray]:
    entries = slice(rows.indptr[row], rows.indptr[row + 1])
    return rows.indices[entries], rows.data[entries]


def _best(papers: np.ndarray, values: np.ndarray, excluded: np.ndarray, depth: int) -> tuple[np.ndarray, np.ndarray]:
    if len(values) > (enough := depth + len(excluded)):
        high = values >= np.partition(values, -enough)[-enough]
        papers, values = papers[high], values[high]
    new = np.flatnonzero((values > 0) & ~np.isin(papers, excluded))
    best = new[np.argsort(-values[new], kind="stable")[:depth]]
    return papers[best], values[best]


def _merge(proposals: list[tuple[np.ndarray, np.ndarray]], count: int) -> tuple[np.ndarray, np.ndarray]:
    """One author's candidates, and a row of traits for each."""
    papers = np.unique(np.concatenate([proposed for proposed, _ in proposals]))
    votes, shares = np.zeros((2, len(papers), len(proposals)), np.float32)
    for source, (proposed, values) in enumerate(proposals):
        rows = np.searchsorted(papers, proposed)
        votes[rows, source] = 1 / (DAMPING + np.searchsorted(-values, -values))  # equal values share a place
        shares[rows, source] = values / values[:1]
    fused = (votes * list(WEIGHTS.values())).sum(axis=1)
    best = np.argsort(-fused, kind="stable")[:count]
    return papers[best], np.column_stack([votes[best], shares[best], fused[best], np.arange(len(best))])
