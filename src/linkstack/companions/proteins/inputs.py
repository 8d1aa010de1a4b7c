"""Read and check the files that the models learn from."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.companions.proteins.annotations import read_annotations
from linkstack.companions.proteins.features import one_hot_taxa, read_embeddings, read_feature_table
from linkstack.companions.proteins.obo import read_obo
from linkstack.core.errors import InputError
from linkstack.core.matrices import count_matrix
from linkstack.core.store.datasets import save_parts
from linkstack.core.store.files import FilePath

log = logging.getLogger(__name__)
Inputs = Mapping[str, Sequence[Path]]


def prepare(files: Inputs, min_taxon: int, path: FilePath) -> None:
    """Read and check the input files, which are listed by role, and cache them at `path` for `Proteins` to open.

    Rows are the annotated training proteins, and then the test proteins. One protein may be both.
    """
    obo, (train, test) = read_obo(files["ontology"][0]), _read_features(files)
    listing = (files["train_ids"] or files["train_features"])[0]
    annotated = read_annotations(files["train_terms"][0], obo, train.index, must_be_in=listing)
    kept, annotated[:, 0] = np.unique(annotated[:, 0], return_inverse=True)
    if not len(kept):
        raise InputError(f"{files['train_terms'][0]} holds no annotation")
    proteins = train.index[kept].append(test.index)
    taxa = one_hot_taxa(files["taxa"], proteins, len(kept), min_taxon)
    electronic = np.empty((0, 2), np.int32)
    for listed in files["electronic"]:
        distinct = proteins.unique()
        by_protein = count_matrix(read_annotations(listed, obo, distinct), len(distinct), len(obo.names))
        electronic = np.column_stack(by_protein[distinct.get_indexer(proteins)].nonzero())
    parts = {
        **vars(obo.ontology),
        "proteins": proteins.to_numpy(str),
        "features": np.hstack([np.vstack([train.to_numpy()[kept], test.to_numpy()]), taxa]),
        "annotated": annotated,
        "electronic": electronic,
    }
    save_parts(path, {"training": len(kept)}, parts)
    log.info(f"{len(kept):,} annotated training proteins, {len(test):,} test proteins, {len(obo.names):,} terms")


def _read_features(files: Inputs) -> tuple[pd.DataFrame, pd.DataFrame]:
    if not files["train_ids"]:
        train = read_feature_table(files["train_features"][0])
        return train, read_feature_table(files["test_features"][0], list(train))
    train, test = (read_embeddings(files[f"{side}_features"], files[f"{side}_ids"]) for side in ("train", "test"))
    if list(train) != list(test):
        raise InputError("config key proteins.files: train_embeddings and test_embeddings differ in width or order")
    return train, test
