"""The shortest paths between the two ends, by a search from both."""

import numba
import numpy as np

from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.features.one_kind.ends import components_of
from linkstack.graph import Graph

MOST_EDGES = 20_000  # that one search looks at
NO_PATH = 1000


class Distance(Block):
    """How long is the shortest path, how many are there, and how many nodes does a search pass to find them?"""

    name, family, needs = "distance", "walks", ("one_kind",)
    outputs = ("{connected,steps,paths,nodes_passed}",)

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        edges, component = graph.adjacency, components_of(graph)
        connected, found = component[pairs[:, 0]] == component[pairs[:, 1]], np.zeros((3, len(pairs)))
        found[0], found[2] = NO_PATH, graph.n_authors
        starts, targets = edges.indptr.astype(np.int32, copy=False), edges.indices.astype(np.int32, copy=False)
        found[:, connected] = _search(starts, targets, pairs[connected].astype(np.int32))
        return {"connected": connected, "steps": found[0], "paths": np.log1p(found[1]), "nodes_passed": found[2]}


@numba.njit(nogil=True, cache=True)
def _search(starts: np.ndarray, targets: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Each round widens the cheaper end's ring. A search that gives up has no paths, and the fewest steps possible."""
    found, paths = np.zeros((3, len(pairs))), np.zeros((2, len(starts)))  # from each end, by the shortest way
    rounds, passed = np.zeros(len(starts), np.int32), np.empty((2, len(starts)), np.int32)
    for row, pair in enumerate(pairs):
        first, last, costs = np.zeros(2, np.int64), np.ones(2, np.int64), starts[pair + 1] - starts[pair]
        for end in range(2):
            passed[end, 0], paths[end, pair[end]] = pair[end], 1
        steps, spent, joining = 0, 0, 1.0 if pair[0] == pair[1] else 0.0
        while not joining:
            end, steps = int(costs[1] < costs[0]), steps + 1
            spent += costs[end]
            if spent > MOST_EDGES:
                break
            ring, first[end], costs[end] = passed[end, first[end] : last[end]], last[end], 0
            for node in ring:
                for target in targets[starts[node] : starts[node + 1]]:
                    if paths[1 - end, target]:
                        joining += paths[end, node] * paths[1 - end, target]
                    elif not paths[end, target]:
                        passed[end, last[end]], rounds[target] = target, steps
                        last[end] += 1
                        costs[end] += starts[target + 1] - starts[target]
                    if rounds[target] == steps:
                        paths[end, target] += paths[end, node]
        found[0, row], found[1, row], found[2, row] = steps, joining, last.sum()
        for end in range(2):
            for node in passed[end, : last[end]]:
                paths[end, node] = rounds[node] = 0
    return found
