"""A collection's models: which settings they follow, whether they are current, and their training."""

import json
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from linkstack.collection.built_in import open_built_in
from linkstack.collection.database import database, fact
from linkstack.collection.records import MODELS, takes_updates
from linkstack.collection.settings import Project, asks_for_own_models, made_with, plan_for
from linkstack.core.errors import InputError
from linkstack.core.settings import overlay
from linkstack.core.store.files import load_record, save_record
from linkstack.core.store.transactions import STATE, file_lock, is_read_only, locked, transaction
from linkstack.core.workflow.sources import own_folder
from linkstack.papers.recommend.built_in import BuiltInModel
from linkstack.papers.recommend.reranker import Reranker
from linkstack.papers.recommend.saved_models import RERANKERS, SavedModels
from linkstack.papers.recommend.updates import store_update

log = logging.getLogger(__name__)
TRAINED, LISTS, TRAINING = MODELS / "trained.json", MODELS / "lists", Path(STATE, "training")


class Models:
    """The models of one data folder, as it is now."""

    def __init__(self, folder: Path, here: Path | None = None, follow_here: bool = False) -> None:
        """A command gives its working folder as `here`. See `Project.choose` for when its config.yaml applies."""
        if not folder.is_dir():
            raise InputError(f"{folder} is no folder. `linkstack import FILE DATA` makes a data folder from an export.")
        self.folder, self.is_imported = folder, takes_updates(folder)
        stored = self._record().get("project")
        self.project = Project.choose(folder, None if follow_here else stored, here)
        self.plan = plan_for(folder, self.project, self.is_imported)

    @property
    def need_the_workflow(self) -> bool:
        """The built-in model serves an imported collection, unless its settings ask for other models."""
        return not self.is_imported or asks_for_own_models(self.plan)

    def are_ready(self) -> bool:
        """Whether a question can be answered with no training."""
        return not self.need_the_workflow or self.are_current()

    def prepare(self, with_console: bool = False) -> None:
        """Train them, unless they are ready."""
        if self.need_the_workflow:
            self.train(with_console=with_console)

    def open(self, inputs: str) -> SavedModels | BuiltInModel:
        """The workflow's if they are current, and else the built-in one. `inputs` is the checksum of the tables."""
        if not self.are_current():
            return open_built_in(self.folder, self.plan, inputs)
        models = SavedModels(self.folder / LISTS, self._newer_data(inputs), in_a_run=False)
        models.open_all()
        return models

    def are_current(self) -> bool:
        """Whether the workflow made some with today's settings and components, from this import or these very files."""
        if (stored := self._record().get("made_with")) is None:
            return False
        return overlay(today := self._made_with(), stored) == today  # a later release may know more settings

    def know_all_the_data(self) -> bool:
        """Whether they also learned from the tables as they are."""
        return self.are_current() and self._record()["inputs"] == self.plan.inputs_checksum()

    def train(self, on_all_the_data: bool = False, with_console: bool = False) -> bool:
        """Run the workflow, unless there is no need. Return whether it ran. The old models serve until it is done."""
        is_done = self.know_all_the_data if on_all_the_data else self.are_current
        if is_done():
            return False
        self.plan.check()
        if is_read_only(self.folder):
            raise InputError(f"{self.folder} needs training, and is read-only. Ask a copy of it.")
        with file_lock(self.folder / STATE / "training.lock", f"the training of {self.folder}") as lock:
            if is_done():
                return False
            with locked(self.folder):
                settings, inputs = self._made_with(), self.plan.inputs_checksum()
            self._run_workflow(lock, with_console)
            self.publish(self.folder / TRAINING / self.plan.work, settings, inputs)
            shutil.rmtree(self.folder / TRAINING)
        return True

    def publish(self, work: Path, settings: dict[str, Any] | None = None, inputs: str = "") -> None:
        """Make the rerankers in a run's cache the collection's own, with the data and the embeddings that they need."""
        with transaction(self.folder) as staged:
            shutil.copytree(
                work.parent / "data", staged / MODELS / "data", ignore=shutil.ignore_patterns("source.json")
            )
            (staged / LISTS).mkdir()
            for name in RERANKERS.values():
                shutil.copy(work / name, staged / LISTS)
            if (work / "embeddings/all").exists():
                shutil.copytree(work / "embeddings/all", staged / LISTS / "embeddings/all")
            record = {"made_with": settings or self._made_with(), "inputs": inputs}
            save_record(staged / TRAINED, record | {"project": self.project.to_record(self.folder, self.plan)})

    def remember_project(self) -> None:
        """Follow this project's settings from now on."""
        with locked(self.folder):
            project = self.project.to_record(self.folder, self.plan)
            save_record(self.folder / TRAINED, self._record() | {"project": project})

    def _newer_data(self, inputs: str) -> Path | None:
        """The folder of a dataset of the tables as they are now, unless the models learned from just those."""
        if self._record()["inputs"] == inputs:
            return None
        encoder = Reranker.load(self.folder / LISTS / RERANKERS["drafts"], in_a_run=False).encoder
        return store_update(self.folder / MODELS, self.plan, encoder)

    def _record(self) -> dict[str, Any]:
        if not (self.folder / STATE).is_dir():
            return {}
        with locked(self.folder):
            return load_record(self.folder / TRAINED) if (self.folder / TRAINED).exists() else {}

    def _made_with(self) -> dict[str, Any]:
        if not self.is_imported:  # nothing says how such a folder's files are related to earlier ones
            return made_with(self.plan, self.plan.inputs_checksum())
        with database(self.folder) as connection:
            return made_with(self.plan, fact(connection, "origin"))

    def _run_workflow(self, lock: int, with_console: bool) -> None:
        """Its cache stays if it fails or is killed, so that the next attempt goes on from there."""
        (work := self.folder / TRAINING).mkdir(exist_ok=True)
        config = self.project.config_for(self.folder, self.is_imported) | {"data": os.path.relpath(self.folder, work)}
        (work / "settings.json").write_text(json.dumps(config, default=str))
        modules = {own_folder(type(component).__module__) for component in self.plan.registry.own}
        search_path = [*filter(None, [os.environ.get("PYTHONPATH")]), *sorted(map(str, filter(None, modules)))]
        if with_console:
            log.warning(f"Learning from {self.folder}. Later questions will take seconds.")
        done = subprocess.run(
            [sys.executable, "-m", "linkstack", "run", "rerankers", "--configfile", "settings.json"],
            cwd=work,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(search_path)},
            capture_output=not with_console,
            text=True,
            pass_fds=[lock],  # if this process is killed, the lock lasts as long as the run
        )
        if done.returncode:
            raise InputError(f"the training of {self.folder} failed.\n{done.stderr or ''}".strip())
