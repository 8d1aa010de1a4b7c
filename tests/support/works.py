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
    headers = ["author", "paper"], ["author", "paper"], ["paper", "cited"], ["author", "coauthor"]
    for (name, rows), header in zip(tables.items(), headers, strict=True):
        pd.DataFrame(rows, columns=header).to_csv(folder / name, index=False)
    papers = pd.DataFrame(works).rename(columns={"text": "title"}).drop(columns=["authors", "references"])
    papers.to_csv(folder / "papers.csv", index=False)


def dated_works(seed, count=600, years=10):
    """Works in date order under text ids. Each cites recent works of its topic, and a book that is no work."""
    rng, works = np.random.default_rng(seed), []
    for number in range(count):
        topic, month = number % 6, number * 12 * years // count
        earlier = number - 6 * rng.geometric(0.06, 12)
        works.append(
            {
                "paper": f"w{number}",
                "date": f"{2010 + month // 12}-{month % 12 + 1:02d}",
                "authors": [f"A. {topic}-{name}" for name in np.unique(rng.integers(6, size=2) + month // 20)],
                "references": [
                    *(f"w{one}" for one in np.unique(earlier[earlier >= 0])),
                    f"book{topic}-{rng.integers(9)}",
                ],
                "text": " ".join(f"topic{topic}word{word}" for word in rng.integers(8, size=6) + month // 12),
            }
        )
    return works


def as_records(works):
    """As `linkstack import` takes them, with a title of its own for each."""
    return [
        {key: work[key] for key in ("paper", "date", "authors", "references")}
        | {
            "title": f"Study {work['paper'][1:]} of {work['text'][:23]}",
            "abstract": work["text"],
            "doi": f"10.1000/{work['paper']}",
        }
        for work in works
    ]
