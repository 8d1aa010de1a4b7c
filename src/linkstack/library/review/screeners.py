"""The people who screen for a query, and what they may say at each stage."""

import sqlite3
from collections.abc import Mapping

from linkstack.common.errors import InputError
from linkstack.common.wording import abridged
from linkstack.library.cleaning import one_line
from linkstack.library.collection.marks import Round, Said, mark_counts
from linkstack.library.formats.labels import ABSTRACT, CONSENSUS, FULL_TEXT

VALUES = {ABSTRACT: ("yes", "no", "maybe", "read", "clear"), FULL_TEXT: ("yes", "no", "missing", "clear")}
LONGEST = {"screener": 60, "note": 5000, "reason": 200, "study": 200}  # characters


def screeners_of(connection: sqlite3.Connection, name: str) -> list[str]:
    """In the order in which they began. Whoever gave no name has an empty one."""
    chosen = "SELECT screener FROM marks WHERE name = ? AND verdict != 'clear' AND screener != ?"
    rows = connection.execute(f"{chosen} GROUP BY screener ORDER BY min(number)", [name, CONSENSUS])
    return [screener for (screener,) in rows]


def screener_called(connection: sqlite3.Connection, name: str, given: str) -> str:
    """As the query spells that name already, so that `ann` is not a colleague of `Ann`."""
    given = checked({"screener": given})["screener"]
    known = [CONSENSUS, *screeners_of(connection, name)]
    return next((each for each in known if each.casefold() == given.casefold()), given)


def needs_a_name(connection: sqlite3.Connection, name: str) -> bool:
    """Whether all who screen have one, so that a mark without one would make up a further screener."""
    return bool(screeners := screeners_of(connection, name)) and "" not in screeners


def require_no_team(connection: sqlite3.Connection, name: str, advice: str) -> None:
    """Raise an `InputError` if a mark without a name would be ambiguous."""
    if needs_a_name(connection, name):
        known = abridged(screeners_of(connection, name), 10)
        raise InputError(f"all marks of {name} have a screener's name ({known}). {advice} Nothing was marked.")


def rename_screener(connection: sqlite3.Connection, name: str, old: str, given: str) -> int:
    """Return the number of their marks. Two screeners become one only if no paper has a mark of both."""
    old, new = screener_called(connection, name, old), screener_called(connection, name, given)
    new = one_line(given) if new == old else new  # only the spelling changes
    if old not in screeners_of(connection, name):
        raise InputError(f"{name} has no marks {f'by {old}' if old else 'without a name'}")
    if not new or new == CONSENSUS:
        raise InputError(f"the marks need a screener's name to go to, other than `{CONSENSUS}`")
    marked = "SELECT json_extract(work, '$.ids.paper'), stage FROM marks"
    marked += " WHERE name = ?1 AND verdict != 'clear' AND screener ="
    shared = connection.execute(f"{marked} ?2 INTERSECT {marked} ?3", [name, old, new]).fetchall() if old != new else []
    if shared:
        raise InputError(
            f"{new} has marked {len(shared):,} of those papers too, so a mark would be lost. Nothing was changed."
        )
    count = sum(its for round, its in mark_counts(connection, name).items() if round.screener == old)
    connection.execute("UPDATE marks SET screener = ? WHERE name = ? AND screener = ?", [new, name, old])
    return count


def checked(texts: Mapping[str, str]) -> dict[str, str]:
    """A screener's name or their remarks, each on one line."""
    for kind, text in texts.items():
        if len(text) > LONGEST[kind]:
            raise InputError(f"a {kind} may have up to {LONGEST[kind]:,} characters")
    return {kind: one_line(text) for kind, text in texts.items()}


def check_mark(round: Round, said: Said, needs_a_reason: bool = False) -> None:
    """Raise an `InputError` for a mark that has no meaning in this round. Only a file may exclude with no reason."""
    allowed = [each for each in VALUES[round.stage] if round.screener != CONSENSUS or each != "read"]
    if said.value not in allowed:
        raise InputError(
            f"at the stage `{round.stage}`, a mark is {', '.join(allowed[:-1])} or clear, not {said.value}"
        )
    if needs_a_reason and (round.stage, said.value) == (FULL_TEXT, "no") and not said.remarks.get("reason"):
        raise InputError("to exclude a full text, give the reason, since the diagram counts each")
