"""Use a collection or a finished run from Python. This module is the public API; see docs/api.md."""

import warnings
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError, require_type
from linkstack.common.machine import require_full_install
from linkstack.common.read.cells import cells_of
from linkstack.common.read.faults import DATAFRAME
from linkstack.common.read.ids import IdIndex, as_text, whole_numbers
from linkstack.common.read.names import Wanted
from linkstack.common.read.tables import in_given_order, pick
from linkstack.common.store.datasets import CachedDataset
from linkstack.common.store.files import load_record
from linkstack.common.store.transactions import locked
from linkstack.common.waiting import waiting
from linkstack.data.pairs import PAIR_COLUMNS, is_among
from linkstack.data.sides import FEWEST_STRANGERS, seem_swapped
from linkstack.data.terms import Terms
from linkstack.features.describe import Describer
from linkstack.library.catalogue import Catalogue
from linkstack.library.collection.models import Models
from linkstack.library.collection.training import prepare
from linkstack.migrations.format2_collection import adopt_earlier_state
from linkstack.recommend.query import Task
from linkstack.recommend.recommender import Id, Recommender
from linkstack.recommend.saved_models import RERANKERS, SavedModels
from linkstack.recommend.updates import latest_update
from linkstack.scoring.scorer import Scorer

if TYPE_CHECKING:  # a list needs none of these, and the light install lacks the libraries of the first two
    from linkstack.evaluation.explain.explainer import Explainer
    from linkstack.evaluation.explain.explanation import Explanation
    from linkstack.library.reviewers.api import ReviewerMatch, match_reviewers

__all__ = ["Collection", "InputError", "ReviewerMatch", "Run", "load", "match_reviewers", "open_collection"]


