"""The runs that a working folder remembers: each one's metrics, which also hold its settings."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from linkstack.common.errors import InputError
from linkstack.common.store.files import load_record
from linkstack.common.wording import abridged

METRICS = "_metrics.json"


class FinishedRun(NamedTuple):
    """A run that wrote its metrics."""

    name: str  # of its folders
    results: Path  # how the path of each of its results starts
    metrics: dict[str, Any]
    written: float  # as a timestamp

    @property
    def is_current(self) -> bool:
        """False once a later run has moved its results to `earlier/`."""
        return self.results.parents[1].name != "earlier" or self.name == "earlier"

    @property
    def label(self) -> str:
        """Such as shop/fast, shop/fast_seed7, or shop/fast_2026-03-14_093000 for one that was replaced."""
        return f"{self.name}/{self.results.name if self.is_current else self.results.parent.name}"

    @property
    def settings(self) -> dict[str, Any]:
        """By dotted keys, such as `lightgbm.final.trees`."""
        return dotted(self.metrics["settings"])


def finished_runs(folder: Path) -> list[FinishedRun]:
    """Those of the main job, oldest first. Metrics that cannot be read, or that hold no settings, are passed over."""
    runs, top = [], folder / "submissions"
    for path in [*top.glob(f"*/*{METRICS}"), *top.glob(f"*/earlier/*/*{METRICS}")]:
        with suppress(InputError):
            if "preset" in (metrics := load_record(path)).get("settings", {}) and "oof_auc" in metrics:
                results = path.with_name(path.name.removesuffix(METRICS))
                runs.append(FinishedRun(path.relative_to(top).parts[0], results, metrics, path.stat().st_mtime))
    return sorted(runs, key=lambda run: run.written)


def one_called(wanted: str, labels: Collection[str]) -> str:
    """The label that is `wanted`, or the only one that ends in it, as `shop/fast` does in `fast`."""
    found = [label for label in labels if wanted in (label, label.partition("/")[2])]
    if len(found) != 1:
        fault = "several runs are" if found else "no run is"
        raise InputError(f"{fault} called {wanted}. Choose among {abridged(found or list(labels), 20)}.")
    return found[0]


def dotted(settings: Mapping[str, Any], start: str = "") -> dict[str, Any]:
    """Nested sections as one flat dict. An empty one is None."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        if isinstance(value, Mapping):
            flat |= dotted(value, f"{start}{key}.") or {f"{start}{key}": None}
        else:
            flat[f"{start}{key}"] = value
    return flat


def differing_keys(settings: Sequence[Mapping[str, Any]]) -> list[str]:
    """The dotted keys whose values differ. A section that a run does not use, such as another stacker's, is no news."""
    sections = [{key.partition(".")[0] for key in own} for own in settings]

    def differs(key: str) -> bool:
        section, dot, _ = key.partition(".")
        values = [own.get(key) for own, used in zip(settings, sections, strict=True) if not dot or section in used]
        return any(value != values[0] for value in values)

    return list(filter(differs, dict.fromkeys(key for own in settings for key in own)))
