"""Estimate how many of the test rows are links, and how good their scores are, from labelled rows that are like them.

Each test row gets its chance of being a link. Any metric, with those chances for labels, is then the expected one.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from linkstack.common.seeds import named_rng
from linkstack.common.settings import GraphKind
from linkstack.common.store.arrays import Stored, Table
from linkstack.common.store.files import load_record
from linkstack.data.pairs import is_among
from linkstack.scoring.calibration import calibrate, rows_of_each_author, shifted, with_one_link_each
from linkstack.scoring.cutoff import Estimate, decide, f1_curve
from linkstack.scoring.fallback import Fallback
from linkstack.scoring.measures import figures_of, is_by_author
from linkstack.scoring.resemblance import telling_auc
from linkstack.scoring.rows import FEWEST_OF_A_LABEL, FEWEST_ROWS, STRATA, Rows
from linkstack.scoring.validation import Validation
from linkstack.split.cache import CachedSplit

MOST_ROWS = 200_000
RANK_COLUMN = re.compile(r"[._](?:rank|percentile|z)(?:_|$)")
TOLD_APART, MOST_UNJUDGED = 0.64, 0.05  # the classifier's AUC, and the share of the rows in strata that holdouts lack
MOSTLY_LINKS, LEAST_SHARE = 0.85, 0.0005


class TestRows(NamedTuple):
    """The rows of the test file."""

    pairs: np.ndarray
    scores: np.ndarray
    known: np.ndarray  # a mask of the training links
    is_cold: np.ndarray  # a mask of those whose author or paper has no training link
    distinct: np.ndarray  # each one's place among the distinct pairs

    @classmethod
    def load(cls, files: Mapping[str, Any], scores: str) -> "TestRows":
        """From a rule's `test`: the pairs, the rows, which are known links, and the dataset's links."""
        pairs, links = Stored(files["test"][0]), Stored(files["test"][3]).values
        rows = Stored(files["test"][1], pairs=pairs.fingerprint)
        known, values = (Stored(path, rows=rows.fingerprint).values for path in (files["test"][2], scores))
        ends = [links] * 2 if _graph_kind(files) == "directed" else links.T
        is_warm = np.logical_and(*(np.isin(pairs.values[:, side], ends[side], kind="table") for side in (0, 1)))
        return cls(pairs.values[rows.values], values, known, ~is_warm[rows.values], rows.values)

    def only(self, rows: np.ndarray | slice) -> "TestRows":
        """Those that `rows` picks."""
        return TestRows(*(part[rows] for part in self))


def estimate_test(files: Mapping[str, Any], metric: str, seed: int, by_stratum: bool) -> tuple[np.ndarray, Estimate]:
    """Each test row's probability, and the estimate. `files` are the inputs of the rule `estimate`."""
    test, rng = TestRows.load(files, files["scores"]), named_rng(seed, "estimate")
    sources = _labelled_rows(files)
    labelled, judges = _most_trusted(sources)
    judge = next(name for name in sources if name in judges)
    labelled = labelled.only(rng.permutation(len(labelled.labels))[:MOST_ROWS])

    links = CachedSplit.open(files["test_split"][0]).part("links")
    no_labels, no_columns = np.zeros(len(test.pairs), np.int8), np.empty((len(test.pairs), 0))
    every = Rows.of(links, test.pairs, test.scores, no_labels, no_columns, _graph_kind(files))
    each = rows_of_each_author(test.pairs[:, 0])
    sample = np.sort(rng.permutation(len(test.pairs))[: None if each or is_by_author(metric) else MOST_ROWS])
    is_open = ~test.known[sample]
    asked = every.only(sample[is_open])
    if files["test_columns"]:
        table = Table(files["test_columns"], pairs=Stored(files["test"][0]).fingerprint)
        asked = asked._replace(steady=_without_ranks(table.rows(test.distinct[sample[is_open]]), table.columns))
    rescored = None
    if files["rescored"]:
        rescored = Stored(files["rescored"][0]).values[test.distinct[sample[is_open]]]
        rescored = np.where(np.array(judges)[asked.strata] == "holdouts", rescored, np.nan)
    calibrated, chances = calibrate(labelled, asked, seed, by_stratum, rescored), np.ones(len(sample))
    chances[is_open], probabilities = calibrated.chances, shifted(test.scores, calibrated.shifts[every.strata])

    if each and round(each * chances.mean()) == 1:
        chances = with_one_link_each(chances, test.pairs[:, 0])

    known_share = float(test.known.mean())
    share = known_share + (1 - known_share) * (float(chances[is_open].mean()) if is_open.any() else 0)
    some = test._replace(scores=probabilities).only(sample)
    estimate = Estimate(share, known_share, *f1_curve(some.scores, some.known, chances))
    expected = figures_by_kind(chances, some, metric, estimate.share_for(estimate.default)) | {"share": share}
    doubts = _doubts(labelled, asked, calibrated.chances, _unlearned_share(files, some.pairs) * (judge != "validation"))
    return probabilities, estimate._replace(expected=expected | {"judged_by": judge, **doubts})


