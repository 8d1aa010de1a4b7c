"""The main job's settings: a preset, with the user's config laid over it."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
    field_validator,
    model_validator,
)

from linkstack.core.errors import InputError
from linkstack.core.settings import NonEmptySet, RunSettings, Section, Seed, TextSettings, distinct, overlay, validate
from linkstack.papers.blocks import BLOCKS
from linkstack.stackers.settings import DeepGBMSettings, FoldSettings, NeuralSettings, TreeSettings

PRESETS = Path(__file__).parent / "presets"
DEFAULT_PRESET = "full"


WalkName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_]+$")]


def _ratio(given: Any) -> float | str:
    with suppress(TypeError, ValueError):
        if given == "auto" or 0 <= float(given) <= 1:
            return given if given == "auto" else float(given)
    raise ValueError(f"a ratio is a number from 0 to 1, or auto, not {given!r}")


Ratio = Annotated[float | Literal["auto"], BeforeValidator(_ratio)]


class TableFile(Section):
    name: str
    columns: Annotated[list[str], Field(min_length=2, max_length=2), AfterValidator(distinct)]
    ignore: list[str] = Field(default_factory=list)


class PaperFile(Section):
    name: str = "papers.csv"
    columns: Annotated[list[str], Field(min_length=2, max_length=3), AfterValidator(distinct)] = Field(
        default=["paper", "title", "abstract"]
    )


class VectorFile(Section):
    name: str | None = None  # None: feature.pkl or feature.npy
    ids: str = "feature_ids.txt"


class Files(Section):
    train: TableFile = TableFile(name="bipartite_train_ann.txt", columns=["author", "paper"])
    test: TableFile = TableFile(name="bipartite_test_ann.txt", columns=["author", "paper"])
    coauthors: TableFile = TableFile(name="author_file_ann.txt", columns=["author", "coauthor"])
    citations: TableFile = TableFile(name="paper_file_ann.txt", columns=["paper", "cited"])
    wrote: TableFile = TableFile(name="wrote.csv", columns=["author", "paper"])
    papers: PaperFile = PaperFile()
    vectors: VectorFile = VectorFile()


class SplitSettings(Section):
    unit: Literal["row", "pair"] = "row"
    held_out: float = Field(default=0.1, gt=0, le=0.5)
    masks: PositiveInt = 1
    test_graph: Literal["split", "all"] = "split"

    @model_validator(mode="after")
    def _masks_fit(self) -> Self:
        if self.masks * self.held_out > 1 + 1e-9:
            raise ValueError(f"{self.masks} disjoint masks cannot each hold out {self.held_out} of the links")
        return self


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

    seeds: Annotated[list[Seed], *NonEmptySet]
    dims: Annotated[list[PositiveInt], *NonEmptySet]

    def training(self) -> dict[str, Any]:
        """What the grid's models share. It leaves the grid out, so that a new seed retrains no other."""
        return self.model_dump(mode="json", exclude={"seeds", "dims"})


class WalkSettings(Section):
    p: PositiveFloat = 1
    q: PositiveFloat = 1
    dim: PositiveInt = 64
    length: int = Field(default=20, ge=2, le=10_000)  # gensim cuts longer sentences short
    walks_per_node: PositiveInt = 3
    window: PositiveInt = 5
    negatives: PositiveInt = 3
    learning_rate: PositiveFloat = 0.1


def _blocks_exist(blocks: list[str]) -> list[str]:
    if unknown := [name for name in blocks if name not in BLOCKS]:
        raise ValueError(f"no block is called {unknown[0]}. There are: {', '.join(BLOCKS)}")
    return blocks


BlockNames = Annotated[list[str], *NonEmptySet, AfterValidator(_blocks_exist)]


class RecommendSettings(Section):
    k: PositiveInt = 20
    candidates: PositiveInt = 150
    negatives: PositiveInt = 30
    blocks: BlockNames = Field(
        default=["metapath", "peers", "diffusion", "spectral", "communities", "context", "authorship", "content"]
    )
    stacker: Literal["lightgbm", "neural"] = "neural"

    @field_validator("blocks")
    @classmethod
    def _closed_forms_only(cls, blocks: list[str]) -> list[str]:
        if trained := [name for name in blocks if BLOCKS[name].embeddings not in (None, "spectral", "one of each")]:
            raise ValueError(f"{trained[0]} needs a trained embedding, which a new reader would not have")
        return blocks


class Settings(RunSettings):
    preset: str = DEFAULT_PRESET
    ratios: Annotated[list[Ratio], Field(min_length=1)] = Field(default=[0.5])
    ids: Literal["integer", "text"] = "integer"
    files: Files = Files()
    split: SplitSettings = SplitSettings()
    text: TextSettings = TextSettings()
    blocks: BlockNames
    lightgcn: GridSettings
    mf: GridSettings
    walks: dict[WalkName, WalkSettings]
    ranks: Literal["list", "reference"]
    known_first: bool
    folds: FoldSettings = FoldSettings()
    stacker: Literal["lightgbm", "neural", "deepgbm", "blend"]
    neural: NeuralSettings = NeuralSettings()
    lightgbm: TreeSettings
    deepgbm: DeepGBMSettings = DeepGBMSettings()
    recommend: RecommendSettings = RecommendSettings()

    @field_validator("ratios", mode="before")
    @classmethod
    def _ratios_without_brackets(cls, ratios: Any) -> Any:
        return ratios if isinstance(ratios, list) else str(ratios).split(", ")

    @field_validator("walks", mode="before")
    @classmethod
    def _drop_walks_set_to_null(cls, walks: Any) -> Any:
        if not isinstance(walks, Mapping):
            return walks
        if "agreement" in walks:
            raise ValueError("walk_agreement is a block of its own, so give this walk another name")
        # Inside --config, null arrives as text.
        return {name: walk for name, walk in walks.items() if walk not in (None, "null")}


def load_settings(config: Mapping[str, Any]) -> Settings:
    preset = config.get("preset", DEFAULT_PRESET)
    if preset not in (presets := sorted(file.stem for file in PRESETS.glob("*.yaml"))):
        raise InputError(f"config key preset: choose one of {', '.join(presets)}, not {preset!r}")
    return validate(Settings, overlay(_read_preset(preset), config))


def _read_preset(name: str) -> dict[str, Any]:
    preset = yaml.safe_load((PRESETS / f"{name}.yaml").read_bytes())
    parent = preset.pop("extends", None)
    return overlay(_read_preset(parent), preset) if parent else preset
