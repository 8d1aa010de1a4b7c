"""LightGCN and matrix factorisation as embedding models, and their settings."""

from itertools import product
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from linkstack.common.components.component import MANY_THREADS
from linkstack.common.components.fitting import Fitting
from linkstack.common.components.search import EarlyStop, Range, Search
from linkstack.common.settings import NonEmptySet, Section, Seed
from linkstack.embeddings.interface import Embedding
from linkstack.graph import Graph

Normalisation = Literal["mean", "symmetric"]
Loss = Literal["bpr", "hinge", "bce", "softmax"]
NARROW = 64  # up to this dim, a run gains little from more threads, so several seeds run side by side instead

PUBLISHED: dict[str, Any] = {  # as in He et al., 2020
    "normalisation": "symmetric",
    "masked": False,
    "paper_input": "free",
    "negatives": 1,
    "popular_negatives": 0,
    "coauthor_negatives": 0,
    "l2_on": "inputs",
    "even_authors": True,
}
ONE_PUBLISHED_MODEL: dict[str, Any] = {key: [value] for key, value in PUBLISHED.items()} | {
    "seeds": [[41]],
    "keep": ["last"],
    "dims": [[64], [128]],
    "learning_rate": Range(0.005, 0.15, log=True),
    "l2": Range(1e-5, 0.1, log=True),
    "epochs": EarlyStop(150),
}


class TrainingSettings(Section):
    """One LightGCN. Matrix factorisation is the same with no layers."""

    layers: NonNegativeInt = 2
    layer_weights: Literal["mean", "learnw"] = "mean"
    normalisation: Normalisation = "mean"
    masked: bool = False  # whether a batch's own links are hidden from the layers while it is trained on
    paper_input: Literal["vectors", "free"] = "vectors"
    decoder: Literal["dot", "cosine"] = "dot"
    length_power: float = Field(default=0, ge=0, le=1)  # of its length that a vector keeps after training on cosines
    loss: Loss = "bpr"
    temperature: float = Field(default=0.11, ge=0.03)  # this and the next are the softmax's alone
    rivals: PositiveInt = 512
    negatives: PositiveInt = 2
    popular_negatives: float = Field(default=0.25, ge=0, le=1)
    coauthor_negatives: float = Field(default=0.25, ge=0, le=1)
    epochs: int = Field(default=20, ge=2)
    batch: PositiveInt = 65_536
    min_batches: PositiveInt = 6
    learning_rate: PositiveFloat = 0.01
    l2: NonNegativeFloat = 1e-4
    l2_on: Literal["outputs", "inputs"] = "outputs"  # the batch's vectors after the layers, or before them
    even_authors: bool = False  # whether an epoch draws each author equally often, and not each link once
    decay: bool = False  # whether the learning rate falls to 0 over the second half of the epochs
    keep: Literal["best", "last"] = "best"

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.popular_negatives + self.coauthor_negatives > 1:
            raise ValueError("popular_negatives and coauthor_negatives add up to more than 1")
        if self.loss == "softmax" and self.decoder != "cosine":
            raise ValueError("the loss softmax needs `decoder: cosine`")
        return self

    @property
    def idle_keys(self) -> tuple[str, ...]:
        by_loss = ("negatives",) if self.loss == "softmax" else ("temperature", "rivals")
        return by_loss if self.decoder == "cosine" else (*by_loss, "length_power")


class GridSettings(TrainingSettings):
    """One model for each seed and dim."""

    seeds: Annotated[list[Seed], *NonEmptySet] = Field(default=[41])
    dims: Annotated[list[PositiveInt], *NonEmptySet] = Field(default=[64])


class LightGCNGrid(Embedding):
    """LightGCN over links, citations and co-authors, once for each seed and dim. It also keeps another epoch."""

    name = "lightgcn"
    Settings = GridSettings
    outputs: tuple[str, ...] = ("RUN", "RUN_other")
    rule, threads, gpu, memory = "lightgcn", MANY_THREADS, True, (3500, 8)
    ensemble = True
    search: ClassVar[Search] = ONE_PUBLISHED_MODEL | {"layers": Range(1, 4)}

    def __init__(self, settings: Any = None) -> None:
        super().__init__(settings)
        if len(self.settings.seeds) > 1 and max(self.settings.dims) <= NARROW:
            self.threads = 1

    @property
    def watches_validation(self) -> bool:
        return self.settings.keep == "best"

    def runs(self) -> dict[str, Self]:
        return {
            f"{self.name}_seed{seed}_dim{dim}": type(self)(self.settings.plain() | {"seeds": [seed], "dims": [dim]})
            for seed, dim in product(sorted(self.settings.seeds), sorted(self.settings.dims))
        }

    def fit(self, graph: Graph, fitting: Fitting) -> tuple[np.ndarray, ...]:
        from linkstack.common.nn.devices import choose_device
        from linkstack.embeddings.lightgcn.training import train

        (dim,), (seed,), device = self.settings.dims, self.settings.seeds, choose_device(fitting.device)
        return train(graph, self.settings, dim=dim, seed=seed, device=device, judge=fitting.judge)


class MatrixFactorisation(LightGCNGrid):
    """BPR matrix factorisation: the same model, to which the presets give no layers."""

    name = "mf"
    rule = "embedding"
    search: ClassVar[Search] = ONE_PUBLISHED_MODEL | {"layers": [0]}


class Contrastive(LightGCNGrid):
    """LightGCN that is trained to pick an author's papers from among hundreds, by a softmax over cosines."""

    name = "contrastive"
    outputs, rule = ("RUN",), ""
    search: ClassVar[Search] = {
        "layers": Range(1, 4),
        "temperature": Range(0.04, 0.4, log=True),
        "learning_rate": Range(0.01, 0.2, log=True),
        "length_power": Range(0.0, 1.0),
        "epochs": Range(10, 90, log=True),  # its rate falls towards the last one, so it cannot stop early
    }

    class Settings(GridSettings):
        """The same keys, with other defaults."""

        layers: NonNegativeInt = 3
        normalisation: Normalisation = "symmetric"
        paper_input: Literal["vectors", "free"] = "free"
        decoder: Literal["dot", "cosine"] = "cosine"
        length_power: float = Field(default=0.25, ge=0, le=1)
        loss: Loss = "softmax"
        epochs: int = Field(default=30, ge=2)
        batch: PositiveInt = 2**20
        min_batches: PositiveInt = 5
        learning_rate: PositiveFloat = 0.07
        l2: NonNegativeFloat = 0
        decay: bool = True
        keep: Literal["best", "last"] = "last"

    def fit(self, graph: Graph, fitting: Fitting) -> tuple[np.ndarray, ...]:
        return super().fit(graph, fitting)[:1]
