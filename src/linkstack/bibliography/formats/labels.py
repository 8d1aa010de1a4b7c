"""Where spreadsheets and screening tools keep the decision on a record, and how they word it."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from linkstack.bibliography.works import Labels

NOTES = "notes"
NOTE_FIELDS = (NOTES, "note", "annote", "extra")
# A column with one of these names holds decisions. One that only has such a word in its name may hold anything.
SURE_COLUMNS = {
    *("decision", "verdict", "include", "included", "exclude", "excluded", "relevant", "asreview label"),
    *("label included", "included label", "final included", "included final", "included flag"),
}
MAYBE_A_COLUMN = re.compile(
    r"\b(?:decisions?|verdict|(?:in|ex)clu(?:ded?|sion)|(?:ir)?relevan(?:t|ce)|eligib\w+|label|status|keep|screen\w*)\b"
)
ABOUT_A_DECISION = re.compile(r"\b(?:reasons?|criteri\w+|date|time|notes?|comments?|by|score|prior|open access)\b")
IS_TURNED_ROUND = re.compile(r"\b(?:exclu|irrelevan)")  # a yes in such a column is a no
ANSWERS = {
    **dict.fromkeys(["yes", "y", "1", "true", "t", "x", "✓", "✔"], "yes"),
    **dict.fromkeys(["no", "n", "0", "false", "f"], "no"),
}
VERDICTS = {
    **dict.fromkeys(["include", "included", "in", "relevant", "accept", "accepted", "eligible", "keep"], "yes"),
    **dict.fromkeys(["exclude", "excluded", "out", "irrelevant", "reject", "rejected", "ineligible"], "no"),
    **dict.fromkeys(["not relevant", "not included", "not eligible"], "no"),
    **dict.fromkeys(["", "maybe", "unsure", "unclear", "undecided", "pending", "not seen", "?"], ""),
    "read": "read",
}
BY_ASREVIEW = re.compile(r"ASReview_(relevant|irrelevant|not_seen)")
BY_RAYYAN = re.compile(r"RAYYAN-INCLUSION:\s*(.*?)\s*(?:\||RAYYAN-|$)", re.DOTALL)  # {"Name"=>"Included", ...}


@cache
def may_hold_decisions(column: str) -> bool:
    """Whether a column's plain name suggests so."""
    return bool(MAYBE_A_COLUMN.search(column)) and not ABOUT_A_DECISION.search(column)


def labels_in(fields: Mapping[str, Any], line: int = 0) -> Labels | None:
    """Those of a record's fields, by their plain names, that may hold a decision."""
    cells = {name: str(value) for name, value in fields.items() if may_hold_decisions(name)}
    notes = " ".join(str(fields[name]) for name in NOTE_FIELDS if name in fields)
    if BY_ASREVIEW.search(notes) or BY_RAYYAN.search(notes):
        cells[NOTES] = notes
    return Labels(cells, line) if cells else None


def verdicts_in(column: str, cell: str) -> list[str] | None:
    """`yes`, `no` or `read` for each screener, and an empty text for one who is unsure. None if it is no decision."""
    if column == NOTES:
        by_rayyan = (word for note in BY_RAYYAN.findall(cell) for word in re.findall(r"=\s*>\W*(\w+)", note))
        words = BY_ASREVIEW.findall(cell) or [*by_rayyan]
        return [next(iter(verdicts_in("", word) or ()), "") for word in words]
    word = " ".join(cell.casefold().replace("_", " ").split()).removesuffix(".0").rstrip(".")
    if not word or (word == "-1" and column in ("included", "asreview label")):  # ASReview's for a record not seen
        return []
    if word in ANSWERS:
        return [{"yes": "no", "no": "yes"}[ANSWERS[word]] if IS_TURNED_ROUND.search(column) else ANSWERS[word]]
    word = word if word in VERDICTS else re.split(r" ?[:(,;] ?| [-\u2013] ", word)[0]  # a reason may follow
    return [VERDICTS[word]] if word in VERDICTS else None
