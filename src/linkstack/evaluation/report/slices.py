"""Where the out-of-fold scores fail, by the attributes of a pair's ends."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from markupsafe import Markup

from linkstack.common.errors import InputError
from linkstack.common.metrics import auc, best_f1
from linkstack.common.report.page import bullets, card, table
from linkstack.graph import Graph
from linkstack.graph.relations import SIDES
from linkstack.scoring.validation import Validation

MOST_ATTRIBUTES, MOST_VALUES, BANDS, LONGEST_VALUE = 12, 12, 5, 60
FEWEST_OF_A_LABEL = 10  # for a slice to have figures
OTHERS, MISSING = "(any other)", "(missing)"
NOTE = (
    "Unseen validation pairs, at the best overall threshold. F1 is lower where links are rarer, so see the AUC too. "
    f"A slice needs {FEWEST_OF_A_LABEL} links and non-links for figures."
)


def slice_cards(graph: Graph, validation: Validation, scores: np.ndarray, wanted: Sequence[str] | None) -> list[Markup]:
    """A table for each `wanted` attribute of the whole `graph`, or by default for the first few that have figures."""
    attributes = {side: graph.attributes(side) for side in (["paper"] if graph.has_one_kind else SIDES)}
    names = list(dict.fromkeys(name for own in attributes.values() for name in own))
    if unknown := [name for name in wanted or () if name not in names]:
        there_are = f"There are: {', '.join(names)}." if names else "This data has none."
        raise InputError(f"config key report.slices: no attribute is called {unknown[0]}. {there_are}")
    unseen = ~validation.known
    pairs, labels, scores = validation.dataset_pairs[unseen], validation.labels[unseen] == 1, scores[unseen]
    if not labels.any():
        return []
    predicted, cards = scores >= best_f1(labels, scores).threshold, {}
    for name in names[:MOST_ATTRIBUTES] if wanted is None else wanted:
        for title, side, ends in (each for each in _ends_of(graph) if name in attributes[each[1]]):
            groups = node_groups(attributes[side][name], attributes[side].attrs["kinds"][name], pairs[:, ends])
            slices = {value: nodes[pairs[:, ends]].any(axis=1) for value, nodes in groups.items()}
            errors = errors_by_slice(slices, labels, predicted, scores)
            if wanted or errors["AUC"][errors["value"] != OTHERS].count() > 1:  # unlike with a name or a title
                note = NOTE + " A pair may be in several." * bool(errors["pairs"].sum() > len(labels))
                cards[name, title] = card(f"Errors by {name} of {title}", table(errors, decimals=3), note)
    others = [] if wanted is not None else [name for name in names if not any(name == shown for shown, _ in cards)]
    more = card("Other attributes", bullets([", ".join(others)]), "To slice by any of them, set report.slices.")
    return [*cards.values(), *[more] * bool(others)]


def node_groups(values: pd.Series, kind: str, nodes: np.ndarray) -> dict[str, np.ndarray]:
    """Masks of the nodes, by band or by value. Bands and the commonest values are those of the `nodes` in the pairs."""
    if kind in ("number", "date"):
        numbers = values.to_numpy(float)
        return _bands(np.floor(numbers) if kind == "date" else numbers, nodes) | {MISSING: np.isnan(numbers)}
    members = values.explode().replace("", None).dropna()
    weights = pd.Series(np.bincount(nodes.ravel(), minlength=len(values))[members.index], members.to_numpy())
    commonest = weights.groupby(level=0).sum().nlargest(MOST_VALUES).index
    places = {_shown(value, commonest): members.index[members == value] for value in commonest}
    places[OTHERS] = members.index[~members.isin(commonest)]
    groups = {value: values.index.isin(own) for value, own in places.items()}
    return groups | {MISSING: ~values.index.isin(members.index)}


def errors_by_slice(
    slices: dict[str, np.ndarray], labels: np.ndarray, predicted: np.ndarray, scores: np.ndarray
) -> pd.DataFrame:
    """A row for each mask that has any pair."""
    rows = []
    for value, own in slices.items():
        is_link, is_chosen = labels[own], predicted[own]
        links, found, chosen = (int(each.sum()) for each in (is_link, is_link & is_chosen, is_chosen))
        is_enough = min(links, len(is_link) - links) >= FEWEST_OF_A_LABEL
        figures = (2 * found / (links + chosen), auc(is_link, scores[own])) if is_enough else (np.nan, np.nan)
        rows += [(value, len(is_link), links, links - found, chosen - found, *figures)] * bool(len(is_link))
    return pd.DataFrame(rows, columns=["value", "pairs", "links", "missed", "false alarms", "F1", "AUC"])


def _ends_of(graph: Graph) -> list[tuple[str, str, list[int]]]:
    """What to call the end that a table is about, the side that has its attributes, and its places in a pair."""
    if graph.kind == "undirected":
        return [("either end", "paper", [0, 1])]
    if graph.kind == "directed":
        return [("the source", "paper", [0]), ("the target", "paper", [1])]
    return [(f"the {getattr(graph.terms, side)}", side, [end]) for end, side in enumerate(SIDES)]


def _bands(numbers: np.ndarray, nodes: np.ndarray) -> dict[str, np.ndarray]:
    """About as many pairs in each, or a band for each value if there are few."""
    present = (used := numbers[nodes.ravel()])[~np.isnan(used)]
    if len(lows := np.unique(present)) > MOST_VALUES:
        lows = np.unique(np.quantile(present, np.arange(BANDS) / BANDS, method="inverted_cdf"))
    bands = {}
    for low, above in zip(lows, [*lows[1:], np.inf], strict=False):
        high = present[present < above].max()
        bands[f"{low:.10g}" + f" to {high:.10g}" * bool(high > low)] = (numbers >= low) & (numbers < above)
    return bands


def _shown(value: str, others: pd.Index) -> str:
    """A long text is cut, unless another starts alike."""
    is_cut = len(value) > LONGEST_VALUE and others.str.startswith(value[:LONGEST_VALUE]).sum() == 1
    return f"{value[:LONGEST_VALUE]}…" if is_cut else value
