"""A workflow's checked inputs in the cache: a summary with one fingerprint, and arrays that carry it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from linkstack.common.store.arrays import Stored, save_array
from linkstack.common.store.files import FilePath, load_record, save_record


def save_parts(path: FilePath, summary: Mapping[str, Any], parts: Mapping[str, np.ndarray], **notes: Any) -> None:
    """Store the summary at `path`, and each array beside it. `notes` join the summary, but not the fingerprint."""
    digest = xxhash.xxh3_64(str(summary).encode())
    for values in parts.values():
        digest.update(np.ascontiguousarray(values).reshape(-1).view(np.uint8).data)
    for part, values in parts.items():
        save_array(Path(path).with_name(f"{part}.npy"), values, dataset=digest.hexdigest())
    save_record(path, {"fingerprint": digest.hexdigest(), **summary, **notes})


class CachedDataset:
    """A dataset that `save_parts` stored, given by its summary's path. It opens only arrays that were made from it."""

    def __init__(self, path: FilePath) -> None:
        self.folder = Path(path).parent
        self.summary = load_record(path)

    def stored(self, path: FilePath, **aligned_to: str) -> Stored:
        """Open a cached array, which is refused unless it was made from this dataset and for `aligned_to`."""
        return Stored(path, dataset=self.summary["fingerprint"], **aligned_to)

    def save(self, path: FilePath, values: np.ndarray, columns: Sequence[str] = (), **aligned_to: str) -> str:
        """Store an array, marked as made from this dataset, and return the array's fingerprint."""
        return save_array(path, values, columns, dataset=self.summary["fingerprint"], **aligned_to)

    def stacked(self, paths: Iterable[FilePath]) -> np.ndarray:
        """Several models' predictions, along a new last axis, as a blend takes them."""
        return np.stack([self.stored(path).values for path in paths], axis=-1)

    def part(self, name: str) -> np.ndarray:
        """Load the array that `save_parts` stored under this name."""
        return self.stored(self.folder / f"{name}.npy").values
