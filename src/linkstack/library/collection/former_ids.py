"""Keep the ids that updates have done away with, so that one which the user wrote down still leads to its heir."""

import sqlite3
from pathlib import Path

from linkstack.common.store.files import save_record
from linkstack.library.catalogue import FORMER_IDS
from linkstack.library.matching.succession import Succession


def note_former_ids(
    connection: sqlite3.Connection, succession: Succession, earlier: dict[str, dict[str, str]], staged: Path
) -> None:
    """Add the ids that this update does away with to the `earlier` ones, and change them among the arrivals."""
    former, follow = succession.vanished(), {"author": succession.authors, "paper": succession.papers}
    arrivals = connection.execute("SELECT paper, number FROM arrivals").fetchall()
    moved = [(former["paper"][paper], number) for paper, number in arrivals if former["paper"].get(paper)]
    connection.executemany("UPDATE arrivals SET paper = ? WHERE number = ?", moved)
    for side, ids in earlier.items():
        heirs = follow[side](ids.values())
        former[side] = {id: heirs.get(heir, "") for id, heir in ids.items()} | former[side]
    record = {
        side: {id: heir for id, heir in sorted(ids.items()) if heir and heir != id} for side, ids in former.items()
    }
    save_record(staged / FORMER_IDS, record, indent=None)
