"""Why a paper is on an author's list, from counts of real paths between them."""

import numpy as np

from linkstack.core.arrays import Columns
from linkstack.core.matrices import degrees
from linkstack.papers.graph import Graph
from linkstack.papers.paths import Batch, by_author, hop

MOST_CLAUSES = 3
# In the order in which they are told. Each has its wording for one, and for several.
PERSONAL = {
    "cited_by_history": ("cited by 1 paper that you cite", "cited by {} papers that you cite"),
    "coauthors": ("1 co-author cites it", "{} co-authors cite it"),
    "cites_written": ("cites 1 paper that you wrote", "cites {} papers that you wrote"),
    "cites_history": ("cites 1 paper that you cite", "cites {} papers that you cite"),
    "peers": ("1 author who shares a reference with you cites it", "{} authors who share a reference with you cite it"),
    "co_cited": ("1 paper cites it beside one that you cite", "{} papers cite it beside one that you cite"),
}
GENERAL = {
    "readers": ("1 author cites it", "{} authors cite it"),
    "citations": ("1 paper cites it", "{} papers cite it"),
}
BY_CONTENT = "close in content to your papers"


def reasons(graph: Graph, pairs: np.ndarray, by_content: np.ndarray) -> list[str]:
    """For pairs in author order that are not links. `by_content` marks those that retrieval found by their vectors."""
    counts = _count_paths(graph, pairs)
    by_content = by_content & graph.load_vectors()[pairs[:, 1]].any(axis=1)  # the others borrowed a neighbour's
    personal, general = (
        zip(*(_clauses(counts[name], *wording) for name, wording in kinds.items()), strict=True)
        for kinds in (PERSONAL, GENERAL)
    )
    return [
        _joined([*about_you, BY_CONTENT if close else ""]) or _joined(list(about_it))
        for about_you, close, about_it in zip(personal, by_content, general, strict=True)
    ]


def _count_paths(graph: Graph, pairs: np.ndarray) -> Columns:
    def count(batch: Batch) -> Columns:
        history = graph.history[batch.authors]
        return {
            "cited_by_history": batch.through(history, graph.cited_by),
            "coauthors": batch.through(graph.coauthors[batch.authors], graph.readers),
            "cites_written": batch.through(graph.wrote[batch.authors], graph.cites),
            "cites_history": batch.through(history, graph.cites),
            "peers": batch.through(hop(history, graph.readers).sign(), graph.readers),
            "co_cited": batch.through(hop(history, graph.cited_by).sign(), graph.cited_by),
        }

    papers = pairs[:, 1]
    return by_author(pairs, count) | {
        "readers": degrees(graph.readers)[papers],
        "citations": degrees(graph.cited_by)[papers],
    }


def _clauses(counts: np.ndarray, one: str, several: str) -> list[str]:
    return [several.format(count) if count > 1 else one * count for count in counts.astype(int).tolist()]


def _joined(clauses: list[str]) -> str:
    return "; ".join([clause for clause in clauses if clause][:MOST_CLAUSES])
