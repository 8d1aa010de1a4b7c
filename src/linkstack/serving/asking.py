"""From the page's form to a question. Nothing in it is taken as the path of a file."""

from pathlib import Path
from tempfile import TemporaryDirectory

import xxhash
from werkzeug.datastructures import FileStorage

from linkstack.bibliography.catalogue import Catalogue
from linkstack.bibliography.cleaning import doi_in, one_line
from linkstack.bibliography.formats.files import LONGEST_TEXT
from linkstack.bibliography.works import Work
from linkstack.collection.history import is_related
from linkstack.collection.saved import Library, Place, SavedQuery
from linkstack.core.errors import InputError
from linkstack.core.store.transactions import STATE
from linkstack.manuscripts.reading import READERS

MOST_PAPERS = 1000


def question_of(catalogue: Catalogue, words: str, author: str, papers: str, upload: FileStorage | None) -> SavedQuery:
    """As `--like`, `--author` and `--library` would ask."""
    words, author, lines = one_line(words), one_line(author), list(filter(None, map(one_line, papers.splitlines())))
    if not (words or author or lines or upload):
        raise InputError("give some words, an author, a few papers or a library file")
    if len(words) > LONGEST_TEXT or len(author) > 500 or len(lines) > MOST_PAPERS:
        raise InputError(
            f"a question may have one author, {LONGEST_TEXT:,} characters of words and {MOST_PAPERS:,} papers"
        )
    return SavedQuery.asking(
        authors=[catalogue.author_id(author)] if author else [],
        library=_library(upload, catalogue.folder) if upload else None,
        like=[*([Work(title=words)] if words else []), *_papers(lines, catalogue)],
    )


def with_later_upload(saved: SavedQuery, new: Library | None) -> SavedQuery:
    """The question with `new` in place of its upload, if that has the same name and most of its entries."""
    old = saved.library
    if not (old and new and STATE in old.place.file.parts and old.place.file.name == new.place.file.name):
        return saved
    before, now = ([entry.doi or entry.title for entry in each.entries] for each in (old, new))
    return saved.model_copy(update={"library": new}) if is_related(before, set(now)) else saved


def _papers(lines: list[str], catalogue: Catalogue) -> list[Work]:
    """A line is an id, a title, or any text with DOIs in it."""
    works = []
    for line in lines:
        for given in [line] if catalogue.paper_id(line) else [*filter(None, map(doi_in, line.split()))] or [line]:
            paper = catalogue.paper_id(given) or catalogue.known_ids([Work(title=given)])[0] or catalogue.called(given)
            if not paper:
                raise InputError(f"the collection has no paper “{given}”. Its title or abstract can serve as words.")
            works.append(catalogue.work(paper))
    return works


def _library(upload: FileStorage, folder: Path) -> Library:
    """Only its entries are kept. Its place holds no file, and tells it from another of the same name."""
    name, content = one_line(upload.filename or "").rpartition("/")[2][-60:].lstrip(".") or "library", upload.read()
    if Path(name).suffix.lower() in READERS:
        raise InputError(f"“{name}” is a manuscript. Check it with `linkstack suggest --draft`.")
    with TemporaryDirectory() as scratch:
        (path := Path(scratch, name)).write_bytes(content)
        try:
            entries = Library.read(path, folder).entries
        except InputError as error:
            raise InputError(str(error).replace(str(path), f"“{name}”")) from None
    return Library(place=Place.of(folder / STATE / xxhash.xxh3_64_hexdigest(content) / name, folder), entries=entries)
