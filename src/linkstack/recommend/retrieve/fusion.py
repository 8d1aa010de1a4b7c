"""Learn how much each retriever's vote should count, from held-out links."""

import numpy as np
from scipy.optimize import minimize

from linkstack.common.matrices import degrees
from linkstack.graph.paths import Batch
from linkstack.recommend.rerank.labelled import LabelledQueries
from linkstack.recommend.rerank.two_stage import TwoStageModel, in_chunks
from linkstack.recommend.retrieve.candidates import DEPTH, retrieve

LISTS = 2000  # enough for a dozen weights
PRIOR_LISTS = 1.0  # the declared weights count as much as this many lists, which matters only on little data


def learn_weights(model: TwoStageModel, labelled: LabelledQueries) -> list[float]:
    """A weight for each of the model's retrievers, with the same sum as those that they declare."""
    retrievers, depth = model.retrievers, DEPTH * model.count
    hits, totals, shares = [], [], []
    for chunk in in_chunks(len(labelled.queries)):
        queries, answers = labelled.queries[chunk], labelled.answers[chunk]
        found = retrieve(model.graph, retrievers, queries, depth * len(retrievers), depth)
        votes = np.column_stack([found.columns[f"{retriever.name}_place"] for retriever in retrievers])
        rows, right = found.pairs[:, 0], Batch.of_rows(len(queries), found.pairs).at(answers) > 0
        hits.append(votes[right])
        totals.append(np.column_stack([np.bincount(rows, own, len(queries)) for own in votes.T])[rows[right]])
        shares.append(1 / degrees(answers)[rows[right]])
    declared = np.array([retriever.weight for retriever in retrievers], float)
    if not sum(map(len, hits)):
        return declared.tolist()
    return fit_weights(np.vstack(hits), np.vstack(totals), np.concatenate(shares), declared).tolist()


def fit_weights(hits: np.ndarray, totals: np.ndarray, shares: np.ndarray, declared: np.ndarray) -> np.ndarray:
    """The weights under which the held-out links are likeliest, if a paper's chance is its share of its list's votes.

    Each link has a row of its own votes in `hits`, a row of all its list's in `totals`, and its share of that list.
    """
    start = np.log(np.maximum(declared, 1e-6))

    def loss_and_gradient(logs: np.ndarray) -> tuple[float, np.ndarray]:
        weights = np.exp(logs)
        own, whole = hits @ weights, totals @ weights
        gradient = weights * ((shares / whole) @ totals - (shares / own) @ hits) + PRIOR_LISTS * (logs - start)
        return shares @ np.log(whole / own) + PRIOR_LISTS * np.sum((logs - start) ** 2) / 2, gradient

    weights = np.exp(minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B").x)
    return weights * np.exp(start).sum() / weights.sum()
