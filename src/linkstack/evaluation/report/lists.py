"""A few reading lists, and how good they are on held-out links."""

from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from linkstack.common.matrices import degrees
from linkstack.common.report.page import card, table
from linkstack.common.wording import counted
from linkstack.recommend.recommender import Recommender
from linkstack.workflow.messages import FEWEST_AUTHORS

SHOWN = 5
SAMPLED = {"a short history": 0.1, "a middling history": 0.5, "a long history": 0.9}


def list_cards(recommender: Recommender, quality: dict[str, Any]) -> list[Markup]:
    """The lists' held-out `quality`, and the start of three authors' lists."""
    corpus, cards = recommender.models.corpus("authors"), []
    graph = corpus.graph
    if quality["authors"] >= FEWEST_AUTHORS:
        stages = {"retrieved": quality["before_reranking"], "reranked": quality}
        rows = [(name, found["recall"], found["ndcg"]) for name, found in stages.items()]
        figures = pd.DataFrame(rows, columns=["lists", f"recall@{quality['k']}", f"NDCG@{quality['k']}"])
        note = (
            f"On {quality['authors']:,} authors, whose answers the measured reranker never saw. "
            f"Their candidates hold {quality['recall_of_all_candidates']:.0%} of their held-out links."
        )
        cards.append(card("Held-out links found", table(figures), graph.terms.reword(note), wide=True))
    cited = degrees(graph.history).astype(int)
    by_history = graph.named_authors[np.argsort(cited[graph.named_authors], kind="stable")]
    for kind, share in SAMPLED.items():
        author = by_history[int(share * len(by_history))]
        papers = recommender.recommend(graph.author_ids[author], SHOWN)
        papers["paper"] = papers["paper"].astype(str)
        for words in papers.reindex(columns=["citation", "title"], fill_value="").to_dict("series").values():
            papers["paper"] = papers["paper"].mask(words != "", words)
        id = str(graph.author_ids[author])
        links = f"{cited[author]:,} cited" if graph.terms.is_scholarly else counted(cited[author], "link")
        title = f"{corpus.names.get(id, graph.terms.reword('Author ') + id)}, with {kind}: {links}"
        shown = papers[["rank", "paper", "reason"]].rename(columns={"paper": graph.terms.paper})
        cards.append(card(title, table(shown), wide=True))
    return cards
