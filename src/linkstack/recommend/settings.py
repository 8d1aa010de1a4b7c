"""The sections `recommend` and `suggest` of the config."""

from typing import Annotated, Any, Literal

from pydantic import Field, PositiveInt

from linkstack.common.settings import Date, NonEmptySet, Section

Names = Annotated[list[str], *NonEmptySet]
Fusion = Literal["fixed", "learned"]  # the retrievers' own weights, or weights fitted to held-out links
Ids = list[str] | str  # the ids themselves, or the path of a table of them
Papers = Ids | dict[str, list[str]]  # or the ids for each list, by its author or draft
FILE_KEYS = ("exclude", "fewer_like", "among", "authors")  # those whose value may be the path of a table


class Filters(Section):
    """The length of a list, and which papers it may hold."""

    k: PositiveInt = 20
    since: Date | None = None
    before: Date | None = None
    titled: bool = False
    exclude: Papers = Field(default=[])
    fewer_like: Papers = Field(default=[])


class FiltersWithCandidates(Filters):
    """A saved query goes by its `Filters`, and a trained collection by its section `suggest`. Those lack this key."""

    among: Papers | None = None  # the only papers that the lists may hold. None: all


class Method(Section):
    """How a reranker's candidates are found and described, and what it learns from. These defaults know about time."""

    candidates: PositiveInt = 250
    negatives: PositiveInt = 50
    examples: PositiveInt | None = 4000  # the most lists to learn from in each training graph
    retrievers: Names = Field(
        default=["cited_lately", "new_nearby", "at_hand", "on_topic", "rising", "attributes", "relations"]
    )
    fusion: Fusion = "fixed"
    blocks: Names = Field(default=["trails", "momentum", "field", "topic", "attributes", "relations"])
    stacker: str = "ranker"


WITHOUT_DATES = Method(
    candidates=150,
    negatives=30,
    examples=10_000,
    retrievers=[
        *("ridge", "peers", "citations", "co_citations", "own_works", "team", "content", "popular"),
        *("item_knn", "item_ridge", "low_pass", "attributes", "relations", "new_papers"),
    ],
    fusion="learned",
    blocks=[
        *("metapath", "peers", "diffusion", "spectral", "communities", "context", "authorship", "content"),
        *("similar_papers", "low_pass", "attributes", "relations", "cold_start"),
    ],
)


class MethodChanges(Section):
    """Any keys of `Method`. One that is left out stays as it is."""

    candidates: PositiveInt | None = None
    negatives: PositiveInt | None = None
    examples: PositiveInt | None = None
    retrievers: Names | None = None
    fusion: Fusion | None = None
    blocks: Names | None = None
    stacker: str | None = None

    def laid_over(self, method: Method) -> Method:
        """The method with the keys that are given here."""
        return method.model_copy(update=self.model_dump(include=set(Method.model_fields), exclude_none=True))


class SuggestSettings(Filters, Method):
    """The section `suggest`. Its method also serves a new reader."""


class RecommendSettings(FiltersWithCandidates, MethodChanges):
    """The section `recommend`. The keys of `Method` have defaults that depend on whether the data has dates."""

    authors: Ids = Field(default=[])  # none: everyone
    shards: PositiveInt | None = None  # None: by the size of the data
    without_dates: MethodChanges = MethodChanges()  # for a preset, which cannot know whether there are any

    def method(self, dated: bool) -> Method:
        """The keys that are given, laid over the defaults."""
        return self.laid_over(Method() if dated else self.without_dates.laid_over(WITHOUT_DATES))


def filters_in(section: Filters) -> dict[str, Any]:
    """A section's filters alone, as plain values."""
    return section.model_dump(mode="json", include=set(FiltersWithCandidates.model_fields))
