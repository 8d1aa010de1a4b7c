"""Read the relations beside the target: from tables of their own, and from the other events of the table of links."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.read.faults import require
from linkstack.common.read.ids import IdIndex, as_ids
from linkstack.common.read.names import USUAL
from linkstack.common.settings import ONE_KIND, GraphKind
from linkstack.common.wording import abridged
from linkstack.data.dataset import all_ids, positions
from linkstack.data.ends import NODE_ENDS, find_ends
from linkstack.data.files import MOST_RELATIONS, LinkFile, RelationFile, plain_or_zipped
from linkstack.data.links import read_edges
from linkstack.data.one_kind import in_both_directions
from linkstack.data.papers import dates_in
from linkstack.data.sides import refuse_swapped_pairs
from linkstack.data.terms import Terms, noun_of
from linkstack.graph.relations import AUTHOR, OTHER, PAPER, Relation

log = logging.getLogger(__name__)
LONGEST_NAME = 40
_TOO_MANY = f"There may be {MOST_RELATIONS} further relations, so merge some or leave some out."


class Further(NamedTuple):
    """The config keys `target` and `relations`, and the folder that holds the tables."""

    target: Sequence[str] = ()
    tables: Mapping[str, RelationFile] = {}
    folder: Path = Path()


class Edges(NamedTuple):
    """One further relation, as it was read."""

    relation: Relation
    ends: pd.DataFrame  # two columns of ids, indexed by line
    dates: np.ndarray  # empty if no row has one


class Numbered(NamedTuple):
    """All the further relations, as a `Graph` holds them."""

    relations: tuple[Relation, ...]
    rows: np.ndarray
    dates: np.ndarray
    other_ids: list[str]  # of the nodes of any further kind


def split_events(
    path: Path, rows: pd.DataFrame, file: LinkFile, target: Sequence[str], kind: GraphKind
) -> tuple[pd.DataFrame, np.ndarray, list[Edges]]:
    """From all rows of the table of links: the target's ends and dates, and a relation for each other event."""
    ends, beside = rows.iloc[:, :2], rows.iloc[:, 2:]
    dates = dates_in(path, beside.drop(columns=[file.event], errors="ignore"), "train")
    if not file.event:
        return ends, dates, []
    if file.event not in beside.columns:
        raise InputError(f"config key files.train.event: {path} has no column {file.event}")
    events = _plain(rows[file.event])
    require(path, events, events != "", f"the {file.event} is missing")
    counts, wanted = events.value_counts(), _plain(pd.Series(list(target), dtype="string")).tolist()
    if not wanted or set(wanted) - set(counts.index):
        held = abridged([f"{event[:LONGEST_NAME]} ({count:,} rows)" for event, count in counts.items()], 8)
        fault = f"no row is {min(set(wanted) - set(counts.index))}" if wanted else "not every row need be a link"
        raise InputError(
            f"{path}: the column {file.event} holds {held}, so {fault}. Set config key target to the one to predict, "
            f"as with --config target={counts.index[-1][:LONGEST_NAME]}. The others then serve as evidence. "
            f"If every row is a link, list {file.event} under files.train.ignore."
        )
    if len(others := sorted(set(counts.index) - set(wanted))) > MOST_RELATIONS:
        raise InputError(f"{path}: the column {file.event} holds {len(others):,} events beside the target. {_TOO_MANY}")

    def only(names: list[str]) -> tuple[pd.DataFrame, np.ndarray]:
        is_one = events.isin(names).to_numpy(bool)
        own = dates[is_one] if len(dates) else dates
        return ends[is_one], own[:0] if np.isnan(own).all() else own

    further, sides = [], (AUTHOR, AUTHOR if kind in ONE_KIND else PAPER)
    for event in others:
        name = re.sub(r"\W+", "_", f"{file.event} {event}" if event[0].isdigit() else event)[:LONGEST_NAME]
        pairs, own = only([event])
        further.append(Edges(Relation(name, *sides, is_dated=bool(len(own))), pairs, own))
    return *only(wanted), further


def read_tables(further: Further, links: pd.DataFrame, terms: Terms, kind: GraphKind) -> list[Edges]:
    """Those that the config lists under `relations`. Their ids must be like those of the `links`."""
    if not further.tables:
        return []
    columns = [links.iloc[:, 0], links.iloc[:, 1]]
    linked = [ids.drop_duplicates() for ids in ([pd.concat(columns)] if kind in ONE_KIND else columns)]
    return [_read_table(name, further, linked, terms) for name in further.tables]


