"""Give the working folder's runs on a collection its new data, and write everyone's lists again."""

from pathlib import Path

import pandas as pd

from linkstack.common.machine import HOW_TO_INSTALL, is_full_install
from linkstack.common.store.datasets import CachedDataset
from linkstack.common.store.files import atomic_write, checksum, load_record, save_record
from linkstack.common.store.spreadsheets import from_text_cells, write_for_spreadsheets
from linkstack.common.store.transactions import locked
from linkstack.common.waiting import waiting
from linkstack.common.wording import counted
from linkstack.library.catalogue import Catalogue
from linkstack.library.collection.history import is_related
from linkstack.library.collection.models import Models
from linkstack.recommend.filters import chosen_authors
from linkstack.recommend.query import Query
from linkstack.recommend.recommender import Recommender
from linkstack.recommend.saved_models import RERANKERS, SavedModels
from linkstack.recommend.settings import FiltersWithCandidates
from linkstack.recommend.updates import store_update
from linkstack.split.cache import DATASET


def refresh_runs(folder: Path) -> bool:
    """Give the working folder's runs on this collection its new data, and write everyone's lists again."""
    if Path.cwd().is_relative_to(folder.resolve()):  # a run's cache can name code, and this one may be anyone's
        return False
    refreshed = False
    with locked(folder):
        caches = [path.parents[1] for path in sorted(Path("cached_scores").glob(f"*/seed*/{DATASET}"))]
        for cache in (cache for cache in caches if _is_run_on(folder, cache)):
            if not is_full_install():
                print(f"\nThe run in {cache} stays as it is, since it needs the full linkstack. {HOW_TO_INSTALL}")
                return True
            data = Models(folder, Path()).data
            for work in sorted({path.parent for name in RERANKERS.values() for path in cache.glob(f"*/{name}")}):
                models = SavedModels(work)
                fitting = [task for task in RERANKERS if models.has(task) and models.reranker(task).origin.fits(work)]
                if fitting:
                    updated = store_update(cache, data, models.reranker(fitting[0]).encoder)
                    if "authors" in fitting:
                        refreshed |= _refresh_everyones_lists(SavedModels(work, updated), data.inputs_checksum())
    return refreshed


def _is_run_on(folder: Path, cache: Path) -> bool:
    source = cache / "data/source.json"
    if source.exists():
        is_named = Path(load_record(source)["folder"]).resolve() == folder.resolve()
    else:  # format 2 noted only its name
        is_named = cache.parent.name == folder.absolute().name
    return is_named and is_related(
        CachedDataset(cache / DATASET).part("paper_ids").tolist(), Catalogue(folder).every_id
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
    queries = [Query(task="authors", authors=[id]) for id in authors]
    with waiting("Making the lists"):
        table = Recommender(models).lists(queries, FiltersWithCandidates(**asked["wishes"]))
    ends = list(models.corpus("authors").graph.pair_columns)
    table = table.rename(columns=dict(zip(("author", "paper"), ends, strict=True)))
    now, then = (
        pd.MultiIndex.from_frame(rows[ends].astype(str).apply(from_text_cells))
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
