"""Find the files of the recommender field by their usual names, so that they need no config."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linkstack.common.errors import InputError
from linkstack.common.read.names import CITING, COUNTERS, ENDS, REMARKS, UNNAMED, Wanted, squashed
from linkstack.common.read.peek import header_in
from linkstack.common.settings import ONE_KIND
from linkstack.data.files import BESIDE_LINKS, Files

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
NODE_ENDS = {  # by these, the ends of a directed edge may come in either order
    "source": (*ENDS[0], *CITING, "follower", "sender"),
    "target": (*ENDS[1], "cited", "cited paper", "reference", "followee", "followed", "receiver", "recipient"),
}
PAIR_ROLES = ("train", "test", "validation", "test_links")


def conventional_settings(folder: Path, config: Mapping[str, Any]) -> dict[str, Any]:
    """Defaults for `files` and `ids`, from the names train.csv, LightGCN's and RecBole's. Empty for other folders."""
    present, named = {path.name.removesuffix(".gz") for path in folder.glob("[!.]*")}, _names_in(config)
    files: dict[str, dict[str, Any]] = {}
    if config.get("graph") in ONE_KIND:
        return {"ids": "auto", "files": _node_tables(folder, present, named)}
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


def may_join_one_kind(path: Path) -> bool:
    """Whether a table's header calls its ends `source` and `target`, as that of a graph with one kind of node does."""
    header = {squashed(cell).removesuffix("id") for cell in header_in(path, Wanted.of_edges(Files().train.columns))}
    return all(header & set(names) for names in ENDS)


def unexplained_columns(header: list[str], wanted: Wanted) -> list[str]:
    """Those of a table of links that are neither wanted, nor row numbers or remarks."""
    known = {*wanted.needed, *wanted.optional}
    return [
        name
        for name in wanted.named(header)
        if name not in known and not (name.casefold() in COUNTERS or UNNAMED.fullmatch(name) or REMARKS.fullmatch(name))
    ]


def _tables(folder: Path, present: set[str]) -> dict[str, dict[str, Any]]:
    """train.csv, and the tables that go with it. There are none if it seems to be the target `online`'s."""
    ending = next((ending for ending in TABLE_ENDINGS if f"train{ending}" in present), None)
    if not ending:
        return {}
    path = folder / f"train{ending}"
    ends = _ends_of(path if path.exists() else folder / f"{path.name}.gz")
    if not ends:
        return {}
    return _named_tables(present, ending, ends)


def _node_tables(folder: Path, present: set[str], named: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """The same for one kind of node. Unless their names say otherwise, the ends are the first two columns."""
    files = _named_tables(present - set(named.values()), ".csv", list(NODE_ENDS))
    path = folder / named.get("train", files["train"].setdefault("name", "train.csv"))
    wanted = Wanted.of_edges(list(NODE_ENDS), BESIDE_LINKS)
    wanted = wanted._replace(usual={**wanted.usual, **NODE_ENDS})
    header = header_in(path if path.exists() else path.with_name(f"{path.name}.gz"), wanted)
    own = {name: cell for cell, name in zip(header, wanted.named(header), strict=True)}
    others = [own[name] for name in unexplained_columns(header, wanted)]
    if len(others) >= len(NODE_ENDS.keys() - own.keys()):
        ends = [own.get(end) or others.pop(0) for end in NODE_ENDS]
        files |= {role: files[role] | {"columns": ends} for role in PAIR_ROLES}
    return files


def _named_tables(present: set[str], ending: str, ends: list[str]) -> dict[str, dict[str, Any]]:
    files: dict[str, dict[str, Any]] = {role: {"columns": ends} for role in PAIR_ROLES}
    for role, stem in STEMS.items():
        if name := next((stem + other for other in (ending, *TABLE_ENDINGS) if stem + other in present), None):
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
    hints = wanted._replace(usual={end: (*wanted.usual[end], *OTHER_ENDS[end]) for end in ours}).named(candidates)
    found = {end: candidates[hints.index(end)] for end in ours if end in hints}
    rest = [cell for cell in candidates if cell not in found.values()]
    if len(set(candidates)) < 2 or (len(found) < 2 and len(candidates) > 3):
        return []
    return [found.get(end) or rest.pop(0) for end in ours]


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
