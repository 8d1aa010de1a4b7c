"""What a finished run says about its results, whose paths start with `results`."""

import csv
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from linkstack.common.store.files import load_record
from linkstack.data.terms import SCHOLARLY, Terms
from linkstack.scoring.cutoff import HALF, NEAR, Estimate, Ratio, submission_path
from linkstack.scoring.measures import title_of
from linkstack.split.design import Design

FEWEST_AUTHORS = 20  # for any figure of lists
FEW_AUTHORS = 30
BACKWARDS = 0.4  # an AUC
NEW_PAPERS = (
    "The papers that have no link are taken for new ones, so the lists hold some. The held-out figures are for the "
    "other papers. If those papers are merely unread, set `split: {cold: none}` for better lists."
)


def ablation_lines(results: str, metric: str) -> list[str]:
    """The metric at each step of the ablation."""
    with Path(f"{results}_ablation.csv").open(encoding="utf-8") as file:
        rows = [f"  {row[f'oof_{metric}']}  {row['step']}" for row in csv.DictReader(file)]
    return [f"Out-of-fold {title_of(metric)}", *rows]


def stage1_lines(results: str, metric: str) -> list[str]:
    """Each embedding's own figures."""
    names = list(dict.fromkeys([metric, "f1", "auc"]))[:2]
    with Path(f"{results}_stage1.csv").open(encoding="utf-8") as file:
        rows = [[*(f"{float(row[name]):.4f}" for name in names), row["model"]] for row in csv.DictReader(file)]
    return [f"Validation {' and '.join(map(title_of, names))}", *("  " + "  ".join(row) for row in rows)]


def comparison_lines(results: str) -> list[str]:
    """The table of the target `compare`."""
    warnings = load_record(f"{results}_comparison.json")["warnings"]
    table = Path(f"{results}_comparison.md").read_text(encoding="utf-8")
    return [*table.splitlines(), *(f"warning: {line}" for line in warnings)]


def list_lines(results: str, terms: Terms = SCHOLARLY) -> list[str]:
    """How well the reading lists find held-out links."""
    found, lines = load_record(f"{results}_recommendations.json"), []
    if (authors := found["authors"]) >= FEWEST_AUTHORS:
        lines.append(f"{_kind(found)} {_figures(found)}")
    else:
        lines.append("Too few authors have held-out links to say how good the lists are.")
    passed_over = ["linkstack"] if terms.is_scholarly else ["linkstack", "co-citation"]
    simple = {name: each for name, each in found.get("methods", {}).items() if name not in passed_over}
    if simple and authors >= FEWEST_AUTHORS:
        lines.append(
            "By comparison: " + ", ".join(f"{name} {each['recall']:.4f}" for name, each in simple.items()) + "."
        )
    if FEWEST_AUTHORS <= authors < FEW_AUTHORS:
        lines.append("So few authors make these figures rough.")
    return list(map(terms.reword, lines + [f"warning: {line}" for line in found.get("warnings", [])]))


def hidden_edge_lines(cache: str, seed: int) -> list[str]:
    """What lists learn from a random holdout that hides a link's own view."""
    kept = load_record(f"{cache}/snapshots/seed{seed}/snapshot.json")
    hidden = [name for name, own in kept.get("relations", {}).items() if own in (0, "none")]
    keeping = ", ".join(f"{name}: 1" for name in hidden)
    advice = (
        f"A held-out link is hidden along with its own {' and '.join(hidden)}, so the lists favour pairs that have "
        "none yet. To learn which of the others become links, date the rows, or set "
        f"`split: {{relations: {{{keeping}}}}}`."
    )
    return [advice] if hidden else []


def given_link_lines(results: str, terms: Terms = SCHOLARLY) -> list[str]:
    """How well the reading lists find the user's own test links."""
    found = load_record(f"{results}_test_links.json")
    return [terms.reword(f"Test {_figures(found)}"), *(f"warning: {line}" for line in found["warnings"])]


def draft_lines(results: str) -> list[str]:
    """How well the suggestions find the hidden references of held-out works, and what was skipped."""
    found = load_record(f"{results}_suggestions.json")
    lines = [f"{_kind(found)} recall@{found['k']} of works as drafts, given:"] if found["forms"] else []
    lines += [f"  {each['recall']:.4f}  {form} ({each['drafts']:,} works)" for form, each in found["forms"].items()]
    return lines + [f"warning: {line}" for line in [*found["warnings"], *found["notes"]]]


