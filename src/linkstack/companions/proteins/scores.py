"""Scores of proteins x terms in the cache. Where the terms are many, only each protein's highest are kept."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from linkstack.common.store.arrays import Stored

CHUNK_ROWS = 2000


@dataclass(frozen=True)
class Scores:
    """A stored array that `shortened` made, each term's prior, and a mask of the terms that its model learned."""

    stored: Stored
    priors: np.ndarray
    trained: np.ndarray

    def __call__(self, rows: slice | np.ndarray) -> np.ndarray:
        """These proteins' scores for all terms. One that was not kept gets its prior, or else the lowest kept score."""
        kept = self.stored.rows(rows)
        if not kept.dtype.names:
            return kept
        scores = np.minimum(self.priors, kept["score"].min(axis=1, keepdims=True))
        np.put_along_axis(scores, kept["term"], kept["score"], axis=1)
        return scores


def shortened(scores: np.ndarray, count: int) -> np.ndarray:
    """The scores as they are, or if that is smaller, each row's `count` highest as records of `term` and `score`."""
    record = np.dtype([("term", np.min_scalar_type(scores.shape[1])), ("score", np.float32)])
    if count * record.itemsize >= scores.shape[1] * scores.itemsize:
        return scores
    kept = np.empty((len(scores), count), record)
    kept["term"], kept["score"] = highest(scores, count)
    return kept


def highest(scores: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's `count` highest scores: their columns, ascending, and their values. A tie goes to the lower column."""
    scores, count = np.ascontiguousarray(scores), min(count, scores.shape[1])
    lowest = np.partition(scores, -count, axis=1)[:, [-count]]
    chosen = scores >= lowest
    excess = np.count_nonzero(chosen, axis=1) - count
    for row in np.flatnonzero(excess):
        chosen[row, np.flatnonzero(scores[row] == lowest[row])[-excess[row] :]] = False
    places = np.flatnonzero(chosen).reshape(-1, count)
    return places % scores.shape[1], scores.take(places)


def pooled(models: Collection[Scores], rows: slice | np.ndarray) -> np.ndarray:
    """Each term's mean over the models that learned it, or else over all. A prior would hold the others down."""
    votes = np.array([model.trained for model in models])
    votes |= ~votes.any(axis=0)
    weights = (votes / votes.mean(axis=0)).astype(np.float32)
    return np.divide(sum(model(rows) * own for model, own in zip(models, weights, strict=True)), len(models))
