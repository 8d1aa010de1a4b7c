"""Which models the target `compare` measures."""

from collections.abc import Collection

from linkstack.common.errors import InputError
from linkstack.embeddings.elsewhere import ImportedScores
from linkstack.embeddings.interface import Embedding
from linkstack.evaluation.compare.settings import STACK, USUAL_MODELS, USUAL_WITH_ONE_KIND
from linkstack.recommend.retrieve.candidates import Retriever
from linkstack.workflow.registry import BASELINES, Registry

ONE_KIND_OF_NODE = "one kind of node. If the graph has that, set config key graph to undirected or directed."


class Experiment:
    """The models of a comparison, by their names in its table."""

    def __init__(self, registry: Registry, missing_inputs: Collection[str], large: bool) -> None:
        """Unless it is asked for, EASE is left out of a comparison on `large` data."""
        self._registry, self.settings = registry, registry.settings.compare
        # Of two with one name, the user's own wins, and otherwise the embedding model, which the retriever only reads.
        singles = [*registry.all(Retriever), *registry.all(Embedding), *registry.own]
        self._singles = {one.name: one for one in singles if isinstance(one, Embedding | Retriever)}
        if taken := [name for name in self.settings.variants if name in {*self._singles, STACK} - BASELINES]:
            raise InputError(f"config key compare.variants: there is already a model called {taken[0]}")
        own = [one.name for one in registry.own if isinstance(one, Embedding | Retriever)]
        usual = USUAL_MODELS if "one_kind" in missing_inputs else USUAL_WITH_ONE_KIND
        offered = [name for name in usual if name in self._singles and not (large and name == "ease")]
        names = dict.fromkeys(self.settings.models or [*offered, *self.settings.variants, *own, STACK])
        self.models = {name: self._model(name) for name in names if name != STACK}
        for name, model in self.models.items():
            parts = model, *self.fitted_for(name).values()
            if lacking := [need for part in parts for need in part.needs if need in missing_inputs]:
                if self.settings.models:
                    need = ONE_KIND_OF_NODE if lacking[0] == "one_kind" else f"{lacking[0]}, which the data lacks"
                    raise InputError(f"config key compare.models: {name} needs {need}")
                del names[name]
        self.models = {name: model for name, model in self.models.items() if name in names}
        # A file of scores covers only the pairs that were asked about, and half of those are the answers.
        listing = [name for name in names if not isinstance(self.models.get(name), ImportedScores)]
        tasks = self.settings.tasks
        if self.settings.cuts and registry.settings.split.unit != "time":  # pairs are then no backtest
            if "lists" not in tasks:
                raise InputError("config key compare.cuts: pairs are cut at a date only with split: {unit: time}")
            tasks = ["lists"]
        self.entries = {task: listing if task == "lists" else list(names) for task in tasks}
        self.entries = {task: entered for task, entered in self.entries.items() if entered}
        if not self.entries:
            raise InputError("config key compare: a file of scores makes no lists. Add `pairs` to the tasks.")

    def fitted_for(self, name: str) -> dict[str, Embedding]:
        """What is fitted before this model can be asked: itself, or the embedding models that a retriever reads."""
        return {name: model} if isinstance(model := self.models[name], Embedding) else self.read_by(name)

    def read_by(self, name: str) -> dict[str, Embedding]:
        """The embedding models that this one reads, if it is a retriever."""
        reads = model.reads if isinstance(model := self.models[name], Retriever) else ()
        return {read: self._registry.get(Embedding, read, f"the retriever {name}") for read in reads}

    def fixed(self, name: str) -> list[str]:
        """The keys that a variant sets, which tuning leaves alone."""
        variant = self.settings.variants.get(name)
        return sorted(variant.model_extra or ()) if variant else []

    def trials(self, name: str) -> int:
        """The model's budget. It has none if nothing is left to search, or if it needs a file for each split."""
        has_files = any(model.files("all") for model in self.fitted_for(name).values())
        idle = self.models[name].idle_keys(self._registry.settings.graph_kind)
        open_keys = set(self.models[name].search_space) - {*self.fixed(name), *idle}
        return self.settings.trials if open_keys and not has_files else 0

    def warnings(self) -> list[str]:
        """What to say beside the table."""
        lines = [line for name in self.models for model in self.fitted_for(name).values() for line in model.warnings()]
        unsearched = [
            name for name, model in self.models.items() if model.settings.model_dump() and not model.search_space
        ]
        own = [name for name in unsearched if self.settings.trials and not self.models[name].is_built_in]
        return lines + [f"{name} is untuned, since it declares no `search`. See docs/comparing.md." for name in own]

    def _model(self, name: str) -> Embedding | Retriever:
        variant = self.settings.variants.get(name)
        key, original = (f"compare.variants.{name}", variant.of) if variant else ("compare.models", name)
        if original not in self._singles:
            there_are = ", ".join([*self._singles, *([] if variant else [*self.settings.variants, STACK])])
            raise InputError(f"config key {key}: no model is called {original}. There are: {there_are}.")
        model = self._singles[original]
        if variant:
            try:
                model = model.with_settings(variant.model_extra or {})
            except InputError as error:
                raise InputError(f"config key {key}: {str(error).removeprefix('config key ')}") from None
        return model
