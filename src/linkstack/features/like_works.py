"""What the works that are most like the query say of the paper."""

import numpy as np

from linkstack.common.matrices import degrees, row_maxima, scaled
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import QueryBlock
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.index import index_of
from linkstack.graph.neighbourhoods import MEASURES, neighbourhoods
from linkstack.graph.queries import Queries
from linkstack.graph.query_similarity import KINDS, given_papers

OF_PAPERS = "citations,share_citing,share_citing_lately,cited_last_year,citers_age,age,first_cited"
OF_PAPERS += ",share_of_its_kind"


class LikeWorks(QueryBlock):
    """What the works cite that resemble the query in references, words or people, and how the paper itself does."""

    name = "like_works"
    outputs = (
        f"{{{','.join(MEASURES)}}}{{,_share}}",
        f"{{{','.join(KINDS)}}}_{{closest,of_citers}}",
        f"{{{OF_PAPERS},given,words,authors,given_age,given_citations}}",
    )

    def for_queries(self, graph: Graph, queries: Queries, pairs: np.ndarray) -> Columns:
        index, around, (rows, papers) = index_of(graph), neighbourhoods(graph, queries), pairs.T
        measures, starts = np.zeros((len(pairs), len(MEASURES)), np.float32), np.searchsorted(rows, range(len(queries)))
        for near, own in zip(around, np.split(np.arange(len(pairs)), starts[1:]), strict=True):
            own = own[np.isin(papers[own], near.papers)]
            measures[own] = near.measures[np.searchsorted(near.papers, papers[own])]
        shares = measures / np.array([near.highest for near in around])[rows]
        columns = {name: values[papers] for name, values in _of_papers(graph).items()}
        for place, name in enumerate(MEASURES):
            columns |= {name: measures[:, place], f"{name}_share": shares[:, place]}
        for place, kind in enumerate(KINDS):
            columns[f"{kind}_closest"] = np.array([near.closest[place] for near in around])[rows]
            columns[f"{kind}_of_citers"] = columns[f"{kind}_cite"] / (columns["citations"] + 2)
        given = [given_papers(graph, queries, row).indices for row in range(len(queries))]
        of_queries = {
            "given": np.array(list(map(len, given))),
            "words": degrees(queries.words),
            "authors": degrees(queries.authors),
            "given_age": np.array([np.quantile(index.time.ages[some], 0.2) if len(some) else 0 for some in given]),
            "given_citations": np.array([np.median(index.citations[some]) if len(some) else 0 for some in given]),
        }
        return columns | {name: values[rows] for name, values in of_queries.items()}


@once_per_graph
def _of_papers(graph: Graph) -> Columns:
    index = index_of(graph)
    time = index.time
    first_cited = row_maxima(scaled(graph.cited_by, columns=time.ages + 0.5))
    lately = graph.cited_by @ time.slow
    to_works = lately @ index.is_work / max(lately.sum(), 1)  # a search's records may hardly cite each other
    return {
        "citations": index.citations,
        "share_citing": index.citations / max(index.is_work.sum(), 1),
        "share_citing_lately": graph.cited_by @ time.fast / max(time.fast @ index.is_work, 1),
        "cited_last_year": graph.cited_by @ (time.ages < 1).astype(np.float32),
        "citers_age": graph.cited_by @ time.ages / np.maximum(index.citations, 1),
        # Some sources date a reference and some do not, so its age is that of its first citation in all.
        "age": np.where(index.is_work, time.ages + 0.5, first_cited),
        "first_cited": first_cited,
        "share_of_its_kind": np.where(index.is_work, to_works, 0),
    }
