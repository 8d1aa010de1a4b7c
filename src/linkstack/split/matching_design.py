"""Choose the design whose holdouts are most like a list of unlabelled pairs.

The list is taken for a mixture of held-out links and of one kind of non-link. Each kind is tried, on a histogram of the
two ends' degrees and of how close they are. All pairs are described from one training graph, so that like meets like.
"""

from typing import get_args

import numpy as np

from linkstack.common.decisions import estimate_share
from linkstack.common.matrices import degrees, scaled, unit_rows, whitening
from linkstack.common.seeds import named_rng
from linkstack.data.pairs import distinct_pairs, is_among, membership
from linkstack.graph import Graph
from linkstack.split.design import Design, Kept, Negatives
from linkstack.split.holdouts import ONLY_LINKS_DIFFER, Holdout, Split, draw_split
from linkstack.split.implied import implied_relations, parallel_relations, related_non_links
from linkstack.split.validation_pairs import non_links_like, unseen_nodes, validation_pairs

SAMPLE, FEWEST_ROWS = 20_000, 50
BANDS = 5, 5, 8  # of the author's degree, of the paper's, and of their similarity
FEW_LINKS, FEW_BANDS = 2000, (3, 3, 5)  # so few leave empty cells by chance, which near non-links would seem to fill
DIM, ROUNDS = 32, 3
MARGIN, MARGIN_PER_ROW = 8, 0.004  # in nats: by how much another kind must fit better than uniform non-links
MOSTLY_LINKS = 0.85  # a fit that needs more links than this more likely takes hard non-links for links
SURPLUS, LEAST_COLD = 0.3, 0.01  # cold rows or nodes count if they exceed the expected by the one, and all by the other
KNOWN_SHARE = 0.1  # of the training links that a list with repeats would have
NEARLY_ALL, NEARLY_NONE = 0.95, 0.1  # of the rows, and of those that chance gives an edge
FEWEST_BY_CHANCE = 10
MOSTLY_KEPT = 0.85  # a share from which all count as kept, since some links are found even among rows that have none


def choose_design(whole: Graph, rows: np.ndarray, holdout: Holdout) -> Design:
    """The design for these rows of a test list. With none, the graph alone says whether some nodes are new."""
    split, rng = draw_split(whole, holdout), named_rng("design")
    is_random = split.kind in ONLY_LINKS_DIFFER
    cold = [is_random and _has_new_nodes(whole, side) for side in (0, 1)]
    is_turned = whole.kind == "directed" and _has_links_turned_round(whole, rows)
    rows = rows[np.sort(rng.permutation(len(rows))[:SAMPLE])]
    is_known, graph = is_among(rows, whole.link_rows), split.known
    pairs, labels = validation_pairs(split, whole.link_rows, holdout)
    is_repeat = is_among(held_out := pairs[labels == 1], graph.link_rows)
    unseen = split.own(rows[~is_known])
    if len(unseen) < FEWEST_ROWS:
        is_asked = whole.cold_ends(rows).any(axis=0) | (not len(rows))
        safe = Design(relations=dict.fromkeys(implied_relations(whole), "none"))
        return safe.with_cold(_cold_sides(whole, np.logical_and(cold, is_asked)))
    links = np.resize(rng.permutation(held_out if is_repeat.all() else held_out[~is_repeat]), (SAMPLE, 2))
    non_links = {
        kind: non_links_like(links, split, whole.link_rows, holdout._replace(negatives=kind), rng)
        for kind in get_args(Negatives)
        if (kind == "reversed") == is_turned or kind == "uniform"
    }
    negatives, share, kept = _with_relations(whole, split, rows[~is_known], links, non_links)
    negatives, share = ("reversed", 0.5) if is_turned else (negatives, share)
    for side in (0, 1) if is_random else ():
        surplus = _cold_surplus(graph, side, unseen, [(links, share), (non_links[negatives], 1 - share)])
        cold[side] = surplus > 1 or (cold[side] and (surplus < -1 or negatives != "uniform"))
    repeats = share * len(unseen) * is_repeat.sum() / max((~is_repeat).sum(), 1)
    whole_pairs = split.kind == "row" and repeats >= FEWEST_ROWS and is_known.sum() < KNOWN_SHARE * repeats
    design = Design(negatives, whole_pairs=bool(whole_pairs), relations=kept)
    return design.with_cold(_cold_sides(whole, np.array(cold)))


