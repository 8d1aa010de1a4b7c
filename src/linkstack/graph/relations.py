"""The graph that embeddings and blocks may see, as sparse matrices that are built when first used."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

import numpy as np
import scipy.sparse as sp

from linkstack.common.matrices import Sparse, count_matrix, sharing_pattern, transposed, unit_rows
from linkstack.common.settings import ONE_KIND, WORD_SLOTS, GraphKind
from linkstack.data.terms import Terms

if TYPE_CHECKING:
    import pandas as pd
    from torch_geometric.data import HeteroData

Derived = TypeVar("Derived")
COAUTHOR_WEIGHT, CITATION_WEIGHT = 5, 2
SIDES = ("author", "paper")
AUTHOR, PAPER, OTHER = range(3)  # the sides that a further relation can join. OTHER is any further kind of node


class Relation(NamedTuple):
    """A relation beside the links. With one kind of node, every node is on the side AUTHOR."""

    name: str
    start: int = AUTHOR
    end: int = PAPER
    other: str = ""  # what its further kind of node is called, such as brand, if it ends at one
    is_dated: bool = False

    @property
    def sides(self) -> tuple[int, int]:
        """Those of its two ends."""
        return self.start, self.end


@dataclass(eq=False)
class Graph:
    """What one training graph knows: links, co-authors, citations, who wrote what, dates, words and vectors.

    Authors and papers are numbered from 0. Each `_rows` array has one edge a row, as it was given, repeats included.
    The last author and the last paper have no edges: they stand for ids that no training file names.
    With one kind of node, author i and paper i are the same node, and an undirected link has a row for each direction.
    """

    n_authors: int
    n_papers: int
    link_rows: np.ndarray
    coauthor_rows: np.ndarray
    citation_rows: np.ndarray
    load_vectors: Callable[[], np.ndarray]
    wrote_rows: np.ndarray = field(default_factory=lambda: np.empty((0, 2), np.int32))
    derived: dict[Any, Any] = field(default_factory=dict, repr=False)
    name: str = "all"  # of the training graph
    load_ids: Callable[[str], np.ndarray] | None = None  # from "author" or "paper"
    paper_dates: np.ndarray = field(default_factory=lambda: np.empty(0))  # in years, or NaN. Empty if none has one
    link_dates: np.ndarray = field(default_factory=lambda: np.empty(0))  # the same, for each link row
    load_words: Callable[[], np.ndarray] = lambda: np.empty((0, 3), np.int32)  # rows of paper, word and count
    load_attributes: Callable[[str], dict[str, Any]] = lambda side: {}  # by column: its `kind` and its `values`
    has_weights: bool = False  # whether the repeats of a link come from one row's weight
    kind: GraphKind = "bipartite"
    terms: Terms = field(default_factory=Terms)  # what the data calls its nodes and links
    relations: tuple[Relation, ...] = ()  # the further ones
    relation_rows: np.ndarray = field(
        default_factory=lambda: np.empty((0, 3), np.int32)
    )  # a relation's place, and two ends
    relation_dates: np.ndarray = field(default_factory=lambda: np.empty(0))  # for each of those rows, in years or NaN

    @property
    def has_one_kind(self) -> bool:
        """Whether both ends of a link are the same kind of node."""
        return self.kind in ONE_KIND

    @property
    def pair_columns(self) -> tuple[str, str]:
        """The headers of a pair's two ends, in the tables that we write."""
        return ("source", "target") if self.has_one_kind else SIDES

    def changed(self, **fields: Any) -> Self:
        """A graph with these fields replaced. It keeps nothing that was derived from this one."""
        undated: dict[str, Any] = {"link_dates": np.empty(0)} if "link_rows" in fields else {}
        return replace(self, **undated | fields, derived={})

    def has(self, optional_input: str) -> bool:
        """Whether it holds any `coauthors`, `citations`, `wrote`, `vectors`, `dates`, `attributes` or `relations`."""
        if optional_input == "cold":  # a need of the run's holdouts, which any graph of such a run meets
            return True
        if optional_input in ("one_kind", "directed"):
            return self.has_one_kind if optional_input == "one_kind" else self.kind == "directed"
        if optional_input == "relations":
            return bool(self.relations)
        if optional_input == "attributes":
            return any(map(self.load_attributes, SIDES))
        if optional_input == "vectors":
            return bool(self.load_vectors().shape[1])
        if optional_input == "dates":
            return bool(len(self.paper_dates) + len(self.link_dates))
        rows = {"coauthors": self.coauthor_rows, "citations": self.citation_rows, "wrote": self.wrote_rows}
        return bool(len(rows[optional_input]))

    def attributes(self, side: str) -> "pd.DataFrame":
        """The columns of users.csv for `author`, or of items.csv for `paper`, with a row for each node.

        `attrs["kinds"]` gives each column's kind. A `number` or a `date`, in years, is NaN where it is missing. A
        `category` or a `text` is then empty, and so is a `list` of strings.
        """
        import pandas as pd  # slow to import, and most graphs have none

        def filled(kind: str, values: list[Any]) -> Any:
            if kind in ("number", "date"):
                return np.array([*values, None], float)
            return pd.Series([value or ([] if kind == "list" else "") for value in [*values, None]], dtype=object)

        columns, nodes = self.load_attributes(side), (self.n_authors, self.n_papers)[SIDES.index(side)]
        table = pd.DataFrame({name: filled(**column) for name, column in columns.items()}, pd.RangeIndex(nodes))
        table.attrs["kinds"] = {name: column["kind"] for name, column in columns.items()}
        return table

    def is_cold(self, side: int) -> np.ndarray:
        """A mask of the authors (side 0) or the papers (side 1) that have no link, in either direction."""
        return self._link_counts[side] == 0

    @cached_property
    def _link_counts(self) -> list[np.ndarray]:
        sizes = (self.n_authors, self.n_papers)
        counts = [np.bincount(self.link_rows[:, side], minlength=size) for side, size in enumerate(sizes)]
        return [counts[0] + counts[1]] * 2 if self.has_one_kind else counts

    def cold_ends(self, pairs: np.ndarray) -> np.ndarray:
        """For each (author, paper), whether the one and whether the other has no link."""
        return np.column_stack([self.is_cold(side)[pairs[:, side]] for side in (0, 1)])

    @cached_property
    def has_content(self) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the authors and of the papers that have an attribute, a vector or a word."""
        papers = self._has_attributes("paper") | self.load_vectors().any(axis=1)
        papers[self.load_words()[:, 0]] = True
        return papers if self.has_one_kind else self._has_attributes("author"), papers

    def _has_attributes(self, side: str) -> np.ndarray:
        mask = np.zeros((self.n_authors, self.n_papers)[SIDES.index(side)], bool)
        for column in self.load_attributes(side).values():
            mask[:-1] |= [value is not None for value in column["values"]]
        return mask

    @cached_property
    def is_described(self) -> tuple[np.ndarray, np.ndarray]:
        """Masks of those of which the graph knows anything besides their links."""
        authors, papers = (mask.copy() for mask in self.has_content)
        authors[_without_loops(self.coauthor_rows)] = authors[self.wrote_rows[:, 0]] = True
        papers[_without_loops(self.citation_rows)] = papers[self.wrote_rows[:, 1]] = True
        authors[self.related_nodes(AUTHOR)] = papers[self.related_nodes(AUTHOR if self.has_one_kind else PAPER)] = True
        return authors, papers

    @cached_property
    def author_ids(self) -> np.ndarray:
        """The user's own id of each author but the last."""
        return self.load_ids("author") if self.load_ids else np.arange(self.n_authors - 1)

    @cached_property
    def paper_ids(self) -> np.ndarray:
        """The user's own id of each paper but the last."""
        return self.load_ids("paper") if self.load_ids else np.arange(self.n_papers - 1)

    @cached_property
    def dates(self) -> np.ndarray:
        """Each paper's date as a number of years, such as 2021.5, or NaN if it has none."""
        return self.paper_dates if len(self.paper_dates) else np.full(self.n_papers, np.nan)

    @property
    def dates_of_links(self) -> np.ndarray:
        """The same for each link row. A link that has none may still be dated by a work."""
        return self.link_dates if len(self.link_dates) else np.full(len(self.link_rows), np.nan, np.float32)

    @cached_property
    def words(self) -> Sparse:
        """Paper by word: how often its title and abstract have it. A word's column is its hash."""
        papers, words, counts = self.load_words().T
        return Sparse((counts.astype(np.float32), (papers, words)), shape=(self.n_papers, WORD_SLOTS))

    @cached_property
    def link_counts(self) -> Sparse:
        """Author by paper: how many rows link them."""
        return count_matrix(self.link_rows, self.n_authors, self.n_papers)

    @cached_property
    def link_weights(self) -> Sparse:
        """Author by paper: 1 for a link, and a little more for each repeat."""
        return sharing_pattern(self.link_counts, 1 + np.log(self.link_counts.data))

    @cached_property
    def history(self) -> Sparse:
        """Author by paper: 1 for a link."""
        return sharing_pattern(self.link_counts)

    @cached_property
    def readers(self) -> Sparse:
        """Paper by author: 1 for a link."""
        return transposed(self.history)

    @cached_property
    def adjacency(self) -> Sparse:
        """Node by node, if there is one kind: 1 for a link in either direction between two different nodes."""
        edges = count_matrix(_without_loops(self.link_rows), self.n_authors, self.n_papers)
        return (edges if self.kind == "undirected" else edges + edges.T).sign()

    @cached_property
    def wrote(self) -> Sparse:
        """Author by paper: 1 where the author is known to have written it."""
        return count_matrix(self.wrote_rows, self.n_authors, self.n_papers).sign()

    @cached_property
    def own_papers(self) -> Sparse:
        """Author by paper: the weight of what they cite or wrote."""
        return self.link_weights + self.wrote

    @cached_property
    def named_authors(self) -> np.ndarray:
        """The authors that some file names, unlike a gap among integer ids."""
        if self.has_one_kind:
            return np.arange(self.n_authors - 1)
        edges = self.link_rows[:, 0], self.wrote_rows[:, 0], self.coauthor_rows.ravel(), self.related_nodes(AUTHOR)
        return np.unique(np.concatenate([*edges, np.flatnonzero(self._has_attributes("author")).astype(np.int32)]))

    def related_nodes(self, side: int) -> np.ndarray:
        """Those ends of the further relations' edges that are on this side, with their repeats."""
        sides = np.array([relation.sides for relation in self.relations], int).reshape(-1, 2)
        return self.relation_rows[:, 1:][(sides == side)[self.relation_rows[:, 0]]]

    @cached_property
    def n_others(self) -> int:
        """How many nodes there are of further kinds, such as brands. They share one numbering."""
        return int(self.related_nodes(OTHER).max(initial=0)) + 1

    @cached_property
    def relation_counts(self) -> dict[str, Sparse]:
        """For each further relation, by its name: how many rows join a node of its first side and one of its second."""
        sizes, rows = (self.n_authors, self.n_papers, self.n_others), self.relation_rows
        return {
            relation.name: count_matrix(rows[rows[:, 0] == number, 1:], sizes[relation.start], sizes[relation.end])
            for number, relation in enumerate(self.relations)
        }

    @cached_property
    def coauthors(self) -> Sparse:
        """Author by author: 1 for co-authors, in both directions."""
        listed = count_matrix(_without_loops(self.coauthor_rows), self.n_authors, self.n_authors)
        return (listed + listed.T).sign()

    @cached_property
    def citation_counts(self) -> Sparse:
        """Paper by paper: how many rows say that the first cites the second."""
        return count_matrix(_without_loops(self.citation_rows), self.n_papers, self.n_papers)

    @cached_property
    def cites(self) -> Sparse:
        """Paper by paper: 1 where the first cites the second."""
        return sharing_pattern(self.citation_counts)

    @cached_property
    def cited_by(self) -> Sparse:
        """Paper by paper: 1 where the second cites the first."""
        return transposed(self.cites)

    @cached_property
    def neighbours(self) -> Sparse:
        """Paper by paper: 1 for a citation in either direction."""
        return (self.cites + self.cited_by).sign()

    @cached_property
    def mixed(self) -> Sparse:
        """Every edge in both directions, between nodes numbered authors first, then papers."""
        return sp.block_array([[self.coauthors, self.history], [self.readers, self.neighbours]], format="csr")

    @cached_property
    def weighted(self) -> Sparse:
        """`mixed` with weights: a co-author or a citation says more about a node than one link does."""
        coauthors, citations = COAUTHOR_WEIGHT * self.coauthors, CITATION_WEIGHT * self.neighbours
        return sp.block_array([[coauthors, self.link_weights], [self.link_weights.T, citations]], format="csr")

    @cached_property
    def vectors(self) -> np.ndarray:
        """The papers' vectors at length 1, or 0 if all zero. There may be no columns."""
        return unit_rows(self.load_vectors())

    def hetero_data(self) -> "HeteroData":
        """The graph for PyTorch Geometric: `links` and `rev_links`, and `cites` and `writes_with` in both directions.

        The papers' `x` is their vectors, if there are any.
        """
        import torch
        from torch_geometric.data import HeteroData
        from torch_geometric.transforms import ToUndirected

        data = HeteroData()
        data["author"].num_nodes, data["paper"].num_nodes = self.n_authors, self.n_papers
        if self.has("vectors"):
            data["paper"].x = torch.tensor(self.vectors)
        for relation, matrix in {
            ("author", "links", "paper"): self.history,
            ("paper", "cites", "paper"): self.cites,
            ("author", "writes_with", "author"): self.coauthors,
        }.items():
            data[relation].edge_index = torch.from_numpy(np.array(matrix.nonzero(), dtype=np.int64))
        return ToUndirected()(data)


def once_per_graph(derive: Callable[..., Derived]) -> Callable[..., Derived]:
    """Decorate a function of a graph, so that it runs once for that graph and not again for each chunk of pairs.

    Further arguments may be hashable values or arrays. What was derived from an array is dropped along with it.
    """

    @wraps(derive)
    def remembered(graph: Graph, *arguments: Any) -> Derived:
        key = (derive, *(id(value) if isinstance(value, np.ndarray) else value for value in arguments))
        if key not in graph.derived:
            graph.derived[key] = derive(graph, *arguments)
            for array in (value for value in arguments if isinstance(value, np.ndarray)):
                weakref.finalize(array, _forget, weakref.ref(graph), key)
        return graph.derived[key]

    return remembered


def _forget(graph: weakref.ref[Graph], key: Any) -> None:
    if alive := graph():
        alive.derived.pop(key, None)


def _without_loops(edges: np.ndarray) -> np.ndarray:
    return edges[edges[:, 0] != edges[:, 1]]


def attributes_at(columns: dict[str, Any], nodes: np.ndarray) -> dict[str, Any]:
    """What `load_attributes` gives, for a graph that has only these nodes."""
    return {name: one | {"values": [one["values"][node] for node in nodes]} for name, one in columns.items()}
