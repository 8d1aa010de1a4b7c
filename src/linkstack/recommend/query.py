"""A query as a user gives it, in their own ids and words, and its conversion to the rows of `Queries`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from linkstack.common.errors import InputError
from linkstack.common.matrices import Sparse, degrees
from linkstack.common.read.text import text_vectors
from linkstack.common.settings import TextSettings
from linkstack.graph.index import index_of
from linkstack.graph.queries import Queries, as_rows
from linkstack.recommend.corpus import Corpus

Task = Literal["authors", "readers", "drafts"]  # whose list it is: a known author's, a new reader's or a draft's
DRAFT = {"draft", "title", "abstract", "authors", "references"}


def _or_nothing(given: Any) -> Any:
    return None if isinstance(given, float) and np.isnan(given) else given  # as pandas marks a gap


def _listed(given: Any) -> Any:
    given = _or_nothing(given)
    if given in (None, ""):
        return []
    return [given] if isinstance(given, str | int | float) else given


Text = Annotated[str, BeforeValidator(lambda given: _or_nothing(given) or "")]
Ids = Annotated[list[str], BeforeValidator(_listed)]


class Query(BaseModel):
    """What one list is asked for. A known author's has just that author. Otherwise any part may be missing."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    task: Task = "drafts"
    draft: str = ""  # its name in a file of drafts
    title: Text = ""
    abstract: Text = ""
    authors: Ids = []
    references: Ids = []  # ids or DOIs
    texts: list[str] = []  # of further papers in a library, which the data lacks or knows by no text
    liked: Ids = []  # papers of which the list should hold more, as it should of `liked_texts`
    liked_texts: list[str] = []
    unliked: Ids = []
    only_similar: bool = False  # whether those alone make the list

    @property
    def text(self) -> str:
        """All that it gives in words, but for what is liked."""
        return " ".join([self.title, self.abstract, *self.texts]).strip()


class Skipped(NamedTuple):
    """How much of some queries the data does not know."""

    unknown_authors: int = 0
    unknown_references: int = 0
    blank: int = 0  # the queries of which it knows nothing, not even a word
    far_off: bool = False  # whether a single query gives too little that is like any paper, and so gets none

    def notes(self) -> list[str]:
        """A sentence for each kind of thing that was skipped."""
        kinds = (
            "skipped unknown authors",
            "skipped unknown references",
            "drafts with no known author, reference or word, which get what is cited most",
        )
        notes = [f"{kind}: {count:,}" for kind, count in zip(kinds, self, strict=False) if count]
        return [*notes, "nothing in the data fits what you gave"] if self.far_off else notes


def without_retracted(corpus: Corpus, query: Query) -> tuple[Query, np.ndarray]:
    """The query without the retracted papers that it cites or likes, and their numbers."""
    changes, found = {}, [np.empty(0, int)]
    for part in ("references", "liked") if corpus.retracted else ():
        numbers = corpus.find("paper", ids := getattr(query, part))
        is_retracted = np.isin(numbers, corpus.retracted)
        changes[part] = [id for id, it_is in zip(ids, is_retracted, strict=True) if not it_is]
        found.append(numbers[is_retracted])
    return query.model_copy(update=changes), np.unique(np.concatenate(found))


def task_of(authors: Sequence[str], title: str, abstract: str, has_library: bool) -> Task:
    """One author alone is a known author, and a library alone a new reader. Anything else is a draft."""
    if title or abstract or len(authors) + has_library > 1:
        return "drafts"
    return "readers" if has_library else "authors"


def as_draft(given: Any, where: str) -> Query:
    """Check a dict of a draft's parts, in which other keys are passed over. An error starts with `where`."""
    if isinstance(given, dict) and "draft" not in given:
        raise InputError(f"{where}: draft: Field required")
    try:
        return Query.model_validate(
            {key: given[key] for key in DRAFT & given.keys()} if isinstance(given, dict) else given
        )
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{where}: {'.'.join(map(str, fault['loc'])) or 'a draft'}: {fault['msg']}") from None


def read_drafts(path: Path) -> list[Query]:
    """The drafts of a JSON Lines file, in its order."""
    drafts: dict[str, Query] = {}
    for number, line in enumerate(path.read_bytes().splitlines(), start=1):
        try:
            if text := line.decode("utf-8-sig").strip():
                draft = as_draft(json.loads(text), f"{path}, line {number}")
                if drafts.setdefault(draft.draft, draft) is not draft:
                    raise InputError(f"{path}, line {number}: draft {draft.draft} is listed twice")
        except (UnicodeDecodeError, json.JSONDecodeError) as error:
            cause = getattr(error, "msg", "it is not UTF-8")
            raise InputError(f"{path}, line {number}: each line must be one whole JSON object: {cause}") from None
    if not drafts:
        raise InputError(f"{path} holds no draft")
    return list(drafts.values())


def look_up(corpus: Corpus, queries: Sequence[Query], encoder: TextSettings | None) -> tuple[Queries, Skipped]:
    """Queries of one task as rows. `encoder` names the sentence model, if one made the papers' vectors."""
    graph = corpus.graph
    if all(query.task == "authors" for query in queries):
        return Queries.of_authors(graph, corpus.require("author", [query.authors[0] for query in queries])), Skipped()

    def known(side: str, listed: list[list[str]]) -> tuple[Sparse, int]:
        numbers = corpus.find(side, [one for ids in listed for one in ids])
        pairs = np.column_stack([np.repeat(np.arange(len(listed)), list(map(len, listed))), numbers])
        return as_rows(pairs[numbers >= 0], len(listed), getattr(graph, f"n_{side}s")), int((numbers < 0).sum())

    authors, unknown_authors = known("author", [query.authors for query in queries])
    references, unknown_references = known("paper", [query.references for query in queries])
    parts: dict[str, Any] = {"authors": authors, "references": references}
    says, texts = degrees(authors) + degrees(references), [one.text for one in queries]
    if any(texts) and graph.words.nnz:
        parts["words"] = corpus.word_counts(texts)
        says = says + parts["words"] @ index_of(graph).word_idf
    if any(texts) and encoder and queries[0].task == "drafts":
        parts["vectors"] = text_vectors(texts, encoder, "cpu") * np.array([[bool(text)] for text in texts])
        says = says + parts["vectors"].any(axis=1)
    skipped = Skipped(unknown_authors, unknown_references, int((says == 0).sum()))
    return Queries.of_drafts(graph, len(queries), **parts), skipped
