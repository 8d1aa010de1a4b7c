"""`linkstack suggest`: one person's list, training first if need be."""

import sys
from pathlib import Path

import pandas as pd

from linkstack.api import Collection
from linkstack.bibliography.catalogue import Catalogue
from linkstack.bibliography.folder import FILES
from linkstack.bibliography.lists import names_of
from linkstack.bibliography.works import Work
from linkstack.bibliography.writing import writer_for
from linkstack.collection.database import database
from linkstack.collection.format2 import adopt_earlier_state
from linkstack.collection.models import Models
from linkstack.collection.reading_lists import MOST_NAMED, answer
from linkstack.collection.saved import History, Library, SavedQuery
from linkstack.collection.settings import Project
from linkstack.commands.showing import show_list
from linkstack.core.errors import InputError
from linkstack.core.read.dates import start_of
from linkstack.core.store.spreadsheets import write_for_spreadsheets
from linkstack.core.store.transactions import STATE, is_read_only, steady
from linkstack.papers.recommend.query import Query, task_of
from linkstack.papers.recommend.settings import Filters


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
    # Training takes minutes, so every slip that can be found before it is.
    if k < 1:
        raise InputError(f"--k must be at least 1, not {k}")
    for name, limit in (("--since", since), ("--before", before)):
        start_of(limit or 2000, name)
    adopt_earlier_state(folder, Path())
    models = Models(folder, Path())
    with steady(folder):
        ids = list(map(Catalogue(folder).author_id, authors))
    saved = SavedQuery(
        query=Query(task=task_of(ids, title, abstract, bool(library)), authors=ids, title=title, abstract=abstract),
        filters=Filters(k=k, since=since, before=before),
        library=Library.read(library, folder) if library else None,
        exclude=[Library.read(path, folder) for path in exclude],
    )
    _check_outputs(out, saved, models, replace)
    if (
        (here := Project.at(Path())).config
        and here.config != models.project.config
        and here.folder != models.project.folder
    ):
        print(
            f"{folder} keeps its own settings. `linkstack train` gives it those of config.yaml here.", file=sys.stderr
        )

    models.train(on_all_the_data=retrain, with_console=True)
    collection = Collection(models)
    listed, notes, unmatched = answer(collection, collection.catalogue, saved)
    if library and len(unmatched) > MOST_NAMED:
        notes.insert(
            1 + MOST_NAMED, f"  and {len(unmatched) - MOST_NAMED:,} more{_where_listed(unmatched, library, folder)}"
        )
    with database(folder) as connection:
        history = History(connection, folder, collection.data_checksum)
        listed, has_earlier = history.marked(saved.key, listed), history.earlier(saved.key) is not None
        for target in out:
            history.write(saved.key, target, listed)
        history.save(saved.key, saved, listed)
    if notes:
        print(*notes, sep="\n", end="\n\n")
    show_list(listed)
    if len(listed.entries) < k:
        print(f"\nOnly {len(listed.entries)} papers fit.")
    if has_earlier:
        print(f"\nNew since the data last changed: {sum(entry.is_new for entry in listed.entries)}.")
    if out:
        print("", *(f"Wrote {target}" for target in out), sep="\n")
    sys.stdout.flush()


def _where_listed(unmatched: list[Work], library: Path, folder: Path) -> str:
    if is_read_only(folder):
        return ""
    rows = [(one.title, names_of(one, len(one.authors)), one.date[:4], one.venue, one.doi) for one in unmatched]
    path = folder / STATE / "unmatched" / f"{library.name}.csv"
    write_for_spreadsheets(path, pd.DataFrame(rows, columns=["title", "authors", "year", "venue", "doi"]))
    return f". All are in {path}"


def _check_outputs(out: list[Path], saved: SavedQuery, models: Models, replace: bool) -> None:
    folder = models.folder
    inputs = [*(each.place.file for each in saved.files), *(folder / name for name in FILES), *models.plan.files_read]
    for target in out:
        writer_for(target)
        if target.resolve() in map(Path.resolve, inputs) or target.resolve().is_relative_to((folder / STATE).resolve()):
            raise InputError(f"--out: {target} is one of the inputs, and would be lost. Name another file.")
        if not replace and target.is_file() and target.stat().st_size:
            with database(folder) as connection:
                ours = History(connection, folder, "").outputs()
            if not any(output.path == target.resolve() and output.is_as_written for output in ours):
                raise InputError(
                    f"--out: {target} exists, and is no list as {folder} gave it. Add --replace to lose it."
                )