def _with_relations(
    whole: Graph, split: Split, rows: np.ndarray, links: np.ndarray, non_links: dict[Negatives, np.ndarray]
) -> tuple[Negatives, float, dict[str, Kept]]:
    """The kind of non-link, the share of links, and how the rows have the edges of each relation beside the links.

    The rows that have no view, say, are a mixture as in any list. That gives the number of non-links, and so of the
    views that are there by chance. Any further view is a link's.
    """
    graph, implied, kept = split.known, implied_relations(whole), dict[str, Kept]()
    is_edge = {name: membership(split.own(own.pairs)) for name, own in parallel_relations(whole).items()}
    rows, of_links = split.own(rows), {name: has(links).mean() for name, has in is_edge.items()}

    def is_related(pairs: np.ndarray) -> np.ndarray:
        return np.logical_or.reduce([np.zeros(len(pairs), bool), *(is_edge[name](pairs) for name in implied)])

    kept |= {
        name: "all" for name, has in is_edge.items() if has(rows).mean() > NEARLY_ALL and of_links[name] > NEARLY_NONE
    }
    if kept:  # the non-links are as close as the links, so only a relation's absence from all links can be seen
        others = related_non_links(graph, kept, split.own(whole.link_rows), SAMPLE, named_rng("related"))
        for name in implied:
            kept.setdefault(name, float(is_edge[name](rows).mean() > is_edge[name](others).mean()))
        return "uniform", 0.5, kept
    unrelated = {kind: pairs[~is_related(pairs)] for kind, pairs in non_links.items()}
    negatives, share = _likeliest(graph, plain := rows[~is_related(rows)], links, unrelated)
    plain_non_links = len(plain) * (1 - share)
    all_non_links = min(plain_non_links * len(non_links[negatives]) / max(len(unrelated[negatives]), 1), len(rows) - 1)
    for name, has in is_edge.items():
        found, by_chance = has(rows).sum(), all_non_links * has(non_links[negatives]).mean()
        if found <= NEARLY_NONE * by_chance and (name in implied or by_chance >= FEWEST_BY_CHANCE):
            kept[name] = "none"
        elif name in implied:
            own = (found - by_chance) / max((len(rows) - all_non_links) * of_links[name], 1)
            kept[name] = 1.0 if own >= MOSTLY_KEPT else round(max(float(own), 0.0), 1)
    return negatives, 1 - all_non_links / len(rows) if implied else share, kept


def _has_links_turned_round(graph: Graph, rows: np.ndarray) -> bool:
    """Whether most rows have their reverse among the rows too, though most links go only one way."""
    if len(rows := rows[rows[:, 0] != rows[:, 1]]) < FEWEST_ROWS:
        return False
    return bool(is_among(rows[:, ::-1], rows).mean() > 0.5 > is_among(graph.link_rows[:, ::-1], graph.link_rows).mean())


def _cold_sides(graph: Graph, is_cold: np.ndarray) -> np.ndarray:
    return np.flatnonzero(is_cold | (graph.has_one_kind and is_cold.any()))


def _has_new_nodes(graph: Graph, side: int) -> bool:
    """Whether more nodes have a description of their own and no link than the tail of the degrees explains."""
    links = degrees(graph.adjacency if graph.has_one_kind else (graph.history, graph.readers)[side])
    described = graph.has_content[side] | (degrees(graph.coauthors) > 0 if side == 0 else False)
    found = np.count_nonzero(described & (links == 0))
    return bool(found > 2 * unseen_nodes(links[described]) + LEAST_COLD * len(links))


