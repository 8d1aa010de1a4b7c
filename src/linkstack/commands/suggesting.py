"""`linkstack suggest`: one person's list, training first if need be."""

import sys
from functools import cache
from pathlib import Path

from linkstack.bibliography.folder import FILES
from linkstack.bibliography.shelf import Shelf
from linkstack.bibliography.writing import writer_for
from linkstack.commands.history import History, remembered
from linkstack.commands.project import Project
from linkstack.commands.question import Question, answer, find_author, read_library
from linkstack.commands.showing import show_list
from linkstack.core.errors import InputError
from linkstack.core.read.dates import start_of


def suggest(
    folder: Path,
    authors: list[str],
    library: Path | None,
    title: str,
    abstract: str,
    since: str | None,
    before: str | None,
    exclude: list[Path],
    k: int,
    out: list[Path],
    replace: bool,
    retrain: bool,
) -> None:
    """Print the list that the command line asks for, and write it to each of `out`."""
    if not (authors or library or title.strip() or abstract.strip()):
        raise InputError(
            "say whom the list is for: give --author NAME, --library FILE, or a draft's --title or --abstract"
        )
    if k < 1:
        raise InputError(f"--k must be at least 1, not {k}")
    project, shelf, read = Project(folder), Shelf(folder), cache(read_library)
    files = [remembered(path) for path in exclude]
    ids = [find_author(shelf, name) for name in authors]
    question = Question(ids, remembered(library) if library else None, title, abstract, since, before, files, k)
    # Training takes minutes, so every slip that can be found now is.
    for name, limit in (("--since", since), ("--before", before)):
        start_of(limit or 2000, name)
    for path in filter(None, [question.library, *files]):
        read(path)
    for target in out:
        writer_for(target)
        inputs = [library, *exclude, *(folder / name for name in FILES), *project.plan.files_read]
        if target.resolve() in {path.resolve() for path in inputs if path}:
            raise InputError(f"--out: {target} is one of the inputs, and would be lost. Name another file.")
        if not replace and target.is_file() and target.stat().st_size and not History.is_a_list(project, target):
            raise InputError(f"--out: {target} exists, and is no list as linkstack wrote it. Add --replace to lose it.")

    listed, notes = answer(question, shelf, project.trained(question.task, retrain).maker(question.task), read)
    history = History(project, question)
    listed = history.marked(listed)
    for target in out:
        history.write(target, listed)
    print("".join(f"{note}\n" for note in notes), end="\n" * bool(notes))
    show_list(listed)
    if len(listed.entries) < k:
        print(f"\nOnly {len(listed.entries)} papers fit.")
    if history.has_earlier:
        print(f"\nNew since the data last changed: {sum(entry.is_new for entry in listed.entries)}.")
    print("".join(f"\nWrote {target}" for target in out), end="\n" * bool(out))
    sys.stdout.flush()
