"""Validated settings: unknown keys and bad values are refused by name."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, Literal, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from linkstack.core.errors import InputError

Device = Literal["auto", "cpu", "cuda"]


class Section(BaseModel):
    """A group of settings."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        for key in given:
            if key not in cls.model_fields:
                known = get_close_matches(str(key), cls.model_fields, n=1) or list(cls.model_fields)
                raise ValueError(f"unknown key '{key}' (did you mean {', '.join(known)}?)")
        return given

    def plain(self) -> dict[str, Any]:
        """Built-in types only, since Snakemake sees no change in any other kind of `params`."""
        return self.model_dump(mode="json")


class MinibatchSettings(Section):
    epochs: PositiveInt = 6
    batch: PositiveInt = 512
    min_batches: PositiveInt = 50  # per epoch, so that a small table still gets enough steps
    learning_rate: PositiveFloat = 0.004
    weight_decay: NonNegativeFloat = 0.05


class TextSettings(Section):
    model: str = "tfidf"  # or the name of a sentence-transformers model
    dim: PositiveInt = 128  # for tfidf


AnySection = TypeVar("AnySection", bound=Section)


def validate(section: type[AnySection], given: Mapping[str, Any]) -> AnySection:
    try:
        return section.model_validate(given)
    except ValidationError as error:
        raise InputError("\n".join(map(_describe, error.errors()))) from None


def _describe(fault: Mapping[str, Any]) -> str:
    key = ".".join(map(str, fault["loc"]))
    where = f"config key {key}" if key else "config"
    if fault["type"] == "value_error":
        return f"{where}: {fault['ctx']['error']}"
    return f"{where}: {fault['msg']}, not {fault['input']!r}"


def overlay(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it, section by section."""
    merged = dict(base)
    for key, value in changes.items():
        both_sections = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = overlay(base[key], value) if both_sections else value
    return merged
