"""The data's own words for its nodes and links. The code says author and paper, and a shop's owner reads otherwise."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Self

from pydantic import StringConstraints

from linkstack.common.errors import InputError
from linkstack.common.settings import Section
from linkstack.common.wording import counted

Term = Annotated[str, StringConstraints(min_length=1, max_length=60)]
SCHOLARS = ("author", "reader", "researcher", "scholar")
WRITINGS = ("paper", "doi", "publication")
PERHAPS_WRITINGS = ("work", "article", "document", "doc")  # a shop has articles too
OTHER_NAMES = {
    "user": ("u", "uid"),
    "item": ("i", "iid"),
    "source": ("src", "from"),
    "target": ("dst", "dest", "to"),
    "product": ("asin", "sku"),
    "book": ("isbn",),
    "movie": ("movies",),
}
NO_PART_OF_A_TERM = ("id", "ids", "idx", "index", "token", "name", "key", "no", "number", "code")
OUR_WORDS = re.compile(r"(?i)(?<!\w)'[^']*'(?!\w)|(?<![\w/`“-])(an? )?(author|paper)(s?)(?![\w/`]|\.\w)")  # or a quote
SCHOLARLY_PHRASES = {"reading list": "list", "Reading list": "List", "merely unread": "merely unpopular"}
BOTH_SIDES = re.compile(r"(an author|authors?) (?:and|or) (?:a paper|papers?)")


class Terms(Section):
    """The section `terms` of the config. Its defaults come from the header of the links, and from `target`.

    It is `plan.settings.terms`, `graph.terms`, `corpus.terms`, and `terms` of a `CachedSplit`.
    """

    author: Term = "author"  # what the first end of a link is, such as customer, or node
    paper: Term = "paper"
    link: Term = "cite"  # the target relation, such as buy, or just link

    @classmethod
    def of_header(cls, author: str, paper: str) -> Self:
        """From the headers of the two ends. Those of scholarly data give the defaults."""
        author, paper = noun_of(author) or "user", noun_of(paper) or "item"
        if paper in WRITINGS or (author in SCHOLARS and paper in PERHAPS_WRITINGS):
            return cls()
        return cls(author=author, paper=paper if paper != author else f"other {paper}", link="link")

    @property
    def is_scholarly(self) -> bool:
        """Whether authors cite papers."""
        return self == SCHOLARLY

    def counted(self, count: int, side: str) -> str:
        """`1 customer` or `1,200 customers`, for the side `author` or `paper`."""
        return counted(count, getattr(self, side), plural(getattr(self, side)))

    def reword(self, sentence: str) -> str:
        """A sentence of ours about authors and papers, in these terms. Add ids, titles and paths only afterwards.

        >>> Terms(author="customer", paper="item", link="buy").reword("Authors with a paper on their reading list")
        'Customers with an item on their list'
        >>> Terms(author="node", paper="node", link="link").reword("an author or a paper that has no link")
        'a node that has no link'
        """
        if self.is_scholarly:
            return sentence

        def own_words(found: re.Match[str]) -> str:
            if not found[2]:
                return found[0]
            noun = getattr(self, found[2].lower())
            words = plural(noun) if found[3] else with_article(noun) if found[1] else noun
            return words[0].upper() + words[1:] if found[0][0].isupper() else words

        sentence = BOTH_SIDES.sub(r"\1", sentence) if self.author == self.paper else sentence
        for phrase, plain in SCHOLARLY_PHRASES.items():
            sentence = sentence.replace(phrase, plain)
        return OUR_WORDS.sub(own_words, sentence)

    @contextmanager
    def in_errors(self) -> Iterator[None]:
        """Reword any `InputError`, but for the file and line that it starts with."""
        try:
            yield
        except InputError as error:
            where, colon, cause = str(error).partition(": ")
            raise InputError(where + colon + self.reword(cause) if colon else self.reword(where)) from None


SCHOLARLY = Terms()


def plural(noun: str) -> str:
    """By the usual rules of English."""
    if re.search(r"(?:ss|us|x|ch|sh)$", noun):
        return f"{noun}es"
    return noun if noun.endswith("s") else re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"


def with_article(noun: str) -> str:
    """`a user`, but `an item`."""
    return f"an {noun}" if re.match(r"(?i)[aeio]|u(?![nrst][aeiol])", noun) else f"a {noun}"


def noun_of(header: str) -> str:
    """`customer_id`, `CustomerID`, `customerid` and `Customers` all give customer."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower())
    noun = " ".join(word for word in words if word not in NO_PART_OF_A_TERM)[:40]
    noun = re.sub(r"(?<=\w{3}[^aiosu])id$|(?<=\w{2}[^aisuw])(?<!ie)s$", "", noun)
    return next((term for term, others in OTHER_NAMES.items() if noun in others), noun)
