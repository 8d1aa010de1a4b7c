"""Where a pair's score stands among others."""

import numpy as np
import pandas as pd

from linkstack.core.arrays import Columns


def rank_columns(scores: np.ndarray, pairs: np.ndarray) -> Columns:
    """The published four. Ranks are per 100,000 pairs in the list, or a longer test list would shift them all."""
    by_author = pd.Series(-scores).groupby(pairs[:, 0])
    place = by_author.rank().to_numpy() - 0.5
    return {
        "score": scores,
        "rank": unit_rank(scores),
        "author_percentile": 1 - place / by_author.transform("size").to_numpy(),
        "author_rank": place * 100_000 / len(scores),
    }


def unit_rank(scores: np.ndarray) -> np.ndarray:
    """From 0 for the lowest to 1 for the highest."""
    return (pd.Series(scores).rank().to_numpy(np.float32) - 0.5) / len(scores)


def z_score(scores: np.ndarray) -> np.ndarray:
    return (scores - scores.mean()) / (scores.std() + 1e-12)
