"""Which splits a run draws, and what each holds out.

A split is named `mask0`, `mask1` and so on for a random holdout, `past0` and so on for a period of time, `check` for a
holdout that is only measured on, and `all` for the whole dataset.
"""

import os
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from linkstack.common.settings import ONE_KIND
from linkstack.common.store.files import checksum
from linkstack.split.cache import NUMBERING, PARTS, RELATION_PARTS
from linkstack.split.design import Design
from linkstack.split.holdouts import ONLY_LINKS_DIFFER, Holdout
from linkstack.workflow.headers import estimated_links, links_have_weights
from linkstack.workflow.pipeline import Pipeline
from linkstack.workflow.settings import Settings

USUAL_HOLDOUTS, FEW_HOLDOUTS, READER_SPLITS = 10, 6, 2
FEW_LINKS_BYTES = 3 * 10**6  # with fewer links, a holdout costs little, and the stacker is short of rows


@dataclass
class Splits:
    """The splits of one plan."""

    settings: Settings
    inputs: Mapping[str, list[Path]]
    pipeline: Pipeline
    like_the_test: Design  # the design whose holdouts would resemble the test rows
    learns_in_time: bool
    links_bytes: int
    is_demo: bool

    @cached_property
    def holdouts(self) -> list[str]:
        """Those that the stacker learns from."""
        split = self.settings.split
        costly = self._user_serves_each or split.unit == "time"
        if self.settings.graph in ONE_KIND and not costly:
            count = split.count(max(round(split.enough_links / (split.held_out * estimated_links(self.inputs))), 2))
        else:
            count = split.count(FEW_HOLDOUTS if costly or self.links_bytes > FEW_LINKS_BYTES else USUAL_HOLDOUTS)
        return [f"mask{number}" for number in range(count)]

    @property
    def has_more_non_links(self) -> bool:
        """Whether `cascade.non_links` applies. With one kind of node, it does even where there is no cascade."""
        settings = self.settings  # further non-links would change the ranks within a list
        is_asked = settings.graph in ONE_KIND and settings.cascade.non_links > 1 and settings.ranks != "list"
        return bool(self.pipeline.cheap_blocks) or is_asked

    @property
    def test(self) -> str:
        """The one that describes the test pairs: `all`, or as published the first holdout."""
        return "all" if self.settings.split.test_graph == "all" else self.holdouts[0]

    @property
    def for_scores(self) -> list[str]:
        """Those from which `submission` describes pairs."""
        return list(dict.fromkeys([*self.holdouts, self.test, *["check"] * self.has_check]))

    def for_lists(self, task: str) -> list[str]:
        """Those from which a kind of list is learned: periods of the past, or else the holdouts."""
        in_time = [f"past{number}" for number in range(self.settings.time.snapshots)]
        holdouts = self.holdouts[: self.settings.split.count(FEW_HOLDOUTS)]
        if self.settings.graph in ONE_KIND:  # the first is only measured on, so there must be a second
            holdouts = ["mask0", "mask1", *self.holdouts[2:]]
        return (in_time if self.learns_in_time else holdouts)[: READER_SPLITS if task == "readers" else None]

    @property
    def exported(self) -> list[str]:
        """Those on which a model from elsewhere may be asked for. Two may have the same training graph."""
        named: dict[str, str] = {}
        for split in [*self.holdouts, self.test, "all", *self.for_lists("authors")]:
            named.setdefault(self.exported_name(split), split)
        return list(named.values())

    def exported_name(self, split: str) -> str:
        """What users call a split's training graph, in files that they make for it."""
        return split if split == "all" else self.holdout(split).name

    @property
    def design(self) -> Design:
        """That of the holdouts. A single one has no cold nodes."""
        design = self._asked_design
        return design if len(self.holdouts) > 1 else design._replace(cold="none")

    @property
    def has_check(self) -> bool:
        """Whether one more holdout is drawn, only to measure on, since the settings keep the others unlike the test."""
        return bool(self.inputs["test"]) and not self.design.covers(self.like_the_test) and not self._user_serves_each

    @property
    def rescores_test(self) -> bool:
        """Whether test rows are also scored on a training graph, which cold holdouts leave far thinner than theirs."""
        has_other_judge = self.has_check or self.pipeline.steady_blocks
        return self.design.cold != "none" and not (has_other_judge or self._user_serves_each)

    def holdout(self, split: str) -> Holdout:
        """What a split holds out. It does not depend on how many there are, so presets share theirs.

        The first holdout has no cold nodes, so its training graph is the published one in every preset.
        """
        settings, time = self.settings.split, self.settings.time
        number = 1 if split == "check" else int(split[4:])
        design = self.like_the_test if split == "check" else self._asked_design
        holdout = Holdout("time", settings.held_out, self.settings.seed, number, data=self._data_checksum)
        if not split.startswith("past"):
            unit, cold = "pair" if design.whole_pairs else settings.unit, design.cold if number else "none"
            holdout = holdout._replace(unit=unit, cold=cold, negatives=design.negatives, relations=design.relations)
        if holdout.unit == "time":
            holdout = holdout._replace(period=time.period, backtest_from=time.backtest_from)
        return holdout

    def compared_holdouts(self, split: str) -> list[Holdout]:
        """What this split holds out under each seed of the comparison."""
        holdout, seeds = self.holdout(split), self.settings.compare.splits
        return [holdout._replace(seed=seed, **changes.get("time", {})) for seed, changes in seeds.items()]

    def own_parts(self, unit: str) -> list[str]:
        """The parts that a training graph of this unit stores for itself. It shares the others with the dataset."""
        has_works = self.inputs["wrote"] and self.inputs["citations"]
        only_links = unit in ONLY_LINKS_DIFFER or (unit == "auto" and not has_works)
        edges = [] if self.settings.graph in ONE_KIND else ["coauthors", "citations", "wrote"]
        edges += RELATION_PARTS if self.inputs["relations"] else ()
        return ["links", "link_dates", *edges] if only_links else [*PARTS, *NUMBERING]

    @property
    def _asked_design(self) -> Design:
        """With one kind of node, a cold one is cold at either end of a pair."""
        design = self.settings.split.design(self.like_the_test)
        return design._replace(cold="both") if self.settings.graph in ONE_KIND and design.cold != "none" else design

    @property
    def _user_serves_each(self) -> bool:
        """Whether the user makes vectors or scores for each training graph."""
        trains_each = any(run.files("all") != run.files("mask0") for run in self.pipeline.runs.values())
        return trains_each or any(model.scores for model in self.settings.elsewhere.values())

    @cached_property
    def _data_checksum(self) -> str:
        """Other links or works give other holdouts, so a model that was trained elsewhere must not pass for current."""
        roles = () if self.is_demo else ("train", "wrote", "citations", "relations")
        paths = (path for role in roles for path in self.inputs[role])
        sums = [int(checksum(path), 16) for path in paths if os.access(path, os.R_OK) and path.is_file()]
        sums += [1] * links_have_weights(self.inputs, self.settings.files)  # which decide what is held out together
        sums += [zlib.crc32(event.encode()) for event in self.settings.target]
        return f"{sum(sums) % 16**6:06x}" if sums else ""
