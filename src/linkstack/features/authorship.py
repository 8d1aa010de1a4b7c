"""Whether the paper is cited by, or is, one that the author or those close to them probably wrote."""

import numpy as np

from linkstack.common.matrices import degrees, row_normalised, scaled, without_self
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph
from linkstack.graph.paths import Batch, by_author, hop
from linkstack.graph.works import infer_works


class Authorship(Block):
    """Is the paper cited by one that the author, or their team, probably wrote?"""

    name = "authorship"
    needs = ("citations",)
    outputs = (
        "{,team_,cowriters_}wrote_it",
        "{in_own_work,in_covered_list,in_team_work,read_by_cowriters}_{total,first,second}",
        "cites_own_work",
        "in_plausible_work",
        "works",
        "citations_claimed",
    )

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        works, cited_by = infer_works(graph), graph.cited_by
        per_reference, team = 1 / (degrees(graph.cites) + 1), row_normalised(graph.coauthors)

        def follow(batch: Batch) -> Columns:
            written = works.written[batch.authors]
            covered = scaled(hop(graph.history[batch.authors], cited_by), columns=per_reference)
            by_team = hop(team[batch.authors], works.written)
            cowriters = without_self(hop(written, works.writers), batch.authors)
            return {
                "wrote_it": batch.at(written),
                "team_wrote_it": batch.at(by_team),
                "cowriters_wrote_it": batch.through(cowriters, works.writers),
                "cites_own_work": batch.through(written, graph.cites),
                **batch.terms(written, cited_by).named("in_own_work"),
                "in_plausible_work": batch.terms(works.plausible[batch.authors], cited_by).first,
                **batch.terms(covered, cited_by).named("in_covered_list"),
                **batch.terms(by_team, cited_by).named("in_team_work"),
                **batch.terms(cowriters, graph.readers).named("read_by_cowriters"),
                "works": batch.per_pair(written.sum(axis=1)),
            }

        return by_author(pairs, follow) | {"citations_claimed": (cited_by @ np.minimum(works.claimed, 1))[pairs[:, 1]]}
