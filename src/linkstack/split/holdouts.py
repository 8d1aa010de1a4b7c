"""Split a dataset into a training graph and held-out links. `draw_split` chooses among the kinds of split."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from linkstack.common.errors import InputError
from linkstack.common.seeds import named_rng
from linkstack.common.settings import Date, Section
from linkstack.data.pairs import distinct_pairs, is_among
from linkstack.graph import Graph
from linkstack.split.design import COLD_SIDES, Cold, Design, Kept, Negatives
from linkstack.split.implied import without_implied
from linkstack.split.periods import (
    FEWEST_LINKS,
    Numbering,
    Period,
    as_of,
    has_undated_coauthors,
    links_within,
    periods_of,
)
from linkstack.split.twins import has_reverses, undirected_links, without_twins
from linkstack.split.works import VectorsWithout, choose_works, comes_from_works, without_works

LEAK_THROUGH_WORKS = (
    "The links are the references of works, but `split.unit` holds out single links. Each of those survives as a "
    "citation and as a co-author's link, so the held-out figures are far too high. Use `auto` or `work`."
)
# A holdout makes this many of a side's nodes cold, within these shares. Few give rough figures, and many a thin graph.
COLD_NODES, COLD_SHARES = 150, (0.06, 0.15)
FEW_WORKS = 500  # a period with fewer teaches too little, so its training graph holds out the next one too
NO_PAST = (
    "The dates leave no earlier period to learn from: too few links have one, of their own or from a work, or they are "
    "all in one year. So a random part is held out, and the figures are no backtest."
)
UNDATED_COAUTHORS = (
    "No work in wrote.csv dates most pairs of co-authors. So each training graph also knows those who met later, "
    "and the backtest may be too high."
)


class SplitSettings(Section):
    """The section `split` of the config."""

    unit: Literal["auto", "row", "pair", "work", "time"] = "auto"
    held_out: float = Field(default=0.1, gt=0, le=0.5)
    masks: PositiveInt | Literal["auto"] = 1  # how many holdouts
    enough_links: PositiveInt = 60_000  # that `auto` holds out in all, with one kind of node
    test_graph: Literal["split", "all"] = "split"
    negatives: Literal["auto"] | Negatives = "auto"
    cold: Literal["auto"] | Cold = "auto"
    relations: dict[str, Kept] = Field(default={})  # one that is left out follows the test rows

    @model_validator(mode="after")
    def _holdouts_fit(self) -> Self:
        if self.masks != "auto" and self.masks > _holdouts_that_fit(self.held_out):
            raise ValueError(f"{self.masks} disjoint holdouts cannot each hold out {self.held_out} of the links")
        if self.unit == "time" and self.test_graph == "split":
            raise ValueError(
                "a training graph of the past lacks the later authors and papers, so set `test_graph: all`"
            )
        return self

    def design(self, like_the_test: Design) -> Design:
        """The design that these settings give. What they leave to `auto` follows the test rows."""
        given = self.model_dump(include={"negatives", "cold"})
        chosen = {key: value for key, value in given.items() if value != "auto"}
        whole_pairs = like_the_test.whole_pairs and self.unit == "auto" and chosen != given
        chosen["relations"] = {**like_the_test.relations, **self.relations}
        return self.possible(like_the_test._replace(**chosen, whole_pairs=whole_pairs or self.unit == "pair"))

    def possible(self, design: Design) -> Design:
        """As much of a design as the unit allows. Works and periods of time are held out as they are."""
        return Design(design.negatives, relations=design.relations) if self.unit in ("work", "time") else design

    @property
    def idle_keys(self) -> tuple[str, ...]:
        return ("cold",) if self.unit in ("work", "time") else ()

    def count(self, wanted: int) -> int:
        """How many holdouts there are. `auto` is as many as are `wanted`, but no more than fit."""
        return min(wanted, _holdouts_that_fit(self.held_out)) if self.masks == "auto" else self.masks


class TimeSettings(Section):
    """The section `time` of the config."""

    snapshots: int = Field(default=8, ge=2)  # how many training graphs of the past
    period: PositiveFloat | None = None  # in years. None: one, or less if the data spans few
    backtest_from: Date | None = None  # None: one period before the data ends


class Holdout(NamedTuple):
    """Which part of the data to hold out. Holdouts that differ only in `number` hold out disjoint parts."""

    unit: str = "auto"
    share: float = 0.1
    seed: int = 202
    number: int = 0
    period: float | None = None
    backtest_from: str | None = None
    data: str = ""  # a checksum of the input files, for the name alone
    cold: Cold = "none"
    negatives: Negatives = "uniform"
    relations: Mapping[str, Kept] = {}

    @property
    def name(self) -> str:
        """It spells out each choice but the defaults, so that a file made for one holdout never passes for another."""
        keys = "unit", "share", "period", "backtest_from", "cold", "negatives", "data"
        changed = (value for key in keys if (value := getattr(self, key)) != self._field_defaults[key])
        choices = [re.sub(r"[^\w.]", "-", str(value)) for value in changed]
        choices += [f"{name}-{kept}" for name, kept in self.relations.items()]
        return "_".join([f"seed{self.seed}", *choices, f"mask{self.number}"])


class Split(NamedTuple):
    """A training graph, and the links that are hidden from it."""

    known: Graph
    held_out: np.ndarray  # rows of links, with their repeats
    kind: str
    warnings: Sequence[str] = ()
    works: np.ndarray = np.empty(0, int)  # those that are held out, by their numbers in the dataset
    numbering: Numbering | None = None  # None if it numbers its nodes as the dataset does
    period: Period | None = None

    def own(self, links: np.ndarray) -> np.ndarray:
        """Links of the dataset in the training graph's numbers, without those of unknown authors or papers."""
        return self.numbering.own(links) if self.numbering else links


