"""Parse and describe a generated day of the competition's size, beside a plain Python parser of the same file.

python benchmarks/traffic_day.py NEW_FOLDER
"""

import argparse
import re
import time
from pathlib import Path

import numpy as np

from linkstack.companions.traffic.demo import City
from measure import measure

COMPETITION = City(links=686_105, observed=15_000, rows=500_000)
TRAINING_DAY, TEST_DAY = "20190701", "20190801"


def parse_line_by_line(path: Path) -> np.ndarray:
    with path.open() as file:
        return np.array([np.array(re.split("[ ;:,]", line), np.float32) for line in file])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()

    data = args.folder / "city"
    COMPETITION.write_roads(data / "attr.txt", data / "topo.txt")
    COMPETITION.write_day(day := data / f"traffic/{TRAINING_DAY}.txt", labelled=True)
    COMPETITION._replace(rows=10).write_day(data / f"{TEST_DAY}_testdata.txt", labelled=False)
    target = f"cached_scores/city/traffic/days/{TRAINING_DAY}/features.npy"
    run = measure(data, "fast", args.folder / "run", args.cores, target)
    started = time.perf_counter()
    parse_line_by_line(day)
    peer = time.perf_counter() - started
    print(run.rules.to_markdown())
    print(f"\nFrom the files to the features: {run.seconds:.0f} s, and {run.peak_mb} MB for all jobs at once.")
    print(f"Parsing alone, line by line: {peer:.0f} s. The whole takes {run.seconds / peer:.1f} times as long.")


if __name__ == "__main__":
    main()
