"""Turn saved OpenAlex works into a data folder."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
from pydantic import BaseModel, ValidationError

from linkstack.core.errors import InputError
from linkstack.core.store.files import atomic_write
from linkstack.core.store.spreadsheets import as_text_cell, write_for_spreadsheets
from linkstack.papers.data.files import Files

ENDINGS = (".json", ".jsonl", ".gz")
LARGEST_TEAM = 50  # on a longer list of authors, most have never met


class Author(BaseModel):
    """A person as OpenAlex names them. Either field may be missing."""

    id: str | None = None
    display_name: str | None = None


class Authorship(BaseModel):
    """One entry in a work's list of authors."""

    author: Author | None = None


class Work(BaseModel):
    """The fields that the import reads from one OpenAlex work, such as a paper. Any of them may be missing."""

    id: str | None = None
    title: str | None = None
    display_name: str | None = None
    updated_date: str | None = None
    authorships: list[Authorship | None] | None = None
    referenced_works: list[str | None] | None = None
    abstract_inverted_index: dict[str, list[int] | None] | None = None

    @property
    def authors(self) -> dict[str, str]:
        """The authors' names by their ids. An author with no id is left out."""
        named = (entry.author for entry in self.authorships or [] if entry and entry.author)
        return {author.id: author.display_name or "" for author in named if author.id}

    @property
    def references(self) -> list[str]:
        """The ids of the works that this one cites, in order and each once."""
        return list(dict.fromkeys(filter(None, self.referenced_works or [])))

    @property
    def abstract(self) -> str:
        """The abstract as text, put together from OpenAlex's index of each word's positions. It may be empty."""
        index = self.abstract_inverted_index or {}
        return " ".join(word for _, word in sorted((at, word) for word, places in index.items() for at in places or []))

    @property
    def fullness(self) -> tuple[int, str]:
        """A key that ranks copies of a work: by how many of its four main fields are filled, then by date."""
        fields = self.references, self.authors, self.title or self.display_name, self.abstract_inverted_index
        return sum(map(bool, fields)), self.updated_date or ""


class Imported(NamedTuple):
    """How many works, authors and links an import found, and how many cited works it lacks."""

    works: int
    authors: int
    links: int
    wanted: int  # cited works that are not among the files


def import_works(source: Path, folder: Path) -> Imported:
    """Write a data folder from the OpenAlex works in `source`, a file or a folder, and return what was counted.

    It makes two passes over the files, one work in memory at a time. The first picks the fullest copy of each work.
    """
    visible = [source] if source.is_file() else source.rglob("[!.]*")  # macOS leaves a hidden twin of each file
    files = sorted(path for path in visible if path.suffix in ENDINGS)
    if not files:
        raise InputError(f"{source} holds no file that ends in {', '.join(ENDINGS)}")
    best: dict[str | None, tuple[tuple[int, str], int, bool]] = {}
    for number, work in enumerate(_works(files)):
        copy = work.fullness, number, bool(work.authors and work.references)
        best[work.id] = max(best.get(work.id, copy), copy)
    if not any(has_links for *_, has_links in best.values()):
        raise InputError(
            f"{source} holds no links: none of its {len(best):,} works has both an author with an id and "
            "`referenced_works`. Add works that do; with the API's `select`, ask for both fields."
        )
    names, cited, links = _write_tables((w for n, w in enumerate(_works(files)) if best[w.id][1] == n), folder)
    wanted = [(paper, count) for paper, count in cited.most_common() if paper not in best]
    write_for_spreadsheets(folder / "wanted.csv", pd.DataFrame(wanted, columns=["paper", "cited_by"]))
    write_for_spreadsheets(folder / "authors.csv", pd.DataFrame(names.items(), columns=["author", "name"]))
    return Imported(len(best), len(names), links, len(wanted))


def _write_tables(works: Iterator[Work], folder: Path) -> tuple[dict[str, str], Counter[str], int]:
    """Returns the authors' names, how often each work is cited, and the number of links."""
    names: dict[str, str] = {}
    cited: Counter[str] = Counter()
    links = 0
    with ExitStack() as stack:
        tables = {}
        for role in ("train", "coauthors", "citations", "wrote", "papers"):
            layout = getattr(Files(), role)
            file = stack.enter_context(atomic_write(folder / layout.name))
            tables[role] = csv.writer(stack.enter_context(io.TextIOWrapper(file, "utf-8", "replace", newline="")))
            tables[role].writerow(layout.columns)
        for work in works:
            authors, references = work.authors, work.references
            tables["train"].writerows((author, paper) for author in authors for paper in references)
            tables["coauthors"].writerows(combinations(authors, 2) if len(authors) <= LARGEST_TEAM else [])
            tables["citations"].writerows((work.id, paper) for paper in references)
            tables["wrote"].writerows((author, work.id) for author in authors)
            texts = work.title or work.display_name or "", work.abstract
            tables["papers"].writerow([work.id, *(as_text_cell(" ".join(text.split())) for text in texts)])
            names |= {author: name or names.get(author, "") for author, name in authors.items()}
            cited.update(references)
            links += len(authors) * len(references)
    return names, cited, links


def _works(files: list[Path]) -> Iterator[Work]:
    for path in files:
        line = 1
        try:
            for line, text in _documents(path):
                document: Any = json.loads(text)
                if isinstance(document, dict) and "error" in document:
                    raise InputError(f"{path}, line {line}: this is an error page ({document['error']}). Save it anew.")
                listed = document.get("results", [document]) if isinstance(document, dict) else document
                works = (Work.model_validate(record) for record in listed or [] if record)
                yield from (work for work in works if work.id)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {line + error.lineno - 1}: this is not JSON: {error.msg}") from None
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"])) or "a work"
            raise InputError(f"{path}, line {line}: {where} is not as OpenAlex writes it: {fault['msg']}") from None
        except (OSError, TypeError, UnicodeDecodeError) as error:
            raise InputError(f"{path} cannot be read: {error}") from None


def _documents(path: Path) -> Iterator[tuple[int, str]]:
    """A .json file is one document, and any other has one on each line."""
    with io.TextIOWrapper(pa.input_stream(str(path)), "utf-8-sig") as file:  # which unzips a .gz
        if path.name.removesuffix(".gz").endswith(".json"):
            yield 1, file.read()
        else:
            yield from ((number, line.rstrip()) for number, line in enumerate(file, start=1) if line.strip())
