"""Why a paper is on an author's list, from counts of real paths between them."""

import numpy as np

from linkstack.core.matrices import degrees
from linkstack.core.store.arrays import Columns
from linkstack.papers.graph import Graph
from linkstack.papers.graph.paths import Batch, by_author, hop
from linkstack.papers.graph.similarity import likeness_to_history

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
CLOSE = 0.5  # a cosine
BY_CONTENT = "close in content to a paper that you cite (cosine {:.2f})"
# With no path and no reader, only retrieval's search by vectors can have proposed it.
OTHERWISE = "among the nearest by content and citations"


def reasons(graph: Graph, pairs: np.ndarray) -> list[str]:
    """For pairs in author order that are not links."""
    counts = _count_paths(graph, pairs)
    personal, general = (
        zip(*(_clauses(counts[name], *wording) for name, wording in kinds.items()), strict=True)
        for kinds in (PERSONAL, GENERAL)
    )
    return [
        _joined([*about_you, BY_CONTENT.format(cosine) * (cosine >= CLOSE)]) or _joined(list(about_it)) or OTHERWISE
        for about_you, cosine, about_it in zip(personal, _closest_cosines(graph, pairs), general, strict=True)
    ]


def _closest_cosines(graph: Graph, pairs: np.ndarray) -> list[float]:
    if not graph.has("vectors"):
        return [0.0] * len(pairs)
    return likeness_to_history(graph, graph.vectors, pairs).top(1).tolist()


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
