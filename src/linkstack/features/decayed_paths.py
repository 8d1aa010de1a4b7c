"""How strongly each time-decayed meta-path from the query reaches the paper."""

import numpy as np

from linkstack.common.matrices import Sparse, degrees, inverse, row_maxima
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import QueryBlock
from linkstack.graph import Graph
from linkstack.graph.decayed_paths import PATHS, SEEDS, decayed_paths_of, seeds_of, text_of
from linkstack.graph.paths import Batch
from linkstack.graph.queries import Queries
from linkstack.graph.timeline import SLOW, timeline_of


class DecayedPaths(QueryBlock):
    """Co-citation, coupling, authors and peers, weighted by age, from what the query cites, wrote or resembles."""

    name = "trails"
    outputs = (
        f"{{{','.join(SEEDS)}}}_{{{','.join(PATHS)}}}{{,_share}}",
        "{team_cites,team_wrote,own_alike_cite,team_alike_cite,all_alike_cite,words}{,_share}",
        "{given,recent}_ridge{,_for,_against,_for_share,_against_share}",
        f"{{{','.join(SEEDS)}}}_{{papers,weight,age}}",
        "{authors,idle,since_last}",
    )

    def for_queries(self, graph: Graph, queries: Queries, pairs: np.ndarray) -> Columns:
        batch, ages = Batch.of_rows(len(queries), pairs), timeline_of(graph).ages
        paths: dict[str, Sparse] = {**decayed_paths_of(graph, queries), "words": text_of(graph, queries).by_words}
        columns = {"authors": batch.per_pair(degrees(queries.authors))}
        # The years since the authors' last work, which saw every paper that is older than that.
        columns["idle"] = batch.per_pair(-SLOW * np.log2(row_maxima(seeds_of(graph, queries)["own"]) + 1e-3))
        columns["since_last"] = columns["idle"] - ages[pairs[:, 1]]
        for name, rows in paths.items():
            columns[name] = batch.at(rows)
            columns[f"{name}_share"] = columns[name] * batch.per_pair(inverse(row_maxima(rows)))
        for name in ("given", "recent"):
            columns[f"{name}_ridge"] = columns[f"{name}_ridge_for"] - columns[f"{name}_ridge_against"]
        for name, seed in seeds_of(graph, queries).items():
            weight = seed.sum(axis=1)
            summaries = {"papers": degrees(seed), "weight": weight, "age": (seed @ ages) * inverse(weight)}
            columns |= {f"{name}_{summary}": batch.per_pair(values) for summary, values in summaries.items()}
        return columns
