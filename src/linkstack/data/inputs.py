"""Read the input files, and check that they fit together."""

import logging
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from linkstack.common.errors import InputError
from linkstack.common.read.ids import IdIndex, are_numbers, as_ids, one_spelling, whole_numbers
from linkstack.common.read.names import Wanted
from linkstack.common.read.peek import header_in
from linkstack.common.read.tables import read_described, read_ids
from linkstack.common.read.text import Words, text_vectors
from linkstack.common.read.vectors import read_vectors, refuse_transposed, require_one_each
from linkstack.common.settings import ONE_KIND, Device, GraphKind, TextSettings
from linkstack.data.attributes import Attributes, read_attributes, typed_columns
from linkstack.data.dataset import Dataset, all_ids, as_positions, positions
from linkstack.data.files import Files, TableFile
from linkstack.data.further_relations import Further, mentions_of, numbered, read_tables, split_events
from linkstack.data.links import read_edges, read_links
from linkstack.data.one_kind import in_both_directions, warn_of_direction
from linkstack.data.papers import Papers, perhaps_written, read_papers
from linkstack.data.sides import refuse_row_as_header, refuse_swapped_links, refuse_swapped_pairs
from linkstack.data.terms import SCHOLARLY, Terms, noun_of
from linkstack.graph.relations import AUTHOR, PAPER, SIDES

log = logging.getLogger(__name__)
FEWEST_LINKS = 100
EDGE_FILES = ("train", "coauthors", "citations", "wrote")


