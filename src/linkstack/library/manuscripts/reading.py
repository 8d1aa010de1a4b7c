"""Read a manuscript by the format that its name shows, and then its bibliography."""

from collections.abc import Iterable
from pathlib import Path

from linkstack.common.errors import InputError
from linkstack.library.formats.bibtex import keyed_bibtex
from linkstack.library.formats.files import OtherFormatError
from linkstack.library.formats.objects import keyed_csl
from linkstack.library.manuscripts.latex import read_latex
from linkstack.library.manuscripts.manuscript import Manuscript, is_file
from linkstack.library.manuscripts.markdown import read_markdown
from linkstack.library.works import Work

READERS = {".tex": read_latex, **dict.fromkeys((".md", ".qmd", ".rmd", ".markdown"), read_markdown)}
BIBLIOGRAPHIES = {".bib": keyed_bibtex, ".bibtex": keyed_bibtex, ".json": keyed_csl}


def read_manuscript(path: Path, bibliography: Path | None = None) -> Manuscript:
    """`bibliography` is read beside those that it names itself."""
    if path.suffix.lower() not in READERS:
        raise InputError(
            f"{path} must end in .tex, .md, .qmd or .Rmd. Pandoc can make one of these from other formats."
        )
    for given in filter(None, [path, bibliography]):
        if not is_file(given):
            raise InputError(f"{given} is missing")
    manuscript = Manuscript(path)
    READERS[path.suffix.lower()](manuscript)
    if not (manuscript.title or manuscript.paragraphs):
        raise InputError(" ".join([f"{path} holds no text.", *manuscript.notes]))
    named = [manuscript.included(each.name, [each], at, ()) for each, at in manuscript.bibliographies.items()]
    for each in filter(None, [*named, bibliography]):
        manuscript.files.append(each)
        if bibliography and each != bibliography and each.suffix.lower() not in BIBLIOGRAPHIES:
            continue  # the user has given another in its place
        for key, work in _entries(each):
            manuscript.entries.setdefault(key, work)
    return manuscript


def _entries(path: Path) -> Iterable[tuple[str, Work]]:
    if path.suffix.lower() not in BIBLIOGRAPHIES:
        raise InputError(
            f"{path}: a bibliography must be BibTeX (.bib) or CSL JSON (.json). Give one as --library FILE."
        )
    try:
        return list(BIBLIOGRAPHIES[path.suffix.lower()](path))
    except OtherFormatError:  # a new draft's is empty
        return []
