"""The files outside a collection that its saved queries read or write. It reaches only those that this user named."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from linkstack.common.store.files import checksum, relative_path
from linkstack.common.store.signatures import signature
from linkstack.common.store.transactions import LOCK

Use = Literal["read", "write"]


class Place(BaseModel):
    """Where a user's file was, and where the collection was then, since either may move or be copied."""

    file: Path
    collection: Path
    original: str = ""  # the collection's `identity_of`
    folder: int = 0  # the inode of the file's folder, which a move on one disk keeps
    checksum: str = ""  # of the file
    signature: str = ""  # of all the rest, and of its use

    @classmethod
    def of(cls, file: Path, collection: Path, use: Use = "read") -> Self:
        """As they are now. Call it only for a file that the user has named, now or earlier."""
        file = file.resolve()
        place = cls(
            file=file,
            collection=collection.resolve(),
            original=identity_of(collection),
            folder=file.parent.stat().st_ino if file.parent.exists() else 0,
            checksum=checksum(file) if file.is_file() else "",
        )
        return place.model_copy(update={"signature": place._signed(use)})

    def seen_from(self, collection: Path, use: Use = "read") -> Path | None:
        """The file, if it can be found. A copy of a collection has no claim on the files of its original."""
        if self.signature != self._signed(use):
            return None
        collection, is_the_original = collection.resolve(), identity_of(collection) == self.original
        beside = (collection / relative_path(self.file, self.collection)).resolve()
        if is_the_original and beside.is_file() and beside.parent.stat().st_ino == self.folder:  # they moved together
            return beside
        # A move to another disk cannot be told from a copy, which may read the user's files but not write over them.
        may_have_moved = use == "read" and not self.collection.exists()
        if self.file.is_file() and (is_the_original or collection == self.collection or may_have_moved):
            return self.file
        # Any other file of that name is someone's own, unless it holds just what ours did.
        return beside if beside != self.file and beside.is_file() and checksum(beside) == self.checksum else None

    def _signed(self, use: Use) -> str:
        return signature(use, self.model_dump(exclude={"signature"}))


def identity_of(collection: Path) -> str:
    """A new name keeps it, and no copy has it: the lock is made once, and a file's time of change cannot be set."""
    if not (collection / LOCK).exists():
        return "unlocked"
    found = (collection / LOCK).stat()
    return f"{found.st_ino} {found.st_ctime_ns}"
