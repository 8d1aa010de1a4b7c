"""Parts that describe themselves, and how one is found: ours by a stable name, and a user's by its import path."""

import inspect
import os
import pkgutil
import re
import sys
import traceback
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from importlib import import_module, invalidate_caches
from importlib.util import cache_from_source
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, Self

from pydantic import BaseModel

from linkstack.common.components.search import Search
from linkstack.common.components.sources import module_file, own_folder
from linkstack.common.errors import InputError
from linkstack.common.settings import Section, overlay, validate
from linkstack.common.store.files import checksum

Reference = Mapping[str, Any]  # a component and its settings as plain values, for `params` and for saved models
NAME = r"[a-z][a-z0-9_]*"
MANY_THREADS = 8
BUILT_IN = {  # where each kind of component lives. A saved model names only the kind, so files may move
    "block": ["linkstack.features", "linkstack.features.one_kind"],
    "embedding model": ["linkstack.embeddings"],
    "retriever": [
        f"linkstack.recommend.retrieve.{name}"
        for name in ("undated", "collaborative", "temporal", "like_works", "cold", "relations", "baselines")
    ]
    + ["linkstack.recommend.retrieve.one_kind"],
    "stacker": ["linkstack.stackers"],
}
_IMPORTED: dict[str, tuple[Path, str]] = {}  # the user's modules that `find` imported, with their checksums then


class Component:
    """A part of a workflow that says what it is called, which settings it takes, what it needs and what it gives.

    The first paragraph of a component's docstring describes it in the docs and in the report.
    """

    kind: ClassVar[str]
    name: str = ""  # in the config and in file names. A class without one is only a base for others
    saved_as: ClassVar[str] = ""  # the stable name of a built-in class whose instances the user names
    Settings: ClassVar[type[BaseModel]] = Section  # its section of the config, which goes by `name`
    search: ClassVar[Search] = {}  # what `compare` tries for each setting that it tunes
    if_directed: ClassVar[tuple[str, ...]] = ()  # the settings that matter only in a directed graph
    needs: tuple[str, ...] = ()  # optional inputs, without which it is left out
    outputs: tuple[str, ...] = ("*",)  # names, in which {a,b} is either one and * is anything
    threads: int = 1  # the most that its jobs can use
    gpu: bool = False  # whether it heeds `fitting.device`

    def __init__(self, settings: Any = None) -> None:
        """`settings` is a dict of the keys that differ from the defaults, or an instance of `Settings`."""
        self.settings: Any = validate(self.Settings, {} if settings is None else settings, self.name)

    def with_settings(self, changes: Mapping[str, Any]) -> Self:
        """A component of the same class and name, in which these keys differ."""
        changed = type(self)(overlay(self.settings.model_dump(mode="json"), changes))
        changed.name = self.name
        return changed

    @cached_property
    def summary(self) -> str:
        """The first paragraph of the class's docstring, on one line."""
        return " ".join((type(self).__doc__ or "").strip().partition("\n\n")[0].split())

    @property
    def search_space(self) -> Search:
        """Its `search`, unless that is a method of the user's own."""
        return self.search if isinstance(self.search, Mapping) else {}

    def idle_keys(self, graph_kind: str) -> tuple[str, ...]:
        """The settings that change nothing in this kind of graph, and so are not tuned."""
        return () if graph_kind == "directed" else self.if_directed

    @property
    def is_built_in(self) -> bool:
        """Whether linkstack defines it, and not the user."""
        return type(self).__module__.startswith("linkstack.")

    def reference(self) -> dict[str, Any]:
        """What `build` needs to make this component again in another process."""
        declared, given = type(self), {"name": self.name, "settings": self.settings.model_dump(mode="json")}
        if self.is_built_in:
            return {"kind": self.kind, "built_in": declared.name or declared.saved_as, **given}
        folder = own_folder(declared.__module__)
        path = f"{declared.__module__}.{declared.__qualname__}"
        return {"path": path, "folder": folder and os.path.relpath(folder), **given}  # so that a project can move

    def named_files(self) -> list[Path]:
        """The files that the settings of a user's component name, which count as part of its code."""
        texts = (value for value in self.settings.model_dump(mode="json").values() if isinstance(value, str))
        paths = (Path(text) for text in texts if len(text) < 255)
        return [] if self.is_built_in else list(filter(Path.is_file, paths))

    def check_outputs(self, given: Iterable[str]) -> None:
        """Refuse names that `outputs` does not declare, and declared ones that are not among these."""
        patterns, given = [name for declared in self.outputs for name in _spelled_out(declared)], list(given)
        exact, wild = set(patterns), [re.escape(name).replace(r"\*", ".*") for name in patterns if "*" in name]
        if extra := [name for name in given if name not in exact and not re.fullmatch("|".join(wild), name)]:
            raise InputError(f"the {self.kind} {self.name} gave {extra[0]}, which is not among its `outputs`")
        if missing := [name for name in patterns if "*" not in name and name not in given]:
            raise InputError(f"the {self.kind} {self.name} did not give {missing[0]}, which is among its `outputs`")


