"""Score a data folder's test pairs by each usual baseline for a graph with one kind of node.

    python benchmarks/graph_baselines.py DATA_FOLDER undirected NEW_FOLDER [--trials 20] [--models katz gcn]

It writes NEW_FOLDER/MODEL.csv, with the test file's `id` and a `score`, which is the pair's rank from 0 to 1.
NEW_FOLDER/baselines.csv has each model's seconds and settings. They are the defaults, unless --trials tunes them as
`compare` does, by the AUC on links that are held out from train.csv.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from linkstack.common.components.fitting import Fitting
from linkstack.data.dataset import as_positions
from linkstack.embeddings.interface import Embedding
from linkstack.evaluation.compare.judging import tuned
from linkstack.evaluation.compare.models import ComparedModel, fit_alone
from linkstack.evaluation.compare.settings import GRAPH_BASELINES
from linkstack.evaluation.compare.tuning import Tuner
from linkstack.evaluation.compare.tuning_split import TuningSplit
from linkstack.recommend.updates import store_dataset
from linkstack.split.cache import CachedSplit
from linkstack.split.holdouts import Holdout
from linkstack.workflow.data_folder import DataFolder
from linkstack.workflow.plan import Plan

FITTING = Fitting(seed=202)


def score_baselines(
    data: Path, kind: str, out: Path, trials: int = 0, models: Sequence[str] = GRAPH_BASELINES, unit: str = "auto"
) -> pd.DataFrame:
    """Write each model's scores, and return a row for each. Its seconds leave out reading and tuning.

    With the `unit` time, tuning holds out a late period of the links, and not a random part.
    """
    config = {"data": str(data), "graph": kind, "compare": {"models": list(models), "trials": trials}}
    experiment, rows = Plan(config).experiment(), []
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as cache:
        store_dataset(Path(cache), DataFolder(config, [Path()]), Plan(config).settings.text)
        graph, test = CachedSplit.of_files(Path(cache)).load(), pd.read_csv(data / "test.csv")
        pairs = as_positions(test[["source", "target"]], graph.author_ids, graph.paper_ids)
        tuning_split = trials and TuningSplit(graph, [Holdout(unit)], ["pairs"], 20, "auc")
        for name, untuned in experiment.models.items():
            budget = experiment.trials(name)
            tried = Tuner(untuned, [], {}, tuning_split, FITTING).continued([], budget) if budget else []
            model, tuning = tuned(untuned.reference(), tried, "pairs", kind)
            fresh, started = graph.changed(), np.array([time.perf_counter(), time.process_time()])
            arrays = {name: fit_alone(model, fresh, FITTING)} if isinstance(model, Embedding) else {}
            scores = ComparedModel(fresh, model, arrays).scores(pairs)
            seconds, cpu_seconds = [time.perf_counter(), time.process_time()] - started
            test[["id"]].assign(score=rankdata(scores) / len(scores)).to_csv(out / f"{name}.csv", index=False)
            rows.append([name, seconds, cpu_seconds, tuning["seconds"], json.dumps(tuning["settings"])])
    table = pd.DataFrame(rows, columns=["model", "seconds", "cpu_seconds", "tuning_seconds", "settings"])
    table.to_csv(out / "baselines.csv", index=False)
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("kind", choices=["undirected", "directed"])
    parser.add_argument("out", type=Path)
    parser.add_argument("--trials", type=int, default=0)
    parser.add_argument("--models", nargs="+", default=GRAPH_BASELINES)
    parser.add_argument("--unit", choices=["auto", "time"], default="auto", help="what tuning holds out")
    print(score_baselines(**vars(parser.parse_args())).round(2).to_string(index=False))


if __name__ == "__main__":
    main()
