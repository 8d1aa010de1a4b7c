"""CAFA's Fmax and micro-averaged precision. Matrices are proteins x all terms, and a pair not listed scores 0."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from linkstack.common.matrices import Sparse
from linkstack.companions.proteins.ontology import Ontology

THRESHOLDS = np.arange(0.01, 1, 0.01)  # cafaeval's, to the last bit


def measure(ontology: Ontology, chunks: Iterable[tuple[Sparse, Sparse]], information: np.ndarray) -> dict[str, float]:
    """Return the average precision, and each aspect's Fmax as `fmax_ASPECT` and `weighted_fmax_ASPECT`.

    `chunks` are the truth and the scores of some proteins, and `information` has the terms' weights. In each aspect,
    only the proteins that are annotated there count. Average precision leaves the roots out.
    """
    sums: dict[str, Any] = defaultdict(int)
    weighings = {"fmax": np.ones(len(information)), "weighted_fmax": information}
    outcomes, positives, pairs = [], 0, 0
    for truth, scores in chunks:
        for aspect in np.unique(ontology.aspects):
            terms = np.flatnonzero(ontology.aspects == aspect)
            if not len(annotated := np.flatnonzero(truth[:, terms].sum(axis=1))):
                continue
            true, listed = truth[annotated][:, terms], scores[annotated][:, terms].tocoo()
            hits = true.astype(bool).toarray()[listed.row, listed.col]
            for name, weights in weighings.items():
                own = weights[terms]
                sums[f"{name}_{aspect}"] += _sums(listed.row, listed.data, own[listed.col], hits, true @ own)
            below_root = ontology.depths[terms] > 0
            counted = below_root[listed.col]
            outcomes.append(pd.Series(hits[counted]).groupby(listed.data[counted]).agg(["sum", "size"]))
            positives, pairs = positives + true[:, below_root].nnz, pairs + len(annotated) * below_root.sum()
    found = {name: _fmax(*sums[name]) for name in sorted(sums)}
    return {"average_precision": _average_precision(pd.concat(outcomes), positives, pairs), **found}


def _sums(
    proteins: np.ndarray, scores: np.ndarray, weights: np.ndarray, hits: np.ndarray, true: np.ndarray
) -> np.ndarray:
    """At each threshold: the summed precision, the proteins that have one, the summed recall, and all proteins."""
    shape, reached = (len(true), len(THRESHOLDS) + 1), scores >= THRESHOLDS[0]
    cells = np.ravel_multi_index((proteins[reached], np.searchsorted(THRESHOLDS, scores[reached], side="right")), shape)
    by_band = (np.bincount(cells, own[reached], np.prod(shape)).reshape(shape) for own in (weights, weights * hits))
    predicted, correct = (counts[:, :0:-1].cumsum(axis=1) for counts in by_band)
    parts = _ratio(correct, predicted), predicted > 0, _ratio(correct, true[:, None]), np.ones_like(correct)
    return np.array([part.sum(axis=0) for part in parts])


def _fmax(precisions: np.ndarray, covered: np.ndarray, recalls: np.ndarray, proteins: np.ndarray) -> float:
    precision, recall = _ratio(precisions, covered), recalls / proteins
    return float(_ratio(2 * precision * recall, precision + recall).max())


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.zeros(above.shape), where=below > 0)


def _average_precision(outcomes: pd.DataFrame, positives: int, pairs: int) -> float:
    """`outcomes` has the numbers of hits and of pairs, by score."""
    true, chosen = outcomes.groupby(level=0).sum().iloc[::-1].cumsum().to_numpy(float).T
    true, chosen = np.append(true, positives), np.append(chosen, max(pairs, 1))
    return float(np.diff(true, prepend=0) @ (true / chosen) / max(positives, 1))
