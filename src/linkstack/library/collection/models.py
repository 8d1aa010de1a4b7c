"""A collection's models: which settings they follow, whether they are current, and their training."""

import json
import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from linkstack.common.components.sources import own_folder
from linkstack.common.errors import InputError
from linkstack.common.settings import overlay
from linkstack.common.store.files import load_record, save_record
from linkstack.common.store.signatures import signature
from linkstack.common.store.transactions import STATE, TRAINING, file_lock, is_read_only, locked, transaction
from linkstack.embeddings.interface import Embedding
from linkstack.library.collection.built_in import open_built_in
from linkstack.library.collection.database import fact
from linkstack.library.collection.opening import database, require_inside, takes_updates
from linkstack.library.collection.places import identity_of
from linkstack.library.collection.records import MODELS
from linkstack.library.collection.settings import Project, asks_for_own_models, made_with, plan_for
from linkstack.recommend.built_in import BuiltInModel
from linkstack.recommend.rerank.reranker import Reranker
from linkstack.recommend.saved_models import RERANKERS, SavedModels
from linkstack.recommend.updates import store_update
from linkstack.workflow.folder_settings import leads_outside

log = logging.getLogger(__name__)
TRAINED, LISTS = MODELS / "trained.json", MODELS / "lists"


class Models:
    """The models of one data folder, as it is now."""

    def __init__(self, folder: Path, here: Path | None = None, follow_here: bool = False) -> None:
        """A command gives its working folder as `here`. See `Project.choose` for when its config.yaml applies."""
        if not folder.is_dir():
            raise InputError(f"{folder} is no folder. `linkstack import FILE DATA` makes a data folder from an export.")
        self.folder, self.is_imported = folder, takes_updates(folder)
        with self._undamaged():
            stored = None if follow_here else self._record().get("project")
            self.project = Project.choose(folder, stored, here)
        self.plan = plan_for(folder, self.project, self.is_imported)
        if self.is_imported and "files" not in self.project.config:
            require_inside(folder, (path for paths in self.plan.inputs.values() for path in paths))

    @property
    def need_the_workflow(self) -> bool:
        """The built-in model serves an imported collection, unless its settings ask for other models."""
        return not self.is_imported or asks_for_own_models(self.plan)

    def are_ready(self) -> bool:
        """Whether a query can be answered with no training."""
        return not self.need_the_workflow or self.are_current()

    def prepare(self, with_console: bool = False) -> None:
        """Train them, unless they are ready."""
        if self.need_the_workflow:
            self.train(with_console=with_console)

    def open(self, inputs: str) -> SavedModels | BuiltInModel:
        """The workflow's if they are current, and else the built-in one. `inputs` is the checksum of the tables."""
        if not self.are_current():
            return open_built_in(self.folder, self.plan, inputs)
        with self._undamaged():
            for name in RERANKERS.values():
                self._require_own_parts(self.folder / LISTS / name)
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
            # A link stays one, so that it is refused and not followed.
            copy_folder = partial(shutil.copytree, symlinks=True, ignore=shutil.ignore_patterns("source.json"))
            copy_folder(work.parent / "data", staged / MODELS / "data")
            (staged / LISTS).mkdir()
            for name in RERANKERS.values():
                shutil.copy(work / name, staged / LISTS, follow_symlinks=False)
            if (work / "embeddings/all").exists():
                copy_folder(work / "embeddings/all", staged / LISTS / "embeddings/all")
            record = {"made_with": settings or self._made_with(), "inputs": inputs}
            save_record(staged / TRAINED, record | {"project": self.project.to_record(self.folder, self.plan)})

    def remember_project(self) -> None:
        """Follow this project's settings from now on."""
        with locked(self.folder):
            project = self.project.to_record(self.folder, self.plan)
            save_record(self.folder / TRAINED, self._record() | {"project": project})

    def _require_own_parts(self, path: Path) -> None:
        """A model may come from anyone, so it can use no file or sentence model that the settings do not name."""
        reranker = Reranker.load(path, in_a_run=False)
        origin, planned = reranker.origin, [each for each in self.plan.registry.own if isinstance(each, Embedding)]
        files = [{file for each in some for file in each.files("all")} for some in (reranker.runs.values(), planned)]
        if (
            any(map(leads_outside, [origin.split_name, *origin.embeddings, *origin.split["files"].values()]))
            or not (files[0] <= files[1] and origin.code.keys() <= sys.modules.keys())
            or reranker.encoder not in (None, self.plan.settings.text)
        ):
            raise InputError(f"{path} names a file or a model that the settings do not. {self._start_afresh}")

    @contextmanager
    def _undamaged(self) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, AttributeError):
            raise InputError(f"a file in {self.folder / MODELS} is damaged. {self._start_afresh}") from None

    @property
    def _start_afresh(self) -> str:
        return f"Delete {self.folder / MODELS}, which holds only what can be trained again."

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

    def _own_training_folder(self) -> Path:
        """Snakemake runs much of what it finds in its folder, so only what this user's own training left may stay."""
        work, owner = self.folder / TRAINING, signature("training", identity_of(self.folder)).encode()
        if work.is_dir() and not ((work / "owner").is_file() and (work / "owner").read_bytes() == owner):
            shutil.rmtree(work)
        work.mkdir(exist_ok=True)
        (work / "owner").write_bytes(owner)
        return work

    def _run_workflow(self, lock: int, with_console: bool) -> None:
        """Its cache stays if it fails or is killed, so that the next attempt goes on from there."""
        work = self._own_training_folder()
        config = self.project.config_for(self.folder, self.is_imported) | {"data": os.path.relpath(self.folder, work)}
        (work / "settings.json").write_text(json.dumps(config, default=str))
        modules = {own_folder(type(component).__module__) for component in self.plan.registry.own}
        search_path = [*filter(None, [os.environ.get("PYTHONPATH")]), *sorted(map(str, filter(None, modules)))]
        if with_console:
            log.warning(f"Learning from {self.folder}. Later queries will take seconds.")
        done = subprocess.run(
            [sys.executable, "-m", "linkstack", "run", "rerankers", "--configfile", "settings.json"],
            cwd=work,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(search_path), "PYTHONSAFEPATH": "1"},
            capture_output=not with_console,
            text=True,
            pass_fds=[lock],  # if this process is killed, the lock lasts as long as the run
        )
        if done.returncode:
            raise InputError(f"the training of {self.folder} failed.\n{done.stderr or ''}".strip())
