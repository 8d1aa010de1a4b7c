"""BibTeX's field of authors, in and out."""

import re
import unicodedata

from linkstack.library.formats.latex import brace_depths, decoded, escaped
from linkstack.library.matching.names import as_a_group, parts_for_citing

ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
OWN_LETTERS = {"Ø": r"\O", "Ł": r"\L", "Æ": r"\AE", "Œ": r"\OE", "Đ": r"\DJ", "Þ": r"\TH"}
WIDE_INITIAL = re.compile(r"(?<![^\s-])[^\W\x00-\x7f]")


def names_in(field: str) -> list[str]:
    """Each as plain text."""
    return list(map(_name, _split(field)))


def as_bibtex_name(name: str) -> str:
    """`van Dam, Jr., Jan`. A name that must not be taken apart is in braces."""
    family, given, suffix = parts_for_citing(name)
    if not given:
        return f"{{{escaped(family)}}}" if " " in family or "," in family else escaped(family)
    given = re.sub(r"\.(?=\w)", ". ", given)  # BibTeX takes `L.M.` for one name, and shortens it to `L.`
    return ", ".join(filter(None, [escaped(family), suffix, WIDE_INITIAL.sub(_as_one_letter, escaped(given))]))


def _as_one_letter(found: re.Match[str]) -> str:
    """BibTeX counts bytes, so it would shorten `Émile` to half a letter."""
    apart = unicodedata.normalize("NFD", found[0])
    if apart[0].isascii() and apart[1:] in ACCENTS:
        return f"{{\\{ACCENTS[apart[1:]]}{{{apart[0]}}}}}"
    macro = OWN_LETTERS.get(found[0], rf"\relax {found[0]}")
    return f"{{{macro}}}"


def _split(field: str) -> list[str]:
    """At each `and` outside braces. Web of Science wraps some whole fields in a second pair."""
    if _is_wrapped(field) and len(inner := _split(field[1:-1])) > 1:
        are_people = sum(name.count(",") == 1 or ", Jr" in name for name in inner)
        return inner if are_people > 1 and 2 * are_people > len(inner) else [field]
    depths = list(brace_depths(field))
    between = [found for found in re.finditer(r"(?i)\s+and\s+", field) if not depths[found.start()]]
    starts, ends = [0, *(found.end() for found in between)], [*(found.start() for found in between), len(field)]
    return [field[start:end] for start, end in zip(starts, ends, strict=True)]


def _is_wrapped(text: str) -> bool:
    return len(text) > 2 and min(brace_depths(text[:-1])) > 0


def _name(written: str) -> str:
    """biblatex may spell a name's parts out, as in `family=Berg, given=Iota, prefix=van der`."""
    parts = {key: decoded(value) for key, value in re.findall(r"([\w-]+)\s*=\s*((?:\{[^{}]*\}|[^,])*)", written)}
    if "family" not in parts:
        return as_a_group(decoded(written)) if _is_wrapped(written.strip()) else decoded(written)
    family = " ".join(filter(None, [parts.get("prefix"), parts["family"]]))
    return ", ".join(filter(None, [family, parts.get("given"), parts.get("suffix")]))
