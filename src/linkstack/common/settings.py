"""Validated settings: unknown keys and bad values are refused by name."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from linkstack.common.errors import InputError

DEFAULT_DATA = "data_and_docs"
WORD_SLOTS = 2**20  # that words are hashed into
Device = Literal["auto", "cpu", "cuda"]
GraphKind = Literal["bipartite", "undirected", "directed"]
ONE_KIND = ("undirected", "directed")  # of node, so that authors and papers are the same nodes
Date = Annotated[str, BeforeValidator(str)]  # YAML reads 2021 as a number, and 2021-03-14 as a date
Seed = Annotated[int, Field(ge=0, lt=2**31)]
OneOrMore = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given or [])]


def distinct(values: list[Any]) -> list[Any]:
    """Return the list as it is, or raise a `ValueError` if it holds a value twice. Settings use it as a validator."""
    if len(set(values)) < len(values):
        raise ValueError(f"{values} holds a value twice")
    return values


NonEmptySet = (Field(min_length=1), AfterValidator(distinct))


class Section(BaseModel):
    """A group of settings."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _check_keys_and_keep_defaults(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        for key in given:
            if key not in cls.model_fields:
                known = get_close_matches(str(key), cls.model_fields, n=1) or list(cls.model_fields)
                raise ValueError(f"unknown key '{key}' (did you mean {', '.join(known)}?)")
        defaults = {key: cls.model_fields[key].default for key in given}
        return overlay({key: value.plain() for key, value in defaults.items() if isinstance(value, Section)}, given)

    @property
    def idle_keys(self) -> tuple[str, ...]:
        """Those that have no effect, given the values of the others."""
        return ()

    def plain(self) -> dict[str, Any]:
        """Return the settings as a dict of built-in types, since Snakemake sees no change in other `params`."""
        return self.model_dump(mode="json")


class RunSettings(Section):
    """The keys that every workflow reads."""

    data: str = DEFAULT_DATA
    name: str | None = None
    seed: Seed = 202
    device: Device = "auto"


class MinibatchSettings(Section):
    """How a network is trained: for how many epochs, in batches of how many rows, and with which AdamW settings."""

    epochs: PositiveInt = 6
    batch: PositiveInt = 512
    min_batches: PositiveInt = 50  # per epoch, so that a small table still gets enough steps
    learning_rate: PositiveFloat = 0.004
    weight_decay: NonNegativeFloat = 0.05


class TextSettings(Section):
    """How the papers' texts are turned into vectors."""

    model: str = "tfidf"  # or the name of a sentence-transformers model
    dim: PositiveInt = 128  # for tfidf
    prompt: str | None = None  # put before each text. None: what the model needs

    @property
    def prompt_for_model(self) -> str | None:
        """E5 models need a prompt, and their files do not say so. For comparing like texts, it is `query: `."""
        return "query: " if self.prompt is None and re.search(r"(?i)\be5\b", self.model) else self.prompt


AnySection = TypeVar("AnySection", bound=BaseModel)


def validate(section: type[AnySection], given: Any, *within: str) -> AnySection:
    """Turn what a config gives into settings, or raise an `InputError` that names each bad key under `within`."""
    try:
        return section.model_validate(given)
    except ValidationError as error:
        raise InputError("\n".join(_describe(fault, within) for fault in error.errors())) from None


def _describe(fault: Mapping[str, Any], within: tuple[str, ...]) -> str:
    key = ".".join(map(str, within + fault["loc"]))
    where = f"config key {key}" if key else "config"
    if fault["type"] == "value_error":
        return f"{where}: {fault['ctx']['error']}"
    if fault["type"] == "missing":
        return f"{where} needs a value"
    return f"{where}: {fault['msg']}, not {fault['input']!r}"


def overlay(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it, section by section."""
    merged = dict(base)
    for key, value in changes.items():
        both_sections = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = overlay(base[key], value) if both_sections else value
    return merged
