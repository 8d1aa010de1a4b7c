"""Screen a collection's records for a question, one at a time and the likeliest first."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkstack.bibliography.catalogue import Catalogue
from linkstack.bibliography.lists import Entry
from linkstack.collection.asking import ask, numbers_of
from linkstack.collection.marks import Mark
from linkstack.collection.reading_lists import entries_of
from linkstack.collection.saved import SavedQuery
from linkstack.core.errors import InputError
from linkstack.papers.graph.likeness import field_of
from linkstack.papers.recommend.fit import fits
from linkstack.papers.recommend.recommender import Recommender
from linkstack.papers.recommend.stopping import CONFIDENCE, chance_of_short_recall


class Screening(NamedTuple):
    """How far it has come. Works that are known only from references take no part."""

    record: Entry | None  # the next
    included: list[bool]  # each yes or no so far, in order
    left: int
    left_out: int  # the collection's other records
    p: float  # of the stopping rule

    @property
    def may_stop(self) -> bool:
        """Whether the rule is met."""
        return self.p < (100 - CONFIDENCE) / 100


def screening(recommender: Recommender, catalogue: Catalogue, saved: SavedQuery, marks: Sequence[Mark]) -> Screening:
    """A person's or a library's own papers stand for its topic."""
    corpus = recommender.models.corpus(saved.query.task)
    query, filters, *_ = ask(saved, marks, catalogue, corpus)
    graph, is_record = corpus.graph, field_of(corpus.graph).is_record
    authors = corpus.find("author", query.authors)
    written = graph.paper_ids[
        graph.wrote[authors].indices if graph.wrote[authors].nnz else graph.history[authors].indices
    ]
    own = [id for id in (*query.references, *map(str, written)) if id not in query.unliked]
    texts = [f"{query.title} {query.abstract}".strip(), *query.texts, *query.liked_texts]
    topic = {"liked": own + query.liked, "liked_texts": list(filter(None, texts))}
    if not (topic["liked"] or any(fits(corpus, text) for text in topic["liked_texts"])):
        raise InputError(f"nothing in {catalogue.folder} fits what you gave.")
    table, left = recommender.next_to_screen(query.model_copy(update=topic), filters)
    numbers = np.array(numbers_of([mark.work for mark in marks], catalogue, corpus), int)
    counts = (numbers >= 0) & is_record[numbers]
    included = [
        mark.verdict == "yes" for mark, its in zip(marks, counts, strict=True) if its and mark.verdict != "read"
    ]
    record = next(iter(entries_of(table, catalogue, corpus)), None)
    left_out = max(int(is_record.sum()) - len(included) - left, 0)
    return Screening(record, included, left, left_out, chance_of_short_recall(included, left))
