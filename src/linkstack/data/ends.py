"""Which two columns of an edge list are its ends, where its header may be anything, or missing."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from linkstack.common.errors import InputError
from linkstack.common.read.names import CITING, COUNTERS, ENDS, REMARKS, UNNAMED, Wanted, squashed
from linkstack.common.read.peek import first_cells, header_in
from linkstack.data.files import BESIDE_LINKS, EVENT_HEADERS

NODE_ENDS: dict[str, tuple[str, ...]] = {  # by these, the ends of a directed edge may come in either order
    "source": (*ENDS[0], *CITING, "follower", "sender", "head"),
    "target": (*ENDS[1], "cited", "cited paper", "reference", "followee", "followed", "receiver", "recipient", "tail"),
}
AROUND_AN_END = ("{}", "{} id", "{} node", "{} node id")  # as in SNAP's FromNodeId
LETTERS = ({"u", "v"}, {"a", "b"}, {"i", "j"}, {"x", "y"})
NUMBERED = re.compile(r"(.*?)([12ab])(?:id)?")  # node1, user_1_id, geneA


def unexplained_columns(header: list[str], wanted: Wanted) -> list[str]:
    """Those of a table of links that are neither wanted, nor row numbers or remarks."""
    known = {*wanted.needed, *wanted.optional}
    return [
        name
        for name in wanted.named(header)
        if name not in known and not (name.casefold() in COUNTERS or UNNAMED.fullmatch(name) or REMARKS.fullmatch(name))
    ]


def find_ends(
    path: Path, names: Mapping[str, Sequence[str]], expects_header: bool = True, key_if_unsure: str = ""
) -> dict[str, Any]:
    """The keys `columns` and `header` for this file, or neither if it does not show them.

    `names` has the two ends, each with the headers that it may have. Failing those, the ends are two columns that are
    named alike, such as node1 and node2, or else the first two of unknown meaning. A file whose further
    columns are passed over could hide a wrong guess, so then an error asks for `key_if_unsure`.
    """
    wanted = Wanted.of_edges(list(names), BESIDE_LINKS)
    usual = {end: [form.format(one) for one in others for form in AROUND_AN_END] for end, others in names.items()}
    wanted = wanted._replace(usual={**wanted.usual, **usual})
    header = header_in(path, wanted)
    lines = first_cells(path) if header and ".parquet" not in path.suffixes else []
    if lines and len(header) > len(lines[0]) == len(lines[-1]):  # a comment, above ids that are no numbers
        header = lines[0]
    found = {name: cell for cell, name in zip(header, wanted.named(header), strict=True) if name in names}
    others = unexplained_columns(header, wanted)
    others = [cell for cell in others if not is_event_header(cell)] if len(others) + len(found) > 2 else others
    if not found:
        if alike := next((pair for pair in combinations(others, 2) if _are_named_alike(*pair)), None):
            return {"columns": sorted(alike, key=squashed)}
        if lines and (not expects_header or _is_a_row(header, lines[1:])):
            return {"header": False}
    if len(others) + len(found) < 2:
        return {}
    if key_if_unsure and len(found) < 2 < len(others) + len(found):
        raise InputError(
            f"{path}: the header has {', '.join(header)}, and does not say which two are a pair's ends. Call them "
            f"{' and '.join(names)}, or name them under config key {key_if_unsure}."
        )
    return {"columns": [found.get(end) or others.pop(0) for end in names]}


def suggest_one_kind(first: str, second: str) -> bool:
    """Whether the headers of two ends are such as `source,target`, `paper,cited` or `node1,node2`."""
    usual = [{squashed(form.format(one)) for one in names for form in AROUND_AN_END} for names in NODE_ENDS.values()]
    is_citation = squashed(first) in map(squashed, CITING) or squashed(second) == "cited"
    return (
        (squashed(first) in usual[0] and squashed(second) in usual[1]) or is_citation or _are_named_alike(first, second)
    )


def is_event_header(cell: str) -> bool:
    """Whether a column of this name says which relation a row belongs to."""
    return squashed(cell) in map(squashed, EVENT_HEADERS)


def _are_named_alike(first: str, second: str) -> bool:
    one, other = (NUMBERED.fullmatch(squashed(cell)) for cell in (first, second))
    if one and other and one[1] == other[1]:
        return {one[2], other[2]} in ({"1", "2"}, {"a", "b"})
    return {squashed(first), squashed(second)} in LETTERS


def _is_a_row(header: list[str], rows: list[list[str]]) -> bool:
    """Text ids need no header either. A first line is a row if its cells recur below, but for their digits."""
    below = {re.sub(r"\d", "0", cell) for cells in rows for cell in cells[:2]}
    return any(re.sub(r"\d", "0", cell) in below for cell in header[:2])
