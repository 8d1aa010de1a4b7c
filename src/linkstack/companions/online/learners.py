"""The models of this workflow: DeepGBM, and those that a replay compares it with."""

from linkstack.common.components.fitting import Fitting
from linkstack.common.settings import Device, Section
from linkstack.companions.online.history import History
from linkstack.companions.online.replay import Learner
from linkstack.companions.online.screening import fit_trees, misleading_columns
from linkstack.stackers.deepgbm import DeepGBMSettings
from linkstack.stackers.deepgbm.model import DeepGBM
from linkstack.stackers.trees.boosting import Trees


class LearnerConfig(Section):
    """How this workflow's models are fitted: DeepGBM's settings, whether to screen columns, the seed and the device."""

    deepgbm: DeepGBMSettings
    screen: bool
    seed: int
    device: Device

    def left_out(self, history: History) -> list[str]:
        """Name the columns that mislead about later rows and should be dropped: none if `screen` is off."""
        return misleading_columns(history, self.deepgbm.teacher, self.seed) if self.screen else []

    def deepgbm_for(self, history: History, **changes: str) -> DeepGBM:
        """Fit DeepGBM to all of `history`. `changes` replace some of its settings, as `parts="catnn"` does."""
        fitting = Fitting(self.seed, self.device, columns=history.schema.columns, categories=history.categories)
        settings = self.deepgbm.model_copy(update=changes)
        return DeepGBM.fit(history.table, history.labels, settings, fitting, history.schema.task == "regression")

    def trees_for(self, history: History) -> Trees:
        """Fit LightGBM to all of `history`, with the settings of DeepGBM's own trees. It reads the categories too."""
        return fit_trees(history, self.deepgbm.teacher, self.seed)

    def learner(self, kind: str) -> Learner:
        """Return how a replay fits and updates one kind of model: lightgbm, deepgbm, catnn or gbdt2nn."""
        if kind == "lightgbm":  # it cannot be updated, so it is refitted
            return Learner(self.trees_for, lambda model, batch, so_far: self.trees_for(so_far))
        changes = {} if kind == "deepgbm" else {"parts": kind}
        return Learner(
            lambda history: self.deepgbm_for(history, **changes),
            lambda model, batch, so_far: model.updated(batch.table, batch.labels),
        )
