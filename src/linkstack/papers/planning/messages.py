"""What a finished run says about its results, whose paths start with `results`."""

import csv
from collections.abc import Collection
from pathlib import Path
from typing import Any

from linkstack.core.store.files import load_record

FEW_AUTHORS = 30
HALF, NEAR = 0.5, 0.05  # the usual ratio, and how far from a ratio the estimated share may lie


def ablation_lines(results: str) -> list[str]:
    """The F1 of each step of the ablation."""
    with Path(f"{results}_ablation.csv").open(encoding="utf-8") as file:
        return ["Out-of-fold F1", *(f"  {row['oof_f1']}  {row['step']}" for row in csv.DictReader(file))]


def stage1_lines(results: str) -> list[str]:
    """Each embedding's own F1 and AUC."""
    with Path(f"{results}_stage1.csv").open(encoding="utf-8") as file:
        rows = [f"  {float(row['f1']):.4f}  {float(row['auc']):.4f}  {row['model']}" for row in csv.DictReader(file)]
    return ["Validation F1 and AUC", *rows]


def comparison_lines(results: str) -> list[str]:
    """The table of the target `compare`."""
    warnings = load_record(f"{results}_comparison.json")["warnings"]
    table = Path(f"{results}_comparison.md").read_text(encoding="utf-8")
    return [*table.splitlines(), *(f"warning: {line}" for line in warnings)]


def list_lines(results: str) -> list[str]:
    """How well the reading lists find held-out links."""
    found, lines = load_record(f"{results}_recommendations.json"), []
    if authors := found["authors"]:
        lines.append(f"{_kind(found)} {_figures(found)}")
    if simple := {name: each for name, each in found.get("methods", {}).items() if name != "linkstack"}:
        lines.append(
            "By comparison: " + ", ".join(f"{name} {each['recall']:.4f}" for name, each in simple.items()) + "."
        )
    if 0 < authors < FEW_AUTHORS:
        lines.append("So few authors make these figures rough.")
    return lines + [f"warning: {line}" for line in found.get("warnings", [])]


def given_link_lines(results: str) -> list[str]:
    """How well the reading lists find the user's own test links."""
    found = load_record(f"{results}_test_links.json")
    return [f"Test {_figures(found)}", *(f"warning: {line}" for line in found["warnings"])]


def draft_lines(results: str) -> list[str]:
    """How well the suggestions find the hidden references of held-out works, and what was skipped."""
    found = load_record(f"{results}_suggestions.json")
    lines = [f"{_kind(found)} recall@{found['k']} of works as drafts, given:"] if found["forms"] else []
    lines += [f"  {each['recall']:.4f}  {form} ({each['drafts']:,} works)" for form, each in found["forms"].items()]
    return lines + [f"warning: {line}" for line in [*found["warnings"], *found["notes"]]]


def submission_lines(results: str, data: str, ratios: Collection[float | str] | None) -> list[str]:
    """The validation F1 for the data of this name, what the cutoffs came to, and the files to submit."""
    metrics = load_record(f"{results}_metrics.json")
    unseen = "" if metrics["oof_f1_unseen"] is None else f" ({metrics['oof_f1_unseen']:.4f} on unseen pairs)"
    columns = "1 column" if metrics["columns"] == 1 else f"{metrics['columns']} columns"
    lines = [f"Validation F1 {metrics['oof_f1']:.4f}{unseen}, from {columns}, for {data}."]
    if metrics.get("held_out") == "works":
        lines.append("It holds out whole works, each with all the links that it accounts for.")
    if ratios and "threshold" in ratios:
        cut = load_record(f"{results}_threshold.json")
        lines.append(
            f"The threshold {cut['threshold']:.4f} labels {cut['ratio']:.4f} of the test rows, and "
            f"{cut['validation_share']:.4f} of the validation pairs: a drift of {cut['drift']:+.4f}."
        )
    lines += [f"warning: {line}" for line in metrics.get("warnings", [])]
    return lines + _cutoff_lines(results, ratios)


def submission_path(results: str, ratio: float | str) -> str:
    """The file of one of `ratios`."""
    return f"{results}_{ratio}.csv" if isinstance(ratio, str) else f"{results}_r{ratio:.6f}.csv"


def _cutoff_lines(results: str, ratios: Collection[float | str] | None) -> list[str]:
    def whole_path(ratio: float | str) -> Path:
        return Path(submission_path(results, ratio)).absolute()

    share = load_record(f"{results}_auto.json")["ratio"]
    lines = [f"Estimated share of links among the test rows: {share:.4f}"]
    if share < HALF - NEAR:
        lines.append("Half of the validation pairs are links, so expect a lower F1 on these rows.")
    if ratios is None and abs(share - HALF) <= NEAR:
        ratios = [HALF]
    elif ratios is None:
        ratios = ["auto"]
        lines.append(
            "That is far from a half, so the submission labels the estimated share. If you know that half of the rows "
            f"are links, take {whole_path(HALF).name} beside it."
        )
    elif "auto" not in ratios:
        shares = [ratio for ratio in ratios if not isinstance(ratio, str)]
        if shares and abs((nearest := min(shares, key=lambda ratio: abs(ratio - share))) - share) > NEAR:
            lines.append(
                f"warning: the ratio {nearest:g} is far from that estimate. Unless you know the share, take "
                f"{whole_path('auto').name}, or set `ratios: null`."
            )
    return lines + [f"Submission: {path}" for path in dict.fromkeys(map(whole_path, ratios))]


def _figures(found: dict[str, Any]) -> str:
    k = found["k"]
    return f"recall@{k} {found['recall']:.4f}, NDCG@{k} {found['ndcg']:.4f}, on {found['authors']:,} authors."


def _kind(figures: dict[str, Any]) -> str:
    return f"Backtest after {figures['known_until']}:" if figures.get("held_out") == "future" else "Held-out"
