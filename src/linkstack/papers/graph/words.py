"""Which papers share rare words with a text, by the TF-IDF weights of one snapshot."""

from functools import cached_property

import numpy as np

from linkstack.core.matrices import Sparse, inverse, row_lengths, scaled, transposed, with_entries
from linkstack.papers.graph.paths import hop, strongest
from linkstack.papers.graph.relations import Graph, once_per_graph

MOST_WORDS, MOST_PAPERS = 100, 500  # of a text, and for a word


class WordIndex:
    """The weight of each word, and the papers that have it. A word that none of them has weighs nothing."""

    def __init__(self, counts: Sparse) -> None:
        self._counts, self.texts = counts, np.count_nonzero(np.diff(counts.indptr))
        self.holders = np.bincount(counts.indices, minlength=counts.shape[1])
        self.weights = (np.log((1 + self.texts) / (0.5 + self.holders)) * (self.holders > 0)).astype(np.float32)

    @cached_property
    def rows(self) -> Sparse:
        """Paper by word, as `weighted` gives them."""
        return self.weighted(self._counts)

    @cached_property
    def papers(self) -> Sparse:
        """The same, word by paper."""
        return transposed(self.rows)

    def weighted(self, counts: Sparse) -> Sparse:
        """Rows of word counts as TF-IDF rows of length 1."""
        rows = scaled(with_entries(counts, 1 + np.log(counts.data)), columns=self.weights)
        return scaled(rows, rows=inverse(row_lengths(rows)))

    def cosines(self, counts: Sparse, keep: int) -> Sparse:
        """For each row of word counts, its cosines with the `keep` papers that are most like it, at a bounded cost."""
        return hop(strongest(self.weighted(counts), MOST_WORDS), self._strongest_papers, keep)

    @cached_property
    def _strongest_papers(self) -> Sparse:
        return strongest(transposed(self.weighted(self._counts)), MOST_PAPERS)


@once_per_graph
def word_index(graph: Graph) -> WordIndex:
    """The index of the graph's titles and abstracts."""
    return WordIndex(graph.words)
