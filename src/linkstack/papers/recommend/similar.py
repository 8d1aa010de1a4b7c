"""The list of one topic: the papers that are most like some examples, and why."""

import numpy as np

from linkstack.core.matrices import Sparse
from linkstack.papers.graph.feedback import Examples, closeness, views_of
from linkstack.papers.graph.likeness import field_of
from linkstack.papers.recommend.corpus import Corpus

MOST_EXPLAINED = 200  # further down, a reason names no paper
RELATIONS = {
    "words": "close in wording to",
    "references": "shares references with",
    "citers": "cited beside",
    "authors": "shares an author with",
}
FAR = "ranked by its likeness to your papers"


def most_similar(
    corpus: Corpus, liked: Examples, unliked: np.ndarray, is_open: np.ndarray, k: int, every_record: bool
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The best `k` papers that a mask leaves open, their scores and their reasons.

    They have something in common with the examples, unless `every_record` is to be ranked, as for screening.
    """
    scores, trust = closeness(corpus.graph, liked, unliked)
    reached = (scores > 0) | (field_of(corpus.graph).is_record & every_record)
    papers = np.flatnonzero(is_open & reached)
    papers = papers[np.argsort(-scores[papers], kind="stable")]
    papers = papers[np.sort(np.unique(corpus.first_versions[papers], return_index=True)[1])][:k]
    reasons = _reasons(corpus, liked, papers[:MOST_EXPLAINED], trust)
    return papers, scores[papers], reasons + [FAR] * (len(papers) - len(reasons))


def _reasons(corpus: Corpus, liked: Examples, papers: np.ndarray, trust: dict[str, float]) -> list[str]:
    """The example that each paper is closest to, and the way in which it is."""
    graph, liked = corpus.graph, Examples(liked.papers[-MOST_EXPLAINED:], liked.words[-MOST_EXPLAINED:])
    views, rows = views_of(graph), liked.in_views(graph)
    parts = np.array([trust[name] * _dots(views[name].rows[papers], rows[name]) for name in RELATIONS])
    cites, is_cited = (edges[papers][:, liked.papers].toarray() for edges in (graph.cites, graph.cited_by))
    reasons = []
    for row, example in enumerate(parts.sum(axis=0).argmax(axis=1).tolist() if len(papers) else ()):
        relation = [*RELATIONS.values()][parts[:, row, example].argmax()]
        if not parts[:, row, example].any():
            reasons.append("has nothing in common with your papers")
        elif example >= len(liked.papers):
            reasons.append(f"{relation} your text")
        else:
            relation = "cites" if cites[row, example] else "cited by" if is_cited[row, example] else relation
            reasons.append(f"{relation} your {corpus.name_of('paper', liked.papers[example])}")
    return reasons


def _dots(rows: Sparse, others: Sparse) -> np.ndarray:
    return (rows @ others.T).toarray()
