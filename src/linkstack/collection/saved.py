"""A question as a collection keeps it, with what its files held when they were last read."""

import json
import os
from pathlib import Path
from typing import Self

import xxhash
from pydantic import BaseModel, Field, InstanceOf

from linkstack.bibliography.reading import Reading
from linkstack.bibliography.works import Work
from linkstack.collection.database import work_as_json
from linkstack.core.errors import InputError
from linkstack.manuscripts.manuscript import Manuscript
from linkstack.papers.recommend.query import Query, task_of
from linkstack.papers.recommend.settings import Filters

NAMED = "saved "  # starts the key of a query that has a name


class Place(BaseModel):
    """Where a user's file was, and where the collection was then, since either may move or be copied."""

    file: Path
    collection: Path
    inode: int = 0  # of the collection's folder, which a new name keeps and a copy does not

    @classmethod
    def of(cls, file: Path, collection: Path) -> Self:
        """As they are now."""
        return cls(file=file.resolve(), collection=collection.resolve(), inode=collection.stat().st_ino)

    def seen_from(self, collection: Path) -> Path | None:
        """The file, if it still exists. A copy of a collection has no claim on the files of its original."""
        collection = collection.resolve()
        taken_along = (collection / os.path.relpath(self.file, self.collection)).resolve()
        if taken_along != self.file and taken_along.is_file():
            return taken_along
        is_a_copy = collection != self.collection and collection.stat().st_ino != self.inode
        return self.file if self.file.is_file() and not is_a_copy else None


class Library(BaseModel):
    """A user's file of papers, with its entries as they were last read."""

    place: Place
    entries: list[Work]

    @classmethod
    def read(cls, path: Path, collection: Path) -> Self:
        """In any format that an import reads."""
        if not (entries := list(Reading().works([path]))):
            raise InputError(f"{path} holds no entry with a title or a DOI")
        return cls(place=Place.of(path, collection), entries=entries)

    def as_it_is_now(self, collection: Path) -> Self:
        """Read again, if its file is still there."""
        path = self.place.seen_from(collection)
        return self.read(path, collection) if path else self


class Draft(BaseModel):
    """A manuscript. Its body is never stored, since a collection may be sent to others."""

    place: Place
    bibliography: Place | None = None  # if the user named one beside it
    parts: list[Place] = []  # every file that was read
    title: str = ""
    abstract: str = ""
    cited: list[Work] = []
    keys: list[str] = []  # all that it uses, or that its bibliography has
    manuscript: InstanceOf[Manuscript] | None = Field(default=None, exclude=True)

    @classmethod
    def read(cls, path: Path, bibliography: Path | None, collection: Path) -> Self:
        """With all the files that it names."""
        from linkstack.manuscripts.reading import read_manuscript

        manuscript = read_manuscript(path, bibliography)
        return cls(
            place=Place.of(path, collection),
            bibliography=Place.of(bibliography, collection) if bibliography else None,
            parts=[Place.of(file, collection) for file in manuscript.files],
            title=manuscript.title,
            abstract=manuscript.abstract,
            cited=[manuscript.entries[key] for key in manuscript.cited_keys if key in manuscript.entries],
            keys=sorted({*manuscript.cited_keys, *manuscript.entries}),
            manuscript=manuscript,
        )

    def as_it_is_now(self, collection: Path) -> Self:
        """Read again, if its main file is still there."""
        path, bibliography = (
            place.seen_from(collection) if place else None for place in (self.place, self.bibliography)
        )
        return self.read(path, bibliography, collection) if path else self


class SavedQuery(BaseModel):
    """A query and its filters, with the files that give its references and the papers to leave out."""

    query: Query
    filters: Filters
    library: Library | None = None
    draft: Draft | None = None
    exclude: list[Library] = []
    like: list[Work] = []
    unlike: list[Work] = []
    name: str = ""  # if the user gave it one

    @classmethod
    def asking(
        cls,
        authors: list[str],
        library: Library | None,
        like: list[Work],
        draft: Draft | None = None,
        title: str = "",
        abstract: str = "",
    ) -> Self:
        """Beside a person or their papers, `like` steers the list. Alone, it is the list's topic."""
        if like and not (authors or library or draft):
            query = Query(only_similar=True)
            like = [*like, Work(title=title or abstract, abstract=title and abstract)] if title or abstract else like
        else:
            task = "drafts" if draft else task_of(authors, title, abstract, bool(library))
            query = Query(task=task, authors=authors, title=title, abstract=abstract)
        return cls(query=query, filters=Filters(), library=library, draft=draft, like=like)

    @property
    def files(self) -> list[Place]:
        """Those that it reads."""
        return [*self._given, *(self.draft.parts if self.draft else [])]

    @property
    def _given(self) -> list[Place]:
        return [each.place for each in (self.library, self.draft, *self.exclude) if each]

    @property
    def key(self) -> str:
        """The same command line gives the same key, whatever its files hold by then."""
        if self.name:
            return key_of(self.name)
        paths = [os.path.relpath(place.file, place.collection) for place in self._given]
        parts = self.query.model_dump(exclude_defaults=True), self.filters.model_dump(exclude_defaults=True), paths
        marked = [list(map(work_as_json, works)) for works in (self.like, self.unlike)]
        return xxhash.xxh3_64_hexdigest(json.dumps([*parts, bool(self.library), marked]).encode())

    def asks_the_same_as(self, other: Self) -> bool:
        """Whatever their names and filters."""
        return len({each.model_copy(update={"name": "", "filters": Filters()}).key for each in (self, other)}) == 1

    def with_filters(self, **changes: object) -> Self:
        """The same question."""
        return self.model_copy(update={"filters": Filters.model_validate(self.filters.model_dump() | changes)})

    def as_it_is_now(self, collection: Path) -> Self:
        """With its files read again."""
        library, draft = (each and each.as_it_is_now(collection) for each in (self.library, self.draft))
        exclude = [each.as_it_is_now(collection) for each in self.exclude]
        return self.model_copy(update={"library": library, "draft": draft, "exclude": exclude})


def key_of(name: str) -> str:
    """That of the query which has this name."""
    return f"{NAMED}{name}"
