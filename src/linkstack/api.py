"""Use a finished run from Python. This module is the public API; see docs/api.md."""

import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linkstack.core.errors import InputError, require_type
from linkstack.core.read.cells import cells_of
from linkstack.core.read.faults import DATAFRAME
from linkstack.core.read.ids import IdIndex, as_text, whole_numbers
from linkstack.core.read.names import Wanted
from linkstack.core.read.tables import in_given_order, pick
from linkstack.core.settings import validate
from linkstack.core.store.arrays import as_table, chunks_of
from linkstack.core.store.datasets import CachedDataset
from linkstack.core.store.files import load_record
from linkstack.papers.data.pairs import PAIR_COLUMNS, is_among
from linkstack.papers.features.describe import Describer
from linkstack.papers.graph import Graph
from linkstack.papers.graph.queries import Queries, as_rows
from linkstack.papers.recommend.collection import Collection
from linkstack.papers.recommend.drafts import as_draft, ask_about
from linkstack.papers.recommend.settings import Wishes
from linkstack.papers.recommend.trained import RERANKERS, TrainedLists
from linkstack.papers.scoring.scorer import Scorer

__all__ = ["InputError", "Run", "load"]

Id = int | str


def load(name: str, preset: str = "full", seed: int = 202, folder: str | Path = ".") -> "Run":
    """Open the run whose results are in FOLDER/submissions/NAME.

    `preset` is a built-in one, or the name of the user's preset file without its ending. A run that has
    components of the user's own imports their modules.
    """
    for argument, given in {"name": name, "preset": preset, "folder": folder}.items():
        require_type(argument, given, str | PathLike, "text")
    return Run(Path(folder, "cached_scores", name, f"seed{seed}", preset).absolute())


class Run:
    """A finished run. Get one from `load`. Nothing here trains a model or writes a file.

    The three kinds of list take the same `wishes`: `since` and `before` (a year or a date), `titled`, `exclude` (papers
    that are read already) and `fewer_like` (papers that are unwanted, along with their like).
    """

    def __init__(self, work: Path) -> None:
        self._work = work
        if not any((work / name).exists() for name in ("scorer.json", *RERANKERS.values())):
            raise InputError(f"{work} holds no finished run. Run the target `model` first.")
        data = CachedDataset(work.parent / "data/dataset.json")
        self._authors, self._papers = (IdIndex(data.part(ids)) for ids in ("author_ids", "paper_ids"))
        self._links, titles = data.part("links"), load_record(data.folder / "titles.json")["titles"]
        self._graphs: dict[str, Graph] = {}
        self._lists = TrainedLists(work, self._graphs)
        # The first list prepares what all lists share, so make it now. A missing or stale reranker is no fault yet.
        author, paper = self._authors.known[self._links[0, 0]], self._papers.known[self._links[0, 1]]
        with suppress(InputError):
            self.recommend(author)
        with suppress(InputError):
            self._lists.maker("readers")
            self.recommend_for_papers([paper])
        with suppress(InputError):
            self.suggest(title=max(titles[:1000], key=len, default="") or "a", authors=[author], references=[paper])

    def score(self, pairs: Iterable[tuple[Id, Id]] | pd.DataFrame | np.ndarray) -> np.ndarray:
        """The score, from 0 to 1, that each (author, paper) would get as a row of the test file.

        Ids are the user's own, and an unknown one is a node with no edges. A DataFrame's columns are found as a file's
        are: by name, or else by their order.
        """
        listed = _as_pairs(pairs)
        if not len(listed):
            return np.empty(0)
        wanted = np.column_stack([_positions(listed[:, 0], self._authors), _positions(listed[:, 1], self._papers)])
        scorer, describer = self._scorer
        # Ranks within the list need the whole list.
        at_once = any(block.among == "list" for block in scorer.blocks.values())
        scores = np.empty(len(wanted))
        for chunk in chunks_of(len(wanted), len(wanted) if at_once else 100_000):
            columns = describer.columns(wanted[chunk])
            scores[chunk] = scorer.stage.predict(as_table(columns), list(columns))
        return np.where(scorer.known_first & is_among(wanted, self._links), 1, scores)

    def recommend(self, author: Id, k: int = 20, **wishes: Any) -> pd.DataFrame:
        """A known author's `k` best new papers: rank, paper, score, reason and, if the data has any, title."""
        maker = self._lists.maker("authors")
        queries = Queries.of_authors(maker.collection.graph, _known([author], maker.collection, "author"))
        return maker.table(queries, _checked(k, wishes))

    def recommend_for_papers(self, papers: Iterable[Id], k: int = 20, **wishes: Any) -> pd.DataFrame:
        """The reading list, as `recommend` gives it, of a new reader who cites these papers."""
        has_own = (self._work / RERANKERS["readers"]).exists()
        maker = self._lists.maker("readers" if has_own else "authors")
        graph, cited = maker.collection.graph, np.unique(_known(_listed(papers), maker.collection, "paper"))
        if not has_own:
            return _with_reader_in_graph(self._lists, cited, _checked(k, wishes))
        references = as_rows(np.column_stack([np.zeros_like(cited), cited]), 1, graph.n_papers)
        return maker.table(Queries.of_drafts(graph, 1, references=references), _checked(k, wishes))

    def suggest(
        self,
        title: str | None = None,
        abstract: str | None = None,
        authors: Iterable[Id] | None = None,
        references: Iterable[Id] | None = None,
        k: int = 20,
        **wishes: Any,
    ) -> pd.DataFrame:
        """The `k` papers that a draft should cite besides its `references`, as `recommend` gives them.

        Any part may be missing. Unknown ids are skipped with a warning, and the table's `attrs` count them.
        """
        maker = self._lists.maker("drafts")
        ids = {"authors": list(map(str, _listed(authors))), "references": list(map(str, _listed(references)))}
        draft = as_draft({"draft": "", "title": title, "abstract": abstract, **ids}, "the draft")
        asked = ask_about(maker.collection, [draft], maker.reranker.encoder)
        for note in asked.notes():
            warnings.warn(note, stacklevel=2)
        table = maker.table(asked.queries, _checked(k, wishes))
        table.attrs = {"unknown_authors": asked.unknown_authors, "unknown_references": asked.unknown_references}
        return table

    @cached_property
    def _scorer(self) -> tuple[Scorer, Describer]:
        if not (self._work / "scorer.json").exists():
            raise InputError(f"{self._work} has no scorer.json. Run the target `submission` or `model` first.")
        scorer = Scorer.load(self._work / "scorer.json")
        graph, embeddings = scorer.origin.reopen(self._work, self._graphs)
        return scorer, Describer(graph, scorer.blocks, embeddings)


