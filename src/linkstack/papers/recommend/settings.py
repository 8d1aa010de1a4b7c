"""The sections `recommend` and `suggest` of the config."""

from typing import Annotated, Any

from pydantic import Field, PositiveInt

from linkstack.core.settings import Date, NonEmptySet, Section

Names = Annotated[list[str], *NonEmptySet]
Ids = list[str] | str  # the ids themselves, or the path of a table of them


class Wishes(Section):
    """What a reader asks of a list."""

    k: PositiveInt = 20
    since: Date | None = None
    before: Date | None = None
    titled: bool = False
    exclude: Ids = Field(default=[])
    fewer_like: Ids = Field(default=[])


class Method(Section):
    """How a reranker's candidates are found and described, and what it learns from. These defaults know about time."""

    candidates: PositiveInt = 250
    negatives: PositiveInt = 50
    examples: PositiveInt | None = 4000  # the most lists to learn from in each snapshot
    retrievers: Names = Field(default=["cited_lately", "new_nearby", "at_hand", "on_topic", "rising"])
    blocks: Names = Field(default=["trails", "momentum", "field", "topic"])
    stacker: str = "ranker"


WITHOUT_DATES = Method(
    candidates=150,
    negatives=30,
    examples=None,
    retrievers=["ridge", "peers", "citations", "co_citations", "own_works", "team", "content", "popular"],
    blocks=["metapath", "peers", "diffusion", "spectral", "communities", "context", "authorship", "content"],
    stacker="neural",
)


class SuggestSettings(Wishes, Method):
    """The section `suggest`. Its method also serves a new reader."""


class RecommendSettings(Wishes):
    """The section `recommend`. The keys of `Method` have defaults that depend on whether the data has dates."""

    authors: Ids = Field(default=[])  # none: everyone
    shards: PositiveInt | None = None  # None: by the size of the data
    candidates: PositiveInt | None = None
    negatives: PositiveInt | None = None
    examples: PositiveInt | None = None
    retrievers: Names | None = None
    blocks: Names | None = None
    stacker: str | None = None

    def method(self, dated: bool) -> Method:
        """The keys that are given, laid over the defaults."""
        given = self.model_dump(include=set(Method.model_fields), exclude_none=True)
        return (Method() if dated else WITHOUT_DATES).model_copy(update=given)


def wishes_in(section: Wishes) -> dict[str, Any]:
    """A section's wishes alone, as plain values."""
    return section.model_dump(mode="json", include=set(Wishes.model_fields))
