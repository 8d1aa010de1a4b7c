"""The main job's own settings. Each component adds its section to them; see `registry.py`."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StringConstraints, field_validator

from linkstack.core.settings import OneOrMore, RunSettings, Section, TextSettings
from linkstack.core.workflow.components import NAME
from linkstack.papers.compare.settings import CompareSettings
from linkstack.papers.data.files import Files
from linkstack.papers.embeddings.elsewhere import ElsewhereSettings
from linkstack.papers.graph.ranks import Among
from linkstack.papers.planning.presets import DEFAULT_PRESET
from linkstack.papers.recommend.settings import Names, RecommendSettings, SuggestSettings
from linkstack.papers.scoring.cascade import CascadeSettings
from linkstack.papers.snapshots.split import SplitSettings, TimeSettings
from linkstack.stackers.folds import FoldSettings


def _ratio(given: Any) -> float | str:
    with suppress(TypeError, ValueError):
        if given in ("auto", "threshold") or 0 <= float(given) <= 1:
            return given if given in ("auto", "threshold") else float(given)
    raise ValueError(f"a ratio is a number from 0 to 1, auto or threshold, not {given!r}")


Ratio = Annotated[float | Literal["auto", "threshold"], BeforeValidator(_ratio)]


class OwnComponents(Section):
    """The key that says which further sections there are, so it is read before the others."""

    components: OneOrMore = Field(default_factory=list)


class Settings(RunSettings, OwnComponents):
    """The top level of the config."""

    preset: str = DEFAULT_PRESET
    ratios: Annotated[list[Ratio], Field(min_length=1)] | None = None  # None: a half or `auto`, whichever fits
    ids: Literal["integer", "text"] = "integer"
    files: Files = Files()
    split: SplitSettings = SplitSettings()
    time: TimeSettings = TimeSettings()
    text: TextSettings = TextSettings()
    elsewhere: dict[Annotated[str, StringConstraints(pattern=f"^{NAME}$")], ElsewhereSettings] = Field(default={})
    blocks: Names
    ranks: Among = "reference"
    cascade: CascadeSettings = CascadeSettings()
    known_first: bool = True
    folds: FoldSettings = FoldSettings()
    stacker: str = "neural"
    skipped_by: dict[str, list[str]] = Field(default={})  # by stacker: the blocks that it does not read
    recommend: RecommendSettings = RecommendSettings()
    drafts: str | None = None
    compare: CompareSettings = CompareSettings()
    suggest: SuggestSettings = SuggestSettings()

    @field_validator("ratios", mode="before")
    @classmethod
    def _ratios_without_brackets(cls, ratios: Any) -> Any:
        return ratios if ratios is None or isinstance(ratios, list) else str(ratios).split(", ")
