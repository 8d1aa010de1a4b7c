"""CAFA's file of predictions, and the annotations of the test proteins. Matrices are test proteins x all terms."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linkstack.common.errors import InputError
from linkstack.common.matrices import Sparse, degrees
from linkstack.common.progress import progress
from linkstack.common.store.arrays import chunks_of
from linkstack.common.store.files import FilePath, atomic_write
from linkstack.companions.proteins.annotations import read_annotations
from linkstack.companions.proteins.dataset import Proteins
from linkstack.companions.proteins.listing import Listing
from linkstack.companions.proteins.obo import read_obo
from linkstack.companions.proteins.scores import CHUNK_ROWS, Scores


class Predictions(NamedTuple):
    """What is listed for the test proteins."""

    data: Proteins
    scores: Scores
    listing: Listing
    known: Sequence[Sparse]  # annotations, which get the score 1

    def of(self, rows: np.ndarray) -> Sparse:
        """The listed scores of a chunk of test proteins, which are numbered from 0."""
        listed = self.listing.of(self.data, self.scores(self.data.training + rows), post_process=True)
        for annotations in self.known:
            listed = listed.maximum(annotations[rows]).sorted_indices()
        for row in np.flatnonzero(degrees(listed) > self.listing.max_terms):
            scores = listed.data[listed.indptr[row] : listed.indptr[row + 1]]
            scores[np.argsort(-scores, kind="stable")[self.listing.max_terms :]] = 0
        listed.eliminate_zeros()
        return listed

    def write(self, path: FilePath) -> None:
        """Write CAFA's lines of protein, term and score. A protein's best come first: `cafaeval` may stop early."""
        proteins, terms = pa.array(self.data.ids[self.data.training :]), pa.array(self.data.whole.terms)
        with atomic_write(path) as file:
            for chunk in progress(chunks_of(len(proteins), CHUNK_ROWS), "chunks of proteins"):
                listed = self.of(rows := np.arange(chunk.start, chunk.stop)).sorted_indices()
                owners = np.repeat(rows, degrees(listed).astype(int))
                places, distinct = pd.factorize(-listed.data, sort=True)
                order = np.argsort(owners * len(distinct) + places, kind="stable")  # a tie keeps parents first
                scores = pa.array([f"{score}\n" for score in -distinct], pa.string()).take(places[order])
                cells = proteins.take(owners), terms.take(listed.indices[order]), scores
                lines = pc.binary_join_element_wise(*cells, "\t")
                file.write(pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer())


def annotations_of_test(path: Path, obo_file: Path, data: Proteins) -> Sparse:
    """Read a file's annotations of the test proteins, with their ancestors, as test proteins x all terms."""
    proteins = pd.Index(data.ids[data.training :])
    if not len(pairs := read_annotations(path, read_obo(obo_file), proteins)):
        raise InputError(f"{path} annotates none of the test proteins")
    return data.whole.with_ancestors(data.as_matrix(pairs, len(proteins)))
