"""A collection's note on its trained models, as format 3 and earlier wrote it."""

from typing import Any

RETUNED = ("epochs", "width", "item_width")  # of the network, which preset full has changed since


def upgraded_note(record: dict[str, Any]) -> dict[str, Any]:
    """Without the settings that an upgrade alone changes, so that the models still count as current."""
    for key in RETUNED:
        record.get("made_with", {}).get("settings", {}).get("stacker neural", {}).pop(key, None)
    return record
