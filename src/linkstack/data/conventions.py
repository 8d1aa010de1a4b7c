"""Find the files of the recommender field by their usual names, so that they need no config."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from linkstack.common.errors import InputError
from linkstack.common.read.names import Wanted
from linkstack.common.read.peek import header_in
from linkstack.common.settings import ONE_KIND, overlay
from linkstack.data.ends import NODE_ENDS, find_ends, is_event_header, suggest_one_kind, unexplained_columns
from linkstack.data.files import BESIDE_LINKS, Files, plain_or_zipped

LIGHTGCN = {"train": "train.txt", "test_links": "test.txt"}
TABLE_ENDINGS = (".csv", ".tsv", ".parquet")
STEMS = {role: role for role in ("train", "test", "validation")} | {
    "user_attributes": "users",
    "item_attributes": "items",
    "node_attributes": "nodes",
}
OTHER_ENDS = {  # these would clash with the columns of a table of papers, so they serve only to order train.csv's
    "author": ("customer", "client", "member", "visitor", "person", "student", "reviewer", "playlist"),
    "paper": ("movie", "film", "product", "book", "song", "track", "game", "course", "business", "asin", "isbn"),
}
EDGE_LISTS = ("train", "edges", "edgelist", "edge_list", "links", "graph", "bipartite_train_ann")
EDGE_ENDINGS = (*TABLE_ENDINGS, ".txt", ".edges", ".edgelist")
PAIR_ROLES = ("train", "test", "validation", "test_links")


def conventional_settings(folder: Path, config: Mapping[str, Any]) -> dict[str, Any]:
    """Defaults for `files` and `ids`, from the names train.csv, LightGCN's and RecBole's. Empty for other folders."""
    present, named = {path.name.removesuffix(".gz") for path in folder.glob("[!.]*")}, _names_in(config)
    files: dict[str, dict[str, Any]] = {}
    if config.get("graph") in ONE_KIND:
        return {"ids": "auto", "files": _node_tables(folder, present, config)}
    if "train" not in named and Files().train.name not in present:
        if LIGHTGCN["train"] in present:
            files = {role: {"name": name, "layout": "lists"} for role, name in LIGHTGCN.items() if name in present}
        elif recbole := _recbole_training_file(folder, present):
            files = {"train": {"name": recbole}}
        elif tables := _tables(folder, present - {name.removesuffix(".gz") for name in named.values()}):
            return {"ids": "auto", "files": {role: file for role, file in tables.items() if role not in named}}
    train = named.get("train") or files.get("train", {}).get("name", "")
    test = re.sub(r"\.train\.inter(\.gz)?$", ".test.inter", train)
    if test != train and test in present:
        files["test_links"] = {"name": test}
    return {"files": {role: file for role, file in files.items() if named.get(role, file["name"]) == file["name"]}}


def may_join_one_kind(path: Path) -> list[str]:
    """The headers of a table's ends, if they are those that a graph with one kind of node has."""
    ends = find_ends(path, NODE_ENDS).get("columns", [])
    return ends if ends and suggest_one_kind(*ends) else []


def _tables(folder: Path, present: set[str]) -> dict[str, dict[str, Any]]:
    """train.csv, and the tables that go with it. There are none if it seems to be the target `online`'s."""
    ending = next((ending for ending in TABLE_ENDINGS if f"train{ending}" in present), None)
    if not ending:
        return {}
    ends = _ends_of(plain_or_zipped(folder, f"train{ending}"))
    if not ends:
        return {}
    return _named_tables(present, (ending, *TABLE_ENDINGS), ends)


def _node_tables(folder: Path, present: set[str], config: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The same for one kind of node. Each file shows its own ends, and those of the links help to find the others'."""
    named, given = _names_in(config), _section(config, "files")
    present = present - {name.removesuffix(".gz") for name in (named | _names_in(config, "relations")).values()}
    files = _named_tables(present, EDGE_ENDINGS, list(NODE_ENDS))
    taken = {file.get("name", "") for role, file in files.items() if role != "train"}
    files["train"]["name"] = _edge_list(present - taken)
    names, expects_header = dict(NODE_ENDS), True
    for role in PAIR_ROLES:
        path = plain_or_zipped(folder, named.get(role) or files[role].get("name") or getattr(Files(), role).name)
        if "columns" not in (own := _section(given, role)) and not _has_no_header(own):
            key = f"files.{role}.columns" if role in ("test", "validation") else ""
            files[role] |= find_ends(path, names, expects_header, key)
        if role == "train":
            train = overlay(files[role], own)
            expects_header = not _has_no_header(train)
            headers = train["columns"] if isinstance(train["columns"], list) else []
            names |= {end: (str(cell), *names[end]) for end, cell in zip(names, headers, strict=False)}
    return files


def _has_no_header(file: Mapping[str, Any]) -> bool:
    """On the command line, a nested value is text."""
    return str(file.get("header")).lower() == "false"


def _edge_list(present: set[str]) -> str:
    """The file with a usual name. Or else the only table, as after a download."""
    usual = (stem + ending for stem in EDGE_LISTS for ending in EDGE_ENDINGS if stem + ending in present)
    others = {getattr(file, key, None) for _, file in Files() for key in ("name", "ids")} | {"README.txt", "readme.txt"}
    tables = [name for name in present - others if name.endswith(EDGE_ENDINGS)]
    return next(usual, tables[0] if len(tables) == 1 else "train.csv")


def _named_tables(present: set[str], endings: Sequence[str], ends: list[str]) -> dict[str, dict[str, Any]]:
    files: dict[str, dict[str, Any]] = {role: {"columns": ends} for role in PAIR_ROLES}
    for role, stem in STEMS.items():
        if name := next((stem + other for other in endings if stem + other in present), None):
            files.setdefault(role, {})["name"] = name
    return files


def _ends_of(path: Path) -> list[str]:
    """The headers of a table's two ends: ours, if it has their usual names, and otherwise its own."""
    wanted = Wanted.of_edges(ours := Files().train.columns, BESIDE_LINKS)
    header = header_in(path, wanted)
    if not header or set(ours) <= set(named := wanted.named(header)):
        return ours
    others = [name for name in unexplained_columns(header, wanted) if name != "rating"]
    candidates = [cell for cell, name in zip(header, named, strict=True) if name in (*ours, *others)]
    candidates = [cell for cell in candidates if not (is_event_header(cell) and len(candidates) > 2)]
    hints = wanted._replace(usual={end: (*wanted.usual[end], *OTHER_ENDS[end]) for end in ours}).named(candidates)
    found = {end: candidates[hints.index(end)] for end in ours if end in hints}
    rest = [cell for cell in candidates if cell not in found.values()]
    if len(set(candidates)) < 2 or (len(found) < 2 and len(candidates) > 3):
        return []
    return [found.get(end) or rest.pop(0) for end in ours]


def _names_in(config: Mapping[str, Any], key: str = "files") -> dict[str, str]:
    files = _section(config, key)
    return {role: str(files[role]["name"]) for role in files if "name" in _section(files, role)}


def _section(config: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    """The config is not validated yet, so a section may be anything."""
    return section if isinstance(section := config.get(key), Mapping) else {}


def _recbole_training_file(folder: Path, present: set[str]) -> str | None:
    whole = [name for name in present if name.endswith(".inter") and not name.endswith((".test.inter", ".valid.inter"))]
    names = sorted([name for name in whole if name.endswith(".train.inter")] or whole)
    if len(names) > 1:
        raise InputError(f"{folder} holds {' and '.join(names)}. Choose with config key files.train.name")
    return names[0] if names else None
