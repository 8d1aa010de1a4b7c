"""How well, and how fast, `linkstack import` resolves references that are given in words.

    python benchmarks/references.py accuracy WORKS.jsonl.gz NEW_FOLDER
    python benchmarks/references.py size WORKS.jsonl.gz NEW_FOLDER

WORKS has one record for each work, with ids as references. They are written out as Scopus and Web of Science would,
with no DOI and with the slips in `NOISE`. Volumes and pages are made up. For `accuracy`, a quarter of the works is
left out of the export but still cited, so that a match can be wrong. For `size`, new works are made from the words and
names of the given ones.
"""

import argparse
import csv
import gzip
import json
import random
import resource
import subprocess
import sys
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from linkstack.bibliography.reading import Reading
from linkstack.bibliography.resolving import resolve

NOISE = {
    "a slip in the title": 0.08,
    "no subtitle": 0.03,
    "a year off by one": 0.04,
    "a slip in the name": 0.02,
    "no accents": 0.5,
    "one initial": 0.3,
    "no volume": 0.03,
    "no page": 0.03,
    "a wrong page": 0.01,
}
VENUES = {
    "IEEE Transactions on Visualization and Computer Graphics": "IEEE T VIS COMPUT GR",
    "Proceedings of IEEE Visualization": "P IEEE VIS",
}


class Paper(NamedTuple):
    authors: list[tuple[str, str]]  # family and given names
    year: int
    title: str
    venue: str
    volume: str
    page: str


def noisy(paper: Paper, rng: random.Random) -> Paper:
    slips = {name for name, share in NOISE.items() if rng.random() < share}

    def slipped(text: str) -> str:
        at = rng.randrange(len(text))
        return text[:at] + rng.choice(["", rng.choice("aeinst"), text[at] * 2]) + text[at + 1 :]

    def initials(given: str) -> str:
        return "".join(f"{word[0]}." for word in given.replace("-", " ").split()[: 1 if "one initial" in slips else 3])

    authors = [(family, initials(given).upper()) for family, given in paper.authors]
    if "no accents" in slips:
        authors = [
            (unicodedata.normalize("NFKD", family).encode("ascii", "ignore").decode() or family, given)
            for family, given in authors
        ]
    if "a slip in the name" in slips:
        authors[0] = slipped(authors[0][0]), authors[0][1]
    title = paper.title.partition(":")[0] if "no subtitle" in slips else paper.title
    title = rng.choice([title, title.capitalize(), title.replace(":", " -")])
    return Paper(
        authors,
        paper.year + rng.choice([-1, 1]) * ("a year off by one" in slips),
        slipped(title) if "a slip in the title" in slips else title,
        paper.venue,
        "" if "no volume" in slips else paper.volume,
        "" if "no page" in slips else str(int(paper.page) + rng.randint(1, 5) * ("a wrong page" in slips)),
    )


def older_scopus(paper: Paper) -> str:
    names = ", ".join(f"{family}, {given}" for family, given in paper.authors)
    place = [
        paper.venue,
        paper.volume and f"{paper.volume} (6)",
        paper.page and f"pp. {paper.page}-{int(paper.page) + 7}",
    ]
    return f"{names}, {paper.title} ({paper.year}) {', '.join(filter(None, place))}"


def newer_scopus(paper: Paper) -> str:
    names = [f"{family} {given}" for family, given in paper.authors]
    place = [
        paper.venue,
        paper.volume and f"{paper.volume}, 6",
        paper.page and f"pp. {paper.page}-{int(paper.page) + 7}",
    ]
    return ", ".join(
        [*(names if len(names) < 6 else [names[0], "Et al."]), paper.title, *filter(None, place), f"({paper.year})"]
    )


def web_of_science(paper: Paper) -> str:
    family, given = paper.authors[0]
    name = f"{family.upper().replace(' ', '') if paper.year < 2000 else family} {given.replace('.', '')}"
    place = [
        VENUES.get(paper.venue, paper.venue.upper()[:20]),
        paper.volume and f"V{paper.volume}",
        paper.page and f"P{paper.page}",
    ]
    return ", ".join([name, str(paper.year), *filter(None, place)])


STYLES: dict[str, Callable[[Paper], str]] = {
    "older Scopus": older_scopus,
    "newer Scopus": newer_scopus,
    "Web of Science": web_of_science,
}


def write_export(folder: Path, style: str, records: Sequence[tuple[int, Paper, str, list[str]]]) -> Path:
    """Each record is its number, the paper, its abstract and its references."""
    path = folder / ("savedrecs.txt" if style == "Web of Science" else f"{style}.csv")
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file)
        if path.suffix == ".csv":
            table.writerow(
                ["Authors", "Title", "Year", "Source title", "Volume", "Page start", "Abstract", "References", "EID"]
            )
        else:
            file.write("FN Clarivate Analytics Web of Science\nVR 1.0\n")
        for number, paper, abstract, references in records:
            names = [f"{family}, {given}" for family, given in paper.authors]
            fields = paper.title, paper.year, paper.venue, paper.volume, paper.page, abstract
            if path.suffix == ".csv":
                table.writerow(["; ".join(names), *fields, "; ".join(references), f"2-s2.0-{number}"])
            else:
                values = "J", "\n   ".join(names), *fields, "\n   ".join(references), f"WOS:{number}"
                tags = "PT", "AF", "TI", "PY", "SO", "VL", "BP", "AB", "CR", "UT"
                file.write(
                    "".join(f"{tag} {value}\n" for tag, value in zip(tags, values, strict=True) if value) + "ER\n\n"
                )
        file.write("EF\n" if path.suffix == ".txt" else "")
    return path


