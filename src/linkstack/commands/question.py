"""What one person asks of `linkstack suggest`, and the list that answers it."""

from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process

from linkstack.bibliography.cleaning import one_line, words_of
from linkstack.bibliography.lists import Entry, ReadingList
from linkstack.bibliography.names import people_called
from linkstack.bibliography.reading import Reading
from linkstack.bibliography.shelf import Shelf
from linkstack.bibliography.works import Work
from linkstack.core.errors import InputError
from linkstack.papers.graph.queries import Queries
from linkstack.papers.recommend.collection import Collection
from linkstack.papers.recommend.drafts import Draft, ask_about
from linkstack.papers.recommend.settings import Wishes
from linkstack.papers.recommend.trained import ListMaker

MOST_UNTITLED, MOST_LISTED = 5, 15


class Question(NamedTuple):
    """An author's list, a library's, or a draft's. It holds plain values, so that an update can ask it again."""

    authors: list[str]  # their ids
    library: str | None
    title: str
    abstract: str
    since: str | None
    before: str | None
    exclude: list[str]
    k: int

    @property
    def task(self) -> str:
        """Which reranker answers it."""
        if self.title or self.abstract or len(self.authors) + bool(self.library) > 1:
            return "drafts"
        return "readers" if self.library else "authors"

    def heading(self, shelf: Shelf) -> str:
        """What the list is called."""
        if self.title or self.abstract:
            return f"What to cite in “{one_line(self.title)}”" if self.title else "What to cite in a draft"
        whose = [
            *(shelf.names.get(id, id) for id in self.authors),
            *[Path(self.library or "").name] * bool(self.library),
        ]
        return f"Reading list for {' and '.join(whose)}"


class Answer(NamedTuple):
    """The list, and what to say about the library."""

    listed: ReadingList
    notes: list[str]


def find_author(shelf: Shelf, wanted: str) -> str:
    """The id of the one author who has this id or name. If several fit, or none, the error lists the candidates."""
    if wanted in shelf.names or not shelf.names:
        return wanted
    if len(fitting := people_called(wanted, shelf.names)) == 1:
        return fitting[0]
    if not fitting:
        likeness: dict[str, Any] = {"scorer": fuzz.token_sort_ratio, "processor": lambda name: " ".join(words_of(name))}
        closest = process.extract(wanted, shelf.names, **likeness, score_cutoff=80, limit=3)
        hint = f" Did you mean {' or '.join(name for name, _, _ in closest)}?" if closest else ""
        raise InputError(f"{shelf.folder} has no author {wanted!r}.{hint} Anyone can give a --library instead.")
    lines = [f"{len(fitting):,} authors fit {wanted!r}. Give --author one of them as it is quoted here:"]
    for id in sorted(fitting, key=lambda id: -len(shelf.written_by[id]))[:MOST_LISTED]:
        works = list(map(shelf.work, shelf.written_by[id])) or [Work()]
        latest, name = max(works, key=lambda work: work.date), f" {shelf.names[id]}," * (shelf.names[id] != id)
        lines.append(
            f'  "{id}":{name} {len(works)} {"works, such as" if len(works) > 1 else "work,"} {_described(latest)}'
        )
    raise InputError("\n".join(lines))


def read_library(path: str) -> list[Work]:
    """The entries of a user's library, in any format that an import reads."""
    if not (entries := list(Reading().works([Path(path)]))):
        raise InputError(f"{path} holds no entry with a title or a DOI")
    return entries


def answer(
    question: Question, shelf: Shelf, maker: ListMaker, read: Callable[[str], list[Work]] = read_library
) -> Answer:
    """Match the question's files against the collection, and make its list."""
    collection, notes = maker.collection, []
    library = read(question.library) if question.library else []
    cited, unmatched = _matched(library, shelf, collection)
    if library:
        notes = _library_notes(Path(question.library or "").name, len(library), unmatched)
    excluded = []
    for path in question.exclude:
        papers, unknown = _matched(read(path), shelf, collection)
        excluded += papers
        notes.append(
            f"Left out {len(papers):,} papers from {Path(path).name}."
            + f" {len(unknown):,} more are not in the data." * bool(unknown)
        )

    if unknown_authors := [id for id in question.authors if collection.find("author", [id])[0] < 0]:
        raise InputError(f"{shelf.folder} has no author {unknown_authors[0]!r}")
    if question.task == "authors":
        queries = Queries.of_authors(collection.graph, collection.find("author", question.authors))
    else:
        text = " ".join(
            [question.abstract, *(f"{entry.title}. {entry.abstract}" for entry in unmatched if entry.title)]
        )
        draft = Draft(draft="", title=question.title, abstract=text, authors=question.authors, references=cited)
        asked = ask_about(collection, [draft], maker.reranker.encoder if question.task == "drafts" else None)
        if asked.blank.any():
            raise InputError("\n".join([f"{shelf.folder} shares no paper and no word with what you gave.", *notes]))
        queries = asked.queries
    wishes = Wishes(k=question.k, since=question.since, before=question.before, exclude=excluded)
    entries = _entries(maker.table(queries, wishes), shelf, collection)
    untitled = [entry for entry in entries if not entry.work.title] if any(collection.titles) else []
    if untitled:
        entries = _entries(maker.table(queries, wishes.model_copy(update={"titled": True})), shelf, collection)
    return Answer(
        ReadingList(question.heading(shelf), _source(question, shelf), entries, untitled[:MOST_UNTITLED]), notes
    )


def _matched(entries: list[Work], shelf: Shelf, collection: Collection) -> tuple[list[str], list[Work]]:
    """The ids of the entries that the collection has, and the other entries."""
    papers, unmatched = [], []
    for entry, ids in zip(entries, shelf.ids_of(entries), strict=True):
        known = np.flatnonzero(collection.find("paper", ids) >= 0)
        papers.append(ids[known[0]]) if len(known) else unmatched.append(entry)
    return papers, unmatched


def _entries(table: pd.DataFrame, shelf: Shelf, collection: Collection) -> list[Entry]:
    entries = []
    for row, number in zip(table.itertuples(), collection.find("paper", table["paper"]), strict=True):
        work = shelf.work(str(row.paper))
        work.title = work.title or (one_line(collection.titles[number]) if collection.titles else "")
        entries.append(Entry(work, float(row.score), one_line(row.reason)))
    return entries


def _library_notes(name: str, count: int, unmatched: list[Work]) -> list[str]:
    notes = [f"Matched {count - len(unmatched):,} of the {count:,} entries in {name}."]
    if unmatched:
        notes[0] += " These are not in the data, and count only through their text:"
        notes += [f"  {_described(entry)}" for entry in unmatched]
    return notes


def _described(work: Work) -> str:
    return (
        f"“{work.title}”" if work.title else work.doi or next(iter(work.ids.values()), "")
    ) + f" ({work.year})" * bool(work.year)


def _source(question: Question, shelf: Shelf) -> str:
    limits = [f" {word} {limit}" for word, limit in (("since", question.since), ("before", question.before)) if limit]
    name = shelf.folder.absolute().name
    return f"Papers{' and'.join(limits)} from the collection “{name}”, chosen by linkstack on {date.today()}."
