"""A small collection of works, and the input files that follow from it."""

from itertools import combinations

import numpy as np
import pandas as pd

AUTHORS, WORDS = 40, 60


def random_work(number, rng, among):
    """Its authors, references and words lean to one of four topics."""

    def some(count, size):
        return np.unique((rng.integers(size, size=count) // 4 * 4 + number * (rng.random(count) < 0.9)) % size).tolist()

    text = " ".join(f"word{word}" for word in some(12, WORDS))
    return {"paper": number, "authors": some(3, AUTHORS), "references": some(8, among), "text": text}


def random_works(seed, count=120):
    rng = np.random.default_rng(seed)
    return [random_work(number, rng, count) for number in range(count)]


def write_works(works, folder):
    tables = {
        "bipartite_train_ann.txt": [(a, p) for work in works for a in work["authors"] for p in work["references"]],
        "wrote.csv": [(author, work["paper"]) for work in works for author in work["authors"]],
        "paper_file_ann.txt": [(work["paper"], paper) for work in works for paper in work["references"]],
        "author_file_ann.txt": [pair for work in works for pair in combinations(work["authors"], 2)],
    }
    folder.mkdir(exist_ok=True)
    for name, rows in tables.items():
        pd.DataFrame(rows).to_csv(folder / name, header=False, index=False)
    pd.DataFrame(works).rename(columns={"text": "title"})[["paper", "title"]].to_csv(folder / "papers.csv", index=False)