def build(reference: Reference, run_folder: Path | None = Path()) -> Any:
    """The component that `Component.reference` described, for the run that works in `run_folder`.

    With no `run_folder`, nothing is imported, so the config must have named a user's component already.
    """
    if "built_in" in reference:
        found = _built_in(reference["kind"], reference["built_in"])
    elif run_folder:
        (found,) = find(reference["path"], [run_folder / reference["folder"]] if reference.get("folder") else [])
    else:
        module, _, name = reference["path"].rpartition(".")
        found = vars(sys.modules[module]).get(name) if module in sys.modules else None  # type: ignore[assignment]
        if not (inspect.isclass(found) and issubclass(found, Component)):
            raise InputError(f"a saved model needs {reference['path']}, which your config's `components` does not name")
    component = found(reference.get("settings"))
    component.name = reference.get("name", component.name)
    return component


def _built_in(kind: str, name: str) -> type[Component]:
    """A job pays for its imports, so the search stops at the first find, and starts at the module of that name."""
    modules = [module for package in BUILT_IN[kind] for module in _modules_of(import_module(package))]
    for module in sorted(modules, key=lambda module: not module.endswith(f".{name}")):
        for declared in _classes_in(import_module(module)):
            if (declared.name or declared.saved_as) == name:
                return declared
    raise InputError(f"this linkstack has no {kind} called {name}. Upgrade linkstack.")


def find(path: str, folders: Iterable[Path] = ()) -> list[type[Component]]:
    """The components at an import path: one class, all those of a module, or all those of a package's modules.

    The path's first part is looked for in `folders`, and then wherever Python looks.
    """
    if path.endswith(".py") or "/" in path:
        raise InputError(f"{path} is a file's name. Give its import path, such as {Path(path).stem}")
    path = path.replace(":", ".")  # as entry points spell it
    top, folders = path.partition(".")[0], [folder.resolve() for folder in folders]
    if beside := next((folder for folder in folders if module_file(folder, top) or (folder / top).is_dir()), None):
        sys.path[:] = dict.fromkeys([str(beside), *sys.path])
        _forget_stale_modules(top, beside)
        invalidate_caches()
    before = set(sys.modules)
    try:
        named = _resolve(path)
        found = _defined_in(named) if inspect.ismodule(named) else [named]
    except Exception as error:  # importing runs the user's code
        raise InputError(f"{path} cannot be imported: {_failure(error, top, folders)}") from None
    if beside:
        files = {name: Path(getattr(sys.modules[name], "__file__", None) or "/") for name in set(sys.modules) - before}
        own = {name: file for name, file in files.items() if file.is_relative_to(beside) and own_folder(name)}
        _IMPORTED.update({name: (file, checksum(file)) for name, file in own.items()})
    if not found or not all(inspect.isclass(each) and issubclass(each, Component) for each in found):
        where = f" ({file})" if (file := getattr(named, "__file__", None)) else ""
        raise InputError(f"{path}{where} is no component, and defines none that has a `name`")
    return found


def _forget_stale_modules(top: str, folder: Path) -> None:
    """In a notebook, an earlier `api.load` may have imported a module of this name: another's, or before an edit."""
    elsewhere = top in _IMPORTED and _IMPORTED[top][0] != module_file(folder, top)
    if elsewhere or any(not file.exists() or checksum(file) != digest for file, digest in _IMPORTED.values()):
        for name, (file, _) in _IMPORTED.items():
            sys.modules.pop(name, None)
            with suppress(OSError):  # Python judges compiled code by its source's size, and its date to the second
                Path(cache_from_source(str(file))).unlink()
        _IMPORTED.clear()


def _resolve(path: str) -> Any:
    """Unlike `pkgutil.resolve_name`, this does not mistake a module whose own import fails for a missing one."""
    parent, _, last = path.rpartition(".")
    if parent and hasattr(module := import_module(parent), last):
        return getattr(module, last)
    if parent and not hasattr(module, "__path__"):
        raise ImportError(f"{module.__file__} defines no {last}")
    return import_module(path)


def _modules_of(package: ModuleType) -> list[str]:
    inner = (found.name for found in pkgutil.iter_modules(getattr(package, "__path__", [])))
    return [package.__name__, *(f"{package.__name__}.{name}" for name in inner if name[0] != "_")]


def _classes_in(module: ModuleType) -> list[type[Component]]:
    classes = (value for value in vars(module).values() if inspect.isclass(value) and issubclass(value, Component))
    return [each for each in classes if each.__module__ == module.__name__]


def _defined_in(package: ModuleType) -> list[type[Component]]:
    classes = [each for module in _modules_of(package) for each in _classes_in(import_module(module))]
    for forgotten in (each for each in classes if not each.name and not each.__subclasses__()):
        if not package.__name__.startswith("linkstack."):
            raise ImportError(f"its class {forgotten.__name__} needs a `name`")
    return [each for each in classes if each.name]


def _failure(error: Exception, top: str, folders: list[Path]) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name == top:
        looked = " or ".join(dict.fromkeys(map(str, folders)))
        return f"{top} is not installed" + (f", and there is no {top}.py in {looked}" if looked else "")
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: {error.msg}"
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
    where = f"{own[0].filename}, line {own[0].lineno}: {type(error).__name__}: " if own else ""
    return f"{where}{error}"


def _spelled_out(pattern: str) -> list[str]:
    if not (choice := re.search(r"\{([^{}]*)\}", pattern)):
        return [pattern]
    return [name for option in choice[1].split(",") for name in _spelled_out(pattern.replace(choice[0], option, 1))]
