"""What the works that are most like the query say of the paper."""

import numpy as np

from linkstack.common.matrices import degrees, row_maxima, row_normalised, scaled
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import QueryBlock
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.index import index_of
from linkstack.graph.neighbourhoods import MEASURES, neighbourhoods
from linkstack.graph.queries import Queries
from linkstack.graph.query_similarity import KINDS
from linkstack.graph.timeline import faded, timeline_of


class LikeWorks(QueryBlock):
    """What the works cite that resemble the query in references, words or people, and how the paper itself does."""

    name = "like_works"
    outputs = (
        f"{{{','.join(MEASURES)}}}{{,_share}}",
        f"{{{','.join(KINDS)}}}_{{closest,of_citers}}",
        "{citations,share_citing,share_citing_lately,cited_last_year,citers_age,age,first_cited,share_of_its_kind}",
        "{cited_last_months,citations_per_year,citers_heat,references,references_age,references_heat}",
        "writers{,_heat,_most_heat,_impact,_activity}",
        "{given,words,authors,given_age,given_citations,own_works_since}",
    )

    def for_queries(self, graph: Graph, queries: Queries, pairs: np.ndarray) -> Columns:
        index, found, (rows, papers) = index_of(graph), neighbourhoods(graph, queries), pairs.T
        ages, given = index.time.ages, [near.profile.given.indices for near in found]
        measures, since = np.zeros((len(pairs), len(MEASURES)), np.float32), np.zeros(len(pairs), np.float32)
        starts = np.searchsorted(rows, range(1, len(found)))
        for near, own in zip(found, np.split(np.arange(len(pairs)), starts), strict=True):
            # Each work that the reader wrote since a paper came out was a chance to cite it.
            works = near.profile.own_works
            since[own] = ((ages[papers[own], None] > ages[works.indices]) * works.values).sum(axis=1)
            reached = own[np.isin(papers[own], near.papers)]
            measures[reached] = near.measures[np.searchsorted(near.papers, papers[reached])]
        shares = measures / np.array([near.highest for near in found])[rows]

        columns = {name: values[papers] for name, values in _of_papers(graph).items()}
        for place, name in enumerate(MEASURES):
            columns |= {name: measures[:, place], f"{name}_share": shares[:, place]}
        for place, kind in enumerate(KINDS):
            columns[f"{kind}_closest"] = np.array([near.closest[place] for near in found])[rows]
            columns[f"{kind}_of_citers"] = columns[f"{kind}_cite"] / (columns["citations"] + 2)
        of_queries = {
            "given": np.array(list(map(len, given))),
            "words": degrees(queries.words),
            "authors": degrees(queries.authors),
            "given_age": np.array([np.quantile(ages[some], 0.2) if len(some) else 0 for some in given]),
            "given_citations": np.array([np.median(index.citations[some]) if len(some) else 0 for some in given]),
        }
        return columns | {name: values[rows] for name, values in of_queries.items()} | {"own_works_since": since}


@once_per_graph
def _of_papers(graph: Graph) -> Columns:
    """The columns that are the same for every query. A paper's heat is the log of its recent citations."""
    index, time, cited_by = index_of(graph), timeline_of(graph), graph.cited_by
    first_cited = row_maxima(scaled(cited_by, columns=time.ages + 0.5))
    # Some sources date a reference and some do not, so its age is that of its first citation in all.
    age = np.where(index.is_work, time.ages + 0.5, first_cited)
    recent, lately = cited_by @ time.fast, cited_by @ time.slow
    to_works = lately @ index.is_work / max(lately.sum(), 1)  # a search's records may hardly cite each other
    heat, per_year = np.log1p(recent), index.citations / (age - 0.3).clip(min=0.2)
    references, writers = row_normalised(graph.cites), row_normalised(index.writers)
    authors_heat = graph.wrote @ recent
    authors_impact = graph.wrote @ (time.slow * np.log1p(per_year)) / (graph.wrote @ time.slow + 0.5)
    return {
        "citations": index.citations,
        "share_citing": index.citations / max(index.is_work.sum(), 1),
        "share_citing_lately": recent / max(time.fast @ index.is_work, 1),
        "cited_last_year": cited_by @ (time.ages < 1).astype(np.float32),
        "cited_last_months": cited_by @ faded(time.ages, 0.2),
        "citations_per_year": per_year,
        "citers_age": cited_by @ time.ages / np.maximum(index.citations, 1),
        "citers_heat": cited_by @ (time.fast * heat),
        "age": age,
        "first_cited": first_cited,
        "share_of_its_kind": np.where(index.is_work, to_works, 0),
        "references": index.lengths,
        "references_age": references @ age,
        "references_heat": references @ heat,
        "writers": degrees(writers),
        "writers_heat": writers @ authors_heat,
        "writers_most_heat": row_maxima(scaled(writers.sign(), columns=authors_heat)),
        "writers_impact": writers @ authors_impact,
        "writers_activity": writers @ (graph.wrote @ time.fast),
    }
