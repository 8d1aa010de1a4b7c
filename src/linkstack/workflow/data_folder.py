"""A data folder's input files and the settings that say how to read them. No component is loaded to find these."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import xxhash
from pydantic import BeforeValidator, Field, StringConstraints

from linkstack.common.errors import InputError
from linkstack.common.settings import DEFAULT_DATA, ONE_KIND, GraphKind, RunSettings, overlay, validate
from linkstack.common.store.files import checksum
from linkstack.common.store.transactions import steady
from linkstack.data.conventions import conventional_settings
from linkstack.data.files import ATTRIBUTE_ROLES, TEST_ROLES, TWO_KIND_ROLES, Files, RelationFile, plain_or_zipped
from linkstack.data.terms import Terms
from linkstack.workflow.folder_settings import settings_beside
from linkstack.workflow.headers import event_column, terms_in
from linkstack.workflow.presets import preset_of

Engine = Literal["auto", "built_in", "workflow"]
VECTOR_FILES = ("feature.pkl", "feature.npy")
OWN_TABLES = ("validation", "sample", *ATTRIBUTE_ROLES)

Events = Annotated[
    list[str], BeforeValidator(lambda given: given if isinstance(given, list) else [] if given is None else [given])
]
RelationName = Annotated[str, StringConstraints(pattern=r"^[^\W\d]\w{0,39}$")]


class DataSettings(RunSettings):
    """The keys that are read whichever engine makes a collection's lists."""

    engine: Engine = "auto"  # auto: the built-in model, or the workflow's models where `linkstack train` kept them
    ids: Literal["integer", "text", "auto"] = "integer"  # `auto` is the default beside a train.csv
    graph: GraphKind | None = None  # None: bipartite, unless a train.csv's header leaves that open
    files: Files = Files()
    terms: Terms = Terms()
    target: Events = Field(default=[])  # the relation to predict, among the events of the links' table
    relations: dict[RelationName, RelationFile] = Field(default={})

    @property
    def graph_kind(self) -> GraphKind:
        """`graph`, or its default."""
        return self.graph or "bipartite"

    @property
    def integer_ids(self) -> bool | None:
        """None if the files are to decide."""
        return None if self.ids == "auto" else self.ids == "integer"


class DataFolder:
    """The folder that a config names as `data`. A preset of the user's own is looked for in `config_folders`."""

    def __init__(self, config: Mapping[str, Any], config_folders: Sequence[Path]) -> None:
        self.folder = Path(str(config.get("data", DEFAULT_DATA))).expanduser()
        with steady(self.folder):  # which finishes an update that was killed
            self.folder_settings = settings_beside(self.folder)
        # What the ids are is a fact about the files, and an earlier config.yaml states a default for it.
        facts = {key: value for key, value in self.folder_settings.items() if key == "ids"}
        self.given = overlay(self.folder_settings, config) | facts
        preset = preset_of(self.given, config_folders)
        self.conventional = conventional_settings(self.folder, {"graph": preset.settings.get("graph")} | self.given)
        settings = self._settings_over(preset.settings)
        self.conventional = overlay(self.conventional, self._from_the_header(settings, preset.settings))
        self.settings = self._settings_over(preset.settings)
        self.inputs = input_files(self.folder, self.settings)

    def _from_the_header(self, settings: DataSettings, preset: Mapping[str, Any]) -> dict[str, Any]:
        """The defaults that the header of the links gives: the data's own words, and its column of events."""
        inputs = input_files(self.folder, settings)
        found: dict[str, Any] = {}
        if not (terms := terms_in(inputs, settings.files, settings.graph_kind)).is_scholarly:
            is_named = len(settings.target) == 1 and settings.target[0][:1].isalpha()
            link = {"link": settings.target[0][:40].lower()} if is_named else {}
            found["terms"] = overlay(terms.plain() | link, preset.get("terms") or {})
        if not settings.files.train.event and (event := event_column(inputs, settings.files)):
            found["files"] = {"train": {"event": event}}
        return found

    def _settings_over(self, preset: Mapping[str, Any]) -> DataSettings:
        merged = overlay(preset, overlay(self.conventional, self.given))
        return validate(DataSettings, {key: merged[key] for key in DataSettings.model_fields if key in merged})

    def inputs_checksum(self) -> str:
        """It changes whenever a file that is learned from does, or what makes relations of those."""
        sums = [checksum(path) for role, paths in self.inputs.items() if role not in TEST_ROLES for path in paths]
        read_as = self.settings.model_dump_json(include={"target", "relations"})
        return " ".join([*sums, xxhash.xxh3_64_hexdigest(read_as.encode())] if self.inputs["relations"] else sums)


def input_files(folder: Path, settings: DataSettings) -> dict[str, list[Path]]:
    """The files of each role. One that the config gives a name of its own is listed even if it is missing."""
    files, usual = settings.files, Files()
    tables = {role: file.name for role, file in files if role != "vectors"}
    inputs = {role: _table(folder, name, getattr(usual, role).name) for role, name in tables.items()}
    for role in OWN_TABLES:  # such a name may be in use for another role, or for the target `online`
        others = {path for other, paths in inputs.items() if other != role for path in paths}
        if tables[role] == getattr(usual, role).name and (not inputs["train"] or others & set(inputs[role])):
            inputs[role] = []
    inputs |= {role: [] for role in (TWO_KIND_ROLES if settings.graph in ONE_KIND else ["node_attributes"])}
    further = {key: plain_or_zipped(folder, file.name) for key, file in settings.relations.items()}
    if missing := [key for key, path in further.items() if not path.exists()]:
        raise InputError(f"config key relations.{missing[0]}.name: {further[missing[0]]} is missing")
    inputs["relations"] = [*(inputs["train"] if files.train.event else []), *further.values()]
    names = [files.vectors.name] if files.vectors.name else VECTOR_FILES
    vectors = [folder / name for name in names if files.vectors.name or (folder / name).exists()]
    listing = folder / files.vectors.ids
    listed = listing.exists() or settings.ids == "text" or files.vectors.ids != usual.vectors.ids
    return inputs | {"vectors": vectors, "vector_ids": [listing] if vectors and listed else []}


def _table(folder: Path, name: str, usual_name: str) -> list[Path]:
    path = plain_or_zipped(folder, name)
    return [path] if path.exists() or name != usual_name else []