def submission_lines(
    results: str,
    work: str,
    data: str,
    ratios: Collection[Ratio] | None,
    tables: Mapping[str, str],
    terms: Terms = SCHOLARLY,
) -> list[str]:
    """What to expect of the test rows of this data, the figures behind that, and the files to submit."""
    metrics, estimate = load_record(f"{results}_metrics.json"), Estimate.load(f"{work}/estimate.json")
    f1, metric, expected = estimate.f1_of_each(ratios, results), metrics["metric"], metrics["expected"]
    chosen = max(f1, key=f1.__getitem__)
    lines = [f"Expected on the test rows of {data}: {in_words(expected | {'f1': f1[chosen]}, metric)}."]
    if expected["doubt"]:
        lines[0] += f" {terms.reword(doubt_in_words(expected))}"
    elif is_flattered(metrics["warnings"]) and expected["judged_by"] != "validation":
        lines[0] += " Do not rely on that: see the warning below."
    if has_both_kinds(expected):
        lines += map(terms.reword, _by_kind(expected, metric, with_f1=chosen == estimate.default))
    if tested := metrics.get("test"):
        cutoff = "" if chosen == estimate.default else f" That F1 is for the ratio {tested['ratio']:.4f}."
        lines.append(f"By the test file's own labels, on {tested['rows']:,} rows: {in_words(tested, metric)}.{cutoff}")
    if own := metrics.get("validation"):
        lines.append(f"On your {own['rows']:,} validation pairs that are no training links: {in_words(own, metric)}.")
        if expected["judged_by"] != "validation":
            lines[-1] += " They have too few links or non-links to expect anything by."
        elif own["auc"] < BACKWARDS:
            lines.append("warning: the model ranks your validation pairs backwards. Does the label 1 mean a link?")
    lines += map(terms.reword, _holdout_lines(metrics))
    if ratios and "threshold" in ratios:
        cut = load_record(f"{results}_threshold.json")
        lines.append(
            f"The threshold {cut['threshold']:.4f} labels {cut['ratio']:.4f} of the test rows, and "
            f"{cut['validation_share']:.4f} of the validation pairs: a drift of {cut['drift']:+.4f}."
        )
    lines += [f"warning: {terms.reword(line)}" for line in metrics["warnings"]]
    lines += _cutoff_lines(results, estimate, ratios, has_tables=bool(tables))
    if len(f1) > 1:
        lines += ["Expected F1 by ratio", *(f"  {value:.4f}  {ratio}" for ratio, value in f1.items())]
    paths = [submission_path(results, ratio) for ratio in f1]
    if "like_sample" in tables:
        paths, holds = [tables["like_sample"]], load_record(f"{work}/tables.json")["sample_holds"]
        cutoff = f", for the ratio {chosen}" if len(f1) > 1 and holds == "labels" else ""
        lines.append(f"The submission holds {holds}{cutoff}, in the sample's shape.")
    elif tables and not ratios:
        paths = [tables["scores"]]
    lines += [
        f"Scores beside the test file's columns: {Path(path).absolute()}"
        for path in [*tables.values()][:1]
        if path not in paths
    ]
    return lines + [f"Submission: {Path(path).absolute()}" for path in dict.fromkeys(paths)]


def in_words(figures: Mapping[str, Any], metric: str) -> str:
    """The metric first, and then F1 and AUC."""
    named = (name for name in dict.fromkeys([metric, "f1", "auc"]) if figures.get(name) is not None)
    return ", ".join(f"{title_of(name)} {figures[name]:.4f}" for name in named) or "no figure, since all rows are alike"


def has_both_kinds(figures: Mapping[str, Any]) -> bool:
    """Whether there are enough warm rows and enough cold ones for figures of each."""
    return "warm" in figures and "cold" in figures


def is_flattered(warnings: Collection[str]) -> bool:
    """Whether any of a run's warnings says that its held-out figures are too high."""
    return any("too high" in line for line in warnings)


