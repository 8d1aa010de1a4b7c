"""How well each stage scores the training proteins out of fold, as metrics and as a page."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from linkstack.companions.proteins.dataset import Proteins
from linkstack.companions.proteins.metrics import measure
from linkstack.companions.proteins.plan import FINAL
from linkstack.companions.proteins.scores import Listing, mean_of
from linkstack.companions.proteins.targets import priors
from linkstack.core.report import plots
from linkstack.core.report.cards import calibration, precision_recall
from linkstack.core.report.page import card, table

PLOTTED_PROTEINS = 1000


def measure_stages(
    data: Proteins, bases: Mapping[str, np.ndarray], stacked: np.ndarray, listing: Listing
) -> dict[str, Any]:
    """Give each stage's metrics on the training proteins, from label frequency to the post-processed stacker."""
    stages = {
        "label frequency": np.broadcast_to(priors(data.targets), stacked.shape),
        **bases,
        "mean of the base models": mean_of(list(bases.values())),
        "GCN stacker": stacked,
        FINAL: stacked,
    }
    return {
        name: measure(data.whole, data.truth, listing.of(data, scores, post_process=name == FINAL))
        for name, scores in stages.items()
    }


def heading(metric: str) -> str:
    """Turn the key of a metric or an aspect into a heading: fmax_cellular_component is "Fmax, cellular component"."""
    return metric.replace("fmax_", "Fmax, ").replace("_", " ")


def sections(data: Proteins, metrics: Mapping[str, Any], stacked: np.ndarray) -> dict[str, list[Markup]]:
    """Make the report's cards, by section. `stacked` has the stacker's scores for the training proteins."""
    test = {"test proteins": metrics["test"]} if "test" in metrics else {}
    stages = pd.DataFrame(metrics["out_of_fold"] | test).T.rename(columns=heading)
    shown = slice(None, None, 1 + data.training // PLOTTED_PROTEINS)
    targets, scores = data.targets[shown], data.ontology.consistent(stacked[shown])
    scored, aspects = {}, []
    for aspect in np.unique(data.ontology.aspects):
        inside, name = data.ontology.aspects == aspect, heading(aspect)
        counted = ~np.isnan(targets) & inside & (data.ontology.depths > 0)
        if targets[counted].any():
            scored[name] = targets[counted].astype(np.int8), scores[counted]
        annotated = int(np.nansum(data.targets[:, inside], axis=1).astype(bool).sum())
        aspects.append((name, int((data.whole.aspects == aspect).sum()), int(inside.sum()), annotated))
    sizes = table(pd.DataFrame(aspects, columns=["aspect", "terms", "scored", "proteins"]))
    counts = f"{data.training:,} annotated training proteins, and {len(data.ids) - data.training:,} test proteins."
    note = "Out of fold, on the training proteins." + " The last row scores the written file." * bool(test)
    return {
        "Data": [card("The aspects", sizes, counts)],
        "Accuracy": [
            card("Each stage", table(stages.reset_index(names="stage")), note, wide=True),
            card("Average precision", plots.bars(stages["average precision"], "average precision", 3)),
            *([precision_recall(scored), calibration(scored)] if scored else []),
        ],
    }
