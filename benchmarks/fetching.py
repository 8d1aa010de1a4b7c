"""How much of a library's list from a whole collection survives a fetch of a small part of it.

    OPENALEX_URL=http://127.0.0.1:PORT python benchmarks/fetching.py WORKS.jsonl NEW_FOLDER PHRASE... [--most 600]

The address is that of a stand-in which serves those works, under their ids as DOIs. Each library is 12 papers with one
phrase in their titles, of which every second has no DOI.
"""

import argparse
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd

from linkstack.library.formats.bibtex import as_bibtex
from linkstack.library.formats.reading import Reading
from linkstack.library.lists import Entry
from linkstack.library.works import Work

SIZE = 12


def linkstack(*arguments: object) -> str:
    return subprocess.check_output([sys.executable, "-m", "linkstack", *map(str, arguments)], text=True)


def listed(folder: Path, library: Path) -> set[str]:
    linkstack("suggest", folder, "--library", library, "--out", out := library.with_suffix(".csv"), "--replace")
    return set(pd.read_csv(out)["title"].str.lower())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("works", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("phrases", nargs="+")
    parser.add_argument("--most", type=int, default=600)
    args = parser.parse_args()
    if not os.environ.get("OPENALEX_URL"):
        sys.exit("Set OPENALEX_URL to a stand-in.")
    linkstack("import", args.works, whole := args.folder / "whole")
    works, rows = list(Reading().works([args.works])), {}
    for phrase in args.phrases:
        chosen = random.Random(0).sample([work for work in works if phrase in work.title.lower()], SIZE)
        entries = [
            Work({"paper": f"k{n}"}, one.ids["paper"] * (n % 2), one.date, one.title, authors=one.authors)
            for n, one in enumerate(chosen)
        ]
        (library := args.folder / f"{phrase}.bib").write_text(as_bibtex([Entry(one, 0, "") for one in entries]))
        output = linkstack("fetch", args.folder / phrase, "--library", library, "--most", args.most)
        shared = listed(args.folder / phrase, library) & listed(whole, library)
        rows[phrase] = {"credits": int(re.findall(r"spent: (\d+)", output)[0]), "shared of 20": len(shared)}
    table = pd.DataFrame(rows).T
    print(pd.concat([table, table.mean().to_frame("mean").T]).to_markdown())


if __name__ == "__main__":
    main()
