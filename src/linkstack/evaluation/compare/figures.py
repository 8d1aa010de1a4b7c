"""One model's figures on one training graph, each with how much every author moves it.

Authors are the units that vary independently, so intervals and paired tests are built from those movements.
With one kind of node, a pair counts in full at both of its ends. That errs on the safe side, by up to a factor of √2.
"""

from typing import Any, NamedTuple

import numpy as np

from linkstack.common.metrics import average_precision, best_f1, counts_above
from linkstack.evaluation.list_quality import gains_by_link
from linkstack.scoring.measures import gains_of_links, is_by_author, title_of


class Figure(NamedTuple):
    """A metric. To first order, leaving an author out would lower `value` by their `influence`."""

    value: float
    authors: np.ndarray  # distinct, by their numbers in the dataset
    influence: np.ndarray

    def to_record(self) -> dict[str, Any]:
        """Plain JSON values, from which `Figure(**record)` builds it again."""
        return {"value": self.value, "authors": self.authors.tolist(), "influence": self.influence.tolist()}


def pair_figures(ends: np.ndarray, labels: np.ndarray, scores: np.ndarray, metric: str = "f1") -> dict[str, Figure]:
    """The `metric` first, the best F1 and the AUC of scored pairs.

    `ends` has each pair's author, or a row of its two nodes.
    """
    authors = ends.reshape(len(ends), -1)[:, 0]
    (f1, threshold), links = best_f1(labels, scores), labels.astype(bool)
    chosen = scores >= threshold
    either = links.astype(float) + chosen
    placements = np.empty(len(scores))
    placements[links] = _share_below(scores[links], scores[~links])
    placements[~links] = 1 - _share_below(scores[~links], scores[links])
    auc = float(placements[links].mean())
    figures = {
        "F1": _summed(f1, ends, (2 * (links & chosen) - f1 * either) / either.sum()),
        "AUC": _summed(auc, ends, (placements - auc) / np.where(links, links.sum(), (~links).sum())),  # DeLong's
    }
    if metric == "ap":
        figures["AP"] = _average_precision(ends, labels, scores)
    elif is_by_author(metric):
        gains = gains_of_links(metric, links, scores, authors)
        figures[title_of(metric)] = _summed(float(gains.mean()), ends[links], (gains - gains.mean()) / len(gains))
    return {title_of(metric): figures[title_of(metric)]} | figures


def _average_precision(ends: np.ndarray, labels: np.ndarray, scores: np.ndarray) -> Figure:
    """A link adds its own precision to the mean, and every pair moves that of the links at or below it."""
    thresholds, true, false = counts_above(labels, scores)
    links, precision, value = np.diff(true, prepend=0), true / (true + false), average_precision(labels, scores)
    place = np.searchsorted(-thresholds, -scores)
    raised, lowered = (np.cumsum((links * one / (true + false))[::-1])[::-1][place] for one in (1, precision))
    return _summed(value, ends, (labels * (precision[place] - value + raised) - lowered) / true[-1])


def list_figures(listed: np.ndarray, links: np.ndarray, k: int, ends: np.ndarray) -> dict[str, Figure]:
    """Recall and NDCG at `k`. `listed` are the recommended pairs, by author and then best first.

    `ends` has each link's author, or a row of its two nodes.
    """
    gains, figures = gains_by_link(listed, links, k), {}
    _, rows, wanted = np.unique(links[:, 0], return_inverse=True, return_counts=True)
    for name, title in (("recall", "recall"), ("ndcg", "NDCG")):
        value = float(gains[name].sum() / len(wanted))
        figures[f"{title}@{k}"] = _summed(value, ends, (gains[name] - value / wanted[rows]) / len(wanted))
    return figures


def _share_below(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    others = np.sort(others)
    return (np.searchsorted(others, scores, "left") + np.searchsorted(others, scores, "right")) / (2 * len(others))


def _summed(value: float, ends: np.ndarray, influence: np.ndarray) -> Figure:
    authors, rows = np.unique(ends.ravel(), return_inverse=True)
    return Figure(value, authors, np.bincount(rows, influence.repeat(ends.size // len(ends))))
