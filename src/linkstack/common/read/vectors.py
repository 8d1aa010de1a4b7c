"""Read a matrix of vectors from `.npy`, or from a pickle that is not allowed to run code."""

from pathlib import Path
from typing import Any

import numpy as np

from linkstack.common.errors import InputError
from linkstack.common.read.pickles import load_array
from linkstack.common.store.files import refuse_lfs_pointer

MOST_BYTES = 16 * 10**9


def read_vectors(path: Path) -> np.ndarray:
    """Read a float32 matrix with one vector per row from a `.npy` file, a pickle or what `torch.save` wrote.

    A pickle cannot run code. Anything but a matrix of finite numbers raises `InputError`.
    """
    refuse_lfs_pointer(path)
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path}: vectors may take up to {MOST_BYTES / 1e9:g} GB. Use fewer dimensions.")
    try:
        loaded = _load(path)
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise InputError(f"{path} cannot be read as an array: {error}") from None
    if not isinstance(loaded, np.ndarray) or loaded.dtype.kind not in "biuf":
        raise InputError(f"{path} must hold a tensor or an array of numbers, not {type(loaded).__name__}")
    if loaded.ndim != 2 or not loaded.size:
        raise InputError(f"{path} must have one row per vector, but its shape is {loaded.shape}")
    with np.errstate(over="ignore"):
        vectors = loaded.astype(np.float32, copy=False)
    if len(broken := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
        raise InputError(f"{path}, row {broken[0]} (from 0): NaN or infinity. Use zeros for a missing vector.")
    return vectors


def refuse_transposed(path: Path, vectors: np.ndarray, count: int, counted: str) -> None:
    """Raise an `InputError` if it is the columns that number `count`. `counted` says who has that many, and of what."""
    if vectors.shape[1] == count != len(vectors):
        raise InputError(
            f"{path} has {len(vectors)} rows and {count} columns, but {counted}. Transpose it: a row is a vector."
        )


def require_one_each(path: Path, vectors: np.ndarray, listing: Path, count: int, what: str) -> None:
    """Raise an `InputError` unless there are as many vectors as `listing` has ids."""
    refuse_transposed(path, vectors, count, f"{listing} lists {count} {what}")
    if len(vectors) != count:
        raise InputError(f"{listing} lists {count} {what}, but {path} holds {len(vectors)} vectors")


def _load(path: Path) -> Any:
    if path.suffix == ".npy":
        return np.load(path, allow_pickle=False)
    with path.open("rb") as file:
        loaded = load_array(file, MOST_BYTES)
    if isinstance(loaded, np.ndarray) and loaded.nbytes > MOST_BYTES:  # a tensor may repeat its storage
        raise ValueError(f"it holds more than {MOST_BYTES / 1e9:g} GB")
    return np.require(loaded, requirements="W") if isinstance(loaded, np.ndarray) else loaded
