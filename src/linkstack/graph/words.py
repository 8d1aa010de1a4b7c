"""Which papers share rare words with a text, by the TF-IDF weights of one training graph."""

from typing import NamedTuple

import numpy as np

from linkstack.common.matrices import Sparse, scaled, transposed, unit_length, with_entries
from linkstack.graph.paths import hop, strongest
from linkstack.graph.relations import Graph, once_per_graph

MOST_WORDS, MOST_PAPERS = 100, 500  # of a text, and for a word


class WordIndex(NamedTuple):
    """The weight of each word, and the papers in which it weighs most."""

    weights: np.ndarray
    papers: Sparse  # word by paper

    def weighted(self, counts: Sparse) -> Sparse:
        """Rows of word counts as TF-IDF rows of length 1."""
        return unit_length(scaled(with_entries(counts, 1 + np.log(counts.data)), columns=self.weights))

    def cosines(self, counts: Sparse, keep: int) -> Sparse:
        """For each row of word counts, its cosines with the `keep` papers that are most like it."""
        return hop(strongest(self.weighted(counts), MOST_WORDS), self.papers, keep)


@once_per_graph
def word_index(graph: Graph) -> WordIndex:
    """The index of the graph's titles and abstracts. A word that none of them has weighs nothing."""
    texts, postings = (
        np.count_nonzero(np.diff(graph.words.indptr)),
        np.bincount(graph.words.indices, minlength=graph.words.shape[1]),
    )
    index = WordIndex((np.log((1 + texts) / (0.5 + postings)) * (postings > 0)).astype(np.float32), graph.words)
    return index._replace(papers=strongest(transposed(index.weighted(graph.words)), MOST_PAPERS))
