"""Change several files of a data folder at once, under a lock. After a kill, the change has happened or it has not.

The new files are written to `staged/`. One rename of that to `committed/` decides the change. The files are then moved
into place, and whoever next takes the lock finishes that if need be.
"""

import logging
import os
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISDIR, S_ISREG

from filelock import lock_descriptor

from linkstack.common.errors import InputError

STATE = ".linkstack"  # the subfolder that holds all but the documented tables
LOCK, TRAINING = Path(STATE, "lock"), Path(STATE, "training")
log = logging.getLogger(__name__)
_holders: set[tuple[int, Path]] = set()  # threads, with the folders that they have locked


@contextmanager
def file_lock(path: Path, waiting_for: str) -> Iterator[int]:
    """Wait for a lock that the system frees when its holders die. Yield its descriptor, which a child may inherit.

    The file is opened here and not by a `FileLock`, which may change or delete it: see `places.identity_of`.
    """
    _refuse_links(path.parent)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            if not lock_descriptor(file.fileno(), blocking=False):
                log.warning(f"Waiting for {waiting_for}.")
                lock_descriptor(file.fileno())
        except OSError as error:
            raise InputError(
                f"{path} cannot be locked ({error.strerror}), as on some network drives. Without a lock, two commands "
                "could damage the collection, so move it to a local disk."
            ) from None
        yield file.fileno()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """While this lasts, the folder is whole and nobody else changes it. It may be nested."""
    holder = threading.get_ident(), folder.resolve()
    if holder in _holders or is_read_only(folder):
        if holder not in _holders:
            _refuse_links(folder / STATE)
        yield
        return
    with file_lock(folder / LOCK, f"another command on {folder}"):
        _holders.add(holder)
        try:
            _move_into_place(folder)
            yield
        finally:
            _holders.remove(holder)


@contextmanager
def steady(folder: Path) -> Iterator[None]:
    """The same for one who only reads. A folder that no transaction has touched is left as it is."""
    if (folder / STATE).is_dir():
        with locked(folder):
            yield
    else:
        yield


@contextmanager
def transaction(folder: Path) -> Iterator[Path]:
    """Yield an empty stand-in for the folder. Each entry in it, or in its `STATE`, then replaces the folder's own."""
    with locked(folder):
        staged = folder / STATE / "staged"
        shutil.rmtree(staged, ignore_errors=True)
        (staged / STATE).mkdir(parents=True)
        try:
            yield staged
            for path in [*staged.rglob("*"), staged]:
                _flush(path)
            staged.rename(folder / STATE / "committed")
        finally:
            shutil.rmtree(staged, ignore_errors=True)
        _flush(folder / STATE)
        _move_into_place(folder)


def is_read_only(folder: Path) -> bool:
    """Whether the folder's state cannot be written."""
    existing = [path for path in (folder / STATE, folder) if path.exists()]
    return bool(existing) and not os.access(existing[0], os.W_OK)


def _refuse_links(state: Path) -> None:
    """A collection may come from anyone, and a link in it would lead our reads, writes and deletions outside."""
    paths = [state]
    for path in paths:
        with suppress(FileNotFoundError):  # the lock's holder may be at work
            if S_ISDIR(mode := path.lstat().st_mode):
                paths += [] if path == state.parent / TRAINING else path.iterdir()  # only our own is ever entered
            elif not S_ISREG(mode):
                raise InputError(
                    f"{path} is a link or a special file, which linkstack never puts there and will not follow. "
                    "Delete it, or put a copy of what it leads to in its place."
                )


def _move_into_place(folder: Path) -> None:
    if not (committed := folder / STATE / "committed").exists():
        return
    for source in sorted([*committed.glob(f"{STATE}/*"), *committed.glob("[!.]*")]):
        target = folder / source.relative_to(committed)
        if source.is_dir() and target.exists():
            shutil.rmtree(target)
        elif source.is_file() and target.is_file():
            shutil.copymode(target, source)
        source.replace(target)
    for path in (folder, folder / STATE):
        _flush(path)
    shutil.rmtree(committed)


def _flush(path: Path) -> None:
    """To the disk, so that a power cut cannot undo one step and keep the next."""
    is_windows = sys.platform == "win32"  # which cannot open a folder, and flushes only what is open for writing
    if is_windows and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if is_windows else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
