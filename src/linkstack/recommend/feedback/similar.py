"""The list of one topic: the papers that are most like some examples, and why."""

import numpy as np
import scipy.sparse as sp

from linkstack.data.terms import plural
from linkstack.graph.index import index_of
from linkstack.recommend.corpus import Corpus
from linkstack.recommend.feedback.gaussian_process import relevance
from linkstack.recommend.feedback.interests import Topic
from linkstack.recommend.feedback.kernels import Examples, kernels_of

MOST_EXPLAINED = 200  # further down, a reason names no paper
RELATIONS = {
    "words": "close in wording to",
    "references": "shares references with",
    "citers": "cited beside",
    "authors": "shares an author with",
    "readers": "has readers in common with",
    "attributes": "has attributes in common with",
    "vectors": "close in content to",
}
FAR = "ranked by its similarity to the topic"


def most_similar(
    corpus: Corpus, topic: Topic, unliked: np.ndarray, is_open: np.ndarray, k: int, explained: int = MOST_EXPLAINED
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The best `k` papers among those that `is_open` allows, their scores and their reasons.

    They are more like the topic than the mean record is, unless `k` asks for every record, as a screening does.
    """
    graph, liked = corpus.graph, topic.examples
    keywords = corpus.word_counts([topic.keywords] if topic.keywords else [])
    scores, weights = relevance(graph, liked._replace(words=sp.vstack([liked.words, keywords], "csr")), unliked)
    kernels, rows = kernels_of(graph), liked.rows_by_kernel(graph)
    in_common = sum(kernels[name].overlap(rows[name]).clip(min=0) for name in RELATIONS if name in kernels)
    scores = np.where(in_common > 0, scores, scores.clip(max=0))  # however often it is cited
    is_record = index_of(graph).is_record
    every_record = topic.share == 1 and asks_for_every_record(corpus, k, liked, unliked)
    papers = np.flatnonzero(is_open & ((scores > 0) | (is_record & every_record)))
    papers = papers[np.argsort(-scores[papers], kind="stable")]
    papers = papers[np.sort(np.unique(corpus.first_versions[papers], return_index=True)[1])][:k]
    reasons = _reasons(corpus, liked, papers[:explained], weights)
    return papers, scores[papers], reasons + [FAR] * (len(papers) - len(reasons))


def asks_for_every_record(corpus: Corpus, k: int, liked: Examples, unliked: np.ndarray) -> bool:
    """Whether a list of this length has room for all the unmarked ones."""
    return bool(k + len(liked.papers) + len(unliked) >= index_of(corpus.graph).is_record.sum())


def _reasons(corpus: Corpus, liked: Examples, papers: np.ndarray, weights: dict[str, float]) -> list[str]:
    """The example that each paper is closest to, and the way in which it is."""
    graph, liked = corpus.graph, Examples(liked.papers[-MOST_EXPLAINED:], liked.words[-MOST_EXPLAINED:])
    kernels, rows = kernels_of(graph), liked.rows_by_kernel(graph)
    names = [name for name in RELATIONS if name in kernels]
    parts = np.array([weights[name] * (kernels[name].rows[papers] @ rows[name].T).toarray() for name in names])
    cites, is_cited = (edges[papers][:, liked.papers].toarray() for edges in (graph.cites, graph.cited_by))
    reasons = []
    for row, example in enumerate(parts.sum(axis=0).argmax(axis=1).tolist() if len(papers) else ()):
        relation = RELATIONS[names[parts[:, row, example].argmax()]]
        relation = relation if graph.terms.is_scholarly else relation.replace("readers", plural(graph.terms.author))
        if not parts[:, row, example].any():
            reasons.append("has nothing in common with what you gave")
        elif example >= len(liked.papers):
            reasons.append(f"{relation} your text")
        else:
            relation = "cites" if cites[row, example] else "cited by" if is_cited[row, example] else relation
            reasons.append(f"{relation} your {corpus.name_of('paper', liked.papers[example])}")
    return reasons
