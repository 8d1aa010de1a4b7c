"""Who probably wrote what. An author cites every reference of their own papers, so a covered list gives them away."""

from typing import NamedTuple

import numpy as np

from linkstack.common.matrices import Sparse, degrees, scaled, transposed, with_entries
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.paths import hop

CANDIDATES = 300
READERS_OF_A_CLASSIC = 180  # citing a paper this popular is weak evidence
COST_PER_REFERENCE, TEMPERING, ODDS_AGAINST = 0.8, 0.7, 20


class Works(NamedTuple):
    """The chances that each author wrote each paper, as inferred from what they cite."""

    plausible: Sparse  # author by paper: the chance of having written it, judged alone
    written: Sparse  # the same, shared out among the authors who compete for the paper
    writers: Sparse  # its transpose
    claimed: np.ndarray  # per paper: the sum of `written`


@once_per_graph
def infer_works(graph: Graph) -> Works:
    """Estimate who wrote each paper, by naive Bayes over its references.

    The chances are rough, and the stacker calibrates them.
    """
    surprise = np.log1p(READERS_OF_A_CLASSIC / (degrees(graph.readers) + 1))
    evidence = hop(graph.history, scaled(graph.cited_by, rows=surprise), CANDIDATES)
    papers = evidence.indices
    odds = np.exp(TEMPERING * np.minimum(evidence.data - COST_PER_REFERENCE * degrees(graph.cites)[papers], 30))
    all_odds = np.bincount(papers, odds, graph.n_papers)[papers]
    written = with_entries(evidence, odds / (ODDS_AGAINST + (all_odds + odds) / 2))
    return Works(
        with_entries(evidence, odds / (ODDS_AGAINST + odds)), written, transposed(written), written.sum(axis=0)
    )
