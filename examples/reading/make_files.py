"""Write made-up files to try `linkstack import` with: scopus.csv, this_week.csv and my.bib, in the current folder."""

import csv
import random
from pathlib import Path
from typing import NamedTuple

FIELDS = {
    "sea ice": ["melt ponds", "albedo", "floe size", "snow cover", "brine channels", "ridging"],
    "coral reefs": ["bleaching", "larval dispersal", "acidification", "grazing", "symbionts", "calcification"],
    "peatlands": ["methane flux", "drainage", "moss growth", "wildfire", "carbon storage", "rewetting"],
    "river deltas": ["sediment supply", "subsidence", "avulsion", "salt intrusion", "tides", "dams"],
}
METHODS = [
    "A model of",
    "Measuring",
    "Trends in",
    "Satellite records of",
    "Experiments on",
    "Uncertainty in",
    "Scaling",
]
FAMILIES = ["Alfa", "Bravo", "Delta", "Echo", "Foxtrot", "Hotel", "Kilo", "Lima", "Sierra", "Tango", "Yankee", "Zulu"]
GIVEN = ["Beta", "Gamma", "Iota", "Kappa", "Omega", "Rho", "Sigma", "Theta"]
WORKS, YEARS, THIS_WEEK = 800, 10, 12


class Work(NamedTuple):
    number: int
    year: int
    field: str
    themes: set[str]
    title: str
    authors: list[int]
    references: list["Work"]

    def names(self, form: str) -> list[str]:
        return [form.format(FAMILIES[n % len(FAMILIES)], GIVEN[n // len(FAMILIES)]) for n in self.authors]

    def citation(self) -> str:
        pages = f"{self.year - 2000}, pp. {self.number * 9 + 2}-{self.number * 9 + 10}"
        return f"{', '.join(self.names('{} {:.1}.'))}, {self.title}, Earth Letters, {pages}, ({self.year})"


def make_works(rng: random.Random) -> list[Work]:
    """Each has two themes of one field, and cites recent works that share them."""
    works: list[Work] = []
    for number in range(WORKS):
        place, theme = number % len(FIELDS), rng.randrange(6)
        field, themes = list(FIELDS.items())[place]
        own = themes[theme], rng.choice(themes[:theme] + themes[theme + 1 :])
        authors = list({place * 24 + (theme * 4 + rng.randrange(6)) % 24: None for _ in range(3)})
        earlier = [work for work in works if work.field == field]
        appeal = [6 ** len(work.themes & set(own)) * 0.995 ** (number - work.number) for work in earlier]
        cited = {work.number: work for work in (rng.choices(earlier, appeal, k=12) if earlier else [])}
        title = f"{rng.choice(METHODS)} {own[0]} and {own[1]} in {field}"
        works.append(Work(number, 2016 + number * YEARS // WORKS, field, set(own), title, authors, [*cited.values()]))
    return works


def write_export(path: Path, works: list[Work]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file)
        header = "Authors,Author full names,Author(s) ID,Title,Year,Source title,Volume,Page start,DOI,Abstract"
        table.writerow([*header.split(","), "References", "EID"])
        for work in works:
            full = "; ".join(f"{name} ({n})" for name, n in zip(work.names("{}, {}"), work.authors, strict=True))
            people = "; ".join(work.names("{} {:.1}.")), full, "; ".join(map(str, work.authors))
            place = "Earth Letters", work.year - 2000, work.number * 9 + 2, f"10.5555/example.{work.number}"
            abstract = f"We study how {' and '.join(sorted(work.themes))} interact in {work.field}."
            references = "; ".join(cited.citation() for cited in work.references)
            table.writerow([*people, work.title, work.year, *place, abstract, references, f"2-s2.0-{work.number}"])


def write_library(path: Path, works: list[Work]) -> None:
    entries = [(work.title, work.year, " and ".join(work.names("{}, {}"))) for work in works]
    entries.append(("Field notes on melt ponds", 2024, "Zulu, Omega"))
    entry = "@article{{key{},\n  title = {{{}}},\n  year = {},\n  author = {{{}}}\n}}\n"
    path.write_text("\n".join(entry.format(number, *fields) for number, fields in enumerate(entries)), "utf-8")


if __name__ == "__main__":
    made = make_works(random.Random(0))
    write_export(Path("scopus.csv"), made[:-THIS_WEEK])
    write_export(Path("this_week.csv"), made[-THIS_WEEK:])
    write_library(Path("my.bib"), [work for work in made[:700] if "melt ponds" in work.themes][-8:])
