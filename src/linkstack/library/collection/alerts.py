"""The papers that have arrived in a collection and made a saved query's list. Each is reported once."""

import html
import os
import sqlite3
from datetime import UTC, datetime
from pathlib import Path

import xxhash

from linkstack.common.store.files import atomic_write
from linkstack.library.cleaning import squashed
from linkstack.library.collection.database import fact, saved_queries, undamaged, work_as_json, work_from_json
from linkstack.library.lists import Entry
from linkstack.library.matching.evidence import TELLING_TITLE
from linkstack.library.page.digest import Alert, as_digest_page, as_feed

PAGE, FEED = "digest.html", "digest.atom"
MOST_SHOWN = 200


def note_alerts(connection: sqlite3.Connection, name: str, entries: list[Entry]) -> list[Entry]:
    """Return those that this query has not been told of, even as a preprint or under another id."""
    now, unheard = datetime.now(UTC).isoformat(timespec="seconds"), []
    for entry in entries:
        title = squashed(entry.work.title)
        row = name, title if len(title) >= TELLING_TITLE else entry.paper, work_as_json(entry.work), entry.reason, now
        if connection.execute("INSERT OR IGNORE INTO alerts VALUES (?, ?, ?, ?, ?)", row).rowcount:
            unheard.append(entry)
    return unheard


def write_digest(connection: sqlite3.Connection, folder: Path) -> list[Path]:
    """Keep the latest alerts as a page and a feed while any query is saved. Return the files that are the user's."""
    texts = digest_of(connection, folder)
    foreign = [path for path in texts if os.path.lexists(path) and not _is_as_written(path)]
    for path in texts.keys() - foreign:
        content = _sealed(texts[path].encode())
        if not saved_queries(connection):
            path.unlink(missing_ok=True)
        elif not path.exists() or path.read_bytes() != content:
            with atomic_write(path) as file:
                file.write(content)
    return foreign


def digest_of(connection: sqlite3.Connection, folder: Path) -> dict[Path, str]:
    """The text of each of its files."""
    latest = "SELECT name, work, reason, time FROM alerts ORDER BY time DESC, rowid LIMIT ?"
    with undamaged("an alert", "`linkstack forget` erases a query with its alerts."):
        rows = connection.execute(latest, [MOST_SHOWN])
        alerts = [Alert(name, Entry(work_from_json(work), 0, reason), time) for name, work, reason, time in rows]
    title, origin = f"New papers in “{folder.resolve().name}”", fact(connection, "origin") or ""
    return {folder / PAGE: as_digest_page(title, alerts), folder / FEED: as_feed(title, origin, alerts)}


def is_of_query(digest: Path, name: str) -> bool:
    """Whether a file has an alert for this query."""
    is_a_file = digest.is_file() and not digest.is_symlink()
    return is_a_file and f"For “{name}”" in html.unescape(digest.read_text("utf-8", "replace"))


def _sealed(content: bytes) -> bytes:
    """Its last line tells a digest of ours from an edited one, and from any other file of that name."""
    return content + f"\n<!-- linkstack {xxhash.xxh3_64_hexdigest(content)} -->".encode()


def _is_as_written(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    return (content := path.read_bytes()) == _sealed(content.rpartition(b"\n")[0])
