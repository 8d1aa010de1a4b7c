"""Put records into a collection. Its tables are always made anew from all the records, as they were read."""

import gc
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import xxhash

from linkstack.bibliography.folder import SETTINGS, TABLES, Written, is_imported, read_folder, write_tables
from linkstack.bibliography.merging import merged
from linkstack.bibliography.resolving import Resolved, resolve
from linkstack.bibliography.works import Work
from linkstack.collection.database import (
    DATABASE,
    connected,
    database,
    fact,
    note_arrivals,
    set_fact,
    work_as_json,
    work_from_json,
)
from linkstack.collection.edits import Aliases, carry_edits_over
from linkstack.collection.format2_tables import write_without_edits
from linkstack.core.errors import InputError
from linkstack.core.store.files import FORMAT, checksum
from linkstack.core.store.transactions import STATE, locked, transaction

MODELS = Path(STATE, "models")
NO_FACTS: Mapping[str, str] = {}


class Change(NamedTuple):
    """What a collection holds after an import or an update."""

    works: list[Work]
    resolved: Resolved
    written: Written
    earlier_works: int = 0
    notes: Sequence[str] = ()  # on the user's edits


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Records make millions of objects and no garbage. Each search for some would take longer than the last."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_collector_paused()
def import_records(folder: Path, records: Sequence[Work], replace: bool, facts: Mapping[str, str] = NO_FACTS) -> Change:
    """Make a collection of these records alone."""
    records, texts = _without_repeats(records)
    works, _ = merged(records)
    resolved = resolve(works)
    with transaction(folder) as staged:
        if not replace:
            require_unused(folder)
        written = write_tables(staged, works, resolved)
        origin = xxhash.xxh3_64_hexdigest("".join(checksum(staged / name) for name in TABLES).encode())
        with connected(staged / DATABASE) as new:
            if (folder / DATABASE).exists():
                with database(folder) as old:
                    old.backup(new)
                from linkstack.collection.history import (
                    forget_unrelated,  # a first import need not load the models' code
                )

                forget_unrelated(new, {*resolved.papers, *resolved.targets.values()})
            if not new.execute("SELECT 1 FROM facts WHERE name = 'origin' AND value = ?", [origin]).fetchone():
                (staged / MODELS).mkdir()  # models learned from one import serve no other
            new.execute("DELETE FROM facts")
            for name, value in {"origin": origin, **facts}.items():
                set_fact(new, name, value)
            _store(new, texts, len(works), staged)
        if not (folder / SETTINGS).exists():
            comment = "# Settings for this data. They take the keys of config.yaml."
            (staged / SETTINGS).write_text(f"{comment}\nformat: {FORMAT}\nids: text\n")
    return Change(works, resolved, written)


@_collector_paused()
def add_records(
    folder: Path,
    added: Sequence[Work],
    withdrawn: Collection[str] = (),
    is_news: Callable[[Work], bool] = lambda work: True,
    facts: Mapping[str, str] = NO_FACTS,
) -> Change:
    """Add records to a collection, and keep the edits that were made to its tables.

    The `withdrawn` records, which are given as they are stored, first leave it. New works that are news are noted.
    """
    with transaction(folder) as staged, database(folder) as old, connected(staged / DATABASE) as new:
        seen = _checksums(folder)
        old.backup(new)
        if not new.execute("SELECT 1 FROM records").fetchone():
            _take_records_from_tables(folder, new, staged)
        in_order = new.execute("SELECT work FROM records ORDER BY number")
        stored = [work_from_json(text) for (text,) in in_order if text not in withdrawn]
        earlier_works = len(merged(stored)[0]) if withdrawn else int(fact(new, "works") or 0)
        rows = new.execute("SELECT name, checksum, content FROM written_tables")
        edited = {name: _unpacked(content) for name, mark, content in rows if seen[name] not in (mark, None)}
        records, texts = _without_repeats([*stored, *added])
        works, _ = merged(records)
        resolved = resolve(works)
        written = write_tables(staged, works, resolved)
        _store(new, texts, len(works), staged)
        arrived = zip(works[earlier_works:], resolved.papers[earlier_works:], strict=True)
        note_arrivals(new, (paper for work, paper in arrived if is_news(work)))
        for name, value in facts.items():
            set_fact(new, name, value)
        notes = carry_edits_over(edited, folder, staged, Aliases(works, resolved))
        if changed := [name for name, mark in _checksums(folder).items() if mark != seen[name]]:
            raise InputError(f"{folder / changed[0]} was changed during the update. Nothing was written, so try again.")
    return Change(works, resolved, written, earlier_works, notes)


def stored_records(folder: Path) -> set[str]:
    """As JSON."""
    with database(folder) as connection:
        return {text for (text,) in connection.execute("SELECT work FROM records")}


def require_unused(folder: Path) -> None:
    """Raise an `InputError` if an import into the folder would write over a table."""
    if present := [name for name in TABLES if (folder / name).exists()]:
        raise InputError(
            f"{folder} holds {present[0]} already. Use `linkstack update`, name a new folder, or add --replace."
        )


def takes_updates(folder: Path) -> bool:
    """Whether an import wrote this folder."""
    if not (folder / STATE).is_dir():
        return is_imported(folder)
    with locked(folder), database(folder) as connection:
        return is_imported(folder) or bool(connection.execute("SELECT 1 FROM records").fetchone())


def _without_repeats(records: Sequence[Work]) -> tuple[list[Work], list[str]]:
    """The records to keep, also as JSON. Of identical ones, the first sets a work's place and the last its content."""
    texts = list(map(work_as_json, records))
    last = {text: place for place, text in enumerate(texts)}
    first = {text: place for place, text in reversed(list(enumerate(texts)))}
    kept = sorted({*first.values(), *last.values()})
    return [records[place] for place in kept], [texts[place] for place in kept]


def _store(connection: sqlite3.Connection, records: Sequence[str], works: int, tables: Path) -> None:
    """The records, and the tables that were just written from them, by which a later edit is told."""
    connection.execute("DELETE FROM records")
    connection.executemany("INSERT INTO records (work) VALUES (?)", zip(records))
    set_fact(connection, "works", str(works))
    for name in TABLES:
        content = pa.compress((tables / name).read_bytes(), "zstd", asbytes=True)
        connection.execute("REPLACE INTO written_tables VALUES (?, ?, ?)", [name, checksum(tables / name), content])


def _unpacked(content: bytes) -> bytes:
    return bytes(pa.input_stream(pa.py_buffer(content), "zstd").read())


def _take_records_from_tables(folder: Path, connection: sqlite3.Connection, scratch: Path) -> None:
    """Format 2 kept only the tables. Whatever in them its works do not account for then counts as an edit."""
    records = list(read_folder(folder))
    write_without_edits(folder, scratch)
    _store(connection, list(map(work_as_json, records)), len(records), scratch)


def _checksums(folder: Path) -> dict[str, str | None]:
    return {name: checksum(folder / name) if (folder / name).exists() else None for name in TABLES}
