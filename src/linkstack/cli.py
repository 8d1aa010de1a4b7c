"""The `linkstack` command."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, NoReturn

from linkstack.core.errors import InputError
from linkstack.core.read.configs import read_yaml
from linkstack.core.store.files import atomic_write
from linkstack.recovery import clear_leftovers, damaged_files, keeping_dates

PACKAGE = Path(__file__).parent
# A wheel carries the workflow inside the package. In a checkout, it is at the top.
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow").is_dir() else PACKAGE.parent.parent
SETS_THE_CORES = re.compile(r"-[cje].*|--(cores|jobs|profile|executor)(=.*)?")
CHANGES_NOTHING = re.compile(r"-[kpq]*[hn][kpq]*|--(help|dry-?run)")


def main() -> None:
    # Before parsing, since all that follows these two is for Snakemake.
    """Run the subcommand that the command line names."""
    if sys.argv[1:2] == ["run"]:
        run(sys.argv[2:])
    if sys.argv[1:2] == ["recover"]:
        recover(sys.argv[2:])
    parser = argparse.ArgumentParser(prog="linkstack", description="Recommend papers to authors.")
    commands = parser.add_subparsers(dest="command", required=True)
    starter = commands.add_parser("init", help="write a commented config.yaml and a folder for the data")
    starter.add_argument("folder", type=Path, nargs="?", default=Path())
    commands.add_parser("run", help="run the workflow here; targets and options go on to Snakemake")
    commands.add_parser("recover", help="the same, after clearing up what a crash left or damaged")
    commands.add_parser("components", help="list the blocks, embedding models, retrievers and stackers, yours too")
    importer = commands.add_parser("import-openalex", help="turn saved OpenAlex works into a data folder")
    importer.add_argument("source", type=Path, help="a folder of API pages or snapshot parts, or one such file")
    importer.add_argument("folder", type=Path, help="the data folder to write")
    importer.add_argument("--replace", action="store_true", help="write over an earlier import")
    args = parser.parse_args()
    try:
        if args.command == "init":
            init(args.folder)
        elif args.command == "components":
            list_components()
        else:
            import_openalex(args.source, args.folder, args.replace)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")


def init(folder: Path) -> None:
    """Write the starter files into `folder`, unless it has a config.yaml already."""
    if (folder / "config.yaml").exists():
        raise InputError(f"{folder / 'config.yaml'} exists already")
    for name in ("config.yaml", "data_and_docs/README.md", "profiles/slurm/config.yaml"):
        if not (folder / name).exists():
            with atomic_write(folder / name) as file:
                file.write((WORKFLOW / name).read_bytes())
    print(f"Wrote {folder / 'config.yaml'}. Put your files in {folder / 'data_and_docs'}, then: linkstack run")


def list_components() -> None:
    """Print what every component declares, as Markdown tables. The current folder's config.yaml adds its own."""
    from linkstack.papers.planning.catalogue import KINDS, Catalogue  # numba is slow to import
    from linkstack.papers.planning.tables import markdown_table

    config = Path("config.yaml")
    catalogue = Catalogue((config.exists() and read_yaml(config)) or {})
    print("\n\n".join(f"## {kind.kind.capitalize()}s\n\n{markdown_table(catalogue.all(kind))}" for kind in KINDS))


def run(arguments: list[str]) -> NoReturn:
    """Become Snakemake, with our workflow and the current folder's config. `arguments` go on to it."""
    os.execv(sys.executable, _snakemake(arguments))


def recover(arguments: list[str]) -> None:
    """Clear what a crash left, rebuild each damaged file of the cache, and then `run`."""

    def ask(*more: str) -> str:
        done = subprocess.run(_snakemake([*arguments, *more]), capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stdout + done.stderr)
        return done.stdout

    folder, _ = _take_option(arguments, "-d", "--directory", type=Path, default=Path())
    arguments = [*arguments, "--rerun-incomplete"]
    if any(map(CHANGES_NOTHING.fullmatch, arguments)):
        run(arguments)
    clear_leftovers(folder)
    ask("--unlock")
    listed = (line.partition("\t")[0] for line in ask("--summary").splitlines())
    outputs = [folder / name for name in listed if name.startswith(("cached_scores/", "submissions/"))]
    for path in damaged_files(outputs):  # one by one, or the jobs between two of them would run too
        damaged = str(path.relative_to(folder))
        print(f"Rebuilding {damaged}, which is damaged.", flush=True)
        with keeping_dates(outputs):
            ask("--forcerun", damaged, "--until", damaged)
    run(arguments)


def _snakemake(arguments: list[str]) -> list[str]:
    command = [sys.executable, "-m", "snakemake"]
    # In one list, since a second --configfile would replace the first.
    given, arguments = _take_option(arguments, "--configfile", "--configfiles", type=Path, nargs="+", default=[])
    if configs := [path for path in [*Path().glob("config.yaml"), *given] if _holds_settings(path)]:
        command += ["--configfile", *(str(path.absolute()) for path in configs)]
    if not any(map(SETS_THE_CORES.fullmatch, arguments)):
        command += ["--cores", "all"]
    return [*command, "--snakefile", str(WORKFLOW / "Snakefile"), *arguments]


def _take_option(arguments: list[str], *flags: str, **details: Any) -> tuple[Any, list[str]]:
    """One of Snakemake's options, and the other arguments."""
    parser = argparse.ArgumentParser(prog="linkstack", add_help=False, allow_abbrev=False)
    parser.add_argument(*flags, dest="value", **details)
    found, others = parser.parse_known_args(arguments)
    return found.value, others


def _holds_settings(config: Path) -> bool:
    """Snakemake refuses a file of comments alone, and does not say where a broken one is wrong."""
    try:
        return read_yaml(config) is not None
    except InputError as error:
        sys.exit(f"error: {error}")


def import_openalex(source: Path, folder: Path, replace: bool) -> None:
    """Write a data folder from saved OpenAlex works, and say what was found."""
    from linkstack.bibliography.openalex import import_works  # pandas is slow to import

    if not replace and any(path.name != "README.md" for path in folder.glob("*")):
        raise InputError(f"{folder} is not empty. Name a new folder, or add --replace.")
    found = import_works(source, folder)
    print(f"{found.works:,} works by {found.authors:,} authors give {found.links:,} links. Use them with `ids: text`.")
    print(f"{found.wanted:,} cited works are not among them. {folder / 'wanted.csv'} lists them, most cited first.")
