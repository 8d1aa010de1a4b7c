"""Score rows with LightGBM's saved trees, several times as fast as it does itself.

It takes one row through all the trees, and mispredicts a branch at every other node. Here many rows descend one
tree together, with no branch.
"""

import re
from typing import NamedTuple, Self

import numba
import numpy as np

ROWS = 128  # that stay in a core's cache
PLAIN_SPLIT = 2  # LightGBM's `decision_type` for a number that had no missing values


class Forest(NamedTuple):
    """The splits of all trees, numbered through. A child below 0 is the leaf `~child`."""

    roots: np.ndarray
    columns: np.ndarray
    thresholds: np.ndarray
    children: np.ndarray  # left and right
    leaves: np.ndarray

    @classmethod
    def of(cls, text: str) -> Self | None:
        """From a binary model in LightGBM's text format. None if it has splits on categories or missing values."""

        def by_tree(key: str, kind: type) -> list[np.ndarray]:
            return [np.array(line.split(), kind) for line in re.findall(f"^{key}=(.*)", text, re.MULTILINE)]

        if any((kinds != PLAIN_SPLIT).any() for kinds in by_tree("decision_type", int)):
            return None
        leaves, roots, children, first_split, first_leaf = by_tree("leaf_value", float), [], [], 0, 0
        for left, right, own in zip(by_tree("left_child", int), by_tree("right_child", int), leaves, strict=True):
            both = np.column_stack([left, right])
            roots.append(first_split if len(both) else ~first_leaf)
            children.append(np.where(both < 0, both - first_leaf, both + first_split))
            first_split, first_leaf = first_split + len(both), first_leaf + len(own)
        parts = by_tree("split_feature", np.uint32), by_tree("threshold", float), children, leaves
        return cls(np.array(roots), *map(np.concatenate, parts))

    def predict(self, table: np.ndarray) -> np.ndarray:
        """Each row's probability of label 1."""
        return 1 / (1 + np.exp(-_log_odds(np.ascontiguousarray(table, np.float32), *self)))


@numba.njit(cache=True, nogil=True)
def _log_odds(
    table: np.ndarray,
    roots: np.ndarray,
    columns: np.ndarray,
    thresholds: np.ndarray,
    children: np.ndarray,
    leaves: np.ndarray,
) -> np.ndarray:
    sums, nodes, descending = np.zeros(len(table)), np.empty(ROWS, np.int64), np.empty(ROWS, np.uint32)
    for first in range(0, len(table), ROWS):
        rows = table[first : first + ROWS]
        for root in roots:
            for row in range(len(rows)):
                nodes[row], descending[row] = root, row
            count = np.uint64(len(rows) * (root >= 0))
            while count:
                remaining = np.uint64(0)
                for place in range(count):
                    own = descending[place]
                    node = np.uint64(nodes[own])
                    value = rows[own, columns[node]]
                    value = value if value == value else 0  # as LightGBM reads a missing one
                    nodes[own] = child = children[node, np.uint64(value > thresholds[node])]
                    descending[remaining] = own
                    remaining += np.uint64(child >= 0)
                count = remaining
            for row in range(len(rows)):
                sums[first + row] += leaves[~nodes[row]]
    return sums
