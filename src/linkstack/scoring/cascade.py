"""The cascade: a linear model of the cheap blocks settles most pairs, and the costly blocks see only the open ones."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import Field

from linkstack.common.settings import Section
from linkstack.stackers.linear import Linear

FEWEST_OPEN = 500  # links, and non-links. With fewer, the stackers need every row, and every row is cheap


class CascadeSettings(Section):
    """The section `cascade` of the config."""

    blocks: list[str] = Field(default=[])  # the cheap ones. With none, there is no cascade
    below: float = Field(default=0.03, ge=0, lt=0.5)
    above: float = Field(default=0.995, gt=0.5, le=1)  # nearer to its end, since a list with few links is cut up there
    non_links: int = Field(default=2, ge=1, le=20)  # for each held-out link


class Prefilter(NamedTuple):
    """The linear model, the columns that it reads, and the probabilities between which a pair stays open."""

    model: Linear
    columns: list[str]
    below: float
    above: float

    def predict(self, table: np.ndarray, columns: list[str]) -> np.ndarray:
        """Each row's probability, from a table that may have other columns too."""
        return self.model.predict(table.take([columns.index(name) for name in self.columns], axis=1))

    def leaves_open(self, probabilities: np.ndarray) -> np.ndarray:
        """A mask of the pairs that go on to the stackers."""
        return (probabilities >= self.below) & (probabilities <= self.above)

    def for_enough_rows(self, probabilities: np.ndarray, labels: np.ndarray) -> Self:
        """This prefilter, or one that settles nothing if too few of these pairs would stay open."""
        enough = np.bincount(labels[self.leaves_open(probabilities)], minlength=2).min() >= FEWEST_OPEN
        return self if enough else self._replace(below=0, above=1)

    def to_record(self) -> dict[str, Any]:
        """Plain JSON values, which `from_record` reads."""
        return self._asdict() | {"model": self.model.to_record()}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        """The reverse of `to_record`."""
        return cls(**{**record, "model": Linear.from_record(record["model"])})


def rows_of(is_open: np.ndarray) -> np.ndarray:
    """The open pairs' places in their list. The first pair stands in if there is none, so that no table is empty."""
    return np.flatnonzero(is_open).astype(np.int32) if is_open.any() else np.zeros(1, np.int32)
