"""How good the out-of-fold scores are, and where they fail."""

from itertools import pairwise

import numpy as np
import pandas as pd
from markupsafe import Markup

from linkstack.common.metrics import best_f1, counts_above
from linkstack.common.report import plots
from linkstack.common.report.cards import calibration, downsampled, precision_recall
from linkstack.common.report.page import card, table
from linkstack.scoring.validation import Validation

DEGREE_BANDS = [0, 1, 2, 4, 8, 16, 32, 64, 128, 256]


def accuracy_cards(
    validation: Validation, scores: np.ndarray, ablation: pd.DataFrame, ratios: list[float]
) -> list[Markup]:
    """The ablation, and plots of how the out-of-fold `scores` sort the validation pairs."""
    labels, unseen = validation.labels, ~validation.known
    scored = {"all pairs": (labels, scores)}
    if not unseen.all() and labels[unseen].any():
        scored["unseen pairs"] = labels[unseen], scores[unseen]
    _, true, false = counts_above(labels, scores)
    shares, f1 = (true + false) / len(labels), 2 * true / (true + false + true[-1])
    near = abs(shares - labels.mean()) < 0.2
    near |= near.sum() < 2
    by_ratio = plots.lines({"F1": (downsampled(shares[near]), downsampled(f1[near]))}, "ratio", "F1", marks=ratios)
    peak = (
        f"The best ratio is {shares[f1.argmax()]:.3f}, where {labels.mean():.0%} of the pairs are links. "
        "Dotted: the config's ratios."
    )
    steps = ablation.rename(columns={"oof_f1": "F1", "oof_f1_unseen": "F1, unseen", "oof_auc": "AUC"})
    return [
        card("Ablation", table(steps[["step", "F1", "F1, unseen", "AUC"]]), "Each step adds a family of blocks."),
        card("F1 against the cutoff ratio", by_ratio, peak),
        precision_recall(scored),
        calibration(scored),
    ]


def degree_cards(
    validation: Validation, scores: np.ndarray, node_degrees: np.ndarray, names: list[str]
) -> list[Markup]:
    """`node_degrees` has the links of each pair's two ends, in the graph that described it. `names` say which."""
    predicted = scores >= best_f1(validation.labels, scores).threshold
    note = "At the best overall threshold. A band with few links has a harder task, and one with none has no F1."
    return [
        card(f"F1 by {name}", table(f1_by_degree(validation.labels == 1, predicted, links)), note)
        for name, links in zip(names, node_degrees.T, strict=True)
    ]


def f1_by_degree(labels: np.ndarray, predicted: np.ndarray, node_degrees: np.ndarray) -> pd.DataFrame:
    """Pairs, links, errors and F1 for each band of `degree`, as a table."""
    outcomes = {"pairs": 1, "links": labels, "missed": labels & ~predicted, "false alarms": predicted & ~labels}
    bands = pd.DataFrame(outcomes).groupby(np.digitize(node_degrees, DEGREE_BANDS) - 1).sum()
    found = bands["links"] - bands["missed"]
    bands["F1"] = (2 * found / (2 * found + bands["missed"] + bands["false alarms"])).where(bands["links"] > 0)
    names = [str(low) if high == low + 1 else f"{low} to {high - 1}" for low, high in pairwise(DEGREE_BANDS)]
    names.append(f"{DEGREE_BANDS[-1]} and up")
    bands.insert(0, "degree", [names[band] for band in bands.index])
    return bands
