"""Put a saved query in the recommender's terms: match its files and marks against the catalogue."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from linkstack.bibliography.catalogue import Catalogue, described
from linkstack.bibliography.works import Work
from linkstack.collection.marks import Mark
from linkstack.collection.saved import SavedQuery
from linkstack.papers.recommend.corpus import Corpus
from linkstack.papers.recommend.fit import fits
from linkstack.papers.recommend.query import Query
from linkstack.papers.recommend.settings import Filters

MOST_NAMED = 3
VERDICTS = "yes", "no", "read"


class Asked(NamedTuple):
    """What the recommender is given, and what to say about the query's files."""

    query: Query
    filters: Filters
    notes: list[str]
    unmatched: list[Work]  # the library's entries that the collection lacks


def ask(saved: SavedQuery, marks: Sequence[Mark], catalogue: Catalogue, corpus: Corpus) -> Asked:
    """The latest word on each paper counts."""
    notes, excluded, unmatched = list[str](), list[str](), list[Work]()
    parts: dict[str, Any] = {"authors": list(map(corpus.author_id, saved.query.authors))}
    if saved.library:
        parts["references"], unmatched, parts["texts"] = _matched(saved.library.entries, catalogue, corpus)
        count = len(saved.library.entries)
        notes.append(f"Matched {count - len(unmatched):,} of the {count:,} entries in {saved.library.place.file.name}.")
        if unmatched:
            notes[0] += " These are not in the data, and count only through their text:"
            notes += [f"  {described(entry)}" for entry in unmatched[:MOST_NAMED]]
    if draft := saved.draft:
        parts |= {"title": saved.query.title or draft.title, "abstract": saved.query.abstract or draft.abstract}
        parts["references"], _, texts = _matched(draft.cited, catalogue, corpus)
        body = " ".join(each.text for each in draft.manuscript.body) if draft.manuscript else ""
        parts["texts"] = list(filter(None, [body, *texts]))
        excluded += _matched([Work(title=draft.title)], catalogue, corpus)[0]  # it may be published already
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
    return Asked(query, filters, notes, unmatched)


def numbers_of(entries: list[Work], catalogue: Catalogue, corpus: Corpus) -> list[int]:
    """Each entry's number in the graph, or -1."""
    each_ones = catalogue.ids_of(entries)
    found = iter(corpus.find("paper", [id for ids in each_ones for id in ids]).tolist())
    return [next((number for number in [*islice(found, len(ids))] if number >= 0), -1) for ids in each_ones]


def _matched(entries: list[Work], catalogue: Catalogue, corpus: Corpus) -> tuple[list[str], list[Work], list[str]]:
    """The ids of the entries that the collection has, the other entries, and the texts that it lacks."""
    papers, unmatched, texts = [], [], []
    for entry, number in zip(entries, numbers_of(entries, catalogue, corpus), strict=True):
        if number >= 0:
            papers.append(str(corpus.graph.paper_ids[number]))
        else:
            unmatched.append(entry)
        if entry.title and not (number >= 0 and corpus.title_of(number)):
            texts.append(f"{entry.title}. {entry.abstract}")
    return papers, unmatched, texts


def _verdicts(
    saved: SavedQuery, marks: Sequence[Mark], catalogue: Catalogue, corpus: Corpus
) -> tuple[dict[str, str], list[str]]:
    """The latest word on each paper, by its id. And the texts of the liked entries that the collection lacks."""
    liked, _, texts = _matched(saved.like, catalogue, corpus)
    verdicts = dict.fromkeys(liked, "yes") | dict.fromkeys(_matched(saved.unlike, catalogue, corpus)[0], "no")
    for mark, number in zip(marks, numbers_of([mark.work for mark in marks], catalogue, corpus), strict=True):
        paper = str(corpus.graph.paper_ids[number]) if number >= 0 else ""
        if paper and not (mark.verdict == "read" and paper in verdicts):
            verdicts[paper] = mark.verdict
    return verdicts, texts
