"""How long the page takes from a request to its next screen, beside the API's `similar` in the same run.

python benchmarks/page.py EXPORT
"""

import argparse
import html
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import requests

from linkstack import api
from linkstack.cli.importing import import_works
from linkstack.library.formats.bibtex import as_bibtex
from linkstack.library.lists import Entry

QUERIES, SCREENED = 10, 300


class Page:
    """Does what the page's script does, and notes the seconds by kind."""

    def __init__(self, address: str) -> None:
        self.root, _, self.token = address.partition("?token=")
        self.key, self.papers, self.seconds = "", list[str](), defaultdict(list)

    def act(self, kind: str, path: str, tab: str = "list", files: Any = None, **fields: str) -> None:
        started, token = time.perf_counter(), {"token": self.token}
        self.key = requests.post(self.root + path, fields | {"q": self.key}, params=token, files=files).json()["q"]
        screen = requests.get(self.root, token | {"q": self.key, "tab": tab}).text
        self.seconds[kind].append(time.perf_counter() - started)
        self.papers = list(map(html.unescape, re.findall(r'<(?:li|article) data-paper="(.*?)"', screen)))

    def mark(self, kind: str, value: str, tab: str = "list") -> None:
        self.act(kind, f"mark/{value}", tab, paper=self.papers[0])


def exercise(page: Page, collection: api.Collection) -> None:
    catalogue, rng = collection.catalogue, np.random.default_rng(0)
    authors = [author for author, papers in catalogue.written_by.items() if len(papers) >= 5]
    for author in rng.choice(authors, QUERIES, replace=False):
        own, started = catalogue.written_by[author][:3], time.perf_counter()
        collection.similar(own)
        page.seconds["the API's `similar`"].append(time.perf_counter() - started)
        near = [Entry(catalogue.work(paper), 0, "") for paper in collection.similar(own, k=40, titled=True)["paper"]]
        for entry in near[::2]:
            entry.work.doi = ""  # so that it must be matched by its title
        queries: dict[str, dict[str, Any]] = {
            "words": {"words": catalogue.work(own[0]).title},
            "an author": {"author": author},
            "a library of 40": {"files": {"library": ("my.bib", as_bibtex(near))}},
            "three papers": {"papers": "\n".join(own)},
        }
        for kind, fields in queries.items():
            page.act(kind, "ask", **fields)
            for value in ("yes", "no"):
                page.mark(f"a mark, after {kind}", value)
    for number in range(SCREENED):
        page.mark(f"screening, up to {(number // 100 + 1) * 100} marks", "no" if number % 5 else "yes", "screen")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("export", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        import_works([parser.parse_args().export], folder := Path(scratch, "collection"))
        collection = api.open_collection(folder)
        command = [sys.executable, "-m", "linkstack", "serve", str(folder), "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                exercise(page := Page(server.stdout.readline().split()[1]), collection)
            finally:
                server.terminate()
    rows = {kind: {"median": statistics.median(each), "slowest": max(each)} for kind, each in page.seconds.items()}
    table = pd.DataFrame.from_dict(rows, orient="index")
    print(table.assign(ratio=table["median"] / table["median"].iloc[0]).round(3).to_markdown())


if __name__ == "__main__":
    main()
