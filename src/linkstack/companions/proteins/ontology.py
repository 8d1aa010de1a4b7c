"""The Gene Ontology as a DAG whose terms are numbered from the roots down, and what can be passed along its edges."""

from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import groupby
from typing import Self

import numpy as np
import scipy.sparse as sp

from linkstack.common.matrices import Sparse, count_matrix, transposed


@dataclass(frozen=True)
class Ontology:
    """The terms' ids, their aspects, and the edges from each term to its parents.

    A parent's number is below its children's. Scores are arrays of proteins x terms.
    """

    terms: np.ndarray
    aspects: np.ndarray
    edges: np.ndarray  # child and parent, sorted

    def subset(self, kept: np.ndarray) -> Self:
        """Return the ontology of only the terms in `kept`, numbered anew.

        `kept` is ascending, and holds the parents of all that it holds.
        """
        edges = self.edges[np.isin(self.edges[:, 0], kept)]
        return type(self)(self.terms[kept], self.aspects[kept], np.searchsorted(kept, edges))

    def by_rarest_parents(self, counts: np.ndarray) -> Self:
        """Return the same terms, each with only its edge to the parent that has the lowest count."""
        edges = self.edges[np.lexsort([-self.edges[:, 1], counts[self.edges[:, 1]], self.edges[:, 0]])]
        return type(self)(self.terms, self.aspects, edges[np.unique(edges[:, 0], return_index=True)[1]])

    @cached_property
    def parents(self) -> Sparse:
        """A matrix of terms x terms, with 1 where the second is a parent of the first."""
        return count_matrix(self.edges, len(self.terms), len(self.terms))

    @cached_property
    def children(self) -> Sparse:
        """The same, with 1 where the second is a child of the first."""
        return transposed(self.parents)

    @cached_property
    def depths(self) -> np.ndarray:
        """Each term's number of edges on its longest way to a root."""
        depths = [0] * len(self.terms)
        for child, parent in self.edges.tolist():
            depths[child] = max(depths[child], depths[parent] + 1)
        return np.array(depths)

    def with_ancestors(self, annotations: Sparse) -> Sparse:
        """Return proteins x terms with 1 at each annotated term and at all of its ancestors."""
        reached = sp.eye_array(len(self.terms), format="csr", dtype=np.float32)
        for _ in range(self.depths.max()):
            reached = (reached + reached @ self.parents).sign()
        return (annotations @ reached).sign().sorted_indices()

    def has_true_parent(self, truth: Sparse) -> np.ndarray:
        """Mark, for each protein, the terms with a parent that is true of it. A root counts as having one."""
        return (truth @ self.children).astype(bool).toarray() | (self.depths == 0)

    def from_conditional(self, given_a_parent: np.ndarray) -> np.ndarray:
        """Turn each term's probability given a true parent into a plain probability, from the roots down.

        p(term) = p(term, given a parent) * p(any parent), taking the parents as independent.
        """
        by_term = given_a_parent.T.copy()
        for child, edges in groupby(self.edges.tolist(), key=lambda edge: edge[0]):
            chances = [by_term[parent] for _, parent in edges]
            by_term[child] *= reduce(lambda some, other: some + other * (1 - some), chances)
        return by_term.T

    def lowered(self, scores: np.ndarray) -> np.ndarray:
        """Return a copy of the scores, lowered so that no term is above any of its ancestors."""
        by_term = scores.T.copy()
        for child, parent in self.edges.tolist():
            np.minimum(by_term[child], by_term[parent], out=by_term[child])
        return by_term.T

    def raised(self, scores: np.ndarray) -> np.ndarray:
        """Return a copy of the scores, raised so that no term is below any of its descendants."""
        by_term = scores.T.copy()
        for child, parent in self.edges[::-1].tolist():
            np.maximum(by_term[parent], by_term[child], out=by_term[parent])
        return by_term.T

    def consistent(self, scores: np.ndarray) -> np.ndarray:
        """Return scores in which no term is above its parent, from the mean of these, `raised` and `lowered`.

        That mean can leave a child above its parent, so it is lowered once more.
        """
        scores = np.asfortranarray(scores)  # each step then finds a term's scores side by side
        return self.lowered((scores + self.raised(scores) + self.lowered(scores)) / 3)


def most_frequent(counts: np.ndarray, limit: int) -> np.ndarray:
    """Return the numbers of up to `limit` terms with the highest counts above 0, in the ontology's order.

    A parent is at least as frequent as its child and wins a tie, so none is left out.
    """
    ranked = np.argsort(-counts, kind="stable")[:limit]
    return np.sort(ranked[counts[ranked] > 0])
