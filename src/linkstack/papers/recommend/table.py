"""Reading lists in the user's own ids."""

import numpy as np
import pandas as pd

from linkstack.papers.recommend.recommender import Lists

OPENALEX_WORK = r"^https://openalex\.org/W\d+$"


def as_table(lists: Lists, author_ids: np.ndarray | None, paper_ids: np.ndarray, titles: list[str]) -> pd.DataFrame:
    """One row for each recommendation. Without `author_ids` or `titles`, that column is left out."""
    authors, papers = lists.pairs.T
    table = pd.DataFrame(
        {
            **({} if author_ids is None else {"author": author_ids[authors]}),
            "rank": lists.ranks,
            "paper": paper_ids[papers],
            "score": lists.scores,
            "reason": pd.array(lists.reasons, dtype="string"),
        }
    )
    if titles:
        table["title"] = pd.array([titles[paper] for paper in papers], dtype="string")
        links = table["paper"].astype("string")
        table["title"] = table["title"].mask((table["title"] == "") & links.str.match(OPENALEX_WORK), links)
    return table
