"""Read a file of papers that may also say what was decided of each: our export, a spreadsheet or another tool's."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from linkstack.bibliography.formats.labels import NOTES, SURE_COLUMNS, verdicts_in
from linkstack.bibliography.reading import Reading
from linkstack.bibliography.works import Labels, Work
from linkstack.core.errors import InputError

BY_ASREVIEW = "asreview label"
DISPUTED = "disputed"


class Decision(NamedTuple):
    """One record of such a file."""

    work: Work
    verdict: str  # yes, no, read, DISPUTED if its screeners or columns disagree, and empty if it is undecided
    place: str  # such as `line 5`


class Papers(NamedTuple):
    """A file's records. In a plain list of papers, all are undecided."""

    path: Path
    decisions: list[Decision]
    is_screened: bool

    def works(self, verdicts: Collection[str] | None) -> list[Work]:
        """Of a screened file, those with these verdicts. Of a plain list, or with None, all."""
        return [each.work for each in self.decisions if not (verdicts and self.is_screened) or each.verdict in verdicts]

    def some(self, verdicts: Collection[str] | None) -> list[Work]:
        """The same, but there must be some."""
        if not self.decisions:
            raise InputError(f"{self.path} holds no entry with a title or a DOI")
        if not (works := self.works(verdicts)):
            raise InputError(f"{self.path} holds decisions, and none of them is {' or '.join(verdicts or ())}")
        return works


def read_papers(path: Path) -> Papers:
    """In any format that an import reads. A cell that should hold a decision, and does not, raises an `InputError`."""
    works = list(Reading(keeps_labels=True).works([path]))
    labels = [work.labels or Labels({}, 0) for work in works]
    columns, decisions = _decision_columns(labels), []
    has_lines = len({each.line for each in labels} - {0}) == len(labels)
    for number, (work, (cells, line)) in enumerate(zip(works, labels, strict=True), start=1):
        place, verdicts = f"line {line}" if has_lines else f"record {number}", set[str]()
        # ASReview copies the columns that it was given, and adds its own, which is the later word.
        for column in [BY_ASREVIEW] if verdicts_in(BY_ASREVIEW, cells.get(BY_ASREVIEW, "")) else columns:
            if (found := verdicts_in(column, cells.get(column, ""))) is None:
                raise InputError(
                    f"{path}, {place}: {cells[column][:60]!r} in the column `{column}` is no decision. "
                    "Write yes, no, read or maybe, or leave the cell empty."
                )
            verdicts.update(found)
        verdict = DISPUTED if len(verdicts) > 1 else next(iter(verdicts), "")
        decisions.append(Decision(replace(work, labels=None), verdict, place))
    return Papers(path, decisions, bool(columns))


def _decision_columns(labels: Sequence[Labels]) -> list[str]:
    """Those whose names say so, and those whose names only hint at it if most of their cells do."""
    cells: dict[str, list[str]] = {}
    for each in labels:
        for column, cell in each.cells.items():
            cells.setdefault(column, []).append(cell)

    def holds_decisions(column: str) -> bool:
        filled = [verdicts_in(column, cell) for cell in cells[column] if cell.strip()]
        return 2 * sum(bool({"yes", "no"} & set(found or ())) for found in filled) > len(filled) - filled.count([""])

    sure = [column for column in cells if column in SURE_COLUMNS or column == NOTES]
    return sure or list(filter(holds_decisions, cells))
