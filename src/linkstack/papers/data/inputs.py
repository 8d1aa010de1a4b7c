"""Read the input files, and check that they fit together."""

import logging
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linkstack.core.errors import InputError
from linkstack.core.read.ids import IdIndex, one_spelling
from linkstack.core.read.tables import read_described, read_ids
from linkstack.core.read.text import text_vectors, vocabulary_of, word_counts
from linkstack.core.read.vectors import read_vectors, refuse_transposed, require_one_each
from linkstack.core.settings import Device, TextSettings
from linkstack.papers.data.dataset import Dataset, all_ids, as_positions, positions
from linkstack.papers.data.files import Files, TableFile
from linkstack.papers.data.links import read_edges, read_links, read_rows
from linkstack.papers.data.papers import Papers, dates_in, perhaps_written, read_papers
from linkstack.papers.data.sides import refuse_swapped_links, refuse_swapped_pairs

log = logging.getLogger(__name__)
FEWEST_LINKS = 100
EDGE_FILES = ("train", "coauthors", "citations", "wrote")


def read_dataset(
    inputs: Mapping[str, Path], files: Files, integer: bool, text: TextSettings | None, device: Device = "cpu"
) -> Dataset:
    """Read the files in `inputs`, by role, and number their authors and papers. `integer` says what ids are.

    With no `text`, it is for the built-in model, which needs neither vectors nor any number of links.
    """
    with ThreadPoolExecutor() as pool:  # Python counts the words while Arrow and pandas work on the edges
        reading = pool.submit(read_papers, inputs.get("papers"), files.papers, integer)
        counting = pool.submit(lambda: word_counts(reading.result().texts.tolist()).tocoo())
        links = read_links(inputs["train"], files.train, integer)
        link_dates, links = dates_in(inputs["train"], links.iloc[:, 2:], "train"), links.iloc[:, :2]
        coauthors, citations, wrote = (
            _read_edges(inputs.get(role), getattr(files, role), integer, role) for role in EDGE_FILES[1:]
        )
    edges = links, coauthors, citations, wrote
    if text and (distinct := len(links.drop_duplicates())) < FEWEST_LINKS:
        raise InputError(f"{inputs['train']} holds {distinct} distinct links, and a split needs {FEWEST_LINKS}")
    papers, counts = reading.result(), counting.result()
    listed, texts, dates = papers.ids, papers.texts, papers.dates
    vectors = read_vectors(inputs["vectors"]) if text and "vectors" in inputs else np.empty((0, 0), np.float32)
    described = _described_papers(inputs, vectors, integer) if len(vectors) else listed[:0]

    named_authors, named_papers = _columns(coauthors), [*_columns(citations), described, listed]
    if len(vectors) and "vector_ids" not in inputs:
        count = 1 + max(ids.max() for ids in (links.iloc[:, 1], *_columns(citations)) if len(ids))
        refuse_transposed(inputs["vectors"], vectors, count, f"the other files number {count} papers")
    refuse_swapped_links(inputs["train"], links, named_authors, named_papers)
    if len(wrote):
        others = [links.iloc[:, 0], *named_authors], [links.iloc[:, 1], *named_papers]
        refuse_swapped_pairs(inputs["wrote"], wrote, *(all_ids(mentions, integer) for mentions in others))
    if len(vectors) and "vector_ids" not in inputs:
        for role, table in zip(EDGE_FILES, edges, strict=True):
            if role != "coauthors" and len(table):
                highest = table.max(axis=1) if role == "citations" else table.iloc[:, 1]
                _require_vectors(inputs[role], highest, inputs["vectors"], len(vectors))
    fits_texts = not len(vectors) and len(texts) and text and text.model == "tfidf"
    if text and not len(vectors) and len(texts):
        described, vectors = listed[texts.index], text_vectors(texts.tolist(), text, device)

    author_ids = all_ids([links.iloc[:, 0], wrote.iloc[:, 0], *named_authors], integer)
    paper_ids = all_ids([links.iloc[:, 1], wrote.iloc[:, 1], *named_papers], integer)
    listed, described = (pd.Series(paper_ids[positions(ids, paper_ids)], ids.index) for ids in (listed, described))
    all_vectors = np.zeros((len(paper_ids) + 1, vectors.shape[1]), np.float32)
    all_vectors[positions(described, paper_ids)] = vectors
    if len(described) and (IdIndex(described).find(links.iloc[:, 1].drop_duplicates()) < 0).all():
        log.warning("warning: no linked paper has a vector or a text. Do the files spell their ids alike?")
    paper_dates = np.full(len(paper_ids) + 1 if len(dates) else 0, np.nan)
    paper_dates[positions(listed[: len(dates)], paper_ids)] = dates
    words = positions(listed[texts.index], paper_ids)[counts.coords[0]], counts.coords[1], counts.data.astype(np.int32)
    names = _read_names(inputs.get("authors"), files.authors, author_ids)
    wrote_rows = as_positions(wrote, author_ids, paper_ids)
    return Dataset(
        author_ids,
        paper_ids,
        links=as_positions(links, author_ids, paper_ids),
        coauthors=as_positions(coauthors, author_ids, author_ids),
        citations=as_positions(citations, paper_ids, paper_ids),
        wrote=wrote_rows,
        vectors=all_vectors,
        labels=_labels(papers._replace(ids=listed), names, author_ids, paper_ids, wrote_rows),
        texts=texts.set_axis(described).reindex(paper_ids, fill_value="").tolist() if fits_texts else [],
        words=np.column_stack(words).astype(np.int32, copy=False),
        paper_dates=paper_dates,
        link_dates=link_dates,
    )


