"""What a feature block must offer."""

import numpy as np

from linkstack.core.store.arrays import Columns
from linkstack.core.workflow.components import Component
from linkstack.papers.embeddings.interface import Models
from linkstack.papers.graph import Graph
from linkstack.papers.graph.ranks import Among


class Block(Component):
    """Describes (author, paper) pairs by named columns, from one snapshot's graph.

    A subclass sets `name`, and writes `columns`. Its `outputs` are the names of the columns.
    """

    kind = "block"
    family: str = ""  # its row in the ablation, which several blocks may share. By default, its name
    reads: tuple[str, ...] = ()  # the names of the embedding models whose arrays it finds in `embeddings`
    ranks: bool = False  # whether it ranks a pair against what `among` says
    sets: bool = False  # whether its columns are `set[slot].trait`, which only some stackers read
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

    def jobs(self, models: Models) -> dict[str, list[str]]:
        """The names under which the block is computed, each with those of the arrays that it gets in `embeddings`.

        `models` are all the embedding models that the run's blocks read.
        """
        return {self.name: [models[name].main for name in self.reads]}
