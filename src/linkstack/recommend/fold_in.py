"""Carry a trained embedding over to a graph that has grown, since training again would take minutes."""

import numpy as np
import pandas as pd

from linkstack.common.matrices import unit_rows
from linkstack.graph import Graph

ROUNDS = 2  # a new author may link to new papers alone


def folded_in(embedding: np.ndarray, old: Graph, new: Graph) -> np.ndarray:
    """The embedding for the nodes of `new`. One that had edges in `old` keeps its vector.

    Any other gets the mean direction of its neighbours, at the usual length of its kind.
    """
    sides = (old.author_ids, new.author_ids, 0), (old.paper_ids, new.paper_ids, old.n_authors)
    places = [np.append(pd.Index(before).get_indexer(now), -1) for before, now, _ in sides]
    rows = np.concatenate([np.where(own < 0, -1, own + side[2]) for own, side in zip(places, sides, strict=True)])
    had_edges = np.diff(old.weighted.indptr) > 0
    kept, lengths = (rows >= 0) & had_edges[rows], np.linalg.norm(embedding, axis=1)
    by_side = zip(np.split(lengths, [old.n_authors]), np.split(had_edges, [old.n_authors]), strict=True)
    usual = np.repeat([np.median(own[used]) for own, used in by_side], [new.n_authors, new.n_papers])
    vectors = embedding[rows] * kept[:, None]
    for _ in range(ROUNDS):
        vectors[~kept] = unit_rows(new.weighted[~kept] @ vectors) * usual[~kept, None]
    return vectors
