"""A split's validation pairs: its held-out links, mixed with as many non-links of the kind that its holdout names."""

import logging

import numpy as np

from linkstack.common.errors import InputError
from linkstack.common.matrices import degrees
from linkstack.data.pairs import DRAWING_ROUNDS, NO_NON_LINKS, distinct_pairs, draw_non_links, membership
from linkstack.graph import Graph
from linkstack.split.design import COLD_SIDES, Negatives
from linkstack.split.hard_negatives import near_papers
from linkstack.split.holdouts import ONLY_LINKS_DIFFER, Holdout, Split
from linkstack.split.implied import may_be_asked, never_asked, related_non_links

log = logging.getLogger(__name__)
MOST_UNSEEN = 4  # times the known nodes. With more, few non-links would be left among those
MOST_LINKS = 50_000  # of one holdout, with one kind of node. More add time, and next to no accuracy
WALKS = 20  # that are tried for a near non-link, before a popular one takes its place


def validation_pairs(split: Split, all_links: np.ndarray, holdout: Holdout) -> tuple[np.ndarray, np.ndarray]:
    """The shuffled pairs, and their labels. A non-link is none of `all_links`."""
    held_out = distinct_pairs(split.held_out)[0] if split.kind == "pair" else split.held_out
    positives = _among(held_out, *_nodes_asked_about(split))
    positives = positives[may_be_asked(split.known, holdout.relations, positives)]
    rng = np.random.default_rng([holdout.seed, holdout.number] if holdout.number else holdout.seed)
    if split.known.kind == "undirected":  # each link once, from either end
        positives = rng.permuted(positives[positives[:, 0] <= positives[:, 1]], axis=1)
    if split.known.has_one_kind:
        positives = rng.permutation(positives)[:MOST_LINKS]
    pairs = np.vstack([positives, non_links_like(positives, split, all_links, holdout, rng)]).astype(np.int32)
    order = rng.permutation(len(pairs))
    return pairs[order], (order < len(positives)).astype(np.int8)


def non_links_like(
    positives: np.ndarray, split: Split, all_links: np.ndarray, holdout: Holdout, rng: np.random.Generator
) -> np.ndarray:
    """About one non-link for each of `positives`. If the holdout makes nodes cold, it is cold where that link is."""
    graph, links, nodes = split.known, split.own(all_links), list(_nodes_asked_about(split))
    sides = COLD_SIDES[holdout.cold] if split.kind in ONLY_LINKS_DIFFER else ()
    # A test list seldom pairs a node with itself, unless that is a link.
    taken = np.vstack([links, np.column_stack([nodes[0]] * 2)]) if graph.has_one_kind else links
    taken = np.vstack([taken, *never_asked(graph, holdout.relations, split.kind == "time")])
    if "all" in holdout.relations.values():
        return related_non_links(graph, holdout.relations, taken, len(positives), rng)
    if holdout.negatives == "uniform" and not sides:
        return draw_non_links(taken, nodes[0], nodes[1], len(positives), rng)
    linked = _among(distinct_pairs(links)[0], *nodes)
    for side in sides:  # a node that has no link at all may be new, so its pairs are not known to be non-links
        nodes[side] = np.unique(linked if graph.has_one_kind else linked[:, side])
    if holdout.negatives in ("popular", "near"):
        nodes[1] = linked[:, 1]
    is_cold = [graph.is_cold(side) & (side in sides) for side in (0, 1)]
    strata, found = is_cold[0][positives[:, 0]] + 2 * is_cold[1][positives[:, 1]], []
    for stratum in np.unique(strata):
        alike = positives[strata == stratum]
        pools = [nodes[side][is_cold[side][nodes[side]] == is_cold[side][alike[0, side]]] for side in (0, 1)]
        found.append(_redrawn(graph, alike, pools, taken, holdout.negatives, rng))
    if not sum(map(len, found)):
        raise InputError(NO_NON_LINKS)
    return np.vstack(found)


def _redrawn(
    graph: Graph,
    positives: np.ndarray,
    pools: list[np.ndarray],
    links: np.ndarray,
    kind: Negatives,
    rng: np.random.Generator,
) -> np.ndarray:
    """Replace one end of each link, or both, from `pools` until it is no link. Some never are, and are left out."""
    pairs, is_link = positives.copy(), np.ones(len(positives), bool)
    is_among_links = membership(links)
    for attempt in range(DRAWING_ROUNDS):
        rows = np.flatnonzero(is_link)
        for side in {"uniform": (0, 1), "per_paper": (0,)}.get(kind, (1,)):
            pairs[rows, side] = rng.choice(pools[side], len(rows))
        if kind == "near" and attempt < WALKS:
            warm = rows[~graph.is_cold(0)[pairs[rows, 0]] & ~graph.is_cold(1)[positives[rows, 1]]]
            pairs[warm, 1] = near_papers(graph, pairs[warm, 0], rng)
        is_link[rows] = is_among_links(pairs[rows])
        if not is_link.any():
            break
    return pairs[~is_link]


def with_unseen(links: np.ndarray, is_described: np.ndarray) -> np.ndarray:
    """The nodes of one side to draw non-links from, given each one's number of links and whether more is known.

    A node that only links can name is in the dataset because it has one, so if the graph shows none, it was held
    out. A test list also names nodes that have no link anywhere. So the blank nodes are repeated until they stand for
    as many as the links seem to miss.
    """
    blank = np.flatnonzero(~is_described & (links == 0))
    lacking = min(unseen_nodes(links[~is_described]), MOST_UNSEEN * len(links)) - len(blank)
    stand_ins = np.resize(blank, lacking) if lacking > 0 and len(blank) else blank[:0]
    return np.concatenate([np.arange(len(links)), stand_ins])


def unseen_nodes(links: np.ndarray) -> int:
    """iChao1, which ecologists use for the species that a sample missed, from those that it holds one to four times."""
    once, twice, three, four = np.bincount(links.astype(int), minlength=5)[1:5].astype(float)
    uneven = three / (4 * (four + 1)) * max(once - twice * three / (2 * (four + 1)), 0)
    return int(once * (once - 1) / (2 * (twice + 1)) + uneven)


def _nodes_asked_about(split: Split) -> tuple[np.ndarray, np.ndarray]:
    graph = split.known
    if graph.has_one_kind:  # an edge list is of a whole graph, and no sample from a larger one
        return graph.named_authors, graph.named_authors
    authors_links, papers_links = degrees(graph.history)[:-1], degrees(graph.readers)[:-1]
    described_authors, described_papers = (is_described[:-1] for is_described in graph.is_described)
    if split.kind not in ONLY_LINKS_DIFFER:
        # A paper that only a held-out work names would give its link away by having no edges, so it is left out.
        authors, papers = graph.named_authors, np.flatnonzero(described_papers | (papers_links > 0))
        if len(_among(split.held_out, authors, papers)):
            return authors, papers
        log.warning("warning: no held-out link joins an author and a paper that other works name, so F1 means little")
    return with_unseen(authors_links, described_authors), with_unseen(papers_links, described_papers)


def _among(links: np.ndarray, authors: np.ndarray, papers: np.ndarray) -> np.ndarray:
    return links[np.isin(links[:, 0], authors) & np.isin(links[:, 1], papers)]
