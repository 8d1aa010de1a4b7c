"""Run a companion on simulated files of its competition's size, and on a tenth of that, from an empty cache.

python benchmarks/companions.py TARGET FOLDER

The files are generated in FOLDER once. Few trees, folds and epochs keep a run short.
"""

import argparse
import json
import shutil
from importlib import import_module
from pathlib import Path
from typing import Any

from measure import measure

ONE_EPOCH = {"epochs": 1}


def settings_of(target: str, share: float) -> dict[str, Any]:
    """Each limit on rows grows with the share, or it would hide how the time grows."""
    return {
        "proteins": {
            "folds": 2,
            "terms": 13_000,
            "models": ["trees", "logistic", "network"],
            "trees": {"terms": 4500, "trees": 10, "learning_rate": 0.3, "rows": round(share * 20_000)},
            "logistic": {"terms": 13_000, **ONE_EPOCH},
            "network": {"networks": 1, **ONE_EPOCH},
            "gcn": {"orders": 1, "terms": 100, **ONE_EPOCH},
        },
        "traffic": {"folds": 2, "rows": round(share * 10**6), "lightgbm": {"trees": 10}, "network": ONE_EPOCH},
        "online": {
            "deepgbm": {"teacher": {"trees": 20}, **ONE_EPOCH},
            "replay": {"rows": round(share * 500_000), "batches": 5},
        },
        "air": {
            "lightgbm": {"trees": 50},
            **{kind: {"networks": 1, "examples": 10_000} for kind in ("gated", "sequence")},
        },
    }[target]


def generated(target: str, folder: Path, share: float) -> Path:
    data = folder / f"{target}-{share:g}"
    if not data.exists():
        (partial := folder / f".{data.name}").mkdir(parents=True, exist_ok=True)
        import_module(f"simulated.{target}").write(partial, share)
        partial.rename(data)
    return data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("target", choices=["proteins", "traffic", "online", "air"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shares", type=float, nargs="+", default=[0.1, 1], help="of the competition's rows")
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()

    seconds = []
    for share in args.shares:
        data = generated(args.target, args.folder, share)
        shutil.rmtree(folder := args.folder / f"{data.name}-run", ignore_errors=True)
        config = [f"{args.target}={json.dumps(settings_of(args.target, share))}"]
        run = measure(data, "fast", folder, args.cores, args.target, config)
        seconds.append(run.seconds)
        print(f"\nShare {share:g}: {run.seconds:.0f} s, which is {run.seconds / seconds[0]:.1f} times the first.")
        print(f"{run.peak_mb} MB for all jobs at once, and {run.cache_mb} MB of cache.")
        print(f"\n{run.rules.to_markdown()}", flush=True)


if __name__ == "__main__":
    main()
