"""Finished lists, in the user's own ids and with their reasons."""

import numpy as np
import pandas as pd

from linkstack.papers.graph.queries import Queries
from linkstack.papers.recommend.collection import Collection
from linkstack.papers.recommend.reasons import reasons
from linkstack.papers.recommend.recommender import Lists, Recommender, in_chunks
from linkstack.papers.recommend.settings import Wishes
from linkstack.papers.recommend.stories import stories
from linkstack.papers.recommend.wishes import narrowed
from linkstack.stackers.interface import Fitted

OPENALEX_WORK = r"^https://openalex\.org/W\d+$"


def list_table(
    collection: Collection,
    recommender: Recommender,
    reranker: Fitted,
    queries: Queries,
    owners: pd.Series,
    wishes: Wishes,
) -> pd.DataFrame:
    """A row for each recommendation. The first column is `owners`: the name of each query's author or draft."""
    queries, disliked = narrowed(collection, queries, owners, wishes)
    parts: list[tuple[Lists, list[str]]] = [(Lists(np.empty((0, 2), int), np.empty(0, int), np.empty(0)), [])]
    for chunk in in_chunks(len(queries)):
        some = queries[chunk]
        lists = recommender.lists(some, reranker, wishes.k, disliked[chunk])
        parts.append(
            (lists._replace(pairs=lists.pairs + np.array([chunk.start, 0])), _why(collection, some, lists.pairs))
        )
    pairs, ranks, scores = map(np.concatenate, zip(*(lists for lists, _ in parts), strict=True))
    table = pd.DataFrame(
        {
            owners.name: owners.to_numpy()[pairs[:, 0]],
            "rank": ranks,
            "paper": collection.graph.paper_ids[pairs[:, 1]],
            "score": scores,
            "reason": pd.array([reason for _, told in parts for reason in told], dtype="string"),
        }
    )
    if collection.titles:
        table["title"] = titles_or_links(table["paper"], [collection.titles[paper] for paper in pairs[:, 1]])
    return table


def titles_or_links(papers: pd.Series, titles: list[str]) -> pd.Series:
    """The papers' titles. One that has none shows its id, if that is a link to OpenAlex."""
    shown, links = pd.Series(titles, papers.index, "string"), papers.astype("string")
    return shown.mask((shown == "") & links.str.match(OPENALEX_WORK), links)


def _why(collection: Collection, queries: Queries, pairs: np.ndarray) -> list[str]:
    graph = collection.graph
    if not len(pairs):
        return []
    if graph.has("dates") or not queries.are_authors:
        return stories(collection, queries, pairs)
    return reasons(graph, np.column_stack([queries.author[pairs[:, 0]], pairs[:, 1]]).astype(np.int32))
