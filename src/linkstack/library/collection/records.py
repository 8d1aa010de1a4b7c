"""Put records into a collection. Its tables are always made anew from all the records, as they were read."""

import gc
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import xxhash

from linkstack.common.errors import InputError
from linkstack.common.store.files import FORMAT, checksum, save_record
from linkstack.common.store.transactions import STATE, transaction
from linkstack.library.catalogue import FORMER_IDS, Catalogue
from linkstack.library.collection.database import (
    DATABASE,
    IMPORT_AGAIN,
    DamagedError,
    connected,
    fact,
    note_arrivals,
    saved_queries,
    set_facts,
    undamaged,
    work_as_json,
    work_from_json,
)
from linkstack.library.collection.edits import reapply_edits
from linkstack.library.collection.former_ids import note_former_ids
from linkstack.library.collection.opening import database
from linkstack.library.collection.written_tables import (
    as_written,
    checksums_in,
    edited_tables,
    note_tables,
    set_edits_aside,
    unedited_catalogue,
)
from linkstack.library.matching.merging import merged
from linkstack.library.matching.resolving import Resolved, resolve
from linkstack.library.matching.succession import Succession, aliases_of
from linkstack.library.tables import SETTINGS, TABLES, Written, read_folder, write_tables
from linkstack.library.works import Work
from linkstack.migrations.format2_tables import write_without_edits

MODELS = Path(STATE, "models")
UNREPORTED = Path(STATE, "unreported")  # from an import's commit until it has told the user


class Change(NamedTuple):
    """What a collection holds after an import or an update."""

    works: list[Work]
    resolved: Resolved
    written: Written
    earlier_works: int = 0
    notes: Sequence[str] = ()  # on the user's edits, marks and queries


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
def import_records(folder: Path, records: Sequence[Work], replace: bool, facts: Mapping[str, str] = {}) -> Change:
    """Make a collection of these records alone."""
    records, texts = _without_repeats(records)
    works, _ = merged(records)
    resolved = resolve(works)
    with transaction(folder) as staged, connected(staged / DATABASE) as new:
        if not (replace or _is_unreported(folder, texts)):
            require_unused(folder)
        written, notes = write_tables(staged, works, resolved), list[str]()
        origin = xxhash.xxh3_64_hexdigest("".join(checksum(staged / name) for name in TABLES).encode())
        if (folder / DATABASE).exists():
            with database(folder) as old:
                old.backup(new)
            notes = [*set_edits_aside(new, folder, staged), *_follow_import(new, folder, staged, works, resolved)]
        if fact(new, "origin") != origin:
            (staged / MODELS).mkdir()  # models learned from one import serve no other
        new.execute("DELETE FROM facts")
        set_facts(new, {"origin": origin, **facts})
        _store(new, texts, len(works), staged)
        save_record(staged / FORMER_IDS, {})
        (staged / UNREPORTED).touch()
        if not (folder / SETTINGS).exists():
            comment = "# Settings for this data. They take the keys of config.yaml."
            (staged / SETTINGS).write_text(f"{comment}\nformat: {FORMAT}\nids: text\n")
    return Change(works, resolved, written, notes=notes)


@_collector_paused()
def add_records(
    folder: Path,
    added: Sequence[Work],
    withdrawn: Collection[str] = (),
    is_news: Callable[[Work], bool] = lambda work: True,
    facts: Mapping[str, str] = {},
) -> Change:
    """Add records to a collection, and keep the edits that were made to its tables.

    The `withdrawn` records, which are given as they are stored, first leave it. New works that are news are noted.
    """
    with (
        transaction(folder) as staged,
        database(folder) as old,
        connected(staged / DATABASE) as new,
        TemporaryDirectory() as scratch,
    ):
        seen = checksums_in(folder)
        old.backup(new)
        if not new.execute("SELECT 1 FROM records").fetchone():
            _take_records_from_tables(folder, new, staged)
        with undamaged("a record", IMPORT_AGAIN):
            in_order = new.execute("SELECT work FROM records ORDER BY number")
            stored = [work_from_json(text) for (text,) in in_order if text not in withdrawn]
            earlier_works = len(merged(stored)[0]) if withdrawn else int(fact(new, "works") or 0)
        edited = {name: as_written(new, name) for name in edited_tables(new, seen)}
        before = unedited_catalogue(new, Path(scratch, "before"))
        records, texts = _without_repeats([*stored, *added])
        works, _ = merged(records)
        resolved = resolve(works)
        written = write_tables(staged, works, resolved)
        _store(new, texts, len(works), staged)
        now = unedited_catalogue(new, Path(scratch, "now")) if edited else Catalogue(staged)
        # Works keep their order, unless some are withdrawn.
        in_order_too = zip(before.listed()[: 0 if withdrawn else earlier_works], resolved.papers, strict=False)
        succession = Succession(before, now, dict(in_order_too) | aliases_of(works, resolved), is_update=True)
        notes = reapply_edits(edited, folder, staged, succession)
        notes += _follow(new, succession, Catalogue(staged) if edited else now)
        note_former_ids(new, succession, Catalogue(folder).former_ids, staged)
        arrived = zip(works[earlier_works:], resolved.papers[earlier_works:], strict=True)
        note_arrivals(new, (paper for work, paper in arrived if is_news(work)))
        set_facts(new, facts)
        if changed := [name for name, mark in checksums_in(folder).items() if mark != seen[name]]:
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


def _is_unreported(folder: Path, records: Sequence[str]) -> bool:
    """Whether an import of just these records was cut short after its commit, so that this one repeats it."""
    return (folder / UNREPORTED).exists() and stored_records(folder) == set(records)


def _follow(connection: sqlite3.Connection, succession: Succession, edited: Catalogue) -> list[str]:
    if not saved_queries(connection):
        return []
    from linkstack.library.collection.following import Following  # which loads the models' code

    return Following(succession, edited).everything(connection)


def _follow_import(
    connection: sqlite3.Connection, folder: Path, staged: Path, works: list[Work], resolved: Resolved
) -> list[str]:
    with TemporaryDirectory() as scratch:
        before, now = Catalogue(folder), Catalogue(staged)
        with suppress(DamagedError):  # or missing, if no import wrote the folder
            before = unedited_catalogue(connection, Path(scratch, "before"))
        return _follow(connection, Succession(before, now, aliases_of(works, resolved), is_update=False), now)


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
    set_facts(connection, {"works": str(works)})
    note_tables(connection, tables)


def _take_records_from_tables(folder: Path, connection: sqlite3.Connection, scratch: Path) -> None:
    """Format 2 kept only the tables. Whatever in them its works do not account for then counts as an edit."""
    records = list(read_folder(folder))
    write_without_edits(folder, scratch)
    _store(connection, list(map(work_as_json, records)), len(records), scratch)
