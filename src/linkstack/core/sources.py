"""A hash of the code behind a job. Snakemake watches only the date of a rule's script, and none of its imports."""

import ast
from functools import cache
from pathlib import Path

import xxhash

PACKAGE = Path(__file__).parent.parent
# Settings reach a job as `params`, and the other two cannot change a result.
IGNORED = {"settings.py", "jobs.py", "progress.py"}


def source_hash(script: Path, *modules: str) -> str:
    """Hash a script, the linkstack modules that it imports, directly or not, and those that it loads by name."""
    found: set[Path] = set()
    waiting = [*_imported_by(script), *filter(None, map(_file_of, modules))]
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += _imported_by(file)
    return xxhash.xxh3_64_hexdigest(b"".join(file.read_bytes() for file in [script, *sorted(found)]))


@cache
def _imported_by(file: Path) -> list[Path]:
    names: list[str] = []
    for node in ast.walk(ast.parse(file.read_bytes(), file)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return list(filter(None, map(_file_of, names)))


def _file_of(module: str) -> Path | None:
    package, *parts = module.split(".")
    if package != "linkstack" or not parts:
        return None
    file = PACKAGE.joinpath(*parts).with_suffix(".py")
    return file if file.name not in IGNORED and file.is_file() else None
