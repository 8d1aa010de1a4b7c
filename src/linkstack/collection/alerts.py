"""The papers that have arrived in a collection and made a saved question's list. Each is reported once."""

import sqlite3
from datetime import UTC, datetime
from pathlib import Path

from linkstack.bibliography.cleaning import squashed
from linkstack.bibliography.digest import Alert, as_digest_page, as_feed
from linkstack.bibliography.evidence import TELLING_TITLE
from linkstack.bibliography.lists import Entry
from linkstack.collection.database import fact, work_as_json, work_from_json
from linkstack.core.store.files import atomic_write

PAGE, FEED = "digest.html", "digest.atom"
MOST_SHOWN = 200


def note_alerts(connection: sqlite3.Connection, name: str, entries: list[Entry]) -> list[Entry]:
    """Return those that this question has not been told of, even as a preprint or under another id."""
    now, unheard = datetime.now(UTC).isoformat(timespec="seconds"), []
    for entry in entries:
        title = squashed(entry.work.title)
        row = name, title if len(title) >= TELLING_TITLE else entry.paper, work_as_json(entry.work), entry.reason, now
        if connection.execute("INSERT OR IGNORE INTO alerts VALUES (?, ?, ?, ?, ?)", row).rowcount:
            unheard.append(entry)
    return unheard


def write_digest(connection: sqlite3.Connection, folder: Path) -> None:
    """The latest alerts, as a page and as a feed. A file that has them already is left as it is."""
    latest = "SELECT name, work, reason, time FROM alerts ORDER BY time DESC, rowid LIMIT ?"
    rows = connection.execute(latest, [MOST_SHOWN])
    alerts = [Alert(name, Entry(work_from_json(work), 0, reason), time) for name, work, reason, time in rows]
    title, origin = f"New papers in “{folder.resolve().name}”", fact(connection, "origin") or ""
    for name, text in ((PAGE, as_digest_page(title, alerts)), (FEED, as_feed(title, origin, alerts))):
        if not (folder / name).is_file() or (folder / name).read_bytes() != text.encode():
            with atomic_write(folder / name) as file:
                file.write(text.encode())
