"""Text as BibTeX holds it, in and out."""

import re
from itertools import accumulate

from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

from linkstack.library.cleaning import plain

# What reference managers write for these signs, and pylatexenc would drop.
SIGNS = {
    "less": "<",
    "greater": ">",
    "bar": "|",
    "underscore": "_",
    "braceleft": "{",
    "braceright": "}",
    "asciicircum": "^",
    "quotesingle": "'",
    "quotedbl": '"',
    "backslash": "\\",
}
# It would also drop the text within these.
WRAPPERS = re.compile(r"\\(?:text(?:tt|sf|up|normal|su(?:b|per)script)|mbox|href\{[^{}]*\})(?=\s*\{)")
ARGUMENT = r"\s*\{((?:[^{}]|\{[^{}]*\})*)\}"
REWRITTEN = {
    re.compile(rf"\\(?:enquote|mkbibquote){ARGUMENT}"): r"“\1”",
    re.compile(rf"\\(?:SI|qty){ARGUMENT}{ARGUMENT}"): r"\1 \2",
    re.compile(rf"\\url{ARGUMENT}"): r"\1",
}
LIGATURES = {r"(?<=[\w.,}])~(?=[\w{])": " ", "---": "\u2014", "--": "\u2013", "``": "“", "''": "”"}
WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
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


def decoded(text: str) -> str:
    """A field as plain text."""
    if not text:
        return text
    # Most fields have no macro, and decoding is slow.
    if not re.search(r"\\(?![_&%#])|\$[_^]", text) or WINDOWS_PATH.search(text):
        for written, meant in LIGATURES.items():
            text = re.sub(written, meant, text)
        return plain(unescaped(text))
    # Exports leave these bare. To LaTeX, % would start a comment, and a lone $ a formula.
    bare = "[%&#$]" if len(re.findall(r"(?<!\\)\$", text)) % 2 else "[%&#]"
    known = WRAPPERS.sub("", text)
    for macro, meant in REWRITTEN.items():
        known = macro.sub(meant, known)
    try:
        return plain(LATEX.latex_to_text(re.sub(rf"(?<!\\)({bare})", r"\\\1", known)))
    except (LookupError, TypeError, AttributeError):  # a macro without its arguments
        return plain(unescaped(text))


def unescaped(text: str) -> str:
    """A field that is not LaTeX, such as a DOI, without the escapes and braces that some tools add."""
    return re.sub(r"\\(?=[_&%#])|[{}]", "", text)


def escaped(text: str) -> str:
    """The reverse of `decoded`. Accents and other scripts are left as UTF-8."""
    depths = list(brace_depths(f" {text}"))
    safe = text.translate(str.maketrans(ESCAPES | LONE_BRACES if depths[-1] or min(depths) else ESCAPES))
    return re.sub(r"([-'`])(?=\1)", r"\1{}", safe)  # LaTeX would make one dash or quote of two


def with_capitals_kept(title: str) -> str:
    """Styles put a title's letters in lower case, but for the first and those in braces.

    Nothing tells a name from any other word that has a capital, so each such word is braced.
    """

    def kept(word: re.Match[str]) -> str:
        at_risk = word[0] if word.start() else word[0][1:]
        return word[0] if at_risk == at_risk.lower() else f"{{{word[0]}}}"

    return WORD.sub(kept, title)


def brace_depths(text: str) -> "accumulate[int]":
    """How many braces are open at each character."""
    return accumulate((char == "{") - (char == "}") for char in text)
