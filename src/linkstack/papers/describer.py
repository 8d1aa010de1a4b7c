"""Several blocks on one graph, for pairs that are described once and not cached."""

from collections.abc import Mapping

import numpy as np

from linkstack.core.arrays import Columns
from linkstack.papers.blocks import BlockJob
from linkstack.papers.describe import checked, load_block
from linkstack.papers.graph import Graph
from linkstack.papers.pairs import distinct_pairs


class Describer:
    def __init__(self, graph: Graph, jobs: Mapping[str, BlockJob], embeddings: Mapping[str, np.ndarray]) -> None:
        self.blocks = {
            name: load_block(job.module, graph, {used: embeddings[used] for used in job.embeddings}, job.among)
            for name, job in jobs.items()
        }

    def columns(self, pairs: np.ndarray) -> Columns:
        distinct, rows = distinct_pairs(pairs)
        return {
            f"{name}.{column}": values[rows]
            for name, block in self.blocks.items()
            for column, values in checked(block, distinct).items()
        }
