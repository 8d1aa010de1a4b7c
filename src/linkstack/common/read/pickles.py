"""Load an array from a pickle, or from what `torch.save` wrote, without NumPy's or torch's own unpickling.

A file can call only the stand-ins here. They just keep their arguments, and `np.ndarray` then checks those.
"""

import codecs
import io
import pickle
import zipfile
from collections import OrderedDict
from typing import IO, Any

import numpy as np

LEGACY_MAGIC = 0x1950A86A20F9469CFC6C  # the first pickle in a file of torch before 1.6, and in a pickled tensor
TORCH_TYPES = {"Float": "f4", "Double": "f8", "Half": "f2", "Long": "i8", "Int": "i4", "Short": "i2", "Char": "i1"}
TORCH_TYPES |= {"Byte": "u1", "Bool": "b1", "BFloat16": "bfloat16"}


def load_array(file: IO[bytes], most_bytes: int) -> Any:
    """What the file holds, with an array in place of a tensor."""
    is_zip = file.read(4) == b"PK\x03\x04"
    file.seek(0)
    loaded = _from_zip(zipfile.ZipFile(file), most_bytes) if is_zip else _from_stream(file)
    return loaded.array() if isinstance(loaded, _Array | _Tensor) else loaded


class _Type:
    def __init__(self, code: str, *_: bool) -> None:
        self.code = code
        self.order: Any = "<"

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.order = state[1]

    def dtype(self) -> np.dtype:
        if not isinstance(self.code, str) or (dtype := np.dtype(self.code)).kind not in "biuf":
            raise pickle.UnpicklingError(f"it holds values of type {self.code}, not numbers")
        return dtype.newbyteorder(self.order)


class _Array:
    def __init__(self, *parts: Any) -> None:
        self.parts = parts

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, kind, is_fortran, data = state
        self.parts = data.encode("latin1") if isinstance(data, str) else data, kind, shape, "F" if is_fortran else "C"

    def array(self) -> np.ndarray:
        data, kind, shape, order, *axes = self.parts
        values = np.frombuffer(data, _Type.dtype(kind))
        return values.reshape(shape).transpose(*axes) if order == "K" else values.reshape(shape, order=order)


class _Storage:
    def __init__(self, code: str) -> None:
        self.is_bfloat, self.data = code == "bfloat16", b""
        self.dtype = _Type.dtype(_Type("u2" if self.is_bfloat else code))

    def __setstate__(self, state: Any) -> None:
        raise pickle.UnpicklingError("it alters a tensor's storage")


class _Tensor:
    def __init__(self, storage: _Storage, offset: int, shape: tuple[int, ...], steps: tuple[int, ...], *_: Any) -> None:
        self.parts = storage, offset, shape, steps

    def array(self) -> np.ndarray:
        storage, offset, shape, steps = self.parts
        if not isinstance(storage, _Storage) or not storage.data or min(offset, *steps) < 0:
            raise pickle.UnpicklingError("its tensor has no data")
        size = storage.dtype.itemsize
        values = np.ndarray(shape, storage.dtype, storage.data, offset * size, [step * size for step in steps])
        return (values.astype(np.uint32) << 16).view(np.float32) if storage.is_bfloat else values


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, encoding="latin1")  # in which Python 2's bytes survive
        self.storages: dict[str, _Storage] = {}

    def find_class(self, module: str, name: str) -> Any:
        wanted = f"{module}.{name}".replace("numpy.core.", "numpy._core.")  # NumPy 1 wrote the former
        if module in ("torch", "torch.cuda") and name.removesuffix("Storage") in TORCH_TYPES:
            return TORCH_TYPES[name.removesuffix("Storage")]
        stand_ins: dict[str, Any] = {  # made anew, since a pickle can set attributes on whatever it gets
            "numpy.ndarray": None,
            "numpy.dtype": lambda *given: _Type(*given),
            "numpy._core.multiarray._reconstruct": lambda *_: _Array(),
            "numpy._core.numeric._frombuffer": lambda *given: _Array(*given),
            "_codecs.encode": lambda text, _: codecs.encode(text, "latin1"),
            "collections.OrderedDict": lambda *given: OrderedDict(*given),
            "torch.storage._load_from_bytes": lambda data: _from_stream(io.BytesIO(data)),
            "torch._utils._rebuild_tensor_v2": lambda *given: _Tensor(*given),
            "torch._utils._rebuild_parameter": lambda tensor, *_: tensor,
        }
        if wanted not in stand_ins:
            raise pickle.UnpicklingError(f"it asks for {wanted}, and only plain arrays and tensors are allowed")
        return stand_ins[wanted]

    def persistent_load(self, saved: Any) -> _Storage:
        _, code, key, *_ = saved
        return self.storages.setdefault(key, _Storage(code))


def _from_zip(archive: zipfile.ZipFile, most_bytes: int) -> Any:
    if sum(member.file_size for member in archive.infolist()) > most_bytes:
        raise ValueError(f"it unzips to more than {most_bytes / 1e9:g} GB")
    members = {name.partition("/")[2]: name for name in archive.namelist()}
    if "data.pkl" not in members:
        raise ValueError("it is a zip file, but not one of torch.save. Save one array with numpy.save.")
    if "byteorder" in members and archive.read(members["byteorder"]) != b"little":
        raise ValueError("it was saved on a big-endian machine. Save it with numpy.save.")
    unpickler = _Unpickler(io.BytesIO(archive.read(members["data.pkl"])))
    loaded = unpickler.load()
    for key, storage in unpickler.storages.items():
        storage.data = archive.read(members[f"data/{key}"])
    return loaded


def _from_stream(file: IO[bytes]) -> Any:
    first = _Unpickler(file).load()
    if not isinstance(first, int) or first != LEGACY_MAGIC:
        return first
    for _ in ("version", "system"):
        _Unpickler(file).load()
    unpickler = _Unpickler(file)
    loaded = unpickler.load()
    for key in _Unpickler(file).load():
        storage = unpickler.storages[key]
        storage.data = file.read(int.from_bytes(file.read(8), "little") * storage.dtype.itemsize)
    return loaded