def draw_split(whole: Graph, holdout: Holdout, vectors_without: VectorsWithout | None = None) -> Split:
    """Take one holdout from the graph. The unit `auto` is `work` if the links come from works, and else `row`."""
    from_works = comes_from_works(whole)
    default_kind = "work" if from_works else "row"
    kind = default_kind if holdout.unit == "auto" else holdout.unit
    split = KINDS[kind](whole, holdout, vectors_without)
    known = without_twins(split.known, whole, in_time=split.kind == "time")
    known = without_implied(known, whole, holdout.relations, split.kind == "time", holdout.seed)
    if not len(split.held_out) and not (kind == "time" and holdout.number):  # the later periods are enough
        raise InputError(f"config key split: holding out {holdout.share} of the {split.kind}s holds out no link")
    leaks = [LEAK_THROUGH_WORKS] if from_works and kind in ONLY_LINKS_DIFFER else []
    return split._replace(known=known.changed(name=holdout.name), warnings=[*split.warnings, *leaks])


def findable_links(graph: Graph, links: np.ndarray) -> np.ndarray:
    """The distinct held-out links that a reading list could hold: no known link, and no paper of one's own."""
    links = distinct_pairs(links[links[:, 0] != links[:, 1]] if graph.has_one_kind else links)[0]
    return links[~is_among(links, np.vstack([graph.link_rows, graph.wrote_rows]))]


def _holdouts_that_fit(share: float) -> int:
    return int(1 / share + 1e-9)


def _by_row(whole: Graph, holdout: Holdout, _: VectorsWithout | None) -> Split:
    """A weight's repeats and a link's reverse belong to one link, so they are held out together."""
    if whole.has_one_kind or whole.has_weights or has_reverses(whole):
        return _by_pair(whole, holdout, None)
    return Split(*_without_units(whole, np.arange(len(whole.link_rows)), holdout), "row")


def _by_pair(whole: Graph, holdout: Holdout, _: VectorsWithout | None) -> Split:
    links = undirected_links(whole) if has_reverses(whole) else whole.link_rows
    return Split(*_without_units(whole, distinct_pairs(links)[1], holdout), "pair")


def _by_work(whole: Graph, holdout: Holdout, vectors_without: VectorsWithout | None) -> Split:
    works = choose_works(whole, holdout.share, holdout.seed, holdout.number)
    return Split(*without_works(whole, works, vectors_without), "work", works=works)


def _by_time(whole: Graph, holdout: Holdout, vectors_without: VectorsWithout | None) -> Split:
    """Holdout 0 is the last period, holdout 1 the one before, and so on. Past the first date, they are random."""
    from linkstack.common.read.dates import start_of  # pandas is slow to import

    last_from = start_of(holdout.backtest_from, "config key time.backtest_from") if holdout.backtest_from else None
    periods = periods_of(whole, holdout.period, last_from, holdout.number + 1)
    random = holdout._replace(unit="auto", number=holdout.number % _holdouts_that_fit(holdout.share))
    while periods:
        known, numbering = as_of(whole, periods[-1].known_until, vectors_without)
        if len(known.link_rows) >= FEWEST_LINKS:
            break
        periods.pop()  # the works go back further than the links do
    else:
        return draw_split(whole, random, vectors_without)._replace(warnings=[NO_PAST])
    links, works = links_within(whole, periods[-1])
    if len(periods) > 2 and 0 < len(works) < FEW_WORKS:  # the last period stays out, for the backtest
        links, works = links_within(whole, periods[-1]._replace(end=periods[-2].end))
    if len(periods) > holdout.number and len(findable_links(known, held_out := numbering.own(links))):
        doubts = [UNDATED_COAUTHORS] if has_undated_coauthors(whole) else []
        return Split(known, held_out, "time", doubts, works, numbering, periods[-1])
    split = (_by_work if comes_from_works(known) else _by_row)(known, random, None)
    return split._replace(warnings=[NO_PAST], works=numbering.papers[split.works], numbering=numbering)


def _without_units(whole: Graph, units: np.ndarray, holdout: Holdout) -> tuple[Graph, np.ndarray]:
    """Shuffle the units by the seed, and hold out this holdout's share of them. `units` gives each link row's unit."""
    count = int(units.max()) + 1
    # For holdout 0, the same draw as the published `DataFrame.sample(frac=0.9, random_state=seed)`.
    shuffled = np.random.RandomState(holdout.seed).permutation(count)
    first, last = (
        max(round((1 - holdouts * holdout.share) * count), 0) for holdouts in (holdout.number + 1, holdout.number)
    )
    held_out = np.isin(units, shuffled[first:last])
    for side in COLD_SIDES[holdout.cold][: 1 if whole.has_one_kind else None]:
        ends = whole.link_rows if whole.has_one_kind else whole.link_rows[:, [side]]
        nodes = named_rng(holdout.seed, "cold", side).permutation(np.unique(ends))
        size = max(round(np.clip(COLD_NODES / len(nodes), *COLD_SHARES) * len(nodes)), 1)
        held_out |= np.isin(ends, np.roll(nodes, -holdout.number * size)[:size]).any(axis=1)
    dates = whole.link_dates[~held_out] if len(whole.link_dates) else whole.link_dates
    return whole.changed(link_rows=whole.link_rows[~held_out], link_dates=dates), whole.link_rows[held_out]


KINDS: dict[str, Callable[[Graph, Holdout, VectorsWithout | None], Split]] = {
    "row": _by_row,
    "pair": _by_pair,
    "work": _by_work,
    "time": _by_time,
}
ONLY_LINKS_DIFFER = ("row", "pair")  # so these training graphs share the dataset's nodes, vectors and words
