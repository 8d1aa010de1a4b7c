"""Find the damaged files of a cache, and rebuild them without redoing what was made from them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from linkstack.common.errors import InputError
from linkstack.common.store.files import checksum, load_record


def damaged_files(outputs: list[Path]) -> Iterator[Path]:
    """Arrays that do not match their sidecar, and records that cannot be read, in the order they were written.

    Each is checked when its turn comes, since mending one may mend another. A demo's inputs have no sidecars.
    """
    cached = (path for path in outputs if path.exists() and path.parent.name != "generated")
    for path in sorted(cached, key=lambda path: _as_written(path)[1]):
        if _as_written(path)[0] != checksum(path):
            yield path


@contextmanager
def keeping_dates(outputs: list[Path]) -> Iterator[None]:
    """On leaving, give each output that was rebuilt just as it was its old date back.

    What was made from it is then not redone.
    """
    before = {path: _as_written(path) for path in outputs if path.exists()}
    yield
    for path, (fingerprint, date) in before.items():
        if path.exists() and path.stat().st_mtime_ns != date and checksum(path) == fingerprint:
            for file in {path, _record_of(path)}:
                os.utime(file, ns=(date, date))


def _record_of(path: Path) -> Path:
    return path.with_suffix(".json") if path.suffix == ".npy" else path


def _as_written(path: Path) -> tuple[str | None, int]:
    """The checksum and date that a file had when its job wrote it. For an array, its sidecar remembers both."""
    record = _record_of(path)
    try:
        content = load_record(record) if record.suffix == ".json" else {}
    except InputError:
        return None, 0
    return content.get("fingerprint") if path.suffix == ".npy" else checksum(path), record.stat().st_mtime_ns
