"""Find the numbers that mislead about the future, such as a month, and the lags that say nothing."""

import numpy as np

from linkstack.companions.online.history import History
from linkstack.stackers.trees import BoosterSettings
from linkstack.stackers.trees.boosting import Trees, boost

LATER_SHARE, MOST_LEARNED, MOST_ROWS, SHUFFLES = 0.25, 500_000, 50_000, 2
WORTH_A_LAG = 0.001  # of AUC, or of the labels' variance


def fit_trees(history: History, trees: BoosterSettings, seed: int) -> Trees:
    """Fit LightGBM to the numbers and the categories."""
    schema, table, labels = history
    return Trees(boost(table, labels, trees, seed, categories=history.categories, objective=schema.task))


def misleading_columns(history: History, trees: BoosterSettings, seed: int) -> list[str]:
    """Name the numeric columns and lags to leave out, or none if that would leave no column.

    They are those that only ever grow, and those that do not help trees fitted on early rows to score the later rows.
    """
    numbers = zip(history.schema.numbers, history.table.T, strict=False)
    found = [name for name, values in numbers if (np.diff(values) >= 0).all()]
    worth = _merit_lost_by_shuffling(history.without(found), trees, seed)
    found += [name for name, lost in worth.items() if lost < (0 if name in history.schema.numeric else WORTH_A_LAG)]
    return found if len(found) < history.table.shape[1] else []


def _merit_lost_by_shuffling(history: History, trees: BoosterSettings, seed: int) -> dict[str, float]:
    rng, cut = np.random.default_rng(seed), round((1 - LATER_SHARE) * len(history.labels))
    early = history.rows(slice(0, cut, 1 + cut // MOST_LEARNED))
    later = history.rows(slice(cut, None, 1 + (len(history.labels) - cut) // MOST_ROWS))
    if not (history.schema.numbers and early.has_varied_labels() and later.has_varied_labels()):
        return {}
    model = fit_trees(early, trees, seed)
    intact = history.task.merit(later.labels, model.predict(later.table))

    def shuffled_merit(column: int) -> float:
        table = later.table.copy()
        rng.shuffle(table[:, column])
        return history.task.merit(later.labels, model.predict(table))

    numbers = enumerate(history.schema.numbers)
    return {name: intact - sum(map(shuffled_merit, [column] * SHUFFLES)) / SHUFFLES for column, name in numbers}
