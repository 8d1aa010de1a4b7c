"""How preset fast grows: run it on generated graphs of 1 and 10 times the competition's size.

python benchmarks/growth.py NEW_FOLDER
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from linkstack.data.demo import Size, generate, write_world
from measure import measure

COMPETITION = Size(
    authors=6_611, papers=79_937, train_rows=682_421, test_rows=2_047_262, citations=327_113, coauthors=9_663, dim=512
)


def write_graph(times: int, folder: Path) -> np.ndarray:
    """Returns the test labels."""
    world = generate(Size(*(times * count for count in COMPETITION))._replace(dim=COMPETITION.dim))
    write_world(world, folder)
    return world.test_labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()

    rows = {}
    for times in args.times:
        data, folder = args.folder / f"graph{times}", args.folder / f"run{times}"
        labels = write_graph(times, data)
        run = measure(data, "fast", folder, args.cores)
        predicted = pd.read_csv(folder / "submissions" / data.name / "fast_r0.500000.csv")["Predicted"]
        rows[f"{times}x"] = {
            "seconds": round(run.seconds),
            "largest job, MB": run.largest_mb,
            "all jobs at once, MB": run.peak_mb,
            "cache, MB": run.cache_mb,
            "test F1": round(f1_score(labels, predicted), 4),
        }
        print(f"\n{times}x: {run.seconds:.0f} s\n\n{run.rules.to_markdown()}", flush=True)
    table = pd.DataFrame.from_dict(rows, orient="index")
    table["time ratio"] = (table["seconds"] / table["seconds"].iloc[0]).round(1)
    print(f"\n{table.to_markdown()}")


if __name__ == "__main__":
    main()
