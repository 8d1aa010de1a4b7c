"""Edges that say a link again: its reverse, or the same two ids in another relation. They are held out with it."""

from typing import NamedTuple

import numpy as np

from linkstack.common.seeds import named_rng
from linkstack.data.pairs import distinct_pairs, is_among, is_mirrored
from linkstack.graph import Graph, once_per_graph
from linkstack.split.hard_negatives import near_papers
from linkstack.split.works import comes_from_works

SAMPLED_LINKS, FEWEST_TWINS, LEAST_SHARE = 20_000, 10, 0.01
MOSTLY_LINKS = 0.9  # authors do cite their own papers, so only nearly all of `wrote` shows it to be a copy


class _Nodes(NamedTuple):
    """A number for each author and each paper, which is the same where their ids are."""

    authors: np.ndarray
    papers: np.ndarray

    def ends(self, rows: np.ndarray, relation: str) -> np.ndarray:
        sides = {"coauthor_rows": (0, 0), "citation_rows": (1, 1)}.get(relation, (0, 1))
        return np.column_stack([self[side][nodes] for side, nodes in zip(sides, rows.T, strict=True)])


def has_reverses(graph: Graph) -> bool:
    """Whether links are also listed the other way round, as an undirected graph's often are."""
    return "link_rows" in _twin_relations(graph)


def undirected_links(graph: Graph) -> np.ndarray:
    """The link rows, written so that a link and its reverse are equal."""
    return np.sort(_nodes(graph).ends(graph.link_rows, "link_rows"), axis=1)


def without_twins(known: Graph, whole: Graph, in_time: bool = False) -> Graph:
    """`known`, without any edge that repeats a link of `whole` which it lacks. In time, an earlier reverse stays."""
    if not (relations := _twin_relations(whole)):
        return known
    nodes, missing = _nodes(known, whole), _nodes(whole).ends(whole.link_rows, "link_rows")
    missing = np.sort(missing[~is_among(missing, nodes.ends(known.link_rows, "link_rows"))], axis=1)
    changes = {"link_dates": known.link_dates}
    for relation in relations:
        rows = getattr(known, relation)
        kept = ~is_among(np.sort(nodes.ends(rows, relation), axis=1), missing)
        if relation == "link_rows" and len(known.link_dates):
            kept |= in_time & ~np.isnan(known.link_dates)
            changes["link_dates"] = known.link_dates[kept]
        changes[relation] = rows[kept]
    return known.changed(**changes)


def links_and_near_misses(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """A sample of the links, and up to as many non-links that are close in the graph."""
    rng, links = named_rng("twins"), distinct_pairs(graph.link_rows)[0]
    sample = links[rng.permutation(len(links))[:SAMPLED_LINKS]]
    misses = np.column_stack([sample[:, 0], near_papers(graph, sample[:, 0], rng)])
    misses = np.vstack([misses, np.column_stack([sample[:, 0], rng.permutation(sample[:, 1])])])
    return sample, misses[~is_among(misses, links)][: len(sample)]


def _nodes(graph: Graph, whole: Graph | None = None) -> _Nodes:
    ids = np.union1d((whole or graph).author_ids, (whole or graph).paper_ids)
    return _Nodes(*(np.searchsorted(ids, own).astype(np.int32) for own in (graph.author_ids, graph.paper_ids)))


@once_per_graph
def _twin_relations(graph: Graph) -> list[str]:
    """Ids that are numbers overlap by chance, so a relation counts only if it has links far more than near misses."""
    if graph.has_one_kind:
        return ["link_rows"] if graph.kind == "undirected" or is_mirrored(graph.link_rows) else []
    is_copied = len(graph.wrote_rows) and is_among(graph.wrote_rows, graph.link_rows).mean() > MOSTLY_LINKS
    if not is_copied and comes_from_works(graph):  # its authors are no papers, whatever their ids
        return []
    nodes, found, (sample, misses) = _nodes(graph), ["wrote_rows"] if is_copied else [], links_and_near_misses(graph)
    asked = nodes.ends(np.vstack([sample, misses]), "link_rows")
    for relation in ("link_rows", "coauthor_rows", "citation_rows"):
        edges = nodes.ends(getattr(graph, relation), relation)
        edges = edges[edges[:, 0] != edges[:, 1]]
        edges = edges[:, ::-1] if relation == "link_rows" else np.vstack([edges, edges[:, ::-1]])
        is_edge = is_among(asked, edges)
        twins = is_edge[: len(sample)].sum()
        by_chance = is_edge[len(sample) :].sum() * len(sample) / max(len(misses), 1)
        if twins > 2 * by_chance + FEWEST_TWINS + LEAST_SHARE * len(sample) * min(
            len(edges) / max(graph.history.nnz, 1), 1
        ):
            found.append(relation)
    return found
