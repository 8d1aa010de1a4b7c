"""Information accretion: how many bits a term adds to its parents. CAFA weighs its Fmax by these."""

from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.matrices import Sparse, degrees
from linkstack.common.read.columns import as_numbers, read_in_order
from linkstack.common.read.faults import require
from linkstack.common.store.arrays import chunks_of
from linkstack.common.store.files import FilePath, atomic_write
from linkstack.companions.proteins.ontology import Ontology
from linkstack.companions.proteins.scores import CHUNK_ROWS


def accretion(ontology: Ontology, truth: Sparse) -> np.ndarray:
    """Return -log2 of each term's share among the proteins that have all its parents. A root gets 0.

    One more protein, which has every term, keeps the values finite.
    """
    with_parents, parents = np.zeros(len(ontology.terms)), degrees(ontology.parents)
    for chunk in chunks_of(truth.shape[0], CHUNK_ROWS):
        true_parents = truth[chunk] @ ontology.children
        with_parents += np.bincount(
            true_parents.indices, true_parents.data == parents[true_parents.indices], len(parents)
        )
    return np.where(parents > 0, np.log2((with_parents + 1) / (truth.sum(axis=0) + 1)), 0)


def read_information(path: Path, ontology: Ontology) -> np.ndarray:
    """Read a term and its weight from each row, as in CAFA's IA.txt. A term that is not listed weighs 0."""
    table = read_in_order(path, ["term", "IA"], ["term", "IA"]).drop_duplicates()
    weights = pd.Series(as_numbers(path, table[["IA"]], dtype=np.float64)[:, 0], table.index)
    require(path, table["IA"], weights >= 0, "a term's weight must be a number from 0")
    require(path, table["term"], ~table["term"].duplicated(), "a term may have only one row")
    if not table["term"].isin(ontology.terms).any():
        raise InputError(f"{path} names none of the ontology's terms")
    return weights.set_axis(table["term"]).reindex(ontology.terms, fill_value=0).to_numpy()


def write_information(path: FilePath, ontology: Ontology, weights: np.ndarray) -> None:
    """Write the weights as `cafaeval -ia` reads them."""
    with atomic_write(path) as file:
        file.writelines(f"{term}\t{weight}\n".encode() for term, weight in zip(ontology.terms, weights, strict=True))
