"""Put records into a collection. Its tables are always what all the records give, as they were read."""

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
from linkstack.common.waiting import waiting
from linkstack.library.catalogue import FORMER_IDS, Catalogue
from linkstack.library.collection.choices import KeptChoice, choices_of, keep_choices
from linkstack.library.collection.database import (
    DATABASE,
    MEMO,
    MODELS,
    DamagedError,
    connected,
    fact,
    note_arrivals,
    saved_queries,
    set_facts,
)
from linkstack.library.collection.edits import reapply_edits
from linkstack.library.collection.former_ids import note_former_ids
from linkstack.library.collection.lineage import Lineage, move_marks
from linkstack.library.collection.opening import database
from linkstack.library.collection.sources import (
    EARLIER,
    FETCH,
    FIRST,
    MERGED,
    Record,
    Source,
    from_exports,
    from_route,
    records_of,
    sources_of,
    store_records,
    write_sources,
)
from linkstack.library.collection.table_writing import Written, write_tables
from linkstack.library.collection.written_tables import (
    as_written,
    checksums_in,
    edited_tables,
    note_tables,
    set_edits_aside,
    unedited_catalogue,
)
from linkstack.library.formats.reading import Export
from linkstack.library.incremental.memo import Memo
from linkstack.library.incremental.workers import Workers
from linkstack.library.matching.deduplicating import merged, record_ids
from linkstack.library.matching.resolving import Resolved, resolve
from linkstack.library.matching.row_numbers import ids_number_the_rows, without_own_id
from linkstack.library.matching.succession import Succession
from linkstack.library.stored_works import StoredWork
from linkstack.library.tables import CORE_TABLES, SETTINGS, TABLES, read_folder
from linkstack.library.works import Work
from linkstack.migrations.format2_tables import write_without_edits

UNREPORTED = Path(STATE, "unreported")  # from an import's commit until it has told the user


class Change(NamedTuple):
    """What a collection holds after an import or an update."""

    works: list[StoredWork]
    resolved: Resolved
    written: Written
    sources: list[Source]  # of the records that have just come
    doubtful: int  # pairs, among all the records
    notes: Sequence[str] = ()  # on the user's edits, marks and queries

    @property
    def new_papers(self) -> list[str]:
        """The ids of the works that those records started."""
        return [source.paper for source in self.sources if source.outcome == FIRST]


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


@waiting("Matching the records, their references and their authors")
@_collector_paused()
def import_records(
    folder: Path,
    works: Sequence[Work],
    replace: bool,
    facts: Mapping[str, str] = {},
    route: str = FETCH,
    exports: Sequence[Export] = (),
    workers: Workers | None = None,
) -> Change:
    """Make a collection of these records alone: the `works` that came by `route`, and those of `exports`.

    Give the `reference_workers` that have started on their references, if any. They are closed once they are done.
    """
    memo = Memo()
    records, notes = _arriving([], works, route, exports, memo)
    with transaction(folder) as staged, connected(staged / DATABASE) as new:
        if not (replace or _is_unreported(folder, records)):
            require_unused(folder)
        if had_database := (folder / DATABASE).exists():
            with database(folder) as old:
                old.backup(new)
        records, distinct, resolved = _accounted(new, records, memo, workers)
        written = _write(folder, staged, records, resolved, memo)
        origin = xxhash.xxh3_64_hexdigest("".join(checksum(staged / name) for name in CORE_TABLES).encode())
        if had_database:
            notes += [*set_edits_aside(new, folder, staged), *_account_of_choices(new, records)]
            notes += _follow_import(new, folder, staged, records, resolved.aliases())
        if fact(new, "origin") != origin:
            (staged / MODELS).mkdir()  # models learned from one import serve no other
        new.execute("DELETE FROM facts")
        set_facts(new, {"origin": origin, **facts})
        _store(new, records, len(distinct), staged)
        save_record(staged / FORMER_IDS, {})
        (staged / UNREPORTED).touch()
        if not (folder / SETTINGS).exists():
            comment = "# Settings for this data. They take the keys of config.yaml."
            (staged / SETTINGS).write_text(f"{comment}\nformat: {FORMAT}\nids: text\n")
        doubtful = _doubtful(new)
    return Change(distinct, resolved, written, [record.source for record in records], doubtful, notes)


