"""`linkstack runs`: list a working folder's runs, or compare two."""

import json
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from linkstack.common.errors import InputError
from linkstack.common.machine import require_full_install
from linkstack.common.settings import ONE_KIND
from linkstack.common.wording import counted
from linkstack.evaluation.paired import Difference, SharedPairs, shared_pairs, sign_of
from linkstack.library.cleaning import one_line
from linkstack.scoring.measures import checked_metric, title_of
from linkstack.workflow.finished import FinishedRun, differing_keys, finished_runs, one_called
from linkstack.workflow.messages import is_flattered

JUDGES = {"holdouts": "held-out pairs", "validation": "pairs of your validation file", "test": "labelled test rows"}
NOT_SHARED = {
    "holdouts": "They share no holdout, as happens with another seed, section `split` or training file.",
    "validation": "They differ in their validation file, or in the training links that it leaves out.",
    "test": "They do not have the same labelled test file.",
}
TUNED = "was tuned. If that was on its own holdouts, its figures on them may be a little high."
SIGNIFICANT = 0.05


def runs(labels: list[str], folder: Path, metric: str | None) -> None:
    """With no `labels`, list the runs. With two, compare them."""
    require_full_install("`linkstack runs`")
    if not (found := {run.label: run for run in finished_runs(folder)}):
        raise InputError(f"{folder.absolute()} has no run with metrics. The target `submission` writes them.")
    if len(labels) not in (0, 2):
        raise InputError("name two runs to compare them, or none to list them all")
    chosen = [found[one_called(label, found)] for label in labels] or list(found.values())
    try:
        metric = checked_metric(metric or chosen[0 if labels else -1].metrics["metric"])
    except ValueError as error:
        raise InputError(f"--metric: {error}") from None
    lines = _comparison(chosen[0], chosen[1], metric) if labels else _listing(chosen, metric)
    for run in chosen:
        lines += [f"{run.label} {TUNED}"] * bool(run.settings.get("tuned"))
        if is_flattered(run.metrics["warnings"]):
            lines.append(f"warning: the held-out figures of {run.label} are too high. Its metrics say why.")
    print("\n".join(lines))


def _listing(runs: list[FinishedRun], metric: str) -> list[str]:
    names, rows = list(dict.fromkeys([metric, "f1", "auc"])), []
    for run in runs:
        metrics = run.metrics
        row = {"run": one_line(run.label), "finished": f"{datetime.fromtimestamp(run.written):%Y-%m-%d %H:%M}"}
        row |= {"pairs": f"{metrics['validation_pairs_unseen']:,}", "columns": f"{metrics['columns']:,}"}
        figures = {f"held-out {title_of(name)}": metrics.get(f"oof_{name}_unseen") for name in names}
        for part in ("expected", "validation", "test"):
            figures[f"{part} {title_of(metric)}"] = metrics.get(part, {}).get(metric)
        row |= {name: "" if value is None else f"{value:.4f}" for name, value in figures.items()}
        if metrics.get("expected", {}).get("doubt") and row[expected := f"expected {title_of(metric)}"]:
            row[expected] += " (in doubt)"
        rows.append(row)
    filled = [{name: row[name] for name in row if any(other[name] for other in rows)} for row in rows]
    advice = "Runs may have held out different pairs. `linkstack runs FIRST SECOND` compares two on those they share."
    table = _table(filled, "keys")
    return [table, *(["", *_settings(runs), "", advice] if len(runs) > 1 else [])]


def _settings(runs: list[FinishedRun]) -> list[str]:
    """Those that differ: under each key, its values, and the runs that have each."""
    settings = [run.settings | {"dataset": run.metrics.get("dataset")} for run in runs]
    rows = []
    for key in (key for key in differing_keys(settings) if key != "preset"):
        having: dict[str, list[str]] = {}
        for run, own in zip(runs, settings, strict=True):
            if any(other.partition(".")[0] == key.partition(".")[0] for other in own):
                having.setdefault(_shown(own, key), []).append(run.label)
        rows += [
            [one_line(key) * (not place), one_line(value), one_line(", ".join(labels))]
            for place, (value, labels) in enumerate(having.items())
        ]
    if not rows:
        return ["Their settings are the same."]
    return [_table(rows, ["setting", "value", "runs"], maxcolwidths=[None, 50, 50])]


def _shown(settings: Mapping[str, Any], key: str) -> str:
    return json.dumps(settings[key], ensure_ascii=False).replace('"', "") if key in settings else "not set"


def _comparison(first: FinishedRun, second: FinishedRun, metric: str) -> list[str]:
    shared = shared_pairs(first.results, second.results, first.settings.get("graph") in ONE_KIND)
    unshared = [NOT_SHARED[judge] for judge, pairs in shared.items() if not pairs.lists[0]]
    if len(unshared) == len(shared):
        raise InputError(
            f"{first.label} and {second.label} were not judged on the same pairs, so they cannot be compared. "
            + " ".join(unshared)
        )
    lines = _settings([first, second])
    for judge, pairs in shared.items():
        if pairs.lists[0]:
            lines += ["", *_on_pairs(judge, pairs, metric, [one_line(first.label), one_line(second.label)])]
    return [*lines, *[""] * bool(unshared), *unshared]


def _on_pairs(judge: str, pairs: SharedPairs, metric: str, labels: list[str]) -> list[str]:
    (shared, *own), heading = pairs.lists, f"On the same {len(pairs.judged.labels):,} {JUDGES[judge]}"
    if max(own) > shared:
        heading += f", from the {counted(shared, 'holdout')} that they share of their {own[0]} and {own[1]}"
    if not pairs.judged.can_judge:
        return [f"{heading}, there is too little to judge by."]
    found = {name: Difference.of(name, pairs.judged, *pairs.scores) for name in dict.fromkeys([metric, "f1", "auc"])}
    rows = []
    for name, one in found.items():
        title = "best F1" if name == "f1" else title_of(name)
        rows.append([title, f"{one.first:.4f}", f"{one.second:.4f}", one.in_words(), f"{one.p:.2g}"])
    main = found[metric]
    better = labels[sign_of(metric) * (main.second - main.first) > 0]
    result = f"{better} is better" if main.p < SIGNIFICANT else "the difference may be chance"
    table = _table(rows, ["", *labels, "second minus first", "p"])
    return [f"{heading}:", table, f"By {title_of(metric)}, {result}."]


def _table(rows: list[Any], headers: str | list[str], **options: Any) -> str:
    from tabulate import tabulate  # which the light install lacks

    return tabulate(rows, headers, disable_numparse=True, **options)
