"""What a config and a data folder add up to, for any workflow. Snakemake builds these before every run."""

import os
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Generic

import yaml

from linkstack.core.errors import InputError
from linkstack.core.settings import DEFAULT_DATA, AnySection, RunSettings, overlay, validate

COMPANIONS = ("online", "proteins", "traffic", "air")  # their targets, and their sections of the config


def run_name(settings: RunSettings, is_demo: bool) -> str:
    name = settings.name or ("demo" if is_demo else Path(settings.data).expanduser().absolute().name)
    if not re.fullmatch(r"[^/\\{}]+", name) or name in (".", ".."):
        raise InputError(f"config key name: '{name}' cannot name a folder of results. Set another.")
    return name


def plain_or_zipped(path: Path) -> Path:
    zipped = path.with_name(f"{path.name}.gz")
    return zipped if zipped.exists() and not path.exists() else path


def require_readable(paths: Iterable[Path]) -> None:
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} is missing")
        if not (path.is_file() and os.access(path, os.R_OK)):
            raise InputError(f"{path} must be one file, and readable")


def read_yaml(path: Path) -> Any:
    try:
        with path.open(encoding="utf-8") as file:
            return yaml.safe_load(file)
    except OSError as error:
        raise InputError(str(error)) from None
    except (UnicodeDecodeError, yaml.YAMLError) as error:
        raise InputError(f"{path} is not YAML in UTF-8: {error}") from None


def say(*lines: str) -> None:
    print(*lines, sep="\n", file=sys.stderr)


class Companion(ABC, Generic[AnySection]):
    """A companion's plan. The folder may be meant for another workflow, so only `check` minds what it lacks."""

    target: ClassVar[str]  # it also names the workflow's section of the config, its rules and its files
    section: type[AnySection]
    demo_files: ClassVar[dict[str, list[str]]]

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.run = validate(RunSettings, {key: config[key] for key in RunSettings.model_fields if key in config})
        self.folder = Path(self.run.data).expanduser()
        try:
            beside_data, self.fault = self._settings_beside_data(), None
        except InputError as error:
            beside_data, self.fault = {}, error
        given = overlay({self.target: beside_data}, {self.target: config.get(self.target) or {}})
        self.settings = validate(self.section, given[self.target], self.target)
        self.inputs = self.find_inputs()
        found = any(path.exists() for paths in self.inputs.values() for path in paths)
        self.is_demo = not found and self.folder == Path(DEFAULT_DATA) and not self.names_own_files()
        self.name = run_name(self.run, self.is_demo)
        self.work, self.results = f"cached_scores/{self.name}/{self.target}", f"submissions/{self.name}/{self.target}"
        if self.is_demo:
            self.folder = Path(self.work, "generated")
            self.inputs = {role: [] for role in self.inputs}
            self.inputs |= {role: [self.folder / name for name in names] for role, names in self.demo_files.items()}
        self.title = f"{self.target}: {'generated demo data' if self.is_demo else self.name}, seed {self.run.seed}"

    @abstractmethod
    def find_inputs(self) -> dict[str, list[Path]]:
        """The files of each role. One that is needed is listed even if it is missing."""

    @abstractmethod
    def summary(self) -> list[str]:
        """What a finished run says."""

    def names_own_files(self) -> bool:
        return getattr(self.settings, "files", None) != getattr(self.section(), "files", None)

    def needed(self, *names: str) -> list[Path]:
        return [plain_or_zipped(self.folder / name) for name in names]

    def optional(self, name: str, default: str | None) -> list[Path]:
        """A file that the config gives another name is meant to be there."""
        return [path for path in self.needed(name) if path.exists() or name != default]

    def listed(self, subfolder: str, needed: bool, suffixes: tuple[str, ...]) -> list[Path]:
        """A folder's files, with 2 before 10. If it is needed and has none, a name that `check` reports as missing."""
        paths = [path for path in (self.folder / subfolder).glob("[!.]*") if path.suffix.lower() in suffixes]
        paths.sort(key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name))
        return paths or ([self.folder / subfolder / f"*{suffixes[0]}"] if needed else [])

    def check(self) -> None:
        if self.fault:
            raise self.fault
        if not self.is_demo:
            require_readable(path for paths in self.inputs.values() for path in paths)

    def announce(self) -> None:
        if self.is_demo:
            say(f"{self.run.data}/ holds no input files for `{self.target}`, so this run uses a small generated demo.")

    def summarise(self) -> None:
        say("", *self.summary(), f"Report: {Path(f'{self.results}_report.html').absolute()}")

    def _settings_beside_data(self) -> dict[str, Any]:
        path = self.folder / f"{self.target}.yaml"
        given = (read_yaml(path) or {}) if path.is_file() else {}
        try:
            validate(self.section, given)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return given