def _cold_surplus(graph: Graph, side: int, rows: np.ndarray, mixture: list[tuple[np.ndarray, float]]) -> float:
    """How far the rows with a cold node on this side exceed what the mixture gives. Beyond 1 is no chance."""
    is_cold = graph.is_cold(side)
    found, shares = is_cold[rows[:, side]].sum(), [(is_cold[pairs[:, side]].mean(), share) for pairs, share in mixture]
    expected = (len(rows) - found) * sum(share * cold / max(1 - cold, LEAST_COLD) for cold, share in shares)
    return (found - expected) / (SURPLUS * expected + LEAST_COLD * len(rows) + 3 * (expected + 1) ** 0.5)


def _likeliest(
    graph: Graph, rows: np.ndarray, links: np.ndarray, non_links: dict[Negatives, np.ndarray]
) -> tuple[Negatives, float]:
    """The kind of non-link, and the share of links that goes with it."""
    authors, papers = _directions(graph)

    def pair_features(pairs: np.ndarray) -> np.ndarray:
        similarity = np.einsum("ij,ij->i", authors[pairs[:, 0]], papers[pairs[:, 1]])
        return np.column_stack([degrees(graph.history)[pairs[:, 0]], degrees(graph.readers)[pairs[:, 1]], similarity])

    asked, linked = pair_features(rows), pair_features(links)
    others = {kind: pair_features(pairs) for kind, pairs in non_links.items()}
    # Where most rows are cold, the other end's degree is all that there is to go by.
    is_warm = asked[:, :2] > 0
    side = int(is_warm.sum(axis=0).argmax())
    used = [0, 1, 2] if is_warm.all(axis=1).sum() >= max(FEWEST_ROWS, len(rows) / 10) else [side]
    if is_warm[:, side].sum() < FEWEST_ROWS:
        return "uniform", 0.5
    sizes = FEW_BANDS if graph.has_one_kind and len(distinct_pairs(links)[0]) < FEW_LINKS else BANDS
    steps = [np.linspace(0, 1, count + 1)[1:-1] for count in sizes]
    limits = {trait: np.quantile(np.vstack([linked, others["uniform"]])[:, trait], steps[trait]) for trait in used}

    def cells(table: np.ndarray) -> np.ndarray:
        table = table[(table[:, used[:2]] > 0).all(axis=1)]
        bands = [np.searchsorted(limits[trait], table[:, trait]) for trait in used]
        return np.ravel_multi_index(bands, [sizes[trait] for trait in used])

    def chances(table: np.ndarray) -> np.ndarray:
        counts = np.bincount(cells(table), minlength=np.prod(sizes)) + len(table) / SAMPLE + 0.5
        return (counts / counts.sum())[cells(asked)]

    if_link, shares, fits = chances(linked), {}, {}
    margin = MARGIN + MARGIN_PER_ROW * len(if_link)
    for kind, table in others.items():
        if_not = chances(table)
        share = shares[kind] = estimate_share(if_link / (if_link + if_not), 0.5)
        penalty = margin * ((kind != "uniform") + (kind == "near") / 2 + 2 * (share > MOSTLY_LINKS))
        fits[kind] = np.log(share * if_link + (1 - share) * if_not).sum() - penalty
    best = max(fits, key=lambda kind: fits[kind])
    return best, shares[best]


def _directions(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Rough singular vectors of the links, for the authors and for the papers. They need no compiled kernel."""
    links = scaled(graph.history, (degrees(graph.history) + 2) ** -0.5, (degrees(graph.readers) + 2) ** -0.5)
    papers = named_rng("directions").standard_normal((graph.n_papers, DIM), dtype=np.float32)
    for _ in range(ROUNDS):
        papers = links.T @ (links @ papers)
        papers = papers @ whitening(papers)
    return unit_rows(links @ papers), unit_rows(papers)
