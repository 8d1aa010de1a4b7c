"""Which blocks the stacker leans on, and how the test pairs differ from those that it learned from."""

import numpy as np
import pandas as pd
from markupsafe import Markup
from scipy.stats import ks_2samp
from sklearn.metrics import log_loss

from linkstack.common.report import plots
from linkstack.common.report.page import card, table
from linkstack.common.seeds import named_rng
from linkstack.common.store.arrays import Table, chunks_of
from linkstack.stackers.stage import FinalStage

SAMPLE_ROWS, MOST_DRIFTED = 20_000, 10


def sample_of(rows: np.ndarray) -> np.ndarray:
    """A mask that keeps at most SAMPLE_ROWS of those that `rows` marks."""
    chosen = np.zeros(len(rows), dtype=bool)
    chosen[named_rng("sample").permutation(np.flatnonzero(rows))[:SAMPLE_ROWS]] = True
    return chosen


def read_rows(columns: Table, chosen: np.ndarray) -> np.ndarray:
    """The rows of a cached table that the mask `chosen` picks, read a chunk at a time."""
    return np.vstack([columns.rows(chunk)[chosen[chunk]] for chunk in chunks_of(len(chosen), 50_000)])


def importance_by_block(stage: FinalStage, rows: np.ndarray, labels: np.ndarray, names: list[str]) -> pd.Series:
    """How much the log loss rises when a block's columns are taken from other rows."""
    blocks = np.array([name.partition(".")[0] for name in names])
    others = rows[named_rng("importance").permutation(len(rows))]

    def loss(shuffled: str | None) -> float:
        return log_loss(labels, stage.predict(np.where(blocks == shuffled, others, rows), names), labels=[0, 1])

    return (pd.Series({block: loss(block) for block in np.unique(blocks)}) - loss(None)).sort_values(ascending=False)


def importance_card(stage: FinalStage, rows: np.ndarray, labels: np.ndarray, names: list[str]) -> Markup:
    """A plot of how much the fitted stackers lean on each block."""
    note = (
        "On the validation pairs that the final stacker learned from. Blocks overlap, so one that it leans on may "
        "still be replaceable: the ablation shows that."
    )
    plot = plots.bars(importance_by_block(stage, rows, labels, names), "rise in log loss when shuffled", 3)
    return card("Importance by block", plot, note)


def drift_cards(rows: dict[str, np.ndarray], scores: dict[str, np.ndarray], names: list[str]) -> list[Markup]:
    """Both have the keys validation and test, and hold pairs that are not in the graph."""
    levels = np.linspace(0, 1, 201)
    curves = {name: (levels, np.quantile(values, levels)) for name, values in scores.items()}
    gaps = ks_2samp(rows["validation"], rows["test"], axis=0, method="asymp").statistic
    drifted = pd.DataFrame({"column": names, "distance": gaps}).nlargest(MOST_DRIFTED, "distance")
    return [
        card(
            "Drift of the scores, validation to test",
            plots.lines(curves, "share of the unseen pairs", "score"),
            "The curves part where the test list has another share of links, or harder pairs.",
        ),
        card(
            "The columns that drift most",
            table(drifted, decimals=3),
            "Kolmogorov-Smirnov distance, from 0 for the same distribution to 1 for no overlap.",
        ),
    ]
