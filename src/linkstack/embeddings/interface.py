"""What an embedding model must offer."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from linkstack.common.components.component import Component
from linkstack.common.components.fitting import Fitting
from linkstack.common.errors import InputError
from linkstack.graph import Graph


class Embedding(Component):
    """Gives each author and each paper a vector. It is fitted anew to every training graph, and cached.

    A subclass sets `name`, and writes `fit`. Unless a block has the same name, it gets one that says
    how close a pair's vectors are.
    """

    kind = "embedding model"
    outputs: tuple[str, ...] = ("RUN",)  # the names of the arrays that one fit gives. RUN stands for the run's name
    trained: bool = True  # False if it is quick enough to fit again for a new reader. Reading lists then use it unasked
    ensemble: bool = False  # whether its runs are also joined, as NAME_ensemble
    rule: str = ""  # the name of its Snakemake rule. By default, embedding_NAME
    memory: tuple[int, int] = (1000, 4)  # to ask of a cluster: megabytes, and a multiple of the inputs' size

    def fit(self, graph: Graph, fitting: Fitting) -> np.ndarray | tuple[np.ndarray, ...]:
        """An array with a row for each author and then one for each paper. With several `outputs`, a tuple of them."""
        raise NotImplementedError(f"the embedding model {self.name} has no `fit`")

    def runs(self) -> dict[str, Self]:
        """The fits that the settings ask for, by name. Each is a job, and has only the settings that it uses."""
        return {self.name: self}

    def files(self, split: str) -> list[Path]:
        """The files that `fit` reads for the training graph of this name. A change to one reruns it."""
        return []

    def warnings(self) -> list[str]:
        """What a run that uses this model should say beside its figures."""
        return []

    @property
    def watches_validation(self) -> bool:
        """Whether it wants `fitting.judge`, to choose among its epochs. That makes validation a little optimistic."""
        return False

    @property
    def main(self) -> str:
        """The name of the array that a block gets if it `reads` this model: the ensemble, or else the first run."""
        return f"{self.name}_ensemble" if self.ensemble else next(iter(self.runs()))

    def given_by(self, run: str) -> list[str]:
        """The names of the arrays that one run gives."""
        return [output.replace("RUN", run) for output in self.outputs]

    def checked_fit(self, graph: Graph, fitting: Fitting) -> list[np.ndarray]:
        """The arrays of `fit` as float32, one for each of `outputs`. It refuses any that is misshapen or not finite."""
        given, nodes = self.fit(graph, fitting), graph.n_authors + graph.n_papers
        arrays = [np.ascontiguousarray(one, np.float32) for one in (given if isinstance(given, tuple) else [given])]
        if len(arrays) != len(self.outputs) or any(one.ndim != 2 or len(one) != nodes for one in arrays):
            raise InputError(
                f"the embedding model {self.name} must give {len(self.outputs)} array of {nodes} rows, one for each of "
                f"graph.n_authors and graph.n_papers. It gave {' and '.join(str(one.shape) for one in arrays)}."
            )
        if not all(np.isfinite(one).all() for one in arrays):
            raise InputError(
                f"the embedding model {self.name} gave NaN or infinity. Use zeros for a node with no edges."
            )
        return arrays


def joined(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """One embedding whose dot products are the mean of these embeddings'."""
    together = np.hstack(arrays)
    together /= len(arrays) ** 0.5  # on both sides of a dot product, this turns a sum into a mean
    return together


Models = Mapping[str, Embedding]  # by name
