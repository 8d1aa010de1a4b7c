"""The top of the report: how good the model is, in a sentence and in a few figures that nothing flatters."""

from collections.abc import Mapping, Sequence
from typing import Any

from linkstack.data.terms import SCHOLARLY, Terms
from linkstack.scoring.measures import title_of
from linkstack.workflow.messages import FEWEST_AUTHORS, doubt_in_words, has_both_kinds, is_flattered

Figures = dict[str, float | None]


def headline(
    metrics: Mapping[str, Any], lists: Mapping[str, Any], tested: Sequence[Mapping[str, Any]], terms: Terms = SCHOLARLY
) -> tuple[str, Figures]:
    """From a run's metrics, the figures of its lists, and those on any test links. A backtest comes first."""
    (of_pairs, pair_figures), (of_lists, list_figures) = _of_pairs(metrics), _of_lists(lists, terms)
    of_pairs, of_lists = terms.reword(of_pairs), terms.reword(of_lists)
    for found in tested:
        list_figures |= {f"test recall@{found['k']}": found["recall"], f"test NDCG@{found['k']}": found["ndcg"]}
    if "methods" in lists and list_figures:
        return f"{of_lists} {of_pairs}", list_figures | dict(list(pair_figures.items())[:1])
    return f"{of_pairs} {of_lists}", pair_figures | list_figures


def _of_pairs(metrics: Mapping[str, Any]) -> tuple[str, Figures]:
    expected, names = metrics.get("expected"), list(dict.fromkeys([metrics["metric"], "f1", "auc"]))
    held_out = {name: metrics[f"oof_{name}_unseen"] for name in names}
    if metrics.get("test", {}).get("auc"):
        figures, label = metrics["test"], "{} by the test file's labels"
        how = "On the test file's labelled rows, the model ranks"
    elif expected and expected["doubt"] and not metrics.get("validation"):
        return (
            f"How good the model is on the test rows is not known. {doubt_in_words(expected, 'No figure stands here')}",
            {},
        )
    elif expected and expected["auc"] and not (expected["doubt"] or is_flattered(metrics["warnings"])):
        figures, label, how = expected, "expected {}, test rows", "On the test rows, expect the model to rank"
    elif metrics.get("validation", {}).get("auc"):
        figures, label = metrics["validation"], "{} on your validation pairs"
        how = "On your validation pairs, the model ranks"
    elif is_flattered(metrics["warnings"]) or not held_out["auc"]:
        return "How good the model is cannot be said, since its held-out figures are too high: see the warnings.", {}
    else:
        figures, label, how = held_out, "validation {}, unseen pairs", "On held-out pairs, the model ranks"
    sentence = (
        f"{how} a link above a non-link {figures['auc']:.1%} of the time, where a guess does so half of the time. "
        f"Its labels have an F1 of {figures['f1']:.2f}, where 1 would be no miss and no false alarm."
    )
    shown = {label.format(title_of(name)): figures[name] for name in names}
    if has_both_kinds(figures):
        shown |= {f"{title_of(names[0])}, {kind} rows": figures[kind][names[0]] for kind in ("warm", "cold")}
    if not is_flattered(metrics["warnings"]):
        shown[f"validation {title_of(names[0])}, unseen pairs"] = held_out[names[0]]
    return sentence, shown


def _of_lists(lists: Mapping[str, Any], terms: Terms) -> tuple[str, Figures]:
    if lists["authors"] < FEWEST_AUTHORS:
        return "Too few authors have held-out links to say how good the reading lists are.", {}
    if is_flattered(lists["warnings"]):
        return "The reading lists' held-out figures may be too high: see the warnings.", {}
    k = lists["k"]
    verb = "cite" if terms.is_scholarly else "link to"
    what = f"that its author goes on to {verb}" if "methods" in lists else "that were held out from its author"
    found = "its author's held-out links" if terms.author == terms.paper else f"the papers {what}"
    sentence = f"A reading list of {k} finds {lists['recall']:.0%} of {found}."
    if "methods" in lists:
        return sentence, {f"backtest recall@{k}, {name}": each["recall"] for name, each in lists["methods"].items()}
    return sentence, {f"recall@{k}": lists["recall"], f"NDCG@{k}": lists["ndcg"]}
