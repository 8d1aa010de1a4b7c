"""SMAPE, over all readings or as the KDD Cup scored it."""

import numpy as np


def errors(actual: np.ndarray, forecast: np.ndarray) -> np.ndarray:
    """Return each forecast's symmetric relative error, from 0 to 2, and NaN where either is. Two zeros agree."""
    return 2 * np.abs(actual - forecast) / np.maximum(actual + forecast, 1e-9)


def smape(actual: np.ndarray, forecast: np.ndarray) -> float | None:
    """Return the mean symmetric relative error, from 0 to 2, over the pairs with no NaN. None if there are none."""
    found = errors(actual, forecast)
    return None if np.isnan(found).all() else float(np.nanmean(found, dtype=np.float64))


def concentrations(on_log_scale: np.ndarray) -> np.ndarray:
    """Turn values of log(1 + x) back into concentrations, none of which is below 0."""
    return np.expm1(on_log_scale).clip(min=0)


def cup_smapes(actual: np.ndarray, forecast: np.ndarray) -> list[float | None]:
    """Return each origin's SMAPE as the KDD Cup scored a day. Both are origins x ... x pollutants.

    A station's hour counts only if it has every pollutant that is measured and forecast anywhere.
    """
    scored = ~np.isnan(errors(actual, forecast)).reshape(-1, actual.shape[-1]).all(axis=0)
    actual, forecast = actual[..., scored], forecast[..., scored]
    complete = ~np.isnan(actual).any(axis=-1)
    return [smape(own[rows], other[rows]) for own, other, rows in zip(actual, forecast, complete, strict=True)]
