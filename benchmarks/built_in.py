"""Fit the built-in weights to the pasts of several collections.

    python benchmarks/built_in.py WEIGHTS.json DATA... [--also-without NAME]

Each DATA is a folder that `linkstack import` wrote, with no work that a benchmark holds out. A large one also gives
small collections, as a search would. docs/results.md names those behind src/linkstack/recommend/built_in.json.
"""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from built_in_examples import PERIODS, Described, described_period, fit_weights
from linkstack import api
from linkstack.common.seeds import named_rng
from linkstack.common.sparse_vectors import SparseVector
from linkstack.common.store.files import FORMAT
from linkstack.graph import Graph
from linkstack.graph.index import index_of
from linkstack.split.works import without_works
from linkstack.stackers.ranker import RankerSettings

SETTINGS, NETWORKS = RankerSettings(epochs=5, width=64, final_networks=1), 3
LARGE, SEARCH_SIZES = 3000, (150, 300, 500, 800)  # works


def described(folder: Path) -> list[Described]:
    graph, rng = api.open_collection(folder).models.corpus("drafts").graph, named_rng(0, folder.name)
    is_large = index_of(graph).is_work.sum() > LARGE
    most = 600 if is_large and graph.words.nnz else 220
    parts = [part for number in range(PERIODS) for part in described_period(graph, number, most, rng, years=2)]
    for size in SEARCH_SIZES if is_large else ():
        parts += described_period(searched(graph, size, rng), 0, 160, rng, years=2)
    print(f"{folder.name}: {sum(len(part.answers) for part in parts):,} queries", flush=True)
    return parts


def searched(graph: Graph, size: int, rng: np.random.Generator) -> Graph:
    """About as a search would leave it: with works near two random ones, and the others only as references."""
    index = index_of(graph)
    near = SparseVector(rng.choice(np.flatnonzero(index.is_work), 2), np.ones(2))
    for count in (100, size):
        similarity = index.by_references(near.sparse_dot(graph.cites)) + index.by_words(near.sparse_dot(index.words))
        near = SparseVector.of_dense(similarity * index.is_work * rng.uniform(0.2, 1, graph.n_papers)).sharpened(
            1, count
        )
    return without_works(graph, np.setdiff1d(np.flatnonzero(index.is_record), near.indices))[0]


def save(path: Path, parts: list[Described]) -> None:
    fits = [fit_weights(parts, SETTINGS, seed) for seed in range(NETWORKS)]  # they scale the columns alike
    fits[0].model["networks"] = [fit.model["networks"][0] for fit in fits]
    record = json.dumps({"format": FORMAT, **fits[0].to_record()})
    rounded = json.loads(record, parse_float=lambda number: float(f"{float(number):.4g}"))
    path.write_text(json.dumps(rounded, separators=(",", ":")) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("weights", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--also-without", metavar="NAME", help="also write NAME.json, by which that field is judged")
    args = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        parts = dict(zip(args.folders, pool.map(described, args.folders), strict=True))
    save(args.weights, [part for some in parts.values() for part in some])
    if name := args.also_without:
        save(Path(f"{name}.json"), [part for folder, some in parts.items() if folder.name != name for part in some])


if __name__ == "__main__":
    main()
