"""The two stages. Each scores the training proteins out of fold, and the test proteins by the folds' mean."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from linkstack.common.components.fitting import Fitting
from linkstack.common.nn.devices import choose_device
from linkstack.common.nn.scaling import Scaler
from linkstack.common.progress import progress
from linkstack.common.seeds import named_rng
from linkstack.common.store.arrays import CACHED_ROWS, chunks_of
from linkstack.companions.proteins.base import BaseModel
from linkstack.companions.proteins.boosting import SketchedTrees
from linkstack.companions.proteins.dataset import Proteins
from linkstack.companions.proteins.gcn import GCNStacker
from linkstack.companions.proteins.networks import Averaged
from linkstack.companions.proteins.ontology import most_frequent
from linkstack.companions.proteins.scores import Scores, pooled
from linkstack.companions.proteins.settings import (
    Condition,
    GCNSettings,
    LogisticSettings,
    NetworkSettings,
    TreeSettings,
)
from linkstack.stackers.folds import out_of_fold

ScoresOf = Callable[[slice], np.ndarray]  # for one of the dataset's chunks


def base_scores(
    data: Proteins, name: str, settings: dict[str, Any], condition: Condition | None, folds: int, fitting: Fitting
) -> ScoresOf:
    """Fit the base model `name` to each fold, and return what scores a chunk of proteins."""
    kind, rng, device = name.removeprefix("conditional_"), named_rng(fitting.seed, name), choose_device(fitting.device)
    torch.manual_seed(rng.integers(2**31))
    if kind == "trees":
        fit: Any = partial(SketchedTrees.fit, settings=TreeSettings(**settings), rng=rng)
    elif kind == "logistic":
        fit = partial(Averaged.logistic, settings=LogisticSettings(**settings), device=device)
    else:
        fit = partial(Averaged.mlps, settings=NetworkSettings(**settings), device=device)
    features, assigned, terms = _scaled(data), data.folds(folds, fitting.seed), settings["terms"]
    others = (np.flatnonzero(assigned != fold) for fold in progress(range(folds), "folds"))
    models = [BaseModel.fit(features[rows], data.targets.of_proteins(rows), fit, terms, condition) for rows in others]

    def scores_of(chunk: slice) -> np.ndarray:
        if chunk.start >= data.training:
            return np.divide(sum(model.predict(features[chunk]) for model in models), folds)
        scores = np.empty((chunk.stop - chunk.start, len(data.scored)), np.float32)
        for fold in np.unique(assigned[chunk]):
            held_out = assigned[chunk] == fold
            scores[held_out] = models[fold].predict(features[chunk][held_out])
        return scores

    return scores_of


def stacked_scores(
    data: Proteins, bases: Sequence[Scores], settings: GCNSettings, folds: int, fitting: Fitting
) -> ScoresOf:
    """Return what joins the base models' scores for a chunk of proteins.

    One GCN is fitted for each aspect's frequent terms. The other terms get the mean of the models that learned them.
    """
    assigned, device, refined = data.folds(folds, fitting.seed), choose_device(fitting.device), []
    torch.manual_seed(fitting.seed)
    for aspect in np.unique(data.ontology.aspects):
        terms = most_frequent(data.targets.counts * (data.ontology.aspects == aspect), settings.terms)
        targets = data.targets.of_terms(terms)
        fit = partial(GCNStacker.fit, ontology=targets.ontology, models=len(bases), settings=settings, device=device)
        refined.append((terms, out_of_fold(fit, _inputs(data, bases, terms), targets[:], assigned)))

    def scores_of(chunk: slice) -> np.ndarray:
        scores = pooled(bases, chunk)
        for terms, found in refined:
            scores[:, terms] = found[chunk]
        return scores

    return scores_of


def _scaled(data: Proteins) -> np.ndarray:
    stored = data.stored(data.folder / "features.npy")
    scaler = Scaler.by_rank(stored.rows(slice(data.training)))
    return np.vstack([scaler.apply(stored.rows(chunk)) for chunk in chunks_of(len(data.ids), CACHED_ROWS)])


def _inputs(data: Proteins, bases: Sequence[Scores], terms: np.ndarray) -> np.ndarray:
    """What a GCN reads, as proteins x terms x the base models and then any electronic annotations."""
    electronic = [found[:, terms] for found in data.electronic()]
    inputs = np.empty((len(data.ids), len(terms), len(bases) + len(electronic)), np.float32)
    for rows in data.chunks():
        parts = [*(base(rows)[:, terms] for base in bases), *(found[rows].toarray() for found in electronic)]
        inputs[rows] = np.stack(parts, axis=2)
    return inputs
