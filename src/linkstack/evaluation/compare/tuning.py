"""Try one model's settings, as Optuna proposes them. A trial depends on earlier ones alone, so a search can go on."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from linkstack.common.components.fitting import Fitting
from linkstack.common.components.search import EarlyStop, Range
from linkstack.common.errors import InputError
from linkstack.common.progress import progress
from linkstack.embeddings.interface import Embedding
from linkstack.evaluation.compare.models import ComparedModel, fit_alone
from linkstack.evaluation.compare.trials import Result, Trial
from linkstack.evaluation.compare.tuning_split import TuningSplit
from linkstack.recommend.retrieve.candidates import Retriever

log = logging.getLogger(__name__)
optuna.logging.set_verbosity(optuna.logging.ERROR)
RANDOM_TRIALS = 8  # before Optuna starts to learn from the results
FIRST_CHECK, CHECKS_GROW_BY = 2, 1.4  # in epochs, and as a factor
LEAST_GAIN = 0.001  # over the best trial so far, for a fit to be worth finishing
LEAST_SHARE = 0.1  # of the most epochs. Before that, a model may still stand on its first plateau


class Tuner:
    """Searches the model's space, but for the `fixed` keys. A retriever's `read` models keep their own settings."""

    def __init__(
        self,
        model: Embedding | Retriever,
        fixed: Collection[str],
        read: Mapping[str, Embedding],
        tuning_split: TuningSplit,
        fitting: Fitting,
    ) -> None:
        self.model, self.tuning_split, self.fitting = model, tuning_split, fitting
        left_alone = {*fixed, *model.idle_keys(tuning_split.graph.kind)}
        search = {key: space for key, space in model.search.items() if key not in left_alone}
        self.epochs = {key: space.most for key, space in search.items() if isinstance(space, EarlyStop)}
        self.search: dict[str, Any] = {key: space for key, space in search.items() if key not in self.epochs}
        self.arrays = {name: fit_alone(each, tuning_split.graph, fitting) for name, each in read.items()}

    def continued(self, earlier: Sequence[Trial], budget: int) -> list[Trial]:
        """The earlier trials, and more up to the budget. The very first is of the model's own settings."""
        trials = list(earlier)
        for _ in progress(range(len(trials), budget), "trials"):
            started, drawn = time.perf_counter(), self._proposal(trials) if trials else None
            same = [trial.results for trial in trials if trial.drawn == drawn]
            results = same[0] if same else self._of_own_settings() if drawn is None else self._of(drawn, trials)
            trials.append(Trial(drawn, results, time.perf_counter() - started))
            log.debug("trial %d: %s", len(trials), results)
        return trials

    def _proposal(self, trials: Sequence[Trial]) -> dict[str, Any]:
        tasks, space = self.tuning_split.tasks, {key: distribution_of(each) for key, each in self.search.items()}
        sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=len(trials))
        study = optuna.create_study(sampler=sampler, directions=["maximize"] * len(tasks))
        for trial in trials[1:]:
            values = [trial.results[task].value if trial.results else 0 for task in tasks]
            study.add_trial(optuna.trial.create_trial(params=trial.drawn, distributions=space, values=values))
        return study.ask(space).params

    def _of_own_settings(self) -> dict[str, Result]:
        values = self.tuning_split.measure(self._fitted(self.model))
        return {task: Result(value, {}) for task, value in values.items()}

    def _of(self, drawn: Mapping[str, Any], earlier: Sequence[Trial]) -> dict[str, Result]:
        changes = {key: setting_of(self.search[key], value) for key, value in drawn.items()} | self.epochs
        if isinstance(model := self.model.with_settings(changes), Embedding) and len(model.runs()) > 1:
            changes = {key: value for key, value in changes.items() if key not in self.epochs}  # no run speaks for all
        model, watch = self.model.with_settings(changes), _Watch(self, changes, earlier)
        try:
            with suppress(_NoGain):
                watch.check(self._fitted(model, watch if self.epochs.keys() & changes.keys() else None), changes)
        except InputError as error:  # such as a learning rate at which training diverges
            log.debug("the trial failed: %s", error)
        return watch.best

    def _fitted(self, model: Embedding | Retriever, judge: "_Watch | None" = None) -> ComparedModel:
        graph = self.tuning_split.graph.changed()  # or it would keep what each trial derives
        if isinstance(model, Retriever):
            return ComparedModel(graph, model, self.arrays)
        return ComparedModel(graph, model, {model.name: fit_alone(model, graph, self.fitting._replace(judge=judge))})


class _NoGain(Exception):
    """Ends a fit from within."""


class _Watch:
    """The judge of one fit. It measures at ever longer intervals, and keeps the best epoch for each task."""

    def __init__(self, tuner: Tuner, changes: dict[str, Any], earlier: Sequence[Trial]) -> None:
        self.tuner, self.changes, self.earlier = tuner, changes, earlier
        self.best: dict[str, Result] = {}
        self.curves = defaultdict[str, list[float]](list)  # each task's best figure, after each check
        self.epoch, self.next_check = 0, float(FIRST_CHECK)

    def __call__(self, array: np.ndarray) -> float:
        self.epoch += 1
        tuner, (most,) = self.tuner, self.tuner.epochs.values()
        if self.next_check <= self.epoch < most:
            if not np.isfinite(array).all():
                raise _NoGain
            self.next_check = self.epoch * CHECKS_GROW_BY
            so_far = ComparedModel(tuner.tuning_split.graph, tuner.model, {tuner.model.name: array})
            self.check(so_far, self.changes | dict.fromkeys(tuner.epochs, self.epoch))
            checks_left = math.ceil(math.log(most / self.epoch, CHECKS_GROW_BY))
            if self.epoch >= LEAST_SHARE * most and not any(self._may_win(task, checks_left) for task in self.best):
                raise _NoGain
        return self.epoch  # so that a model which keeps its best epoch keeps the last

    def check(self, model: ComparedModel, changes: dict[str, Any]) -> None:
        """Measure the model as it is with these settings."""
        values = self.tuner.tuning_split.measure(model)
        log.debug("after %d epochs: %s", self.epoch, values)
        for task, value in values.items():
            if task not in self.best or value > self.best[task].value:
                self.best[task] = Result(value, changes)
            self.curves[task].append(self.best[task].value)

    def _may_win(self, task: str, checks_left: int) -> bool:
        """Whether it would beat every result so far, if each further check gained as much as one of the last two."""
        if len(curve := self.curves[task]) < 3:
            return True
        to_beat = max([curve[-1], *(trial.results[task].value for trial in self.earlier if trial.results)])
        return curve[-1] + checks_left * np.diff(curve[-3:]).max() >= to_beat + LEAST_GAIN


def distribution_of(space: Range | Sequence[Any]) -> BaseDistribution:
    """One entry of a `search`, as Optuna takes it."""
    if not isinstance(space, Range):
        return CategoricalDistribution(range(len(space)))  # by number, since a choice may be a list
    if isinstance(space.low, int) and isinstance(space.high, int):
        return IntDistribution(space.low, space.high, space.log)
    return FloatDistribution(*space)


def setting_of(space: Range | Sequence[Any], drawn: Any) -> Any:
    """A number is rounded, so that the table gives exactly what was used."""
    if not isinstance(space, Range):
        return space[drawn]
    return drawn if isinstance(drawn, int) else min(max(float(f"{drawn:.3g}"), space.low), space.high)
