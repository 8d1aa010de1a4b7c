"""The stacker's training rows: every mask's validation pairs, with their labels, folds and columns."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from linkstack.core.errors import InputError
from linkstack.core.metrics import auc, best_f1
from linkstack.core.store.arrays import CACHED_ROWS, Stored, Table, chunks_of, save_array
from linkstack.core.store.files import FilePath
from linkstack.papers.data.pairs import is_among, keys_of
from linkstack.papers.snapshots.cache import CachedSnapshot, per_view
from linkstack.stackers.folds import FoldSettings, assign_folds


class Validation:
    """Every mask's labelled pairs, one mask after another. `files` lists the masks' `snapshots`, `pairs` and `labels`.

    With `known_first`, a pair that is still a link of its graph scores 1, and no stacker sees it.
    """

    def __init__(self, files: Mapping[str, Any], known_first: bool) -> None:
        self.masks, pairs, labels, known = [], [], [], []
        self.snapshots = list(map(CachedSnapshot.open, files["snapshots"]))
        for snapshot, pairs_path, labels_path in zip(self.snapshots, files["pairs"], files["labels"], strict=True):
            listed = snapshot.stored(pairs_path)
            self.masks.append({"graph": snapshot.fingerprint, "pairs": listed.fingerprint})
            pairs.append(listed.values)
            labels.append(snapshot.stored(labels_path, pairs=listed.fingerprint).values)
            known.append(is_among(listed.values, snapshot.part("links")))
        self.pairs, self.labels, self.known = np.vstack(pairs), np.concatenate(labels), np.concatenate(known)
        self._own_pairs = pairs
        self.learned = ~self.known if known_first else np.ones(len(self.known), dtype=bool)
        self.aligned_to = {what: "+".join(mask[what] for mask in self.masks) for what in ("graph", "pairs")}
        if not self.labels[self.learned].any():
            raise InputError("no held-out link is left to learn from. If rows repeat, set split: {unit: pair}.")

    def tables(self, blocks: Sequence[FilePath]) -> list[Table]:
        """A table for each mask, from the files of its blocks, which are listed mask after mask."""
        views = zip(per_view(blocks, len(self.masks)), self.masks, strict=True)
        return [Table(paths, **aligned_to) for paths, aligned_to in views]

    def training_rows(self, blocks: Sequence[FilePath], only: str = "") -> tuple[np.ndarray, np.ndarray, list[str]]:
        """The table, its labels and its columns' names. `only` picks the columns whose names start with it."""
        tables = self.tables(blocks)
        if any(table.columns != tables[0].columns for table in tables):
            raise InputError("the masks' columns differ. Recompute them with -R validation_block.")
        used = [name.startswith(only) for name in tables[0].columns]
        values, read, filled = np.empty((self.learned.sum(), sum(used)), np.float32), 0, 0
        for table in tables:
            for chunk in chunks_of(len(table), CACHED_ROWS):
                rows = table.rows(chunk)[self.learned[read:][chunk]]
                values[filled : filled + len(rows)] = rows if all(used) else rows.compress(used, axis=1)
                filled += len(rows)
            read += len(table)
        return values, self.labels[self.learned], [name for name in tables[0].columns if name.startswith(only)]

    def folds(self, settings: FoldSettings, seed: int) -> np.ndarray:
        """The fold of each row that a stacker learns from."""
        by_mask = zip(self.snapshots, self._own_pairs, strict=True)
        # Snapshots in time number their nodes differently.
        pairs = np.vstack(
            [
                np.column_stack([one.numbers("author")[own[:, 0]], one.numbers("paper")[own[:, 1]]])
                for one, own in by_mask
            ]
        )
        pairs = pairs[self.learned]
        groups = {"none": None, "pair": keys_of(pairs), "author": pairs[:, 0]}[settings.group]
        return assign_folds(self.labels[self.learned], settings.count, seed, groups)

    def save_scores(self, path: FilePath, learned_scores: np.ndarray) -> None:
        """Store a score for every pair: those given for the rows that were learned from, and 1 for known links."""
        scores = np.ones(len(self.labels))
        scores[self.learned] = learned_scores
        save_array(path, scores, ["score"], **self.aligned_to)

    def load_scores(self, path: FilePath) -> np.ndarray:
        """Read what `save_scores` stored for these same pairs."""
        return Stored(path, **self.aligned_to).values

    def measure(self, scores: np.ndarray) -> dict[str, Any]:
        """Each metric on all pairs, and on those unseen in the graph: repeated rows flatter the former."""
        found: dict[str, Any] = {}
        for suffix, rows in (("", slice(None)), ("_unseen", ~self.known)):
            labels = self.labels[rows]
            figures = [*best_f1(labels, scores[rows]), auc(labels, scores[rows])] if labels.any() else [None] * 3
            found |= {f"oof_{name}{suffix}": x for name, x in zip(("f1", "threshold", "auc"), figures, strict=True)}
        return found
