"""LightGCN and matrix factorisation as embedding models, and their settings."""

from itertools import product
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from linkstack.core.settings import NonEmptySet, Section, Seed
from linkstack.core.workflow.components import MANY_THREADS
from linkstack.core.workflow.fitting import Fitting
from linkstack.papers.embeddings.interface import Embedding
from linkstack.papers.graph import Graph


class TrainingSettings(Section):
    """One LightGCN. Matrix factorisation is the same with no layers."""

    layers: NonNegativeInt = 2
    layer_weights: Literal["mean", "learnw"] = "mean"
    paper_input: Literal["vectors", "free"] = "vectors"
    decoder: Literal["dot", "cosine"] = "dot"
    loss: Literal["bpr", "hinge", "bce"] = "bpr"
    negatives: PositiveInt = 2
    popular_negatives: float = Field(default=0.25, ge=0, le=1)
    coauthor_negatives: float = Field(default=0.25, ge=0, le=1)
    epochs: int = Field(default=20, ge=2)
    batch: PositiveInt = 65_536
    min_batches: PositiveInt = 6
    learning_rate: PositiveFloat = 0.01
    l2: NonNegativeFloat = 1e-4
    keep: Literal["best", "last"] = "best"

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.popular_negatives + self.coauthor_negatives > 1:
            raise ValueError("popular_negatives and coauthor_negatives add up to more than 1")
        return self


class GridSettings(TrainingSettings):
    """One model for each seed and dim."""

    seeds: Annotated[list[Seed], *NonEmptySet] = Field(default=[41])
    dims: Annotated[list[PositiveInt], *NonEmptySet] = Field(default=[64])


class LightGCNGrid(Embedding):
    """LightGCN over links, citations and co-authors, once for each seed and dim. It also keeps another epoch."""

    name = "lightgcn"
    Settings = GridSettings
    outputs = ("RUN", "RUN_other")
    rule, threads, gpu, memory = "embedding", MANY_THREADS, True, (3500, 8)
    ensemble = True

    @property
    def watches_validation(self) -> bool:
        return self.settings.keep == "best"

    def runs(self) -> dict[str, Self]:
        return {
            f"{self.name}_seed{seed}_dim{dim}": type(self)(self.settings.plain() | {"seeds": [seed], "dims": [dim]})
            for seed, dim in product(sorted(self.settings.seeds), sorted(self.settings.dims))
        }

    def fit(self, graph: Graph, fitting: Fitting) -> tuple[np.ndarray, ...]:
        from linkstack.core.nn.devices import choose_device
        from linkstack.papers.embeddings.lightgcn.training import train

        (dim,), (seed,), device = self.settings.dims, self.settings.seeds, choose_device(fitting.device)
        return train(graph, self.settings, dim=dim, seed=seed, device=device, judge=fitting.judge)


class MatrixFactorisation(LightGCNGrid):
    """BPR matrix factorisation: the same model, to which the presets give no layers."""

    name = "mf"
