"""The metrics that the config's `metric` can name."""

import re
from typing import Annotated

import numpy as np
from pydantic import AfterValidator

from linkstack.common.metrics import auc, average_precision, best_f1, log_loss
from linkstack.common.seeds import named_rng

TITLES = {"f1": "F1", "auc": "AUC", "ap": "AP", "log_loss": "log loss", "mrr": "MRR"}
DRAWN_ROWS = 200_000  # labels are drawn from their probabilities until there are so many


def checked_metric(name: str) -> str:
    """The name in lower case, or a `ValueError` if no metric has it."""
    if name.lower() not in TITLES and not re.fullmatch(r"hits@[1-9]\d*", name.lower()):
        raise ValueError(f"choose one of {', '.join(TITLES)} or hits@K, such as hits@10, not {name!r}")
    return name.lower()


Metric = Annotated[str, AfterValidator(checked_metric)]


def title_of(metric: str) -> str:
    """What messages call it."""
    return TITLES.get(metric, metric.capitalize())


def measure(metric: str, labels: np.ndarray, scores: np.ndarray, authors: np.ndarray) -> float | None:
    """One figure for scored pairs, or None if they lack links or non-links. F1 is that of the best cutoff.

    Labels may be probabilities, for the expected figure.
    """
    if not len(labels) or labels.max() == 0 or labels.min() == 1:
        return None
    if metric == "f1":
        return best_f1(labels, scores).f1
    if plain := {"auc": auc, "ap": average_precision, "log_loss": log_loss}.get(metric):
        return plain(labels, scores)
    rng, draws = named_rng("labels"), 1 if labels.dtype.kind != "f" else min(-(-DRAWN_ROWS // len(labels)), 50)
    gains = np.concatenate(
        [gains_of_links(metric, rng.random(len(labels)) < labels, scores, authors) for _ in range(draws)]
    )
    return float(gains.mean()) if len(gains) else None


def figures_of(
    metric: str, labels: np.ndarray, scores: np.ndarray, authors: np.ndarray, predicted: np.ndarray | None = None
) -> dict[str, float | None]:
    """`metric`, the usual others, and the share of links. F1 is that of the rows `predicted`, if they are given."""
    found = {name: measure(name, labels, scores, authors) for name in (metric, "f1", "auc", "ap", "log_loss")}
    if predicted is not None and labels.any():
        found["f1"] = float(2 * labels[predicted].sum() / (predicted.sum() + labels.sum()))
    return found | {"share": float(labels.mean()) if len(labels) else None}


def is_by_author(metric: str) -> bool:
    """Whether it ranks each link among the other rows of its author."""
    return metric.startswith(("mrr", "hits@"))


def for_any_scores(metric: str) -> str:
    """What to judge a single model by. Its scores need not be probabilities, so the AUC stands in for the log loss."""
    return "auc" if metric == "log_loss" else metric


def gains_of_links(metric: str, is_link: np.ndarray, scores: np.ndarray, authors: np.ndarray) -> np.ndarray:
    """Each link's `mrr` or `hits@K`. Its rank is 1 more than its author's non-links above it, and a tie counts half."""
    keys = authors.astype(np.int64) << 32 | np.unique(-scores, return_inverse=True)[1]
    links, others = keys[is_link], np.sort(keys[~is_link])
    above, not_below = (np.searchsorted(others, links, side) for side in ("left", "right"))
    ranks = 1 + (above + not_below) / 2 - np.searchsorted(others, links >> 32 << 32)
    return 1 / ranks if metric == "mrr" else (ranks <= int(metric.removeprefix("hits@"))).astype(float)
