"""Apply what a reader asks of a list to its query, before any paper is retrieved."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.core.errors import InputError
from linkstack.core.matrices import Sparse
from linkstack.core.read.columns import read_columns
from linkstack.core.read.ids import IdIndex
from linkstack.core.read.names import Wanted
from linkstack.papers.graph.queries import Queries, as_rows
from linkstack.papers.recommend.collection import Collection
from linkstack.papers.recommend.settings import Ids, Wishes

log = logging.getLogger(__name__)


def narrowed(collection: Collection, queries: Queries, owners: pd.Series, wishes: Wishes) -> tuple[Queries, Sparse]:
    """The queries with all that is unwanted left out, and each one's disliked papers.

    `owners` are the ids of the authors or drafts, under the name of the column by which a table may address them.
    """
    allowed = collection.allowed(wishes.since, wishes.before, wishes.titled)
    read, disliked = (_papers(collection, getattr(wishes, key), key, owners) for key in ("exclude", "fewer_like"))
    if len(read[0]):  # a mask, since a row for each query could be large
        allowed = np.ones(collection.graph.n_papers, bool) if allowed is None else allowed
        allowed[read[0]] = False
    shared = np.column_stack([np.repeat(np.arange(len(queries)), len(disliked[0])), np.tile(disliked[0], len(queries))])
    unwanted = disliked[1] + as_rows(shared, *disliked[1].shape)
    return queries.changed(allowed=allowed, excluded=queries.excluded + read[1] + unwanted), unwanted


def chosen_authors(collection: Collection, given: Ids) -> np.ndarray:
    """The authors who get a list, in order: those that are given, or else everyone."""
    if not given:
        return collection.graph.named_authors
    listed = _table(given, "author", [])["author"]
    numbers = collection.find("author", listed)
    if len(unknown := listed[numbers < 0]):
        where = f"{given}, line {unknown.index[0]}" if isinstance(given, str) else "config key recommend.authors"
        raise InputError(f"{where}: the data has no author {unknown.iloc[0]!r}")
    return np.unique(numbers)


def _table(given: Ids, column: str, optional: list[str]) -> pd.DataFrame:
    if isinstance(given, str):
        return read_columns(Path(given).expanduser(), Wanted([column], optional))
    return pd.DataFrame({column: given}, dtype=object)


def _papers(collection: Collection, given: Ids, key: str, owners: pd.Series) -> tuple[np.ndarray, Sparse]:
    """The papers that are named for every query, and a row of those that are named for each."""
    table = _table(given, "paper", [str(owners.name)])
    papers = collection.find("paper", table["paper"])
    if (papers < 0).any():
        log.warning(f"warning: {(papers < 0).sum():,} of the {len(papers):,} papers in `{key}` are not in the data")
    rows, shared = np.full(len(table), -1), np.ones(len(table), bool)
    if owners.name in table:
        named = table[owners.name]
        rows, shared = IdIndex(pd.Index(owners)).find(named), (named == "").to_numpy(bool)
        # The other authors' rows are for other shards.
        strangers = named[~shared & ((collection.find("author", named) if owners.name == "author" else rows) < 0)]
        if len(strangers):
            log.warning(
                f"warning: {given}, line {strangers.index[0]}: there is no {owners.name} {strangers.iloc[0]!r}, and "
                f"{len(strangers):,} such rows are passed over. Without that column, a row holds for every list."
            )
    own = np.column_stack([rows, papers])[(rows >= 0) & (papers >= 0)]
    return papers[shared & (papers >= 0)], as_rows(own, len(owners), collection.graph.n_papers)
