"""`linkstack queries` and `linkstack forget`: see what a collection keeps of its user, and erase it."""

from pathlib import Path

from linkstack.common.errors import InputError
from linkstack.common.store.transactions import is_read_only
from linkstack.common.wording import counted
from linkstack.library.catalogue import Catalogue
from linkstack.library.cleaning import one_line
from linkstack.library.collection.database import DATABASE, DamagedError
from linkstack.library.collection.history import History
from linkstack.library.collection.marks import mark_counts
from linkstack.library.collection.opening import database, require_queries
from linkstack.library.collection.outputs import Outputs
from linkstack.library.collection.reading_lists import heading
from linkstack.library.review.tallies import tallies
from linkstack.migrations.format2_collection import adopt_earlier_state


def list_queries(folder: Path) -> None:
    """Print each saved query, with its marks and its files."""
    adopt_earlier_state(folder, Path())
    if folder.is_dir() and not (folder / DATABASE).exists():
        print(f"{folder} has no saved query.")
        return
    require_queries(folder)
    with database(folder) as connection:
        catalogue, history, lines = Catalogue(folder), History(connection, folder), []
        for name in history.names():
            lines.append(name)
            try:
                saved = history.named(name)
                counts = tallies("It", history.marks(saved), catalogue)
            except DamagedError as error:
                lines.append(f"  {error}")
                continue
            lines.append(f"  {heading(saved, catalogue)}")
            lines += [f"  {line}" for line in counts]
            for place in saved.files if not (saved.library and saved.library.is_an_upload) else ():
                lines.append(f"  Reads {path}" if (path := place.seen_from(folder)) else f"  Cannot find {place.file}")
            lines += [f"  Writes {output.path}" for output in Outputs(connection, folder).of(saved.key) if output.path]
    shown = [line[: len(line) - len(line.lstrip(" "))] + one_line(line) for line in lines]
    print(*shown or [f"{folder} has no saved query."], sep="\n")


def forget(folder: Path, names: list[str]) -> None:
    """Erase saved queries. If one of the names is unknown, none is erased."""
    require_queries(folder)
    if is_read_only(folder):
        raise InputError(f"{folder} is read-only")
    with database(folder) as connection:
        history = History(connection, folder)
        for name in names:
            history.require(name)
        for name in dict.fromkeys(names):
            count = mark_counts(connection, name).total()
            left = history.forget(name)
            print(f"Forgot {one_line(name)}, with {counted(count, 'mark')}.", *left, sep="\n")
