"""CAFA's Fmax and micro-averaged precision. Matrices are proteins x all terms, and a pair not listed scores 0."""

import numpy as np

from linkstack.companions.proteins.ontology import Ontology
from linkstack.core.matrices import Sparse
from linkstack.core.metrics import counts_above

THRESHOLDS = np.arange(0.01, 1, 0.01)  # cafaeval's, to the last bit


def measure(ontology: Ontology, truth: Sparse, scores: Sparse) -> dict[str, float]:
    """Return the average precision, and each aspect's Fmax as `fmax_ASPECT`.

    In each aspect, only the proteins that are annotated there count. Average precision leaves the roots out.
    """
    fmax, outcomes, positives, pairs = {}, [], 0, 0
    for aspect in np.unique(ontology.aspects):
        terms = np.flatnonzero(ontology.aspects == aspect)
        if len(annotated := np.flatnonzero(truth[:, terms].sum(axis=1))):
            true, listed = truth[annotated][:, terms], scores[annotated][:, terms].tocoo()
            hits = true[listed.row, listed.col] > 0 if listed.nnz else np.empty(0, bool)
            fmax[f"fmax_{aspect}"] = _fmax(listed.row, listed.data, hits, true.sum(axis=1))
            below_root = ontology.depths[terms] > 0
            outcomes.append(np.array([hits, listed.data])[:, below_root[listed.col]])
            positives, pairs = positives + true[:, below_root].nnz, pairs + len(annotated) * below_root.sum()
    hits, values = np.hstack(outcomes)
    return {"average_precision": _average_precision(hits > 0, values, positives, pairs), **fmax}


def _fmax(proteins: np.ndarray, scores: np.ndarray, hits: np.ndarray, true_terms: np.ndarray) -> float:
    """Precision is averaged over the proteins with a term at the threshold, and recall over all."""
    shape = len(true_terms), len(THRESHOLDS) + 1
    cells = np.ravel_multi_index((proteins, np.searchsorted(THRESHOLDS, scores, side="right")), shape)
    by_band = (np.bincount(cells, weights, np.prod(shape)).reshape(shape) for weights in (None, hits))
    predicted, correct = (counts[:, :0:-1].cumsum(axis=1) for counts in by_band)
    precision = (correct / predicted.clip(1)).sum(axis=0) / (predicted > 0).sum(axis=0).clip(1)
    recall = (correct / true_terms[:, None]).mean(axis=0)
    return float((2 * precision * recall / (precision + recall).clip(1e-12)).max())


def _average_precision(hits: np.ndarray, scores: np.ndarray, positives: int, pairs: int) -> float:
    _, true, false = counts_above(hits, scores) if len(hits) else np.empty((3, 0))
    true, chosen = np.append(true, positives), np.append(true + false, max(pairs, 1))
    return float(np.diff(true, prepend=0) @ (true / chosen) / max(positives, 1))
