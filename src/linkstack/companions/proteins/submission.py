"""CAFA's file of predictions, and the annotations of the test proteins. Matrices are test proteins x all terms."""

import csv
from pathlib import Path

import pandas as pd

from linkstack.companions.proteins.annotations import read_annotations
from linkstack.companions.proteins.dataset import Proteins
from linkstack.companions.proteins.obo import read_obo
from linkstack.core.errors import InputError
from linkstack.core.matrices import Sparse
from linkstack.core.store.arrays import chunks_of
from linkstack.core.store.files import FilePath, atomic_write

CHUNK_ROWS = 2000


def write_predictions(path: FilePath, data: Proteins, scores: Sparse) -> None:
    """Write the test proteins' listed scores as CAFA's lines of protein, term and score, with tabs and no header."""
    proteins = data.ids[data.training :]
    with atomic_write(path) as file:
        for chunk in chunks_of(len(proteins), CHUNK_ROWS):
            found = scores[chunk].sorted_indices().tocoo()
            table = {"id": proteins[chunk][found.row], "term": data.whole.terms[found.col], "score": found.data}
            pd.DataFrame(table).to_csv(file, sep="\t", header=False, index=False, quoting=csv.QUOTE_NONE)


def read_predictions(path: FilePath, data: Proteins) -> Sparse:
    """Read what `write_predictions` wrote, as a sparse matrix of test proteins x all terms."""
    proteins, terms = (pd.CategoricalDtype(ids) for ids in (data.ids[data.training :], data.whole.terms))
    kinds = {"id": proteins, "term": terms, "score": float}
    table = pd.read_csv(path, sep="\t", names=list(kinds), dtype=kinds, na_filter=False, float_precision="round_trip")
    shape = len(proteins.categories), len(terms.categories)
    return Sparse((table["score"], (table["id"].cat.codes, table["term"].cat.codes)), shape)


def annotations_of_test(path: Path, obo_file: Path, data: Proteins) -> Sparse:
    """Read a file's annotations of the test proteins, with their ancestors, as test proteins x all terms."""
    proteins = pd.Index(data.ids[data.training :])
    if not len(pairs := read_annotations(path, read_obo(obo_file), proteins)):
        raise InputError(f"{path} annotates none of the test proteins")
    return data.whole.with_ancestors(data.as_matrix(pairs, len(proteins)))
