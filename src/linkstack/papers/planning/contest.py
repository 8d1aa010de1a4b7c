"""Which models the target `compare` measures."""

from collections.abc import Collection

from linkstack.core.errors import InputError
from linkstack.core.settings import overlay
from linkstack.papers.compare.settings import STACK, USUAL_MODELS
from linkstack.papers.embeddings.elsewhere import ImportedScores
from linkstack.papers.embeddings.interface import Embedding
from linkstack.papers.embeddings.lightgcn import LightGCNGrid
from linkstack.papers.planning.registry import Registry
from linkstack.papers.recommend.retrieval import Retriever


class Contest:
    """The models of a comparison, by their names in its table."""

    def __init__(self, registry: Registry, missing_inputs: Collection[str]) -> None:
        self._registry, self.settings = registry, registry.settings.compare
        # Of two with one name, the user's own wins, and otherwise the embedding model, which the retriever only reads.
        singles = [*registry.all(Retriever), *registry.all(Embedding), *registry.own]
        self._singles = {one.name: one for one in singles if isinstance(one, Embedding | Retriever)}
        if taken := [name for name in self.settings.variants if name in {*self._singles, STACK}]:
            raise InputError(f"config key compare.variants: there is already a model called {taken[0]}")
        own = [one.name for one in registry.own if isinstance(one, Embedding | Retriever)]
        names = dict.fromkeys(self.settings.models or [*USUAL_MODELS, *self.settings.variants, *own, STACK])
        self.models = {name: self._model(name) for name in names if name != STACK}
        self.embeddings = {name: model for entry in self.models for name, model in self.fitted_for(entry).items()}
        for name, model in self.models.items():
            parts = model, *self.fitted_for(name).values()
            if lacking := [need for part in parts for need in part.needs if need in missing_inputs]:
                if self.settings.models:
                    raise InputError(f"config key compare.models: {name} needs {lacking[0]}, which the data lacks")
                del names[name]
        # A file of scores covers only the pairs that were asked about, and half of those are the answers.
        listing = [name for name in names if not isinstance(self.models.get(name), ImportedScores)]
        self.entries = {task: listing if task == "lists" else list(names) for task in self.settings.tasks}
        self.entries = {task: entered for task, entered in self.entries.items() if entered}
        if not self.entries:
            raise InputError("config key compare: a file of scores makes no lists. Add `pairs` to the tasks.")

    def fitted_for(self, name: str) -> dict[str, Embedding]:
        """What is fitted before this model can be asked: itself, or the embedding models that a retriever reads."""
        if isinstance(model := self.models[name], Embedding):
            return {name: self._reseeded(model)}
        read = (self._registry.get(Embedding, read, f"the retriever {name}") for read in model.reads)
        return {embedding.name: self._reseeded(embedding) for embedding in read}

    def _reseeded(self, model: Embedding) -> Embedding:
        """A grid has seeds of its own, and would be trained alike under every seed of the comparison."""
        if not isinstance(model, LightGCNGrid):
            return model
        seeds = [(seed + self._registry.settings.seed) % 2**31 for seed in model.settings.seeds]
        return type(model)(model.settings.plain() | {"seeds": seeds})

    def _model(self, name: str) -> Embedding | Retriever:
        variant = self.settings.variants.get(name)
        key, original = (f"compare.variants.{name}", variant.of) if variant else ("compare.models", name)
        if original not in self._singles:
            there_are = ", ".join([*self._singles, *([] if variant else [*self.settings.variants, STACK])])
            raise InputError(f"config key {key}: no model is called {original}. There are: {there_are}.")
        model = self._singles[original]
        if variant:
            try:
                model = type(model)(overlay(model.settings.model_dump(mode="json"), variant.model_extra or {}))
            except InputError as error:
                raise InputError(f"config key {key}: {str(error).removeprefix('config key ')}") from None
            model.name = original
        return model
