"""What a model's `search` may hold for one of its settings, besides a list of choices."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Range(NamedTuple):
    """Any number from `low` to `high`, or any whole number if both are. With `log`, each decade is tried as often."""

    low: float
    high: float
    log: bool = False


class EarlyStop(NamedTuple):
    """A number of epochs up to `most`, which one fit finds. The model calls `fitting.judge` after each epoch."""

    most: int


Search = Mapping[str, Range | EarlyStop | Sequence[Any]]  # by the setting's name
