"""The forecasts as the KDD Cup's table, with a column for the origin."""

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.companions.air.dataset import Air
from linkstack.companions.air.places import shortened
from linkstack.companions.air.settings import POLLUTANTS, STEPS
from linkstack.companions.air.times import as_text


def forecast_table(air: Air, forecasts: np.ndarray, short_ids: bool) -> pd.DataFrame:
    """Lay out forecasts of examples x steps x pollutants with a row for each origin and STATION#STEP."""
    stations = shortened(pd.Series(air.stations)) if short_ids else pd.Series(air.stations)
    if len(twice := stations[stations.duplicated()]):
        raise InputError(f"config key air.short_ids: two stations would both be called {twice.iloc[0]}")
    ids = [f"{station}#{step}" for station in stations for step in range(STEPS)]
    rows = pd.MultiIndex.from_product([as_text(air.start + air.origins), ids], names=["origin", "test_id"])
    return pd.DataFrame(forecasts.reshape(len(rows), -1), rows, POLLUTANTS).reset_index()
