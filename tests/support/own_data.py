"""A generated world as a researcher would hold it: named authors, DOIs, titles, and files of several kinds."""

import numpy as np
import pandas as pd

AWKWARD_TITLES = ["<script>alert(1)</script>", "=1+1", '@home, "quoted" & 论文']
CONFIG = {
    "ids": "text",
    "files": {
        "train": {"name": "library.csv.gz", "columns": ["reader", "doi"], "ignore": ["added"]},
        "citations": {"name": "citations.parquet"},
        "coauthors": {"name": "teams.tsv"},
        "papers": {"columns": ["doi", "name", "summary"]},
    },
}
NEWCOMER, LONER = "作者, new", "作者, alone"


def author(number):
    return f"作者, {number}"


def doi(number):
    return f"10.1000/{number:04d}"


def named(edges, left, right, columns):
    return pd.DataFrame([(left(one), right(other)) for one, other in edges.tolist()], columns=columns)


def write_bibliography(world, folder):
    """Returns the tables. NEWCOMER has only a co-author, and LONER only a paper that nobody knows."""
    folder.mkdir(parents=True, exist_ok=True)
    links = named(world.train, author, doi, ["reader", "doi"])
    citations = named(world.citations, doi, doi, ["paper", "cited"])
    coauthors = named(world.coauthors, author, author, ["author", "coauthor"])
    coauthors.loc[len(coauthors)] = NEWCOMER, author(0)
    # Each author wrote a paper that they would otherwise be recommended.
    followed = links.merge(citations, left_on="doi", right_on="paper").value_counts(["reader", "cited"]).reset_index()
    new = followed[~pd.MultiIndex.from_frame(followed[["reader", "cited"]]).isin(pd.MultiIndex.from_frame(links))]
    wrote = new.groupby("reader").head(1)[["reader", "cited"]].set_axis(["author", "paper"], axis=1)
    wrote = pd.concat([wrote, pd.DataFrame({"author": [LONER], "paper": ["10.1000/unread"]})])
    words = [" ".join(f"topic{d}{'ab'[int(row[d] > 0)]}" for d in np.argsort(-abs(row))[:8]) for row in world.vectors]
    titles = [f"{AWKWARD_TITLES[number % 3]} {number}" for number in range(len(words))]
    papers = pd.DataFrame({"doi": map(doi, range(len(words))), "pages": 20, "name": titles, "summary": words})

    links.assign(added="today").to_csv(folder / "library.csv.gz", index=False)
    citations.to_parquet(folder / "citations.parquet")
    coauthors.to_csv(folder / "teams.tsv", sep="\t", index=False)
    wrote.to_csv(folder / "wrote.csv", index=False)
    papers.to_csv(folder / "papers.csv", index=False)
    return {"links": links, "citations": citations, "coauthors": coauthors, "wrote": wrote, "papers": papers}