def _read_table(name: str, further: Further, linked: list[pd.Series], terms: Terms) -> Edges:
    """`linked` has the ids with a link, for each side."""
    file, key = further.tables[name], f"relations.{name}"
    path, sides = plain_or_zipped(further.folder, file.name), _sides_of(key, file.joins, terms, len(linked) == 1)
    headers = _headers_of(file.joins, sides, terms)
    guessed = {} if file.columns or file.header is False else find_ends(path, headers)
    given = file.model_dump(exclude={"joins"}, exclude_none=True)
    rows = read_edges(path, LinkFile.model_validate({"columns": list(headers)} | guessed | given), None, key)
    if rows.empty:
        raise InputError(f"{path} holds no edges. To do without it, remove config key {key}.")
    dates, ends = dates_in(path, rows.iloc[:, 2:], key), rows.iloc[:, :2].copy()
    for column, side in zip(list(ends), sides, strict=True):
        ends[column] = as_ids(path, ends[column], side != OTHER and linked[0].dtype.kind == "i")
    if sorted(sides) == [AUTHOR, PAPER]:
        ends.attrs["by_name"] &= all(noun_of(cell) in headers[end] for cell, end in zip(ends, headers, strict=True))
        refuse_swapped_pairs(path, ends, *(linked[side].to_numpy() for side in sides))
    for (_, ids), side in zip(ends.items(), sides, strict=True):
        _check_ids(path, key, ids.drop_duplicates(), side, linked)
    other = file.joins[sides.index(OTHER)] if OTHER in sides else ""
    relation = Relation(name, min(sides), max(sides), other, is_dated=bool(len(dates)))
    return Edges(relation, ends.iloc[:, ::-1] if sides[0] > sides[1] else ends, dates)


def mentions_of(edges: Iterable[Edges], side: int) -> list[pd.Series]:
    """The columns that hold ids of this side."""
    return [one.ends.iloc[:, end] for one in edges for end in (0, 1) if one.relation.sides[end] == side]


def numbered(edges: list[Edges], author_ids: np.ndarray, paper_ids: np.ndarray, kind: GraphKind) -> Numbered:
    """The further kinds of node share one numbering, a kind after another."""
    names = ["link", *(one.relation.name for one in edges)]  # the meta-paths call the target so
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"config key relations: two relations would be called {twice[0]}. Rename one.")
    if len(edges) > MOST_RELATIONS:
        raise InputError(f"config key relations: {_TOO_MANY}")
    other_ids: list[str] = []
    of_kind: dict[str, tuple[np.ndarray, int]] = {}
    for other in dict.fromkeys(one.relation.other for one in edges if one.relation.other):
        ids = all_ids(mentions_of((one for one in edges if one.relation.other == other), OTHER), integer=False)
        of_kind[other] = ids, len(other_ids)
        other_ids += ids.tolist()
    all_rows, all_dates = [np.empty((0, 3), np.int32)], [np.empty(0)]
    for number, (relation, ends, dates) in enumerate(edges):
        numberings = [(author_ids, 0), (paper_ids, 0), of_kind.get(relation.other, (author_ids, 0))]
        own = [numberings[side] for side in relation.sides]
        rows = np.column_stack([positions(ends.iloc[:, end], ids) + first for end, (ids, first) in enumerate(own)])
        if kind == "undirected" and not relation.other:
            rows, dates = in_both_directions(rows, dates)
        all_rows.append(np.insert(rows, 0, number, axis=1))
        all_dates.append(dates if len(dates) else np.full(len(rows), np.nan))
    return Numbered(tuple(one.relation for one in edges), np.vstack(all_rows), np.concatenate(all_dates), other_ids)


def _plain(events: pd.Series) -> pd.Series:
    """`Buy` is `buy`, and a rating of 4.0 is one of 4."""
    return events.str.strip().str.lower().str.replace(r"\.0+$", "", regex=True)


def _sides_of(key: str, joins: list[str], terms: Terms, has_one_kind: bool) -> list[int]:
    """Any word that is neither ours nor the data's own is a further kind of node."""
    sides = {"user": AUTHOR, "author": AUTHOR, "item": PAPER, "paper": PAPER, terms.paper: PAPER, terms.author: AUTHOR}
    sides = dict.fromkeys(("node", terms.author), AUTHOR) if has_one_kind else sides
    if min(found := [sides.get(word, sides.get(noun_of(word), OTHER)) for word in joins]) == OTHER:
        ours = " or ".join(dict.fromkeys([terms.author, terms.paper]))
        raise InputError(f"config key {key}.joins: at least one must be {ours}, but they are {' and '.join(joins)}")
    return found


def _headers_of(joins: list[str], sides: list[int], terms: Terms) -> Mapping[str, Sequence[str]]:
    """What each end's column may be called."""
    if sides[0] == sides[1]:
        return NODE_ENDS
    usual = [(terms.author, *USUAL["author"]), (terms.paper, *USUAL["paper"]), ()]
    return {word: (word, *usual[side]) for word, side in zip(joins, sides, strict=True)}


def _check_ids(path: Path, key: str, ids: pd.Series, side: int, linked: list[pd.Series]) -> None:
    """A table whose ids are not those of the links would add nothing, without a word."""
    shares = [(IdIndex(own.to_numpy()).find(ids) >= 0).mean() for own in linked]
    if side != OTHER and not shares[side]:
        raise InputError(
            f"{path}, line {ids.index[0]}: no id in the column {ids.name} is at that end of any link. Do the files "
            f"spell their ids alike, and do {key}.joins and {key}.columns fit the file?"
        )
    if side == OTHER and linked[0].dtype.kind != "i" and max(shares) > 0.5:  # numbers overlap by chance
        log.warning(
            f"warning: {key}.joins makes the column {ids.name} of {path} a further kind of node, but most of its ids "
            "are also in the links. If they are the same nodes, say user, item or node there."
        )
