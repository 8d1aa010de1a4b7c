"""Bring the lists that were made from a collection up to date. Each step may be killed, and is then done next time."""

import sqlite3
from contextlib import suppress
from pathlib import Path

import pandas as pd

from linkstack.api import Collection
from linkstack.bibliography.catalogue import Catalogue, link_or_search
from linkstack.bibliography.cleaning import one_line
from linkstack.bibliography.lists import ReadingList
from linkstack.collection.alerts import FEED, PAGE, note_alerts, write_digest
from linkstack.collection.history import History, is_related
from linkstack.collection.models import Models
from linkstack.collection.opening import database
from linkstack.collection.outputs import Outputs
from linkstack.collection.places import Place
from linkstack.collection.reading_lists import answer
from linkstack.collection.saved import SavedQuery, key_of
from linkstack.core.errors import InputError
from linkstack.core.store.datasets import CachedDataset
from linkstack.core.store.files import atomic_write, checksum, load_record, save_record
from linkstack.core.store.spreadsheets import from_text_cells, write_for_spreadsheets
from linkstack.core.store.transactions import locked
from linkstack.core.wording import counted
from linkstack.papers.recommend.filters import chosen_authors
from linkstack.papers.recommend.query import Query
from linkstack.papers.recommend.recommender import Recommender
from linkstack.papers.recommend.saved_models import RERANKERS, SavedModels
from linkstack.papers.recommend.settings import Filters
from linkstack.papers.recommend.updates import store_update
from linkstack.papers.snapshots.cache import DATASET


def refresh_saved_lists(folder: Path) -> bool:
    """Report on the saved questions, and write their files again. Return whether any was stale."""
    with database(folder) as connection:
        if not History(connection, folder).names():
            return False
        models = Models(folder, Path())
        data = models.plan.inputs_checksum()
        history, outputs = History(connection, folder, data), Outputs(connection, folder, data)
        stale = [name for name in history.names() if history.is_stale(key_of(name)) or outputs.are_stale(key_of(name))]
        if stale and not models.are_ready():
            print(f"\nThe models are out of date, so the lists stay as they are until `linkstack train {folder}`.")
            return True
        alerts = 0
        if stale:
            collection = Collection(models)
            inputs = {place.seen_from(folder) for saved in history.readable() for place in _files_read(saved, folder)}
            alerts = sum(_refresh(collection, connection, history, outputs, name, inputs) for name in stale)
        if foreign := write_digest(connection, folder):
            print(
                "", *(f"Left {path} alone, since it is no digest as linkstack wrote it" for path in foreign), sep="\n"
            )
        elif alerts:
            print(f"\nThe digest is {folder / PAGE}, and its feed {folder / FEED}.")
    return bool(stale)


def _files_read(saved: SavedQuery, folder: Path) -> list[Place]:
    """A manuscript may by now name the very file that its list was written to."""
    with suppress(InputError):
        return saved.as_it_is_now(folder).files if saved.draft else saved.files
    return saved.files


def _refresh(
    collection: Collection,
    connection: sqlite3.Connection,
    history: History,
    outputs: Outputs,
    name: str,
    inputs: set[Path | None],
) -> int:
    """Return the number of alerts."""
    try:
        saved = history.named(name).as_it_is_now(collection.folder)
        found = answer(collection, collection.catalogue, saved, history.marks(saved))
        listed = history.marked(saved.key, found.listed)
    except InputError as error:
        print(f"\n{one_line(name)}: not refreshed, since {error}")
        return 0
    new = note_alerts(connection, name, [entry for entry in listed.entries if entry.is_new])
    print(f"\n{one_line(name)}: {len(new) or 'nothing'} new", *map(one_line, found.warnings), sep="\n")
    for entry in new:
        lines = f"{entry.work.date[:4]:4}  {entry.label}", entry.reason, link_or_search(entry.work)
        print("  " + "\n        ".join(filter(None, lines)))
    _rewrite(outputs, saved.key, listed, inputs)
    history.save(saved, listed, is_shown=False)
    return len(new)


