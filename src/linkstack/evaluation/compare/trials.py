"""The trials of one model's search as they are cached, and the settings that they choose."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from linkstack.common.store.files import FilePath, load_record, save_record

TRIALS_PER_JOB = 10


class Result(NamedTuple):
    """A trial's figure at one task, and the settings behind it that replace the model's own."""

    value: float
    changes: dict[str, Any]


class Trial(NamedTuple):
    """One fit."""

    drawn: dict[str, Any] | None  # as Optuna has it. None for the model's own settings
    results: dict[str, Result]  # by task. Empty if the fit failed
    seconds: float


def save_trials(path: FilePath, trials: Sequence[Trial]) -> None:
    """Store the trials so far."""
    save_record(path, {"trials": [trial._asdict() for trial in trials]})


def load_trials(paths: Sequence[FilePath]) -> list[Trial]:
    """The trials in a rule's input, which is one file or none."""
    return [
        Trial(each["drawn"], {task: Result(*result) for task, result in each["results"].items()}, each["seconds"])
        for path in paths
        for each in load_record(path)["trials"]
    ]


def chosen(trials: Sequence[Trial], task: str) -> dict[str, Any]:
    """The changes of the first trial that is best at the task. With no trials there are none."""
    results = [trial.results[task] for trial in trials if trial.results]
    return max(results, key=lambda result: result.value).changes if results else {}


def earlier_budget(budget: int) -> int:
    """Where the job starts that ends at this many trials. Any larger budget shares the jobs up to there."""
    return (budget - 1) // TRIALS_PER_JOB * TRIALS_PER_JOB
