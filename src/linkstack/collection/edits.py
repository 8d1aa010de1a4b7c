"""Keep a user's edits to a collection's tables when an update writes them anew.

An edit is a difference between a table as linkstack wrote it and as it is now. Each is made again in the new table.
"""

import csv
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, NoReturn, Self

from linkstack.bibliography.cleaning import plain
from linkstack.bibliography.folder import TABLES
from linkstack.bibliography.formats.files import OtherFormatError
from linkstack.bibliography.formats.tables import lines_of_cells
from linkstack.bibliography.resolving import Resolved
from linkstack.bibliography.works import Work
from linkstack.core.errors import InputError
from linkstack.core.store.spreadsheets import as_text_cell, from_text_cell

BY_ID = ("papers.csv", "authors.csv", "wanted.csv")  # each has a row for each id. The others are lists of edges
LATER_COLUMNS = ("last_page", "version_of")  # which format 2 lacked
MOST_CONFLICTS = 5
Row = dict[str, str]


class Aliases:
    """Follows an id that an update has done away with, as when a reference turns out to name a new work."""

    def __init__(self, works: Sequence[Work], resolved: Resolved) -> None:
        self._works, self._resolved = works, resolved
        self.wordings: dict[str, str] = {}  # how the works that were known only as references were cited, by old id

    def now(self, column: str, cell: str) -> str | None:
        """The cell that now stands for the author or paper in this one, if any does."""
        id = from_text_cell(cell)
        if column in ("author", "coauthor"):
            found = self._authors.get(id)
        else:
            found = self._papers.get(id) or self._papers.get(from_text_cell(self.wordings.get(cell, "")))
        return found and as_text_cell(found)

    @cached_property
    def _authors(self) -> dict[str, str]:
        teams = list(zip(self._works, self._resolved.authors, strict=True))
        by_name = {person.name: id for work, team in teams for person, id in zip(work.authors, team, strict=True)}
        return by_name | {id: id for _, team in teams for id in team}

    @cached_property
    def _papers(self) -> dict[str, str]:
        papers, targets = self._resolved.papers, self._resolved.targets
        found = {plain(reference): paper for reference, paper in targets.items()}
        for work, paper in zip(self._works, papers, strict=True):
            found |= dict.fromkeys(filter(None, [work.doi, *work.ids.values()]), paper)
        return found | {paper: paper for paper in [*papers, *targets.values()]}


class Table(NamedTuple):
    """One version of a table."""

    path: Path
    header: list[str]
    rows: dict[int, list[str]]  # by line, each as wide as the header

    @classmethod
    def read(cls, path: Path, name: str) -> Self:
        """Our own columns go by our spelling, and the user's by theirs."""
        try:
            (start, header), *rows = lines_of_cells(path, TABLES[name][:1])
        except OtherFormatError:
            _refuse(path, 1, f"the header {','.join(TABLES[name])} is gone")
        header = [cell.casefold() if cell.casefold() in TABLES[name] else cell for cell in header]
        if lacking := [column for column in TABLES[name] if column not in [*header, *LATER_COLUMNS]]:
            _refuse(path, start, f"the column `{lacking[0]}` is gone")
        if twice := [column for column, count in Counter(header).items() if count > 1]:
            _refuse(path, start, f"two columns are called `{twice[0]}`")
        if start > 1:
            _refuse(path, 1, "there are lines above the header")
        padding = [""] * len(header)
        return cls(path, header, {line: [*cells, *padding][: len(header)] for line, cells in rows if any(cells)})

    def by_id(self, key: str) -> dict[str, tuple[int, Row]]:
        """Each row's line and cells."""
        found: dict[str, tuple[int, Row]] = {}
        for line, cells in self.rows.items():
            row = dict(zip(self.header, cells, strict=True))
            if found.setdefault(row[key], (line, row))[0] != line:
                _refuse(self.path, line, f"the {key} {row[key]!r} is on line {found[row[key]][0]} too")
        return found

    def edges(self, ends: Sequence[str]) -> list[tuple[str, ...]]:
        """Each row's two ends."""
        places = list(map(self.header.index, ends))
        return [tuple(cells[place] for place in places) for cells in self.rows.values()]


