"""Which paragraph of a draft each paper fits best."""

from collections.abc import Sequence

import numpy as np

from linkstack.common.matrices import unit_length
from linkstack.graph.index import index_of
from linkstack.graph.queries import as_rows
from linkstack.recommend.corpus import Corpus
from linkstack.recommend.feedback.kernels import PRIOR_WEIGHTS, kernels_of

BY_CITERS, BY_NEIGHBOURS, CITES_ANY = 0.5, 0.5, 0.25  # beside 1 for the paper's own words
SHORT_PARAGRAPH = 20  # words. One so short fits by chance, and its cosine counts half


def best_paragraphs(
    corpus: Corpus, papers: np.ndarray, texts: Sequence[str], cited: Sequence[np.ndarray]
) -> np.ndarray:
    """For each paper, the number of a paragraph, or -1 if it has nothing in common with any.

    A paper fits where the words are like its own or like its citers', and where papers like it are `cited`.
    """
    if not texts:
        return np.full(len(papers), -1)
    graph, index, kernels = corpus.graph, index_of(corpus.graph), kernels_of(corpus.graph)
    lengths = np.array([len(text.split()) for text in texts])
    words, sureness = unit_length(index.tf_idf(corpus.word_counts(texts))).T, lengths / (lengths + SHORT_PARAGRAPH)
    by_own = (index.words[papers] @ words).toarray() * sureness
    by_citers = (graph.cited_by[papers] @ index.words @ words).toarray() * sureness
    pairs = np.array([(place, paper) for place, some in enumerate(cited) for paper in some], int)
    citing = unit_length(as_rows(pairs, len(texts), graph.n_papers))
    by_neighbours = np.zeros_like(by_own)
    for name in ("words", "references", "citers", "authors"):
        by_neighbours += PRIOR_WEIGHTS[name] * (kernels[name].rows[papers] @ (citing @ kernels[name].rows).T).toarray()
    fit = _as_shares(by_own) + BY_CITERS * _as_shares(by_citers) + BY_NEIGHBOURS * _as_shares(by_neighbours)
    has_citations = np.array([len(some) > 0 for some in cited])
    return np.where(fit.any(axis=1), (fit + CITES_ANY * has_citations * (fit > 0)).argmax(axis=1), -1)


def _as_shares(rows: np.ndarray) -> np.ndarray:
    return rows / rows.max(axis=1, keepdims=True).clip(min=1e-12)
