"""What a run says before its first job and after its last."""

import csv
from collections.abc import Container
from pathlib import Path

from linkstack.core.files import load_record
from linkstack.core.plans import say
from linkstack.papers.plan import Plan

FEW_AUTHORS = 30


def announce(plan: Plan) -> None:
    if plan.is_demo:
        say(f"{plan.settings.data}/ holds no input files, so this run uses a small generated demo graph.")
        if others := sorted(path.name for path in Path(plan.settings.data).glob("[!.]*") if path.name != "README.md"):
            say(f"warning: not read: {', '.join(others)}. Give their names under `files` in config.yaml.")
    elif plan.missing_inputs:
        left_out = ", ".join(plan.blocks_left_out) or "none"
        say(f"{plan.folder} has no file of {' or '.join(plan.missing_inputs)}. Blocks left out: {left_out}.")
    if "auto" in plan.settings.ratios and plan.settings.ranks == "list":
        say("warning: with `ranks: list`, scores shift with the test list, so the ratio `auto` may be far off.")


def summarise(plan: Plan, rules: Container[str]) -> None:
    if "ablation" in rules:
        path = Path(f"{plan.results}_ablation.csv")
        with path.open(encoding="utf-8") as file:
            say("\nOut-of-fold F1", *(f"  {row['oof_f1']}  {row['step']}" for row in csv.DictReader(file)))
        say(f"Ablation: {path.absolute()}")
    if "report" in rules:
        say(f"\nReport: {Path(f'{plan.results}_report.html').absolute()}")
    if "recommend" in rules:
        found = load_record(f"{plan.results}_recommendations.json")
        if found["authors"]:
            k, authors = found["k"], found["authors"]
            say(f"\nHeld-out recall@{k} {found['recall']:.4f}, NDCG@{k} {found['ndcg']:.4f}, on {authors:,} authors.")
        if 0 < found["authors"] < FEW_AUTHORS:
            say("So few authors make these figures rough.")
        say(f"Reading lists: {Path(f'{plan.results}_recommendations.csv').absolute()}")
    if "submission" in rules:
        metrics = load_record(f"{plan.results}_metrics.json")
        unseen = "" if metrics["oof_f1_unseen"] is None else f" ({metrics['oof_f1_unseen']:.4f} on unseen pairs)"
        data = "the generated demo graph" if plan.is_demo else plan.name
        columns = "1 column" if metrics["columns"] == 1 else f"{metrics['columns']} columns"
        say(f"\nValidation F1 {metrics['oof_f1']:.4f}{unseen}, from {columns}, for {data}.")
        if "auto" in plan.settings.ratios:
            say(
                f"Estimated share of links among the test rows: {load_record(f'{plan.results}_auto.json')['ratio']:.4f}"
            )
        say(*(f"Submission: {Path(path).absolute()}" for path in plan.submissions))
