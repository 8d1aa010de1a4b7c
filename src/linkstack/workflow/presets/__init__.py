"""Presets are YAML files of settings: ours by name, and a user's by path."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from linkstack.common.errors import InputError
from linkstack.common.read.configs import read_yaml
from linkstack.common.settings import ONE_KIND, overlay

PRESETS = Path(__file__).parent
DEFAULT_PRESET = "full"
SUFFIXES = (".yaml", ".yml")
# The packaged config.yaml sets these, and would win over a preset without a word.
RUN_KEYS = ("data", "name", "preset", "seed", "ratios", "device", "ids")
CACHE_FOLDERS = ("data", "logs", "snapshots", "updated")


class Preset(NamedTuple):
    """A preset's settings, laid over those of the presets that it extends."""

    name: str  # in the paths of the cache and the results
    settings: dict[str, Any]
    files: list[Path]  # its own, and then those that it extends


def preset_of(config: Mapping[str, Any], folders: Sequence[Path]) -> Preset:
    """The one that a config names. For a graph with one kind of node, `fast` and `full` are those in one_kind/."""
    preset = read_preset(given := config.get("preset", DEFAULT_PRESET), folders)
    has_one_kind = (config.get("graph") or preset.settings.get("graph")) in ONE_KIND
    return read_preset(given, folders, ours=PRESETS / "one_kind") if has_one_kind else preset


def read_preset(given: Any, folders: Sequence[Path], within: Sequence[Path] = (), ours: Path = PRESETS) -> Preset:
    """The preset that `given` names: a built-in one, or a YAML file in the first of `folders` that has it."""
    path = _locate(str(given), folders, f"{within[-1]}: extends" if within else "config key preset", ours)
    if path in within:
        raise InputError(f"{path} extends itself")
    settings = read_yaml(path) or {}
    if not isinstance(settings, Mapping):
        raise InputError(f"{path} must hold keys and their values, as config.yaml does")
    if misplaced := [key for key in RUN_KEYS if key in settings]:
        advice = "Name another preset with `extends`" if misplaced[0] == "preset" else "Move it to config.yaml"
        raise InputError(f"{path}: a preset cannot set `{misplaced[0]}`. {advice}.")
    shadows = not path.is_relative_to(PRESETS) and (PRESETS / f"{path.stem}.yaml").exists()
    if not within and (shadows or path.stem in CACHE_FOLDERS or set(path.stem) & set("{}")):
        raise InputError(f"{path}: '{path.stem}' cannot name a preset: the cache uses that name. Rename the file.")
    own = {key: value for key, value in settings.items() if key != "extends"}
    if not settings.get("extends"):
        return Preset(path.stem, own, [path])
    parent = read_preset(settings["extends"], [path.parent], [*within, path], ours)
    return Preset(path.stem, overlay(parent.settings, own), [path, *parent.files])


def _locate(given: str, folders: Sequence[Path], where: str, ours: Path) -> Path:
    built_in = {file.stem: file for folder in (PRESETS, ours) for file in sorted(folder.glob("*.yaml"))}
    if given in built_in:
        return built_in[given]
    if not given.endswith(SUFFIXES):
        raise InputError(f"{where}: choose one of {', '.join(built_in)}, or name a .yaml file, not {given!r}")
    paths = [(folder / Path(given).expanduser()).resolve() for folder in folders]
    if not any(map(Path.exists, paths)):
        raise InputError(f"{where}: {paths[0]} is missing")
    return next(filter(Path.exists, paths))
