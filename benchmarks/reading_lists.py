"""Reading lists by linkstack and by implicit's ALS, timed in one run. It needs the extra `benchmarks`.

    python benchmarks/reading_lists.py DATA_FOLDER NEW_FOLDER

Both sets of lists are written in the same format, for whatever scorer holds the data's test labels.
"""

import argparse
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import scipy.sparse as sp
from implicit.als import AlternatingLeastSquares
from threadpoolctl import threadpool_limits

from linkstack import api
from linkstack.common.store.files import load_record
from linkstack.evaluation.list_quality import list_quality
from linkstack.graph import Graph
from linkstack.recommend.rerank.labelled import is_checked
from linkstack.split.cache import CachedSplit
from linkstack.split.holdouts import findable_links
from measure import measure

K, SEED, CALLS = 20, 202, 200
ALS_GRID = {"alpha": (10, 40), "regularization": (10, 100)}


def fit_als(graph: Graph, cores: int, **settings: float) -> AlternatingLeastSquares:
    with threadpool_limits(1, "blas"):  # as implicit asks
        model = AlternatingLeastSquares(factors=256, iterations=10, num_threads=cores, random_state=SEED, **settings)
        model.fit(sp.csr_matrix(graph.history[:, :-1]), show_progress=False)
    return model


def als_lists(graph: Graph, cores: int, **settings: float) -> np.ndarray:
    links, authors = sp.csr_matrix(graph.history[:, :-1]), graph.named_authors
    papers, _ = fit_als(graph, cores, **settings).recommend(authors, links[authors], N=K)
    return np.column_stack([np.repeat(authors, K), papers.ravel()])


def tune_als(cache: Path, cores: int) -> tuple[float, dict[str, float]]:
    """On the held-out links that linkstack reports its own recall on."""
    split = CachedSplit.open(cache / f"snapshots/seed{SEED}/snapshot.json")
    graph = split.load()
    pairs, labels = split.labelled_pairs(cache / f"val_pairs_seed{SEED}.npy", cache / f"val_labels_seed{SEED}.npy")
    links = findable_links(graph, pairs[labels == 1])
    links = links[is_checked(links[:, 0], SEED)]
    grid = [dict(zip(ALS_GRID, values, strict=True)) for values in product(*ALS_GRID.values())]
    recalls = [list_quality(als_lists(graph, cores, **settings), links, K)["recall"] for settings in grid]
    return max(recalls), grid[np.argmax(recalls)]


def time_the_api(name: str, preset: str, folder: Path, authors: np.ndarray) -> None:
    started = time.perf_counter()
    run, waits, megabytes = api.load(name, preset, folder=folder), [], []
    loading = time.perf_counter() - started
    for author in np.random.default_rng(0).choice(authors, CALLS):
        started = time.perf_counter()
        papers = run.recommend(author)["paper"]
        waits.append(time.perf_counter() - started)
        megabytes.append(psutil.Process().memory_info().rss // 10**6)
    started = time.perf_counter()
    run.recommend_for_papers(papers)
    print(
        f"\nAPI: {loading:.1f} s to load; a list in {np.median(waits):.3f} s, at most {max(waits):.3f} s; "
        f"a new reader's in {time.perf_counter() - started:.1f} s; "
        f"{megabytes[0]} MB after the first list, and {megabytes[-1]} MB after {CALLS}\n",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--preset", default="fast")
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()

    ours = measure(args.data, args.preset, args.folder, args.cores, target="recommend")
    results, cache = (args.folder / top / args.data.name for top in ("submissions", "cached_scores"))
    cache /= f"seed{SEED}"
    our_recall = load_record(results / f"{args.preset}_recommendations.json")["recall"]
    print(ours.rules.to_markdown(), flush=True)

    graph = CachedSplit.open(cache / "snapshots/all/snapshot.json").load()
    time_the_api(args.data.name, args.preset, args.folder, graph.author_ids[graph.named_authors])

    als_recall, settings = tune_als(cache, args.cores)
    started = time.perf_counter()
    authors, papers = als_lists(graph, args.cores, **settings).T
    als_seconds = time.perf_counter() - started
    listed = {"author": graph.author_ids[authors], "rank": np.arange(len(authors)) % K + 1}
    listed |= {"paper": graph.paper_ids[papers], "reason": "ALS"}
    pd.DataFrame(listed).to_csv(results / "als_recommendations.csv", index=False)

    table = pd.DataFrame(
        {"seconds": [ours.seconds, als_seconds], f"held-out recall@{K}": [our_recall, als_recall]},
        index=[f"linkstack {args.preset}", f"ALS {settings}"],
    )
    print(table.assign(**{"time / ALS": table["seconds"] / als_seconds}).round(4).to_markdown())


if __name__ == "__main__":
    main()
