"""The settings of a collection's models. They come from one folder's config.yaml, wherever the collection is asked."""

import json
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from pydantic import TypeAdapter

from linkstack.common.components.sources import own_source_hash
from linkstack.common.errors import InputError
from linkstack.common.read.configs import read_yaml
from linkstack.common.settings import OneOrMore, overlay
from linkstack.common.store.files import checksum, relative_path
from linkstack.common.store.signatures import signature
from linkstack.data.files import ATTRIBUTE_ROLES, TEST_ROLES
from linkstack.embeddings.interface import Embedding
from linkstack.recommend.settings import Filters
from linkstack.workflow.base_plan import COMPANIONS
from linkstack.workflow.data_folder import DataFolder
from linkstack.workflow.folder_settings import keys_that_reach_outside, require_only_data
from linkstack.workflow.presets import DEFAULT_PRESET, PRESETS, read_preset

if TYPE_CHECKING:
    from linkstack.workflow.plan import Plan

CONFIG = "config.yaml"
PRESET = "fast"  # a collection's, unless its config names another
READ_BY_BOTH_ENGINES = ("engine", "data", "name", "ids", "files")
# These are about scoring pairs, so nobody expects a list to follow them.
MAIN_JOB_KEYS = ("metric", "graph", "blocks", "ranks", "cascade", "known_first", "folds", "stacker", "skipped_by")
STARTER_VALUES = [("preset", PRESET), ("preset", DEFAULT_PRESET), ("seed", 202), ("device", "auto")]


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

    @property
    def folders(self) -> list[Path]:
        """Those in which to look for the user's components and preset."""
        return [self.folder] if self.folder else []

    def config_for(self, collection: Path, is_imported: bool) -> dict[str, Any]:
        """A config for the workflow, which means the same in any working folder."""
        config = {key: part if key == "files" else self._anchored(key, part) for key, part in self.config.items()}
        facts = {"ids": "text"} if is_imported else {}
        return {"preset": PRESET, **config, "data": str(collection.absolute()), "name": "collection", **facts}

    def to_record(self, collection: Path) -> dict[str, Any]:
        """What `choose` takes as `stored`. A preset of the user's own is spelled out, since it may not come along."""
        config = self.config
        if (
            self.folder
            and (preset := read_preset(config.get("preset", PRESET), self.folders)).files[0].parent != PRESETS
        ):
            listed = (
                TypeAdapter(OneOrMore).validate_python(each.get("components")) for each in (preset.settings, config)
            )
            components = [path for paths in listed for path in paths]
            config = overlay(preset.settings, config) | {"preset": PRESET, "components": components}
        record = {
            "folder": self.folder and str(self.folder),
            "from_collection": self.folder and relative_path(self.folder, collection.resolve()),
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


def unread_settings(data: DataFolder, by_built_in: bool) -> list[str]:
    """Sentences that name what is set and has no effect. `by_built_in` says whether that model makes any list."""
    keys = [
        f"{name}.{key}" if key else name
        for name, value in data.given.items()
        if name not in (*READ_BY_BOTH_ENGINES, *MAIN_JOB_KEYS) and (name, value) not in STARTER_VALUES
        for key in (value if isinstance(value, Mapping) else [""])
    ]
    for_targets = {
        f"{name}.{key}" for name in ("recommend", "suggest") for key in (*Filters.model_fields, "authors", "among")
    }
    filters = [key for key in keys if key in for_targets]
    others = [*(key for key in keys if key not in for_targets), *(path.name for path in data.inputs["vectors"])]
    meant = {key: close[0] for key in others if (close := get_close_matches(key, READ_BY_BOTH_ENGINES, cutoff=0.8))}
    lines = [f"{CONFIG} has no key {key}. Did you mean {known}?" for key, known in meant.items()]
    if (others := [key for key in others if key not in meant]) and by_built_in:
        lines.append(
            f"the built-in model does not read {', '.join(others)}. To have the workflow's models make every list, "
            f"set `engine: workflow` in {CONFIG}, and run `linkstack train`."
        )
    if filters:
        lines.append(
            f"only the targets of `linkstack run` read {', '.join(filters)}. Give a single list its filters as "
            "options, such as --k and --since."
        )
    return lines


def made_with(plan: "Plan", data: str | None) -> dict[str, Any]:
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
            task: list_pipeline.method.plain() | {"views": plan.splits.for_lists(task)}
            for task, list_pipeline in list_pipelines.items()
        },
        "components": sorted(components),
        "settings": {name: each.settings.model_dump(mode="json") for name, each in components.items()},
        "own_code": [own_source_hash(type(each).__module__) for each in components.values() if not each.is_built_in],
        "own_files": [checksum(path) for path in files if path.is_file()],
    }
    return json.loads(json.dumps(found))
