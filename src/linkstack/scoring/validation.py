"""The stacker's training rows: every holdout's validation pairs, with their labels, folds and columns."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise, starmap
from typing import Any, NamedTuple

import numpy as np

from linkstack.common.errors import InputError
from linkstack.common.metrics import auc, best_f1
from linkstack.common.store.arrays import CACHED_ROWS, Stored, Subset, Table, chunks_of, save_array
from linkstack.common.store.files import FilePath
from linkstack.data.pairs import is_among, keys_of
from linkstack.scoring.measures import measure
from linkstack.split.cache import CachedSplit, per_split
from linkstack.stackers.folds import FoldSettings, assign_folds


class _Part(NamedTuple):
    """One holdout's rows, as far as a stacker may learn from them."""

    subset: Subset  # of the holdout's list, for which there are columns
    learned: np.ndarray  # a mask of those
    pairs: np.ndarray  # this and the next are of the whole list, with any further non-links
    labels: np.ndarray

    @property
    def rows(self) -> np.ndarray:
        return self.subset.rows[self.learned]


class Validation:
    """The labelled pairs of one holdout after another. `files` lists their `splits`, `pairs` and `labels`.

    With `known_first`, a pair that is still a link of its graph scores 1, and no stacker sees it. In a cascade, the
    columns are for the `longer` lists, which go on with further non-links. If the files also say which of those are
    `open`, a stacker learns from these alone, and the others keep their `prefiltered` scores.
    """

    def __init__(self, files: Mapping[str, Any], known_first: bool) -> None:
        self.splits, self._prefiltered = list(map(CachedSplit.open, files["splits"])), files.get("prefiltered")
        self._files, self._known_first = dict(files.items()), known_first
        self.holdouts, self.lists, self._parts, self._sizes, known = [], [], [], [], []
        for number, split in enumerate(self.splits):
            own = split.stored(files["pairs"][number])
            labels = split.stored(files["labels"][number], pairs=own.fingerprint).values
            listed = split.stored(files["longer"][number], pairs=own.fingerprint) if files.get("longer") else own
            is_known = is_among(listed.values, split.part("links"))
            labels = np.pad(labels, (0, len(listed) - len(own)))
            subset = Subset(np.arange(len(listed)))
            if files.get("open"):
                subset = Subset.load(files["open"][number], listed.fingerprint)
            self._parts.append(_Part(subset, ~(known_first & is_known[subset.rows]), listed.values, labels))
            self.holdouts.append({"graph": split.fingerprint, "pairs": own.fingerprint})
            self.lists.append(listed.fingerprint)
            self._sizes.append(len(own))
            known.append(is_known[: len(own)])
        parts = list(zip(self._parts, self._sizes, strict=True))
        self.pairs = np.vstack([part.pairs[:size] for part, size in parts])
        self.labels = np.concatenate([part.labels[:size] for part, size in parts])
        self.known = np.concatenate(known)
        self.spans = list(starmap(slice, pairwise([0, *accumulate(self._sizes)])))  # of each holdout's pairs
        self.learned = np.concatenate([np.isin(np.arange(size), part.rows, kind="table") for part, size in parts])
        self.is_judged = np.concatenate([part.rows < size for part, size in parts])  # of the training rows
        self.odds = sum(int((part.labels == 0).sum()) for part in self._parts) / max(int((self.labels == 0).sum()), 1)
        self.aligned_to = {what: "+".join(holdout[what] for holdout in self.holdouts) for what in ("graph", "pairs")}
        if not self.labels[self.learned].any():
            raise InputError("no held-out link is left to learn from. If rows repeat, set split: {unit: pair}.")

    def tables(self, blocks: Sequence[FilePath]) -> list[Table]:
        """A table for each holdout, from the files of its blocks, which are listed holdout after holdout."""
        return [self.table(number, paths) for number, paths in enumerate(per_split(blocks, len(self.holdouts)))]

    def table(self, number: int, blocks: Sequence[FilePath]) -> Table:
        """One holdout's table. Its `places` say which pairs it has."""
        return Table(blocks, self._parts[number].subset, graph=self.holdouts[number]["graph"], pairs=self.lists[number])

    def training_rows(self, blocks: Sequence[FilePath], only: str = "") -> tuple[np.ndarray, np.ndarray, list[str]]:
        """The table, its labels and its columns' names. `only` picks the columns whose names start with it.

        It has `odds` times as many non-links as the validation pairs do.
        """
        tables = self.tables(blocks)
        if any(table.columns != tables[0].columns for table in tables):
            raise InputError("the holdouts' columns differ. Recompute them with -R validation_block.")
        used = [name.startswith(only) for name in tables[0].columns]
        values, filled = np.empty((len(self.is_judged), sum(used)), np.float32), 0
        for table, part in zip(tables, self._parts, strict=True):
            for chunk in chunks_of(len(table), CACHED_ROWS):
                rows = table.rows(chunk.start + np.flatnonzero(part.learned[chunk]))
                values[filled : filled + len(rows)] = rows if all(used) else rows.compress(used, axis=1)
                filled += len(rows)
        return values, self._training_labels(), [name for name in tables[0].columns if name.startswith(only)]

    def folds(self, settings: FoldSettings, seed: int) -> np.ndarray:
        """The fold of each training row."""
        return assign_folds(self._training_labels(), settings.count, seed, self.groups(settings))

    def groups(self, settings: FoldSettings) -> np.ndarray | None:
        """A number for each training row, which those share that must share a fold."""
        parts = zip(self.splits, self._parts, strict=True)
        pairs = np.vstack([_in_dataset(split, part.pairs[part.rows]) for split, part in parts])
        if self.splits[0].graph_kind != "bipartite":  # a pair and its reverse have many columns in common
            pairs.sort()
        return {"none": None, "pair": keys_of(pairs), "author": pairs[:, 0]}[settings.group]

    @cached_property
    def dataset_pairs(self) -> np.ndarray:
        """`pairs` by the dataset's numbers."""
        parts = zip(self.splits, self.spans, strict=True)
        return np.vstack([_in_dataset(split, self.pairs[span]) for split, span in parts])

    def folds_of_pairs(self, settings: FoldSettings, seed: int) -> np.ndarray:
        """The fold in which each validation pair got its score, from the stacker or the prefilter, or else -1."""
        folds = np.full(len(self.labels), -1)
        if self._files.get("open"):
            folds = Validation(self._files | {"open": []}, self._known_first).folds_of_pairs(settings, seed)
        folds[self.learned] = self.folds(settings, seed)[self.is_judged]
        return folds

    def in_holdout(self, number: int, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From a score for each training row: one for each pair of a holdout's list, or 1, and which were given."""
        part, first = self._parts[number], sum(len(part.rows) for part in self._parts[:number])
        spread, given = np.ones(len(part.pairs)), np.zeros(len(part.pairs), bool)
        spread[part.rows], given[part.rows] = scores[first : first + len(part.rows)], True
        return spread, given

    def save_scores(self, path: FilePath, learned_scores: np.ndarray) -> None:
        """Store a score for every pair: those given for the `learned` ones, the prefilter's, and 1 for known links."""
        scores = np.ones(len(self.labels))
        if self._prefiltered:
            prefiltered = zip(self._prefiltered, self.lists, self._sizes, strict=True)
            scores = np.concatenate([Stored(file, pairs=pairs).values[:size] for file, pairs, size in prefiltered])
        scores[self.learned] = learned_scores
        save_array(path, scores, ["score"], **self.aligned_to)

    def _training_labels(self) -> np.ndarray:
        return np.concatenate([part.labels[part.rows] for part in self._parts])

    def load_scores(self, path: FilePath) -> np.ndarray:
        """Read what `save_scores` stored for these same pairs."""
        return Stored(path, **self.aligned_to).values

    def measure(self, scores: np.ndarray, metric: str = "f1") -> dict[str, Any]:
        """F1, AUC and `metric`, on all pairs and on those unseen in the graph: repeated rows flatter the former."""
        found: dict[str, Any] = {}
        for suffix, rows in (("", slice(None)), ("_unseen", ~self.known)):
            labels = self.labels[rows]
            figures = [*best_f1(labels, scores[rows]), auc(labels, scores[rows])] if labels.any() else [None] * 3
            found |= {f"oof_{name}{suffix}": x for name, x in zip(("f1", "threshold", "auc"), figures, strict=True)}
            if metric not in ("f1", "auc"):
                holdouts = np.repeat(np.arange(len(self._sizes)), self._sizes)  # each ranks its own pairs
                authors = self.pairs[:, 0] * len(self._sizes) + holdouts
                found[f"oof_{metric}{suffix}"] = measure(metric, labels, scores[rows], authors[rows])
        return found


def _in_dataset(split: CachedSplit, pairs: np.ndarray) -> np.ndarray:
    """Training graphs in time number their nodes differently."""
    return np.column_stack([split.numbers("author")[pairs[:, 0]], split.numbers("paper")[pairs[:, 1]]])
