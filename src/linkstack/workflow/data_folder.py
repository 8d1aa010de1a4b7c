"""A data folder's input files and the settings that say how to read them. No component is loaded to find these."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from linkstack.common.settings import DEFAULT_DATA, ONE_KIND, GraphKind, RunSettings, overlay, validate
from linkstack.common.store.files import checksum
from linkstack.common.store.transactions import steady
from linkstack.data.conventions import conventional_settings
from linkstack.data.files import ATTRIBUTE_ROLES, TEST_ROLES, TWO_KIND_ROLES, Files
from linkstack.data.terms import Terms
from linkstack.workflow.folder_settings import settings_beside
from linkstack.workflow.headers import terms_in
from linkstack.workflow.presets import preset_of

Engine = Literal["auto", "built_in", "workflow"]
VECTOR_FILES = ("feature.pkl", "feature.npy")
OWN_TABLES = ("validation", "sample", *ATTRIBUTE_ROLES)


class DataSettings(RunSettings):
    """The keys that are read whichever engine makes a collection's lists."""

    engine: Engine = "auto"  # auto: the built-in model, or the workflow's models where `linkstack train` kept them
    ids: Literal["integer", "text", "auto"] = "integer"  # `auto` is the default beside a train.csv
    graph: GraphKind | None = None  # None: bipartite, unless a train.csv's header leaves that open
    files: Files = Files()
    terms: Terms = Terms()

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
        self.inputs = input_files(self.folder, settings)
        if not (terms := terms_in(self.inputs, settings.files, settings.graph_kind)).is_scholarly:
            self.conventional["terms"] = overlay(terms.plain(), preset.settings.get("terms") or {})
        self.settings = self._settings_over(preset.settings)

    def _settings_over(self, preset: Mapping[str, Any]) -> DataSettings:
        merged = overlay(preset, overlay(self.conventional, self.given))
        return validate(DataSettings, {key: merged[key] for key in DataSettings.model_fields if key in merged})

    def inputs_checksum(self) -> str:
        """It changes whenever a file that is learned from does."""
        return " ".join(
            checksum(path) for role, paths in self.inputs.items() if role not in TEST_ROLES for path in paths
        )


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
    names = [files.vectors.name] if files.vectors.name else VECTOR_FILES
    vectors = [folder / name for name in names if files.vectors.name or (folder / name).exists()]
    listing = folder / files.vectors.ids
    listed = listing.exists() or settings.ids == "text" or files.vectors.ids != usual.vectors.ids
    return inputs | {"vectors": vectors, "vector_ids": [listing] if vectors and listed else []}


def _table(folder: Path, name: str, usual_name: str) -> list[Path]:
    present = [path for path in (folder / name, folder / f"{name}.gz") if path.exists()]
    return present[:1] or ([] if name == usual_name else [folder / name])
