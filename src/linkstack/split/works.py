"""Training graphs in which some works are not yet written."""

from collections.abc import Callable
from functools import cache

import numpy as np

from linkstack.common.errors import InputError
from linkstack.common.matrices import Sparse, count_matrix, degrees
from linkstack.common.seeds import named_rng
from linkstack.data.pairs import distinct_pairs, keys_of
from linkstack.graph import Graph

VectorsWithout = Callable[[np.ndarray], np.ndarray]  # from the unwritten papers, to vectors that owe them nothing


def comes_from_works(graph: Graph) -> bool:
    """Whether most links are references of a paper that the author is known to have written."""
    return graph.has("wrote") and bool((_at(references_of(graph), graph.link_rows) > 0).mean() > 0.5)


def choose_works(graph: Graph, share: float, seed: int, number: int) -> np.ndarray:
    """One holdout's share of the works: the papers that have both an author and a reference."""
    works = named_rng(seed, "works").permutation(np.flatnonzero(degrees(graph.cites) * graph.wrote.sum(axis=0)))
    if not len(works):
        raise InputError("config key split.unit: `work` needs papers with authors in wrote.csv, and with references")
    first = min(round(number * share * len(works)), len(works) - 1)
    return works[first : max(round((number + 1) * share * len(works)), first + 1)]


def without_works(
    whole: Graph, works: np.ndarray, vectors_without: VectorsWithout | None = None
) -> tuple[Graph, np.ndarray]:
    """The graph as if `works` were not yet written, and the link rows that go with them.

    They lose their authors, references, dates and texts, and take along the links and co-authors that they account for.
    Links and co-authors are sorted, since even their order in the files could tell of a held-out work.
    """
    rest = whole.changed(
        citation_rows=whole.citation_rows[~np.isin(whole.citation_rows[:, 0], works)],
        wrote_rows=whole.wrote_rows[~np.isin(whole.wrote_rows[:, 1], works)],
    )
    links, rows = distinct_pairs(whole.link_rows)
    given, before, after = np.bincount(rows), _at(references_of(whole), links), _at(references_of(rest), links)
    # A file may have a row for each work that cites the paper, or one row for all of them.
    kept = np.maximum(given - (before - after), np.minimum(given, after))
    if whole.has_weights:  # what was left of a weight would be the link itself
        kept = np.where((before > 0) & (after == 0), 0, given)
    teams = distinct_pairs(np.sort(whole.coauthor_rows, axis=1))[0]
    still_met = (_at(whole.wrote @ whole.wrote.T, teams) == 0) | (_at(rest.wrote @ rest.wrote.T, teams) > 0)

    def blanked(unwritten: np.ndarray) -> np.ndarray:
        return np.where(np.isin(np.arange(whole.n_papers), unwritten)[:, None], 0, whole.load_vectors())

    known = rest.changed(
        link_rows=links.repeat(kept, axis=0),
        coauthor_rows=teams[still_met],
        load_vectors=cache(lambda: (vectors_without or blanked)(works)),
        paper_dates=np.where(np.isin(np.arange(len(whole.paper_dates)), works), np.nan, whole.paper_dates),
        load_words=cache(lambda: whole.load_words()[~np.isin(whole.load_words()[:, 0], works)]),
    )
    return known, links.repeat(given - kept, axis=0)


def references_of(graph: Graph) -> Sparse:
    """Author by paper: how many of the author's works cite it. Unlike in `graph.cites`, a work may cite itself."""
    return graph.wrote @ count_matrix(graph.citation_rows, graph.n_papers, graph.n_papers).sign()


def _at(counts: Sparse, pairs: np.ndarray) -> np.ndarray:
    entries = counts.sorted_indices().tocoo()
    keys, wanted = np.append(keys_of(np.column_stack(entries.coords)), np.iinfo(np.int64).max), keys_of(pairs)
    rows = np.searchsorted(keys, wanted)
    return np.where(keys[rows] == wanted, np.append(entries.data, 0)[rows], 0).astype(int)
