"""The road network: each link's attributes, and which links it leads to."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.matrices import Sparse, count_matrix
from linkstack.common.read.cells import read_lines
from linkstack.common.read.columns import as_numbers, read_in_order
from linkstack.common.read.faults import require
from linkstack.common.read.ids import as_ids, whole_numbers

ATTRIBUTES = ["length", "direction", "road class", "speed class", "lanes", "speed limit", "level", "width"]
# A spreadsheet puts the list in quotes, and pads a short line with separators.
TOPOLOGY_LINE = r'[0-9]{1,18}(?:[\s,;"]+[0-9]{1,18})*[\s,;"]*'


class Roads(NamedTuple):
    """The road links' sorted ids, their attributes, and the edges between them.

    A link is its position in `links`. One position past the end stands for any link that neither file has.
    """

    links: np.ndarray
    attributes: np.ndarray  # NaN where there are none
    edges: np.ndarray  # from a link to one downstream

    @classmethod
    def read(cls, attributes_path: Path, topology_path: Path) -> Self:
        """Read and check the files of attributes and of topology. A link needs to be in only one of them."""
        (described, values), edges = _read_attributes(attributes_path), _read_topology(topology_path)
        links = np.union1d(described, edges)
        attributes = np.full((len(links) + 1, len(ATTRIBUTES)), np.nan, np.float32)
        attributes[np.searchsorted(links, described)] = values
        return cls(links, attributes, np.searchsorted(links, edges))

    def positions(self, ids: np.ndarray) -> np.ndarray:
        """Turn links' ids into their positions. An id that neither file has gets `len(links)`."""
        found = np.searchsorted(self.links, ids)
        return np.where(self.links.take(found, mode="clip") == ids, found, len(self.links))

    def downstream(self) -> Sparse:
        """Return a matrix of positions x positions, with 1 where the first link leads into the second."""
        return count_matrix(self.edges, len(self.attributes), len(self.attributes))


def _read_attributes(path: Path) -> tuple[np.ndarray, np.ndarray]:
    table = read_in_order(path, ["link", *ATTRIBUTES]).drop_duplicates()
    if table.empty:
        raise InputError(f"{path} has no rows")
    require(path, table["link"], whole_numbers(table["link"]) >= 0, "the link must be a whole number from 0")
    links = as_ids(path, table["link"], integer=True)
    require(path, table["link"], ~links.duplicated(), "a link may have only one row")
    return links.to_numpy(), as_numbers(path, table[ATTRIBUTES])


def _read_topology(path: Path) -> np.ndarray:
    lines = read_lines(path).str.replace(r"\.0\b", "", regex=True).str.lstrip('"')
    lines = lines[lines.str.strip(",;\t") != ""]
    complaint = "a line must hold a link, a tab, and its downstream links with commas"
    require(path, lines.str.slice(0, 60), lines.str.fullmatch(TOPOLOGY_LINE), complaint)
    links = lines.str.replace(r"\D+", " ", regex=True).str.split().explode().astype(np.int64)
    pairs = pd.DataFrame({"link": links.groupby(level=0).transform("first"), "next": links})
    return pairs[pairs["link"] != pairs["next"]].drop_duplicates().sort_values(["link", "next"]).to_numpy()
