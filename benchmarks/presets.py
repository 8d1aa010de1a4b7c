"""Run presets on one data folder, each from an empty cache, and print time and peak memory, in all and by rule.

    python benchmarks/presets.py DATA_FOLDER NEW_FOLDER

The published recipe is the peer: times are also given as a ratio to its own.
"""

import argparse
import json
from pathlib import Path

import pandas as pd

from measure import measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--presets", nargs="+", default=["fast", "full", "reference"])
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()

    rows = {}
    for preset in args.presets:
        run = measure(args.data, preset, args.folder / preset, args.cores)
        metrics = json.loads(next(args.folder.glob(f"{preset}/submissions/*/{preset}_metrics.json")).read_text())
        rows[preset] = {
            "minutes": round(run.seconds / 60, 1),
            "largest job, MB": run.largest_mb,
            "cache, MB": run.cache_mb,
            "validation F1": round(metrics["oof_f1"], 4),
        }
        print(f"\n{preset}: {run.seconds:.0f} s\n\n{run.rules.to_markdown()}", flush=True)
    table = pd.DataFrame.from_dict(rows, orient="index")
    if "reference" in rows:
        table["time / reference"] = (table["minutes"] / rows["reference"]["minutes"]).round(2)
    print(f"\n{table.to_markdown()}")


if __name__ == "__main__":
    main()
