"""Score finished lists on test links that the user gives. Nothing else reads those links."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.read.ids import one_spelling
from linkstack.common.store.spreadsheets import from_text_cells
from linkstack.data.dataset import as_positions
from linkstack.data.pairs import is_among
from linkstack.evaluation.list_quality import list_quality, quality_at_cutoffs

ENDS = ["author", "paper"]


def score_lists(lists: Path, links: pd.DataFrame, source: Path, k: int, is_undirected: bool = False) -> dict[str, Any]:
    """The quality of the CSV `lists` of `k`, as means over every author of `links`, which come from `source`.

    As in published results, an author with no list and a paper that the training links lack count as misses.
    An undirected link is wanted in the lists of both its ends.
    """
    wanted = links.iloc[:, :2].set_axis(ENDS, axis=1).astype(str).drop_duplicates()
    if is_undirected:
        wanted = pd.concat([wanted, wanted.set_axis(ENDS[::-1], axis=1)[ENDS]])
    if wanted.empty:
        raise InputError(f"{source} holds no links")
    listed = pd.read_csv(lists, usecols=lambda name: name in (*ENDS, "source", "target"), dtype=str, na_filter=False)
    listed = listed.set_axis(ENDS, axis=1).apply(from_text_cells)
    both = pd.concat([listed, wanted], ignore_index=True).apply(one_spelling)
    listed, wanted = both[: len(listed)], both[len(listed) :].drop_duplicates()
    both = pd.concat([listed, wanted])
    pairs = np.column_stack([pd.factorize(both[end])[0] for end in ENDS])
    authors = wanted["author"].drop_duplicates()
    unlisted = int((~authors.isin(listed["author"])).sum())
    warning = f"{unlisted:,} of the {len(authors):,} authors in {source.name} have no list, and count as 0."
    measured = pairs[: len(listed)], pairs[len(listed) :], k
    quality = {**list_quality(*measured), "cutoffs": quality_at_cutoffs(*measured)}
    warnings = [warning] if unlisted else []
    return {"k": k, "authors": len(authors), "links": len(wanted), **quality, "warnings": warnings}


def out_of_reach(links: pd.DataFrame, author_ids: np.ndarray, paper_ids: np.ndarray, trained: np.ndarray) -> list[str]:
    """A warning for each kind of test link that no list can hold. `trained` are the training links, by number."""
    pairs = as_positions(links.iloc[:, :2], author_ids, paper_ids)
    kinds = {
        "are also training links": is_among(pairs, trained),
        "name a paper that no other file does": pairs[:, 1] == len(paper_ids),
    }
    return [
        f"{found.sum():,} of the {len(pairs):,} test links {kind}, the first on line {links.index[found][0]}. "
        "They count as misses."
        for kind, found in kinds.items()
        if found.any()
    ]
