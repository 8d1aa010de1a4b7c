"""The queries that have been answered, and the files that were written for them."""

import json
import sqlite3
from collections.abc import Container, Sequence
from pathlib import Path
from typing import NamedTuple

import xxhash

from linkstack.bibliography.lists import Entry, ReadingList
from linkstack.bibliography.writing import writer_for
from linkstack.collection.marks import Mark, marks_of
from linkstack.collection.saved import NAMED, Place, SavedQuery, key_of
from linkstack.core.errors import InputError
from linkstack.core.store.files import atomic_write, checksum

BY_KEY, BY_NAME = {"queries": "key", "arrivals_seen": "key", "outputs": "query"}, ("marks", "alerts")


class Output(NamedTuple):
    """A file that a list was written to."""

    path: Path
    row: int
    key: str  # of its query
    data: str | None  # the checksum of the tables that its list was made from
    checksums: list[str]  # two if a command was killed while it replaced the file

    @property
    def is_as_written(self) -> bool:
        """Whether writing over it loses nothing."""
        return checksum(self.path) in self.checksums


class History:
    """One collection's saved queries and their outputs. `data` is the checksum of its tables as they are now."""

    def __init__(self, connection: sqlite3.Connection, folder: Path, data: str) -> None:
        self._connection, self._folder, self._data = connection, folder, data

    def kept(self) -> dict[str, SavedQuery]:
        """Those that have a name or a file, by key and in the order of asking."""
        chosen = "SELECT key, query FROM queries WHERE key LIKE 'saved %' OR key IN (SELECT query FROM outputs)"
        rows = self._connection.execute(f"{chosen} ORDER BY rowid")
        return {key: SavedQuery.model_validate_json(text) for key, text in rows}

    def names(self) -> list[str]:
        """Those that queries have, in the order of asking."""
        rows = self._connection.execute("SELECT key FROM queries WHERE key LIKE 'saved %' ORDER BY rowid")
        return [key.removeprefix(NAMED) for (key,) in rows]

    def find(self, key: str) -> SavedQuery | None:
        """The query that has this key."""
        row = self._connection.execute("SELECT query FROM queries WHERE key = ?", [key]).fetchone()
        return row and SavedQuery.model_validate_json(row[0])

    def named(self, name: str) -> SavedQuery:
        """The `InputError` for an unknown name lists the known ones."""
        if saved := self.find(key_of(name)):
            return saved
        known = ", ".join(map(repr, self.names()))
        hint = f"It has {known}." if known else "Add --save NAME to `linkstack suggest`."
        raise InputError(f"{self._folder} has no saved question {name!r}. {hint}")

    def keep(self, saved: SavedQuery) -> None:
        """Note a query, and leave as it is any list that it had."""
        text = saved.model_dump_json(exclude_defaults=True)
        if not self._connection.execute("UPDATE queries SET query = ? WHERE key = ?", [text, saved.key]).rowcount:
            self.store(saved.key, saved, self._data, [], None)

    def rename(self, saved: SavedQuery, name: str) -> SavedQuery:
        """Give it a name that is free. One that had a name takes along all that belongs to it."""
        renamed = saved.model_copy(update={"name": name})
        if saved.name:
            for table, column in BY_KEY.items():
                self._connection.execute(
                    f"UPDATE {table} SET {column} = ? WHERE {column} = ?", [renamed.key, saved.key]
                )
            for table in BY_NAME:
                self._connection.execute(f"UPDATE {table} SET name = ? WHERE name = ?", [name, saved.name])
        self.keep(renamed)
        return renamed

    def forget(self, saved: SavedQuery) -> None:
        """With its marks. Its files stay, but are no longer written."""
        for table, column in BY_KEY.items():
            self._connection.execute(f"DELETE FROM {table} WHERE {column} = ?", [saved.key])
        for table in BY_NAME:
            self._connection.execute(f"DELETE FROM {table} WHERE name = ?", [saved.name])

    def marks(self, saved: SavedQuery) -> list[Mark]:
        """Only a query with a name has any."""
        return marks_of(self._connection, saved.name)

    def papers(self, key: str) -> list[str]:
        """Those of the query's last list, in order."""
        return json.loads(self._connection.execute("SELECT papers FROM queries WHERE key = ?", [key]).fetchone()[0])

    def outputs(self) -> list[Output]:
        """Those that still exist."""
        found = []
        for row, place, key, data, marks in self._connection.execute("SELECT rowid, * FROM outputs"):
            if path := Place.model_validate_json(place).seen_from(self._folder):
                found.append(Output(path, row, key, data, json.loads(marks)))
        return found

    def is_stale(self, key: str) -> bool:
        """Whether the query's last list, or one of its files, is of earlier data."""
        (data,) = self._connection.execute("SELECT data FROM queries WHERE key = ?", [key]).fetchone()
        return data != self._data or any(each.key == key and each.data != self._data for each in self.outputs())

    def earlier(self, key: str) -> list[str] | None:
        """The papers of the query's list before the data last changed, if it was asked then."""
        row = self._connection.execute("SELECT data, papers, earlier FROM queries WHERE key = ?", [key]).fetchone()
        return row and json.loads(row[2] if row[0] == self._data else row[1])

    def marked(self, key: str, listed: ReadingList) -> ReadingList:
        """The list, with the papers marked that have arrived since it was last made from other data."""
        earlier, since = self.earlier(key), self._arrivals_before(key)
        arrived = {
            paper for (paper,) in self._connection.execute("SELECT paper FROM arrivals WHERE number > ?", [since])
        }
        new = set() if earlier is None else arrived.difference(earlier)

        def mark(entries: list[Entry]) -> list[Entry]:
            return [entry._replace(is_new=entry.paper in new) for entry in entries]

        return listed._replace(entries=mark(listed.entries), untitled=mark(listed.untitled))

    def save(self, key: str, saved: SavedQuery, listed: ReadingList) -> None:
        """Note a query, as the latest, with its list."""
        papers = [entry.paper for entry in (*listed.entries, *listed.untitled)]
        self.store(key, saved, self._data, papers, self.earlier(key))

    def store(self, key: str, saved: SavedQuery, data: str, papers: list[str], earlier: list[str] | None) -> None:
        """The same, for a list of any data."""
        row = key, saved.model_dump_json(exclude_defaults=True), data, json.dumps(papers), json.dumps(earlier)
        seen = "REPLACE INTO arrivals_seen VALUES (?, (SELECT ifnull(max(number), 0) FROM arrivals), ?)"
        self._connection.execute(seen, [key, self._arrivals_before(key)])
        self._connection.execute("REPLACE INTO queries VALUES (?, ?, ?, ?, ?)", row)
        self._connection.commit()

    def write(self, key: str, path: Path, listed: ReadingList) -> None:
        """Write a list to a file. Whenever this is killed, the file is still known as one of ours."""
        content = writer_for(path)(listed).encode()
        mark = xxhash.xxh3_64_hexdigest(content)
        self.note_output(key, path, None, [mark, checksum(path)] if path.is_file() else [mark])
        with atomic_write(path) as file:
            file.write(content)
        self.note_output(key, path, self._data, [mark])

    def leave_alone(self, output: Output) -> None:
        """Note that a file is not to get the present list."""
        self.note_output(output.key, output.path, self._data, output.checksums)

    def note_output(self, key: str, path: Path, data: str | None, checksums: Sequence[str]) -> None:
        """Note that a file belongs to this query, and to no other."""
        same = [[output.row] for output in self.outputs() if output.path == path.resolve()]
        self._connection.executemany("DELETE FROM outputs WHERE rowid = ?", same)
        row = Place.of(path, self._folder).model_dump_json(), key, data, json.dumps(checksums)
        self._connection.execute("REPLACE INTO outputs VALUES (?, ?, ?, ?)", row)
        self._connection.commit()

    def _arrivals_before(self, key: str) -> int:
        """How many papers had arrived when the list of `earlier` was made."""
        chosen = "SELECT data, latest, arrivals_seen.earlier FROM queries JOIN arrivals_seen USING (key) WHERE key = ?"
        row = self._connection.execute(chosen, [key]).fetchone()
        return (row[2] if row[0] == self._data else row[1]) if row else 0


def is_related(listed: Sequence[str], papers: Container[str]) -> bool:
    """Whether most of these papers are among those of a collection, so that they are likely to have come from it."""
    return 2 * sum(paper in papers for paper in listed) > len(listed)


def forget_unrelated(connection: sqlite3.Connection, papers: Container[str]) -> None:
    """Once a collection is replaced, keep only the queries that have a name, or were about its new `papers` too."""
    rows = connection.execute("SELECT key, papers FROM queries WHERE key NOT LIKE 'saved %'").fetchall()
    unrelated = [[key] for key, listed in rows if not is_related(json.loads(listed), papers)]
    connection.executemany("DELETE FROM queries WHERE key = ?", unrelated)
