"""The preset that the target `tune` writes, and what it says of it."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

import yaml

from linkstack.common.store.files import FilePath, atomic_write, load_record
from linkstack.common.wording import counted
from linkstack.scoring.measures import title_of
from linkstack.workflow.finished import dotted


def write_preset(path: FilePath, found: Mapping[str, Any], extends: str) -> None:
    """The run's preset, with the stackers' settings that `StackTuner.tune` chose."""
    settings = {"extends": extends, **({"tuned": True} if found["accepted"] else {}), **found["settings"]}
    with atomic_write(path) as file:
        file.write(b"# The target `tune` wrote this preset, and replaces it when it runs again. Edit a copy.\n")
        file.write(yaml.safe_dump(settings, sort_keys=False, allow_unicode=True).encode())


def tuning_lines(results: str, options: Sequence[str], config: Sequence[str]) -> list[str]:
    """What was found, and the command that uses it. `options` and `config` are those of this run's command."""
    found = load_record(f"{results}_tuning.json")
    trials, metric = found["trials"], title_of(found["metric"])
    if not trials:
        advice = "Raise tune.minutes, unless the log of the job tune_stacker shows that the trials failed."
        advice += " A trial takes nearly as long as the job out_of_fold."
        return [f"No trial could finish, so the settings stay as they are. {advice}"]
    lines = [
        f"Searched the stacker's settings by {metric}: {counted(len(trials), 'trial')} in {found['seconds']:.0f} s."
    ]
    if "set_aside" not in found:
        return [*lines, "None beat the run's own settings, so keep those."]
    aside = found["set_aside"]
    lines.append(
        f"On the {found['pairs_set_aside']:,} pairs of a fold that the search never saw, the best has {metric} "
        f"{aside['second']:.4f}, and the run's own settings {aside['first']:.4f}: "
        f"{aside['second'] - aside['first']:+.4f} (95% interval {aside['low']:+.4f} to {aside['high']:+.4f})."
    )
    if not found["accepted"]:
        return [*lines, "That is no clear gain, or it does not hold on all the folds. Keep the run's own settings."]
    own = dotted(found["own"])
    lines += [
        f"  {key}: {own[key]} -> {value}"
        for key, value in dotted(found["settings"]).items()
        if value != own.get(key, value)
    ]
    words = [*(word for word in config if not word.startswith(("preset=", "tune="))), f"preset={results}_tuned.yaml"]
    command = shlex.join(["linkstack", "run", "submission", *options, "--config", *words])
    return [*lines, "To use these settings, on the embeddings and columns that are cached:", f"  {command}"]
