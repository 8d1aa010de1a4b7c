"""Account for every record that a collection has read: where it came from, what became of it, and why."""

import csv
import io
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cached_property
from itertools import accumulate, count, groupby
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

from linkstack.common.errors import InputError
from linkstack.common.store.spreadsheets import from_text_cell
from linkstack.library.collection.database import IMPORT_AGAIN, undamaged
from linkstack.library.collection.written_tables import as_written
from linkstack.library.formats.reading import Export, is_identifiable
from linkstack.library.incremental.memo import Memo
from linkstack.library.stored_works import StoredWork, digests_of_works
from linkstack.library.table_rows import LINE_END, as_cells
from linkstack.library.tables import SOURCES
from linkstack.library.works import Work

FILE, FETCH, EARLIER = "file", "fetch", "earlier"  # routes. A collection of an earlier format did not note its files
FIRST, MERGED, SKIPPED = "first", "merged", "skipped"  # outcomes. Each work has one record that is its first
SAYS_TOO_LITTLE = "it has no id, DOI or title, or only a placeholder's"
HEADER = "file,record,paper,rule,outcome,database,date,title,first_author,year,venue,volume,issue,page,doi"
OUR_HEADER = re.compile(rb"[^\n]*record[^\n]*paper[^\n]*rule")  # also after a spreadsheet has saved it


class Source(NamedTuple):
    """One record that was read."""

    file: str  # a label that no other file has, or the route if there was no file
    record: int  # its place there, from 1
    paper: str = ""  # the work that it became, or nothing if it was skipped
    rule: str = ""  # why it was merged, split off or skipped
    database: str = ""  # that exported it, if the file says
    date: str = ""  # when it was read
    route: str = FILE
    outcome: str = FIRST
    key: str = ""  # by which another import of the same record knows it
    checksum: str = ""  # of the file

    @property
    def name(self) -> str:
        """As a user gives it."""
        return f"{self.file}:{self.record}"


class Record(NamedTuple):
    """A source with what it said."""

    source: Source
    stored: StoredWork

    @property
    def work(self) -> Work:
        """What it said."""
        return self.stored.work

    @property
    def is_kept(self) -> bool:
        """Whether it says enough to be part of a work."""
        return self.source.outcome != SKIPPED


class _FromTheDatabase(StoredWork):
    @cached_property
    def work(self) -> Work:
        with undamaged("a record", IMPORT_AGAIN):
            return super().work


class _Said(NamedTuple):
    """By a record, as sources.csv shows it."""

    cells: str


def sources_of(connection: sqlite3.Connection) -> list[Source]:
    """In the order of reading. Until its first update, a collection of an earlier format has one for each work."""
    rows = connection.execute(f"SELECT {', '.join(Source._fields)} FROM sources ORDER BY number").fetchall()
    if rows or not connection.execute("SELECT 1 FROM written_tables").fetchone():
        return list(map(Source._make, rows))
    table = csv.DictReader(io.StringIO(as_written(connection, "papers.csv").decode(), newline=""))
    papers = (from_text_cell(row["paper"]) for row in table if not row.get("cited_as"))
    return [Source(EARLIER, place, paper, route=EARLIER) for place, paper in enumerate(papers, start=1)]


def records_of(connection: sqlite3.Connection) -> list[Record]:
    """In the order of reading. Those of an earlier format have no paper yet."""
    with undamaged("a record", IMPORT_AGAIN):
        rows = connection.execute("SELECT number, work FROM records ORDER BY number")
        stored = {number: _FromTheDatabase(text) for number, text in rows}
        rows = connection.execute(f"SELECT stored, {', '.join(Source._fields)} FROM sources ORDER BY number")
        noted = [
            Record(Source(*source), stored[number] if number else StoredWork.of(Work())) for number, *source in rows
        ]
    places = enumerate(stored.values(), start=1)
    return noted or _keyed([], (Record(Source(EARLIER, place, route=EARLIER), each) for place, each in places))


def from_exports(earlier: Sequence[Record], exports: Iterable[Export]) -> list[Record]:
    """The records of these files. One that was read before gives none, even if it has since been saved another way."""
    labels, records = {record.source.checksum: record.source.file for record in earlier}, []
    contents = {_content(some) for checksum, some in groupby(earlier, lambda each: each.source.checksum) if checksum}
    for export in (export for export in exports if export.checksum not in labels):
        taken = {*labels.values(), FETCH, EARLIER}
        names = (f"{export.name} ({number})" if number > 1 else export.name for number in count(1))
        label, own = next(name for name in names if name not in taken), []
        for place, work in enumerate(export.records, start=1):
            source = Source(label, place, database=work.database, date=str(date.today()), checksum=export.checksum)
            source = source if is_identifiable(work) else source._replace(outcome=SKIPPED, rule=SAYS_TOO_LITTLE)
            own.append(Record(source, StoredWork.of(work)))
        if (content := _content(own)) not in contents:
            contents.add(content)
            labels[export.checksum] = label
            records += own
    return _keyed(earlier, records)


