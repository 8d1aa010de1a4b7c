"""How lists for dated works grow: generate collections of two sizes, and run `recommend` on each.

    python benchmarks/collection.py NEW_FOLDER

Each work has ten references, two authors and a title of twelve words. There is an author for every five works.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

from linkstack.common.store.files import load_record
from measure import measure

YEARS, REFERENCES, WORKS_PER_AUTHOR, WORKS_PER_TOPIC, WORDS, TITLE = 20, 10, 5, 500, 30_000, 12


def write_collection(works: int, folder: Path) -> None:
    """Works come in date order, and cite earlier ones of their topic: the recent, and what others cite. A few stray."""
    rng, topics, authors = np.random.default_rng(0), works // WORKS_PER_TOPIC, works // WORKS_PER_AUTHOR
    work = np.arange(works)  # its topic is work % topics
    citing = np.repeat(work, REFERENCES)
    back = 1 + np.minimum(
        rng.exponential(WORKS_PER_TOPIC / 5, len(citing)), rng.random(len(citing)) * (citing // topics)
    )
    stray = (rng.random(len(citing)) < 0.15) * rng.integers(topics, size=len(citing))
    cited = (citing - back.astype(int) * topics - stray).clip(0).reshape(works, REFERENCES)
    for rows in np.array_split(work, 100)[1:]:  # copying references makes hubs
        copied = cited[cited[rows, :1], rng.integers(REFERENCES, size=(len(rows), 4))]
        cited[rows, -4:] = copied
    cited = np.where(cited < topics, rng.integers(topics, size=cited.shape) % (work[:, None] + 1), cited)
    citations = np.column_stack([citing, cited.ravel()])

    first = work % topics + topics * (work // topics % (authors // topics))  # so that everyone writes something
    second = (first + topics * rng.integers(1, 6, works)) % authors
    wrote = np.column_stack([np.append(first, second), np.tile(work, 2)])
    written, cites = (sp.csr_array((np.ones(len(rows)), tuple(rows.T))) for rows in (wrote, citations))
    tables = {
        "bipartite_train_ann.txt": np.column_stack((written @ cites).tocoo().coords),
        "paper_file_ann.txt": citations,
        "wrote.csv": wrote,
        "author_file_ann.txt": np.unique(np.column_stack([first, second]), axis=0),
    }
    folder.mkdir(parents=True)
    for name, rows in tables.items():
        pd.DataFrame(rows).to_csv(folder / name, header=False, index=False)
    words = (rng.zipf(1.5, (works, TITLE)) + (work % topics * 37)[:, None] * (np.arange(TITLE) % 3 > 0)) % WORDS
    months = work * YEARS * 12 // works
    dates = [f"{2005 + month // 12}-{month % 12 + 1:02d}" for month in months.tolist()]
    titles = [" ".join(f"w{word}" for word in row) for row in words.tolist()]
    pd.DataFrame({"paper": work, "date": dates, "title": titles}).to_csv(folder / "papers.csv", index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--works", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--config", nargs="+", default=[], help="further settings, as for Snakemake")
    args = parser.parse_args()

    rows = {}
    for works in args.works:
        data, folder = args.folder / f"works{works}", args.folder / f"run{works}"
        write_collection(works, data)
        run = measure(data, "fast", folder, args.cores, "recommend", args.config)
        results = folder / "submissions" / data.name
        rows[f"{works:,} works"] = {
            "lists": pd.read_csv(results / "fast_recommendations.csv", usecols=["author"])["author"].nunique(),
            "seconds": round(run.seconds),
            "largest job, MB": run.largest_mb,
            "all jobs at once, MB": run.peak_mb,
            "cache, MB": run.cache_mb,
            "backtest recall": round(load_record(results / "fast_recommendations.json")["recall"], 3),
        }
        print(f"\n{works:,} works: {rows[f'{works:,} works']}\n\n{run.rules.to_markdown()}", flush=True)
    table = pd.DataFrame.from_dict(rows, orient="index")
    print(f"\n{table.assign(**{'time ratio': (table['seconds'] / table['seconds'].iloc[0]).round(1)}).to_markdown()}")


if __name__ == "__main__":
    main()
