"""Open a collection's database: under its lock, in today's format, and only if its tables are its own."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from linkstack.common.errors import InputError
from linkstack.common.store.files import FORMAT, atomic_write
from linkstack.common.store.transactions import STATE, is_read_only, locked
from linkstack.library.collection.database import DATABASE, check_database_format, connected
from linkstack.library.tables import FILES, is_imported


@contextmanager
def database(folder: Path) -> Iterator[sqlite3.Connection]:
    """If the collection is read-only, changes go to a copy, and are forgotten."""
    path, is_kept = folder / DATABASE, not is_read_only(folder)
    with locked(folder), connected(":memory:") as copy:
        if is_kept or path.exists():
            with connected(path) as stored:
                if _is_imported(folder, stored):
                    require_inside(folder, (folder / name for name in FILES))
                if is_kept and check_database_format(path, stored) == FORMAT:
                    yield stored
                    return
                stored.backup(copy)
        if check_database_format(path, copy) < FORMAT:
            from linkstack.migrations.format3_collection import migrate  # most commands need not load what it does

            migrate(copy, folder)
        if not is_kept:
            yield copy
            return
        with atomic_write(path) as file:
            file.write(copy.serialize())
        with connected(path) as stored:
            yield stored


def takes_updates(folder: Path) -> bool:
    """Whether an import wrote this folder."""
    if not (folder / STATE).is_dir():
        return is_imported(folder)
    with database(folder) as connection:
        return _is_imported(folder, connection)


def require_queries(folder: Path) -> None:
    """Raise an `InputError` for a folder that has no database, so that none is made in it by mistake."""
    if not folder.is_dir():
        raise InputError(f"{folder} is no folder. Name the data folder first.")
    if not (folder / DATABASE).exists():
        raise InputError(f"{folder} has no saved query. Add --save NAME to `linkstack suggest`.")


def require_inside(folder: Path, paths: Iterable[Path]) -> None:
    """Raise an `InputError` if one of a collection's files is a link that leads out of it."""
    for path in paths:
        if not path.resolve().is_relative_to(folder.resolve()):
            raise InputError(
                f"{path} is a link to a file outside the collection, which linkstack will not follow. If it is yours, "
                "put a copy in the link's place."
            )


def _is_imported(folder: Path, connection: sqlite3.Connection) -> bool:
    return is_imported(folder) or bool(connection.execute("SELECT 1 FROM records").fetchone())
