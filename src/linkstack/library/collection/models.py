"""A collection's models: which engine makes each kind of list, and whether the trained ones are current."""

import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from linkstack.common.errors import InputError
from linkstack.common.machine import HOW_TO_INSTALL, is_full_install, require_full_install
from linkstack.common.settings import overlay
from linkstack.common.store.files import load_versioned, save_record
from linkstack.common.store.transactions import locked, steady, transaction
from linkstack.embeddings.interface import Embedding
from linkstack.library.collection.built_in import open_built_in
from linkstack.library.collection.database import MODELS, fact
from linkstack.library.collection.opening import database, require_inside, takes_updates
from linkstack.library.collection.settings import Project, made_with, unread_settings
from linkstack.migrations.format3_models import upgraded_note
from linkstack.recommend.built_in import BuiltInModel
from linkstack.recommend.query import Task
from linkstack.recommend.rerank.reranker import Reranker
from linkstack.recommend.saved_models import RERANKERS, MixedModels, SavedModels
from linkstack.recommend.updates import store_update
from linkstack.workflow.data_folder import DataFolder, Engine
from linkstack.workflow.folder_settings import leads_outside

if TYPE_CHECKING:
    from linkstack.workflow.plan import Plan

TRAINED, LISTS = MODELS / "trained.json", MODELS / "lists"
Backtests = Mapping[Task, Mapping[str, Any]]  # as the rule `backtest` writes them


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
        self.config = self.project.config_for(folder, self.is_imported)
        self.data = DataFolder(self.config, self.project.folders)
        if self.is_imported and "files" not in self.project.config:
            require_inside(folder, (path for paths in self.data.inputs.values() for path in paths))

    @property
    def engine(self) -> Engine:
        """The config's. A folder that no import wrote may lack the works that the built-in model goes by."""
        return "workflow" if self.data.settings.engine == "auto" and not self.is_imported else self.data.settings.engine

    @cached_property
    def plan(self) -> "Plan":
        """That of the run which trains them. It loads every component, so a built-in list does without it."""
        require_full_install(f"the workflow's models for {self.folder}")
        from linkstack.workflow.plan import Plan

        return Plan(self.config, self.project.folders)

    @property
    def files_read(self) -> list[Path]:
        """The user's files that the data folder holds, or that the filters of lists name."""
        sections = (self.data.given.get(name) for name in ("recommend", "suggest"))
        named = (value for section in sections if isinstance(section, dict) for value in section.values())
        filters = [Path(name).expanduser() for name in named if isinstance(name, str)]
        return [*(path for paths in self.data.inputs.values() for path in paths), *filters]

    @property
    def backtests(self) -> Backtests:
        """Those of the last training, if it made any."""
        return self._record().get("backtests") or {}

    def trained_tasks(self) -> list[Task]:
        """The kinds of list that the workflow's models make. The built-in model makes the others."""
        if self.engine == "workflow":
            return list(RERANKERS)
        kept = self._kept_tasks()
        return kept if kept and is_full_install() and self.are_current() else []

    def warnings(self) -> list[str]:
        """A sentence for each thing that the user has set or trained, and that has no effect on the lists."""
        trained, lines = self.trained_tasks(), []
        if self._kept_tasks() and not trained:
            why = "Its settings have changed since. Run `linkstack train` on it."
            why = why if is_full_install() else f"They need the full linkstack. {HOW_TO_INSTALL}"
            lines.append(f"the built-in model serves in place of the models that {self.folder} has trained. {why}")
        if not (trained or self.data.inputs["citations"]):
            lines.append(
                f"{self.folder} has no citations between papers, which the built-in model goes by. To learn from its "
                "links alone, set `engine: workflow`."
            )
        return lines + unread_settings(self.data, by_built_in=len(trained) < len(RERANKERS))

    def are_ready(self) -> bool:
        """Whether a query can be answered with no training."""
        return self.engine != "workflow" or self.are_current()

    def are_current(self) -> bool:
        """Whether the workflow made some with today's settings and components, from this import or these very files."""
        if (stored := self._record().get("made_with")) is None:
            return False
        return overlay(today := self.made_with(), stored) == today  # a later release may know more settings

    def know_all_the_data(self) -> bool:
        """Whether they also learned from the tables as they are."""
        return self.are_current() and self._record()["inputs"] == self.data.inputs_checksum()

    def made_with(self) -> dict[str, Any]:
        """All that a training would now depend on."""
        if not self.is_imported:  # nothing says how such a folder's files are related to earlier ones
            return made_with(self.plan, self.data.inputs_checksum())
        with database(self.folder) as connection:
            return made_with(self.plan, fact(connection, "origin"))

    def open(self, inputs: str) -> SavedModels | BuiltInModel:
        """Those that serve, on the tables as they are, whose checksum is `inputs`."""
        if not (tasks := self.trained_tasks()):
            return open_built_in(self.data, inputs)
        with self._undamaged():
            for name in RERANKERS.values():
                self._require_own_parts(self.folder / LISTS / name)
        trained = SavedModels(self.folder / LISTS, self._newer_data(inputs), in_a_run=False)
        trained.open_all()
        return (
            trained if len(tasks) == len(RERANKERS) else MixedModels(open_built_in(self.data, inputs), trained, tasks)
        )

    def publish(self, work: Path, settings: dict[str, Any], inputs: str, backtests: Backtests | None = None) -> None:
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
            record = {"made_with": settings, "inputs": inputs, "backtests": backtests}
            save_record(staged / TRAINED, record | {"project": self.project.to_record(self.folder)})

    def remember_project(self) -> None:
        """Follow this project's settings from now on."""
        with locked(self.folder):
            save_record(self.folder / TRAINED, self._record() | {"project": self.project.to_record(self.folder)})

    def _kept_tasks(self) -> list[Task]:
        """With `engine: auto`, those whose backtest the trained models won. All, if they were trained without one."""
        if self.engine != "auto" or "made_with" not in (record := self._record()):
            return []
        if (backtests := record.get("backtests")) is None:
            return list(RERANKERS)
        with self._undamaged():
            return [task for task in RERANKERS if task in backtests and backtests[task]["workflow_wins"]]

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
        return store_update(self.folder / MODELS, self.data, encoder)

    def _record(self) -> dict[str, Any]:
        with steady(self.folder):
            if not (self.folder / TRAINED).exists():
                return {}
            version, record = load_versioned(self.folder / TRAINED)
        with self._undamaged():
            return upgraded_note(record) if version <= 3 else record
