"""What any model is told about the fit that it is asked for."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from linkstack.common.settings import Device


class Fitting(NamedTuple):
    """The circumstances of one fit, as opposed to the model's own settings."""

    seed: int = 0
    device: Device = "cpu"
    final: bool = True  # False for a fold's model, which scores no new rows and may be cheaper
    columns: Sequence[str] = ()  # the names of the table's columns, for a stacker
    categories: Sequence[int] = ()  # those of its columns that hold codes from 0
    lists: Any = None  # for a reranker: an array with the number of each row's list, in ascending order
    judge: Callable[[Any], float] | None = None  # scores an embedding on validation data. Call it after each epoch
