"""Share a pair's log-odds among its columns."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from linkstack.common.seeds import named_rng
from linkstack.common.store.arrays import chunks_of
from linkstack.scoring.cascade import Prefilter
from linkstack.stackers.blend.weights import log_odds
from linkstack.stackers.interface import Fitted
from linkstack.stackers.stage import FinalStage

ROUNDING = 1e-4  # of log-odds that were added up as float32
CHUNK_CELLS = 2**22
USUAL_ROWS = 100  # that a pair is set against, where contributions are sampled


class Contributions(NamedTuple):
    """Log-odds: those of a usual pair, and what each column adds to them."""

    base: float
    by_column: pd.Series
    are_sampled: bool = False


def of_prefilter(prefilter: Prefilter, row: pd.Series) -> Contributions:
    """The terms of its sum. A column at its mean adds nothing."""
    model = prefilter.model
    terms = model.scaler.apply(row[prefilter.columns].to_numpy(np.float32)[None])[0] * model.slopes
    return Contributions(model.bias, pd.Series(terms, prefilter.columns, float))


def of_stage(stage: FinalStage, row: pd.Series, usual: Callable[[], pd.DataFrame]) -> Contributions:
    """A blend adds its members' log-odds with weights, and so their contributions. `usual` gives training rows."""
    members = [_of_stacker(member, row, usual) for member in stage.members]
    weights, bias = (stage.blend.model["weights"], stage.blend.model["bias"]) if stage.blend else ([1], 0)
    return Contributions(
        bias + float(np.dot(weights, [member.base for member in members])),
        pd.concat([member.by_column for member in members], axis=1).fillna(0) @ np.array(weights, float),
        any(member.are_sampled and weight > 0 for member, weight in zip(members, weights, strict=True)),
    )


def _of_stacker(fitted: Fitted, row: pd.Series, usual: Callable[[], pd.DataFrame]) -> Contributions:
    """By its own method if it has one that adds up, which that of a random forest in LightGBM does not."""

    def model(table: np.ndarray) -> np.ndarray:
        return log_odds(fitted.predict(table).astype(float))

    values = row[fitted.columns].to_numpy(np.float32)
    if (own := fitted.stacker.contributions(fitted.model, values)) is not None and len(own) == len(values) + 1:
        found = Contributions(float(own[-1] + np.log(fitted.odds)), pd.Series(own[:-1], fitted.columns))
        if abs(log_odds(expit(found.base + found.by_column.sum())) - model(values[None])[0]) <= ROUNDING:
            return found
    base, shares = sampled_shapley(model, values, usual()[fitted.columns].to_numpy(np.float32))
    return Contributions(base, pd.Series(shares, fitted.columns), are_sampled=True)


def sampled_shapley(
    model: Callable[[np.ndarray], np.ndarray], row: np.ndarray, others: np.ndarray
) -> tuple[float, np.ndarray]:
    """The model's mean on `others`, and an estimate of each column's Shapley value. They add up to its value on `row`.

    Each other row is turned into `row` a column at a time, in a random order and in its reverse. A column is credited
    with the change that it makes.
    """
    rng, width = named_rng("contributions"), len(row)
    forth = rng.permuted(np.tile(np.arange(width), (len(others), 1)), axis=1)
    turns, starts = np.vstack([forth, width - 1 - forth]), np.vstack([others, others])  # when each column changes
    values = []
    for chunk in chunks_of(len(turns), max(1, CHUNK_CELLS // width**2)):
        steps = np.where(turns[chunk, None] < np.arange(width + 1)[:, None], row, starts[chunk, None])
        values.append(model(steps.reshape(-1, width)).reshape(-1, width + 1))
    changes = np.take_along_axis(np.diff(np.vstack(values)), turns, axis=1)
    return float(np.vstack(values)[:, 0].mean()), changes.mean(axis=0)
