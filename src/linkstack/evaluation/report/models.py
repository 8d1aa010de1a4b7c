"""How the single models do on their own, beside the stack."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from markupsafe import Markup

from linkstack.common.report.page import card, table

STAGE1 = {"model": "model", "f1": "F1", "auc": "AUC", "f1_unseen": "F1, unseen", "auc_unseen": "AUC, unseen"}


def model_cards(stage1: pd.DataFrame, comparison: Mapping[str, Any] | None) -> list[Markup]:
    """The table of the target `stage1`, and that of `compare` if there is one."""
    note = "Each embedding scores a validation pair by its dot product. The stack's scores are out of fold."
    cards = [card("Each embedding alone", table(stage1[list(STAGE1)].rename(columns=STAGE1)), note, wide=True)]
    cards *= len(stage1) > 1  # the last row is the stack's
    if comparison:
        rows = pd.DataFrame(comparison["table"]["data"], columns=comparison["table"]["columns"])
        note = " ".join([comparison["caption"], "This is what `compare` last wrote.", *comparison["warnings"]])
        cards.append(card("Comparison", table(rows), note, wide=True))
        if len(chosen := pd.DataFrame(comparison.get("chosen"))):
            cards.append(card("Tuned settings", table(chosen), "The comparison's CSV has every setting.", wide=True))
    return cards
