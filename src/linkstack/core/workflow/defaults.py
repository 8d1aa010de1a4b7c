"""Snakemake's settings that right results depend on, whichever profile is in use."""

from typing import Any

# Without `code`, which goes by a script's date. Each rule has a hash of its code as a param instead.
TRIGGERS = {"mtime", "params", "input"}


def apply_defaults(settings: Any) -> list[str]:
    """Change Snakemake's DAG settings where the user has left them as they come. Return warnings about the others."""
    settings.force_incomplete = True  # the lock shows that the run which left them is over
    given = {trigger.name.lower(): trigger for trigger in settings.rerun_triggers}
    if all(len(given) == len(type(trigger).__members__) for trigger in given.values()):
        settings.rerun_triggers = frozenset(given[name] for name in TRIGGERS)
    lacking = " and ".join(sorted(TRIGGERS - given.keys()))
    advice = "so results may be stale after a change to the data, the config or the code"
    return [f"warning: `rerun-triggers` lacks {lacking}, {advice}."] * bool(lacking)
