"""MEDLINE's text, which PubMed saves as .nbib or .txt."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from linkstack.common.errors import InputError
from linkstack.library.cleaning import date_of, doi_in, first_page, is_retracted, last_page, plain
from linkstack.library.formats.files import CUT_SHORT, MEND_OR_EXPORT, OtherFormatError, lines_of
from linkstack.library.kinds import venue_of
from linkstack.library.matching.names import ORCID, as_a_group, with_comma
from linkstack.library.works import Person, Work

TAGGED = re.compile(r"(?=.{4}-)([A-Z][A-Z0-9]{1,3}) *- ?(.*)")


def read_medline(path: Path) -> Iterator[Work]:
    """Each record starts with its PMID. A field goes on in indented lines."""
    lines = ((number, line.rstrip()) for number, line in enumerate(lines_of(path), start=1) if line.strip())
    if not (first := next(lines, (0, "")))[1].startswith("PMID-"):
        raise OtherFormatError(f"{path} is no MEDLINE text, which starts with `PMID-`")
    fields: list[list[str]] = []
    started, ends_with_source = first[0], False
    for number, line in chain([first], lines):
        if found := TAGGED.fullmatch(line):
            if found[1] == "PMID" and fields:
                yield _work(fields)
                fields, started, ends_with_source = [], number, fields[-1][0] == "SO"
            fields.append([found[1], found[2]])
        elif line[0].isspace():
            fields[-1][1] += f" {line.strip()}"
        else:
            raise InputError(
                f"{path}, line {number}: a field must start with its tag, as in `TI  - `. {MEND_OR_EXPORT}"
            )
    if ends_with_source and not any(tag in ("SO", "BTI") for tag, _ in fields):  # as all do but those of books
        raise InputError(f"{path}, line {started}: this record has no `SO  -` at its end. {CUT_SHORT}")
    yield _work(fields)


def _work(fields: list[list[str]]) -> Work:
    def every(*tags: str) -> list[str]:
        return [plain(value) for wanted in tags for tag, value in fields if tag == wanted]

    def text(*tags: str) -> str:
        return next(iter(every(*tags)), "")

    people: list[Person] = []
    name_tag = "FAU" if text("FAU") else "AU"
    for tag, value in fields:
        if tag == name_tag:
            people.append(Person(with_comma(plain(value))))
        elif tag == "AUID" and people and (orcid := ORCID.search(value)):
            people[-1] = people[-1]._replace(orcid=orcid[0])
    title = text("TI", "BTI", "TT")
    kind = "preprint" if "Preprint" in every("PT") else "article"
    if text("BTI"):
        kind = "chapter" if text("TI") else "book"
    return Work(
        ids={"pubmed": f"pmid:{text('PMID')}"},
        doi=next((doi_in(id) for id in every("AID", "LID") if id.endswith("[doi]")), ""),
        date=date_of(text("DP")),
        title=title.removesuffix("."),
        abstract=" ".join(every("AB") or every("OAB")[:1]),
        authors=people or [Person(as_a_group(name)) for name in every("CN")],
        venue=venue_of(kind, title, text("VI"), text("JT", "TA", "BTI"), text("PB")),
        volume=text("VI"),
        page=first_page(text("PG")),
        last_page=last_page(text("PG")),
        retracted=is_retracted(title, " ".join(every("PT"))) or bool(text("RIN")),
        type=kind,
    )
