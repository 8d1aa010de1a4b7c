"""Read a matrix of vectors from `.npy`, or from a pickle that is not allowed to run code."""

import codecs
import io
import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np

from linkstack.core.errors import InputError
from linkstack.core.store.files import refuse_lfs_pointer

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
    if type(loaded).__module__.startswith("torch"):
        loaded = loaded.detach().float().numpy()
    if not isinstance(loaded, np.ndarray) or loaded.dtype.kind not in "biuf":
        raise InputError(f"{path} must hold a tensor or an array of numbers, not {type(loaded).__name__}")
    if loaded.ndim != 2 or not loaded.size:
        raise InputError(f"{path} must have one row per vector, but its shape is {loaded.shape}")
    with np.errstate(over="ignore"):
        vectors = loaded.astype(np.float32, copy=False)
    if len(broken := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
        raise InputError(f"{path}, row {broken[0]} (from 0): NaN or infinity. Use zeros for a missing vector.")
    return vectors


def _load(path: Path) -> Any:
    if path.suffix == ".npy":
        return np.load(path, allow_pickle=False)
    if zipfile.is_zipfile(path):  # what torch.save writes
        return _load_with_torch(path.read_bytes())
    with path.open("rb") as file:
        return _ArrayUnpickler(file).load()


def _load_with_torch(data: bytes) -> Any:
    import torch

    return torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)


def _numeric_dtype(code: str, *flags: bool) -> np.dtype:
    dtype = np.dtype(code, copy=True)
    if dtype.kind not in "biuf":
        raise pickle.UnpicklingError(f"it holds values of type {dtype}, not numbers")
    return dtype


# Stand-ins where the real thing could do more: `ndarray` can wrap raw pointers, and torch's
# `_load_from_bytes` unpickles its argument again with no restriction.
_ALLOWED = {
    "numpy.ndarray": None,
    "numpy.dtype": _numeric_dtype,
    "numpy._core.multiarray._reconstruct": lambda *_: np.empty(0),
    "numpy._core.numeric._frombuffer": lambda data, dtype, shape, order: np.frombuffer(data, dtype).reshape(
        shape, order=order
    ),
    "_codecs.encode": lambda text, _: codecs.encode(text, "latin1"),
    "collections.OrderedDict": OrderedDict,
    "torch.storage._load_from_bytes": _load_with_torch,
}
_TENSOR_BUILDERS = {"torch._utils._rebuild_tensor_v2", "torch._utils._rebuild_parameter"}


class _ArrayUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        wanted = f"{module}.{name}".replace("numpy.core.", "numpy._core.")  # NumPy 1 wrote the former
        if wanted in _ALLOWED:
            return _ALLOWED[wanted]
        if wanted in _TENSOR_BUILDERS:
            return super().find_class(module, name)
        raise pickle.UnpicklingError(f"it asks for {wanted}, and only plain arrays and tensors are allowed")