def read_test_pairs(
    path: Path, file: TableFile, integer: bool, author_ids: np.ndarray, paper_ids: np.ndarray
) -> np.ndarray:
    """The test file's rows as the numbers of an author and a paper, in file order."""
    listed = read_rows(path, file, integer, "test")  # all of them, whatever a label says
    if listed.empty:
        raise InputError(f"{path} holds no pairs")
    pairs, unknown = as_positions(listed, author_ids, paper_ids), [len(author_ids), len(paper_ids)]
    unseen = listed.index[(pairs == unknown).any(axis=1)]
    refuse_swapped_pairs(path, listed, author_ids, paper_ids)
    if len(unseen):
        log.warning(
            f"warning: {len(unseen):,} test rows name an author or a paper that no other file does, the first on "
            f"line {unseen[0]}. They are scored as nodes with no edges."
        )
    return pairs


def _labels(
    papers: Papers, names: dict[str, str], author_ids: np.ndarray, paper_ids: np.ndarray, wrote: np.ndarray
) -> dict[str, Any]:
    """The fields of a `Corpus`."""
    numbers = pd.Series(positions(papers.ids, paper_ids), papers.ids.index)

    def for_each_paper(cells: pd.Series) -> list[str]:
        return (
            cells.set_axis(numbers[cells.index]).reindex(range(len(paper_ids)), fill_value="").tolist()
            if len(cells)
            else []
        )

    versions = np.column_stack([numbers[papers.versions.index], positions(papers.versions, paper_ids)])
    bylines = dict(zip(numbers[papers.bylines.index].tolist(), papers.bylines.tolist(), strict=True))
    return {
        **{part: for_each_paper(getattr(papers, part)) for part in ("titles", "dois", "citations")},
        "names": names,
        "vocabulary": vocabulary_of(papers.texts.tolist()) if len(papers.texts) else "",
        "retracted": positions(papers.retracted, paper_ids).tolist(),
        "versions": versions[versions[:, 1] < len(paper_ids)].tolist(),
        "perhaps_written": perhaps_written(bylines, author_ids, names, wrote),
    }


def _read_edges(path: Path | None, file: TableFile, integer: bool, role: str) -> pd.DataFrame:
    if path is None:
        return pd.DataFrame(np.empty((0, 2), np.int64 if integer else str))
    return read_edges(path, file, integer, role).iloc[:, :2]


def _columns(edges: pd.DataFrame) -> list[pd.Series]:
    return [edges.iloc[:, 0], edges.iloc[:, 1]]


def _read_names(path: Path | None, file: TableFile, author_ids: np.ndarray) -> dict[str, str]:
    """Names serve only the reasons, so a file that holds something else does not stop a run."""
    if path is None:
        return {}
    try:
        table = read_described(
            path, file.columns[0], file.columns[1:], author_ids.dtype.kind == "i", key="files.authors"
        )
    except InputError as error:
        log.warning(f"warning: reasons call authors by their ids, since {error}")
        return {}
    places = IdIndex(author_ids).find(table.iloc[:, 0])
    ids = np.where(places < 0, table.iloc[:, 0].to_numpy(str), author_ids[places].astype(str)).tolist()
    return {id: name for id, name in zip(ids, table.iloc[:, 1], strict=True) if name not in ("", id)}


def _described_papers(inputs: Mapping[str, Path], vectors: np.ndarray, integer: bool) -> pd.Series:
    if "vector_ids" not in inputs:
        return pd.Series(np.arange(len(vectors)))
    path = inputs["vector_ids"]
    ids = read_ids(path, ["paper"], integer)["paper"]
    require_one_each(inputs["vectors"], vectors, path, len(ids), "papers")
    ids = ids if integer else one_spelling(ids)
    if len(repeated := ids[ids.duplicated()]):
        raise InputError(f"{path}, line {repeated.index[0]}: paper {repeated.iloc[0]} is listed twice")
    return ids


def _require_vectors(path: Path, papers: pd.Series, vector_path: Path, count: int) -> None:
    if len(beyond := papers[papers >= count]):
        raise InputError(
            f"{path}, line {beyond.index[0]}: paper {beyond.iloc[0]} has no vector, "
            f"since {vector_path} describes papers 0 to {count - 1}"
        )
