"""Search the stacker's settings without one fold, and let that fold judge the winner.

The best of many trials is partly just lucky, so its figure in the search says too much. Only the one comparison on the
fold that was set aside is reported as the gain.
"""

import logging
import time
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import count, cycle
from typing import Any, NamedTuple

import numpy as np
import optuna

from linkstack.common.components.fitting import Fitting
from linkstack.common.errors import InputError
from linkstack.evaluation.compare.tuning import RANDOM_TRIALS, distribution_of, setting_of
from linkstack.evaluation.paired import Difference, Judged, sign_of
from linkstack.evaluation.tune.settings import TuneSettings
from linkstack.scoring.measures import measure
from linkstack.scoring.validation import Validation
from linkstack.stackers.folds import FoldSettings, assign_folds, out_of_fold
from linkstack.stackers.interface import Fitted, Stacker

log = logging.getLogger(__name__)
SET_ASIDE = 0  # the fold that the search never sees
ERRORS_IN_INTERVAL = 2 * 1.96


class Member(NamedTuple):
    """A stacker that reads columns, with its score for each judged training row."""

    stacker: Stacker
    columns: list[str]
    scores: np.ndarray
    seconds: float = 0  # that those took


class _OutOfTime(Exception):
    """Ends a trial between two folds."""


class StackTuner:
    """`files` are the inputs of the rule `tune_stacker`, and `run` has its `known_first`, `folds` and `metric`."""

    def __init__(
        self, files: Mapping[str, Any], run: Mapping[str, Any], blend: Stacker | None, fitting: Fitting
    ) -> None:
        self._started, self._blend, self._fitting, self.metric = time.monotonic(), blend, fitting, run["metric"]
        self._validation = validation = Validation(files, run["known_first"])
        self._table, self._labels, self._columns = validation.training_rows(files["columns"])
        self._own_scores = validation.load_scores(files["scores"])
        settings = FoldSettings(**run["folds"])
        self._folds, groups = validation.folds(settings, fitting.seed), validation.groups(settings)
        self._searched = searched = np.flatnonzero(self._folds != SET_ASIDE)  # of the training rows
        groups = None if groups is None else groups[searched]
        self._inner_folds = assign_folds(self._labels[searched], settings.count, fitting.seed, groups)
        self._growth = settings.count / (settings.count - 1)  # how much longer the same folds take on all the rows
        holdouts = np.repeat(np.arange(len(validation.spans)), [span.stop - span.start for span in validation.spans])
        ends = validation.dataset_pairs[:, : 1 if validation.splits[0].graph_kind == "bipartite" else 2]
        self._pairs = Judged(ends, holdouts, validation.labels)
        is_aside = validation.folds_of_pairs(settings, fitting.seed) == SET_ASIDE
        self._in_search, self._set_aside = ~validation.known & ~is_aside, ~validation.known & is_aside
        if not all(self._pairs.only(rows).can_judge for rows in (self._in_search, self._set_aside)):
            raise InputError("too few held-out links to tune on. Raise split.masks or split.held_out.")

    def member(self, stacker: Stacker, blocks: Sequence[str], scores: str) -> Member:
        """One of the run's own, from the blocks that it reads and the file of its out-of-fold scores."""
        columns = [name for name in self._columns if name.partition(".")[0] in blocks]
        return Member(stacker, columns, self._validation.load_scores(scores)[self._validation.learned])

    def tune(self, own: list[Member], keys: Mapping[str, list[str]], limits: TuneSettings) -> dict[str, Any]:
        """What the search found, and in `settings` what to use: the winner's if it passes, and else the run's own."""
        best, trials = self._search(own, keys, limits)
        found = {"metric": self.metric, "trials": trials, "pairs_set_aside": int(self._set_aside.sum())}
        changed = [new.stacker is not old.stacker for new, old in zip(best, own, strict=True)]
        if any(changed):
            every_row = np.arange(len(self._labels))
            refitted = [
                self._fitted(new, every_row, self._folds) if differs else old
                for new, old, differs in zip(best, own, changed, strict=True)
            ]
            found |= self._check(self._scores(refitted, every_row, self._folds))
        chosen = best if found.get("accepted") else own
        return (
            {"accepted": False}
            | found
            | {
                "own": _settings_of(own),
                "best_in_search": _settings_of(best),
                "settings": _settings_of(chosen),
                "seconds": round(time.monotonic() - self._started, 1),
            }
        )

    def _search(
        self, own: list[Member], keys: Mapping[str, list[str]], limits: TuneSettings
    ) -> tuple[list[Member], list[dict[str, Any]]]:
        """A blend's members take turns. Each trial changes one of them, beside the best that the others have so far."""
        end, trials = self._started + 60 * limits.minutes, list[dict[str, Any]]()
        studies = {place: _study(self._fitting.seed) for place, one in enumerate(own) if one.stacker.name in keys}
        try:
            best = [self._fitted(member, self._searched, self._inner_folds, end) for member in own]
        except _OutOfTime:
            return own, trials
        highest, usual_seconds = self._figure_in_search(best), min(best[place].seconds for place in studies)
        for _, place in zip(range(limits.trials), cycle(studies)):
            stacker, study = own[place].stacker, studies[place]
            to_check = (new.seconds for new, old in zip(best, own, strict=True) if new.stacker is not old.stacker)
            if time.monotonic() + usual_seconds > (last := end - self._growth * sum(to_check)):
                break
            space: dict[str, Any] = {key: stacker.search_space[key] for key in keys[stacker.name]}
            trial = study.ask({key: distribution_of(each) for key, each in space.items()})
            drawn = {key: setting_of(space[key], value) for key, value in trial.params.items()}
            try:
                changed = own[place]._replace(stacker=stacker.tuned(drawn))
                tried = self._fitted(changed, self._searched, self._inner_folds, last)
            except (InputError, _OutOfTime) as error:  # the first, for a learning rate at which training diverges
                log.debug("no result for %s: %r", drawn, error)
                study.tell(trial, state=optuna.trial.TrialState.FAIL)
                continue
            members = [*best[:place], tried, *best[place + 1 :]]
            study.tell(trial, figure := self._figure_in_search(members))
            trials.append({"stacker": stacker.name, "drawn": drawn, "figure": sign_of(self.metric) * figure})
            log.debug("trial %d: %s", len(trials), trials[-1])
            if figure > highest:
                best, highest = members, figure
        return best, trials

    def _fitted(self, member: Member, rows: np.ndarray, folds: np.ndarray, end: float = np.inf) -> Member:
        """Scores out of fold, as the run makes them. It gives up if they and their check would not be done by `end`."""
        started, fitting = time.monotonic(), self._fitting._replace(final=False, columns=member.columns)
        used, done = np.array([self._columns.index(name) for name in member.columns]), count()

        def fit(table: np.ndarray, labels: np.ndarray) -> Fitted:
            expected = (time.monotonic() - started) / max(next(done), 1) * (folds.max() + 1)
            if started + (1 + self._growth) * expected > end:
                raise _OutOfTime
            return Fitted.fit(member.stacker, table, labels, fitting, self._validation.odds)

        table = self._table if (len(rows), len(used)) == self._table.shape else self._table[np.ix_(rows, used)]
        scores = out_of_fold(fit, table, self._labels[rows], folds)[self._validation.is_judged[rows]]
        return member._replace(scores=scores, seconds=time.monotonic() - started)

    def _scores(self, members: list[Member], rows: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """For every validation pair. Those that are not among the training `rows` keep the run's own."""
        validation, joined = self._validation, members[0].scores
        is_judged = validation.is_judged[rows]
        if self._blend:
            fit = partial(Fitted.fit, self._blend, fitting=self._fitting._replace(columns=self._blend.members))
            each = np.column_stack([member.scores for member in members]).astype(float)
            joined = out_of_fold(fit, each, self._labels[rows][is_judged], folds[is_judged])
        pair_of_row = np.zeros(len(self._labels), int)
        pair_of_row[validation.is_judged] = np.flatnonzero(validation.learned)
        scores = self._own_scores.copy()
        scores[pair_of_row[rows][is_judged]] = joined
        return scores

    def _figure_in_search(self, members: list[Member]) -> float:
        """Higher is better."""
        pairs, scores = self._pairs.only(self._in_search), self._scores(members, self._searched, self._inner_folds)
        return sign_of(self.metric) * (
            measure(self.metric, pairs.labels, scores[self._in_search], pairs.ends_in_lists[:, 0]) or 0
        )

    def _check(self, scores: np.ndarray) -> dict[str, Any]:
        """Set the winner's out-of-fold scores beside the run's own."""
        rows, names = self._set_aside, (f"oof_{self.metric}", f"oof_{self.metric}_unseen")
        aside = Difference.of(self.metric, self._pairs.only(rows), self._own_scores[rows], scores[rows])
        before, after = (self._validation.measure(each, self.metric) for each in (self._own_scores, scores))
        return {
            "set_aside": aside._asdict(),
            "all_folds": {"first": before[names[0]], "second": after[names[0]]},
            "accepted": holds_up(self.metric, aside, [after[name] - before[name] for name in names]),
        }


def holds_up(metric: str, aside: Difference, changes_overall: Sequence[float]) -> bool:
    """The winner must gain more than a standard error on the fold set aside, and lose nothing on all the folds."""
    sign, error = sign_of(metric), (aside.high - aside.low) / ERRORS_IN_INTERVAL
    return bool(sign * (aside.second - aside.first) > error and all(sign * change >= 0 for change in changes_overall))


def _study(seed: int) -> optuna.Study:
    sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=seed)
    return optuna.create_study(sampler=sampler, direction="maximize")


def _settings_of(members: list[Member]) -> dict[str, Any]:
    sections = {member.stacker.name: member.stacker.settings.model_dump(mode="json") for member in members}
    return {name: section for name, section in sections.items() if section}