def __getattr__(name: str) -> Any:
    """The code for finding reviewers is loaded when it is first used, so that a reading list starts sooner."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("linkstack.library.reviewers.api"), name)


def open_collection(folder: str | Path) -> "Collection":
    """Open a collection as it is now.

    An imported one answers at once. Any other folder, or one with `engine: workflow`, is trained first if need be.
    A setting that the lists do not follow gives a warning.

    Args:
        folder: A data folder, such as `linkstack import` writes.

    Example:
        >>> collection = open_collection("earth")
        >>> collection.recommend("Beta Bravo", since=2020)
    """
    require_type("folder", folder, str | PathLike, "a path")
    path = Path(folder).expanduser().absolute()
    adopt_earlier_state(path, None)
    models = Models(path)
    prepare(models)
    for line in models.warnings():
        warnings.warn(line, stacklevel=2)
    return Collection(models)


class Collection(Recommender):
    """A collection, with `recommend`, `recommend_for_papers`, `suggest` and `similar`. Get one from `open_collection`.

    It answers from the data as it was when it was opened. Open it again after an update.
    """

    def __init__(self, models: Models) -> None:
        self.folder, self.catalogue = models.folder, Catalogue(models.folder)
        with locked(self.folder), ThreadPoolExecutor() as pool:
            if not models.are_ready():
                raise InputError(f"{self.folder} was replaced or trained anew while it was being opened. Try again.")
            reading = pool.submit(self.catalogue.read_now)
            self.data_checksum = models.data.inputs_checksum()
            super().__init__(models.open(self.data_checksum))
            reading.result()
            for task in RERANKERS:
                self.models.corpus(task).former_papers = self.catalogue.former_ids["paper"]
                self.models.corpus(task).abstract_of = self.catalogue.abstract_of

    def _author_id(self, task: Task, author: Id) -> str:
        return super()._author_id(task, self.catalogue.heir_of(str(author)) or author)


def load(name: str, preset: str = "full", seed: int = 202, folder: str | Path = ".") -> "Run":
    """Open the run whose results are in FOLDER/submissions/NAME.

    A run that has components of the user's own imports their modules.

    Args:
        name: The run's NAME, which is its data folder's unless the config sets another.
        preset: A built-in one, or the name of the user's preset file without its ending.
        seed: The run's seed.
        folder: The folder that holds its `cached_scores/`.

    Example:
        >>> run = load("demo", preset="fast")
        >>> run.recommend(3, k=10)
    """
    require_full_install("`load`")
    for argument, given in {"name": name, "preset": preset, "folder": folder}.items():
        require_type(argument, given, str | PathLike, "text")
    return Run(Path(folder, "cached_scores", name, f"seed{seed}", preset).absolute())


class Run(Recommender):
    """A finished run, with `score`, `explain` and `table` beside a collection's lists. Get one from `load`."""

    def __init__(self, work: Path, for_lists: bool = True) -> None:
        if not any((work / name).exists() for name in ("scorer.json", *RERANKERS.values())):
            raise InputError(
                f"{work} holds no finished run. Run the target `model` first. The models that `linkstack suggest` "
                "trains are in the data folder, and `open_collection` opens those."
            )
        self._work, self._saved = work, SavedModels(work, latest_update(work.parent))
        super().__init__(self._saved)
        data = CachedDataset(work.parent / "data/dataset.json")
        self._authors, self._papers = (IdIndex(data.part(ids)) for ids in ("author_ids", "paper_ids"))
        self._links, self._terms = data.part("links"), Terms(**data.summary.get("terms", {}))
        if for_lists:
            self._prepare_lists(load_record(data.folder / "titles.json")["titles"])

    @waiting("Opening the run")
    def _prepare_lists(self, titles: list[str]) -> None:
        """The first list prepares what all lists share, so make it now. A missing or stale reranker is no fault yet."""
        author, paper = self._authors.known[self._links[0, 0]], self._papers.known[self._links[0, 1]]
        with suppress(InputError):
            self.recommend(author)
        with suppress(InputError):
            self._saved.reranker("readers")
            self.recommend_for_papers([paper])
        with suppress(InputError):
            self.suggest(title=max(titles[:1000], key=len, default="") or "a", authors=[author], references=[paper])

    def score(self, pairs: Iterable[tuple[Id, Id]] | pd.DataFrame | np.ndarray) -> np.ndarray:
        """The score, from 0 to 1, that each (author, paper) would get as a row of the test file.

        Args:
            pairs: In the user's own ids, of which an unknown one gives a warning and is a node with no edges. Pairs
                that seem swapped raise an `InputError`. A DataFrame's columns are found as a file's are: by name, or
                else by their order.

        Example:
            >>> run.score([(0, 17), (3, 250)])
        """
        listed = _as_pairs(pairs)
        if not len(listed):
            return np.empty(0)
        wanted = self._numbers(listed)
        with waiting("Scoring the pairs"):
            scorer, describer = self._scorer
            return np.where(scorer.known_first & is_among(wanted, self._links), 1, scorer.scores(describer, wanted))

    def explain(self, author: Id, paper: Id, paths: int = 10) -> "Explanation":
        """Why a pair has the score that `score` gives it: what each block and column adds, and the paths between them.

        Args:
            author: The pair's first end, by the user's own id.
            paper: Its second end.
            paths: The most paths to list.

        Example:
            >>> run.explain(0, 17).blocks
        """
        if not isinstance(paths, int) or paths < 1:
            raise InputError(f"paths must be a whole number from 1 on, not {paths!r}")
        wanted = self._numbers(_as_pairs([(author, paper)]))
        return self._explainer.explain((author, paper), wanted[0], bool(is_among(wanted, self._links)[0]), paths)

    def table(self, which: Literal["validation", "test"]) -> pd.DataFrame:
        """The ids, label, holdout, fold, scores and every named column of each pair. See docs/inspecting.md.

        Args:
            which: `validation` for the pairs of the run's holdouts, or `test` for the test file's rows, in its order.
        """
        from linkstack.scoring.aligned import AlignedTables

        with waiting("Making the table"):
            return pd.concat(AlignedTables(self._work).chunks(which), ignore_index=True)

    def _numbers(self, listed: np.ndarray) -> np.ndarray:
        wanted = np.column_stack([_positions(listed[:, 0], self._authors), _positions(listed[:, 1], self._papers)])
        self._check_known(listed, wanted)
        return wanted

    def _check_known(self, listed: np.ndarray, wanted: np.ndarray) -> None:
        is_unknown = wanted == [len(self._authors.known), len(self._papers.known)]
        if not (strangers := is_unknown.any(axis=1)).any():
            return
        ends = [as_text(pd.Series(list(ids), dtype=object)) for ids in listed.T]
        otherwise = (self._authors.find(ends[1]) < 0) | (self._papers.find(ends[0]) < 0)
        first, reword = tuple(listed[strangers.argmax()].tolist()), self._terms.reword
        # Numbers fit the other side by chance, so it takes several pairs to tell. One pair of names is enough.
        if seem_swapped(strangers, otherwise) and (strangers.sum() > FEWEST_STRANGERS or is_unknown.all(axis=1).any()):
            order = reword("give the author first, and then the paper")
            raise InputError(f"the pairs seem to be swapped, as {first} is: {order}")
        hint = "" if otherwise[strangers].any() else " The other way round they are known: the author comes first."
        warnings.warn(
            f"{strangers.sum():,} of {len(listed):,} pairs name {reword('an author or a paper')} that the run does not "
            f"know, the first being {first}. They are scored as nodes with no edges.{reword(hint)}",
            stacklevel=4,
        )

    @cached_property
    def _explainer(self) -> "Explainer":
        from linkstack.evaluation.explain.explainer import Explainer

        return Explainer(self._work, *self._scorer)

    @cached_property
    def _scorer(self) -> tuple[Scorer, Describer]:
        if not (self._work / "scorer.json").exists():
            raise InputError(f"{self._work} has no scorer.json. Run the target `submission` or `model` first.")
        scorer = Scorer.load(self._work / "scorer.json")
        graph, embeddings = scorer.origin.reopen(self._work, self._saved.graphs)
        return scorer, Describer(graph, scorer.blocks, embeddings)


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
        raise InputError("each pair must be two ids")
    return listed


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
