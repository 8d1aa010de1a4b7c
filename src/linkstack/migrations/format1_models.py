"""Bring the models that format 1 stored to today's layout. It named built-in components, and had no training graphs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linkstack.common.store.files import load_record

Record = dict[str, Any]
RETRIEVERS = ("ridge", "peers", "citations", "co_citations", "own_works", "team", "content", "popular")


def scorer(record: Mapping[str, Any], cache: Path) -> Record:
    """From a scorer.json, which lies under the folder `cache`."""
    members, blend = [fitted(member) for member in record["stage"]["members"]], record["stage"]["blend"]
    if blend:
        blend = fitted({"kind": "blend", "columns": [one["stacker"]["name"] for one in members], "model": blend})
    return {
        "origin": _origin(record, record["view"], record["links"], cache),
        "known_first": record["known_first"],
        "blocks": _blocks(record["blocks"]),
        "stage": {"members": members, "blend": blend},
    }


def reranker(record: Mapping[str, Any], cache: Path) -> Record:
    """From a reranker.json, which lies under the folder `cache`."""
    retrievers = [_built_in("retriever", name) for name in RETRIEVERS]
    origin = _origin(record, "all", "data/links.npy", cache)
    return {
        "origin": origin,
        "recipe": {"retrievers": retrievers, "candidates": record["candidates"], "blocks": _blocks(record["blocks"])},
        "runs": {name: _built_in("embedding model", name) for name in origin["embeddings"]},
        "seed": 0,  # the spectral embedding has its own
        "stacker": fitted(record["stacker"]),
    }


def fitted(record: Mapping[str, Any]) -> Record:
    """From one stacker's record."""
    stacker = _built_in("stacker", record["kind"])
    return {"stacker": stacker, "columns": record["columns"], "model": record["model"]}


def _origin(record: Mapping[str, Any], name: str, links: str, cache: Path) -> Record:
    stamp = load_record((cache / links).with_suffix(".json"))["fingerprint"]
    shared = {part: f"data/{part}.npy" for part in ("coauthors", "citations", "wrote", "vectors")}
    split = {"name": name, "files": {"links": links, **shared}, "fingerprints": {"links": stamp}}
    embeddings = dict.fromkeys(name for block in record["blocks"].values() for name in block["embeddings"])
    split["fingerprint"] = record["dataset"] + stamp
    return {"snapshot": split, "view": name, "embeddings": embeddings, "code": {}}


def _blocks(records: Mapping[str, Record]) -> Record:
    return {name: job | {"block": _built_in("block", job["kind"])} for name, job in records.items()}


def _built_in(kind: str, name: str) -> Record:
    return {"kind": kind, "built_in": name, "name": name, "settings": None}