def carry_edits_over(edited: Mapping[str, bytes], folder: Path, staged: Path, aliases: Aliases) -> list[str]:
    """Make the edits in `folder` again in the `staged` tables, and say so. `edited` has those tables as first written.

    An edit that cannot be kept raises an `InputError` that names it.
    """
    notes, scratch = [], staged / "as_written.csv"
    if edited and (folder / "papers.csv").exists():
        rows = Table.read(folder / "papers.csv", "papers.csv").by_id("paper")
        aliases.wordings = {id: row["cited_as"] or row["doi"] for id, (_, row) in rows.items()}
    for name, content in edited.items():
        scratch.write_bytes(content)
        old, own, new = (Table.read(path, name) for path in (scratch, folder / name, staged / name))
        scratch.unlink()
        header, cells, told = (_merge_rows if name in BY_ID else _merge_edges)(old, own, new, aliases)
        with new.path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *cells])
        notes += told
    return notes


def _merge_rows(old: Table, own: Table, new: Table, aliases: Aliases) -> tuple[list[str], list[list[str]], list[str]]:
    key, edits, conflicts = old.header[0], 0, []
    before, mine = old.by_id(key), own.by_id(key)
    rows = {id: row for id, (_, row) in new.by_id(key).items()}
    for id in before.keys() - mine.keys():
        rows.pop(id, None)
        edits += 1
    for id, (line, row) in mine.items():
        written = before[id][1] if id in before else {key: id}
        if (
            not (changed := {column: cell for column, cell in row.items() if cell != written.get(column, "")})
            and id in before
        ):
            continue
        edits, heir = edits + 1, id
        if id in before and id not in rows:
            heir = aliases.now(key, id) or _refuse(
                own.path, line, f"you edited {id}, which the new records do away with"
            )
        if heir not in rows:  # a row that was added, or one of wanted.csv whose work has come
            rows[id] = row
            continue
        for column, cell in changed.items():
            if (theirs := rows[heir].get(column, "")) not in ("", cell, written.get(column, "")):
                conflicts.append(f"  Line {line} keeps your {column} {cell!r}, though it would now be {theirs!r}.")
        rows[heir] |= changed
    header = list(dict.fromkeys([*own.header, *new.header]))
    cells = [[row.get(column, "") for column in header] for row in rows.values()]
    return header, cells, [*_kept(own.path, edits), *conflicts[:MOST_CONFLICTS]]


def _merge_edges(old: Table, own: Table, new: Table, aliases: Aliases) -> tuple[list[str], list[list[str]], list[str]]:
    ends = old.header
    if added_columns := [column for column in own.header if column not in ends]:
        _refuse(own.path, 1, f"the column `{added_columns[0]}` was added, and the new rows would have no value in it")

    def followed(edges: Counter[tuple[str, ...]]) -> list[tuple[str, ...]]:
        return [tuple(aliases.now(*end) or end[1] for end in zip(ends, edge, strict=True)) for edge in edges.elements()]

    before, mine = Counter(old.edges(ends)), Counter(own.edges(ends))
    added, removed = followed(mine - before), Counter(followed(before - mine))
    edits, rows = len(added) + removed.total(), []
    for edge in new.edges(ends):
        if removed[edge]:
            removed[edge] -= 1
        else:
            rows.append(edge)
    return ends, list(map(list, rows + added)), _kept(own.path, edits)


def _kept(path: Path, edits: int) -> list[str]:
    return [f"Kept your edits to {edits:,} {'row' if edits == 1 else 'rows'} of {path}."] if edits else []


def _refuse(path: Path, line: int, edit: str) -> NoReturn:
    raise InputError(f"{path}, line {line}: {edit}. An update cannot keep that edit, so it wrote nothing.")
