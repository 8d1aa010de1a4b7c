"""Where a pair's score stands among others: those in its list, as published, or a fixed reference."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from linkstack.common.matrices import degrees
from linkstack.common.seeds import named_rng
from linkstack.common.store.arrays import Columns
from linkstack.graph import Graph

Among = Literal["list", "reference"]
RANK_COLUMNS = ("score", "rank", "author_*")
REFERENCE_PAIRS, REFERENCE_PAPERS = 20_000, 128


def rank_columns(graph: Graph, score: Callable[[np.ndarray], np.ndarray], pairs: np.ndarray, among: Among) -> Columns:
    """Score the pairs, and return columns that say where each score stands, overall and for its author.

    `among` says against what: the other pairs of this list, or the graph's fixed `reference_pairs`.
    """
    scores = score(pairs)
    if among == "list":
        return {"score": scores, "rank": unit_rank(scores, scores), **_among_the_authors_pairs(graph, scores, pairs)}
    authors, row = np.unique(pairs[:, 0], return_inverse=True)
    papers = reference_pairs(graph)[:REFERENCE_PAPERS, 1]
    own = score(np.column_stack([np.repeat(authors, len(papers)), np.tile(papers, len(authors))]))
    own = own.reshape(len(authors), len(papers))
    return {
        "score": scores,
        "rank": unit_rank(scores, score(reference_pairs(graph))),
        "author_percentile": (own[row] < scores[:, None]).mean(axis=1),
        "author_z": (scores - own.mean(axis=1)[row]) / (own.std(axis=1)[row] + 1e-6),
    }


def reference_pairs(graph: Graph) -> np.ndarray:
    """Draw the random (author, paper) pairs that scores are ranked against. Graphs of one size get the same ones."""
    shape = graph.n_authors - 1, graph.n_papers - 1
    return named_rng("reference").integers(shape, size=(REFERENCE_PAIRS, 2), dtype=np.int32)


def unit_rank(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The share of the others that score lower, with ties counting half."""
    others = np.sort(others)
    lower, past_its_ties = np.searchsorted(others, scores), np.searchsorted(others, others, "right")
    next_up = np.minimum(lower, len(others) - 1)
    twice_lower = lower + np.where(others[next_up] == scores, past_its_ties[next_up], lower)
    return twice_lower.astype(np.float32) / 2 / len(others)


def z_score(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Say how many of the others' standard deviations each score lies above their mean."""
    return (scores - others.mean()) / (others.std() + 1e-12)


def _among_the_authors_pairs(graph: Graph, scores: np.ndarray, pairs: np.ndarray) -> Columns:
    import pandas as pd  # slow to import, and only the published ranks need it

    # An author with no edges may stand for many whom no training file names, so each of their pairs is ranked alone.
    is_blank = (degrees(graph.history) + degrees(graph.coauthors) == 0)[pairs[:, 0]]
    by_author = pd.Series(-scores).groupby(np.where(is_blank, -1 - np.arange(len(pairs)), pairs[:, 0]))
    place = by_author.rank().to_numpy() - 0.5
    return {
        "author_percentile": 1 - place / by_author.transform("size").to_numpy(),
        "author_rank": place * 100_000 / len(scores),  # per 100,000 pairs, or a longer list would shift every rank
    }