def _rewrite(outputs: Outputs, key: str, listed: ReadingList, inputs: set[Path | None]) -> None:
    gone = [output for output in outputs.of(key) if not output.path]
    for output in gone:
        outputs.leave_alone(output)
    if gone:
        files = counted(len(gone), "file of it is", "files of it are")
        print(f"{files} no longer kept current, being gone or named elsewhere. Give --out beside --saved to name one.")
    for output in outputs.of(key):
        if not (path := output.path):
            continue
        shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        if output.is_as_written and path not in inputs:
            outputs.write(key, path, listed)
            print(f"Wrote {shown}", flush=True)
        else:
            outputs.leave_alone(output)
            why = "a question reads it" if output.is_as_written else "it has changed"
            print(f"Left {shown} alone, since {why}", flush=True)


def refresh_runs(folder: Path) -> bool:
    """Give the working folder's runs on this collection its new data, and write everyone's lists again."""
    if Path.cwd().is_relative_to(folder.resolve()):  # a run's cache can name code, and this one may be anyone's
        return False
    refreshed = False
    with locked(folder):
        caches = [path.parents[1] for path in sorted(Path("cached_scores").glob(f"*/seed*/{DATASET}"))]
        for cache in (cache for cache in caches if _is_run_on(folder, cache)):
            plan = Models(folder, Path()).plan
            for work in sorted({path.parent for name in RERANKERS.values() for path in cache.glob(f"*/{name}")}):
                models = SavedModels(work)
                fitting = [task for task in RERANKERS if models.has(task) and models.reranker(task).origin.fits(work)]
                if fitting:
                    updated = store_update(cache, plan, models.reranker(fitting[0]).encoder)
                    if "authors" in fitting:
                        refreshed |= _refresh_everyones_lists(SavedModels(work, updated), plan.inputs_checksum())
    return refreshed


def _is_run_on(folder: Path, cache: Path) -> bool:
    source = cache / "data/source.json"
    if source.exists():
        is_named = Path(load_record(source)["folder"]).resolve() == folder.resolve()
    else:  # format 2 noted only its name
        is_named = cache.parent.name == folder.absolute().name
    return is_named and is_related(
        CachedDataset(cache / DATASET).part("paper_ids").tolist(), Catalogue(folder).every_id()
    )


def _refresh_everyones_lists(models: SavedModels, data: str) -> bool:
    """The file of the target `recommend`, if there is one, with a further column `new`."""
    lists = models.work / "lists"
    asked = load_record(lists / "wishes.json") if (lists / "wishes.json").exists() else None
    if not asked or not (path := Path(asked["path"])).exists():
        return False
    done, present = lists / "refreshed.json", checksum(path)
    last = load_record(done) if done.exists() else {}
    if (last.get("data"), last.get("lists")) == (data, present):
        return False
    if present not in (asked.get("checksum", present), last.get("lists"), last.get("replaced")):
        print(f"\nLeft {path} alone, since it has changed")
        return True
    authors = chosen_authors(models.corpus("authors"), asked["authors"]).tolist()
    print(f"\nRefreshing the lists of {counted(len(authors), 'author')}.", flush=True)
    table = Recommender(models).lists(
        [Query(task="authors", authors=[id]) for id in authors], Filters(**asked["wishes"])
    )
    now, then = (
        pd.MultiIndex.from_frame(rows[["author", "paper"]].astype(str).apply(from_text_cells))
        for rows in (table, pd.read_csv(path, dtype=str, keep_default_na=False))
    )
    table["new"] = pd.Series(~now.isin(then)).map({True: "yes", False: ""})
    write_for_spreadsheets(new := lists / "refreshed.csv", table)
    save_record(done, {"data": data, "lists": checksum(new), "replaced": present})  # first, in case of a kill
    with atomic_write(path) as file:
        file.write(new.read_bytes())
    new.unlink()
    print(f"Wrote {path}. Its column `new` marks {(table['new'] != '').sum():,} of its {counted(len(table), 'row')}.")
    return True
