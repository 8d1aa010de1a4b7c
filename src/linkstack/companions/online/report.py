"""What the replay showed, as metrics and as a page."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from linkstack.common.report import plots
from linkstack.common.report.cards import calibration, precision_recall
from linkstack.common.report.page import card, table
from linkstack.companions.online.history import History
from linkstack.companions.online.replay import Replayed
from linkstack.companions.online.tasks import Task

STRETCHES = 10
SECONDS = {"fit_seconds": "seconds to fit", "update_seconds": "seconds per update"}
STATES = ("frozen", "updated")


def measure(history: History, replays: Mapping[str, Replayed]) -> dict[str, Any]:
    """Give each model's AUC or RMSE on the replayed rows, frozen and updated, and its seconds to fit and to update."""
    labels, task = history.labels[-len(replays["DeepGBM"].scores) :], history.task
    return {
        name: {_key(task, state): task.measure(labels, own) for state, own in zip(STATES, scores.T, strict=True)}
        | seconds
        for name, (scores, seconds) in replays.items()
    }


def headline(task: Task, measured: Mapping[str, Any]) -> dict[str, float]:
    """Pick the three figures that head the report from what `measure` returned."""
    return {
        f"replay {task.metric}, DeepGBM updated": measured["DeepGBM"][_key(task, "updated")],
        "LightGBM frozen": measured["LightGBM"][_key(task, "frozen")],
        "LightGBM refitted": measured["LightGBM"][_key(task, "updated")],
    }


def sections(history: History, replays: Mapping[str, Replayed], used: list[str]) -> dict[str, list[Markup]]:
    """Make the report's cards, by section. `used` names the columns that the final model reads."""
    (frozen, refitted), (_, updated) = replays["LightGBM"].scores.T, replays["DeepGBM"].scores.T
    scores = {"DeepGBM, updated": updated, "LightGBM, frozen": frozen, "LightGBM, refitted": refitted}
    labels = history.labels[-len(updated) :]
    scored = {name: (labels, values) for name, values in scores.items()}
    headings = {_key(history.task, state): f"{history.task.metric}, {state}" for state in STATES} | SECONDS
    models = pd.DataFrame(measure(history, replays)).T.rename(columns=headings).reset_index(names="model")
    note = f"On the last {len(labels):,} training rows. For LightGBM, an update is a refit on all the rows so far."
    return {
        "Data": _data_cards(history, used),
        "Replay": [
            card("The models", table(models), note, wide=True),
            _over_time(history.task, labels, scores),
            *([precision_recall(scored), calibration(scored)] if history.schema.task == "binary" else []),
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
        card("The label over time", plots.lines({"": shares}, "training row", "mean label")),
    ]


def _over_time(task: Task, labels: np.ndarray, scores: Mapping[str, np.ndarray]) -> Markup:
    stretches = [part for part in np.array_split(np.arange(len(labels)), STRETCHES) if len(set(labels[part])) > 1]
    middles = [part.mean() for part in stretches]
    curves = {
        name: (middles, [task.measure(labels[part], own[part]) for part in stretches]) for name, own in scores.items()
    }
    return card(f"{task.metric} along the replay", plots.lines(curves, "replayed row", task.metric))


def _key(task: Task, state: str) -> str:
    return f"{task.metric.lower()}_{state}"
