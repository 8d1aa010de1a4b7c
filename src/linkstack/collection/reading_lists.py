"""Answer a saved query: match its files against the catalogue, ask the recommender, and look each paper up."""

from collections.abc import Sequence
from datetime import date
from itertools import islice
from typing import Any, NamedTuple

import pandas as pd

from linkstack.bibliography.catalogue import Catalogue, citation_of, described
from linkstack.bibliography.cleaning import one_line
from linkstack.bibliography.lists import Entry, ReadingList
from linkstack.bibliography.works import Work
from linkstack.collection.marks import Mark
from linkstack.collection.saved import SavedQuery
from linkstack.core.errors import InputError
from linkstack.papers.recommend.corpus import Corpus
from linkstack.papers.recommend.fit import fits
from linkstack.papers.recommend.recommender import Recommender

MOST_UNTITLED, MOST_NAMED = 5, 3
VERDICTS = "yes", "no", "read"


class Answer(NamedTuple):
    """The list, and what to say about the query's files."""

    listed: ReadingList
    notes: list[str]
    unmatched: list[Work]  # the library's entries that the collection lacks


def answer(recommender: Recommender, catalogue: Catalogue, saved: SavedQuery, marks: Sequence[Mark] = ()) -> Answer:
    """Where some papers have no title, the list holds the others, and the best of those follow it."""
    corpus, notes, excluded = recommender.models.corpus(saved.query.task), [], []
    parts: dict[str, Any] = {"authors": list(map(corpus.author_id, saved.query.authors))}
    unmatched: list[Work] = []
    if saved.library:
        parts["references"], unmatched, parts["texts"] = _matched(saved.library.entries, catalogue, corpus)
        count = len(saved.library.entries)
        notes.append(f"Matched {count - len(unmatched):,} of the {count:,} entries in {saved.library.place.file.name}.")
        if unmatched:
            notes[0] += " These are not in the data, and count only through their text:"
            notes += [f"  {described(entry)}" for entry in unmatched[:MOST_NAMED]]
    for library in saved.exclude:
        papers, unknown, _ = _matched(library.entries, catalogue, corpus)
        excluded += papers
        notes.append(f"Left out {len(papers):,} papers from {library.place.file.name}.")
        if unknown:
            notes[-1] += f" {len(unknown):,} more are not in the data."
    verdicts, parts["liked_texts"] = _verdicts(saved, marks, catalogue, corpus)
    if not saved.query.only_similar and (strays := sum(not fits(corpus, text) for text in parts["liked_texts"])):
        notes.append(f"Nothing in the data fits {strays:,} of the texts that you like.")
    parts["liked"], parts["unliked"], read = ([id for id in verdicts if verdicts[id] == each] for each in VERDICTS)
    query, filters = saved.query.model_copy(update=parts), saved.filters.model_copy(update={"exclude": excluded + read})

    table = recommender.list_for(query, filters)
    if "skipped" in table.attrs and table.attrs["skipped"].far_off:
        raise InputError("\n".join([f"nothing in {catalogue.folder} fits what you gave.", *notes]))
    entries, untitled = _entries(table, catalogue, corpus), []
    if corpus.has_title.any() and not corpus.has_title[:-1].all():
        untitled = [entry for entry in entries if not (entry.work.title or citation_of(entry.work))][:MOST_UNTITLED]
        entries = _entries(recommender.list_for(query, filters.model_copy(update={"titled": True})), catalogue, corpus)
    listed = ReadingList(heading(saved, catalogue), _source(saved, catalogue), entries, untitled)
    return Answer(listed, notes, unmatched)


def heading(saved: SavedQuery, catalogue: Catalogue) -> str:
    """What the query's list is called."""
    query = saved.query
    if query.only_similar:
        more = f" and {len(saved.like) - 1:,} more" if len(saved.like) > 1 else ""
        return f"Papers like {described(saved.like[0])}{more}"
    if query.title or query.abstract:
        return f"What to cite in “{one_line(query.title)}”" if query.title else "What to cite in a draft"
    whose = [catalogue.names.get(id, id) for id in query.authors]
    if saved.library:
        whose.append(saved.library.place.file.name)
    return f"Reading list for {' and '.join(whose)}"


def _matched(entries: list[Work], catalogue: Catalogue, corpus: Corpus) -> tuple[list[str], list[Work], list[str]]:
    """The ids of the entries that the collection has, the other entries, and the texts that it lacks."""
    papers, unmatched, texts = [], [], []
    for entry, number in zip(entries, _numbers(entries, catalogue, corpus), strict=True):
        if number >= 0:
            papers.append(str(corpus.graph.paper_ids[number]))
        else:
            unmatched.append(entry)
        if entry.title and not (number >= 0 and corpus.title_of(number)):
            texts.append(f"{entry.title}. {entry.abstract}")
    return papers, unmatched, texts


def _numbers(entries: list[Work], catalogue: Catalogue, corpus: Corpus) -> list[int]:
    each_ones = catalogue.ids_of(entries)
    found = iter(corpus.find("paper", [id for ids in each_ones for id in ids]).tolist())
    return [next((number for number in [*islice(found, len(ids))] if number >= 0), -1) for ids in each_ones]


def _verdicts(
    saved: SavedQuery, marks: Sequence[Mark], catalogue: Catalogue, corpus: Corpus
) -> tuple[dict[str, str], list[str]]:
    """The latest word on each paper, by its id. And the texts of the liked entries that the collection lacks."""
    liked, _, texts = _matched(saved.like, catalogue, corpus)
    verdicts = dict.fromkeys(liked, "yes") | dict.fromkeys(_matched(saved.unlike, catalogue, corpus)[0], "no")
    for mark, number in zip(marks, _numbers([mark.work for mark in marks], catalogue, corpus), strict=True):
        paper = str(corpus.graph.paper_ids[number]) if number >= 0 else ""
        if paper and not (mark.verdict == "read" and paper in verdicts):
            verdicts[paper] = mark.verdict
    return verdicts, texts


def _entries(table: pd.DataFrame, catalogue: Catalogue, corpus: Corpus) -> list[Entry]:
    entries = []
    for row, number in zip(table.itertuples(), corpus.find("paper", table["paper"]), strict=True):
        work = catalogue.work(str(row.paper))
        if not work.title and corpus.titles:  # the table of papers may go by another name
            work.title = one_line(corpus.titles[number])
        entries.append(Entry(work, float(row.score), one_line(row.reason), interest=getattr(row, "interest", "")))
    return entries


def _source(saved: SavedQuery, catalogue: Catalogue) -> str:
    limits = [
        f" {word} {limit}" for word, limit in saved.filters.model_dump(include={"since", "before"}).items() if limit
    ]
    name = catalogue.folder.resolve().name
    return f"Papers{' and'.join(limits)} from the collection “{name}”, chosen by linkstack on {date.today()}."
