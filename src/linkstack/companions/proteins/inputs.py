"""Read and check the files that the models learn from."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.matrices import Sparse, count_matrix, degrees
from linkstack.common.store.datasets import CachedDataset, save_parts
from linkstack.common.store.files import FilePath
from linkstack.companions.proteins.annotations import read_annotations
from linkstack.companions.proteins.features import read_embedding, read_feature_table, side_by_side
from linkstack.companions.proteins.obo import read_obo
from linkstack.companions.proteins.ontology import Ontology
from linkstack.companions.proteins.taxa import one_hot_taxa

log = logging.getLogger(__name__)
Inputs = Mapping[str, Sequence[Path]]
FEWEST_COMPARED, LEAK = 50, 0.95


def prepare(files: Inputs, min_taxon: int, path: FilePath) -> None:
    """Read and check the input files, which are listed by role, and cache them at `path` for `Proteins` to open.

    Rows are the annotated training proteins, and then the test proteins. One protein may be both.
    """
    obo, (train, test) = read_obo(files["ontology"][0]), _read_features(files)
    n_terms = len(obo.ontology.terms)
    listing = (files["train_ids"] or files["train_features"] or files["train_sequences"])[0]
    annotated = read_annotations(files["train_terms"][0], obo, train.index, must_be_in=listing)
    kept, annotated[:, 0] = np.unique(annotated[:, 0], return_inverse=True)
    if not len(kept):
        raise InputError(f"{files['train_terms'][0]} holds no annotation")
    proteins = train.index[kept].append(test.index)
    sequences = [*files["train_sequences"], *files["test_sequences"]]
    taxa = one_hot_taxa([*files["taxa"], *files["test_taxa"]], proteins, len(kept), min_taxon, sequences)
    electronic = np.empty((0, 2), np.int32)
    for listed in files["electronic"]:
        distinct = proteins.unique()
        pairs = read_annotations(listed, obo, distinct, electronic=True)
        by_protein = count_matrix(pairs, len(distinct), n_terms)[distinct.get_indexer(proteins)]
        if not len(pairs):
            log.warning(f"warning: {listed} has no electronic annotation of any of the proteins, such as {distinct[0]}")
        _refuse_labels(listed, obo.ontology, by_protein[: len(kept)], annotated)
        electronic = np.column_stack(by_protein.nonzero())
    features = np.empty((len(proteins), train.shape[1] + taxa.shape[1]), np.float32)
    own, features[:, train.shape[1] :] = features[:, : train.shape[1]], taxa
    own[: len(kept)], own[len(kept) :] = train.to_numpy()[kept], test.to_numpy()
    parts = {
        **asdict(obo.ontology),
        "proteins": proteins.to_numpy(str),
        "features": features,
        "annotated": annotated,
        "electronic": electronic,
    }
    save_parts(path, {"training": len(kept)}, parts)
    log.info(f"{len(kept):,} annotated training proteins, {len(test):,} test proteins, {n_terms:,} terms")


def _read_features(files: Inputs) -> tuple[pd.DataFrame, pd.DataFrame]:
    embeddings = [_embeddings(files, side) for side in ("train", "test")]
    if not embeddings[0]:
        train = read_feature_table(files["train_features"][0])
        return train, read_feature_table(files["test_features"][0], list(train))
    train, test = map(side_by_side, embeddings)
    if list(train) != list(test):
        raise InputError("config key proteins.files: train_embeddings and test_embeddings differ in width or order")
    return train, test


def _embeddings(files: Inputs, side: str) -> list[tuple[Path, pd.DataFrame]]:
    given = zip(files[f"{side}_features"], files[f"{side}_ids"], strict=False)
    found = [(ids, read_embedding(vectors, ids)) for vectors, ids in given]
    for cached in map(CachedDataset, files.get(f"{side}_embedded", [])[:1]):
        table = pd.DataFrame(cached.part("vectors"), pd.Index(cached.part("ids"), dtype="string"))
        found.append((files[f"{side}_sequences"][0], table))
    return found


def _refuse_labels(path: Path, ontology: Ontology, electronic: Sparse, annotated: np.ndarray) -> None:
    """Where evidence codes are missing, or the labels are electronic too, only their overlap shows the leak."""
    covered = annotated[(degrees(electronic) > 0)[annotated[:, 0]] & (ontology.depths > 0)[annotated[:, 1]]]
    if (
        len(covered) >= FEWEST_COMPARED
        and (share := ontology.with_ancestors(electronic)[tuple(covered.T)].mean()) > LEAK
    ):
        raise InputError(
            f"{path} holds {share:.0%} of its proteins' training annotations, so the stacker would learn to copy them. "
            "Remove the rows that are labels, or add a column `evidence` that gives them their experimental GO codes."
        )
