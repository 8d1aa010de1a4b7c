"""Each link's neighbourhood as a small graph of its own. All of them are rows of one sparse matrix."""

from typing import NamedTuple, Self

import numpy as np

from linkstack.common.matrices import Sparse, count_matrix, inverse, row_normalised, scaled
from linkstack.companions.traffic.roads import Roads


class Neighbourhoods(NamedTuple):
    """The links around each of some centres, as the sparse matrices that the GCN multiplies by.

    A member is a link within one neighbourhood. Â is that neighbourhood's normalised adjacency, with self-loops.
    """

    links: np.ndarray  # every link that is a member somewhere, as its position among the roads
    spread: Sparse  # members x links: each member's row of Â
    pools: Sparse  # two rows for each centre, x members: the centre's row of Â, and the mean of all the rows

    @classmethod
    def around(cls, centres: np.ndarray, roads: Roads, hops: int, most: int) -> Self:
        """Build each centre's neighbourhood from the links within `hops` steps, upstream or downstream.

        Where they are more than `most`, the nearest are kept. `centres` are positions among the roads.
        """
        size = len(roads.attributes)
        loops = np.repeat(np.arange(size)[:, None], 2, axis=1)
        adjacent = count_matrix(np.vstack([roads.edges, roads.edges[:, ::-1], loops]), size, size)
        own_keys = np.arange(len(centres)) * size + centres  # a member's key says its centre and its link
        keys = _nearest(own_keys, adjacent, hops, most)
        within, members = _normalised_adjacency(keys, adjacent), np.arange(len(keys))
        links, link_of = np.unique(keys % size, return_inverse=True)
        spread = within @ count_matrix(np.column_stack([members, link_of]), len(keys), len(links))
        itself = np.column_stack([2 * np.arange(len(centres)), np.searchsorted(keys, own_keys)])
        everyone = np.column_stack([2 * (keys // size) + 1, members])
        pools = row_normalised(count_matrix(np.vstack([itself, everyone]), 2 * len(centres), len(keys)))
        return cls(links, spread, pools @ within)

    def of(self, centres: np.ndarray) -> Self:
        """Keep only the neighbourhoods of some centres, given by their place among those that `around` got."""
        pools, members = _without_empty_columns(self.pools[(2 * centres[:, None] + [0, 1]).ravel()])
        spread, links = _without_empty_columns(self.spread[members])
        return type(self)(self.links[links], spread, pools)


def _nearest(keys: np.ndarray, adjacent: Sparse, hops: int, most: int) -> np.ndarray:
    for _ in range(hops):
        keys = np.append(keys, np.setdiff1d(_step(keys, adjacent)[1], keys))
        keys = keys[np.argsort(keys // adjacent.shape[0], kind="stable")]
        centre_of = keys // adjacent.shape[0]
        keys = keys[np.arange(len(keys)) - np.searchsorted(centre_of, centre_of) < most]
    return np.sort(keys)


def _normalised_adjacency(keys: np.ndarray, adjacent: Sparse) -> Sparse:
    members, near = _step(keys, adjacent)
    inside = np.isin(near, keys)
    within = count_matrix(np.column_stack([members[inside], np.searchsorted(keys, near[inside])]), len(keys), len(keys))
    factors = inverse(np.sqrt(within.sum(axis=1)))
    return scaled(within, factors, factors)


def _step(keys: np.ndarray, adjacent: Sparse) -> tuple[np.ndarray, np.ndarray]:
    """For each edge that leaves a member: that member, and the key that the edge leads to."""
    links = keys % adjacent.shape[0]
    edges = adjacent[links].tocoo()
    return edges.row, (keys - links)[edges.row] + edges.col


def _without_empty_columns(matrix: Sparse) -> tuple[Sparse, np.ndarray]:
    used = np.zeros(matrix.shape[1], bool)
    used[matrix.indices] = True
    columns = (used.cumsum(dtype=np.int32) - 1)[matrix.indices]
    return Sparse((matrix.data, columns, matrix.indptr), shape=(matrix.shape[0], used.sum())), np.flatnonzero(used)
