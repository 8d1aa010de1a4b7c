"""Most rows are so plainly links or non-links that they teach little. A sample of those can stand for them all."""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from linkstack.core.nn.scaling import FURTHEST, Scaler
from linkstack.core.seeds import named_rng
from linkstack.core.store.arrays import chunks_of

EasyShare = Annotated[float, Field(gt=0, le=1)]
PILOT_ROWS, NEWTON_STEPS, PENALTY = 20_000, 8, 10
HARD = 0.1  # a row is always kept if the pilot's probability misses its label by this much


class Thinned(NamedTuple):
    """The rows that are kept, in order, and how many rows each stands for."""

    rows: np.ndarray
    weights: np.ndarray


def thin(table: np.ndarray, columns: list[int], labels: np.ndarray, easy_share: float, seed: int) -> Thinned:
    """Keep each row with a chance, of at least `easy_share`, that grows with the error of a linear model of `columns`.

    Its weight is one over that chance, so a weighted sum of losses is unbiased. A small table is kept whole.
    """
    if easy_share == 1 or len(table) < 2 * PILOT_ROWS:
        return Thinned(np.arange(len(table)), np.ones(len(table), np.float32))
    rng = named_rng(seed, "thinning")
    drawn = np.sort(rng.choice(len(table), PILOT_ROWS, replace=False))
    sample = table[drawn].take(columns, axis=1)
    scaler = Scaler.by_magnitude(len(columns), (([place], values) for place, values in enumerate(sample.T)), FURTHEST)
    slopes, bias = _logistic_regression(scaler.apply(sample), labels[drawn])
    chunks = (scaler.apply(table[chunk].take(columns, axis=1)) for chunk in chunks_of(len(table), 1024))
    errors = np.abs(labels - _sigmoid(np.concatenate([chunk @ slopes for chunk in chunks]) + bias))
    chances = np.clip(errors / HARD, easy_share, 1)
    rows = np.flatnonzero(rng.random(len(table)) < chances)
    return Thinned(rows, (1 / chances[rows]).astype(np.float32))


def _logistic_regression(rows: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, float]:
    """By Newton's method. Importing scikit-learn would take longer than the fit."""
    rows = np.column_stack([rows, np.ones(len(rows), np.float32)])
    slopes, penalty = np.zeros(rows.shape[1], np.float32), PENALTY * np.eye(rows.shape[1])
    for _ in range(NEWTON_STEPS):
        chances = _sigmoid(rows @ slopes)
        bent = rows * np.sqrt(chances * (1 - chances))[:, None]
        slopes -= np.linalg.solve(bent.T @ bent + penalty, (chances - labels) @ rows + PENALTY * slopes)
    return slopes[:-1], float(slopes[-1])


def _sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2
