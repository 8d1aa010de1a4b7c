"""Most rows are so plainly links or non-links that they teach little. A sample of those can stand for them all."""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from linkstack.common.seeds import named_rng
from linkstack.common.store.arrays import CACHED_ROWS, chunks_of
from linkstack.stackers.linear import SAMPLE_ROWS, Linear

EasyShare = Annotated[float, Field(gt=0, le=1)]
# A row is always kept if the pilot's probability misses its label by so much. A network keeps more rows than the trees,
# but sees fewer in each epoch, since it draws them anew.
HARD_FOR_TREES, HARD_FOR_A_NETWORK, HARD_EACH_EPOCH = 0.25, 0.1, 0.5


class Sample(NamedTuple):
    """Some rows of a table, in order. A weight is one over a chance, so that a weighted sum of losses is unbiased."""

    rows: np.ndarray
    weights: np.ndarray
    chances_each_epoch: np.ndarray  # with which to draw from these rows in turn


def importance_sample(
    table: np.ndarray, columns: list[int], labels: np.ndarray, easy_share: float, hard: float, seed: int
) -> Sample:
    """Keep each row with a chance, of at least `easy_share`, that grows with the error of a linear model of `columns`.

    It is 1 for an error of `hard`. A small table is kept whole.
    """
    if easy_share == 1 or len(table) < 2 * SAMPLE_ROWS:
        return Sample(np.arange(len(table)), *np.ones((2, len(table)), np.float32))
    rng = named_rng(seed, "thinning")
    drawn = np.sort(rng.choice(len(table), SAMPLE_ROWS, replace=False))
    pilot = Linear.fit(table[drawn].take(columns, axis=1), labels[drawn])
    chunks = (table[chunk].take(columns, axis=1) for chunk in chunks_of(len(table), CACHED_ROWS))
    errors = np.abs(labels - np.concatenate(list(map(pilot.predict, chunks)))).astype(np.float32)
    chances, in_all = (np.clip(errors / each, easy_share, 1) for each in (hard, HARD_EACH_EPOCH))
    rows = np.flatnonzero(rng.random(len(table)) < chances)
    return Sample(rows, 1 / chances[rows], (in_all / chances)[rows])
