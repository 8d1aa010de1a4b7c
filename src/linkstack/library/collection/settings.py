"""The settings of a collection's models. They come from one folder's config.yaml, wherever the collection is asked."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from linkstack.common.components.sources import own_source_hash
from linkstack.common.errors import InputError
from linkstack.common.read.configs import read_yaml
from linkstack.common.settings import TextSettings, overlay
from linkstack.common.store.files import checksum
from linkstack.common.store.signatures import signature
from linkstack.data.files import ATTRIBUTE_ROLES, TEST_ROLES
from linkstack.embeddings.interface import Embedding
from linkstack.recommend.settings import Method
from linkstack.split.holdouts import TimeSettings
from linkstack.stackers.ranker import RankerSettings
from linkstack.workflow.base_plan import COMPANIONS
from linkstack.workflow.folder_settings import keys_that_reach_outside, require_only_data
from linkstack.workflow.plan import Plan
from linkstack.workflow.presets import PRESETS, read_preset

CONFIG = "config.yaml"


class Project(NamedTuple):
    """The folder whose config.yaml a collection follows, and which holds any components and preset that it names."""

    folder: Path | None
    config: dict[str, Any]
    distrusted: str = ""  # a key for which the settings that the collection came with were set aside

    @classmethod
    def choose(cls, collection: Path, stored: Mapping[str, Any] | None, here: Path | None) -> Self:
        """The `stored` one, in which the collection was trained, or else the working folder `here`.

        If the collection has moved with its project, that is `here` too. If the project is out of reach, what its
        config.yaml said still holds.
        """
        if stored:
            beside = stored["from_collection"] and (collection / stored["from_collection"]).resolve()
            if not (here and here.resolve() == beside and (here / CONFIG).exists()):
                return cls._stored(collection, stored, beside, here)
        return cls.at(here)._outside(collection)

    @classmethod
    def _stored(cls, collection: Path, stored: Mapping[str, Any], beside: Path | None, here: Path | None) -> Self:
        """Settings that this user did not give are someone else's, and so only data."""
        if stored.get("signature") != _signed(stored):
            if not (key := next(keys_that_reach_outside(stored["config"]), None)):
                return cls(None, stored["config"])
            return cls.at(here)._outside(collection)._replace(distrusted=key)
        folder = stored["folder"] and Path(stored["folder"])
        if folder and (folder == beside or (stored["config"] and (folder / CONFIG).is_file())):
            return cls.at(folder)._outside(collection)
        return cls(folder, stored["config"])._outside(collection)

    def _outside(self, collection: Path) -> Self:
        """A folder within the collection is part of its data, even if the user works in it."""
        if not (self.folder and self.folder.is_relative_to(collection.resolve())):
            return self
        require_only_data(self.config, self.folder / CONFIG)
        return self._replace(folder=None)

    @classmethod
    def at(cls, folder: Path | None) -> Self:
        """What a folder's config.yaml says, if it has one."""
        if folder is None:
            return cls(None, {})
        config = ((folder / CONFIG).exists() and read_yaml(folder / CONFIG)) or {}
        if not isinstance(config, dict):
            raise InputError(f"{folder / CONFIG} must hold keys and their values")
        unused = "data", "name", "ratios", "drafts", "compare", *COMPANIONS
        return cls(folder.resolve(), {key: value for key, value in config.items() if key not in unused})

    def config_for(self, collection: Path, is_imported: bool) -> dict[str, Any]:
        """A config for the workflow, which means the same in any working folder."""
        config = {key: part if key == "files" else self._anchored(key, part) for key, part in self.config.items()}
        facts = {"ids": "text"} if is_imported else {}
        return {"preset": "fast", **config, "data": str(collection.absolute()), "name": "collection", **facts}

    def to_record(self, collection: Path, plan: Plan) -> dict[str, Any]:
        """What `choose` takes as `stored`. A preset of the user's own is spelled out, since it may not come along."""
        config = self.config
        if self.folder and not (PRESETS / f"{plan.settings.preset}.yaml").exists():
            spelled_out = overlay(read_preset(config["preset"], [self.folder]).settings, config)
            config = spelled_out | {"preset": "fast", "components": plan.settings.components}
        record = {
            "folder": self.folder and str(self.folder),
            "from_collection": self.folder and os.path.relpath(self.folder, collection.resolve()),
            "config": json.loads(json.dumps(config, default=str)),
        }
        return record | {"signature": _signed(record)}

    def _anchored(self, key: str, value: Any) -> Any:
        """A setting, with each path in it that starts at the project made absolute."""
        if isinstance(value, dict):
            return {name: self._anchored(name, part) for name, part in value.items()}
        if not (self.folder and isinstance(value, str) and 0 < len(value) < 255):
            return value
        path = Path(value)
        looks_like_one = bool(path.suffix) or len(path.parts) > 1 or key == "model"
        return (
            str(self.folder / path)
            if looks_like_one and path.parts and (self.folder / path.parts[0]).exists()
            else value
        )


def _signed(record: Mapping[str, Any]) -> str:
    return signature("project", [record[key] for key in ("folder", "from_collection", "config")])


def plan_for(collection: Path, project: Project, is_imported: bool) -> Plan:
    """The plan of the run that trains a collection."""
    return Plan(project.config_for(collection, is_imported), [project.folder] if project.folder else [])


def asks_for_own_models(plan: Plan) -> bool:
    """Whether a setting or an input is there that only the workflow's models would heed."""
    settings, method = plan.settings, set(Method.model_fields)
    return bool(
        plan.inputs["vectors"]
        or settings.recommend.model_dump(include=method, exclude_none=True)
        or settings.suggest.model_dump(include=method) != Method().model_dump()
        or (settings.text, settings.time, settings.split.unit) != (TextSettings(), TimeSettings(), "auto")
        or plan.pipeline.list_pipelines["drafts"].stacker.settings != RankerSettings()
    )


def made_with(plan: Plan, data: str | None) -> dict[str, Any]:
    """All that the models of lists depend on, as plain values, but for linkstack's own code. `data` names the data."""
    settings, list_pipelines = plan.settings, plan.pipeline.list_pipelines
    components = {
        f"{each.kind} {each.name}": each
        for list_pipeline in list_pipelines.values()
        for each in list_pipeline.components
    }
    files = [path for each in components.values() for path in each.named_files()]
    files += [path for each in components.values() if isinstance(each, Embedding) for path in each.files("all")]
    found = {
        "data": data,
        **settings.model_dump(mode="json", include={"seed", "ids", "text", "time"}),
        "files": settings.files.model_dump(
            exclude=TEST_ROLES | {role for role in ATTRIBUTE_ROLES if not plan.inputs[role]}
        ),
        "split": settings.split.model_dump(include={"unit", "held_out"}),
        "methods": {
            task: list_pipeline.method.plain() | {"views": plan.list_splits(task)}
            for task, list_pipeline in list_pipelines.items()
        },
        "components": sorted(components),
        "settings": {name: each.settings.model_dump(mode="json") for name, each in components.items()},
        "own_code": [own_source_hash(type(each).__module__) for each in components.values() if not each.is_built_in],
        "own_files": [checksum(path) for path in files if path.is_file()],
    }
    return json.loads(json.dumps(found))
