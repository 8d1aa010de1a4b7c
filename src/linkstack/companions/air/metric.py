"""SMAPE, as the KDD Cup defined it."""

import numpy as np


def errors(actual: np.ndarray, forecast: np.ndarray) -> np.ndarray:
    """From 0 to 2, and NaN where either is. Two zeros agree."""
    return 2 * np.abs(actual - forecast) / np.maximum(actual + forecast, 1e-9)


def smape(actual: np.ndarray, forecast: np.ndarray) -> float | None:
    found = errors(actual, forecast)
    return None if np.isnan(found).all() else float(np.nanmean(found, dtype=np.float64))


def concentrations(on_log_scale: np.ndarray) -> np.ndarray:
    return np.expm1(on_log_scale).clip(min=0)
