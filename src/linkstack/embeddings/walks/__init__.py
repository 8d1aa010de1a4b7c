"""DeepWalk and node2vec as an embedding model, and their settings."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt, RootModel, StringConstraints, field_validator

from linkstack.common.components.fitting import Fitting
from linkstack.common.seeds import named_rng
from linkstack.common.settings import Section
from linkstack.embeddings.interface import Embedding
from linkstack.graph import Graph

WalkName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_]+$")]


class WalkSettings(Section):
    """One way to walk and to learn from the walks. DeepWalk is p = q = 1."""

    p: PositiveFloat = 1
    q: PositiveFloat = 1
    dim: PositiveInt = 64
    length: int = Field(default=20, ge=2, le=10_000)  # gensim cuts longer sentences short
    walks_per_node: PositiveInt = 3
    window: PositiveInt = 5
    negatives: PositiveInt = 3
    learning_rate: PositiveFloat = 0.1


class NamedWalks(RootModel[dict[WalkName, WalkSettings]]):
    """The section `walks` of the config. A walk that is set to null is dropped."""

    @field_validator("root", mode="before")
    @classmethod
    def _drop_walks_set_to_null(cls, walks: Any) -> Any:
        if not isinstance(walks, Mapping):
            return walks
        if "agreement" in walks:
            raise ValueError("walk_agreement is a block of its own, so give this walk another name")
        # Inside --config, null arrives as text.
        return {name: walk for name, walk in walks.items() if walk not in (None, "null")}


class Walks(Embedding):
    """Skip-gram on random walks over the mixed graph, once for each named setting."""

    name = "walks"
    Settings = NamedWalks
    rule = "walks"
    threads = 1  # any more, and runs differ

    def runs(self) -> dict[str, Self]:
        return {f"walk_{name}": type(self)({name: walk}) for name, walk in self.settings.root.items()}

    def fit(self, graph: Graph, fitting: Fitting) -> np.ndarray:
        from linkstack.embeddings.walks.skipgram import embed

        ((name, walk),) = self.settings.root.items()
        return embed(graph.mixed, walk, named_rng(fitting.seed, name))
