"""Files that appear whole or not at all, and their checksums."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import xxhash

from linkstack.common.errors import InputError

FilePath = str | Path
RECOVER = "Delete it and run again, or use `linkstack recover`."
FORMAT = 4  # of everything that a run stores; see docs/cache.md


@contextmanager
def atomic_write(path: FilePath) -> Iterator[BinaryIO]:
    """Open a binary file for writing under a temporary name, and rename it to `path` once the last byte is out.

    A file that is there keeps its mode, and a link to it stays a link.
    """
    path = Path(path).resolve() if Path(path).is_symlink() else Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with partial.open("wb") as file:
            if path.is_file():
                shutil.copymode(path, partial)
            yield file
        partial.replace(path)
    except FileNotFoundError:  # of something that the caller reads meanwhile
        raise
    except OSError as error:
        raise OSError(f"{path} cannot be written: {error}") from None
    finally:
        partial.unlink(missing_ok=True)


def link_or_copy(file: Path, new: Path) -> None:
    """Give a file a second name, and keep its date. That is safe for one that is only ever replaced as a whole."""
    try:
        new.hardlink_to(file)
    except OSError:  # some file systems have no hard links
        Path(shutil.copy2(file, new.with_name(f".{new.name}.part"))).replace(new)


def checksum(path: FilePath) -> str:
    """Hash a file's bytes with XXH3, to 16 hexadecimal digits."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


def relative_path(path: Path, start: Path) -> str:
    """The way from `start` to `path`, both absolute. There is none between two drives of Windows, so then `path`."""
    return os.path.relpath(path, start) if path.drive == start.drive else str(path)


def refuse_lfs_pointer(path: Path) -> None:
    """Raise an `InputError` if the file is only the placeholder that Git LFS leaves for one that was not pulled."""
    with path.open("rb") as file:
        if file.read(32).startswith(b"version https://git-lfs"):
            raise InputError(f"{path}, line 1: this is a Git LFS pointer, not the file itself. Run `git lfs pull`.")


def save_record(path: FilePath, record: Mapping[str, Any], indent: int | None = 2) -> None:
    """Store a JSON object, stamped with the format's version. A large one is far quicker with no `indent`."""
    with atomic_write(path) as file:
        file.write(json.dumps({"format": FORMAT, **record}, indent=indent, ensure_ascii=False).encode() + b"\n")


def load_record(path: FilePath) -> dict[str, Any]:
    """A JSON object that `save_record` stored, in this format or an earlier one, without its version."""
    return load_versioned(path)[1]


def load_versioned(path: FilePath) -> tuple[int, dict[str, Any]]:
    """Return the format's version and the object that `save_record` stored, for records whose layout has changed."""
    advice = f". {RECOVER}" if {"cached_scores", "submissions"} & set(Path(path).parts) else ""
    try:
        record = json.loads(Path(path).read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}{advice}") from None
    if not isinstance(record, dict) or "format" not in record:
        raise InputError(f"{path} was not written by linkstack: it states no format{advice}")
    check_format(path, version := record.pop("format"))
    return version, record


def check_format(path: FilePath, version: object) -> None:
    """Refuse a file whose format this release does not know."""
    if version not in range(1, FORMAT + 1):
        raise InputError(f"{path} has format {version}, and this linkstack reads up to {FORMAT}. Upgrade linkstack.")
