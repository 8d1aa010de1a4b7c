"""Most rows are so plainly links or non-links that they teach little. A sample of those can stand for them all."""

from typing import Annotated

import numpy as np
from pydantic import Field

from linkstack.common.seeds import named_rng
from linkstack.common.store.arrays import CACHED_ROWS, chunks_of
from linkstack.stackers.linear import SAMPLE_ROWS, Linear

EasyShare = Annotated[float, Field(gt=0, le=1)]
HARD = 0.1  # a row is always kept if the pilot's probability misses its label by this much


def importance_sample(
    table: np.ndarray, columns: list[int], labels: np.ndarray, easy_share: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Keep each row with a chance, of at least `easy_share`, that grows with the error of a linear model of `columns`.

    It returns the kept rows, in order, and their weights. A weight is one over that chance, so a weighted sum of losses
    is unbiased. A small table is kept whole.
    """
    if easy_share == 1 or len(table) < 2 * SAMPLE_ROWS:
        return np.arange(len(table)), np.ones(len(table), np.float32)
    rng = named_rng(seed, "thinning")
    drawn = np.sort(rng.choice(len(table), SAMPLE_ROWS, replace=False))
    pilot = Linear.fit(table[drawn].take(columns, axis=1), labels[drawn])
    chunks = (table[chunk].take(columns, axis=1) for chunk in chunks_of(len(table), CACHED_ROWS))
    errors = np.abs(labels - np.concatenate(list(map(pilot.predict, chunks))))
    chances = np.clip(errors / HARD, easy_share, 1)
    rows = np.flatnonzero(rng.random(len(table)) < chances)
    return rows, (1 / chances[rows]).astype(np.float32)
