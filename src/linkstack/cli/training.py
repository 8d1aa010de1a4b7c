"""`linkstack train`: learn from all that a collection holds, with the current folder's settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linkstack.cli.refreshing import refresh_saved_lists
from linkstack.cli.showing import show_warnings
from linkstack.common.errors import InputError
from linkstack.common.store.transactions import is_read_only
from linkstack.common.wording import counted
from linkstack.library.collection.built_in import open_built_in
from linkstack.library.collection.models import Models
from linkstack.library.collection.training import retrain
from linkstack.migrations.format2_collection import adopt_earlier_state
from linkstack.recommend.query import Task
from linkstack.split.periods import FEWEST_LINKS

TITLES: dict[Task, str] = {"authors": "Authors", "readers": "Libraries", "drafts": "Drafts"}


def train(folder: Path) -> None:
    """Train the models, unless that would change nothing. From now on, the collection follows config.yaml here."""
    if is_read_only(folder):
        raise InputError(f"{folder} is read-only. Train a copy of it.")
    adopt_earlier_state(folder, Path())
    models = Models(folder, Path(), follow_here=True)
    learn_from_all(models)
    models.remember_project()
    show_warnings(models)
    refresh_saved_lists(folder, with_warnings=False)


def learn_from_all(models: Models) -> None:
    """Train them if the engine and the data allow it, and say which engine serves each kind of list."""
    folder = models.folder
    if models.engine == "built_in":
        print("Nothing is trained, since `engine` is built_in. Set it to auto to keep trained models where they win.")
        return
    if models.engine == "auto" and (links := _count_links(models)) < FEWEST_LINKS:
        print(
            f"{folder} has {counted(links, 'distinct link')} from authors to papers, and training needs "
            f"{FEWEST_LINKS}. The built-in model serves."
        )
        return
    if retrain(models):
        print(f"Trained {folder}.")
    else:
        print(f"{folder} is trained already, on this data and with these settings.")
    backtests, trained = models.backtests, models.trained_tasks()
    for task, figures in backtests.items():
        print(f"{TITLES[task]}: {_measured(figures)} The {'trained' if task in trained else 'built-in'} model serves.")
    if models.engine == "workflow" and backtests:
        print("With `engine: workflow`, the trained models serve whatever their figures.")
    elif models.engine == "auto" and not backtests:
        print("The models could not be compared, so the built-in one serves. `engine: workflow` would use the others.")
    elif models.engine == "auto":
        print("A trained model serves where its gain is more than the gain's standard error (±).")


def _count_links(models: Models) -> int:
    return open_built_in(models.data, models.data.inputs_checksum()).corpus("authors").graph.history.nnz


def _measured(figures: Mapping[str, Any]) -> str:
    lists = counted(figures["lists"], "held-out list")
    if "workflow" not in figures:
        return f"too little to judge by, with {lists}."
    built_in, trained = figures["built_in"], figures["workflow"]
    return (
        f"recall@{figures['k']} on {lists} is {built_in['recall']:.3f} ± {built_in['recall_error']:.3f} built in, and "
        f"{trained['recall']:.3f} ± {trained['recall_error']:.3f} trained "
        f"(gain {trained['recall'] - built_in['recall']:+.3f} ± {figures['gain_error']:.3f})."
    )
