"""A collection's own part of the built-in model: its tables as arrays, and any weights that were tuned to it."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from linkstack.common.errors import InputError
from linkstack.common.store.files import load_record, save_record
from linkstack.common.store.transactions import STATE, is_read_only, locked, transaction
from linkstack.library.collection.database import fact
from linkstack.library.collection.opening import database
from linkstack.library.collection.records import MODELS
from linkstack.recommend.built_in import BuiltInModel
from linkstack.recommend.query import Task
from linkstack.recommend.updates import store_dataset
from linkstack.stackers.interface import Fitted
from linkstack.workflow.plan import Plan

if TYPE_CHECKING:
    from linkstack.recommend.rerank.tuning import Backtest

log = logging.getLogger(__name__)
INDEX, TUNED = Path(STATE, "index"), MODELS / "tuned.json"


def open_built_in(folder: Path, plan: Plan, inputs: str) -> BuiltInModel:
    """On the tables as they are, whose checksum is `inputs`. The arrays are made again if those have changed."""
    with locked(folder), TemporaryDirectory() as scratch:
        index = folder / INDEX
        if not ((index / "index.json").exists() and load_record(index / "index.json")["inputs"] == inputs):
            index = Path(scratch) if is_read_only(folder) else index
            (index / "index.json").unlink(missing_ok=True)  # first out and last in, since it vouches for the rest
            store_dataset(index, plan, None)
            save_record(index / "index.json", {"inputs": inputs})
        tuned = load_record(folder / TUNED) if (folder / TUNED).exists() else {"tasks": []}
        return BuiltInModel(index, {task: Fitted.from_record(tuned["weights"]) for task in tuned["tasks"]})


def tune_built_in(folder: Path, plan: Plan) -> "dict[Task, Backtest] | None":
    """Store what the collection's past teaches, in place of other models. Return nothing if that is done already."""
    from linkstack.recommend.rerank.tuning import tune

    if is_read_only(folder):
        raise InputError(f"{folder} is read-only. Train a copy of it.")
    with database(folder) as connection:
        inputs, origin = plan.inputs_checksum(), fact(connection, "origin")
        if (folder / TUNED).exists() and load_record(folder / TUNED)["inputs"] == inputs:
            return None
        graph = open_built_in(folder, plan, inputs).corpus("drafts").graph
    log.warning(f"Learning from {folder}.")
    weights, backtests = tune(graph, plan.settings.seed)
    tasks = [task for task, backtest in backtests.items() if backtest.favours_tuning]
    with database(folder) as connection, transaction(folder) as staged:
        if fact(connection, "origin") != origin:
            raise InputError(f"{folder} was replaced during the training. Try again.")
        save_record(staged / TUNED, {"inputs": inputs, "tasks": tasks, "weights": weights and weights.to_record()})
    return backtests
