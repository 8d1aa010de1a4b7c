"""`linkstack update`: add works to a data folder, and refresh its lists with the models that are trained."""

import shutil
from pathlib import Path

import pandas as pd

from linkstack.bibliography.folder import is_imported
from linkstack.bibliography.merging import merged
from linkstack.bibliography.reading import Reading
from linkstack.bibliography.shelf import Shelf
from linkstack.commands.history import History
from linkstack.commands.importing import write_and_tell
from linkstack.commands.project import Project
from linkstack.commands.question import answer
from linkstack.core.errors import InputError
from linkstack.core.settings import TextSettings
from linkstack.core.store.files import load_record
from linkstack.core.store.spreadsheets import from_text_cells, write_for_spreadsheets
from linkstack.papers.data.dataset import save_dataset
from linkstack.papers.data.inputs import read_dataset
from linkstack.papers.graph.queries import Queries
from linkstack.papers.recommend.settings import Wishes
from linkstack.papers.recommend.trained import RERANKERS, UPDATED, TrainedLists, mark_as_updated
from linkstack.papers.recommend.wishes import chosen_authors
from linkstack.papers.snapshots.cache import DATASET


def update(folder: Path, sources: list[Path]) -> None:
    """Merge the works in `sources` into an imported folder. Then say what is new on each list that was made from it."""
    if not is_imported(folder):
        raise InputError(
            f"{folder} was not written by `linkstack import`. Name the data folder first, then the new files."
        )
    before, reading = Project(folder).data_mark, Reading()
    works, records = merged(reading.works([folder, *sources]))
    if records == reading.files[folder]:
        raise InputError("\n".join(["no works were found to add.", *reading.skipped]))
    write_and_tell(folder, works, records, reading)
    print(f"New works: {len(works) - reading.files[folder]:,}.", flush=True)

    project = Project(folder)
    if not (runs := {work: TrainedLists(work) for work in project.runs()}):
        print("No models were trained for it in this folder, so there is no list to refresh.")
    elif project.data_mark == before:
        print("Nothing changed, so the lists stay as they are.")
    else:
        for trained in {work.parent: trained for work, trained in runs.items()}.values():
            _store_dataset(project, trained)
        for work in runs:
            project.mark_as_current(work, keep_settings=True)
        if project.work in runs:
            _refresh_questions(project, runs[project.work])
        for trained in runs.values():
            _refresh_everyones_lists(trained)


def _store_dataset(project: Project, trained: TrainedLists) -> None:
    """Beside the dataset that the models learned from, with vectors of the same kind."""
    plan, cache = project.plan, trained.work.parent
    encoder = trained.reranker(next(filter(trained.has, RERANKERS))).encoder
    text = encoder or TextSettings(dim=load_record(cache / DATASET)["vector_dims"] or 1)
    inputs = {role: paths[0] for role, paths in plan.inputs.items() if paths}
    dataset = read_dataset(inputs, plan.settings.files, False, text, plan.settings.device)
    shutil.rmtree(cache / UPDATED, ignore_errors=True)
    save_dataset(cache / UPDATED / DATASET, dataset)
    mark_as_updated(cache)


def _refresh_questions(project: Project, trained: TrainedLists) -> None:
    shelf = Shelf(project.plan.folder)
    for history in History.latest(project):
        question = history.question
        try:
            listed = history.marked(answer(question, shelf, trained.maker(question.task)).listed)
        except InputError as error:
            print(f"\n{question.heading(shelf)}: not refreshed, since {error}")
            continue
        new = [entry for entry in listed.entries if entry.is_new]
        print(f"\n{listed.heading}: {len(new) or 'nothing'} new")
        print("".join(f"  {entry.work.date[:4]:4}  {entry.label}\n" for entry in new), end="")
        for path, untouched in history.files().items():
            if untouched:
                history.write(path, listed)
            print(f"  Wrote {path}" if untouched else f"  Left {path} alone, since it has changed", flush=True)


def _refresh_everyones_lists(trained: TrainedLists) -> None:
    """The file of the target `recommend`, if there is one, with a further column `new`."""
    note = trained.work / "lists/wishes.json"
    if not (note.exists() and trained.has("authors") and (path := Path((asked := load_record(note))["path"])).exists()):
        return
    maker, earlier = trained.maker("authors"), pd.read_csv(path, dtype=str, keep_default_na=False)
    graph, authors = maker.collection.graph, chosen_authors(maker.collection, asked["authors"])
    print(f"\nRefreshing the lists of {len(authors):,} authors.", flush=True)
    owners = pd.Series(graph.author_ids[authors], name="author")
    table = maker.table(Queries.of_authors(graph, authors), Wishes(**asked["wishes"]), owners)
    now, then = (
        pd.MultiIndex.from_frame(rows[["author", "paper"]].astype(str).apply(from_text_cells))
        for rows in (table, earlier)
    )
    table["new"] = pd.Series(~now.isin(then)).map({True: "yes", False: ""})
    write_for_spreadsheets(path, table)
    print(f"Wrote {path}. Its column `new` marks {(table['new'] != '').sum():,} of its {len(table):,} rows.")
