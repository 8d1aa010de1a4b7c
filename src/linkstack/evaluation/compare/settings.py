"""The section `compare` of the config."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from linkstack.common.components.component import NAME
from linkstack.common.settings import Date, NonEmptySet, Section, Seed

STACK = "stack"  # the run's own stacker and reranker
USUAL_MODELS = (
    *("popular", "recent_popularity", "co_citation_by_age", "item_knn", "rp3beta", "ease", "graph_filter"),
    *("ials", "mf", "lightgcn"),
)
GRAPH_BASELINES = ("common_neighbours", "adamic_adar", "resource_allocation", "katz", "pagerank", "node2vec", "gcn")
USUAL_WITH_ONE_KIND = ("popular", "recent_popularity", *GRAPH_BASELINES)
USUAL_SEEDS = [201, 202, 203, 204]
Cut = Annotated[Date, Field(pattern=r"^\d{4}(-\d\d){0,2}$")]
Task = Literal["pairs", "lists"]


class Variant(BaseModel):
    """Another model's name, under `of`, and the keys of its section that are to differ."""

    model_config = ConfigDict(extra="allow")
    of: str


class CompareSettings(Section):
    """Which models are compared, at what, and on the splits of which seeds."""

    models: Annotated[list[str], *NonEmptySet] | None = None  # None: the usual ones, the variants and the user's own
    variants: dict[Annotated[str, StringConstraints(pattern=f"^{NAME}$")], Variant] = Field(default={})
    seeds: Annotated[list[Seed], *NonEmptySet] = Field(default=USUAL_SEEDS)
    tasks: Annotated[list[Task], *NonEmptySet] = Field(default=["pairs", "lists"])
    trials: int = Field(default=20, ge=0, le=2000)  # for each model
    cuts: Annotated[list[Cut], *NonEmptySet] | None = None  # the dates of several backtests, in place of the seeds

    @model_validator(mode="after")
    def _seeds_or_cuts(self) -> Self:
        if self.cuts and self.seeds != USUAL_SEEDS:
            raise ValueError("give `seeds` or `cuts`, but not both")
        return self

    @property
    def splits(self) -> dict[int, dict[str, Any]]:
        """Each split's seed, and what it changes in the config. The seed of a cut is its digits."""
        if self.cuts:
            return {int(cut.replace("-", "")): {"time": {"backtest_from": cut}} for cut in self.cuts}
        return {seed: {} for seed in self.seeds}

    @property
    def measured_on(self) -> str:
        """The splits, in words for a caption."""
        listed = ", ".join(map(str, self.cuts or self.seeds))
        if len(self.splits) > 1:
            return f"Means over the {'backtests from' if self.cuts else 'splits of seeds'} {listed}"
        return f"The {'backtest from' if self.cuts else 'split of seed'} {listed}"
