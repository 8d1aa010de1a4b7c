"""Run presets on graphs with one kind of node, each from an empty cache, and print AUC, time and peak memory.

    python benchmarks/graphs.py undirected NEW_FOLDER DATA_FOLDER... [--presets fast] [--baselines gcn] [--trials 20]

Each data folder has its test labels beside it, as DATA_FOLDER.labels.csv. Folders whose names differ only in a last
number, as usair-1 and usair-2 do, are splits of one graph, and get one row of means. A preset's seconds are those of
the whole command. A baseline's leave out starting Python and reading the files.
"""

import argparse
import json
import re
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.metrics import roc_auc_score

from measure import measure


def auc_of(data: Path, scores: Path) -> float:
    rows = pd.read_csv(f"{data}.labels.csv").merge(pd.read_csv(scores)[["id", "score"]], on="id", validate="1:1")
    return roc_auc_score(rows["label"], rows["score"])


def run_preset(data: Path, kind: str, preset: str, folder: Path, cores: int) -> dict[str, Any]:
    run = measure(data, preset, folder, cores, config=[f"graph={kind}"])
    results = folder / "submissions" / data.name / preset
    expected = json.loads(Path(f"{results}_metrics.json").read_text())["expected"]["auc"]
    figures = {"AUC": auc_of(data, Path(f"{results}_scores.csv")), "expected AUC": expected}
    return {"model": preset, **figures, "seconds": run.seconds, "peak MB": run.peak_mb}


def run_baselines(data: Path, kind: str, models: list[str], folder: Path, trials: int) -> list[dict[str, Any]]:
    from graph_baselines import score_baselines

    table = score_baselines(data, kind, folder, trials, models)[["model", "seconds", "tuning_seconds"]]
    return table.assign(AUC=[auc_of(data, folder / f"{name}.csv") for name in table["model"]]).to_dict("records")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=["undirected", "directed"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--presets", nargs="*", default=["fast", "full"])
    parser.add_argument("--baselines", nargs="*", default=[])
    parser.add_argument("--trials", type=int, default=0, help="for each baseline, on train.csv alone")
    parser.add_argument("--cores", type=int, default=2)
    args, rows = parser.parse_args(), []
    for data in args.data:
        own = args.folder / data.name
        found = [run_preset(data, args.kind, preset, own / preset, args.cores) for preset in args.presets]
        found += run_baselines(data, args.kind, args.baselines, own, args.trials) if args.baselines else []
        rows += [{"graph": re.sub(r"-\d+$", "", data.name), "split": data.name, **row} for row in found]
        pd.DataFrame(rows).to_csv(args.folder / "figures.csv", index=False)
    print(pd.DataFrame(rows).groupby(["graph", "model"], sort=False).mean(numeric_only=True).round(4).to_markdown())


if __name__ == "__main__":
    main()
