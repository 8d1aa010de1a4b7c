"""How good the forecasts were, in the holdout and wherever the readings hold a backtest's answers."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from markupsafe import Markup

from linkstack.common.report import plots
from linkstack.common.report.page import card, table
from linkstack.companions.air.combination import Combination
from linkstack.companions.air.dataset import Air
from linkstack.companions.air.metric import concentrations, cup_smapes, smape
from linkstack.companions.air.plan import BLEND, MEDIAN, MODELS
from linkstack.companions.air.settings import POLLUTANTS, STEPS
from linkstack.companions.air.times import as_text

HORIZONS = [(0, 6), (6, 12), (12, 24), (24, 48)]
MEMBERS, SHOWN_FEATURES = [MEDIAN, *MODELS.values()], 15


class Outcome(NamedTuple):
    """A period's measured concentrations, and each model's forecasts of them: examples x steps x pollutants."""

    answers: np.ndarray
    forecasts: dict[str, np.ndarray]
    stations: int

    @classmethod
    def of(cls, answers: np.ndarray, members: np.ndarray, combination: Combination, stations: int) -> Self:
        """Make an outcome from the members' log-scale forecasts, with their blend as one more model."""
        each = {name: concentrations(members[..., at]) for at, name in enumerate(MEMBERS)}
        return cls(answers, each | {BLEND: combination.forecast(members)}, stations)

    def smape(self, model: str, *part: Any) -> float | None:
        """Return one model's SMAPE, over everything or over what `part` indexes. None if nothing can be compared."""
        return smape(self.answers[part], self.forecasts[model][part])

    def by_origin(self, model: str) -> pd.Series:
        """Return one model's SMAPE from each origin, as the KDD Cup scored a day. NaN if nothing can be compared."""
        shape = -1, self.stations, *self.answers.shape[1:]
        return pd.Series(cup_smapes(self.answers.reshape(shape), self.forecasts[model].reshape(shape)), dtype=float)

    def cup_smape(self, model: str) -> float | None:
        """Return the mean of `by_origin`."""
        return float(daily.mean()) if len(daily := self.by_origin(model).dropna()) else None

    def measure(self) -> dict[str, Any]:
        """Give each model's SMAPE overall, as the Cup's, for each range of steps, and for each pollutant."""
        every = slice(None)
        return {
            model: {"smape": self.smape(model), "cup_smape": self.cup_smape(model)}
            | {f"steps {first}-{end - 1}": self.smape(model, every, slice(first, end)) for first, end in HORIZONS}
            | {name: self.smape(model, ..., at) for at, name in enumerate(POLLUTANTS)}
            for model in self.forecasts
        }


def sections(
    air: Air, outcomes: Mapping[str, Outcome], latest: np.ndarray, combination: Combination, gains: pd.Series
) -> dict[str, list[Markup]]:
    """Make the report's cards, by section.

    `latest` is the forecast from the last origin, as stations x steps x pollutants.
    """
    learned = air.values[: air.origins[0]]
    gaps = pd.DataFrame({"variable": air.variables, "% missing": 100 * np.isnan(learned).mean(axis=(0, 1))})
    start, end = as_text(air.start + np.array([0, air.origins[0]]))
    span = f"{len(air.stations)} stations, from {start} to the first origin, {end}."
    weights = pd.Series(combination.blend.weights, MEMBERS)
    factors = ", ".join(f"{name} {factor:.2f}" for name, factor in zip(POLLUTANTS, combination.factors, strict=True))
    notes = {
        "holdout": "The end of the training period, from models fitted before it. The blend was fitted here.",
        "backtest": "From your origins, wherever there is a reading to compare with.",
    }
    return {
        "Data": [card("Gaps in the training period", table(gaps, decimals=1), span)],
        **{name.capitalize(): _accuracy(air.stations, outcome, notes[name]) for name, outcome in outcomes.items()},
        "Models": [
            card("The blend", plots.bars(weights, "weight", 2), f"Its forecasts are then multiplied: {factors}."),
            card("What the trees use most", plots.bars(gains.nlargest(SHOWN_FEATURES), "share of the gain", 3)),
        ],
        "Last forecast": _last_forecast(air, latest),
    }


def _accuracy(stations: Sequence[str], outcome: Outcome, note: str) -> list[Markup]:
    models = pd.DataFrame(outcome.measure(), dtype=float).T.rename(
        columns={"smape": "SMAPE", "cup_smape": "as the Cup's"}
    )
    by_step = {
        model: (range(STEPS), np.array([outcome.smape(model, slice(None), step) for step in range(STEPS)], float))
        for model in outcome.forecasts
    }
    by_station = {
        model: np.array([outcome.smape(model, slice(at, None, len(stations))) for at in range(len(stations))], float)
        for model in (MEDIAN, BLEND)
    }
    return [
        card("SMAPE", table(models.reset_index(names="model")), note, wide=True),
        card("By step", plots.lines(by_step, "hours after the origin", "SMAPE")),
        card("By station", table(pd.DataFrame({"station": stations, **by_station}))),
    ]


def _last_forecast(air: Air, latest: np.ndarray) -> list[Markup]:
    origin, cards = air.origins[-1], []
    hours = np.arange(-STEPS, STEPS)
    for at, name in enumerate(POLLUTANTS):
        if not np.isnan(latest[..., at]).all():
            measured = pd.DataFrame(air.pollutants[origin + hours, :, at]).mean(axis=1).to_numpy()
            curves = {"measured": (hours, measured), "forecast": (hours[STEPS:], latest[..., at].mean(axis=0))}
            plot = plots.lines(curves, f"hours after {as_text(air.start + origin)}", name, marks=[0])
            cards.append(card(name, plot, "The mean over the stations."))
    return cards
