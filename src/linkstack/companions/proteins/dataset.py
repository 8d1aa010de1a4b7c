"""The cached inputs, as the models see them."""

from functools import cached_property

import numpy as np

from linkstack.companions.proteins.ontology import Ontology, most_frequent
from linkstack.core.matrices import Sparse, count_matrix
from linkstack.core.store.datasets import CachedDataset
from linkstack.core.store.files import FilePath
from linkstack.stackers.folds import assign_folds


class Proteins(CachedDataset):
    """The cached proteins, ontology and annotations. Only the `most_terms` most frequent terms are scored.

    Scores have a row for each training protein, then for each test protein, and a column for each scored term.
    """

    def __init__(self, path: FilePath, most_terms: int) -> None:
        super().__init__(path)
        self.training: int = self.summary["training"]
        self.ids = self.part("proteins")
        self.whole = Ontology(self.part("terms"), self.part("aspects"), self.part("edges"))
        self.truth = self.whole.with_ancestors(self.as_matrix(self.part("annotated"), self.training))
        self.scored = most_frequent(self.truth.sum(axis=0), most_terms)
        self.ontology = self.whole.subset(self.scored)

    def as_matrix(self, pairs: np.ndarray, proteins: int) -> Sparse:
        """Turn pairs of protein and term numbers into a sparse matrix of proteins x all the ontology's terms."""
        return count_matrix(pairs, proteins, len(self.whole.terms))

    @cached_property
    def targets(self) -> np.ndarray:
        """The truth as training proteins x scored terms: 1, 0 or NaN.

        It is NaN throughout an aspect in which a protein has no annotation: nobody has looked yet.
        """
        targets = self.truth[:, self.scored].toarray()
        for aspect in np.unique(self.ontology.aspects):
            unknown = self.truth @ (self.whole.aspects == aspect) == 0
            targets[np.ix_(unknown, self.ontology.aspects == aspect)] = np.nan
        return targets

    def electronic(self) -> list[Sparse]:
        """Return the electronic annotations twice, as proteins x scored terms: as given, and with their ancestors.

        The list is empty if there are none.
        """
        given = self.as_matrix(self.part("electronic"), len(self.ids))
        return [found[:, self.scored] for found in (given, self.whole.with_ancestors(given)) if given.nnz]

    def folds(self, count: int, seed: int) -> np.ndarray:
        """Give each training protein a fold at random, as a number below `count`."""
        return assign_folds(np.zeros(self.training), count, seed)

    def save_scores(self, path: FilePath, scores: np.ndarray) -> None:
        """Store a model's scores, marked as made for this dataset and this number of scored terms."""
        self.save(path, scores, terms=str(len(self.scored)))

    def load_scores(self, path: FilePath) -> np.ndarray:
        """Open what `save_scores` stored. It is refused if the data or the number of scored terms differs."""
        return self.stored(path, terms=str(len(self.scored))).values
