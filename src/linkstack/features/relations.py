"""What the further relations, such as views or brands, say of a pair."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from linkstack.common.matrices import Sparse, inverse, row_lengths
from linkstack.common.store.arrays import Columns
from linkstack.data.pairs import distinct_pairs
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.further_relations import JointGraph, Step, joint_graph, last_side, meta_paths, relation_degrees
from linkstack.graph.paths import Batch, by_author, hop
from linkstack.graph.relations import AUTHOR, SIDES

FRONTIER = 500
WALK_LENGTHS = (2, 3, 4)


class Relations(Block):
    """Do meta-paths over the further relations reach the paper, and does a walk over all the relations at once?"""

    name = "relations"
    needs = ("relations",)

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        paths, joint, recencies = meta_paths(graph), joint_graph(graph), _recencies(graph)

        def follow(batch: Batch) -> Columns:
            latest = {f"{name}_recency": batch.at(edges[batch.authors]) for name, edges in recencies.items()}
            return _by_meta_paths(paths, batch) | _spread(joint, batch) | latest

        found = by_author(pairs, follow)
        for name, side, nodes in zip(SIDES, (AUTHOR, last_side(graph)), pairs.T, strict=True):
            found |= {
                f"{name}_{relation}_degree": own[nodes] for relation, own in relation_degrees(graph, side).items()
            }
        return found


def _by_meta_paths(paths: Mapping[str, tuple[Step, ...]], batch: Batch) -> Columns:
    """The weight of the pair's own edge, and the chance that a walk along each longer path ends at the paper."""
    found: Columns = {}
    reached: dict[tuple[Step, ...], Sparse] = {}  # paths share their first steps
    for name, (*leading, last) in paths.items():
        if not leading:
            found[name] = batch.at(last.edges[batch.authors])
            continue
        if (start := tuple(leading)) not in reached:
            reached[start] = leading[0].chances[batch.authors]
            for step in leading[1:]:
                reached[start] = hop(reached[start], step.onward, FRONTIER)
        found[name] = batch.through(reached[start], last.arrivals)
        found[f"{name}_per_edge"] = found[name] * inverse(last.arrival_counts[batch.papers])
    return found


def _spread(joint: JointGraph, batch: Batch) -> Columns:
    """How much of a walk over all the relations arrives, as it is and beside what arrives elsewhere."""
    found: Columns = {}
    rows, ends = joint.step[batch.authors], replace(batch, papers=batch.papers + np.int32(joint.first_paper))
    for length in WALK_LENGTHS:
        rows = hop(rows, joint.onward, FRONTIER) if length > WALK_LENGTHS[0] else rows
        found[f"walk{length}"] = ends.through(rows, joint.onward)
        found[f"walk{length}_relative"] = found[f"walk{length}"] * inverse(batch.per_pair(row_lengths(rows)))
    return found


@once_per_graph
def _recencies(graph: Graph) -> dict[str, Sparse]:
    """For each dated relation beside the links, the share of its edges that are no later than a pair's last."""
    found = {}
    for number, relation in enumerate(graph.relations):
        if relation.is_dated and relation.sides == (AUTHOR, last_side(graph)):
            own = (graph.relation_rows[:, 0] == number) & ~np.isnan(graph.relation_dates)
            dates, (pairs, rows) = graph.relation_dates[own], distinct_pairs(graph.relation_rows[own, 1:])
            shares = np.zeros(len(pairs), np.float32)
            np.maximum.at(shares, rows, np.searchsorted(np.sort(dates), dates, "right") / max(len(dates), 1))
            found[relation.name] = Sparse((shares, tuple(pairs.T)), shape=(graph.n_authors, graph.n_papers))
    return found