def doubt_in_words(expected: Mapping[str, Any], lead: str = "Do not rely on that") -> str:
    """Why the expected figures are not to be relied on."""
    if expected["resembles_test"] is None:
        return f"{lead}: {expected['doubt']}."
    advice = (
        "" if expected["judged_by"] == "validation" else " Labelled pairs like them, in validation.csv, would tell."
    )
    return f"{lead}, since no holdout resembles the test rows: {expected['doubt']}.{advice}"


def _by_kind(expected: Mapping[str, Any], metric: str, with_f1: bool) -> list[str]:
    kinds = {"warm": "are warm", "cold": "are cold, with an author or a paper that has no link"}
    shown = {kind: expected[kind] | ({} if with_f1 else {"f1": None}) for kind in kinds}
    return [
        f"  {shown[kind]['of_all_rows']:.1%} {words}: {in_words(shown[kind], metric)}" for kind, words in kinds.items()
    ]


def _holdout_lines(metrics: Mapping[str, Any]) -> list[str]:
    metric, design, like_the_test = metrics["metric"], Design(**metrics["holdouts"]), Design(**metrics["test_rows"])
    overall, unseen = metrics[f"oof_{metric}"], metrics[f"oof_{metric}_unseen"]
    repeats = f" ({unseen:.4f} on unseen pairs)" if unseen not in (None, overall) else ""
    columns = "1 column" if metrics["columns"] == 1 else f"{metrics['columns']} columns"
    kind = "Out-of-fold" if "validation" in metrics else "Validation"
    lines = [f"{kind} {title_of(metric)} {overall:.4f}{repeats} on the run's own holdouts, from {columns}."]
    if metrics["held_out"] == "works":
        lines.append("It holds out whole works, each with all the links that it accounts for.")
    elif metrics["held_out"] == "future":
        lines.append("They are the latest periods of time, so the model learns to find later links.")
    elif like_the_test.in_time:
        lines.append(
            "warning: the test rows look like later links, but the holdouts are random. Set split.unit to time."
        )
    if not design.covers(like_the_test):
        lines.append(
            f"The test rows have {like_the_test.in_words()}. The holdouts do not, because of the section `split`, so "
            "that figure says little. With its `negatives` and `cold` at auto, "
            f"{'no `relations`, ' * bool(like_the_test.relations)}and `masks` above 1, the model learns from "
            "such pairs."
        )
    elif design._replace(whole_pairs=False, in_time=False) != Design():
        lines.append(f"These holdouts have {design.in_words()}.")
    return lines


def _cutoff_lines(results: str, estimate: Estimate, ratios: Collection[Ratio] | None, has_tables: bool) -> list[str]:
    def choosing(ratio: Ratio) -> str:
        return f"set `ratios: [{ratio}]`" if has_tables else f"take {Path(submission_path(results, ratio)).name}"

    share, default = estimate.share, estimate.default
    lines = [f"Estimated share of links among the test rows: {share:.4f}"]
    cutoff = "the estimated share" if default == "auto" else f"{estimate.best:.4f} of them, for the best expected F1"
    if ratios is None and abs(share - HALF) > NEAR:
        lines.append(
            f"That is far from a half, so the labels go to {cutoff}. If you know that half of the rows are links, "
            f"{choosing(HALF)}."
        )
    elif ratios is None and default != HALF:
        lines.append(f"The labels go to {cutoff}.")
    elif ratios and all(not isinstance(ratio, str) for ratio in ratios):
        nearest = min(map(float, ratios), key=lambda ratio: abs(ratio - share))
        if min(abs(nearest - share), abs(nearest - estimate.best)) > NEAR:
            lines.append(
                f"warning: the ratio {nearest:g} is far from that estimate. Unless you know the share, "
                f"{choosing('best')}, or set `ratios: null`."
            )
    return lines


def _figures(found: dict[str, Any]) -> str:
    k = found["k"]
    lines = [f"recall@{k} {found['recall']:.4f}, NDCG@{k} {found['ndcg']:.4f}, on {found['authors']:,} authors."]
    lines.append("  first  recall    NDCG     MAP     MRR")
    for row in found["cutoffs"]:
        lines.append(f"{row['k']:7}" + "".join(f"{row[name]:8.4f}" for name in ("recall", "ndcg", "map", "mrr")))
    return "\n".join(lines)


def _kind(figures: dict[str, Any]) -> str:
    return f"Backtest after {figures['known_until']}:" if figures.get("held_out") == "future" else "Held-out"
