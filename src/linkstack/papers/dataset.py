"""Read and check the input files, and number their authors and papers."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import xxhash

from linkstack.core.arrays import save_array
from linkstack.core.errors import InputError
from linkstack.core.files import FilePath, save_record
from linkstack.core.tables import read_ids
from linkstack.core.vectors import read_vectors
from linkstack.papers.settings import Files, TableFile

FEWEST_LINKS = 100
DENSE_RANGE = 0.9


@dataclass(frozen=True)
class Dataset:
    """Edges between positions in `author_ids` and `paper_ids`, in file order, with their repeats.

    The test list has no say in the numbering, so it cannot move a score. One position past the
    last id stands for every author, or paper, that only the test list names.
    """

    author_ids: np.ndarray
    paper_ids: np.ndarray
    links: np.ndarray
    coauthors: np.ndarray
    citations: np.ndarray
    vectors: np.ndarray  # no columns if there are none

    def sizes(self) -> dict[str, int]:
        return {
            "authors": len(self.author_ids),
            "papers": len(self.paper_ids),
            "link_rows": len(self.links),
            "coauthor_rows": len(self.coauthors),
            "citation_rows": len(self.citations),
            "vector_dims": self.vectors.shape[1],
        }


def save_dataset(path: FilePath, dataset: Dataset) -> None:
    """Store the summary at `path`, and each array beside it."""
    arrays = {part: np.ascontiguousarray(values) for part, values in vars(dataset).items()}
    digest = xxhash.xxh3_64(str(dataset.sizes()).encode())
    for values in arrays.values():
        digest.update(values.reshape(-1).view(np.uint8).data)
    for part, values in arrays.items():
        save_array(Path(path).with_name(f"{part}.npy"), values, dataset=digest.hexdigest())
    save_record(path, {"fingerprint": digest.hexdigest(), **dataset.sizes()})


def read_edges(path: Path | None, file: TableFile, integer: bool) -> pd.DataFrame:
    if path is None:
        return pd.DataFrame(np.empty((0, 2), np.int64 if integer else str))
    return read_ids(path, file.columns, integer, file.ignore)


def read_dataset(inputs: Mapping[str, Path], files: Files, integer: bool) -> Dataset:
    links, coauthors, citations = (
        read_edges(inputs.get(role), getattr(files, role), integer) for role in ("train", "coauthors", "citations")
    )
    if (distinct := len(links.drop_duplicates())) < FEWEST_LINKS:
        raise InputError(f"{inputs['train']} holds {distinct} distinct links, and a split needs {FEWEST_LINKS}")
    vectors = read_vectors(inputs["vectors"]) if "vectors" in inputs else np.empty((0, 0), np.float32)
    described = _described_papers(inputs, len(vectors))
    if integer and len(vectors):
        _require_vectors(inputs["train"], links.iloc[:, 1], inputs["vectors"], len(vectors))
        if len(citations):
            _require_vectors(inputs["citations"], citations.max(axis=1), inputs["vectors"], len(vectors))

    author_ids = _all_ids([links.iloc[:, 0], coauthors.iloc[:, 0], coauthors.iloc[:, 1]], integer)
    paper_ids = _all_ids([links.iloc[:, 1], citations.iloc[:, 0], citations.iloc[:, 1], described], integer)
    all_vectors = np.zeros((len(paper_ids) + 1, vectors.shape[1]), np.float32)
    all_vectors[positions(described, paper_ids)] = vectors
    return Dataset(
        author_ids,
        paper_ids,
        links=as_positions(links, author_ids, paper_ids),
        coauthors=as_positions(coauthors, author_ids, author_ids),
        citations=as_positions(citations, paper_ids, paper_ids),
        vectors=all_vectors,
    )


def positions(wanted: pd.Series, ids: np.ndarray) -> np.ndarray:
    found = pd.Index(ids).get_indexer(wanted)
    return np.where(found < 0, len(ids), found).astype(np.int32)


def as_positions(edges: pd.DataFrame, left_ids: np.ndarray, right_ids: np.ndarray) -> np.ndarray:
    return np.column_stack([positions(edges.iloc[:, 0], left_ids), positions(edges.iloc[:, 1], right_ids)])


def _all_ids(mentions: list[pd.Series], integer: bool) -> np.ndarray:
    ids = np.unique(np.concatenate([np.asarray(ids.unique(), np.int64 if integer else str) for ids in mentions]))
    # A few gaps in 0..n are nodes with no edge yet. Validation needs such nodes among its negatives,
    # or every edgeless node that it saw would be one whose only link was held out.
    if integer and len(ids) >= DENSE_RANGE * (ids[-1] + 1):
        return np.arange(ids[-1] + 1)
    return ids


def _described_papers(inputs: Mapping[str, Path], count: int) -> pd.Series:
    if "vector_ids" not in inputs:
        return pd.Series(np.arange(count))
    path = inputs["vector_ids"]
    ids = read_ids(path, ["paper"], integer=False)["paper"]
    if len(ids) != count:
        raise InputError(f"{path} lists {len(ids)} papers, but {inputs['vectors']} holds {count} vectors")
    if len(repeated := ids[ids.duplicated()]):
        raise InputError(f"{path}, line {repeated.index[0]}: paper {repeated.iloc[0]} is listed twice")
    return ids


def _require_vectors(path: Path, papers: pd.Series, vector_path: Path, count: int) -> None:
    if len(beyond := papers[papers >= count]):
        raise InputError(
            f"{path}, line {beyond.index[0]}: paper {beyond.iloc[0]} has no vector, "
            f"since {vector_path} describes papers 0 to {count - 1}"
        )
