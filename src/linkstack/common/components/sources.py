"""A hash of the code behind a job. Snakemake watches only the date of a rule's script, and none of its imports."""

import ast
import re
import sys
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from pathlib import Path

import xxhash

from linkstack.common.store.files import checksum

LIBRARY = Path(__file__).parents[3]  # the folder that holds the package
FILE_NAME = re.compile(r"[\w-][\w./-]{0,200}\.\w{1,12}")


def source_hash(script: Path, *modules: str) -> str:
    """Hash a script, the `modules` that it loads by name, and whatever of ours or of the user's these import."""
    roots = [LIBRARY, *(_root_of(module) for module in modules if not _is_ours(module))]
    packages = {"linkstack", *(module.partition(".")[0] for module in modules)}
    return _hash(_reached([script, *_files_of(modules, roots, packages)], roots, packages))


def own_source_hash(module: str) -> str | None:
    """Hash a user's module and their code that it imports, but not linkstack's, which an upgrade may change.

    A module of our own gives None.
    """
    if _is_ours(module):
        return None
    roots, packages = [_root_of(module)], {module.partition(".")[0]}
    return _hash(_reached(_files_of([module], roots, packages), roots, packages))


def own_folder(module: str) -> Path | None:
    """The folder that a user's module was imported from. None if the module is ours, or installed."""
    return None if _is_ours(module) or _is_installed(root := _root_of(module)) else root


def module_file(root: Path, module: str) -> Path | None:
    """The source of a module or package, if it lies under `root`."""
    stem = root.joinpath(*module.split("."))
    return next(filter(Path.is_file, (stem / "__init__.py", stem.with_name(f"{stem.name}.py"))), None)


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == "linkstack"


def _is_installed(root: Path) -> bool:
    return root == LIBRARY or root.name in ("site-packages", "dist-packages")


def _root_of(module: str) -> Path:
    file = Path(getattr(sys.modules[module], "__file__", None) or "notebook").absolute()
    return file.parents[module.count(".") + (file.name == "__init__.py")]


def _hash(files: Iterable[Path]) -> str:
    """By content alone, so that moving the install changes nothing."""
    return xxhash.xxh3_64_hexdigest("".join(sorted(map(checksum, files))).encode())


def _reached(start: list[Path], roots: list[Path], packages: set[str]) -> set[Path]:
    found: set[Path] = set()
    while start:
        if (file := start.pop()) not in found:
            found.add(file)
            if file.suffix == ".py":
                start += _files_used_by(file, file.stat().st_mtime_ns, tuple(roots), frozenset(packages))
    return found


@cache
def _files_used_by(file: Path, date: int, roots: tuple[Path, ...], packages: frozenset[str]) -> list[Path]:
    """Every job's hash asks this of the same files. `date` only keeps an edited file out of the cache."""
    modules, beside = _named_by(file)
    return [*_files_of(modules, roots, packages), *beside]


def _files_of(modules: Iterable[str], roots: Sequence[Path], packages: Collection[str]) -> list[Path]:
    """Of what is installed, only `packages` are followed. Beside a user's module, every module is theirs."""
    found = (
        module_file(root, module)
        for module in modules
        for root in roots
        if module.partition(".")[0] in packages or not _is_installed(root)
    )
    return [file for file in found if file]


def _named_by(file: Path) -> tuple[list[str], list[Path]]:
    """The modules that a file imports, and the files beside it that it imports relatively or names, as a stylesheet."""
    modules: list[str] = []
    beside: list[Path | None] = []
    for node in ast.walk(ast.parse(file.read_bytes(), file)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names = [f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names]
            names.append(node.module or "__init__")
            if node.level:
                beside += [module_file(file.parents[node.level - 1], name) for name in names]
            else:
                modules += names
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and FILE_NAME.fullmatch(node.value):
            beside.append(file.parent / node.value)
    return modules, [path for path in beside if path and path.is_file()]
