"""Find the files of the recommender field by their usual names, so that they need no config."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linkstack.core.errors import InputError
from linkstack.papers.data.files import Files

LIGHTGCN = {"train": "train.txt", "test_links": "test.txt"}


def conventional_settings(folder: Path, config: Mapping[str, Any]) -> dict[str, Any]:
    """Defaults for the section `files` from LightGCN's and RecBole's names. Empty for any other data folder."""
    present, named = {path.name.removesuffix(".gz") for path in folder.glob("[!.]*")}, _names_in(config)
    files: dict[str, dict[str, str]] = {}
    if "train" not in named and Files().train.name not in present:
        if LIGHTGCN["train"] in present:
            files = {role: {"name": name, "layout": "lists"} for role, name in LIGHTGCN.items() if name in present}
        elif recbole := _recbole_training_file(folder, present):
            files = {"train": {"name": recbole}}
    train = named.get("train") or files.get("train", {}).get("name", "")
    test = re.sub(r"\.train\.inter(\.gz)?$", ".test.inter", train)
    if test != train and test in present:
        files["test_links"] = {"name": test}
    return {"files": {role: file for role, file in files.items() if named.get(role, file["name"]) == file["name"]}}


def _names_in(config: Mapping[str, Any]) -> dict[str, str]:
    """The config is not validated yet, so a section may be anything."""
    files = config.get("files")
    sections = files.items() if isinstance(files, Mapping) else ()
    return {role: str(file["name"]) for role, file in sections if isinstance(file, Mapping) and "name" in file}


def _recbole_training_file(folder: Path, present: set[str]) -> str | None:
    whole = [name for name in present if name.endswith(".inter") and not name.endswith((".test.inter", ".valid.inter"))]
    names = sorted([name for name in whole if name.endswith(".train.inter")] or whole)
    if len(names) > 1:
        raise InputError(f"{folder} holds {' and '.join(names)}. Choose with config key files.train.name")
    return names[0] if names else None
