"""The cached inputs, as the models see them."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from linkstack.common.matrices import Sparse, count_matrix
from linkstack.common.progress import progress
from linkstack.common.store.arrays import save_rows
from linkstack.common.store.datasets import CachedDataset
from linkstack.common.store.files import FilePath
from linkstack.companions.proteins.ontology import Ontology, most_frequent
from linkstack.companions.proteins.scores import CHUNK_ROWS, Scores, shortened
from linkstack.companions.proteins.targets import Targets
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
    def targets(self) -> Targets:
        """The truth as training proteins x scored terms."""
        annotated = {name: self.truth @ (self.whole.aspects == name) > 0 for name in np.unique(self.ontology.aspects)}
        return Targets(self.truth[:, self.scored], self.ontology, annotated)

    @cached_property
    def priors(self) -> np.ndarray:
        """Each scored term's share among the training proteins that are annotated in its aspect."""
        proteins = {name: mask.sum() for name, mask in self.targets.annotated.items()}
        return (self.targets.counts / [proteins[name] for name in self.ontology.aspects]).astype(np.float32)

    def chunks(self) -> list[slice]:
        """All rows in order, in chunks that each hold only training proteins or only test proteins."""
        edges = [*range(0, self.training, CHUNK_ROWS), *range(self.training, len(self.ids), CHUNK_ROWS), len(self.ids)]
        return list(map(slice, edges, edges[1:]))

    def electronic(self) -> list[Sparse]:
        """Return the electronic annotations twice, as proteins x scored terms: as given, and with their ancestors.

        The list is empty if there are none.
        """
        given = self.as_matrix(self.part("electronic"), len(self.ids))
        return [found[:, self.scored] for found in (given, self.whole.with_ancestors(given)) if given.nnz]

    def folds(self, count: int, seed: int) -> np.ndarray:
        """Give each training protein a fold at random, as a number below `count`."""
        return assign_folds(np.zeros(self.training), count, seed)

    def save_scores(self, path: FilePath, scores_of: Callable[[slice], np.ndarray], kept: int) -> None:
        """Store a model's scores a chunk at a time, with at least each protein's `kept` highest."""
        chunks = (shortened(scores_of(rows), kept) for rows in progress(self.chunks(), "chunks of proteins"))
        save_rows(path, chunks, len(self.ids), dataset=self.summary["fingerprint"], terms=str(len(self.scored)))

    def load_scores(self, path: FilePath, trained: int | None = None) -> Scores:
        """Open what `save_scores` stored, from a model of the `trained` most frequent terms.

        It is refused if the data or the number of scored terms differs.
        """
        terms = len(self.scored)
        is_trained = np.isin(range(terms), most_frequent(self.targets.counts, trained or terms))
        return Scores(self.stored(path, terms=str(terms)), self.priors, is_trained)
