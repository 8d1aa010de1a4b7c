"""Screen a collection's records for a query, one at a time and the likeliest first."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import xxhash

from linkstack.common.errors import InputError
from linkstack.library.catalogue import Catalogue
from linkstack.library.collection.advice import nothing_fits
from linkstack.library.collection.marks import Draw, Mark, by_paper
from linkstack.library.collection.query_matching import ask
from linkstack.library.collection.reading_lists import entries_of
from linkstack.library.collection.saved import SavedQuery
from linkstack.library.lists import Entry
from linkstack.recommend.corpus import Corpus
from linkstack.recommend.feedback.stopping import CONFIDENCE, chance_of_short_recall
from linkstack.recommend.out_of_domain import fits
from linkstack.recommend.query import Query
from linkstack.recommend.recommender import Recommender


class Screening(NamedTuple):
    """How far it has come in its pool, which is the records that the query and its limits leave open."""

    record: Entry | None  # the next
    draw: Draw  # to be stored with the mark on it
    included: list[bool]  # each yes or no so far, in order
    sampled: int  # how many of those the stopping rule may take for a sample of the pool
    left_out: int  # the collection's other records
    p: float  # of the stopping rule

    @property
    def left(self) -> int:
        """How many records are unread."""
        return self.draw.unread

    @property
    def may_stop(self) -> bool:
        """Whether the rule is met."""
        return self.p < (100 - CONFIDENCE) / 100


def screening(recommender: Recommender, catalogue: Catalogue, saved: SavedQuery, marks: Sequence[Mark]) -> Screening:
    """Only marks on the records that it offered, since the pool last changed, say anything of the unread ones."""
    corpus = recommender.models.corpus(saved.query.task)
    unmarked, marked = (ask(saved, some, catalogue, corpus) for some in ([], marks))
    query = _on_its_topic(marked.query, corpus)
    if not (query.liked or any(fits(corpus, text) for text in query.liked_texts)):
        raise InputError(nothing_fits(saved, catalogue, corpus))
    table, left = recommender.next_to_screen(query, marked.filters)
    is_in_pool, records = recommender.records_open_to(_on_its_topic(unmarked.query, corpus), unmarked.filters)
    pool = xxhash.xxh3_64_hexdigest(np.sort(corpus.id_hashes[is_in_pool[:-1]]).tobytes())

    present = by_paper(marks, catalogue)[0]
    numbers = corpus.find("paper", present)
    counts = (numbers >= 0) & is_in_pool[numbers]
    labelled = [mark for mark, its in zip(present.values(), counts, strict=True) if its and mark.value != "read"]
    included = [mark.value == "yes" for mark in labelled]
    sample = _sample(marks, list(present.values()), pool)
    p = chance_of_short_recall(sample, sum(included), left)
    record = next(iter(entries_of(table, catalogue, corpus)), None)
    return Screening(record, Draw(pool, left), included, len(sample), max(records - len(included) - left, 0), p)


def _sample(marks: Sequence[Mark], present: Sequence[Mark], pool: str) -> list[tuple[bool, int]]:
    """The latest marks on drawn records, as far back as any unread record could have been drawn instead."""
    cleared = [mark for mark in marks if mark.value == "clear"]
    sample = []
    for mark in reversed(present):
        if mark.draw and mark.value != "read":
            if mark.draw.pool != pool or any(each.number < mark.number <= each.cleared_after for each in cleared):
                break
            sample.append((mark.value == "yes", mark.draw.unread))
    return sample[::-1]


def _on_its_topic(query: Query, corpus: Corpus) -> Query:
    """A person's or a library's own papers stand for its topic."""
    graph, authors = corpus.graph, corpus.find("author", query.authors)
    written = graph.wrote[authors] if graph.wrote[authors].nnz else graph.history[authors]
    own = [id for id in (*query.references, *map(str, graph.paper_ids[written.indices])) if id not in query.unliked]
    texts = [f"{query.title} {query.abstract}".strip(), *query.texts, *query.liked_texts]
    return query.model_copy(update={"liked": own + query.liked, "liked_texts": list(filter(None, texts))})
