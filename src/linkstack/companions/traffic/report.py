"""How well each model does out of fold, as metrics and as a page."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from linkstack.common.report import plots
from linkstack.common.report.cards import calibration, precision_recall
from linkstack.common.report.page import card, table
from linkstack.companions.traffic.blocks import STATUSES
from linkstack.companions.traffic.decision import Decision, class_f1, confusion, weighted_f1
from linkstack.companions.traffic.features import CURRENT_STATUS, HORIZON, HOUR
from linkstack.companions.traffic.plan import MODELS
from linkstack.companions.traffic.rows import FREE, UNKNOWN
from linkstack.companions.traffic.table import Rows


def statuses_by_model(rows: Rows, members: np.ndarray, decision: Decision) -> dict[str, np.ndarray]:
    """Predict each row's status by its current one, by each model alone, and by the blend.

    A model on its own gets class weights of its own.
    """
    found = {"current status": np.maximum(rows.column(CURRENT_STATUS), FREE).astype(int)}
    for name, shares in zip(MODELS.values(), np.eye(len(MODELS)).tolist(), strict=True):
        found[name] = Decision.fit(members, rows.labels, shares).statuses(members)
    return found | {"blend": decision.statuses(members)}


def measure(labels: np.ndarray, statuses: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """Give each model's weighted F1, and its F1 for each status, from the statuses that it predicted."""
    return {
        name: {"weighted_f1": weighted_f1(labels, own)}
        | {f"f1_{status}": float(f1) for status, f1 in zip(STATUSES[FREE:], class_f1(labels, own), strict=True)}
        for name, own in statuses.items()
    }


def sections(
    rows: Rows, test: Rows, members: np.ndarray, decision: Decision, statuses: Mapping[str, np.ndarray]
) -> dict[str, list[Markup]]:
    """Make the report's cards, by section. `members` has the out-of-fold probabilities: rows x statuses x models."""
    models = pd.DataFrame(measure(rows.labels, statuses)).T.reset_index(names="model")
    models = models.rename(columns=lambda name: name.replace("_", " ").replace("f1", "F1"))
    shares = ", ".join(
        f"{name} {share:.2f}" for name, share in zip(MODELS.values(), decision.blend.weights, strict=True)
    )
    weights = ", ".join(f"{weight:.2f}" for weight in decision.factors)
    note = f"Out of fold, on links that a model never saw. The blend is {shares}, with class weights {weights}."
    counts = pd.DataFrame(confusion(rows.labels, statuses["blend"]), STATUSES[FREE:], STATUSES[FREE:])
    blended = decision.blend.predict(members)
    scored = {name: (rows.labels == FREE + at, blended[:, at]) for at, name in enumerate(STATUSES[FREE:])}
    scored = {name: (truth, scores) for name, (truth, scores) in scored.items() if truth.any()}
    return {
        "Data": [_sample_beside_test({"training, as drawn": rows, "test": test}), _statuses_by_hour(rows)],
        "Accuracy": [
            card("The models", table(models), note, wide=True),
            card("By horizon", _f1_by(rows.column(HORIZON), "slices ahead", rows.labels, statuses)),
            card("By time of day", _f1_by(rows.column(HOUR) // 3 * 3, "hour", rows.labels, statuses)),
            card("The blend's errors", table(counts.reset_index(names="truth")), "A column is what was predicted."),
            precision_recall(scored),
            calibration(scored),
        ],
    }


def _sample_beside_test(sides: Mapping[str, Rows]) -> Markup:
    described = [
        {
            "": name,
            "rows": len(own.table),
            "links": len(np.unique(own.links)),
            "mean horizon": float(own.column(HORIZON).mean()),
            "% unknown now": 100 * (own.column(CURRENT_STATUS) == UNKNOWN).mean(),
        }
        for name, own in sides.items()
    ]
    return card("The rows", table(pd.DataFrame(described), decimals=1))


def _statuses_by_hour(rows: Rows) -> Markup:
    shares = pd.crosstab(rows.column(HOUR).astype(int), rows.labels, normalize="index")
    curves = {STATUSES[status]: (shares.index, shares[status]) for status in shares if status != FREE}
    return card("Slow and congested links over the day", plots.lines(curves, "hour", "share of training rows"))


def _f1_by(groups: np.ndarray, name: str, labels: np.ndarray, statuses: Mapping[str, np.ndarray]) -> Markup:
    values = np.unique(groups)
    curves = {
        model: (values, [weighted_f1(labels[groups == value], own[groups == value]) for value in values])
        for model, own in statuses.items()
    }
    return plots.lines(curves, name, "weighted F1")
