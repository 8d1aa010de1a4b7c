"""Replay the end of the history: predict each batch, and only then learn from it."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from linkstack.common.errors import InputError
from linkstack.common.progress import progress
from linkstack.companions.online.history import History
from linkstack.companions.online.settings import ReplaySettings
from linkstack.stackers.folds import Model


class Learner(NamedTuple):
    """The two things that a replay asks of a kind of model: to fit one, and to update it with a batch."""

    fit: Callable[[History], Model]
    update: Callable[[Any, History, History], Model]  # from the model, the new batch and all the rows so far


class Replayed(NamedTuple):
    """One model's scores in a replay, as replayed rows x 2, and how long it took to fit and to update."""

    scores: np.ndarray  # for each replayed row: from the frozen model, and from the updated one
    seconds: dict[str, float]  # for the fit, and for one update


def batches_of(history: History, settings: ReplaySettings) -> list[slice]:
    """Cut the last `settings.share` of the rows into batches. That part and the rest must each hold varied labels."""
    rows = len(history.labels)
    start = rows - round(settings.share * rows)
    if not (history.rows(slice(start)).has_varied_labels() and history.rows(slice(start, None)).has_varied_labels()):
        raise InputError(
            f"config key online.replay.share: the first {start:,} rows of the replay and the last {rows - start:,} "
            "must each hold different labels. The rows must be in time order, not sorted by label."
        )
    edges = np.unique(np.linspace(start, rows, settings.batches + 1).round().astype(int)).tolist()
    return list(map(slice, edges, edges[1:]))


def replay(learner: Learner, history: History, batches: list[slice]) -> Replayed:
    """Fit a model to the rows before the first batch, then score each batch before the model learns from it.

    The same rows are also scored by the first model, frozen.
    """
    started = time.perf_counter()
    model = learner.fit(history.rows(slice(batches[0].start)))
    fit_seconds = time.perf_counter() - started
    frozen, updated, seconds = model.predict(history.table[batches[0].start :]), [], []
    for batch in progress(batches, "batches"):
        updated.append(model.predict(history.table[batch]))
        started = time.perf_counter()
        model = learner.update(model, history.rows(batch), history.rows(slice(batch.stop)))
        seconds.append(time.perf_counter() - started)
    return Replayed(
        np.column_stack([frozen, np.concatenate(updated)]),
        {"fit_seconds": fit_seconds, "update_seconds": float(np.mean(seconds))},
    )
