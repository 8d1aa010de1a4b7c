"""A table like the DeepGBM paper's flights: 7.8 million rows of 5 numbers and 7 categories.

One of the categories is made far larger than any there, with about 2 million values.
"""

from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

ROWS, TEST_SHARE = 7_800_000, 0.05
CATEGORIES = {"carrier": 30, "origin": 300, "destination": 300, "flight": 8000, "aircraft": 5000, "weekday": 7}
ROWS_PER_BOOKER = 3.8


def write(folder: Path, share: float) -> None:
    rng, training = np.random.default_rng(0), round(share * ROWS)
    rows = round(training * (1 + TEST_SHARE))
    minute, distance = rng.integers(300, 1400, rows), rng.lognormal(6.5, 0.6, rows).round()
    wind, load = rng.gamma(2, 4, rows).round(1), rng.uniform(0.4, 1, rows).round(2)
    table = {"day": np.arange(rows) * 365 // rows, "minute": minute, "distance": distance, "wind": wind, "load": load}
    log_odds = (minute - 850) / 500 + (wind > 14) * load * 1.5 - 1.5
    for name, count in {**CATEGORIES, "booker": round(training / ROWS_PER_BOOKER)}.items():
        codes = rng.integers(count, size=rows)
        table[name] = pa.array([f"{name[0]}{code}" for code in range(count)]).take(codes)
        log_odds += rng.normal(0, 0.3, count)[codes]
    whole = pa.table(table | {"label": (rng.logistic(size=rows) < log_odds).astype(np.int8)})
    plain = csv.WriteOptions(quoting_style="none")
    csv.write_csv(whole[:training], folder / "train.csv", plain)
    csv.write_csv(whole[training:].drop_columns("label"), folder / "test.csv", plain)
    (folder / "online.yaml").write_text("columns: {categorical: [booker]}\n")
