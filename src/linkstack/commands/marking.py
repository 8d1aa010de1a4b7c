"""`linkstack mark`: say yes, no or read to papers of a saved question, and export those decisions."""

import shlex
from collections import Counter
from pathlib import Path
from typing import Any

from linkstack.bibliography.catalogue import Catalogue, described
from linkstack.collection.database import database
from linkstack.collection.history import History
from linkstack.collection.marks import marks_of, set_marks, table_of_decisions
from linkstack.commands.naming import named_works
from linkstack.core.errors import InputError
from linkstack.core.store.spreadsheets import write_for_spreadsheets

MOST_NAMED = 10


def mark(
    folder: Path, name: str, verdict: Any, papers: list[str], rank: list[int], out: Path | None, replace: bool
) -> None:
    """Store the marks, say how many the question now has, and write them all to `out`."""
    if not folder.is_dir():
        raise InputError(f"{folder} is no folder. Name the data folder first, and then the saved question.")
    if bool(verdict) != bool(papers or rank):
        raise InputError("give yes, no, read or clear, and then papers by their DOIs, ids or files, or by --rank")
    if out and (out.suffix.lower() != ".csv" or out.resolve().is_relative_to(folder.resolve())):
        raise InputError(f"--out: {out} must end in .csv, and lie outside {folder}")
    if out and out.exists() and not replace:
        raise InputError(f"--out: {out} exists. Add --replace to lose it.")
    with database(folder) as connection:
        catalogue, history = Catalogue(folder), History(connection, folder, "")
        listed = history.papers(history.named(name).key)
        if beyond := [place for place in rank if not 0 < place <= len(listed)]:
            raise InputError(f"--rank {beyond[0]}: the last list of {name} had {len(listed)} papers")
        entries = [*named_works(papers, catalogue, verdict), *(catalogue.work(listed[place - 1]) for place in rank)]
        works = set_marks(connection, catalogue, name, entries, verdict)
        marks = marks_of(connection, name)
    for work in works[:MOST_NAMED]:
        print(f"{verdict}: {described(work)}")
    counts = Counter(each.verdict for each in marks)
    print(f"{name} has {counts['yes']:,} yes, {counts['no']:,} no and {counts['read']:,} read.")
    if out:
        write_for_spreadsheets(out, table_of_decisions(marks, catalogue))
        print(f"Wrote {out}")
    elif works:
        print(f"Next: linkstack suggest {shlex.quote(str(folder))} --saved {shlex.quote(name)}")
