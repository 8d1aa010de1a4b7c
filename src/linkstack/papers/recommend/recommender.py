"""The one object that makes lists. The API, the commands and the rules' scripts all call it."""

import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linkstack.core.errors import InputError, require_type
from linkstack.core.settings import validate
from linkstack.papers.graph.queries import Queries
from linkstack.papers.recommend.corpus import Corpus
from linkstack.papers.recommend.explanations import explain
from linkstack.papers.recommend.filters import filtered
from linkstack.papers.recommend.query import Query, Task, as_draft, look_up
from linkstack.papers.recommend.saved_models import SavedModels
from linkstack.papers.recommend.settings import Filters
from linkstack.papers.recommend.two_stage import TwoStageModel, in_chunks

Id = int | str


class Recommender:
    """Makes lists from trained models. It never prints, exits or writes a file.

    Every list is a DataFrame with the columns `rank`, `paper`, `score`, `reason` and, if the data has any, `title` and
    the `citation` of a paper that has no title.
    A paper may be given by its id or its DOI, and an author by id or name. Each call takes the same `filters`:

    - `since`, `before`: only papers from the start of this year, month or day, or earlier than it.
    - `titled`: True for only the papers that have a title or a citation.
    - `exclude`: papers to leave out.
    - `fewer_like`: papers to leave out, along with their like.
    """

    def __init__(self, work: Path, updated: Path | None = None, in_a_run: bool = True) -> None:
        """`work` holds the rerankers. They serve the data that they learned from, or else the dataset in `updated`."""
        self.models = SavedModels(work, updated, in_a_run)

    def recommend(self, author: Id, k: int = 20, **filters: Any) -> pd.DataFrame:
        """The best papers that a known author neither cites nor wrote.

        Args:
            author: An id or a name. If several authors fit the name, the `InputError` lists their ids.
            k: The length of the list.
            **filters: As the class describes them.

        Example:
            >>> collection.recommend("Beta Bravo", k=10, since=2020)
        """
        query = Query(task="authors", authors=[self.models.corpus("authors").author_id(author)])
        return self.lists([query], _checked(k, filters)).drop(columns="author")

    def recommend_for_papers(self, papers: Iterable[Id], k: int = 20, **filters: Any) -> pd.DataFrame:
        """The list of a new reader.

        Args:
            papers: Those that the reader has. An unknown one raises an `InputError`.
            k: The length of the list.
            **filters: As the class describes them.

        Example:
            >>> collection.recommend_for_papers(["10.5555/example.680", "10.5555/example.692"], titled=True)
        """
        task: Task = "readers" if self.models.has("readers") else "authors"
        corpus, wanted = self.models.corpus(task), _checked(k, filters)
        cited = np.unique(corpus.require("paper", _listed(papers)))
        if task == "readers":
            query = Query(task=task, references=corpus.graph.paper_ids[cited].tolist())
            return self.lists([query], wanted).drop(columns="draft")
        # With no reranker for new readers, the reader joins the graph, and all must be derived from it again.
        reader = np.array([corpus.graph.n_authors - 1])  # the spare node, which has no edges
        links = np.column_stack([reader.repeat(len(cited)), cited]).astype(np.int32)
        graph = corpus.graph.changed(link_rows=np.vstack([corpus.graph.link_rows, links]))
        model, rows = self.models.on_graph(task, graph), Queries.of_authors(graph, reader)
        table = self._table(task, replace(corpus, graph=graph), model, rows, pd.Series([""], name="draft"), wanted)
        return table.drop(columns="draft")

    def suggest(
        self,
        title: str | None = None,
        abstract: str | None = None,
        authors: Iterable[Id] | None = None,
        references: Iterable[Id] | None = None,
        k: int = 20,
        **filters: Any,
    ) -> pd.DataFrame:
        """What else a draft should cite. Any of its parts may be missing.

        Unknown authors and references are skipped with a warning, and the table's `attrs` count them.

        Args:
            title: The draft's title.
            abstract: Its abstract, or any other text of it.
            authors: Those who write it.
            references: The papers that it cites already.
            k: The length of the list.
            **filters: As the class describes them.

        Example:
            >>> collection.suggest(title="Does rewetting stop methane flux from peatlands?", k=5)
        """
        parts = {
            "authors": list(map(self._id_if_known, _listed(authors))),
            "references": [*map(str, _listed(references))],
        }
        draft = as_draft({"draft": "", "title": title, "abstract": abstract, **parts}, "the draft")
        table = self.lists([draft], _checked(k, filters)).drop(columns="draft")
        skipped = table.attrs["skipped"]
        for note in skipped.notes():
            warnings.warn(note, stacklevel=2)
        table.attrs = {"unknown_authors": skipped.unknown_authors, "unknown_references": skipped.unknown_references}
        return table

    def lists(self, queries: Sequence[Query], filters: Filters) -> pd.DataFrame:
        """The lists of queries of one task, after a column `author` or `draft`. `attrs` has what was `skipped`."""
        task: Task = queries[0].task if queries else "authors"
        corpus = self.models.corpus(task)
        rows, skipped = look_up(corpus, queries, self.models.reranker(task).encoder)
        if task == "authors":
            owners = pd.Series(corpus.graph.author_ids[rows.author], name="author")
        else:
            owners = pd.Series([query.draft for query in queries], name="draft")
        table = self._table(task, corpus, self.models.model(task), rows, owners, filters)
        table.attrs = {} if task == "authors" else {"skipped": skipped}
        return table

    def _table(
        self, task: Task, corpus: Corpus, model: TwoStageModel, rows: Queries, owners: pd.Series, filters: Filters
    ) -> pd.DataFrame:
        rows, disliked = filtered(corpus, rows, owners, filters)
        parts, reasons = [(np.empty((0, 2), int), np.empty(0, int), np.empty(0))], []
        for chunk in in_chunks(len(rows)):
            some = rows[chunk]
            lists = model.lists(some, self.models.reranker(task).stacker, filters.k, disliked[chunk])
            parts.append((lists.pairs + np.array([chunk.start, 0]), lists.ranks, lists.scores))
            reasons += explain(corpus, some, lists.pairs)
        pairs, ranks, scores = map(np.concatenate, zip(*parts, strict=True))
        table = pd.DataFrame(
            {
                owners.name: owners.to_numpy()[pairs[:, 0]],
                "rank": ranks,
                "paper": corpus.graph.paper_ids[pairs[:, 1]],
                "score": scores,
                "reason": pd.array(reasons, dtype="string"),
            }
        )
        if corpus.titles:
            table["title"] = corpus.titles_or_links(pairs[:, 1])
        if corpus.citations:
            table["citation"] = pd.array([corpus.citations[paper] for paper in pairs[:, 1]], dtype="string")
        return table

    def _id_if_known(self, author: Id) -> str:
        with suppress(InputError):
            return self.models.corpus("drafts").author_id(author)
        return str(author)


def _checked(k: int, filters: dict[str, Any]) -> Filters:
    require_type("k", k, Real, "a whole number")
    if k < 1:
        raise InputError(f"k must be at least 1, not {k}")
    ids = {key: list(map(str, _listed(filters.get(key)))) for key in ("exclude", "fewer_like")}
    try:
        return validate(Filters, filters | ids | {"k": k})
    except InputError as error:
        raise InputError(str(error).replace("config key ", "").replace("config: ", "")) from None


def _listed(ids: Any) -> list[Any]:
    if ids is None:
        return []
    return list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
