"""Whether the test rows are like the labelled ones, by how well a classifier tells the two apart."""

import numpy as np

from linkstack.common.metrics import auc
from linkstack.common.seeds import named_rng
from linkstack.scoring.rows import STRATA, Rows

BANDS = 6, 4, 4  # of the score, and of the two degrees
MOST_ROWS = 50_000


def telling_auc(labelled: Rows, test: Rows, chances: np.ndarray) -> float:
    """The cross-validated AUC of a histogram of scores and degrees. It is 0.5 for rows that are alike.

    The labelled rows are first drawn in the test's proportions of warm and cold rows, and of links by their `chances`.
    """
    rng, count = named_rng("resemblance"), min(len(chances), MOST_ROWS)
    picked = rng.permutation(len(chances))[:count]
    asked, wanted = test.only(picked), test.strata[picked] + len(STRATA) * (rng.random(count) < chances[picked])
    groups, half = labelled.strata + len(STRATA) * labelled.labels, rng.random(len(labelled.labels)) < 0.5
    # A graph that holds links out has lower degrees, so the test's are thinned alike.
    kept = np.minimum(labelled.density.mean(axis=0) / asked.density[0], 1)
    traits = np.column_stack([asked.scores, rng.binomial(asked.degrees, kept)])
    limits = [np.quantile(own, np.linspace(0, 1, bands + 1)[1:-1]) for own, bands in zip(traits.T, BANDS, strict=True)]

    def cells(table: np.ndarray, strata: np.ndarray) -> np.ndarray:
        return np.ravel_multi_index([strata, *map(np.searchsorted, limits, table.T)], (len(STRATA), *BANDS))

    def alike(among: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        """The cells of labelled rows of these groups. Where there are none of a group, any others stand in."""
        pools = {kind: np.flatnonzero(among & (groups == kind)) for kind in np.unique(kinds)}
        drawn = [
            rng.choice(pool if len(pool) else np.flatnonzero(among), (kinds == kind).sum())
            for kind, pool in pools.items()
        ]
        rows = labelled.only(np.concatenate(drawn))
        return cells(np.column_stack([rows.scores, rows.degrees]), rows.strata)

    theirs, size = np.array_split(cells(traits, asked.strata), 2), len(STRATA) * np.prod(BANDS)
    ours = [alike(among, kinds) for among, kinds in zip((half, ~half), np.array_split(wanted, 2), strict=True)]
    ratio = (np.bincount(theirs[0], minlength=size) + 1) / (np.bincount(ours[0], minlength=size) + 1)
    return auc(np.repeat([1, 0], len(theirs[1])), ratio[np.concatenate([theirs[1], ours[1]])])