@waiting("Updating the collection")
@_collector_paused()
def add_records(
    folder: Path,
    works: Sequence[Work] = (),
    withdrawn: Collection[str] = (),
    is_news: Callable[[Work], bool] = lambda work: True,
    facts: Mapping[str, str] = {},
    route: str = FETCH,
    exports: Sequence[Export] = (),
    choices: Sequence[KeptChoice] = (),
) -> Change:
    """Add the `works` that came by `route`, and the records of `exports`. The edits to the tables are kept.

    The `withdrawn` records, which are given as they are stored, first leave it. New works that are news are noted.
    The `choices` on duplicates are kept, and hold from now on.
    """
    with (
        transaction(folder) as staged,
        database(folder) as old,
        connected(staged / DATABASE) as new,
        TemporaryDirectory() as scratch,
    ):
        seen, memo = checksums_in(folder), Memo(folder / MEMO)
        old.backup(new)
        if not new.execute("SELECT 1 FROM records").fetchone():
            _take_records_from_tables(folder, new, staged)
        stored = [record for record in records_of(new) if not (withdrawn and record.stored.text in withdrawn)]
        edited = {name: as_written(new, name) for name in edited_tables(new, seen)}
        is_as_written = not edited and all(seen[name] for name in CORE_TABLES)
        before = Catalogue(folder) if is_as_written else unedited_catalogue(new, Path(scratch, "before"))
        earlier_works = int(fact(new, "works") or 0)
        keep_choices(new, choices)
        arriving, notes = _arriving(stored, works, route, exports, memo)
        records, distinct, resolved = _accounted(new, [*stored, *arriving], memo)
        written = _write(folder, staged, records, resolved, memo)
        _store(new, records, len(distinct), staged)
        change = Change(
            distinct, resolved, written, [record.source for record in records[len(stored) :]], _doubtful(new)
        )
        now = unedited_catalogue(new, Path(scratch, "now")) if edited else Catalogue(staged)
        kept_works = len(distinct) - len(change.new_papers)
        is_in_order = kept_works == earlier_works and not withdrawn
        in_order = zip(before.listed()[: earlier_works if is_in_order else 0], resolved.papers, strict=False)
        lineage = Lineage([record.source for record in stored], before, records)
        aliases = dict(in_order) | resolved.aliases()
        succession = Succession(before, now, aliases, is_update=True, heirs=lineage.heirs)
        notes += reapply_edits(edited, folder, staged, succession)
        notes += _follow(new, succession, lineage, Catalogue(staged) if edited else now)
        note_former_ids(new, succession, Catalogue(folder).former_ids, staged)
        arrived = zip(distinct[kept_works:], change.new_papers, strict=True)
        note_arrivals(new, (paper for each, paper in arrived if is_news(each.work)))
        note_arrivals(new, _with_first_references(new, records[: len(stored)], records[len(stored) :]))
        set_facts(new, facts)
        if changed := [name for name, mark in checksums_in(folder).items() if mark != seen[name]]:
            raise InputError(f"{folder / changed[0]} was changed during the update. Nothing was written, so try again.")
    return change._replace(notes=notes)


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


def _is_unreported(folder: Path, records: Sequence[Record]) -> bool:
    """Whether an import of just these records was cut short after its commit, so that this one repeats it."""
    return (folder / UNREPORTED).exists() and stored_records(folder) == {record.stored.text for record in records}


def _with_first_references(connection: sqlite3.Connection, stored: list[Record], added: list[Record]) -> list[str]:
    """The papers that arrived with no references, and now get them. Only now can they be seen to cite the user's."""
    have = {record.source.paper for record in added if record.work.references}
    have &= {paper for (paper,) in connection.execute("SELECT paper FROM arrivals")}
    earlier = [record for record in stored if record.source.paper in have]
    had = {record.source.paper for record in earlier if record.work.references}
    return sorted({record.source.paper for record in earlier} - had)


def _follow(connection: sqlite3.Connection, succession: Succession, lineage: Lineage, edited: Catalogue) -> list[str]:
    if not saved_queries(connection):
        return []
    from linkstack.library.collection.following import Following  # which loads the models' code

    straying = lineage.note_what_was_seen(connection)
    notes = Following(succession, edited).everything(connection)
    move_marks(connection, straying, edited)
    return notes


