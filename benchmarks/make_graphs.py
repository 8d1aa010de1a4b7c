"""Make a data folder for a graph with one kind of node, and its test labels beside it as FOLDER.labels.csv.

    python benchmarks/make_graphs.py citations WORKS.jsonl.gz FOLDER [--cut 2002] [--non-links popular]
    python benchmarks/make_graphs.py large FOLDER [--edges 5000000] [--hub 100000]

`citations` is directed. It knows every citation before the cut, and half of the references of each paper of the year
after. The other half are the test links. Each gets a non-link from the same paper to another that is no later.

`large` is undirected, with groups, a heavy tail of degrees and one hub. A tenth as many edges again are test links.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.data.pairs import distinct_pairs, draw_non_links, is_among

ENDS = ["source", "target"]
MEAN_DEGREE, GROUP, WITHIN = 20, 200, 0.7


def citations(works: Path, folder: Path, cut: int, non_links: str) -> None:
    rng, papers = np.random.default_rng(0), pd.read_json(works, lines=True, dtype=False)
    papers = papers.assign(date=pd.to_datetime(papers["date"]).dt.strftime("%Y-%m"))
    papers = papers[papers["date"] < str(cut + 1)].sort_values("date", kind="stable", ignore_index=True)
    ids, dates = papers["paper"].to_numpy(), papers["date"].to_numpy(str)
    cited = papers["references"].explode().dropna()
    edges = np.column_stack([cited.index, pd.Index(ids).get_indexer(cited)])
    edges = edges[(edges[:, 1] >= 0) & (edges[:, 0] != edges[:, 1])]
    edges = rng.permutation(distinct_pairs(edges[dates[edges[:, 1]] <= dates[edges[:, 0]]])[0])
    is_test = (dates[edges[:, 0]] >= str(cut)) & (pd.Series(edges[:, 0]).groupby(edges[:, 0]).cumcount() % 2 == 1)
    train, links = edges[~is_test], edges[is_test]
    pool = train[:, 1] if non_links == "popular" else np.arange(len(ids))
    others, is_bad = links.copy(), np.ones(len(links), bool)
    while is_bad.any():
        others[is_bad, 1] = rng.choice(pool, is_bad.sum())
        is_bad = is_among(others, edges) | (others[:, 0] == others[:, 1]) | (dates[others[:, 1]] > dates[others[:, 0]])
    write(folder, pd.DataFrame(ids[train], columns=ENDS).assign(date=dates[train[:, 0]]), ids[links], ids[others])
    pd.DataFrame({"node": ids, "date": dates}).to_csv(folder / "nodes.csv", index=False)


def large(folder: Path, edges: int, hub: int) -> None:
    rng, wanted = np.random.default_rng(0), edges * 11 // 10
    nodes = max(2 * edges // MEAN_DEGREE // GROUP, 1) * GROUP
    weights = np.cumsum(rng.pareto(2.2, nodes) + 1)
    sources = np.searchsorted(weights, rng.random(wanted * 5 // 4) * weights[-1])
    first, is_within = sources // GROUP * GROUP, rng.random(len(sources)) < WITHIN
    low, high = np.where(is_within, [np.append(0, weights)[first], weights[first + GROUP - 1]], [[0], weights[-1:]])
    drawn = np.column_stack([sources, np.searchsorted(weights, rng.uniform(low, high))])
    star = np.column_stack([np.zeros(hub * 11 // 10, int), 1 + rng.permutation(nodes - 1)[: hub * 11 // 10]])
    drawn = rng.permutation(distinct_pairs(np.sort(drawn[(drawn[:, 0] != drawn[:, 1]) & drawn.all(axis=1)]))[0])
    every = rng.permutation(nodes)[rng.permutation(np.vstack([star, drawn])[:wanted])].astype(np.int32)
    taken = np.vstack([every, every[:, ::-1], np.column_stack([np.arange(nodes)] * 2)])
    others = draw_non_links(taken, np.arange(nodes), np.arange(nodes), len(every) - edges, rng)
    write(folder, pd.DataFrame(every[:edges], columns=ENDS), rng.permuted(every[edges:], axis=1), others)


def write(folder: Path, train: pd.DataFrame, links: np.ndarray, non_links: np.ndarray) -> None:
    test = pd.DataFrame(np.vstack([links, non_links]), columns=ENDS)
    test = test.assign(label=(test.index < len(links)).astype(int)).sample(frac=1, random_state=0, ignore_index=True)
    folder.mkdir(parents=True)
    train.to_csv(folder / "train.csv", index=False)
    test[ENDS].to_csv(folder / "test.csv", index_label="id")
    test.to_csv(f"{folder}.labels.csv", index_label="id")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    kinds = parser.add_subparsers(required=True)
    (one := kinds.add_parser("citations")).set_defaults(make=citations)
    one.add_argument("works", type=Path)
    one.add_argument("--cut", type=int, default=2002)
    one.add_argument("--non-links", choices=["uniform", "popular"], default="uniform")
    (other := kinds.add_parser("large")).set_defaults(make=large)
    other.add_argument("--edges", type=int, default=5_000_000)
    other.add_argument("--hub", type=int, default=100_000)
    for kind in (one, other):
        kind.add_argument("folder", type=Path)
    args = vars(parser.parse_args())
    args.pop("make")(**args)


if __name__ == "__main__":
    main()
