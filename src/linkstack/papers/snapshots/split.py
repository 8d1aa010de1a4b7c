"""Split a dataset into a snapshot of what was known, and the links that are held out. Each kind of split is here."""

from collections.abc import Callable
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator

from linkstack.core.errors import InputError
from linkstack.core.settings import Section
from linkstack.papers.data.pairs import distinct_pairs, is_among
from linkstack.papers.graph import Graph
from linkstack.papers.snapshots.works import VectorsWithout, choose_works, comes_from_works, without_works

LEAK_THROUGH_WORKS = (
    "The links are the references of works, but `split.unit` holds out single links. Each of those survives as a "
    "citation and as a co-author's link, so the held-out figures are far too high. Use `auto` or `work`."
)


class SplitSettings(Section):
    """The section `split` of the config."""

    unit: Literal["auto", "row", "pair", "work"] = "auto"
    held_out: float = Field(default=0.1, gt=0, le=0.5)
    masks: PositiveInt = 1
    test_graph: Literal["split", "all"] = "split"

    @model_validator(mode="after")
    def _masks_fit(self) -> Self:
        if self.masks * self.held_out > 1 + 1e-9:
            raise ValueError(f"{self.masks} disjoint masks cannot each hold out {self.held_out} of the links")
        return self


class Mask(NamedTuple):
    """Which part of the data to hold out. Masks that differ only in `number` hold out disjoint parts."""

    unit: str = "auto"
    share: float = 0.1
    seed: int = 202
    number: int = 0

    @property
    def name(self) -> str:
        """It spells out each choice but the defaults, so that a file made for one mask never passes for another's."""
        choices = [
            str(value) for key in ("unit", "share") if (value := getattr(self, key)) != self._field_defaults[key]
        ]
        return "_".join([f"seed{self.seed}", *choices, f"mask{self.number}"])


class Snapshot(NamedTuple):
    """What stage 1 may see, and what it is then asked to find."""

    known: Graph
    held_out: np.ndarray  # rows of links, with their repeats
    kind: str
    warnings: list[str]


def take_snapshot(whole: Graph, mask: Mask, vectors_without: VectorsWithout | None = None) -> Snapshot:
    """Hold one mask out of the whole graph. The unit `auto` is `work` if the links come from works, and else `row`."""
    from_works = comes_from_works(whole)
    kind = mask.unit if mask.unit != "auto" else "work" if from_works else "row"
    known, held_out = KINDS[kind](whole, mask, vectors_without)
    if not len(held_out):
        raise InputError(f"config key split: holding out {mask.share} of the {kind}s holds out no link")
    warnings = [LEAK_THROUGH_WORKS] if from_works and kind in ONLY_LINKS_DIFFER else []
    return Snapshot(known.changed(name=mask.name), held_out, kind, warnings)


def findable_links(graph: Graph, links: np.ndarray) -> np.ndarray:
    """The distinct held-out links that a reading list could hold: no known link, and no paper of one's own."""
    links = distinct_pairs(links)[0]
    return links[~is_among(links, np.vstack([graph.link_rows, graph.wrote_rows]))]


def _by_row(whole: Graph, mask: Mask, _: VectorsWithout | None) -> tuple[Graph, np.ndarray]:
    return _without_units(whole, np.arange(len(whole.link_rows)), mask)


def _by_pair(whole: Graph, mask: Mask, _: VectorsWithout | None) -> tuple[Graph, np.ndarray]:
    return _without_units(whole, distinct_pairs(whole.link_rows)[1], mask)


def _by_work(whole: Graph, mask: Mask, vectors_without: VectorsWithout | None) -> tuple[Graph, np.ndarray]:
    return without_works(whole, choose_works(whole, mask.share, mask.seed, mask.number), vectors_without)


def _without_units(whole: Graph, units: np.ndarray, mask: Mask) -> tuple[Graph, np.ndarray]:
    count = int(units.max()) + 1
    # For mask 0, the same draw as the published `DataFrame.sample(frac=0.9, random_state=seed)`.
    shuffled = np.random.RandomState(mask.seed).permutation(count)
    first, last = (max(round((1 - masks * mask.share) * count), 0) for masks in (mask.number + 1, mask.number))
    held_out = np.isin(units, shuffled[first:last])
    return whole.changed(link_rows=whole.link_rows[~held_out]), whole.link_rows[held_out]


KINDS: dict[str, Callable[[Graph, Mask, VectorsWithout | None], tuple[Graph, np.ndarray]]] = {
    "row": _by_row,
    "pair": _by_pair,
    "work": _by_work,
}
ONLY_LINKS_DIFFER = ("row", "pair")  # so these snapshots share the dataset's other files