def read_dataset(
    inputs: Mapping[str, Path],
    files: Files,
    integer_ids: bool | None,
    text: TextSettings | None,
    device: Device = "cpu",
    kind: GraphKind = "bipartite",
    terms: Terms = SCHOLARLY,
    further: Further | None = None,
) -> Dataset:
    """Read the files in `inputs`, by role, and number their authors and papers.

    `integer_ids` says what ids are, and None leaves that to the files. With no `text`, no vectors are made from
    texts, and any number of links will do.
    """
    has_one_kind, further = kind in ONE_KIND, further or Further()
    roles = ("node_attributes",) * 2 if has_one_kind else ("user_attributes", "item_attributes")
    links, (users, items) = None, _read_attributes(inputs, files, integer_ids, has_one_kind)
    if integer_ids is None:
        links = read_links(inputs["train"], files.train, None)
        if all(map(are_numbers, [*_columns(links), users.ids, items.ids])):
            links = links.assign(**{name: as_ids(inputs["train"], links[name], True) for name in files.train.columns})
            integer_ids, (users, items) = True, _read_attributes(inputs, files, True, has_one_kind)
    integer = bool(integer_ids)
    pool = ThreadPoolExecutor()  # Python counts the words while Arrow and pandas work on the edges
    reading = pool.submit(read_papers, inputs.get("papers"), files.papers, integer, items)
    counting = pool.submit(lambda: _words_in(reading.result().texts))
    pool.shutdown(wait=False)
    links = read_links(inputs["train"], files.train, integer) if links is None else links
    links, link_dates, related = split_events(inputs["train"], links, files.train, further.target, kind)
    related += read_tables(further, links, terms, kind)
    coauthors, citations, wrote = (
        _read_edges(inputs.get(role), getattr(files, role), integer_ids, role) for role in EDGE_FILES[1:]
    )
    if text and (distinct := len(links.drop_duplicates())) < FEWEST_LINKS:
        raise InputError(f"{inputs['train']} holds {distinct} distinct links, and a split needs {FEWEST_LINKS}")
    papers = reading.result()
    listed, texts, dates = papers.ids, papers.texts, papers.dates
    vectors = read_vectors(inputs["vectors"]) if "vectors" in inputs else np.empty((0, 0), np.float32)
    described = _described_papers(inputs, vectors, integer, terms) if len(vectors) else listed[:0]

    named_authors = [*_columns(coauthors), users.ids]
    named_papers = [*_columns(citations), described, listed, items.ids]
    in_order = len(vectors) and "vector_ids" not in inputs
    linked = [pd.concat(_columns(links))] * 2 if has_one_kind else _columns(links)
    mentions = {"train": [linked[1]], "citations": _columns(citations), "wrote": [wrote.iloc[:, 1]]}
    if in_order:
        mentions = {role: [_as_rows_of(inputs["vectors"], files, ids) for ids in own] for role, own in mentions.items()}
        count = 1 + max(ids.max() for ids in (*mentions["train"], *mentions["citations"]) if len(ids))
        refuse_transposed(inputs["vectors"], vectors, count, f"the other files number {count} papers")
    if not has_one_kind:
        refuse_swapped_links(inputs["train"], links, named_authors, named_papers)
    if len(wrote) and not wrote.attrs["by_name"]:
        others = [links.iloc[:, 0], *named_authors], [links.iloc[:, 1], *named_papers]
        refuse_swapped_pairs(inputs["wrote"], wrote, *(all_ids(mentions, integer) for mentions in others))
    for role, own in mentions.items():
        if in_order and len(own[0]):
            _require_vectors(inputs[role], pd.concat(own), inputs["vectors"], len(vectors), terms)
    fits_texts = not len(vectors) and len(texts) and text and text.model == "tfidf"
    if text and not len(vectors) and len(texts):
        described, vectors = listed[texts.index], text_vectors(texts.tolist(), text, device)

    named_authors += mentions_of(related, AUTHOR)
    named_papers += mentions_of(related, AUTHOR if has_one_kind else PAPER)
    paper_ids = all_ids([linked[1], wrote.iloc[:, 1], *named_papers], integer, fills_gaps=not has_one_kind)
    author_ids = paper_ids if has_one_kind else all_ids([linked[0], wrote.iloc[:, 0], *named_authors], integer)
    if has_one_kind:
        refuse_row_as_header(inputs["train"], files.train, "train", paper_ids)
    authors, every_paper = IdIndex(author_ids), IdIndex(paper_ids)
    numbers = pd.Series(positions(listed, every_paper), listed.index)
    described_at = positions(described, every_paper)
    all_vectors = np.zeros((len(paper_ids) + 1, vectors.shape[1]), np.float32)
    all_vectors[described_at] = vectors
    if len(described) and not np.isin(positions(linked[1], every_paper), described_at).any():
        log.warning(f"warning: no linked {terms.paper} has a vector or a text. Do the files spell their ids alike?")
    paper_dates = np.full(len(paper_ids) + 1 if len(dates) else 0, np.nan)
    paper_dates[numbers.to_numpy()[: len(dates)]] = dates
    names = _by_id(users.ids, users.names, author_ids) | _read_names(inputs.get("authors"), files.authors, author_ids)
    attributes = {
        side: typed_columns(inputs[role], table, positions(table.ids, ids), len(ids))
        for side, role, table, ids in zip(SIDES, roles, (users, items), (author_ids, paper_ids), strict=True)
        if role in inputs and _names_some(inputs[role], table.ids, linked[SIDES.index(side)])
    }
    link_rows, wrote_rows = (as_positions(edges, authors, every_paper) for edges in (links, wrote))
    if kind == "undirected":
        link_rows, link_dates = in_both_directions(link_rows, link_dates)
    elif kind == "directed":
        warn_of_direction(inputs["train"], link_rows)
    relations = numbered(related, author_ids, paper_ids, kind)
    labels = _labels(papers, numbers, names, author_ids, every_paper, wrote_rows)
    counts, vocabulary = counting.result()
    words = numbers[texts.index].to_numpy()[counts.coords[0]], counts.coords[1], counts.data.astype(np.int32)
    return Dataset(
        author_ids,
        paper_ids,
        links=link_rows,
        coauthors=as_positions(coauthors, authors, authors),
        citations=as_positions(citations, every_paper, every_paper),
        wrote=wrote_rows,
        vectors=all_vectors,
        labels=labels
        | {"vocabulary": vocabulary}
        | ({"other_ids": relations.other_ids} if relations.other_ids else {}),
        texts=texts.set_axis(described_at).reindex(range(len(paper_ids)), fill_value="").tolist() if fits_texts else [],
        words=np.column_stack(words).astype(np.int32, copy=False),
        paper_dates=paper_dates,
        link_dates=link_dates,
        attributes={side: columns for side, columns in attributes.items() if columns},
        has_weights=links.attrs.get("has_weights", False),
        kind=kind,
        terms=terms,
        relations=relations.relations,
        relation_rows=relations.rows,
        relation_dates=relations.dates,
    )


def _words_in(texts: pd.Series) -> tuple[coo_array, str]:
    words = Words(texts.tolist())
    return words.counts().tocoo(), words.vocabulary() if len(texts) else ""


