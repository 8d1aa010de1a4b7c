"""What a config and a data folder add up to, for any workflow. Snakemake builds these before every run."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Generic

from linkstack.common.errors import InputError
from linkstack.common.read.configs import read_yaml
from linkstack.common.settings import DEFAULT_DATA, AnySection, RunSettings, overlay, validate

COMPANIONS = ("online", "proteins", "traffic", "air")  # their targets, and their sections of the config


class BasePlan(ABC, Generic[AnySection]):
    """One workflow's settings, input files and output folders, and what it says before and after a run.

    The data folder may be meant for another workflow, so only `check` minds what it lacks.
    """

    target: ClassVar[str]  # for a companion, it also names the section of the config, the rules and the files
    section: type[AnySection]
    demo_module: ClassVar[str]  # its `write_demo` makes the files below, which are listed by role
    demo_files: ClassVar[dict[str, list[str]]]

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.run = validate(RunSettings, {key: config[key] for key in RunSettings.model_fields if key in config})
        self.folder = Path(self.run.data).expanduser()
        self.fault: InputError | None = None
        self.settings = self.load_settings(config)
        self.inputs = self.find_inputs()
        found = any(path.exists() for paths in self.inputs.values() for path in paths)
        self.is_demo = not found and self.folder == Path(DEFAULT_DATA) and not self.names_own_files()
        self.name = self.run.name or ("demo" if self.is_demo else self.folder.absolute().name)
        if not re.fullmatch(r"[^/\\{}]+", self.name) or self.name in (".", ".."):
            raise InputError(f"config key name: '{self.name}' cannot name a folder of results. Set another.")
        if self.is_demo:
            self.folder = Path(self.home, "generated")
            self.inputs = {role: [self.folder / name for name in self.demo_files.get(role, [])] for role in self.inputs}

    @abstractmethod
    def find_inputs(self) -> dict[str, list[Path]]:
        """The files of each role. One that is needed is listed even if it is missing."""

    @abstractmethod
    def summary(self, rules: Collection[str]) -> list[str]:
        """The lines that a finished run prints. `rules` are those behind the targets that were asked for."""

    @property
    def home(self) -> str:
        """The folder of the cache that holds the demo's files, whatever the seed."""
        return f"cached_scores/{self.name}/{self.target}"

    @property
    def work(self) -> str:
        """The folder of the cache that holds the run's models and logs."""
        return self.home

    @property
    def results(self) -> str:
        """How the path of each result starts."""
        return f"submissions/{self.name}/{self.target}"

    @property
    def title(self) -> str:
        """The report's heading."""
        return f"{self.target}: {'generated demo data' if self.is_demo else self.name}, seed {self.run.seed}"

    def load_settings(self, config: Mapping[str, Any]) -> AnySection:
        """The defaults, then a TARGET.yaml beside the data, then the workflow's section of the config."""
        try:
            beside_data = self._settings_beside_data()
        except InputError as error:
            beside_data, self.fault = {}, error
        given = overlay({self.target: beside_data}, {self.target: config.get(self.target) or {}})
        return validate(self.section, given[self.target], self.target)

    def names_own_files(self) -> bool:
        """Whether the config renames an input file. Then an empty data folder is a mistake, and gets no demo."""
        return getattr(self.settings, "files") != self.section.model_fields["files"].default  # noqa: B009

    def needed(self, *names: str) -> list[Path]:
        """These files of the data folder, each with .gz added if only that exists."""
        paths = [(self.folder / name, self.folder / f"{name}.gz") for name in names]
        return [zipped if zipped.exists() and not plain.exists() else plain for plain, zipped in paths]

    def optional(self, name: str, default: str | None) -> list[Path]:
        """The file if it exists. One that the config gives another name than `default` is meant to be there."""
        return [path for path in self.needed(name) if path.exists() or name != default]

    def listed(self, subfolder: str, needed: bool, suffixes: tuple[str, ...]) -> list[Path]:
        """A folder's files, with 2 before 10. If it is needed and has none, a name that `check` reports as missing."""
        paths = [path for path in (self.folder / subfolder).glob("[!.]*") if path.suffix.lower() in suffixes]
        paths.sort(key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name))
        return paths or ([self.folder / subfolder / f"*{suffixes[0]}"] if needed else [])

    def check(self) -> None:
        """Raise an `InputError` unless this workflow can run on the data folder."""
        if self.fault:
            raise self.fault
        if not self.is_demo:
            require_readable(path for paths in self.inputs.values() for path in paths)

    def is_among(self, rules: Collection[str]) -> bool:
        """Whether any of these rules is this workflow's."""
        return any(rule.partition("_")[0] == self.target for rule in rules)

    def notices(self) -> list[str]:
        """The lines that a run prints before its first job."""
        demo = f"{self.run.data}/ holds no input files for `{self.target}`, so this run uses a small generated demo."
        return [demo] if self.is_demo else []

    @property
    def files_read(self) -> list[Path]:
        """The user's files that this workflow reads."""
        return [*(path for paths in self.inputs.values() for path in paths), self.folder / f"{self.target}.yaml"]

    def result_line(self, label: str, ending: str) -> str:
        """A line of the summary that gives the whole path of one result."""
        return f"{label}: {Path(self.results + ending).absolute()}"

    def _settings_beside_data(self) -> dict[str, Any]:
        path = self.folder / f"{self.target}.yaml"
        given = (read_yaml(path) or {}) if path.is_file() else {}
        try:
            validate(self.section, given)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return given


def require_readable(paths: Iterable[Path], advice: str = "") -> None:
    """Raise an `InputError` that names the first of these that is missing, a folder or unreadable."""
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} is missing" + (advice and f". {advice}"))
        if not (path.is_file() and os.access(path, os.R_OK)):
            raise InputError(f"{path} must be one file, and readable")
