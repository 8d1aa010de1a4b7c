"""A generated stream of parcels. Which couriers run late drifts with time, and new ones keep joining."""

from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.common.store.spreadsheets import write_for_spreadsheets

COURIERS, BATCH_START, TEST_START = 60, 9600, 10_800


def generate(rows: int = 12_000) -> pd.DataFrame:
    """Make up a table of parcels in time order, in which label 1 marks a late one."""
    rng, time = np.random.default_rng(0), np.linspace(0, 1, rows)
    courier = (rng.random(rows) * COURIERS * (0.5 + 0.5 * time)).astype(int)
    depot, hour = rng.integers(5, size=rows), rng.integers(6, 22, size=rows)
    kilometres, kilograms = rng.lognormal(2, 0.8, rows), rng.lognormal(0.5, 1, rows)
    early, late = rng.normal(0, 1, (2, COURIERS))
    change = np.clip((time - 0.5) * 5, 0, 1)
    log_odds = (1 - change) * early[courier] + change * late[courier] + 0.2 * depot - 1.5
    log_odds += 1.5 * ((hour >= 16) & (kilometres > 8)) + 0.5 * np.log(kilograms)
    return pd.DataFrame(
        {
            "day": (time * 120).astype(int),
            "hour": hour,
            "kilometres": kilometres.round(1),
            "kilograms": np.where(rng.random(rows) < 0.05, np.nan, kilograms.round(2)),
            "courier": [f"c{number}" for number in courier],
            "depot": np.array(["north", "east", "south", "west", "harbour"])[depot],
            "label": (rng.logistic(size=rows) < log_odds).astype(int),
        }
    )


def write_demo(folder: Path) -> None:
    """Write the demo's training table, one later batch and an unlabelled test table into `folder`."""
    table = generate()
    write_for_spreadsheets(folder / "train.csv", table[:BATCH_START])
    write_for_spreadsheets(folder / "batches/1.csv", table[BATCH_START:TEST_START])
    write_for_spreadsheets(folder / "test.csv", table[TEST_START:].drop(columns="label"))
