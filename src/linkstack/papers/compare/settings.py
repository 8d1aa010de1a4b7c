"""The section `compare` of the config."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from linkstack.core.settings import NonEmptySet, Section, Seed
from linkstack.core.workflow.components import NAME

STACK = "stack"  # the run's own stacker and reranker
USUAL_MODELS = ("popular", "item_knn", "graph_filter", "mf", "lightgcn")
Task = Literal["pairs", "lists"]


class Variant(BaseModel):
    """Another model's name, under `of`, and the keys of its section that are to differ."""

    model_config = ConfigDict(extra="allow")
    of: str


class CompareSettings(Section):
    """Which models are compared, at what, and on the splits of which seeds."""

    models: Annotated[list[str], *NonEmptySet] | None = None  # None: the usual ones, the variants and the user's own
    variants: dict[Annotated[str, StringConstraints(pattern=f"^{NAME}$")], Variant] = Field(default={})
    seeds: Annotated[list[Seed], *NonEmptySet] = Field(default=[201, 202, 203, 204])
    tasks: Annotated[list[Task], *NonEmptySet] = Field(default=["pairs", "lists"])