def _follow_import(
    connection: sqlite3.Connection, folder: Path, staged: Path, records: list[Record], aliases: Mapping[str, str]
) -> list[str]:
    with TemporaryDirectory() as scratch:
        before, now, earlier = Catalogue(folder), Catalogue(staged), list[Source]()
        with suppress(DamagedError):  # or missing, if no import wrote the folder
            before = unedited_catalogue(connection, Path(scratch, "before"))
            earlier = sources_of(connection)
        lineage = Lineage(earlier, before, records)
        return _follow(connection, Succession(before, now, aliases, is_update=False, heirs=lineage.heirs), lineage, now)


def _account_of_choices(connection: sqlite3.Connection, records: Sequence[Record]) -> list[str]:
    if not (choices := choices_of(connection, [record.source for record in records if record.is_kept])):
        return []
    held = sum(bool(choice.ones and choice.others) for choice in choices)
    rest = " The others hold again if their records come back." if held < len(choices) else ""
    return [f"Your choices on duplicates that apply to these records: {held:,} of {len(choices):,}.{rest}"]


def _arriving(
    stored: list[Record], works: Sequence[Work], route: str, exports: Sequence[Export], memo: Memo
) -> tuple[list[Record], list[str]]:
    """With a note on each table whose ids only number its rows."""
    records, renumbered, exports = from_route(stored, works, route), [], list(exports)
    wanted = {work.ids["paper"] for export in exports for work in export.records if "paper" in work.ids}
    earlier = [record.stored for record in (*stored, *records) if record.is_kept] if wanted else []
    own_ids = zip(record_ids(earlier, memo)["own"].tolist(), earlier, strict=True)
    by_id = {id: each.work for id, each in own_ids if id in wanted}
    read = {record.source.checksum for record in stored}
    for place, export in enumerate(exports):
        if export.checksum in read:
            continue
        if ids_number_the_rows(export.records, by_id):
            exports[place] = export._replace(records=list(map(without_own_id, export.records)))
            renumbered.append(export)
        by_id |= {work.ids["paper"]: work for work in exports[place].records if "paper" in work.ids}
        read.add(export.checksum)
    records += from_exports([*stored, *records], exports)
    counted = {record.source.checksum for record in records}
    note = "The ids of {} stand for other works already, so they were taken for row numbers."
    return records, [note.format(export.path) for export in renumbered if export.checksum in counted]


def _accounted(
    connection: sqlite3.Connection, records: list[Record], memo: Memo, workers: Workers | None = None
) -> tuple[list[Record], list[StoredWork], Resolved]:
    """The records with what becomes of each, and the works that they make. The doubtful pairs are stored."""
    sources = [record.source for record in records if record.is_kept]
    works, groups = merged(
        [record.stored for record in records if record.is_kept], choices_of(connection, sources), memo
    )
    connection.execute("DELETE FROM doubtful_pairs")
    pairs = ((sources[one].key, sources[other].key, why) for one, other, why in groups.doubts)
    connection.executemany("INSERT INTO doubtful_pairs VALUES (?, ?, ?)", pairs)
    resolved, fates, accounted = resolve(works, memo, workers), zip(groups.numbers, groups.rules, strict=True), []
    papers, started = resolved.papers, set[int]()
    for record in records:
        if record.is_kept:
            number, rule = next(fates)
            fate = papers[number], rule, MERGED if number in started else FIRST
            if fate != ((source := record.source).paper, source.rule, source.outcome):
                record = Record(source._replace(paper=fate[0], rule=rule, outcome=fate[2]), record.stored)
            started.add(number)
        accounted.append(record)
    return accounted, works, resolved


def _write(folder: Path, staged: Path, records: Sequence[Record], resolved: Resolved, memo: Memo) -> Written:
    write_sources(folder, staged, records, memo)
    memo.save(staged / MEMO)
    return write_tables(staged, resolved)


def _doubtful(connection: sqlite3.Connection) -> int:
    return connection.execute("SELECT count(*) FROM doubtful_pairs").fetchone()[0]


def _store(connection: sqlite3.Connection, records: Sequence[Record], works: int, tables: Path) -> None:
    """The records, and the tables that were just written from them, by which a later edit is told."""
    store_records(connection, records)
    set_facts(connection, {"works": str(works)})
    note_tables(connection, tables)


def _take_records_from_tables(folder: Path, connection: sqlite3.Connection, scratch: Path) -> None:
    """Format 2 kept only the tables. Whatever in them its works do not account for then counts as an edit."""
    records = from_route([], read_folder(folder), EARLIER)
    write_without_edits(folder, scratch)
    _store(connection, records, len(records), scratch)
