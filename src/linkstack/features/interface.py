"""What a feature block must offer."""

import numpy as np

from linkstack.common.components.component import Component
from linkstack.common.store.arrays import Columns, join_chunks
from linkstack.data.pairs import distinct_pairs
from linkstack.embeddings.interface import Models
from linkstack.graph import Graph
from linkstack.graph.queries import Queries, author_chunks
from linkstack.graph.ranks import Among


class Block(Component):
    """Describes (author, paper) pairs by named columns, from one training graph.

    A subclass sets `name`, and writes `columns`. Its `outputs` are the names of the columns.
    """

    kind = "block"
    family: str = ""  # its row in the ablation, which several blocks may share. By default, its name
    reads: tuple[str, ...] = ()  # the names of the embedding models whose arrays it finds in `embeddings`
    ranks: bool = False  # whether it ranks a pair against what `among` says
    sets: bool = False  # whether its columns are `set[slot].feature`, which only some stackers read
    is_slow: bool = False  # then it starts first, so that the quick ones can fill the other cores meanwhile
    baseline: str = ""  # how the names start of the columns that alone make the ablation's first row

    # A run fills these two in before it calls `columns`.
    embeddings: dict[str, np.ndarray]
    among: Among = "reference"

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        """A dict of columns by name, each with one finite number for each pair.

        `pairs` has an author's and a paper's number in each row. They come distinct and in author order,
        a chunk at a time, and a pair's values must not depend on which others come with it.
        """
        raise NotImplementedError(f"the block {self.name} has no `columns`")

    def for_queries(self, graph: Graph, queries: Queries, pairs: np.ndarray) -> Columns:
        """The columns for a list's candidates. Each of `pairs` is a row of `queries` and a paper, in the rows' order.

        By default they are those of the query's known author. A draft or a new reader is then an author with no edges.
        """
        distinct, rows = distinct_pairs(np.column_stack([queries.author[pairs[:, 0]], pairs[:, 1]]))
        return {name: np.asarray(values)[rows] for name, values in self.columns(graph, distinct).items()}

    def jobs(self, models: Models) -> dict[str, list[str]]:
        """The names under which the block is computed, each with those of the arrays that it gets in `embeddings`.

        `models` are all the embedding models that the run's blocks read.
        """
        return {self.name: [models[name].main for name in self.reads]}


class QueryBlock(Block):
    """A block that also describes papers for a draft or a new reader. A subclass writes `for_queries` alone."""

    def for_queries(self, graph: Graph, queries: Queries, pairs: np.ndarray) -> Columns:
        raise NotImplementedError(f"the block {self.name} has no `for_queries`")

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        return join_chunks(
            self.for_queries(graph, Queries.of_authors(graph, authors), np.column_stack([rows, pairs[span, 1]]))
            for authors, span, rows in author_chunks(pairs, 256)
        )
