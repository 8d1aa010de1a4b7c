"""The files that lists are written to. Only a saved query's are noted, to be kept current."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import xxhash

from linkstack.common.store.files import atomic_write, checksum
from linkstack.library.collection.database import NAMED
from linkstack.library.collection.places import Place
from linkstack.library.formats.writing import writer_for
from linkstack.library.lists import ReadingList


class Output(NamedTuple):
    """A file of a saved query."""

    path: Path | None  # none if it is gone, or if this user never named it
    row: int
    key: str  # of its query
    data: str | None  # the checksum of the tables that its list was made from
    checksums: list[str]  # two if a command was killed while it replaced the file

    @property
    def is_as_written(self) -> bool:
        """Whether writing over it loses nothing."""
        return self.path is not None and checksum(self.path) in self.checksums


class Outputs:
    """Those of one collection. `data` is the checksum of its tables as they are now."""

    def __init__(self, connection: sqlite3.Connection, folder: Path, data: str = "") -> None:
        self._connection, self._folder, self._data = connection, folder, data

    def of(self, key: str | None = None) -> list[Output]:
        """A query's, or else all. A damaged row leads to no file."""
        found = []
        for row, place, its_key, data, marks in self._connection.execute("SELECT rowid, * FROM outputs"):
            if key in (None, its_key):
                found.append(Output(None, row, its_key, data, []))
                with suppress(ValueError, TypeError):
                    path = Place.model_validate_json(place).seen_from(self._folder, "write")
                    found[-1] = Output(path, row, its_key, data, list(json.loads(marks)))
        return found

    def are_stale(self, key: str) -> bool:
        """Whether one of the query's files has a list of other data."""
        return any(output.data != self._data for output in self.of(key))

    def holds_a_list(self, path: Path) -> bool:
        """Whether a file is just as this collection once wrote it."""
        chosen = "SELECT 1 FROM written_lists WHERE checksum = ?"
        return bool(self._connection.execute(chosen, [_with_name(path, checksum(path))]).fetchone())

    def write(self, key: str, path: Path, listed: ReadingList) -> None:
        """Write a query's list to a file. Whenever this is killed, the file is still known as one of ours."""
        content = writer_for(path)(listed).encode()
        mark = xxhash.xxh3_64_hexdigest(content)
        self.note_list(path, mark)
        self.note(key, path, None, [mark, checksum(path)] if path.is_file() else [mark])
        with atomic_write(path) as file:
            file.write(content)
        self.note(key, path, self._data, [mark])

    def leave_alone(self, output: Output) -> None:
        """Note that a file is not to get the present list. One that cannot be found never gets another."""
        if output.path:
            self._connection.execute("UPDATE outputs SET data = ? WHERE rowid = ?", [self._data, output.row])
        else:
            self._connection.execute("DELETE FROM outputs WHERE rowid = ?", [output.row])

    def note_list(self, path: Path, mark: str) -> None:
        """Note that a file of this name and checksum is a list of ours."""
        self._connection.execute("REPLACE INTO written_lists VALUES (?)", [_with_name(path, mark)])

    def note(self, key: str, path: Path, data: str | None, checksums: Sequence[str]) -> None:
        """Note that a file belongs to this query if that is saved, and to no other."""
        same = [[output.row] for output in self.of() if output.path == path.resolve()]
        self._connection.executemany("DELETE FROM outputs WHERE rowid = ?", same)
        if key.startswith(NAMED):
            row = Place.of(path, self._folder, "write").model_dump_json(), key, data, json.dumps(checksums)
            self._connection.execute("REPLACE INTO outputs VALUES (?, ?, ?, ?)", row)
        self._connection.commit()


def _with_name(path: Path, mark: str) -> str:
    """A copy under another name is the user's own."""
    return xxhash.xxh3_128_hexdigest(ascii([path.resolve().name, mark]).encode())
