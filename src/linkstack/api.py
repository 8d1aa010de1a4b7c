"""Use a finished run from Python. This module is the public API; see docs/api.md."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.core.errors import InputError
from linkstack.core.store.arrays import as_table, chunks_of
from linkstack.core.store.datasets import CachedDataset
from linkstack.core.store.files import load_record
from linkstack.core.workflow.fitting import Fitting
from linkstack.papers.data.dataset import positions
from linkstack.papers.data.pairs import is_among
from linkstack.papers.features.describe import Describer
from linkstack.papers.recommend import table
from linkstack.papers.recommend.recommender import Recommender
from linkstack.papers.recommend.reranker import Reranker
from linkstack.papers.scoring.scorer import Scorer

__all__ = ["InputError", "Run", "load"]

Id = int | str


def load(name: str, preset: str = "full", seed: int = 202, folder: str | Path = ".") -> "Run":
    """Open the run whose results are in FOLDER/submissions/NAME.

    `preset` is a built-in one, or the name of the user's preset file without its ending. A run that has
    components of the user's own imports their modules.
    """
    return Run(Path(folder, "cached_scores", name, f"seed{seed}", preset).absolute())


class Run:
    """A finished run. Get one from `load`. Nothing here trains a model or writes a file."""

    def __init__(self, work: Path) -> None:
        self._work = work
        if not any((work / name).exists() for name in ("scorer.json", "reranker.json")):
            raise InputError(f"{work} holds no finished run. Run the target `model` first.")
        data = CachedDataset(work.parent / "data/dataset.json")
        self._authors, self._papers = (pd.Index(data.part(ids)) for ids in ("author_ids", "paper_ids"))
        self._links, self._titles = data.part("links"), load_record(data.folder / "titles.json")["titles"]
        if (work / "reranker.json").exists():  # the first list prepares what all lists share, so make it now
            with suppress(InputError):  # a stale reranker must not stand in the way of `score`
                self.recommend(self._authors[self._links[0, 0]])

    def score(self, pairs: Iterable[tuple[Id, Id]] | pd.DataFrame | np.ndarray) -> np.ndarray:
        """The score, from 0 to 1, that each (author, paper) would get as a row of the test file.

        Ids are the user's own, and an unknown one is a node with no edges. In a DataFrame, columns called `author`
        and `paper` are found by name.
        """
        if isinstance(pairs, pd.DataFrame) and {"author", "paper"} <= set(pairs):
            pairs = pairs[["author", "paper"]]
        listed = pairs.to_numpy(object) if isinstance(pairs, pd.DataFrame) else np.array(list(pairs), object)
        if not len(listed):
            return np.empty(0)
        if listed.ndim != 2 or listed.shape[1] != 2:
            raise InputError("each pair must be an author and a paper")
        wanted = np.column_stack([_positions(listed[:, 0], self._authors), _positions(listed[:, 1], self._papers)])
        scorer, describer = self._scorer
        # Ranks within the list need the whole list.
        at_once = any(block.among == "list" for block in scorer.blocks.values())
        scores = np.empty(len(wanted))
        for chunk in chunks_of(len(wanted), len(wanted) if at_once else 100_000):
            columns = describer.columns(wanted[chunk])
            scores[chunk] = scorer.stage.predict(as_table(columns), list(columns))
        return np.where(scorer.known_first & is_among(wanted, self._links), 1, scores)

    def recommend(self, author: Id, k: int = 20) -> pd.DataFrame:
        """A known author's `k` best new papers: rank, paper, score, reason and, if the data has any, title."""
        return self._list(self._recommender, _known([author], self._authors, "author")[0], k)

    def recommend_for_papers(self, papers: Iterable[Id], k: int = 20) -> pd.DataFrame:
        """The reading list, as `recommend` gives it, of a new reader who cites these papers."""
        listed = [papers] if isinstance(papers, str) or not isinstance(papers, Iterable) else list(papers)
        cited = np.unique(_known(listed, self._papers, "paper"))
        graph = self._recommender.graph
        reader = graph.n_authors - 1  # the spare node, which has no edges
        links = np.column_stack([np.full(len(cited), reader), cited]).astype(np.int32)
        graph, reranker = graph.changed(link_rows=np.vstack([graph.link_rows, links])), self._reranker
        embeddings: dict[str, np.ndarray] = {}
        for name, run in reranker.runs.items():
            embeddings |= dict(zip(run.given_by(name), run.checked_fit(graph, Fitting(reranker.seed)), strict=True))
        return self._list(Recommender(graph, reranker.recipe, embeddings), reader, k)

    def _list(self, recommender: Recommender, author: int, k: int) -> pd.DataFrame:
        if k < 1:
            raise InputError(f"k must be at least 1, not {k}")
        lists = recommender.lists(np.array([author]), self._reranker.stacker, k)
        return table.as_table(lists, None, self._papers.to_numpy(), self._titles)

    @cached_property
    def _scorer(self) -> tuple[Scorer, Describer]:
        scorer = Scorer.load(self._model_file("scorer.json", "submission"))
        graph, embeddings = scorer.origin.reopen(self._work)
        return scorer, Describer(graph, scorer.blocks, embeddings)

    @cached_property
    def _reranker(self) -> Reranker:
        return Reranker.load(self._model_file("reranker.json", "recommend"))

    @cached_property
    def _recommender(self) -> Recommender:
        graph, embeddings = self._reranker.origin.reopen(self._work)
        return Recommender(graph, self._reranker.recipe, embeddings)

    def _model_file(self, name: str, target: str) -> Path:
        if not (self._work / name).exists():
            raise InputError(f"{self._work} has no {name}. Run the target `{target}` or `model` first.")
        return self._work / name


def _positions(wanted: Iterable[Id], ids: pd.Index) -> np.ndarray:
    """Past the end for an unknown id. 7 and "7" are the same id, as they are in a file."""
    spelled = pd.Series(list(wanted), dtype=object).astype("string").fillna("")
    try:
        # Arrow refuses 1.7 and 10**30, where NumPy would round or overflow.
        found = spelled.str.removesuffix(".0").astype("int64[pyarrow]") if ids.dtype.kind == "i" else spelled
    except ValueError as error:
        raise InputError(f"this run's ids are whole numbers: {error}") from None
    return positions(found, ids)


def _known(wanted: Sequence[Id], ids: pd.Index, kind: str) -> np.ndarray:
    found = _positions(wanted, ids)
    if unknown := [name for name, position in zip(wanted, found, strict=True) if position == len(ids)]:
        raise InputError(f"the data has no {kind} {unknown[0]!r}")
    return found
