"""BibTeX, from reference managers, Scopus and Web of Science."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path

import bibtexparser
from bibtexparser.middlewares import RemoveEnclosingMiddleware
from bibtexparser.middlewares.names import split_multiple_persons_names
from bibtexparser.model import Entry, Field, ImplicitComment
from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

from linkstack.bibliography import lists
from linkstack.bibliography.catalogue import link_to
from linkstack.bibliography.citations import split_references
from linkstack.bibliography.cleaning import date_of, doi_in, first_page, is_retracted, plain, squashed
from linkstack.bibliography.formats.files import OtherFormatError, lines_of
from linkstack.bibliography.formats.tables import scopus_id
from linkstack.bibliography.names import parts_of, with_comma
from linkstack.bibliography.works import Person, Work
from linkstack.core.errors import InputError

# What Zotero writes for these signs, and pylatexenc would drop. It would also drop the text within the wrappers.
SIGNS = {
    "less": "<",
    "greater": ">",
    "bar": "|",
    "underscore": "_",
    "braceleft": "{",
    "braceright": "}",
    "asciicircum": "^",
}
WRAPPERS = re.compile(r"\\(?:text(?:tt|sf|up|normal|su(?:b|per)script)|mbox|href\{[^{}]*\})(?=\s*\{)")
WINDOWS_PATH = re.compile(r"\b[A-Z]:\\[A-Za-z]")
MACROS = get_default_latex_context_db()
MACROS.add_context_category("logos", [MacroTextSpec(name, name) for name in ("TeX", "LaTeX", "BibTeX")], prepend=True)
MACROS.add_context_category("signs", [MacroTextSpec(f"text{name}", sign) for name, sign in SIGNS.items()], prepend=True)
LATEX = LatexNodes2Text(MACROS)
ESCAPES = {char: rf"\{char}" for char in "%&$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\string^",
}
# BibTeX counts even an escaped brace, so one without its partner would end the field.
LONE_BRACES = {"{": r"\ensuremath{\lbrace}", "}": r"\ensuremath{\rbrace}"}
logging.getLogger("bibtexparser").setLevel(logging.ERROR)  # its warnings become our errors


def read_bibtex(path: Path) -> Iterator[Work]:
    """The entries of a .bib file. Two may have the same key, as they do in exports."""
    library = bibtexparser.parse_string("".join(lines_of(path)))
    entries = list(library.entries)
    for failed in library.failed_blocks:
        if isinstance(failed.ignore_error_block, Entry):  # a key or a field occurs twice
            entries += (
                RemoveEnclosingMiddleware().transform(bibtexparser.Library([_once(failed.ignore_error_block)])).entries
            )
        elif failed.ignore_error_block is None:
            cause = getattr(failed.error, "abort_reason", failed.error)
            raise InputError(f"{path}, line {(failed.start_line or 0) + 1}: this entry cannot be read: {cause}")
    if not entries:
        raise OtherFormatError(f"{path} holds no BibTeX entry")
    for comment in library.comments:
        if isinstance(comment, ImplicitComment) and (found := re.search(r"(?m)^[ \t]*@", comment.comment)):
            line = (comment.start_line or 0) + 1 + comment.comment.count("\n", 0, found.start())
            raise InputError(f"{path}, line {line}: an entry must start with its type and a brace, as in @article{{")
    for entry in sorted(entries, key=lambda entry: entry.start_line or 0):
        yield _work({field.key.casefold(): str(field.value) for field in entry.fields})


def as_bibtex(listed: Iterable[lists.Entry]) -> str:
    """An entry for each work, with its reason as a note. Accents and other scripts are left as UTF-8."""
    entries: dict[str, Entry] = {}
    for entry in listed:
        work = entry.work
        family = squashed(parts_of(work.authors[0].name)[0]) if work.authors else ""
        key = f"{re.sub('[^a-z]', '', family) or 'work'}{work.year or ''}"
        while key in entries:
            key += "a"
        names = (_escaped(with_comma(person.name)) for person in work.authors)
        texts = {"title": entry.label, "journal": work.venue, "volume": work.volume, "pages": work.page}
        fields = {
            name: _escaped(text) for name, text in (texts | {"abstract": work.abstract, "annote": entry.reason}).items()
        }
        fields["author"] = " and ".join(f"{{{name}}}" if " and " in name.lower() else name for name in names)
        fields |= {"year": work.date[:4], "doi": work.doi.replace("{", "%7B").replace("}", "%7D").replace("\\", "%5C")}
        fields["url"] = "" if work.doi else link_to(work)
        kind = "article" if work.venue else "misc"
        entries[key] = Entry(kind, key, [Field(name, text) for name, text in fields.items() if text])
    return bibtexparser.write_string(bibtexparser.Library(list(entries.values())))


def _once(entry: Entry) -> Entry:
    return Entry(entry.entry_type, entry.key, list(entry.fields_dict.values()), entry.start_line)


def _work(fields: dict[str, str]) -> Work:
    def text(*names: str) -> str:
        return _decoded(next((fields[name] for name in names if fields.get(name)), ""))

    names = map(_decoded, split_multiple_persons_names(fields.get("author", "")))
    by_wos = (_unescaped(line).strip().removesuffix(".") for line in fields.get("cited-references", "").splitlines())
    ids = {"scopus": scopus_id(fields.get("url", "")), "wos": text("unique-id").replace("ISI:", "WOS:")}
    month = text("month")
    return Work(
        ids={source: id for source, id in ids.items() if id},
        doi=doi_in(_unescaped(fields.get("doi", ""))) or doi_in(fields.get("url") if "doi.org/" in text("url") else ""),
        date=date_of(text("year"), text("date"), f"{text('year')}-{month}" if month.isdigit() else month),
        title=text("title"),
        abstract=text("abstract"),
        authors=[Person(name) for name in names if name.casefold() not in ("", "others", "[anonymous]")],
        venue=text("journal", "journaltitle", "booktitle"),
        volume=text("volume"),
        page=first_page(text("pages", "art_number", "article-number")),
        references=[*filter(None, by_wos), *split_references(_unescaped(fields.get("references", "")))],
        retracted=is_retracted(text("title"), text("type", "document_type")),
    )


def _decoded(text: str) -> str:
    # Most fields have no LaTeX, and decoding is slow.
    if not re.search(r"\\|\.~|\$[_^]", text) or WINDOWS_PATH.search(text):
        return plain(_unescaped(text))
    # Exports leave these bare. To LaTeX, % would start a comment, and a lone $ a formula.
    bare = "[%&#$]" if len(re.findall(r"(?<!\\)\$", text)) % 2 else "[%&#]"
    try:
        return plain(LATEX.latex_to_text(re.sub(rf"(?<!\\)({bare})", r"\\\1", WRAPPERS.sub("", text))))
    except (LookupError, TypeError, AttributeError):  # a macro without its arguments
        return plain(_unescaped(text))


def _unescaped(text: str) -> str:
    return re.sub(r"\\(?=[_&%#])|[{}]", "", text)


def _escaped(text: str) -> str:
    depths = list(accumulate((char == "{") - (char == "}") for char in f" {text}"))
    escaped = text.translate(str.maketrans(ESCAPES | LONE_BRACES if depths[-1] or min(depths) else ESCAPES))
    return re.sub(r"([-'`])(?=\1)", r"\1{}", escaped)  # LaTeX would make one dash or quote of two
