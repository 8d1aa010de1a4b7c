"""Run a companion on simulated files of its competition's size, and on a tenth of that, from an empty cache.

python benchmarks/companions.py TARGET FOLDER

The files are generated in FOLDER once. Few trees, folds and epochs keep a run short. With --whole-training, those are
the defaults, and a small share gives a projection.
"""

import argparse
import json
import shutil
from importlib import import_module
from pathlib import Path
from typing import Any

import yaml

from linkstack.common.settings import overlay
from measure import ROOT, measure

ONE_EPOCH = {"epochs": 1}
SHORT_TRAINING: dict[str, dict[str, Any]] = {
    "proteins": {
        "folds": 2,
        "trees": {"trees": 10, "learning_rate": 0.3},
        "logistic": ONE_EPOCH,
        "network": {"terms": 1000, **ONE_EPOCH},
        "gcn": {"orders": 1, "terms": 100, **ONE_EPOCH},
    },
    "traffic": {"folds": 2, "lightgbm": {"trees": 10}, "network": ONE_EPOCH},
    "online": {"deepgbm": {"teacher": {"trees": 20}, **ONE_EPOCH}, "replay": {"batches": 5}},
    "air": {"lightgbm": {"trees": 50}, **{kind: {"networks": 1, "examples": 10_000} for kind in ("gated", "sequence")}},
}


def settings_of(target: str, share: float) -> dict[str, Any]:
    """Each limit on rows grows with the share, or it would hide how the time grows."""
    cafa = yaml.safe_load((ROOT / "examples/cafa5.yaml").read_text())["proteins"]
    models = {key: value for key, value in cafa.items() if key not in ("files", "language_model")}
    return {
        "proteins": overlay(models, {"trees": {"rows": round(share * 20_000)}}),
        "traffic": {"rows": round(share * 10**6)},
        "online": {"replay": {"rows": round(share * 500_000)}},
        "air": {},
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
    parser.add_argument("--whole-training", action="store_true")
    args = parser.parse_args()

    seconds = []
    for share in args.shares:
        data = generated(args.target, args.folder, share)
        shutil.rmtree(folder := args.folder / f"{data.name}-run", ignore_errors=True)
        settings = overlay(settings_of(args.target, share), {} if args.whole_training else SHORT_TRAINING[args.target])
        config = [f"{args.target}={json.dumps(settings)}"]
        run = measure(data, "fast", folder, args.cores, args.target, config)
        seconds.append(run.seconds)
        print(f"\nShare {share:g}: {run.seconds:.0f} s, which is {run.seconds / seconds[0]:.1f} times the first.")
        print(f"In proportion, all rows would take {run.seconds / share / 60:.0f} minutes.")
        print(f"{run.peak_mb} MB for all jobs at once, and {run.cache_mb} MB of cache.")
        print(f"\n{run.rules.to_markdown()}", flush=True)


if __name__ == "__main__":
    main()
