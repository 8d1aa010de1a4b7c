"""Whether a collection has anything on the subject of a text. If not, a list could only hold what is popular."""

from collections.abc import Sequence

import numpy as np

from linkstack.common.read.text import tokens
from linkstack.common.sparse_vectors import SparseVector
from linkstack.graph.index import index_of
from linkstack.recommend.corpus import Corpus

LEAST, LEAST_OF_MANY = 0.045, 0.06  # cosines, for one text and for the middle one of a library's
CLOSEST, STRANGER = 3, 1.5  # an unknown word weighs so much more than the rarest known one
FEW_WORDS, SAMPLED = 6, 9


def fits(corpus: Corpus, text: str) -> bool:
    """A few words fit if one paper has them all, however common they are, and not if none has over a third."""
    counts, strangers = corpus.word_counts(sorted(set(tokens(text)))), corpus.unknown_words(text)
    if 0 < (words := counts.nnz + len(strangers)) <= FEW_WORDS:
        most = np.bincount(index_of(corpus.graph).word_postings[counts.indices].indices).max(initial=0)
        if most == words or 3 * most <= words:
            return bool(most == words)
    return _best_cosine(corpus, text) >= LEAST


def most_fit(corpus: Corpus, texts: Sequence[str]) -> bool:
    """The same for the papers of a library."""
    if len(texts) < CLOSEST:
        return any(fits(corpus, text) for text in texts)
    sample = texts[:: -(-len(texts) // SAMPLED)]
    return bool(np.median([_best_cosine(corpus, text) for text in sample]) >= LEAST_OF_MANY)


def _best_cosine(corpus: Corpus, text: str) -> float:
    """The mean of its closest papers', where a word that no paper has counts against all of them."""
    index, strangers = index_of(corpus.graph), corpus.unknown_words(text)
    given = SparseVector.of_row(index.tf_idf(corpus.word_counts([text])), 0)
    length = np.hypot(np.linalg.norm(given.values), len(strangers) ** 0.5 * STRANGER * index.word_idf.max())
    closest = SparseVector.of_dense(given.dot(index.word_postings)).top(CLOSEST).values
    return float(closest.sum() / min(CLOSEST, index.is_record.sum() // 10 + 1) / length) if len(closest) else 0
