"""Whether a paper is on its way up, whoever asks."""

import numpy as np

from linkstack.common.matrices import Sparse, degrees, inverse, row_maxima, row_normalised, scaled
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import QueryBlock
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.decayed_edges import decayed_edges
from linkstack.graph.queries import Queries
from linkstack.graph.timeline import faded, timeline_of


class Momentum(QueryBlock):
    """A paper's age and its recent citations against its earlier ones, and the same of its authors and references."""

    name = "momentum"
    outputs = (
        "{age,is_dated,references,authors,readers,recent_readers}",
        "citations{,_last_months,_last_year,_fast,_slow,_per_year,_latest,_trend,_by_cited,_by_others,_by_others_last_months}",
        "references_{age,heat,heat_total}",
        "authors_{heat,impact,works,recent_works}_{mean,most}",
    )

    def for_queries(self, graph: Graph, queries: Queries, pairs: np.ndarray) -> Columns:
        names, table = _paper_features(graph)
        return dict(zip(names, np.ascontiguousarray(table[pairs[:, 1]].T), strict=True))


@once_per_graph
def _paper_features(graph: Graph) -> tuple[list[str], np.ndarray]:
    time, edges = timeline_of(graph), decayed_edges(graph)
    cited_by, references = graph.cited_by, row_normalised(graph.cites)
    fast, slow, heat = cited_by @ time.fast, cited_by @ time.slow, np.log1p(edges.recent_citations)
    by_others = cited_by - cited_by.multiply(edges.writers @ edges.works).sign()
    features = {
        "age": time.ages,
        "is_dated": time.is_dated,
        "references": degrees(graph.cites),
        "authors": degrees(edges.writers),
        "readers": degrees(graph.readers),
        "recent_readers": edges.recent_links.sum(axis=0),
        "citations": degrees(cited_by),
        "citations_last_months": cited_by @ faded(time.ages, 0.2),
        "citations_last_year": cited_by @ (time.ages < 1).astype(np.float32),
        "citations_fast": fast,
        "citations_slow": slow,
        "citations_per_year": degrees(cited_by) / (time.ages + 0.2),
        "citations_latest": row_maxima(scaled(cited_by, columns=time.slow)),
        "citations_trend": fast / (slow + 1),
        "citations_by_cited": cited_by @ (time.fast * heat),
        "citations_by_others": by_others @ time.fast,
        "citations_by_others_last_months": by_others @ faded(time.ages, 0.2),
        "references_age": references @ time.ages,
        "references_heat": references @ heat,
        "references_heat_total": graph.cites @ (time.fast * heat),
    }
    works = graph.wrote @ time.slow
    of_authors = {
        "heat": graph.wrote @ edges.recent_citations,
        "impact": graph.wrote @ (time.slow * np.log1p(features["citations_per_year"])) * inverse(works + 0.5),
        "works": degrees(graph.wrote),
        "recent_works": graph.wrote @ time.fast,
    }
    writers: Sparse = edges.writers.sign()
    for name, values in of_authors.items():
        features[f"authors_{name}_mean"] = row_normalised(writers) @ values
        features[f"authors_{name}_most"] = row_maxima(scaled(writers, columns=values))
    return list(features), np.column_stack([values.astype(np.float32) for values in features.values()])
