"""Settings that come with data. The data may be anyone's, so they can name no code, and no file outside its folder."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from linkstack.common.errors import InputError
from linkstack.common.read.configs import read_yaml
from linkstack.common.settings import TextSettings
from linkstack.common.store.files import FORMAT, check_format
from linkstack.recommend.settings import FILE_KEYS
from linkstack.workflow.base_plan import COMPANIONS
from linkstack.workflow.presets import DEFAULT_PRESET, PRESETS, RUN_KEYS


def settings_beside(folder: Path) -> dict[str, Any]:
    """What a linkstack.yaml beside the data sets."""
    path = folder / "linkstack.yaml"
    given = (read_yaml(path) or {}) if path.is_file() else {}
    if not isinstance(given, dict):
        raise InputError(f"{path} must hold keys and their values, as config.yaml does")
    check_format(path, given.pop("format", FORMAT))
    if misplaced := [key for key in (*RUN_KEYS, *COMPANIONS) if key in given and key != "ids"]:
        raise InputError(f"{path} cannot set `{misplaced[0]}`. Move it to config.yaml.")
    require_only_data(given, path)
    return given


def require_only_data(settings: Mapping[str, Any], path: Path) -> None:
    """Raise an `InputError` if the settings in this file of a data folder reach outside it."""
    for key in keys_that_reach_outside(settings):
        raise InputError(
            f"{path} cannot set `{key}`, since a data folder may name no code, model or file outside itself. If you "
            "trust the setting, move it to a config.yaml outside that folder."
        )


def keys_that_reach_outside(settings: Mapping[str, Any]) -> Iterator[str]:
    """Those that would import code, load a model, or read a file that is not among the data."""
    yield from (key for key in ("components", "elsewhere", "drafts") if settings.get(key))
    if settings.get("preset", DEFAULT_PRESET) not in [file.stem for file in PRESETS.glob("*.yaml")]:
        yield "preset"
    if _section(settings, "text").get("model", TextSettings().model) != TextSettings().model:
        yield "text.model"
    for name in ("recommend", "suggest"):
        lists = _section(settings, name)
        yield from (f"{name}.{key}" for key in FILE_KEYS if _is_text(lists.get(key)))
    for section in ("files", "relations"):
        for role in (files := _section(settings, section)):
            names = _section(files, role)
            yield from (f"{section}.{role}.{key}" for key in ("name", "ids") if leads_outside(str(names.get(key, ""))))


def leads_outside(name: str) -> bool:
    """Whether a path, which should start at some folder, leaves it."""
    return bool(Path(name).anchor) or ".." in Path(name).parts


def _section(settings: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    return section if isinstance(section := settings.get(key), Mapping) else {}


def _is_text(value: object) -> bool:
    """A list holds ids, and any single value is taken for a path."""
    return bool(value) and not isinstance(value, list)
