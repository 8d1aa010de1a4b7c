"""A training graph's held-out links as queries with their answers, to learn from and to measure on."""

from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from linkstack.common.matrices import Sparse, degrees, scaled, with_entries
from linkstack.common.seeds import named_rng
from linkstack.graph import Graph
from linkstack.graph.decayed_edges import decayed_edges
from linkstack.graph.queries import Queries, as_rows
from linkstack.split.holdouts import findable_links

CHECKED_SHARE = 0.25
FEWEST_REFERENCES = 4  # that the training graph knows, for a work to serve as a draft
MOST_ROUNDS = 8  # in which the same works or readers are asked about, with other parts left out
# How often a draft lacks each part, and how often it gives only a few references.
NO_REFERENCES, NO_TEXT, NO_AUTHORS, BARELY_BEGUN = 0.15, 0.2, 0.3, 0.2
FIRST_REFERENCES = 4  # the most that such a draft gives


class LabelledQueries(NamedTuple):
    """Queries, and the papers that each one's list should hold."""

    queries: Queries
    answers: Sparse  # query by paper
    owners: np.ndarray  # the author or work behind each query, by its number in the dataset

    def only(self, rows: np.ndarray) -> Self:
        """The queries that `rows` picks."""
        return type(self)(self.queries[rows], self.answers[rows], self.owners[rows])

    def at_most(self, count: int | None, rng: np.random.Generator) -> Self:
        """A sample of `count`, if there are more."""
        more = count and len(self.owners) > count
        return self.only(np.sort(rng.permutation(len(self.owners))[:count])) if more else self

    def repeated(self, count: int | None, rng: np.random.Generator) -> Self:
        """Up to `count` queries, with each one several times if there are few."""
        rounds = int(np.clip((count or 0) // max(len(self.owners), 1), 1, MOST_ROUNDS))
        return self.only(np.tile(np.arange(len(self.owners)), rounds)).at_most(count, rng)


def is_checked(owners: np.ndarray, seed: int) -> np.ndarray:
    """The authors or works on which recall is measured, where a training graph holds out a random part."""
    return named_rng(seed, "checked authors").random(owners.max(initial=0) + 1)[owners] < CHECKED_SHARE


def of_authors(graph: Graph, held_out: np.ndarray, numbers: np.ndarray) -> LabelledQueries:
    """What will each author cite that is new to them? `numbers` are the graph's authors' numbers in the dataset."""
    links = findable_links(graph, held_out)
    authors, rows = np.unique(links[:, 0], return_inverse=True)
    answers = as_rows(np.column_stack([rows, links[:, 1]]), len(authors), graph.n_papers)
    return LabelledQueries(Queries.of_authors(graph, authors), answers, numbers[authors])


def as_new_readers(graph: Graph, examples: LabelledQueries, rng: np.random.Generator) -> LabelledQueries:
    """The same authors as strangers, of whom only some or all of the papers are known, the recent ones more likely."""
    authors, everything = examples.queries.author, rng.random(len(examples.owners)) < 0.4
    recent = decayed_edges(graph).past_links[authors]
    sizes = np.where(everything, degrees(recent), np.exp(rng.uniform(np.log(2), np.log(60), len(authors))))
    library = _some_of(recent, sizes, rng)
    queries = Queries.of_drafts(graph, len(authors), references=library)
    return examples._replace(queries=queries.changed(excluded=examples.queries.excluded, itself=authors))


def as_libraries(graph: Graph, examples: LabelledQueries, rng: np.random.Generator) -> LabelledQueries:
    """New readers, for half of whom some papers could not be matched, and are known only by their words."""
    readers = as_new_readers(graph, examples, rng)
    library = readers.queries.references
    with_text = _nonzero(scaled(library, columns=degrees(graph.words) > 0))
    unmatched = _some_of(with_text, (degrees(with_text) * rng.uniform(-1.1, 1.1, len(examples.owners))).round(), rng)
    return readers._replace(
        queries=readers.queries.changed(references=library - unmatched, words=unmatched @ graph.words)
    )


def of_works(
    graph: Graph, whole: Graph, works: np.ndarray, own: tuple[np.ndarray, np.ndarray], vectors: bool
) -> LabelledQueries:
    """Held-out works as drafts that give no reference yet. `own` are the dataset's numbers of the graph's nodes.

    `vectors` says whether a draft can get a vector of its own, as it can from a sentence model.
    """

    def known(rows: Sparse, numbers: np.ndarray) -> Sparse:
        return sp.hstack([rows[:, numbers], Sparse((rows.shape[0], 1), dtype=np.float32)], format="csr")

    references = known(whole.cites[works], own[1])
    enough = degrees(references) >= FEWEST_REFERENCES
    works, references = works[enough], references[enough]
    parts = {"authors": known(whole.wrote[:, works].T.tocsr(), own[0]), "words": whole.words[works]}
    queries = Queries.of_drafts(
        graph, len(works), **parts, **({"vectors": whole.load_vectors()[works]} if vectors else {})
    )
    return LabelledQueries(queries, references, works)


def with_references(examples: LabelledQueries, counts: np.ndarray, rng: np.random.Generator) -> LabelledQueries:
    """Move this many of each draft's answers into its given references."""
    given = _some_of(examples.answers, counts, rng)
    return examples._replace(
        queries=examples.queries.changed(references=given, excluded=given), answers=examples.answers - given
    )


def without_parts(examples: LabelledQueries, text: np.ndarray, authors: np.ndarray) -> LabelledQueries:
    """Take the text, and the authors, from the drafts for which these are true."""
    queries = examples.queries
    words, team = (
        _nonzero(scaled(rows, rows=~lacks)) for rows, lacks in ((queries.words, text), (queries.authors, authors))
    )
    return examples._replace(
        queries=queries.changed(words=words, authors=team, vectors=queries.vectors * ~text[:, None])
    )


def unfinished(examples: LabelledQueries, rng: np.random.Generator) -> LabelledQueries:
    """Drafts as people bring them: most with about half of their references, and some without one part or two."""
    references, text, authors = rng.random((3, len(examples.owners)))
    counts = (degrees(examples.answers) * rng.uniform(0.35, 0.7, len(references))).round()
    first = np.minimum(counts, rng.integers(1, FIRST_REFERENCES + 1, len(counts)))
    counts = np.where(references < NO_REFERENCES + BARELY_BEGUN, first, counts)
    has_text = degrees(examples.queries.words) > 0
    bare = (references < NO_REFERENCES) & (has_text | (degrees(examples.queries.authors) > 0) & (text < 0.3))
    examples = with_references(examples, np.where(bare, 0, counts), rng)
    return without_parts(examples, (text < NO_TEXT) & ~bare, (authors < NO_AUTHORS + bare * 0.3) & (has_text | ~bare))


def readers_as_drafts(graph: Graph, examples: LabelledQueries, rng: np.random.Generator) -> LabelledQueries:
    """Where no work is held out, a reader's papers stand in for a draft's references, and one's text for its text."""
    readers = as_new_readers(graph, examples, rng)
    references, text = rng.random((2, len(examples.owners)))
    words = _nonzero(
        scaled(_some_of(readers.queries.references, np.ones(len(text)), rng) @ graph.words, rows=text > NO_TEXT)
    )
    bare = (references < NO_REFERENCES) & (degrees(words) > 0)
    given = _nonzero(scaled(readers.queries.references, rows=~bare))
    return readers._replace(queries=readers.queries.changed(words=words, references=given))


def _some_of(rows: Sparse, counts: np.ndarray, rng: np.random.Generator) -> Sparse:
    """1 for `counts` of each row's entries, drawn by their weights."""
    rows = rows.sorted_indices()
    owners = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    order = np.lexsort([rng.exponential(size=rows.nnz) / rows.data, owners])
    places = np.empty(rows.nnz)
    places[order] = np.arange(rows.nnz) - rows.indptr[owners]
    return _nonzero(with_entries(rows, places < counts[owners]))


def _nonzero(rows: Sparse) -> Sparse:
    rows.eliminate_zeros()
    return rows
