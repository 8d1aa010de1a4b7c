"""How close the pair is in one embedding."""

import numpy as np

from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph
from linkstack.graph.profile import profile
from linkstack.graph.similarity import decode


class EmbeddingProfile(Block):
    """The block that an embedding model gets if it has none of its own."""

    saved_as = "embedding_profile"
    outputs = (
        "dot",
        "cosine",
        "{author,paper}_z",
        "history_{top1,top3,top10,mean,spread,density,sharp_density}",
        "readers_{top1,top3,mean,density}",
    )

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        (embedding,) = self.embeddings.values()
        return profile(graph, embedding, pairs) | {"cosine": decode(graph, embedding, pairs).cosine}


class SpectralProfile(EmbeddingProfile):
    """Are they close in the spectral embedding? Directly, as z-scores from both sides, and through their links."""

    name, reads = "spectral", ("spectral",)


class ContrastiveProfile(EmbeddingProfile):
    """The same as `spectral`, in the contrastive LightGCN."""

    name, reads = "contrastive", ("contrastive",)


class LightGCNProfile(EmbeddingProfile):
    """The same as `spectral`, in the LightGCN ensemble."""

    name, family, reads = "lightgcn_profile", "LightGCN", ("lightgcn",)


class LowPassProfile(EmbeddingProfile):
    """The same as `spectral`, in the lowest frequencies of the links alone."""

    name, family, reads = "low_pass_profile", "low_pass", ("low_pass",)
