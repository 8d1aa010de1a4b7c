"""Name the settings that a config gives and that a run's targets never read."""

from collections.abc import Collection, Mapping
from typing import Any

from linkstack.common.components.component import Component
from linkstack.common.settings import Section
from linkstack.workflow.plan import Plan

SCORE_TARGETS, LIST_TARGETS = (
    {"submission", "ablation", "stage1", "table", "tune"},
    {"recommend", "suggest", "rerankers"},
)
BOTH = {"report", "model"}


def unused_settings(plan: Plan, targets: Collection[str]) -> list[str]:
    """A warning, or none. Other targets than these, such as `compare` or a file, may read any section."""
    targets, pipeline = set(targets or ["submission"]), plan.pipeline
    if not targets <= SCORE_TARGETS | LIST_TARGETS | BOTH:
        return []
    used = [
        *(pipeline.behind_scores if targets - LIST_TARGETS else ()),
        *(pipeline.behind_lists if targets - SCORE_TARGETS else ()),
    ]
    idle = {one.name for one in plan.registry.all(Component)} - {one.name for one in used}
    idle |= {"text"} if not plan.embeds_text else set()
    idle |= {"time"} if not plan.learns_in_time else set()
    idle |= {"cascade"} if not pipeline.cheap_blocks and plan.settings.cascade.blocks else set()
    keys = [
        f"{name}.{key}"
        for name, given in plan.given.items()
        for key in (given if isinstance(given, Mapping) else ())
        if name in idle or key in _idle_keys(getattr(plan.settings, name, None))
    ]
    keys += ["engine"] if plan.settings.engine == "built_in" and targets & LIST_TARGETS else []
    cause = f"given preset {plan.settings.preset}, this data and the other settings"
    return [f"warning: this run does not use {', '.join(keys)}, {cause}."] if keys else []


def _idle_keys(section: Any) -> Collection[str]:
    return section.idle_keys if isinstance(section, Section) else ()
