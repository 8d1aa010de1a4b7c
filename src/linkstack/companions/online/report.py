"""What the replay showed, as metrics and as a page."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from linkstack.companions.online.history import History
from linkstack.companions.online.replay import Replayed
from linkstack.core.metrics import auc
from linkstack.core.report import plots
from linkstack.core.report.cards import calibration, precision_recall
from linkstack.core.report.page import card, table

STRETCHES = 10
HEADINGS = {
    "auc_frozen": "AUC, frozen",
    "auc_updated": "AUC, updated",
    "fit_seconds": "seconds to fit",
    "update_seconds": "seconds per update",
}


def measure(history: History, replays: Mapping[str, Replayed]) -> dict[str, Any]:
    """Give each model's AUC on the replayed rows, frozen and updated, and its seconds to fit and to update."""
    labels = history.labels[-len(replays["DeepGBM"].scores) :]
    return {
        name: {"auc_frozen": auc(labels, scores[:, 0]), "auc_updated": auc(labels, scores[:, 1]), **seconds}
        for name, (scores, seconds) in replays.items()
    }


def headline(measured: Mapping[str, Any]) -> dict[str, float]:
    """Pick the three AUCs that head the report from what `measure` returned."""
    return {
        "replay AUC, DeepGBM updated": measured["DeepGBM"]["auc_updated"],
        "LightGBM frozen": measured["LightGBM"]["auc_frozen"],
        "LightGBM refitted": measured["LightGBM"]["auc_updated"],
    }


def sections(history: History, replays: Mapping[str, Replayed], used: list[str]) -> dict[str, list[Markup]]:
    """Make the report's cards, by section. `used` names the columns that the final model reads."""
    (frozen, refitted), (_, updated) = replays["LightGBM"].scores.T, replays["DeepGBM"].scores.T
    scores = {"DeepGBM, updated": updated, "LightGBM, frozen": frozen, "LightGBM, refitted": refitted}
    labels = history.labels[-len(updated) :]
    scored = {name: (labels, values) for name, values in scores.items()}
    models = pd.DataFrame(measure(history, replays)).T.rename(columns=HEADINGS).reset_index(names="model")
    note = f"On the last {len(labels):,} training rows. For LightGBM, an update is a refit on all the rows so far."
    return {
        "Data": _data_cards(history, used),
        "Replay": [
            card("The models", table(models), note, wide=True),
            _auc_over_time(labels, scores),
            precision_recall(scored),
            calibration(scored),
        ],
    }


def _data_cards(history: History, used: list[str]) -> list[Markup]:
    schema, rows = history.schema, len(history.labels)
    kinds = {name: "number" if name in used else "left out" for name in schema.numeric}
    kinds |= {name: f"category of {len(memory.values):,} values" for name, memory in schema.categories.items()}
    kinds |= {name: "lag" for name in schema.lags if name in used}
    columns = {"column": list(kinds), "read as": list(kinds.values())}
    stretches = np.array_split(np.arange(rows), min(3 * STRETCHES, rows))
    shares = [part.mean() for part in stretches], [history.labels[part].mean() for part in stretches]
    return [
        card("Columns", table(pd.DataFrame(columns)), "A column is left out if it misleads about later rows."),
        card("The label over time", plots.lines({"": shares}, "training row", "share of label 1")),
    ]


def _auc_over_time(labels: np.ndarray, scores: Mapping[str, np.ndarray]) -> Markup:
    stretches = [part for part in np.array_split(np.arange(len(labels)), STRETCHES) if len(set(labels[part])) == 2]
    middles = [part.mean() for part in stretches]
    curves = {name: (middles, [auc(labels[part], own[part]) for part in stretches]) for name, own in scores.items()}
    return card("AUC along the replay", plots.lines(curves, "replayed row", "AUC"))
