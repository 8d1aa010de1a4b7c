"""Recognise the files of the recommender field, so that they need no config: LightGCN's and RecBole's."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linkstack.core.errors import InputError
from linkstack.papers.data.files import Files

LIGHTGCN = {"train": "train.txt", "test_links": "test.txt"}
RECBOLE_COLUMNS = {"columns": ["user_id:token", "item_id:token"], "ignore": ["rating:float", "timestamp:float"]}


def conventional_settings(folder: Path, config: Mapping[str, Any]) -> dict[str, Any]:
    """Defaults for the section `files`, which the config may still override. Empty for any other data folder."""
    given = config.get("files")
    sections = {role: given.get(role) for role in LIGHTGCN} if isinstance(given, Mapping) else {}
    named = {role: str(one["name"]) for role, one in sections.items() if isinstance(one, Mapping) and "name" in one}
    found = {} if "train" in named or _exists(folder / Files().train.name) else _find(folder)
    files: dict[str, Any] = {}
    for role, name in (found | named).items():
        if ".inter" in Path(name).suffixes:
            files[role] = {"name": name} | ({} if "columns" in (sections.get(role) or {}) else RECBOLE_COLUMNS)
        elif role not in named:
            files[role] = {"name": name, "layout": "lists"}
    return {"files": files} if files else {}


def _find(folder: Path) -> dict[str, str]:
    if _exists(folder / LIGHTGCN["train"]):
        return {role: name for role, name in LIGHTGCN.items() if _exists(folder / name)}
    names = sorted(path.name for path in folder.glob("[!.]*.inter"))
    train = [name for name in names if name.endswith(".train.inter")] or names
    if len(train) > 1:
        raise InputError(f"{folder} holds {' and '.join(train)}. Choose with config key files.train.name")
    if not train:
        return {}
    test = train[0].removesuffix(".train.inter") + ".test.inter"
    return {"train": train[0]} | ({"test_links": test} if test in names else {})


def _exists(path: Path) -> bool:
    return path.exists() or Path(f"{path}.gz").exists()
