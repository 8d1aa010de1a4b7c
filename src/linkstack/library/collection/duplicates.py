"""A collection's merged records and doubtful pairs, side by side, for a user to check."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

from linkstack.common.errors import InputError
from linkstack.library.cleaning import one_line, squashed
from linkstack.library.collection.choices import choices_of
from linkstack.library.collection.database import IMPORT_AGAIN, undamaged
from linkstack.library.collection.sources import Record, records_of
from linkstack.library.matching.names import parts_of
from linkstack.library.matching.profiles import without_notes
from linkstack.library.works import Work

FIELDS: dict[str, Callable[[Work], str]] = {
    "title": lambda work: work.title,
    "authors": lambda work: "; ".join(person.name for person in work.authors),
    "year": lambda work: work.date[:4],
    "venue": lambda work: work.venue,
    "volume": lambda work: work.volume,
    "issue": lambda work: work.issue,
    "edition": lambda work: work.edition,
    "pages": lambda work: "-".join(filter(None, dict.fromkeys([work.page, work.last_page]))),
    "type": lambda work: work.type,
    "doi": lambda work: work.doi,
    "ids": lambda work: ", ".join(work.ids.values()),
    "abstract": lambda work: work.abstract,
}
COMPARED: dict[str, Callable[[Work], str]] = {  # without what each database writes in its own way
    "title": lambda work: without_notes(work.title),
    "authors": lambda work: " ".join(parts_of(person.name)[0] for person in work.authors),
    "ids": lambda work: "",
}


class Row(NamedTuple):
    """One field of each record."""

    field: str
    cells: list[str]
    differs: bool = False  # in more than case and punctuation. A gap is no difference


class Comparison(NamedTuple):
    """The records of a merged work, or one of each of two works."""

    records: list[Record]
    why: str

    @property
    def rows(self) -> list[Row]:
        """For the fields that any of them has."""
        works, rows = [record.work for record in self.records], []
        for field, text in FIELDS.items():
            if any(cells := [one_line(text(work)) for work in works]):
                compared = map(COMPARED[field], works) if field in COMPARED else cells
                rows.append(Row(field, cells, len({*map(squashed, compared)} - {""}) > 1))
        return rows


class Duplicates(NamedTuple):
    """All that there is to check, in the order of reading."""

    records: int
    doubtful: list[Comparison]
    merged: list[Comparison]
    parted: list[Comparison]  # by the user

    @property
    def duplicates(self) -> int:
        """How many records were merged into an earlier one."""
        return sum(len(each.records) - 1 for each in self.merged)

    @classmethod
    def of(cls, connection: sqlite3.Connection) -> Self:
        """Of the collection as it is now."""
        records, by_paper = accounted_records(connection), defaultdict(list)
        for record in records:
            by_paper[record.source.paper].append(record)
        by_key = {record.source.key: record for record in records}
        pairs = connection.execute("SELECT one, other, why FROM doubtful_pairs ORDER BY rowid")
        with undamaged("a doubtful pair", IMPORT_AGAIN):
            doubtful = [Comparison([by_key[one], by_key[other]], why) for one, other, why in pairs]
        merged = [Comparison(some, _rules(some[1:])) for some in by_paper.values() if len(some) > 1]
        parted = {}
        for kind, ones, others in choices_of(connection, [record.source for record in records]):
            if kind != "merge" and ones and others:
                pair = [records[place] for place in sorted([ones[0], others[0]])]
                if len(papers := frozenset(record.source.paper for record in pair)) == 2:
                    parted[papers] = Comparison(pair, "split by the user" if kind == "split" else "said to differ")
        return cls(len(records), doubtful, merged, list(parted.values()))


def accounted_records(connection: sqlite3.Connection) -> list[Record]:
    """Those that were not skipped, each with its paper."""
    if not connection.execute("SELECT 1 FROM sources").fetchone():
        raise InputError(
            "no import of this release has written the collection, so it is not known which records were merged. "
            "Import your files again with --replace, which keeps the marks and queries."
        )
    return [record for record in records_of(connection) if record.is_kept]


def _rules(records: Sequence[Record]) -> str:
    return "; ".join(dict.fromkeys(record.source.rule for record in records))
