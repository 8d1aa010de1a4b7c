"""The comparison as a table: every number in a CSV, and a short form for people, in Markdown and LaTeX."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pylatexenc.latexencode import unicode_to_latex

from linkstack.evaluation.compare.figures import Figure
from linkstack.evaluation.compare.settings import STACK
from linkstack.evaluation.compare.statistics import summarise

Records = Mapping[str, Mapping[str, Sequence[Mapping[str, Any]]]]  # by task and model, one for each seed
BEST, SMALLEST_P = "best", 0.001
MEANS = {"coverage": "{:.1%}", "popularity": "{:,.1f}", "seconds": "{:,.1f}"}


def long_table(records: Records, seeds: Sequence[int]) -> pd.DataFrame:
    """A row for each task, metric and model."""
    parts = []
    for task, models in records.items():
        about = pd.DataFrame.from_dict({name: _about(name, each) for name, each in models.items()}, orient="index")
        for metric in next(iter(models.values()))[0]["figures"]:
            figures = {name: [Figure(**one["figures"][metric]) for one in each] for name, each in models.items()}
            by_seed = pd.DataFrame(
                [[figure.value for figure in each] for each in figures.values()],
                list(figures),
                [f"seed{seed}" for seed in seeds],
            )
            part = summarise(figures).join(about[["seconds"]]).join(by_seed).join(about.drop(columns="seconds"))
            parts.append(pd.concat({(task, metric): part}, names=["task", "metric", "model"]))
    return pd.concat(parts).reset_index()


def _about(name: str, records: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    tuning = records[0]["tuning"]
    without_trials = "preset" if name == STACK else "untuned" if tuning["settings"] else "no settings"
    return {
        **{key: np.array([one.get(key) for one in records], float).mean() for key in MEANS},
        "tuning": "tuned" if tuning["trials"] else without_trials,
        "trials": tuning["trials"],
        "tuning_seconds": tuning["seconds"],
        "chosen": ", ".join(f"{key}: {json.dumps(value)}" for key, value in tuning["chosen"].items()),
        "settings": json.dumps(tuning["settings"]),
    }


def short_table(table: pd.DataFrame) -> pd.DataFrame:
    """A row of text for each model. Each task has its metrics, the p-value of the first, and what they cost."""
    models = table.drop_duplicates("model").set_index("model")
    columns = [models["trials"].astype(str).where(models["trials"] > 0, models["tuning"])]
    for task, rows in table.set_index("model").groupby("task", sort=False):
        metrics = dict(list(rows.groupby("metric", sort=False)))
        first = next(iter(metrics.values()))
        columns += [found.apply(_with_margin, axis=1).rename(metric) for metric, found in metrics.items()]
        p_values = first["p"].map(lambda p: "" if np.isnan(p) else f"<{SMALLEST_P}" if p < SMALLEST_P else f"{p:.3f}")
        p_values[first["mean"].idxmax()] = BEST
        columns.insert(len(columns) - len(metrics) + 1, p_values.rename("p"))
        shown = MEANS if task == "lists" else ["seconds"]
        columns += [first[key].map(MEANS[key].format, na_action="ignore") for key in shown]
    return pd.concat(columns, axis=1).fillna("").reset_index()


def chosen_table(table: pd.DataFrame) -> pd.DataFrame:
    """The settings that tuning chose, with a row for each tuned model and task."""
    rows = table[table["trials"] > 0].drop_duplicates(["model", "task"])
    rows = rows.iloc[np.argsort(pd.factorize(rows["model"])[0], kind="stable")]
    return rows[["model", "task", "chosen"]].rename(columns={"chosen": "chosen settings"})


def caption(table: pd.DataFrame, splits: str, has_one_kind: bool = False) -> str:
    """What the short table's numbers are. `splits` says what they are measured on."""
    units, listed = ("nodes", "nodes") if has_one_kind else ("authors", "papers")
    sentences = [
        f"{splits}, ± the half-width of a 95% interval over {units}.",
        "Each p is from a paired t-test of the metric before it against the best model, with Holm's correction for all "
        "pairs of models.",
        "Trials are the settings that were tried, on links that no figure here is measured on."
        if table["trials"].any()
        else "All models are untuned, so a gap between two may be one of settings alone.",
        "Seconds are for one seed's training and scoring, without tuning.",
    ]
    if (table["task"] == "lists").any():
        sentences.append(
            f"Coverage is the share of {listed} that are in any list, and popularity their mean number of links."
        )
    return " ".join(sentences)


def as_markdown(short: pd.DataFrame, note: str, chosen: pd.DataFrame) -> str:
    """The short table, its caption and the chosen settings, aligned so that they read well in a terminal too."""
    alignments = ["left", *["right"] * (short.shape[1] - 1)]
    parts = [short.to_markdown(index=False, disable_numparse=True, colalign=alignments), note]
    return "\n\n".join([*parts, chosen.to_markdown(index=False)] if len(chosen) else parts) + "\n"


def as_latex(short: pd.DataFrame, note: str, chosen: pd.DataFrame) -> str:
    """The same as floats for the package booktabs."""
    figures = _float(short, note, "l" + "r" * (short.shape[1] - 1))
    settings = _float(chosen, "The settings that tuning chose.", r"llp{0.6\linewidth}")
    return f"{figures}\n{settings}" if len(chosen) else figures


def _float(table: pd.DataFrame, note: str, alignments: str) -> str:
    head, *body = (" & ".join(map(unicode_to_latex, row)) + r" \\" for row in [table.columns, *table.to_numpy()])
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{unicode_to_latex(note)}}}"]
    lines += [rf"\begin{{tabular}}{{{alignments}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""])


def _with_margin(row: pd.Series) -> str:
    margin = row["high"] - row["mean"]
    return f"{row['mean']:.4f}" + ("" if np.isnan(margin) else f" ± {margin:.4f}")
