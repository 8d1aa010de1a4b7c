"""A search index of one graph: each paper's TF-IDF vectors of words and of references, and their postings."""

from functools import cached_property

import numpy as np
import scipy.sparse as sp

from linkstack.common.matrices import Sparse, degrees, inverse, row_lengths, scaled, transposed, with_entries
from linkstack.common.sparse_vectors import SparseVector
from linkstack.graph.relations import Graph, once_per_graph
from linkstack.graph.timeline import timeline_of

MOST_REFERENCES, MOST_WORDS = 600, 250  # of a query. Only those that weigh most are looked up


def tf_idf(counts: Sparse, idf: np.ndarray) -> Sparse:
    """Text by word, from the counts: the sublinear term frequency times each word's `idf`, not normalised."""
    return with_entries(counts, (1 + np.log(counts.data)) * idf[counts.indices])


class Index:
    """A *work* is a paper whose references are known. A *record* is any paper that is more than a reference.

    The vectors are a little shorter than 1, and shortest where they have few entries: a title is weaker evidence than
    an abstract.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph, self.time = graph, timeline_of(graph)
        self.citations, self.lengths = degrees(graph.cited_by), degrees(graph.cites)
        self.is_work = self.lengths > 0
        self.vote_weights = (self.lengths + 10) ** -0.25  # a long list says less of each reference
        self.reference_idf = np.log((2 + self.is_work.sum()) / (1 + self.citations)).astype(np.float32)

    @cached_property
    def is_record(self) -> np.ndarray:
        """For each paper, whether it is a record."""
        return self.is_work | (degrees(self.writers) > 0) | ((degrees(self.graph.words) > 0) & (self.citations == 0))

    @cached_property
    def prospects(self) -> np.ndarray:
        """For each paper, a guess at how much it will be cited."""
        return self.time.prospects(self.graph.cited_by @ self.time.fast)

    @cached_property
    def writers(self) -> Sparse:
        """Paper by author, each weighing less the larger the team is."""
        writers = transposed(self.graph.wrote)
        return scaled(writers, rows=inverse(degrees(writers)) ** 0.5)

    @cached_property
    def references(self) -> Sparse:
        """Work by paper: the IDF of each of its references, and of itself, so that citing a work is being like it."""
        rows = scaled(self.graph.cites + sp.diags_array(self.is_work.astype(np.float32)), columns=self.reference_idf)
        return scaled(rows, rows=1 / np.hypot(row_lengths(rows), 2 * self.reference_idf.max()))

    @cached_property
    def reference_postings(self) -> Sparse:
        """The same, paper by work."""
        return transposed(self.references)

    @cached_property
    def word_idf(self) -> np.ndarray:
        """Each word's IDF among the records, or 0 if no paper has it.

        Two words in a row count as a word. One that only one record has is mostly such a chance pair, and weighs half.
        """
        words = self.graph.words
        in_records = words.indices[np.repeat(self.is_record, np.diff(words.indptr))]
        frequency = np.bincount(in_records, minlength=words.shape[1])
        frequency[words.indices[frequency[words.indices] == 0]] = 1  # the words that only references have
        idf = np.log((2 + np.count_nonzero(degrees(words) * self.is_record)) / (0.5 + frequency))
        return (idf * frequency / (frequency + 1)).astype(np.float32)

    def tf_idf(self, counts: Sparse) -> Sparse:
        """Rows of word counts as TF-IDF."""
        return tf_idf(counts, self.word_idf)

    @cached_property
    def words(self) -> Sparse:
        """Paper by word: the TF-IDF of its title and abstract."""
        rows = self.tf_idf(self.graph.words)
        lengths = row_lengths(rows)
        of_records = lengths[self.is_record & (lengths > 0)]
        return scaled(rows, rows=1 / np.hypot(lengths, np.median(of_records) / 2 if len(of_records) else 1))

    @cached_property
    def word_postings(self) -> Sparse:
        """The same, word by paper."""
        return transposed(self.words)

    def by_references(self, papers: SparseVector) -> np.ndarray:
        """Each paper's cosine with a weighted list of references: their bibliographic coupling."""
        return papers.times(self.reference_idf).top(MOST_REFERENCES).unit().dot(self.reference_postings)

    def by_words(self, words: SparseVector) -> np.ndarray:
        """Each paper's cosine with a TF-IDF vector."""
        return words.top(MOST_WORDS).unit().dot(self.word_postings)


index_of = once_per_graph(Index)
