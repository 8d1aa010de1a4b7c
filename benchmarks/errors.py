"""Where a finished run's out-of-fold errors lie: by author degree, paper degree and distance in the graph.

    python benchmarks/errors.py RUN/cached_scores/NAME/seed202 --preset full --stacker blend

It reads the first holdout, whose pairs come first in the out-of-fold scores.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import dijkstra

from linkstack.common.matrices import degrees
from linkstack.common.metrics import best_f1
from linkstack.common.store.arrays import chunks_of
from linkstack.graph import Graph
from linkstack.split.cache import CachedSplit

FURTHEST = 4


def distances(graph: Graph, pairs: np.ndarray) -> np.ndarray:
    found = np.empty(len(pairs))
    for authors in chunks_of(graph.n_authors, 256):
        steps = dijkstra(graph.mixed, indices=range(authors.start, authors.stop), unweighted=True, limit=FURTHEST - 1)
        rows = (pairs[:, 0] >= authors.start) & (pairs[:, 0] < authors.stop)
        found[rows] = steps[pairs[rows, 0] - authors.start, pairs[rows, 1] + graph.n_authors]
    return np.minimum(found, FURTHEST)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--preset", default="full")
    parser.add_argument("--stacker", default="blend")
    args = parser.parse_args()
    graph = CachedSplit.open(args.cache / "snapshots" / args.cache.name / "snapshot.json").load()
    pairs, labels = (np.load(args.cache / f"{kind}_{args.cache.name}.npy") for kind in ("val_pairs", "val_labels"))
    labels = labels == 1
    scores = np.load(args.cache / args.preset / f"stackers/{args.stacker}_oof.npy")[: len(pairs)]
    predicted = scores >= best_f1(labels, scores).threshold
    outcomes = pd.DataFrame({"links": labels, "missed": labels & ~predicted, "false alarms": predicted & ~labels})
    groups = {
        "papers of the author": pd.cut(degrees(graph.history)[pairs[:, 0]], [0, 20, 100, np.inf], right=False),
        "readers of the paper": pd.cut(degrees(graph.readers)[pairs[:, 1]], [0, 1, 4, 11, np.inf], right=False),
        f"steps apart, up to {FURTHEST}": distances(graph, pairs),
    }
    for name, group in groups.items():
        print(outcomes.groupby(group).sum().rename_axis(name).to_markdown(), end="\n\n")


if __name__ == "__main__":
    main()
