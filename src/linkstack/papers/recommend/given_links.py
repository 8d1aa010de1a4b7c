"""Score finished lists on test links that the user gives. Nothing else reads those links."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linkstack.core.errors import InputError
from linkstack.core.store.spreadsheets import from_text_cells
from linkstack.papers.recommend.quality import list_quality

ENDS = ["author", "paper"]


def score_lists(lists: Path, links: pd.DataFrame, source: Path, k: int) -> dict[str, Any]:
    """Recall and NDCG at `k` of the CSV `lists`, as means over every author of `links`, which come from `source`.

    As in published results, an author with no list and a paper that the training links lack count as misses.
    """
    wanted = links.iloc[:, :2].set_axis(ENDS, axis=1).astype(str).drop_duplicates()
    if wanted.empty:
        raise InputError(f"{source} holds no links")
    listed = pd.read_csv(lists, usecols=ENDS, dtype=str, na_filter=False).apply(from_text_cells)
    both = pd.concat([listed, wanted])
    pairs = np.column_stack([pd.factorize(both[end])[0] for end in ENDS])
    authors = wanted["author"].drop_duplicates()
    unlisted = int((~authors.isin(listed["author"])).sum())
    warning = f"{unlisted:,} of the {len(authors):,} authors in {source.name} have no list, and count as 0."
    quality = list_quality(pairs[: len(listed)], pairs[len(listed) :], k)
    return {"k": k, "authors": len(authors), "links": len(wanted), **quality, "warnings": [warning] * bool(unlisted)}
