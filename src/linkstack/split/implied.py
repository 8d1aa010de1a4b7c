"""Further relations between the two ends of a link, such as the view that comes with a buy.

The view of a held-out buy would give it away, unless the test's buys have theirs in the files too. So a holdout has
one of these for each such relation:

- a share from 0 to 1 of the held-out links that keep their edges, while non-links have them as chance gives them;
- `none`, where no held-out link and no non-link has such an edge;
- `all`, where each has one, as when the test asks which of the viewed items are bought.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from linkstack.common.errors import InputError
from linkstack.common.seeds import named_rng
from linkstack.data.pairs import distinct_pairs, is_among
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.further_relations import last_side
from linkstack.graph.relations import AUTHOR
from linkstack.split.design import Kept
from linkstack.split.twins import FEWEST_TWINS, LEAST_SHARE, links_and_near_misses


class Parallel(NamedTuple):
    """A relation whose edges join what links do."""

    rows: np.ndarray  # their places in `relation_rows`
    pairs: np.ndarray


def parallel_relations(graph: Graph) -> dict[str, Parallel]:
    """By name. In a directed graph, a relation's edges also count the other way round, as NAME_back."""
    found = {}
    for number, relation in enumerate(graph.relations):
        if relation.sides == (AUTHOR, last_side(graph)):
            rows = np.flatnonzero(graph.relation_rows[:, 0] == number)
            found[relation.name] = Parallel(rows, graph.relation_rows[rows, 1:])
            if graph.kind == "directed":
                found[f"{relation.name}_back"] = Parallel(rows, graph.relation_rows[rows, :0:-1])
    return found


@once_per_graph
def implied_relations(graph: Graph) -> list[str]:
    """Those whose edges a link has at twice the odds of a near miss."""
    if not ((parallel := parallel_relations(graph)) and len(graph.link_rows)):
        return []
    (links, misses), found = links_and_near_misses(graph), []
    for name, (_, pairs) in parallel.items():
        chance = is_among(misses, pairs).sum() / max(len(misses), 1)
        expected = len(links) * 2 * chance / (1 + chance)
        least = FEWEST_TWINS + LEAST_SHARE * len(links) * min(len(pairs) / len(graph.link_rows), 1)
        if is_among(links, pairs).sum() > expected + least * (1 - chance):
            found.append(name)
    return found


def kept_in(whole: Graph, given: Mapping[str, Kept]) -> dict[str, Kept]:
    """What is `given`, and a share of 0 for any other relation that the links imply."""
    if unknown := given.keys() - (names := parallel_relations(whole)).keys():
        raise InputError(
            f"config key split.relations: no relation called {min(unknown)} joins the two ends of a link. "
            f"These do: {', '.join(names) or 'none'}."
        )
    safe: dict[str, Kept] = dict.fromkeys(implied_relations(whole), 0.0)
    return safe | dict(given)


def without_implied(known: Graph, whole: Graph, given: Mapping[str, Kept], in_time: bool, seed: int) -> Graph:
    """`known`, without the edges of those links of `whole` that it lacks. In time, an earlier edge stays.

    All relations share a link's draw, so one that keeps its cart also keeps its view.
    """
    if not (kept := kept_in(whole, given)):
        return known
    links = np.column_stack([_numbers_in(known, whole, side)[whole.link_rows[:, side]] for side in (0, 1)])
    missing, is_hidden = links[~is_among(links, known.link_rows)], np.zeros(len(known.relation_rows), bool)
    units, rows = distinct_pairs(np.sort(missing, axis=1) if known.kind == "undirected" else missing)
    draws = named_rng(seed, "implied").random(len(units))[rows]
    for name, parallel in parallel_relations(known).items():
        share = {"none": 0, "all": 1}.get(str(own := kept.get(name, 1)), own)
        is_hidden[parallel.rows] |= is_among(parallel.pairs, missing[draws >= float(share)])
    is_hidden &= np.isnan(known.relation_dates) | (not in_time)
    return known.changed(relation_rows=known.relation_rows[~is_hidden], relation_dates=known.relation_dates[~is_hidden])


def undated_warnings(whole: Graph) -> list[str]:
    """For a training graph of the past."""
    implied = implied_relations(whole)
    return [
        f"The relation {one.name} has no dates. So each training graph also knows its later edges, but for those of "
        "later links, and the backtest may be too high."
        for one in whole.relations
        if one.name in implied and not one.is_dated
    ]


def _numbers_in(known: Graph, whole: Graph, side: int) -> np.ndarray:
    """For each node of `whole`. A training graph of the past lacks some, which get its last number."""
    own, every = ((graph.author_ids, graph.paper_ids)[side] for graph in (known, whole))
    numbers = np.full(len(every), len(own), np.int32)
    numbers[np.isin(every, own)] = np.arange(len(own))
    return numbers


def may_be_asked(graph: Graph, kept: Mapping[str, Kept], pairs: np.ndarray) -> np.ndarray:
    """A mask of the pairs that have an edge in each relation that is `all`."""
    return np.logical_and.reduce(
        [np.ones(len(pairs), bool), *(is_among(pairs, own) for own in _edges(graph, kept, "all"))]
    )


def never_asked(graph: Graph, kept: Mapping[str, Kept], in_time: bool) -> list[np.ndarray]:
    """The edges of the relations that are `none`. In time, links keep their earlier edges, and so must non-links."""
    return [] if in_time else _edges(graph, kept, "none")


def related_non_links(
    graph: Graph, kept: Mapping[str, Kept], taken: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """`count` pairs that may be asked and are not `taken`, where some relation is `all`."""
    pool = distinct_pairs(_edges(graph, kept, "all")[0])[0]
    if not len(pool := pool[may_be_asked(graph, kept, pool) & ~is_among(pool, taken)]):
        raise InputError("config key split.relations: every pair that fits it is a link, so there are no non-links")
    return np.resize(rng.permutation(pool), (count, 2))


def _edges(graph: Graph, kept: Mapping[str, Kept], word: Kept) -> list[np.ndarray]:
    return [own.pairs for name, own in parallel_relations(graph).items() if kept.get(name) == word]
