"""`linkstack suggest`: one list, for a person, a draft or a topic."""

import shlex
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from linkstack.api import Collection
from linkstack.bibliography.catalogue import Catalogue
from linkstack.bibliography.folder import FILES
from linkstack.bibliography.lists import names_of
from linkstack.bibliography.works import Work
from linkstack.bibliography.writing import writer_for
from linkstack.collection.asking import MOST_NAMED
from linkstack.collection.database import database
from linkstack.collection.format2 import adopt_earlier_state
from linkstack.collection.history import History
from linkstack.collection.marks import marks_of
from linkstack.collection.models import Models
from linkstack.collection.reading_lists import answer
from linkstack.collection.saved import Draft, Library, SavedQuery, key_of
from linkstack.collection.settings import Project
from linkstack.commands.naming import is_a_file, named_works
from linkstack.commands.showing import show_list
from linkstack.commands.training import learn_from_all
from linkstack.core.errors import InputError
from linkstack.core.read.dates import start_of
from linkstack.core.store.spreadsheets import write_for_spreadsheets
from linkstack.core.store.transactions import STATE, is_read_only, steady

FOR_WHOM = (
    "say whom the list is for: give --author NAME, --library FILE, --like PAPER, --draft FILE, --title or --abstract"
)
BESIDE_SAVED = "--saved asks a question as it was saved. Beside it, give only --k, --since, --before and --out"


def suggest(
    folder: Path,
    since: str | None,
    before: str | None,
    k: int | None,
    out: list[Path],
    replace: bool,
    retrain: bool,
    save: str,
    saved_as: str,
    **asked: Any,
) -> None:
    """Print the list that the command line asks for, and write it to each of `out`. `asked` goes to `_new_query`."""
    # Training may take minutes, so every slip that can be found before it is.
    if bool(saved_as) == any(value.strip() if isinstance(value, str) else value for value in asked.values()):
        raise InputError(BESIDE_SAVED if saved_as else FOR_WHOM)
    if saved_as and save:
        raise InputError(BESIDE_SAVED)
    if k is not None and k < 1:
        raise InputError(f"--k must be at least 1, not {k}")
    for name, limit in (("--since", since), ("--before", before)):
        start_of(limit or 2000, name)
    adopt_earlier_state(folder, Path())
    models, catalogue = Models(folder, Path()), Catalogue(folder)
    with steady(folder):
        saved = _saved_query(folder, saved_as) if saved_as else _new_query(catalogue, **asked)
    limits = {name: value for name, value in {"k": k, "since": since, "before": before}.items() if value}
    saved = saved.with_filters(**limits)
    if save:
        saved = _under_a_name(folder, saved, save, replace)
    _check_outputs(out, saved, models, replace, [*filter(is_a_file, [*asked["like"], *asked["unlike"]])])
    here = Project.at(Path())
    if here.config and here.config != models.project.config and here.folder != models.project.folder:
        print(
            f"{folder} keeps its own settings. `linkstack train` gives it those of config.yaml here.", file=sys.stderr
        )

    if retrain:
        learn_from_all(models)
    models.prepare(with_console=True)
    collection, library = Collection(models), saved.library and saved.library.place.file
    with database(folder) as connection:
        marks = marks_of(connection, saved.name)
    listed, notes, unmatched = answer(collection, collection.catalogue, saved, marks)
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
    if len(listed.entries) < saved.filters.k:
        print(f"\nOnly {len(listed.entries)} papers fit.")
    if has_earlier:
        print(f"\nNew since the data last changed: {sum(entry.is_new for entry in listed.entries)}.")
    if out:
        print("", *(f"Wrote {target}" for target in out), sep="\n")
    if save:
        print(f"\nSaved. To steer it: linkstack mark {shlex.quote(str(folder))} {shlex.quote(save)} yes --rank 1 2")
    sys.stdout.flush()


def _new_query(
    catalogue: Catalogue,
    authors: list[str],
    library: Path | None,
    draft: Path | None,
    title: str,
    abstract: str,
    exclude: list[Path],
    like: list[str],
    unlike: list[str],
) -> SavedQuery:
    if not (authors or library or draft or like or (title + abstract).strip()):
        raise InputError(FOR_WHOM)
    if library and library.suffix.lower() in (".tex", ".md", ".qmd", ".rmd"):
        raise InputError(f"--library: {library} is a manuscript. Give it as --draft.")
    ids, liked = list(map(catalogue.author_id, authors)), named_works(like, catalogue, "yes", or_words=True)
    if like and not liked:
        raise InputError(f"--like: {like[0]} holds no entry with a title or a DOI")
    folder = catalogue.folder
    saved = SavedQuery.asking(
        authors=ids,
        library=Library.read(library, folder) if library and not draft else None,
        draft=Draft.read(draft, library, folder) if draft else None,
        like=liked,
        title=title,
        abstract=abstract,
    )
    unwanted = {
        "exclude": [Library.read(path, folder) for path in exclude],
        "unlike": named_works(unlike, catalogue, "no"),
    }
    return saved.model_copy(update=unwanted)


def _saved_query(folder: Path, name: str) -> SavedQuery:
    with database(folder) as connection:
        return History(connection, folder, "").named(name).as_it_is_now(folder)


def _under_a_name(folder: Path, saved: SavedQuery, name: str, replace: bool) -> SavedQuery:
    """The same question may be saved again, with other filters."""
    if is_read_only(folder):
        raise InputError(f"--save: {folder} is read-only")
    with database(folder) as connection:
        earlier = History(connection, folder, "").find(key_of(name))
    if earlier and not replace and not earlier.asks_the_same_as(saved):
        raise InputError(f"--save: another question is called {name!r}. Add --replace to give this one its marks.")
    return saved.model_copy(update={"name": name})


def _where_listed(unmatched: list[Work], library: Path, folder: Path) -> str:
    if is_read_only(folder):
        return ""
    rows = [(one.title, names_of(one, len(one.authors)), one.date[:4], one.venue, one.doi) for one in unmatched]
    path = folder / STATE / "unmatched" / f"{library.name}.csv"
    write_for_spreadsheets(path, pd.DataFrame(rows, columns=["title", "authors", "year", "venue", "doi"]))
    return f". All are in {path}"


def _check_outputs(out: list[Path], saved: SavedQuery, models: Models, replace: bool, others: list[str]) -> None:
    folder = models.folder
    inputs = [*(place.file for place in saved.files), *(folder / name for name in FILES), *models.plan.files_read]
    inputs += map(Path, others)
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