def _read_attributes(
    inputs: Mapping[str, Path], files: Files, integer: bool | None, has_one_kind: bool
) -> list[Attributes]:
    if has_one_kind:
        return [read_attributes(inputs.get("node_attributes"), files.node_attributes, ["node"], integer)] * 2
    sides = zip(("user_attributes", "item_attributes"), files.train.columns, SIDES, strict=True)
    return [read_attributes(inputs.get(role), getattr(files, role), names, integer) for role, *names in sides]


def _names_some(path: Path, listed: pd.Series, linked: pd.Series) -> bool:
    if len(listed) and (IdIndex(listed).find(linked.drop_duplicates()) < 0).all():
        raise InputError(
            f"{path}, line {listed.index[0]}: no id in the column {listed.name} has a link. Do the files spell their "
            "ids alike? If another column holds them, give its header as `id` in this file's section of `files`."
        )
    return bool(len(listed))


def _as_rows_of(vectors: Path, files: Files, papers: pd.Series) -> pd.Series:
    """With no list of the vectors' papers, an id must be a row's number."""
    numbers = papers if papers.dtype.kind == "i" else whole_numbers(papers.astype("string"))
    if (numbers < 0).any():
        raise InputError(f"{vectors.with_name(files.vectors.ids)} is missing: it lists each vector's paper")
    return numbers


def _labels(
    papers: Papers,
    numbers: pd.Series,
    names: dict[str, str],
    author_ids: np.ndarray,
    paper_ids: IdIndex,
    wrote: np.ndarray,
) -> dict[str, Any]:
    """The fields of a `Corpus`. `numbers` has each listed paper's, by its line."""

    def for_each_paper(cells: pd.Series) -> list[str]:
        if not len(cells):
            return []
        return cells.set_axis(numbers[cells.index]).reindex(range(len(paper_ids)), fill_value="").tolist()

    versions = np.column_stack([numbers[papers.versions.index], positions(papers.versions, paper_ids)])
    bylines = papers.bylines.set_axis(numbers[papers.bylines.index])
    return {
        **{part: for_each_paper(getattr(papers, part)) for part in ("titles", "dois", "citations")},
        "names": names,
        "retracted": positions(papers.retracted, paper_ids).tolist(),
        "versions": versions[versions[:, 1] < len(paper_ids)].tolist(),
        "spans": np.column_stack([numbers[papers.spans.index], papers.spans]).tolist(),
        "perhaps_written": perhaps_written(bylines, author_ids, names, wrote),
    }


def _read_edges(path: Path | None, file: TableFile, integer: bool | None, role: str) -> pd.DataFrame:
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
    return _by_id(table.iloc[:, 0], table.iloc[:, 1], author_ids)


def _by_id(listed: pd.Series, names: pd.Series, author_ids: np.ndarray) -> dict[str, str]:
    places = IdIndex(author_ids).find(listed)
    ids = np.where(places < 0, listed.to_numpy(str), author_ids[places].astype(str)).tolist()
    return {id: name for id, name in zip(ids, names, strict=True) if name not in ("", id)}


def _described_papers(inputs: Mapping[str, Path], vectors: np.ndarray, integer: bool, terms: Terms) -> pd.Series:
    if "vector_ids" not in inputs:
        return pd.Series(np.arange(len(vectors)), dtype=np.int64 if integer else "string")
    path = inputs["vector_ids"]
    header = [cell for cell in header_in(path, Wanted([terms.paper])) if noun_of(cell) in (terms.paper, "")]
    ids = read_ids(path, [column := header[0] if header else "paper"], integer)[column]
    require_one_each(inputs["vectors"], vectors, path, len(ids), "papers")
    ids = ids if integer else one_spelling(ids)
    if len(repeated := ids[ids.duplicated()]):
        raise InputError(f"{path}, line {repeated.index[0]}: paper {repeated.iloc[0]} is listed twice")
    return ids


def _require_vectors(path: Path, papers: pd.Series, vector_path: Path, count: int, terms: Terms) -> None:
    if len(beyond := papers[papers >= count].sort_index(kind="stable")):
        raise InputError(
            f"{path}, line {beyond.index[0]}: paper {beyond.iloc[0]} has no vector, "
            f"since {vector_path} describes papers 0 to {count - 1}"
            + ("" if terms.is_scholarly else ". If its rows go by other ids, list them in feature_ids.txt.")
        )
