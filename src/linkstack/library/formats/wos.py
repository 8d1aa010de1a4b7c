"""Web of Science's plain text and tab-delimited files, and its fields of ORCIDs and addresses in any format."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from sys import intern

from linkstack.common.errors import InputError
from linkstack.library.cleaning import date_of, doi_in, first_page, is_retracted, plain, squashed
from linkstack.library.formats.files import CUT_SHORT, MEND_OR_EXPORT, OtherFormatError, lines_of
from linkstack.library.kinds import kind_of, venue_of
from linkstack.library.matching.names import ORCID, Name, as_person
from linkstack.library.works import Person, Work

ONE_ON_EACH_LINE = ("AU", "AF", "CR", "C1")
BRACKETED_ADDRESS = re.compile(r"\[([^\[\]]+)\] ?([^,;\[]+)")  # its people, and its organisation


def read_wos(path: Path) -> Iterator[Work]:
    """The records of a savedrecs.txt in either layout, or of several that were joined into one file."""
    with path.open("rb") as file:
        is_utf16 = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)  # as older exports are
    lines = lines_of(path, "utf-16" if is_utf16 else "utf-8")
    first = next(lines, "")
    if first.startswith("PT\t"):
        rows = _rows(path, first.split(), lines)
        yield from (from_wos_tags(row) for row in rows if row["PT"] != "PT" and any(row.values()))
    elif re.match(r"FN |PT [A-Z]\s*$", first):
        yield from map(from_wos_tags, _records(path, first, lines))
    else:
        raise OtherFormatError(f"{path} is no export from Web of Science, which starts with FN or PT")


def from_wos_tags(record: Mapping[str, str]) -> Work:
    """A work from its fields, by their two-letter tags."""

    def text(*tags: str) -> str:
        return plain(next(filter(None, map(record.get, tags)), ""))

    people = [as_person(name) for name in text("AF", "AU").split("; ") if name not in ("", "[Anonymous]")]
    kind = kind_of(text("DT"))
    return Work(
        ids={"wos": text("UT").replace("ISI:", "WOS:")} if text("UT") else {},
        doi=doi_in(record.get("DI")),
        date=date_of(text("PY"), text("PD"), text("EA")),
        title=text("TI"),
        abstract=text("AB"),
        authors=with_orcids(with_addresses(people, text("C1")), text("OI")),
        venue=venue_of(kind, text("TI"), text("VL"), text("SE", "SO") if kind == "book" else text("SO"), text("PU")),
        volume=text("VL"),
        page=first_page(text("BP", "AR")),
        last_page=text("EP"),
        references=[intern(reference) for reference in record.get("CR", "").split("; ") if reference],
        retracted=is_retracted(text("TI"), text("DT")),
        type=kind,
    )


def with_orcids(people: list[Person], field: str) -> list[Person]:
    """From `Berg, Lena/0000-...; ...`. The names come from people's own profiles, so each must fit one author."""
    names, found = [Name.of(person.name) for person in people] if field else [], list(people)
    for written, orcid in re.findall(rf"([^;/]+)/({ORCID.pattern})", field):
        wanted = Name.of(written.strip())
        if len(fitting := [place for place, name in enumerate(names) if name.may_be(wanted)]) == 1:
            found[fitting[0]] = found[fitting[0]]._replace(orcid=orcid)
    return found


def with_addresses(people: list[Person], field: str) -> list[Person]:
    """From `[Berg, Lena; Abe, Ken] Univ Oslo, ...`. Older records do not say whose each address is."""
    if "[" not in field:
        everyones = tuple(dict.fromkeys(_organisation(address) for address in field.split("; ") if address))
        return [person._replace(affiliations=everyones) for person in people]
    own: dict[str, dict[str, None]] = {}
    for names, organisation in BRACKETED_ADDRESS.findall(field):
        for name in names.split("; "):
            own.setdefault(name, {})[_organisation(organisation)] = None
    return [person._replace(affiliations=tuple(own.get(person.name, ()))) for person in people]


def _organisation(address: str) -> str:
    return intern(squashed(address.partition(",")[0]))


def _rows(path: Path, tags: list[str], lines: Iterable[str]) -> Iterator[dict[str, str]]:
    for number, line in enumerate(lines, start=2):
        if len(cells := line.rstrip("\n").split("\t")) < len(tags) and line.strip() and not line.endswith("\n"):
            raise InputError(f"{path}, line {number}: the file ends within this record. {CUT_SHORT}")
        yield dict(zip(tags, cells, strict=False))


def _records(path: Path, first: str, lines: Iterable[str]) -> Iterator[dict[str, str]]:
    """A field starts with its tag, and goes on in indented lines."""
    fields: dict[str, list[str]] = {"PT": [first[3:]]} if first.startswith("PT") else {}
    values, started = list[str](), 1
    for number, line in enumerate(lines, start=2):
        tag, value = line[:2], line[3:].strip()
        if tag.isspace() and len(line) > 2 and fields:
            values.append(value)
        elif not line.strip() or (tag in ("FN", "VR", "EF") and not fields):
            continue
        elif tag == "ER" and not value:
            yield {tag: ("; " if tag in ONE_ON_EACH_LINE else " ").join(parts) for tag, parts in fields.items()}
            fields = {}
        elif fields and tag in ("PT", "FN", "EF"):
            break
        elif not re.match(r"[A-Z][A-Z0-9](?:\s|$)", line) or not (fields or tag == "PT"):
            raise InputError(
                f"{path}, line {number}: this record is damaged. Each starts with `PT`, and each field with its tag. "
                f"{MEND_OR_EXPORT}"
            )
        else:
            started = started if fields else number
            (values := fields.setdefault(tag, [])).append(value)
    if fields:
        raise InputError(f"{path}, line {started}: this record has no `ER` at its end. {CUT_SHORT}")
