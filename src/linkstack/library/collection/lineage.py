"""Follow works and marks through merges and splits, by the records that the works are made of.

A merged work shows the text of one of its records. What was said of the work was said of that record, so after a split
it stays with that one, and the others count as unread.
"""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress

from linkstack.library.catalogue import Catalogue
from linkstack.library.cleaning import squashed
from linkstack.library.collection.database import DamagedError, saved_queries
from linkstack.library.collection.marks import Mark, marks_of, store_mark
from linkstack.library.collection.sources import Record, Source, stems_of
from linkstack.library.works import Work


class Lineage:
    """From the `earlier` sources and their catalogue to today's records."""

    def __init__(self, earlier: Sequence[Source], before: Catalogue, records: Sequence[Record]) -> None:
        self._by_key = {record.source.key: record for record in records if record.is_kept}
        self._records_of = defaultdict[str, list[Record]](list)  # each earlier paper's, as far as they are left
        # A record that brings a work's own id may rewrite all of it, so then only the description can tell.
        new = self._by_key.keys() - {source.key for source in earlier}
        rewritten = {self._by_key[key].work.ids.get("paper") for key in new}
        for source in earlier:
            if source.paper and source.paper not in rewritten and source.key in self._by_key:
                self._records_of[source.paper].append(self._by_key[source.key])
        self.heirs = {paper: some[0].source.paper for paper, some in self._records_of.items()}
        for paper, some in self._records_of.items():
            if any(record.source.paper != self.heirs[paper] for record in some):
                self.heirs[paper] = _shown(some, before.work(paper)).paper

    def note_what_was_seen(self, connection: sqlite3.Connection) -> dict[int, str]:
        """Note each new mark's record, before a merge changes its work's text.

        Return the papers of those marks, by their numbers, whose records do not go with their works' heirs.
        """
        seen, straying = dict(connection.execute("SELECT mark, key FROM seen_records")), {}
        marks = _marks(connection)
        on_paper = Counter((name, mark.round, mark.work.ids.get("paper")) for name, mark in marks)
        for name, mark in marks:
            if records := self._records_of.get(paper := mark.work.ids.get("paper", "")):
                own = _noted(records, seen.get(mark.number, ""))
                if not own and mark.number in seen and on_paper[name, mark.round, paper] > 1:
                    continue  # its record may come back, and the one that is left has a mark of its own
                source = own or _shown(records, mark.work)
                connection.execute("REPLACE INTO seen_records VALUES (?, ?)", [mark.number, source.key])
                if source.paper != self.heirs[paper]:
                    straying[mark.number] = source.paper
        return straying


def move_marks(connection: sqlite3.Connection, papers: dict[int, str], catalogue: Catalogue) -> None:
    """Put marks, by their numbers, on these papers."""
    for name, mark in _marks(connection) if papers else ():
        if mark.number in papers and catalogue.has(papers[mark.number]):
            store_mark(connection, name, mark._replace(work=catalogue.work(papers[mark.number])))


def _marks(connection: sqlite3.Connection) -> list[tuple[str, Mark]]:
    marks = []
    for name in saved_queries(connection):
        with suppress(DamagedError):  # whoever asks the query is told
            marks += [(name, mark) for mark in marks_of(connection, name)]
    return marks


def _noted(records: Sequence[Record], key: str) -> Source | None:
    """Of the record with this key, or else of one that a new export describes alike."""
    sources = [record.source for record in records]
    return next((each for stem in reversed(stems_of(key)) for each in sources if stem in stems_of(each.key)), None)


def _shown(records: Sequence[Record], work: Work) -> Source:
    """Of the record that gave the work its title and abstract, or else its place. Among equals it is the first."""

    def agreement(record: Record) -> list[bool]:
        names = "title", "abstract", "venue", "page", "doi"
        return [squashed(getattr(record.work, name)) == squashed(getattr(work, name)) for name in names]

    return (max(records, key=agreement) if len(records) > 1 else records[0]).source
