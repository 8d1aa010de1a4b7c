"""Look pairs up among scores that were made elsewhere."""

import numpy as np

from linkstack.common.errors import InputError
from linkstack.common.settings import Section
from linkstack.common.store.arrays import Columns
from linkstack.data.pairs import keys_of
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph

NO_SCORES = np.array([[-1.0, 0, 0]])  # a row that matches no pair


@once_per_graph
def _keys(graph: Graph, listed: np.ndarray) -> np.ndarray:
    return keys_of(listed[:, :2].astype(np.int32))


class ListedScore(Block):
    """The block that a file of scores gets."""

    saved_as = "listed_score"
    outputs = ("score",)

    class Settings(Section):
        """The score of a pair that the file does not list. Without one, such a pair of known ids is refused."""

        default: float | None = None

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        (listed,) = self.embeddings.values()
        listed = listed if len(listed) else NO_SCORES
        keys, wanted, default = _keys(graph, listed), keys_of(pairs), self.settings.default
        rows = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        found = keys[rows] == wanted
        has_ids = (pairs < [graph.n_authors - 1, graph.n_papers - 1]).all(axis=1)
        if default is None and len(missing := pairs[has_ids & ~found]):
            raise InputError(
                f"{self.name} has no score for author {graph.author_ids[missing[0, 0]]} and paper "
                f"{graph.paper_ids[missing[0, 1]]} in the training graph {graph.name}. Score every row of its "
                f"pairs.csv, or set config key elsewhere.{self.name}.default."
            )
        return {"score": np.where(found, listed[rows, 2], listed[:, 2].min() if default is None else default)}
