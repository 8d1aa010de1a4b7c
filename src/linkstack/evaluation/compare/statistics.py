"""From each seed's figures to means, intervals and paired tests."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from linkstack.evaluation.compare.figures import Figure

CONFIDENCE = 0.95


def summarise(figures: Mapping[str, Sequence[Figure]]) -> pd.DataFrame:
    """A row for each model, from its figure of one metric under each seed.

    It has the mean, its interval over authors, the seeds' standard deviation, and Holm's adjusted p-value of a paired
    t-test against the model with the highest mean. An author counts once, however many seeds ask about them.
    """
    authors = np.unique(np.concatenate([figure.authors for each in figures.values() for figure in each]))
    values = pd.DataFrame({name: [figure.value for figure in each] for name, each in figures.items()})
    influences = pd.DataFrame({name: _mean_influence(each, authors) for name, each in figures.items()})
    means, student = values.mean(), stats.t(len(authors) - 1)
    margins, best = student.ppf((1 + CONFIDENCE) / 2) * _standard_errors(influences), means.idxmax()
    # The data picks the best, so the correction must cover every pair of models, and not only those that are shown.
    pairs = list(combinations(figures, 2))
    gaps = pd.Series([abs(means[one] - means[other]) for one, other in pairs], dtype=float)
    errors = _standard_errors(
        pd.DataFrame({n: influences[one] - influences[other] for n, (one, other) in enumerate(pairs)})
    )
    adjusted = zip(pairs, _holm(2 * student.sf((gaps / errors).mask(gaps == 0, 0))), strict=True)
    p_values = pd.Series(
        {other if one == best else one: p for (one, other), p in adjusted if best in (one, other)}, dtype=float
    )
    columns = {"mean": means, "low": means - margins, "high": means + margins, "seed_sd": values.std(), "p": p_values}
    return pd.DataFrame(columns, index=list(figures))


def _mean_influence(figures: Sequence[Figure], authors: np.ndarray) -> np.ndarray:
    total = np.zeros(len(authors))
    for figure in figures:
        total[np.searchsorted(authors, figure.authors)] += figure.influence
    return total / len(figures)


def _standard_errors(influences: pd.DataFrame) -> pd.Series:
    return influences.std() * len(influences) ** 0.5


def _holm(p_values: np.ndarray) -> np.ndarray:
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted
