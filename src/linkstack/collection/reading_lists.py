"""Answer a saved query: match its files against the catalogue, ask the recommender, and look each paper up."""

from datetime import date
from typing import NamedTuple

import pandas as pd

from linkstack.bibliography.catalogue import Catalogue, citation_of, described
from linkstack.bibliography.cleaning import one_line
from linkstack.bibliography.lists import Entry, ReadingList
from linkstack.bibliography.works import Work
from linkstack.collection.saved import Library, SavedQuery
from linkstack.core.errors import InputError
from linkstack.papers.recommend.corpus import Corpus
from linkstack.papers.recommend.recommender import Recommender

MOST_UNTITLED, MOST_NAMED = 5, 3


class Answer(NamedTuple):
    """The list, and what to say about the query's files."""

    listed: ReadingList
    notes: list[str]
    unmatched: list[Work]  # the library's entries that the collection lacks


def answer(recommender: Recommender, catalogue: Catalogue, saved: SavedQuery) -> Answer:
    """Where some papers have no title, the list holds the others, and the best of those follow it."""
    query, corpus, notes, excluded = saved.query, recommender.models.corpus(saved.query.task), [], []
    unmatched: list[Work] = []
    if saved.library:
        cited, unmatched = _matched(saved.library, catalogue, corpus)
        texts = [f"{entry.title}. {entry.abstract}" for entry in unmatched if entry.title]
        query = query.model_copy(update={"references": cited, "abstract": " ".join([query.abstract, *texts])})
        notes.append(
            f"Matched {len(cited):,} of the {len(saved.library.entries):,} entries in {saved.library.place.file.name}."
        )
        if unmatched:
            notes[0] += " These are not in the data, and count only through their text:"
            notes += [f"  {described(entry)}" for entry in unmatched[:MOST_NAMED]]
    for library in saved.exclude:
        papers, unknown = _matched(library, catalogue, corpus)
        excluded += papers
        notes.append(f"Left out {len(papers):,} papers from {library.place.file.name}.")
        if unknown:
            notes[-1] += f" {len(unknown):,} more are not in the data."
    query = query.model_copy(update={"authors": list(map(corpus.author_id, query.authors))})
    filters = saved.filters.model_copy(update={"exclude": excluded})

    table = recommender.lists([query], filters)
    if query.task != "authors" and table.attrs["skipped"].blank:
        raise InputError("\n".join([f"{catalogue.folder} shares no paper and no word with what you gave.", *notes]))
    entries, untitled = _entries(table, catalogue, corpus), []
    if corpus.has_title.any() and not corpus.has_title[:-1].all():
        untitled = [entry for entry in entries if not (entry.work.title or citation_of(entry.work))][:MOST_UNTITLED]
        entries = _entries(recommender.lists([query], filters.model_copy(update={"titled": True})), catalogue, corpus)
    return Answer(
        ReadingList(heading(saved, catalogue), _source(saved, catalogue), entries, untitled), notes, unmatched
    )


def heading(saved: SavedQuery, catalogue: Catalogue) -> str:
    """What the query's list is called."""
    query = saved.query
    if query.title or query.abstract:
        return f"What to cite in “{one_line(query.title)}”" if query.title else "What to cite in a draft"
    whose = [catalogue.names.get(id, id) for id in query.authors]
    if saved.library:
        whose.append(saved.library.place.file.name)
    return f"Reading list for {' and '.join(whose)}"


def _matched(library: Library, catalogue: Catalogue, corpus: Corpus) -> tuple[list[str], list[Work]]:
    """The ids of the entries that the collection has, and the other entries."""
    papers, unmatched = [], []
    for entry, ids in zip(library.entries, catalogue.ids_of(library.entries), strict=True):
        if known := [id for id, number in zip(ids, corpus.find("paper", ids), strict=True) if number >= 0]:
            papers.append(known[0])
        else:
            unmatched.append(entry)
    return papers, unmatched


def _entries(table: pd.DataFrame, catalogue: Catalogue, corpus: Corpus) -> list[Entry]:
    entries = []
    for row, number in zip(table.itertuples(), corpus.find("paper", table["paper"]), strict=True):
        work = catalogue.work(str(row.paper))
        if not work.title and corpus.titles:  # the table of papers may go by another name
            work.title = one_line(corpus.titles[number])
        entries.append(Entry(work, float(row.score), one_line(row.reason)))
    return entries


def _source(saved: SavedQuery, catalogue: Catalogue) -> str:
    limits = [
        f" {word} {limit}" for word, limit in saved.filters.model_dump(include={"since", "before"}).items() if limit
    ]
    name = catalogue.folder.resolve().name
    return f"Papers{' and'.join(limits)} from the collection “{name}”, chosen by linkstack on {date.today()}."