def _with_reader_in_graph(lists: TrainedLists, cited: np.ndarray, wishes: Wishes) -> pd.DataFrame:
    """For a run that has no reranker for new readers. It must derive everything again from the changed graph."""
    known = lists.maker("authors").collection
    reader = known.graph.n_authors - 1  # the spare node, which has no edges
    links = np.column_stack([np.full(len(cited), reader), cited]).astype(np.int32)
    graph = known.graph.changed(link_rows=np.vstack([known.graph.link_rows, links]))
    maker = lists.on_graph(replace(known, graph=graph), lists.reranker("authors"))
    return maker.table(Queries.of_authors(graph, np.array([reader])), wishes)


def _as_pairs(pairs: Any) -> np.ndarray:
    require_type("pairs", pairs, Iterable, "a list, an array or a DataFrame")
    if isinstance(pairs, pd.DataFrame) and len(pairs):
        wanted = Wanted.of_edges(PAIR_COLUMNS)
        cells = cells_of(pairs.astype(object), wanted)
        if len(cells.header) == 2 and not set(PAIR_COLUMNS) <= set(cells.header):
            cells = in_given_order(DATAFRAME, cells, wanted)
        return pick(DATAFRAME, cells, wanted).to_numpy(object)
    listed = pairs.to_numpy(object) if isinstance(pairs, pd.DataFrame) else np.array(list(pairs), object)
    if len(listed) and (listed.ndim != 2 or listed.shape[1] != 2):
        raise InputError("each pair must be an author and a paper")
    return listed


def _checked(k: int, wishes: dict[str, Any]) -> Wishes:
    require_type("k", k, Real, "a whole number")
    if k < 1:
        raise InputError(f"k must be at least 1, not {k}")
    ids = {key: list(map(str, _listed(wishes.get(key)))) for key in ("exclude", "fewer_like")}
    try:
        return validate(Wishes, wishes | ids | {"k": k})
    except InputError as error:
        raise InputError(str(error).replace("config key ", "").replace("config: ", "")) from None


def _listed(ids: Any) -> list[Any]:
    return [] if ids is None else [ids] if isinstance(ids, str) or not isinstance(ids, Iterable) else list(ids)


def _positions(wanted: Iterable[Id], ids: IdIndex) -> np.ndarray:
    """Past the end for an unknown id. 7 and "7" are the same id, as they are in a file."""
    given = pd.Series(list(wanted), dtype=object)
    spelled = as_text(given)
    found = ids.find(spelled)
    if ids.known.dtype.kind == "i":
        broken = whole_numbers(spelled[found < 0].str.removeprefix("-")) < 0
        if broken.any():
            raise InputError(f"this run's ids are whole numbers, and {given[broken.idxmax()]!r} is none")
    return np.where(found < 0, len(ids.known), found).astype(np.int32)


def _known(wanted: Sequence[Id], collection: Collection, kind: str) -> np.ndarray:
    found = collection.find(kind, wanted)
    if unknown := [name for name, position in zip(wanted, found, strict=True) if position < 0]:
        raise InputError(f"the data has no {kind} {unknown[0]!r}")
    return found