def figures_by_kind(
    labels: np.ndarray, rows: TestRows, metric: str, ratio: float, labelled: np.ndarray | slice = slice(None)
) -> dict[str, Any]:
    """The figures of the `labelled` rows, and of the warm and the cold ones. F1 is for the cutoff at `ratio` of all."""
    predicted, rows = decide(rows.scores, rows.known, ratio)[labelled], rows.only(labelled)

    def figures(some: np.ndarray | slice) -> dict[str, Any]:
        return figures_of(metric, labels[some], rows.scores[some], rows.pairs[some, 0], predicted[some])

    kinds = {"warm": ~rows.is_cold, "cold": rows.is_cold}
    parts = {
        kind: {"of_all_rows": float(own.mean()), **figures(own)}
        for kind, own in kinds.items()
        if own.sum() >= FEWEST_ROWS
    }
    return {**figures(slice(None)), "ratio": ratio, **parts}


def _graph_kind(files: Mapping[str, Any]) -> GraphKind:
    return CachedSplit.open(files["splits"][0]).graph_kind


def _labelled_rows(files: Mapping[str, Any]) -> dict[str, Rows]:
    """The user's own pairs, a holdout that only checks, and the out-of-fold pairs, without their training links."""
    found = {}
    for name, split in (("validation", "test_split"), ("check", "check_split")):
        if files[name]:
            pairs, links = Stored(files[name][0]), CachedSplit.open(files[split][0]).part("links")
            labels, scores, columns = (Stored(path, pairs=pairs.fingerprint) for path in files[name][1:])
            steady = _without_ranks(columns.values, columns.columns)
            is_known = is_among(pairs.values, Stored(files["test"][3]).values if name == "validation" else links)
            rows = Rows.of(links, pairs.values, scores.values, labels.values, steady, _graph_kind(files))
            found[name] = rows.only(~is_known)
    return found | {"holdouts": _out_of_fold_rows(files)}


def _out_of_fold_rows(files: Mapping[str, Any]) -> Rows:
    validation, parts = Validation(files, known_first=False), []
    scores, tables = validation.load_scores(files["oof"]), files["columns"] and validation.tables(files["columns"])
    for number, (split, own) in enumerate(zip(validation.splits, validation.spans, strict=True)):
        pairs = validation.pairs[own]
        steady = _without_ranks(tables[number].rows(), tables[number].columns) if tables else np.empty((len(pairs), 0))
        parts.append(Rows.of(split.part("links"), pairs, scores[own], validation.labels[own], steady, split.graph_kind))
    return Rows.joined(parts).only(~validation.known)


def _most_trusted(sources: Mapping[str, Rows]) -> tuple[Rows, list[str]]:
    """For each stratum, the rows of the first source that has enough. And the names of those sources."""
    parts, names = [], []
    for stratum in STRATA:
        own = {name: rows.only(rows.strata == stratum) for name, rows in sources.items()}
        names.append(next((name for name, rows in own.items() if rows.are_enough), "holdouts"))
        parts.append(own[names[-1]])
    return Rows.joined(parts), names


def _without_ranks(table: np.ndarray, columns: Sequence[str]) -> np.ndarray:
    """Ranks within a list look alike whatever its share of links is."""
    return table.compress([not RANK_COLUMN.search(name) for name in columns], axis=1)


def _doubts(labelled: Rows, asked: Rows, chances: np.ndarray, unlearned: float) -> dict[str, Any]:
    """Whether the labelled rows resemble the test's, and what speaks against relying on the figures.

    `unlearned` is the share of the rows with an unknown id, on a side where the holdouts have no such node.
    """
    if len(chances) < FEWEST_ROWS:
        doubt = f"besides any training links, the test has {len(chances)} rows, too few to set beside the holdouts"
        return {"resembles_test": None, "doubt": doubt}
    counts = np.bincount(labelled.strata, minlength=len(STRATA))
    unjudged, telling = (counts[asked.strata] < FEWEST_ROWS).mean(), telling_auc(labelled, asked, chances)
    found = None
    if unlearned > MOST_UNJUDGED:
        found = f"{unlearned:.0%} of them have an unknown id, and the holdouts have no such pairs"
    elif unjudged > MOST_UNJUDGED:
        found = f"{unjudged:.0%} of them have a cold author or paper, and the holdouts have next to none"
    elif chances.mean() > MOSTLY_LINKS:
        found = "nearly all of them look like links, so any non-links are harder than the holdouts'"
    elif chances.sum() < max(FEWEST_OF_A_LABEL, LEAST_SHARE * len(chances)):
        found = "hardly any of them looks like a held-out link"
    elif telling > TOLD_APART + len(chances) ** -0.5:
        found = f"a classifier tells them from the labelled pairs, with an AUC of {telling:.2f}"
    return {"resembles_test": not found, "telling_auc": telling, "doubt": found}


def _unlearned_share(files: Mapping[str, Any], pairs: np.ndarray) -> float:
    sizes, counts = load_record(files["dataset"]), [load_record(path)["cold_pairs"] for path in files["splits"]]
    kinds = fallback.kinds if (fallback := Fallback.for_holdouts(counts, "uniform")) else []
    is_unknown = (pairs == [sizes["authors"], sizes["papers"]]) & ["blank authors" in kinds, "blank papers" in kinds]
    return float(is_unknown.any(axis=1).mean())
