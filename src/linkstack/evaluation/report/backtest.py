"""How well the lists foresaw the last period, beside two simple methods."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from markupsafe import Markup

from linkstack.common.report import plots
from linkstack.common.report.page import bullets, card, figures, table
from linkstack.data.terms import SCHOLARLY, Terms
from linkstack.workflow.messages import FEWEST_AUTHORS

INTERVAL = 1.96  # standard errors, for 95%


def backtest_cards(quality: Mapping[str, Any], terms: Terms = SCHOLARLY) -> list[Markup]:
    """Cards for the figures in a run's recommendations.json."""
    say, cited = terms.reword, "cited" if terms.is_scholarly else "linked to"
    if quality["authors"] < FEWEST_AUTHORS:
        note = f"Only {quality['authors']} of the known authors {cited} something new after {quality['known_until']}."
        return [card(f"What is {cited} next", bullets([f"{say(note)} A figure needs {FEWEST_AUTHORS}."]))]
    recall, methods, coverage = f"recall@{quality['k']}", pd.DataFrame(quality["methods"]).T, quality["coverage"]
    note = (
        f"From what was known up to {quality['known_until']}, for the {quality['authors']:,} authors who then {cited} "
        f"something new to them. Bars are 95% intervals. The candidates hold "
        f"{quality['recall_of_all_candidates']:.0%} of those papers, which is the most that reranking could find."
    )
    covered = {
        "papers on some list": f"{coverage['papers']:,}",
        "of the catalogue": f"{coverage['papers'] / coverage['catalogue']:.1%}",
        "of the lists hold the commonest paper": f"{coverage['commonest_share']:.1%}",
        **({} if coverage["median_age"] is None else {"median age, in years": f"{coverage['median_age']:.1f}"}),
    }
    return [
        card(
            f"What is {cited} next",
            plots.bars(methods["recall"], recall, 3, INTERVAL * methods["recall_error"]),
            say(note),
        ),
        card("Coverage", figures({say(name): value for name, value in covered.items()}), "Of the backtest's lists."),
        card(say(f"By the paper's age: {recall}"), _bands(quality["by_age"], "age", say("authors")), wide=True),
        card(
            say(f"By the author's history: {recall}"),
            _bands(quality["by_history"], say(f"papers {cited}"), say("authors")),
            wide=True,
        ),
    ]


def _bands(bands: Mapping[str, Any], heading: str, counted: str) -> Markup:
    def shown(found: Mapping[str, float], authors: int) -> str:
        if authors < FEWEST_AUTHORS:
            return "too few"
        return f"{found['recall']:.3f} ± {INTERVAL * found['recall_error']:.3f}"

    rows = [
        {heading: name, counted: band["lists"]}
        | {method: shown(found, band["lists"]) for method, found in band["methods"].items()}
        for name, band in bands.items()
    ]
    return table(pd.DataFrame(rows))