def as_papers(works: list[dict[str, Any]], rng: random.Random) -> list[Paper]:
    papers, pages = [], Counter[tuple[str, int]]()
    for work in works:
        year = int(work["date"][:4])
        venue = list(VENUES)["tvcg" not in work["paper"]]
        names = [[word for word in name.split() if not word.isdigit()] for name in work["authors"] or ["A. Nobody"]]
        # A family name starts at its particle, as in van Wijk.
        starts = [next((at for at, word in enumerate(name) if word.islower()), len(name) - 1) for name in names]
        authors = [(" ".join(name[at:]), " ".join(name[:at]) or "X") for name, at in zip(names, starts, strict=True)]
        pages[venue, year] += rng.randint(6, 12)
        volume = str(year - 1994) * ("tvcg" in work["paper"])
        papers.append(Paper(authors, year, " ".join(work["title"].split()), venue, volume, str(pages[venue, year])))
    return papers


def accuracy(works: list[dict[str, Any]], folder: Path, rng: random.Random) -> None:
    papers, numbers = as_papers(works, rng), {work["paper"]: number for number, work in enumerate(works)}
    kept = sorted(rng.sample(range(len(works)), len(works) * 3 // 4))
    cited = [[numbers[id] for id in works[number]["references"] if id in numbers] for number in kept]
    rows, places = {}, {number: place for place, number in enumerate(kept)}
    for style, worded in STYLES.items():
        texts = [[worded(noisy(papers[number], rng)) for number in some] for some in cited]
        path = write_export(
            folder, style, [(number, papers[number], "", some) for number, some in zip(kept, texts, strict=True)]
        )
        read = list(Reading().works([path]))
        resolved, counts = resolve(read), Counter[str]()
        own = set(resolved.papers)
        for work, truths, given in zip(read, cited, texts, strict=True):
            for truth, text in zip(truths, given, strict=True):
                found = resolved.targets.get(text) if text in work.references else None
                right = truth in places and found == resolved.papers[places[truth]]
                counts.update(
                    findable=truth in places, right=right, wrong=found in own and not right, others=truth not in places
                )
        outside = {number for some in cited for number in some} - set(places)
        rows[style] = {
            "references to the export's works": counts["findable"],
            "resolved, %": 100 * counts["right"] / counts["findable"],
            "references to other works": counts["others"],
            "wrong, % of the matches": 100 * counts["wrong"] / (counts["right"] + counts["wrong"]),
            "works made for each other work": len(resolved.cited) / len(outside),
        }
    print(pd.DataFrame(rows).round(2).to_markdown(floatfmt="g"))


def size(works: list[dict[str, Any]], folder: Path, rng: random.Random, records: int, references: int) -> None:
    """Half of the references lead to the records, and half to twenty times as many other works."""
    real = as_papers(works, rng)
    words = [word for paper in real for word in paper.title.split()]
    people = [author for paper in real for author in paper.authors]
    venues = [" ".join(["Journal of", *rng.choices(words, k=2)]).replace(",", "") for _ in range(2000)]
    papers = []
    for _ in range(21 * records):
        year, title = rng.randint(1990, 2024), " ".join(rng.choices(words, k=9))
        papers.append(
            Paper(
                rng.choices(people, k=4),
                year,
                title,
                rng.choice(venues),
                str(year - rng.randint(1950, 1989)),
                str(rng.randint(1, 3000)),
            )
        )
    for style in ("newer Scopus", "Web of Science"):
        rows = []
        for number in range(records):
            cited = (papers[rng.randrange(rng.choice([records, len(papers)]))] for _ in range(references // records))
            texts = [STYLES[style](noisy(paper, rng)) for paper in cited]
            rows.append((number, papers[number], " ".join(rng.choices(words, k=150)), texts))
        path = write_export(folder, style, rows)
        del rows
        started = time.perf_counter()
        with path.open(encoding="utf-8-sig", newline="") as file:
            sum(1 for _ in csv.reader(file, quoting=csv.QUOTE_NONE if path.suffix == ".txt" else csv.QUOTE_MINIMAL))
        reading, started = time.perf_counter() - started, time.perf_counter()
        command = [
            sys.executable,
            __file__,
            "measure",
            path,
            folder / style,
        ]  # a fresh parent, for the child's own peak
        megabytes = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        seconds = time.perf_counter() - started
        print(
            f"{style}, {path.stat().st_size // 10**6} MB: {seconds:.0f} s ({seconds / reading:.0f}x csv.reader)",
            megabytes,
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["accuracy", "size", "measure"])
    parser.add_argument("works", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--records", type=int, default=50_000)
    args = parser.parse_args()
    if args.what == "measure":
        subprocess.run([sys.executable, "-m", "linkstack", "import", args.works, args.folder], check=True)
        print(f"Peak memory: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1000} MB")
        return
    args.folder.mkdir(parents=True)
    with gzip.open(args.works, "rt", encoding="utf-8") as lines:
        works, rng = list(map(json.loads, lines)), random.Random(args.seed)
    accuracy(works, args.folder, rng) if args.what == "accuracy" else size(
        works, args.folder, rng, args.records, 40 * args.records
    )


if __name__ == "__main__":
    main()
