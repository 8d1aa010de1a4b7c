"""The two stages. Each scores the training proteins out of fold, and the test proteins by the folds' mean."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from linkstack.companions.proteins.base import BaseModel, Recipe
from linkstack.companions.proteins.boosting import SketchedTrees
from linkstack.companions.proteins.dataset import Proteins
from linkstack.companions.proteins.gcn import GCNStacker
from linkstack.companions.proteins.networks import Averaged
from linkstack.companions.proteins.ontology import most_frequent
from linkstack.companions.proteins.scores import mean_of
from linkstack.companions.proteins.settings import GCNSettings, LogisticSettings, NetworkSettings, TreeSettings
from linkstack.core.nn.devices import choose_device
from linkstack.core.seeds import named_rng
from linkstack.core.workflow.fitting import Fitting
from linkstack.stackers.folds import out_of_fold


def base_scores(data: Proteins, name: str, settings: dict[str, Any], folds: int, fitting: Fitting) -> np.ndarray:
    """Fit the base model `name` to each fold, and return its scores as all proteins x scored terms."""
    kind, rng, device = name.removeprefix("conditional_"), named_rng(fitting.seed, name), choose_device(fitting.device)
    torch.manual_seed(rng.integers(2**31))
    if kind == "trees":
        fit: Any = partial(SketchedTrees.fit, settings=TreeSettings(**settings), rng=rng)
    elif kind == "logistic":
        fit = partial(Averaged.logistic, settings=LogisticSettings(**settings), device=device)
    else:
        fit = partial(Averaged.mlps, settings=NetworkSettings(**settings), device=device)
    recipe = Recipe(fit, settings["terms"], conditional=kind != name)
    fit_base = partial(BaseModel.fit, recipe=recipe, ontology=data.ontology)
    return out_of_fold(fit_base, data.part("features"), data.targets, data.folds(folds, fitting.seed))


def stacked_scores(
    data: Proteins, bases: Sequence[np.ndarray], settings: GCNSettings, folds: int, fitting: Fitting
) -> np.ndarray:
    """Join the base models' scores into one array of all proteins x scored terms.

    One stacker is fitted for each aspect's frequent terms. The other terms get the base models' mean.
    """
    scores, counts, electronic = mean_of(bases), np.nansum(data.targets, axis=0), data.electronic()
    assigned, device = data.folds(folds, fitting.seed), choose_device(fitting.device)
    torch.manual_seed(fitting.seed)
    for aspect in np.unique(data.ontology.aspects):
        terms = most_frequent(counts * (data.ontology.aspects == aspect), settings.terms)
        inputs = [*(base[:, terms] for base in bases), *(found[:, terms].toarray() for found in electronic)]
        ontology = data.ontology.subset(terms)
        fit = partial(GCNStacker.fit, ontology=ontology, models=len(bases), settings=settings, device=device)
        scores[:, terms] = out_of_fold(fit, np.stack(inputs, axis=2), data.targets[:, terms], assigned)
    return scores
