"""Keep a named tuple in the cache: each of its arrays in a file of its own, and its other fields in the summary."""

from typing import Any, TypeVar

import numpy as np

from linkstack.common.store.datasets import CachedDataset, save_parts
from linkstack.common.store.files import FilePath

AnyTuple = TypeVar("AnyTuple", bound=Any)


def save_fields(path: FilePath, fields: Any) -> None:
    """Store the summary at `path`, and the arrays beside it."""
    arrays = {name: value for name, value in fields._asdict().items() if isinstance(value, np.ndarray)}
    save_parts(path, {name: value for name, value in fields._asdict().items() if name not in arrays}, arrays)


def load_fields(kind: type[AnyTuple], path: FilePath) -> AnyTuple:
    """Open what `save_fields` stored."""
    cached = CachedDataset(path)
    return kind(*(cached.summary[name] if name in cached.summary else cached.part(name) for name in kind._fields))
