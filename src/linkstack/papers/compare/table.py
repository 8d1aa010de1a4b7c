"""The comparison as a table: every number in a CSV, and a short form for people, in Markdown and LaTeX."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from linkstack.papers.compare.figures import Figure
from linkstack.papers.compare.statistics import summarise

Records = Mapping[str, Mapping[str, Sequence[Mapping[str, Any]]]]  # by task and model, one for each seed
BEST, SMALLEST_P = "best", 0.001
LATEX = str.maketrans({"_": r"\_", "%": r"\%", "±": r"$\pm$", "<": "$<$"})


def long_table(records: Records, seeds: Sequence[int]) -> pd.DataFrame:
    """A row for each task, metric and model."""
    parts = []
    for task, models in records.items():
        seconds = {name: np.array([one["seconds"] for one in each], float).mean() for name, each in models.items()}
        for metric in next(iter(models.values()))[0]["figures"]:
            figures = {name: [Figure(**one["figures"][metric]) for one in each] for name, each in models.items()}
            by_seed = pd.DataFrame(
                [[figure.value for figure in each] for each in figures.values()],
                list(figures),
                [f"seed{seed}" for seed in seeds],
            )
            part = summarise(figures).assign(seconds=pd.Series(seconds)).join(by_seed)
            parts.append(pd.concat({(task, metric): part}, names=["task", "metric", "model"]))
    return pd.concat(parts).reset_index()


def short_table(table: pd.DataFrame) -> pd.DataFrame:
    """A row of text for each model. Each task has its metrics, the p-value of the first, and the seconds."""
    columns = []
    for _, rows in table.set_index("model").groupby("task", sort=False):
        metrics = dict(list(rows.groupby("metric", sort=False)))
        first = next(iter(metrics.values()))
        columns += [found.apply(_with_margin, axis=1).rename(metric) for metric, found in metrics.items()]
        p_values = first["p"].map(lambda p: "" if np.isnan(p) else f"<{SMALLEST_P}" if p < SMALLEST_P else f"{p:.3f}")
        p_values[first["mean"].idxmax()] = BEST
        seconds = first["seconds"].map("{:,.1f}".format, na_action="ignore")
        columns.insert(len(columns) - len(metrics) + 1, p_values.rename("p"))
        columns.append(seconds.rename("seconds"))
    return pd.concat(columns, axis=1).fillna("").reset_index()


def caption(seeds: Sequence[int]) -> str:
    """What the short table's numbers are."""
    over = (
        f"Means over the splits of seeds {', '.join(map(str, seeds))}" if seeds[1:] else f"The split of seed {seeds[0]}"
    )
    return (
        f"{over}, ± the half-width of a 95% interval over authors. Each p is from a paired t-test of the metric before "
        "it against the best model, with Holm's correction for all pairs of models. "
        "Seconds are for one seed's training and scoring."
    )


def as_markdown(short: pd.DataFrame, note: str) -> str:
    """The short table and its caption, aligned so that it reads well in a terminal too."""
    alignments = ["left", *["right"] * (short.shape[1] - 1)]
    return f"{short.to_markdown(index=False, disable_numparse=True, colalign=alignments)}\n\n{note}\n"


def as_latex(short: pd.DataFrame, note: str) -> str:
    """The same as a float for the package booktabs."""
    head, *body = (" & ".join(row).translate(LATEX) + r" \\" for row in [short.columns, *short.to_numpy()])
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{note.translate(LATEX)}}}"]
    lines += [rf"\begin{{tabular}}{{l{'r' * (short.shape[1] - 1)}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""])


def _with_margin(row: pd.Series) -> str:
    margin = row["high"] - row["mean"]
    return f"{row['mean']:.4f}" + ("" if np.isnan(margin) else f" ± {margin:.4f}")
