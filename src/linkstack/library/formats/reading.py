"""Read works from any files and folders, and keep an account of them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from linkstack.common.errors import InputError
from linkstack.common.store.files import checksum
from linkstack.common.store.transactions import steady
from linkstack.library.formats.checking import Check
from linkstack.library.formats.files import OtherFormatError
from linkstack.library.formats.readers import WHAT_TO_EXPORT, read_file
from linkstack.library.matching.row_numbers import issues_number_the_rows
from linkstack.library.tables import SOURCES, TABLES, is_imported, read_folder
from linkstack.library.works import Work

NOT_WORKS = ("manifest", "deleted_ids", "merged_ids")  # also in that snapshot


class Export(NamedTuple):
    """A file that was read, or a collection."""

    path: Path
    name: str  # which says nothing of the user's disk
    checksum: str
    records: list[Work]  # all, also those that are not `is_identifiable`


def is_identifiable(work: Work) -> bool:
    """Whether a record says enough to be a work."""
    return bool(work.ids or work.doi or work.title or (work.authors and work.date and work.venue))


@dataclass
class Reading:
    """Reads sources, and keeps an account of them."""

    keeps_labels: bool = False  # or else a screener's marks and notes would be stored with the records
    on_record: Callable[[Work], object] = lambda work: None  # as soon as it is read
    exports: list[Export] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # a sentence for each file
    doubts: list[str] = field(default_factory=list)  # and for each table that gave less than it may hold

    def works(self, sources: Iterable[Path]) -> Iterator[Work]:
        """The records of these files, and of the files in these folders that hold any."""
        for source in sources:
            if is_imported(source):
                with steady(source):
                    works = self._noted(source, source.resolve().name, read_folder(source))
                yield from works
            elif source.is_dir():
                yield from self._within(source)
            elif source.is_file():
                try:
                    yield from self._noted(source, source.name, read_file(source))
                except OtherFormatError as error:
                    raise OtherFormatError(f"{str(error).rstrip('.')}. {WHAT_TO_EXPORT}") from None
            else:
                raise InputError(f"{source} is missing")

    def _within(self, folder: Path) -> Iterator[Work]:
        for path in sorted(folder.rglob("*")):
            parts = path.relative_to(folder).parts
            if not path.is_file() or any(part.startswith(".") for part in parts):  # macOS leaves a hidden twin
                continue
            if path.name == SOURCES and is_imported(path.parent):
                continue
            try:
                if any(part.startswith(NOT_WORKS) for part in parts):
                    raise OtherFormatError(f"{path} is OpenAlex's bookkeeping, and holds no works")
                yield from self._noted(path, "/".join([folder.resolve().name, *parts]), read_file(path))
            except OtherFormatError as error:
                self.skipped.append(str(error))

    def _noted(self, path: Path, name: str, found: Iterable[Work]) -> list[Work]:
        check, records = Check(path), []
        for work in found:
            work.labels = work.labels if self.keeps_labels else None
            self.on_record(work)
            records.append(work)
        works = list(filter(is_identifiable, records))
        for work in works:
            check.add(work)
        self.doubts += check.finish()
        if issues_number_the_rows(works):
            self.doubts.append(f"{path} gives each record an issue of its own, like a row's number, so none was read.")
            for work in works:
                work.issue = ""
        files = [path / table for table in TABLES if (path / table).exists()] if path.is_dir() else [path]
        self.exports.append(Export(path, name, "".join(map(checksum, files)), records))
        return works