def _content(records: Iterable[Record]) -> tuple[tuple[str, int], ...]:
    """What a file holds, whatever its line ends, quoting or compression."""
    return tuple((source.database, stored.digest) for source, stored in records)


def from_route(earlier: Sequence[Record], works: Iterable[Work], route: str) -> list[Record]:
    """The records of works that came in no file. One that has come this way before is not counted again."""
    same_way = [record for record in earlier if record.source.file == route]
    known, last = {record.stored.digest for record in same_way}, same_way[-1].source.record if same_way else 0
    day = "" if route == EARLIER else str(date.today())
    new = {each.digest: (work, each) for work in works if (each := StoredWork.of(work)).digest not in known}
    records = []
    for place, (work, stored) in enumerate(new.values(), start=last + 1):
        database = work.database or ("OpenAlex" if "openalex" in work.ids else "")
        records.append(Record(Source(route, place, database=database, date=day, route=route), stored))
    return _keyed(earlier, records)


def _keyed(earlier: Sequence[Record], records: Iterable[Record]) -> list[Record]:
    """A key has three parts: for the description, for the abstract, and to count the records that share both."""
    taken, copies, keyed = {record.source.key for record in earlier}, Counter[str](), []
    for source, stored in records:
        if source.outcome != SKIPPED:
            work = stored.work
            names = [person.name for person in work.authors[:1]]
            ids = [id for giver, id in work.ids.items() if giver != "paper" or not (work.title or work.doi)]
            said = ids, work.doi, work.title, names, work.year, work.venue, work.volume, work.issue, work.page
            digests = (xxhash.xxh3_64_hexdigest(ascii(part).encode()) for part in (said, (work.edition, work.abstract)))
            digest = "-".join(digests)
            while (key := f"{digest}-{copies[digest]}") in taken:
                copies[digest] += 1
            taken.add(key)
            source = source._replace(key=key)
        keyed.append(Record(source, stored))
    return keyed


def stems_of(key: str) -> list[str]:
    """Its first part, its first two, and all. The first outlasts a new export with other rows or abstracts."""
    return list(accumulate(key.split("-"), "{}-{}".format))


def store_records(connection: sqlite3.Connection, records: Sequence[Record]) -> None:
    """In place of all that are there. Identical ones share their text."""
    texts = {record.stored.digest: (record.stored.text,) for record in records}
    numbers = dict(zip(texts, count(1)))
    _rewrite(connection, "records", ["work"], texts.values())
    sources = ((numbers[stored.digest], *source) for source, stored in records)
    _rewrite(connection, "sources", ["stored", *Source._fields], sources)


def _rewrite(connection: sqlite3.Connection, table: str, columns: list[str], rows: Iterable[tuple[Any, ...]]) -> None:
    """Number the rows from 1, and write only those that differ from what the table has."""
    numbered, names = [(number, *row) for number, row in enumerate(rows, start=1)], ", ".join(["number", *columns])
    connection.execute(f"DELETE FROM {table} WHERE number NOT BETWEEN 1 AND ?", [len(numbered)])
    same = {row[0] for row in connection.execute(f"SELECT {names} FROM {table}") if row == numbered[row[0] - 1]}
    replace = f"REPLACE INTO {table} ({names}) VALUES (?{', ?' * len(columns)})"
    connection.executemany(replace, (row for row in numbered if row[0] not in same))


def write_sources(folder: Path, staged: Path, records: Sequence[Record], memo: Memo) -> None:
    """Stage the folder's new sources.csv."""
    if (own := folder / SOURCES).is_file() and not OUR_HEADER.match(own.read_bytes()):
        raise InputError(f"{own} is not linkstack's, which lists its records under that name. Rename or move it.")
    digests = digests_of_works([record.stored for record in records])
    said = memo.rows(_Said, digests, lambda places: (_said_by(records[place].work) for place in places))
    with (staged / SOURCES).open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.write(HEADER + LINE_END)
        for (source, _), cells in zip(records, said["cells"].tolist(), strict=True):
            fate = source.file, str(source.record), source.paper, source.rule, source.outcome
            file.write(f"{as_cells((*fate, source.database, source.date))},{cells}{LINE_END}")


def _said_by(work: Work) -> _Said:
    author = work.authors[0].name if work.authors else ""
    return _Said(
        as_cells((work.title, author, work.date[:4], work.venue, work.volume, work.issue, work.page, work.doi))
    )
