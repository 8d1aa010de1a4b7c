"""What a list is asked for: a known author, a new reader or a draft. None of them needs a place in the graph."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, Self, TypeVar

import numpy as np

from linkstack.common.matrices import Sparse, count_matrix
from linkstack.common.settings import WORD_SLOTS
from linkstack.common.sparse_vectors import SparseVector
from linkstack.common.store.arrays import chunks_of
from linkstack.graph.relations import Graph

Derived = TypeVar("Derived")


@dataclass(eq=False)
class Queries:
    """A row for each list that is wanted. Any part of a row may be empty."""

    author: np.ndarray  # the known author whose list it is, or else the graph's last, who has no edges
    authors: Sparse  # 1 for that author, or for each author of a draft
    references: Sparse  # 1 for each paper that a draft or a new reader cites
    words: Sparse  # the counts of a draft's words
    vectors: np.ndarray  # a draft's own vector, if a sentence model made the papers'. There may be no columns
    excluded: Sparse  # the papers that the list must not hold
    itself: np.ndarray  # an author who must not count as the query's peer, since it was made from their links
    allowed: np.ndarray | None = None  # a mask of the papers that any of the lists may hold
    among: Sparse | None = None  # if each list has candidates of its own, 1 for those
    lists_all: bool = False  # whether a paper that is open to a list counts even if no retriever proposes it
    are_authors: bool = False  # whether these are the lists of known authors
    derived: dict[Any, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of_authors(cls, graph: Graph, authors: np.ndarray) -> Self:
        """The lists of known authors, which leave out what they cite or wrote, and with one kind of node themselves."""
        rows = as_rows(np.column_stack([np.arange(len(authors)), authors]), len(authors), graph.n_authors)
        blank, own = cls.of_drafts(graph, len(authors)), graph.own_papers[authors]
        excluded = own + rows if graph.has_one_kind else own
        return blank.changed(author=authors, authors=rows, excluded=excluded, itself=authors, are_authors=True)

    @classmethod
    def of_drafts(cls, graph: Graph, count: int, **parts: Any) -> Self:
        """`count` lists for those who are not in the graph, from any of `authors`, `references`, `words`, `vectors`."""
        nobody = np.full(count, graph.n_authors - 1)
        widths = {"authors": graph.n_authors, "references": graph.n_papers, "words": WORD_SLOTS}
        empty = {name: Sparse((count, width), dtype=np.float32) for name, width in widths.items()}
        given: dict[str, Any] = {**empty, "vectors": np.empty((count, 0), np.float32), **parts}
        return cls(nobody, **given, excluded=given["references"], itself=nobody)

    def __len__(self) -> int:
        return len(self.author)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        parts = "author", "authors", "references", "words", "vectors", "excluded", "itself", "among"
        return self.changed(**{part: own[rows] for part in parts if (own := getattr(self, part)) is not None})

    def open_to(self, row: int) -> np.ndarray:
        """A mask of the papers that one of the lists may hold."""
        is_open = np.ones(self.excluded.shape[1], bool) if self.allowed is None else self.allowed.copy()
        if self.among is not None:
            is_open &= self.among[[row]].toarray()[0] > 0
        is_open[SparseVector.of_row(self.excluded, row).indices] = False
        return is_open

    def changed(self, **parts: Any) -> Self:
        """The same queries with these parts replaced. It keeps nothing that was derived from the old ones."""
        return replace(self, **parts, derived={})


def as_rows(pairs: np.ndarray, rows: int, columns: int) -> Sparse:
    """A matrix with 1 for each (row, column) among `pairs`."""
    return count_matrix(pairs.reshape(-1, 2), rows, columns).sign()


def author_chunks(pairs: np.ndarray, size: int) -> Iterator[tuple[np.ndarray, slice, np.ndarray]]:
    """Pairs in author order, `size` authors at a time: those authors, the span of their pairs, and each pair's row."""
    authors, owners = np.unique(pairs[:, 0], return_inverse=True)
    for chunk in chunks_of(len(authors), size):
        span = slice(*np.searchsorted(owners, [chunk.start, chunk.stop]))
        yield authors[chunk], span, owners[span] - chunk.start


def once_per_queries(derive: Callable[[Graph, Queries], Derived]) -> Callable[[Graph, Queries], Derived]:
    """Decorate a function of a graph and queries, so that retrievers and blocks share its result."""

    @wraps(derive)
    def remembered(graph: Graph, queries: Queries) -> Derived:
        if derive not in queries.derived:
            queries.derived[derive] = derive(graph, queries)
        return queries.derived[derive]

    return remembered
