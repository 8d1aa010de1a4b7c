"""How like a query each paper is, by references, words and people. Nothing is compiled, so no first list waits."""

from functools import cached_property

import numpy as np
import scipy.sparse as sp

from linkstack.common.matrices import Sparse, degrees, inverse, row_lengths, scaled, transposed, with_entries
from linkstack.common.sparse_vectors import SparseVector, as_shares
from linkstack.graph.queries import Queries
from linkstack.graph.relations import Graph, once_per_graph
from linkstack.graph.timeline import faded, timeline_of

KINDS = ("references", "lately", "words", "topic", "echo", "people", "overall")
MOST_REFERENCES, MOST_WORDS, MOST_PEOPLE, CLOSEST = 600, 250, 80, 25


class Index:
    """What the similarities need of one graph."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.time = graph, timeline_of(graph)
        self.citations, self.lengths = degrees(graph.cited_by), degrees(graph.cites)
        self.is_work = self.lengths > 0
        self.idf = np.log((2 + self.is_work.sum()) / (1 + self.citations)).astype(np.float32)

    @cached_property
    def references(self) -> Sparse:
        """Work by paper: its references and itself, by their IDF, at a length of a little less than 1."""
        rows = scaled(self.graph.cites + sp.diags_array(self.is_work.astype(np.float32)), columns=self.idf)
        return scaled(rows, rows=1 / np.hypot(row_lengths(rows), 2 * self.idf.max()))

    @cached_property
    def citers(self) -> Sparse:
        """The same, paper by work."""
        return transposed(self.references)

    @cached_property
    def is_record(self) -> np.ndarray:
        """A mask of the papers that are more than a reference."""
        return self.is_work | (degrees(self.writers) > 0) | ((degrees(self.graph.words) > 0) & (self.citations == 0))

    @cached_property
    def word_weights(self) -> np.ndarray:
        """By their IDF among the records. What only one has is mostly a chance pair of words, and weighs less."""
        words = self.graph.words
        postings = np.bincount(
            words.indices[np.repeat(self.is_record, np.diff(words.indptr))], minlength=words.shape[1]
        )
        postings[words.indices[postings[words.indices] == 0]] = 1
        idf = np.log((2 + np.count_nonzero(degrees(words) * self.is_record)) / (0.5 + postings))
        return (idf * postings / (postings + 1)).astype(np.float32)

    @cached_property
    def words(self) -> Sparse:
        """Paper by word: TF-IDF, at a length of a little less than 1. A few words are less sure than an abstract."""
        rows = self.weighted(self.graph.words)
        lengths = row_lengths(rows)
        of_records = lengths[self.is_record & (lengths > 0)]
        return scaled(rows, rows=1 / np.hypot(lengths, np.median(of_records) / 2 if len(of_records) else 1))

    @cached_property
    def postings(self) -> Sparse:
        """The same, word by paper."""
        return transposed(self.words)

    def weighted(self, counts: Sparse) -> Sparse:
        """Rows of word counts as TF-IDF."""
        return with_entries(counts, (1 + np.log(counts.data)) * self.word_weights[counts.indices])

    @cached_property
    def writers(self) -> Sparse:
        """Paper by author, each weighing less the larger the team is."""
        writers = transposed(self.graph.wrote)
        return scaled(writers, rows=inverse(degrees(writers)) ** 0.5)

    def by_references(self, papers: SparseVector) -> np.ndarray:
        """Each work's cosine with a weighted list of references."""
        return papers.times(self.idf).best(MOST_REFERENCES).unit().through(self.citers)

    def by_words(self, words: SparseVector) -> np.ndarray:
        """Each paper's cosine with some weighted words."""
        return words.best(MOST_WORDS).unit().through(self.postings)


@once_per_graph
def index_of(graph: Graph) -> Index:
    """The graph's `Index`, which is made once."""
    return Index(graph)


def given_papers(graph: Graph, queries: Queries, row: int) -> SparseVector:
    """A query's references, or what its known author cites and wrote."""
    rows = graph.own_papers[queries.author[[row]]].sign() if queries.are_authors else queries.references[[row]]
    return SparseVector.of_row(rows, 0)


def query_similarities(graph: Graph, queries: Queries, row: int) -> dict[str, np.ndarray]:
    """For one query and each of KINDS, a value from 0 for every paper.

    `references` and `words` are cosines with what the query gives. `lately` favours its newer references, and those of
    the works that it seems to have written. `topic` and `echo` are cosines with the words and the references of the
    works that are closest so far. `people` is high for the works of its authors, and of those closest works' authors.
    """
    index, given, authors = (
        index_of(graph),
        given_papers(graph, queries, row),
        SparseVector.of_row(queries.authors, row),
    )
    time, text = index.time, SparseVector.of_row(index.weighted(queries.words[[row]]), 0)
    # A work of which the query has nearly every reference is most likely the reader's own.
    written = (given.through(graph.cited_by) / (index.lengths + 3)) ** 4 + authors.through(graph.wrote).clip(max=1)
    own = SparseVector.of_dense(written * time.fast**0.5).sharpened(1, CLOSEST)
    cited_lately = own.through(graph.cites)
    lately = cited_lately if len(authors.places) else np.zeros_like(cited_lately)
    lately[given.places] = cited_lately[given.places] + faded(time.ages[given.places], 3) / 2

    found = {"references": index.by_references(given), "lately": index.by_references(SparseVector.of_dense(lately))}
    found["words"] = index.by_words(text)
    so_far = as_shares(found["references"]) + as_shares(found["words"]) + as_shares(found["lately"]) / 2
    closest = SparseVector.of_dense(so_far * index.is_work if index.is_work.any() else so_far).sharpened(2, CLOSEST)
    described = SparseVector(
        given.places, given.values * time.slow[given.places] * (1 + 2 * index.is_work[given.places]) / 3
    )
    described = described.best(4 * CLOSEST)
    found["topic"] = index.by_words(
        SparseVector(*map(np.concatenate, zip(closest, described, strict=True))).along(index.words)
    )
    found["echo"] = index.by_references(closest.along(index.references).times(1 / index.idf))
    people = as_shares(own.through(index.writers)) + as_shares(closest.through(index.writers)) / 3
    people[authors.places] += 1
    found["people"] = SparseVector.of_dense(people).best(MOST_PEOPLE).through(graph.wrote) ** 0.5
    found["overall"] = so_far + (as_shares(found["topic"]) + as_shares(found["echo"])) / 2
    return found
