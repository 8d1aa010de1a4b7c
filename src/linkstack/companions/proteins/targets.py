"""Targets are proteins x terms: 1, 0, or NaN where nothing is known. Only a batch of them is ever dense."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np

from linkstack.common.matrices import Sparse
from linkstack.common.store.arrays import chunks_of
from linkstack.companions.proteins.ontology import Ontology

CHUNK_ROWS = 1000


@dataclass(frozen=True)
class Targets:
    """Indexed by rows, it gives their targets as an array.

    They are NaN throughout an aspect in which a protein has no annotation: nobody has looked yet. If `conditional`,
    they are also NaN where no parent is true.
    """

    truth: Sparse
    ontology: Ontology
    annotated: dict[str, np.ndarray]  # for each aspect, a mask of the proteins
    conditional: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of proteins and of terms."""
        return self.truth.shape

    @property
    def counts(self) -> np.ndarray:
        """The number of proteins that each term is true of."""
        return self.truth.sum(axis=0)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        truth = self.truth[rows]
        known = np.column_stack([mask[rows] for mask in self.annotated.values()]).take(self._aspect_numbers, axis=1)
        if self.conditional:
            known &= self.ontology.has_true_parent(truth)
        return np.where(known, truth.toarray(), np.float32(np.nan))

    def of_proteins(self, rows: np.ndarray) -> Self:
        """Keep only these proteins."""
        return replace(
            self, truth=self.truth[rows], annotated={name: own[rows] for name, own in self.annotated.items()}
        )

    def of_terms(self, kept: np.ndarray) -> Self:
        """Keep only these terms, which must include their parents."""
        return replace(self, truth=self.truth[:, kept], ontology=self.ontology.subset(kept))

    @cached_property
    def _aspect_numbers(self) -> np.ndarray:
        return np.array(list(map(list(self.annotated).index, self.ontology.aspects)))


AnyTargets: TypeAlias = Targets | np.ndarray


def priors(targets: AnyTargets) -> np.ndarray:
    """Each term's share of positives. A little is added to both sides, so that its log-odds are finite."""
    true, known = np.zeros((2, targets.shape[1]))
    for chunk in chunks_of(len(targets), CHUNK_ROWS):
        values = targets[chunk]
        true += (values == 1).sum(axis=0, dtype=np.int16)
        known += (values >= 0).sum(axis=0, dtype=np.int16)
    return ((true + 0.1) / (known + 0.5)).astype(np.float32)


def prior_log_odds(targets: AnyTargets) -> np.ndarray:
    """Return the log-odds of each term's share of positives, from which a model starts."""
    shares = priors(targets).astype(np.float64)
    return np.log(shares / (1 - shares).clip(1e-7)).astype(np.float32)
