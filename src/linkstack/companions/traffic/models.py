"""One model for each fold of links. A test row gets their mean."""

from importlib import import_module
from typing import Any, NamedTuple, Self

import numpy as np

from linkstack.common.components.fitting import Fitting
from linkstack.common.errors import InputError
from linkstack.common.progress import progress
from linkstack.common.settings import Section
from linkstack.common.store.files import FilePath, load_record, save_record
from linkstack.companions.traffic.plan import MODULES
from linkstack.companions.traffic.roads import Roads
from linkstack.companions.traffic.table import Rows
from linkstack.stackers.folds import assign_folds


class FoldModels(NamedTuple):
    """The models of one kind, `lightgbm` or `network`, each fitted without one fold of the links."""

    kind: str
    models: list[Any]  # each a `StatusTrees` or a `Neural`

    @classmethod
    def fit(
        cls, kind: str, rows: Rows, roads: Roads, folds: int, settings: Section, fitting: Fitting
    ) -> tuple[Self, np.ndarray]:
        """Fit a model for each fold. Return them, and each row's probabilities from the one that never saw its link."""
        if (links := len(np.unique(rows.links))) < folds:
            raise InputError(f"config key traffic.folds: {folds} folds need as many training links, not {links}")
        assigned = assign_folds(rows.labels, folds, fitting.seed, groups=rows.links)
        models, scores = [], np.empty((len(assigned), 3))
        for fold in progress(range(folds), "folds"):
            models.append(_model_class(kind).fit(rows.rows(assigned != fold), roads, settings, fitting))
            scores[assigned == fold] = models[-1].predict(rows.rows(assigned == fold), roads)
        return cls(kind, models), scores

    def predict(self, rows: Rows, roads: Roads) -> np.ndarray:
        """Return the models' mean probabilities of free, slow and congested, as rows x 3."""
        return np.mean([model.predict(rows, roads) for model in self.models], axis=0)

    def save(self, path: FilePath) -> None:
        """Store the kind and all the models in one JSON file, which `load` reads."""
        save_record(path, {"kind": self.kind, "models": [model.to_record() for model in self.models]})

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Rebuild the models that `save` stored, importing only the module of their kind."""
        record = load_record(path)
        return cls(record["kind"], list(map(_model_class(record["kind"]).from_record, record["models"])))


def _model_class(kind: str) -> Any:
    return import_module(MODULES[kind]).MODEL
