"""How well each stage scores the training proteins out of fold, as metrics and as a page."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from linkstack.common.matrices import Sparse, degrees
from linkstack.common.report import plots
from linkstack.common.report.cards import calibration, precision_recall
from linkstack.common.report.page import card, table
from linkstack.common.store.arrays import chunks_of
from linkstack.companions.proteins.dataset import Proteins
from linkstack.companions.proteins.listing import Listing
from linkstack.companions.proteins.metrics import measure
from linkstack.companions.proteins.plan import FINAL
from linkstack.companions.proteins.scores import CHUNK_ROWS, Scores, pooled
from linkstack.companions.proteins.submission import Predictions

MEASURED_PROTEINS, PLOTTED_PAIRS = 10_000, 4_000_000


def measure_stages(
    data: Proteins,
    bases: Mapping[str, Scores],
    stacked: Scores,
    has_gcn: bool,
    listing: Listing,
    information: np.ndarray,
) -> dict[str, Any]:
    """Give each stage's metrics on the training proteins, from label frequency to the post-processed scores."""
    stages: dict[str, Callable[[np.ndarray], np.ndarray]] = {
        "label frequency": lambda rows: np.tile(data.priors, (len(rows), 1)),
        **bases,
    }
    if len(bases) > 1:
        stages["mean of the base models"] = lambda rows: pooled(bases.values(), rows)
    stages |= {"GCN stacker": stacked, FINAL: stacked} if has_gcn else {FINAL: stacked}
    parts = _in_chunks(_spread_over(data.training, MEASURED_PROTEINS))
    return {
        name: measure(
            data.whole, ((data.truth[rows], listing.of(data, of(rows), name == FINAL)) for rows in parts), information
        )
        for name, of in stages.items()
    }


def measure_test(predictions: Predictions, truth: Sparse, information: np.ndarray) -> dict[str, float]:
    """Give the metrics of what is listed for all those test proteins that `truth` annotates."""
    chunks = ((truth[rows], predictions.of(rows)) for rows in _in_chunks(np.flatnonzero(degrees(truth))))
    return measure(predictions.data.whole, chunks, information)


def _spread_over(rows: int, most: int) -> np.ndarray:
    return np.linspace(0, rows, min(rows, most), endpoint=False).astype(int)


def _in_chunks(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[chunk] for chunk in chunks_of(len(rows), CHUNK_ROWS)]


def heading(metric: str) -> str:
    """Turn the key of a metric or an aspect into a heading: fmax_cellular_component is "Fmax, cellular component"."""
    return metric.replace("fmax_", "Fmax, ").replace("_", " ")


def sections(data: Proteins, metrics: Mapping[str, Any], stacked: Scores) -> dict[str, list[Markup]]:
    """Make the report's cards, by section."""
    test = {"test proteins": metrics["test"]} if "test" in metrics else {}
    stages = pd.DataFrame(metrics["out_of_fold"] | test).T.rename(columns=heading)
    shown = _spread_over(data.training, PLOTTED_PAIRS // len(data.scored))
    targets, scores = data.targets[shown], data.ontology.consistent(stacked(shown))
    scored, aspects = {}, []
    for aspect in np.unique(data.ontology.aspects):
        inside, name = data.ontology.aspects == aspect, heading(aspect)
        counted = ~np.isnan(targets) & inside & (data.ontology.depths > 0)
        if targets[counted].any():
            scored[name] = targets[counted].astype(np.int8), scores[counted]
        annotated = int(data.targets.annotated[aspect].sum())
        aspects.append((name, int((data.whole.aspects == aspect).sum()), int(inside.sum()), annotated))
    sizes = table(pd.DataFrame(aspects, columns=["aspect", "terms", "scored", "proteins"]))
    counts = f"{data.training:,} annotated training proteins, and {len(data.ids) - data.training:,} test proteins."
    note = f"Out of fold, on {min(data.training, MEASURED_PROTEINS):,} training proteins."
    if test:
        note += " The last row scores the written file."
    return {
        "Data": [card("The aspects", sizes, counts)],
        "Accuracy": [
            card("Each stage", table(stages.reset_index(names="stage")), note, wide=True),
            card("Average precision", plots.bars(stages["average precision"], "average precision", 3)),
            *([precision_recall(scored), calibration(scored)] if scored else []),
        ],
    }
