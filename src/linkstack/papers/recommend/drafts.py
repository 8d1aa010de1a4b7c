"""Drafts as users give them, and as queries."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from linkstack.core.errors import InputError
from linkstack.core.matrices import Sparse, degrees
from linkstack.core.read.text import text_vectors, word_counts
from linkstack.core.settings import TextSettings
from linkstack.papers.graph.queries import Queries, as_rows
from linkstack.papers.graph.words import word_index
from linkstack.papers.recommend.collection import Collection


def _or_nothing(given: Any) -> Any:
    return None if isinstance(given, float) and np.isnan(given) else given  # as pandas marks a gap


def _listed(given: Any) -> Any:
    given = _or_nothing(given)
    return [] if given in (None, "") else [given] if isinstance(given, str | int | float) else given


Text = Annotated[str, BeforeValidator(lambda given: _or_nothing(given) or "")]
Ids = Annotated[list[str], BeforeValidator(_listed)]


class Draft(BaseModel):
    """A text that is being written. Any part may be missing, and other keys are passed over."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    draft: str
    title: Text = ""
    abstract: Text = ""
    authors: Ids = []
    references: Ids = []


class Asked(NamedTuple):
    """Drafts as queries, and what of them could not be used."""

    queries: Queries
    unknown_authors: int
    unknown_references: int
    blank: np.ndarray  # a mask of the drafts of which the collection knows nothing, not even a word

    def notes(self) -> list[str]:
        """A sentence for each kind of thing that was skipped."""
        counts = {"authors": self.unknown_authors, "references": self.unknown_references}
        lines = [f"skipped unknown {what}: {count:,}" for what, count in counts.items() if count]
        blank = f"drafts with no known author, reference or word, which get what is cited most: {self.blank.sum():,}"
        return lines + [blank] * bool(self.blank.any())


def as_draft(given: Any, where: str) -> Draft:
    """Check a dict of a draft's parts. An error starts with `where`."""
    try:
        return Draft.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{where}: {'.'.join(map(str, fault['loc'])) or 'a draft'}: {fault['msg']}") from None


def read_drafts(path: Path) -> list[Draft]:
    """The drafts of a JSON Lines file, in its order."""
    drafts: dict[str, Draft] = {}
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


def ask_about(collection: Collection, drafts: Sequence[Draft], encoder: TextSettings | None) -> Asked:
    """Look the drafts' parts up. `encoder` names the sentence model, if one made the papers' vectors."""
    graph, texts = collection.graph, [f"{draft.title} {draft.abstract}".strip() for draft in drafts]

    def known(side: str, listed: list[list[str]]) -> tuple[Sparse, int]:
        numbers = collection.find(side, [one for ids in listed for one in ids])
        pairs = np.column_stack([np.repeat(np.arange(len(listed)), list(map(len, listed))), numbers])
        return as_rows(pairs[numbers >= 0], len(listed), getattr(graph, f"n_{side}s")), int((numbers < 0).sum())

    authors, unknown_authors = known("author", [draft.authors for draft in drafts])
    references, unknown_references = known("paper", [draft.references for draft in drafts])
    parts: dict[str, Any] = {"authors": authors, "references": references}
    says = degrees(authors) + degrees(references)
    if any(texts) and graph.words.nnz:
        parts["words"] = word_counts(texts)
        says = says + parts["words"] @ word_index(graph).weights
    if any(texts) and encoder:
        parts["vectors"] = text_vectors(texts, encoder, "cpu") * np.array([[bool(text)] for text in texts])
        says = says + parts["vectors"].any(axis=1)
    return Asked(Queries.of_drafts(graph, len(drafts), **parts), unknown_authors, unknown_references, says == 0)
