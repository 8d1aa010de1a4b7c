"""How close a pair is where one end, or both, is known only by its content and its neighbours."""

import numpy as np

from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph
from linkstack.graph.cold_start import guessed_embeddings, predicted_nodes
from linkstack.graph.profile import profile
from linkstack.graph.similarity import decode


class ColdStart(Block):
    """Are they close if a regression on its attributes, vector and neighbours stands in for an end's links?"""

    name, family = "cold_start", "cold start"
    needs = ("cold",)
    outputs = ("{author,paper,both}_*",)

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        embeddings, found = guessed_embeddings(graph), Columns()
        for name, embedding in embeddings.items():
            similarity = decode(graph, embedding, pairs)
            found |= {f"{name}_dot": similarity.dot, f"{name}_cosine": similarity.cosine}
        for side, (name, nodes) in enumerate(zip(("author", "paper"), predicted_nodes(graph), strict=True)):
            found[f"{name}_log_links"], found[f"{name}_is_cold"] = (
                nodes.log_links[pairs[:, side]],
                graph.is_cold(side)[pairs[:, side]],
            )
        return found | {f"paper_{name}": values for name, values in profile(graph, embeddings["paper"], pairs).items()}
