"""Put a user's words, or a title, as OpenAlex's searches take them."""

import re

ALTERNATIVE = re.compile(r'(?:"[^"]*"|[^|])+')
TERM = re.compile(r"[\w*?]+")
TITLE_WORD = re.compile(r"\w+(?:(?:['.]|(?<=\d),(?=\d))\w+)*")  # its index keeps parkinson's, 2.0 and 1,000 whole
WILDCARD = re.compile(r"[*?]")
LEAST_STEM, MOST_WORDS = 3, 30  # letters before a wildcard, and words of a title


def as_search(given: str) -> str:
    """With `OR` for `|`, and without each `*` and `?` that is only punctuation. It is empty if no word is left."""
    is_one_word = len(given.split()) == 1

    def tidied(found: re.Match[str]) -> str:
        term = re.sub(r"\*+", "*", found[0]).lstrip("*?")
        term = term if is_one_word else term.rstrip("?")
        return term if len(WILDCARD.split(term)[0]) >= LEAST_STEM else without_wildcards(term)

    sides = (" ".join(TERM.sub(tidied, side).replace("|", " ").split()) for side in ALTERNATIVE.findall(given))
    return " OR ".join(side for side in sides if TERM.search(side))


def as_phrase(title: str) -> str:
    """Its first words in quotes, or nothing if it has none."""
    words = TITLE_WORD.findall(title.lower().replace("\u2019", "'"))[:MOST_WORDS]
    return f'"{" ".join(words)}"' if words else ""


def without_wildcards(search: str) -> str:
    """As the plain, stemmed search needs it."""
    return WILDCARD.sub(" ", search).strip()
