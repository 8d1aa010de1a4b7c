"""Train a collection's models, by running the workflow in a folder within it. The old ones serve until it is done."""

import json
import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from linkstack.common.components.sources import own_folder
from linkstack.common.errors import InputError
from linkstack.common.machine import require_posix
from linkstack.common.store.files import load_record
from linkstack.common.store.signatures import signature
from linkstack.common.store.transactions import STATE, TRAINING, file_lock, is_read_only, locked
from linkstack.library.collection.models import Backtests, Models
from linkstack.library.collection.places import identity_of
from linkstack.recommend.saved_models import RERANKERS

log = logging.getLogger(__name__)


def prepare(models: Models, with_console: bool = False) -> None:
    """Train them, unless a query can be answered as they are."""
    _train(models, models.are_ready, with_console, with_backtests=False)


def retrain(models: Models) -> bool:
    """Learn from all that the collection now holds, and return whether there was anything new to learn from."""

    def is_done() -> bool:
        return models.know_all_the_data() and (models.engine == "workflow" or bool(models.backtests))

    return _train(models, is_done, with_console=True, with_backtests=models.is_imported)


def _train(models: Models, is_done: Callable[[], bool], with_console: bool, with_backtests: bool) -> bool:
    if is_done():
        return False
    folder = models.folder
    models.plan.check()
    require_posix()
    if is_read_only(folder):
        raise InputError(f"{folder} needs training, and is read-only. Ask a copy of it.")
    with file_lock(folder / STATE / "training.lock", f"the training of {folder}") as lock:
        if is_done():
            return False
        with locked(folder):
            settings, inputs = models.made_with(), models.data.inputs_checksum()
        if with_console:
            log.warning(f"Learning from {folder}, which may take minutes.")
        if (run := _run_workflow(models, ["rerankers"], lock, with_console)).returncode:
            raise InputError(f"the training of {folder} failed, and has changed nothing.\n{run.stderr or ''}".strip())
        backtests = _backtests(models, lock) if with_backtests else None
        models.publish(folder / TRAINING / models.plan.work, settings, inputs, backtests)
        shutil.rmtree(folder / TRAINING)
    return True


def _backtests(models: Models, lock: int) -> Backtests:
    """There are none if their run fails, as when only the last period has links to learn from."""
    paths = {task: f"{models.plan.work}/{name.replace('reranker', 'backtest')}" for task, name in RERANKERS.items()}
    log.warning("Comparing the trained models with the built-in one.")
    if _run_workflow(models, list(paths.values()), lock, with_console=True).returncode:
        return {}
    return {task: load_record(models.folder / TRAINING / path) for task, path in paths.items()}


def _run_workflow(
    models: Models, targets: Sequence[str], lock: int, with_console: bool
) -> subprocess.CompletedProcess[str]:
    """Its cache stays if it fails or is killed, so that the next attempt goes on from there."""
    work = _own_training_folder(models.folder)
    config = models.config | {"data": os.path.relpath(models.folder, work)}
    (work / "settings.json").write_text(json.dumps(config, default=str))
    modules = {own_folder(type(component).__module__) for component in models.plan.registry.own}
    search_path = [*filter(None, [os.environ.get("PYTHONPATH")]), *sorted(map(str, filter(None, modules)))]
    return subprocess.run(
        [sys.executable, "-m", "linkstack", "run", *targets, "--configfile", "settings.json"],
        cwd=work,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(search_path), "PYTHONSAFEPATH": "1"},
        capture_output=not with_console,
        text=True,
        pass_fds=[lock],  # if this process is killed, the lock lasts as long as the run
    )


def _own_training_folder(folder: Path) -> Path:
    """Snakemake runs much of what it finds in its folder, so only what this user's own training left may stay."""
    work, owner = folder / TRAINING, signature("training", identity_of(folder)).encode()
    if work.is_dir() and not ((work / "owner").is_file() and (work / "owner").read_bytes() == owner):
        shutil.rmtree(work)
    work.mkdir(exist_ok=True)
    (work / "owner").write_bytes(owner)
    return work
