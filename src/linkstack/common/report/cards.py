"""Report cards that more than one workflow shows."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_curve

from linkstack.common.report import plots
from linkstack.common.report.page import card, table, write_page
from linkstack.common.report.timings import cost_by_rule
from linkstack.common.store.files import save_record

Scored = Mapping[str, tuple[np.ndarray, np.ndarray]]  # labels and scores, by the curve's name
POINTS, SLOWEST = 400, 14


def precision_recall(scored: Scored) -> Markup:
    """Make a card with a precision-recall curve for each named pair of labels and scores."""
    curves = {}
    for name, (labels, scores) in scored.items():
        precision, recall, _ = precision_recall_curve(labels, scores)
        curves[name] = downsampled(recall[:-1]), downsampled(precision[:-1])  # its last point has no threshold
    return card("Precision and recall", plots.lines(curves, "recall", "precision"))


def calibration(scored: Scored) -> Markup:
    """Make a card that plots the share of positives against the mean score, for each named set of scores."""
    curves = {}
    for name, (labels, scores) in scored.items():
        shares, mean_scores = calibration_curve(labels, scores.clip(0, 1), n_bins=10)
        curves[name] = mean_scores, shares
    plot = plots.lines(curves, "mean score", "share that are positive", diagonal=True)
    return card("Calibration", plot, "In ten bands of score. On the diagonal, a score is a probability.")


def time_per_rule(log_folders: Iterable[Path]) -> list[Markup]:
    """Make two cards from the jobs' benchmarks: a plot of the slowest rules, and each rule's time and memory."""
    costs = cost_by_rule(log_folders)
    note = (
        f"{costs['seconds'].sum():,.0f} s in {costs['jobs'].sum()} jobs, each from when it last ran. Jobs may overlap."
    )
    listed = costs.reset_index().rename(columns={"peak_mb": "peak MB"})
    return [
        card("The slowest rules", plots.bars(costs["seconds"][:SLOWEST], "seconds", 0), note),
        card(
            "Time and memory per rule", table(listed, decimals=1), "Memory is sampled, so a short peak can be missed."
        ),
    ]


def write_companion_report(
    snakemake: Any, metrics: Mapping[str, Any], headline: Mapping[str, float], sections: Mapping[str, list[Markup]]
) -> None:
    """Write a companion workflow's metrics file and its report page, which gets a last section of timings."""
    save_record(snakemake.output.metrics, metrics)
    times = time_per_rule([Path(snakemake.log[0]).parent])
    write_page(snakemake.output.page, snakemake.params.title, headline, {**sections, "Time": times})


def downsampled(values: np.ndarray) -> np.ndarray:
    """Pick at most POINTS evenly spaced values, with the first and the last, to keep a plotted curve small."""
    return values[np.linspace(0, len(values) - 1, min(POINTS, len(values))).round().astype(int)]
