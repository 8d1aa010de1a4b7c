"""Authors who are new to a trained model: with some links, or with attributes alone. They join its graph."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError, require_type
from linkstack.common.read.columns import as_numbers, is_missing
from linkstack.common.read.dates import read_dates
from linkstack.common.read.faults import require
from linkstack.common.read.ids import as_text
from linkstack.common.read.names import USUAL, Wanted
from linkstack.data.attributes import members_of
from linkstack.graph import Graph
from linkstack.graph.relations import SIDES

SOURCE = "`attributes`"  # what a message calls the table
IDS = Wanted(["author"], usual={"author": (*USUAL["author"], *USUAL["node"], "id")})
Given: TypeAlias = Mapping[str, Any] | pd.DataFrame


def with_reader(graph: Graph, papers: np.ndarray) -> Graph:
    """The graph in which the spare author, who has no edges, links to these papers."""
    links = np.column_stack([np.full(len(papers), graph.n_authors - 1), papers]).astype(np.int32)
    reverses = links[:, ::-1] if graph.kind == "undirected" else links[:0]
    return graph.changed(link_rows=np.vstack([graph.link_rows, links, reverses]))


def with_described_authors(graph: Graph, given: Given) -> tuple[Graph, pd.Series]:
    """The graph with a further author for each row, before the spare one, and the ids that the rows give them."""
    require_type("attributes", given, Mapping | pd.DataFrame, "a dict or a DataFrame")
    table = (given if isinstance(given, pd.DataFrame) else pd.DataFrame([given])).rename(columns=str)
    known, count = graph.load_attributes("author"), len(table)
    owners, others = _owners(table, [name for name in table if name not in known], graph)
    if not any(name in known for name in table):
        raise InputError(f"{SOURCE} has none of the data's attributes, which are {', '.join(known)}")
    if others:
        warnings.warn(f"the data has no attribute {others[0]}. It has {', '.join(known)}.", stacklevel=4)
    table = table.reindex(columns=list(known)).set_axis(pd.RangeIndex(count, name="row"))
    columns = {name: one | {"values": [*one["values"], *_typed(table[name], **one)]} for name, one in known.items()}
    # No file can have these ids, so a row may also describe an author anew whom the data knows.
    unused = -1 - np.arange(count) if graph.author_ids.dtype.kind == "i" else [f"\n{row}" for row in range(count)]
    ids, sides = np.append(graph.author_ids, unused[:count]), SIDES if graph.has_one_kind else SIDES[:1]
    grown = graph.changed(
        n_authors=graph.n_authors + count,
        load_ids=lambda side: ids if side in sides else graph.paper_ids,
        load_attributes=lambda side: columns if side in sides else graph.load_attributes(side),
    )
    if not graph.has_one_kind:
        return grown, owners
    vectors = np.pad(graph.load_vectors(), [(0, count), (0, 0)])
    dates = np.append(graph.paper_dates, np.full(count if len(graph.paper_dates) else 0, np.nan))
    return grown.changed(n_papers=grown.n_authors, load_vectors=lambda: vectors, paper_dates=dates), owners


def _owners(table: pd.DataFrame, others: list[str], graph: Graph) -> tuple[pd.Series, list[str]]:
    """The ids, from a column among `others` or else from the index, and the rest of those columns."""
    wanted = IDS._replace(usual={"author": (graph.terms.author, *IDS.usual["author"])})
    named = [name for name, meaning in zip(others, wanted.named(others), strict=True) if meaning == "author"]
    owners = pd.Series(np.asarray(table[named[0]] if named else table.index), name="author").rename_axis("row")
    require(SOURCE, as_text(owners), ~owners.duplicated(), "each row needs an id of its own")
    return owners, [name for name in others if name not in named[:1]]


def _typed(given: pd.Series, kind: str, values: list[Any]) -> list[Any]:
    """Cells as values of a column of this `kind`, which already has `values`."""
    cells = as_text(given.map(_as_cell, na_action="ignore")).str.normalize("NFC")
    cells = cells[~is_missing(cells)]
    found: list[Any] = cells.tolist()
    if kind == "number":
        found = as_numbers(SOURCE, cells.to_frame(), dtype=np.float64)[:, 0].tolist()
    elif kind == "date" and found:
        found = read_dates(Path(SOURCE), cells).tolist()
    elif kind in ("list", "category"):
        seen = set(pd.Series(values, dtype=object).explode().dropna().str.casefold())
        members = [[cell] if kind == "category" or cell.casefold() in seen else _members(cell) for cell in found]
        if strange := [one for own in members for one in own if one.casefold() not in seen]:
            warnings.warn(f"nobody in the data has the {given.name} {strange[0]!r}, so it says nothing", stacklevel=6)
        found = members if kind == "list" else found
    by_row = dict(zip(cells.index, found, strict=True))
    return [by_row.get(row) for row in given.index]


def _as_cell(value: Any) -> str:
    """A list as a file spells it. A gap makes pandas turn a column's 7 into 7.0, which would be another category."""
    if isinstance(value, list | tuple | set | np.ndarray):
        return "|".join(map(str, value))
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _members(cell: str) -> list[str]:
    separator = next((mark for mark in "|;" if mark in cell), ",")
    return members_of(cell, separator)
