"""Every component that a config can name, ours and the user's, each with its settings."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, Field, create_model

from linkstack.common.components.component import BUILT_IN, NAME, Component, find
from linkstack.common.components.search import EarlyStop, Range
from linkstack.common.errors import InputError
from linkstack.common.settings import overlay, validate
from linkstack.embeddings.elsewhere import ElsewhereSettings, ImportedScores, ImportedVectors
from linkstack.embeddings.interface import Embedding
from linkstack.features.embedding_profile import EmbeddingProfile
from linkstack.features.interface import Block
from linkstack.features.listed_score import ListedScore
from linkstack.recommend.retrieve.candidates import Retriever
from linkstack.stackers.interface import Stacker
from linkstack.workflow.base_plan import COMPANIONS
from linkstack.workflow.presets import preset_of
from linkstack.workflow.settings import OwnComponents, Settings

KINDS: tuple[type[Component], ...] = (Block, Embedding, Retriever, Stacker)
# The last three are no files: holdouts with cold nodes, a graph with one kind of node, and a directed one.
RARE_INPUTS = ("wrote", "dates", "attributes", "relations", "cold", "one_kind", "directed")
OPTIONAL_INPUTS = ("coauthors", "citations", "wrote", "vectors", *RARE_INPUTS[1:])
# No preset needs these, and a researcher may bring a version of their own under the same name.
BASELINES = {"ease", "ials", "rp3beta", "recent_popularity", "co_citation_by_age"}
Kind = TypeVar("Kind", bound=Component)


class Registry:
    """A config's settings, and the components that it can use. A user's modules and preset are sought in `folders`."""

    def __init__(self, config: Mapping[str, Any], folders: Sequence[Path] = (Path(),)) -> None:
        preset = preset_of(config, folders)
        given = overlay(preset.settings, {key: value for key, value in config.items() if key not in COMPANIONS})
        if "blocks" not in given:
            raise InputError(f"{preset.files[0]} lists no `blocks`. To start from a preset, add `extends: fast`.")
        listed = ({"components": each.get("components")} for each in (preset.settings, config))
        paths = given["components"] = [path for each in listed for path in validate(OwnComponents, each).components]
        ours = [found for paths_of_kind in BUILT_IN.values() for path in paths_of_kind for found in find(path)]
        theirs = _find_own(paths, [*folders, *(file.parent for file in preset.files)])
        taken = {*(each.name for each in theirs), *(given.get("elsewhere") or ())}
        ours = [each for each in ours if each.name not in taken & BASELINES]
        classes: tuple[Any, ...] = tuple(dict.fromkeys([*ours, *theirs]))
        self.settings = validate(_settings_class(*classes), given | {"preset": preset.name})

        self._components: dict[tuple[str, str], Any] = {}
        made = {each: each(getattr(self.settings, each.name) if _has_section(each) else None) for each in classes}
        imported = [_imported(name, settings) for name, settings in self.settings.elsewhere.items()]
        for component in [*made.values(), *imported]:
            self._add(component)
        self.own: list[Component] = [*(made[each] for each in theirs), *imported]
        for model in [component for component in self.own if isinstance(component, Embedding)]:
            if not any(model.name == block.name and model.name in block.reads for block in self.all(Block)):
                self.own.insert(self.own.index(model), self._add(default_block(model)))

    def all(self, kind: type[Kind]) -> list[Kind]:
        """Every component of one kind, ours first."""
        return [component for component in self._components.values() if isinstance(component, kind)]

    def get(self, kind: type[Kind], name: str, asked_by: str) -> Kind:
        """One component. If there is none of that name, the error starts with `asked_by`."""
        if (kind.kind, name) not in self._components:
            there_are = ", ".join(component.name for component in self.all(kind))
            advice = " List an import path under `components`, and use its `name` here." if "." in name else ""
            raise InputError(f"{asked_by}: no {kind.kind} is called {name}. There are: {there_are}.{advice}")
        return self._components[kind.kind, name]

    def _add(self, component: Component) -> Component:
        if self._components.setdefault((component.kind, component.name), component) is not component:
            raise InputError(f"config: there is already a {component.kind} called {component.name}. Use another name.")
        return component


def default_block(model: Embedding) -> Block:
    """The block that turns an embedding model's array into columns, under the model's own name."""
    listed = isinstance(model, ImportedScores)
    block = ListedScore({"default": model.settings.default}) if listed else EmbeddingProfile()
    block.name, block.reads, block.summary = model.name, (model.name,), model.summary
    return block


def check_declaration(declared: type[Component]) -> None:
    """Raise an `InputError` if the class does not say what a component must."""
    fault, search = None, {} if callable(declared.search) else declared.search
    if not issubclass(declared, KINDS):
        fault = "must be a Block, an Embedding, a Retriever or a Stacker"
    elif not (isinstance(declared.name, str) and re.fullmatch(NAME, declared.name)):
        fault = f"needs a `name` of lower-case letters, digits and _, not {declared.name!r}"
    elif lone := [key for key in ("needs", "outputs", "reads") if isinstance(getattr(declared, key, ()), str)]:
        fault = f"must give `{lone[0]}` as a tuple, such as ({getattr(declared, lone[0])!r},)"
    elif unknown := set(declared.needs) - set(OPTIONAL_INPUTS):
        fault = f"can need {', '.join(OPTIONAL_INPUTS)}, but not {min(unknown)}"
    elif not (isinstance(declared.Settings, type) and issubclass(declared.Settings, BaseModel)):
        fault = "must derive its `Settings` from `Section`"
    elif unknown := set(search) - set(declared.Settings.model_fields):
        fault = f"has {min(unknown)} in its `search`, but not in its `Settings`"
    elif odd := [key for key, one in search.items() if not (one and isinstance(one, list | Range | EarlyStop))]:
        fault = f"must give {odd[0]} in its `search` as a list of choices, a Range or an EarlyStop"
    elif sum(isinstance(one, EarlyStop) for one in search.values()) > issubclass(declared, Embedding):
        fault = "can have one EarlyStop in its `search` if it is an Embedding, and else none"
    if fault:
        raise InputError(f"{declared.__module__}.{declared.__qualname__} {fault}")


def _find_own(paths: Iterable[str], folders: Sequence[Path]) -> list[type[Component]]:
    try:
        classes = list(dict.fromkeys(found for path in paths for found in find(path, folders)))
        for declared in classes:
            check_declaration(declared)
    except InputError as error:
        raise InputError(f"config key components: {error}") from None
    return classes


def _imported(name: str, settings: ElsewhereSettings) -> Embedding:
    model = (ImportedScores if settings.scores else ImportedVectors)(settings)
    model.name = name
    return model


def _has_section(declared: type[Component]) -> bool:
    return bool(declared.Settings.model_fields)


@cache
def _settings_class(*classes: Any) -> type[Settings]:
    sections: dict[str, Any] = {}
    for declared in filter(_has_section, classes):
        name = declared.name
        if name in {*sections, *Settings.model_fields, *COMPANIONS, "extends"} or hasattr(Settings, name):
            raise InputError(f"config key components: {name} is a key of the config already. Use another name.")
        sections[name] = declared.Settings, Field(default={}, validate_default=True)
    return create_model("Settings", __base__=Settings, **sections)
