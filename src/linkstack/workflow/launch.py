"""`linkstack run` and `linkstack recover`: start Snakemake with our workflow and the current folder's config."""

import argparse
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

import yaml

from linkstack.common.errors import InputError
from linkstack.common.machine import require_full_install, require_posix
from linkstack.common.read.configs import read_yaml
from linkstack.common.waiting import waiting
from linkstack.workflow.jobs.logs import QUIET
from linkstack.workflow.recovery import damaged_files, keeping_dates

HERE = Path(__file__).parent
# A wheel carries the workflow inside the package. In a checkout, it is at the top.
WORKFLOW = HERE if (HERE / "Snakefile").exists() else HERE.parents[2]
DEFAULT_PROFILE = Path("profiles/default")
SETS_THE_CORES = re.compile(r"-[cje].*|--(cores|jobs|profile|executor)(=.*)?")
CHANGES_NOTHING = re.compile(r"-[kpq]*[hn][kpq]*|--(help|dry-?run)")
ASKS_FOR_OUTPUT = re.compile(r"-[kp]*[pq][kpq]*|--(verbose|quiet|printshellcmds|debug.*|logger)(=.*)?")


def run(arguments: list[str]) -> NoReturn:
    """Become Snakemake, so that a signal reaches it. `arguments` go on to it, but for `--verbose`."""
    is_quiet = not any(ASKS_FOR_OUTPUT.fullmatch(word) or CHANGES_NOTHING.fullmatch(word) for word in arguments)
    if is_quiet:
        os.environ[QUIET] = "1"
    os.execv(sys.executable, _snakemake(["--logger", "linkstack"] if is_quiet else [], arguments))


def recover(arguments: list[str]) -> None:
    """Clear what a crash left, rebuild each damaged file of the cache, and then `run`."""

    def ask(*more: str) -> str:
        done = subprocess.run(_snakemake([], [*arguments, *more]), capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stdout + done.stderr)
        return done.stdout

    folder, _ = _take_option(arguments, "-d", "--directory", type=Path, default=Path())
    if any(map(CHANGES_NOTHING.fullmatch, arguments)):
        run(arguments)
    with waiting("Checking the cache"):
        ask("--unlock")
        from linkstack.workflow.jobs.orphans import clear_leftovers

        clear_leftovers(folder)
        listed = (line.partition("\t")[0] for line in ask("--summary").splitlines())
        outputs = [folder / name for name in listed if name.startswith(("cached_scores/", "submissions/"))]
        for path in damaged_files(outputs):  # one by one, or the jobs between two of them would run too
            damaged = str(path.relative_to(folder))
            print(f"Rebuilding {damaged}, which is damaged.", file=sys.stderr)
            with keeping_dates(outputs):
                ask("--forcerun", damaged, "--until", damaged)
    run(arguments)


def _snakemake(options: list[str], arguments: list[str]) -> list[str]:
    """The whole command. The user's `arguments` come last, so that they win."""
    require_full_install("the workflow")
    require_posix()
    command, arguments = [sys.executable, "-m", "snakemake"], [word for word in arguments if word != "--verbose"]
    arguments = list(_with_nested_keys(arguments))
    # In one list, since a second --configfile would replace the first.
    given, arguments = _take_option(arguments, "--configfile", "--configfiles", type=Path, nargs="+", default=[])
    # Snakemake refuses a file of comments alone, and does not say where a broken one is wrong.
    if configs := [path for path in [*Path().glob("config.yaml"), *given] if read_yaml(path) is not None]:
        command += ["--configfile", *(str(path.absolute()) for path in configs)]
    if not any(map(SETS_THE_CORES.fullmatch, arguments)):
        command += ["--cores", "all"]
    return [*command, *options, *_default_options(), "--snakefile", str(WORKFLOW / "Snakefile"), *arguments]


def _default_options() -> Iterator[str]:
    """Our profile as options, since a default profile of the user's own would take its place."""
    for name, value in read_yaml(WORKFLOW / DEFAULT_PROFILE / "config.yaml").items():
        yield f"--{name}"
        if value is not True:
            yield from value if isinstance(value, list) else [value]
    if not any(path.exists() for path in (Path("default"), DEFAULT_PROFILE)) or Path().samefile(WORKFLOW):
        yield from ("--workflow-profile", "none")  # or Snakemake would announce ours


def _with_nested_keys(arguments: list[str]) -> Iterator[str]:
    """Snakemake takes no dots in a key, so recommend.k=7 becomes recommend={"k": "7"}."""
    is_config = False
    for word in arguments:
        if word.startswith("--config="):
            yield "--config"
            is_config, word = True, word.removeprefix("--config=")
        elif word.startswith("-"):
            is_config = word in ("--config", "-C")
        key, equals, text = word.partition("=")
        if is_config and equals:
            top, *inner = key.split(".")
            if not re.fullmatch(r"[a-zA-Z_][\w-]*\w", top):
                raise InputError(f"--config: there is no key {top!r}. Write a key within a section as recommend.k=7.")
            if inner:
                value = _as_snakemake_reads(text)
                for name in reversed(inner):
                    value = {name: value}
                word = f"{top}={json.dumps(value, ensure_ascii=False)}"
        yield word


def _as_snakemake_reads(text: str) -> Any:
    try:
        return yaml.load(text, yaml.BaseLoader) if text.startswith(("[", "{")) else text
    except yaml.YAMLError:
        return text


def _take_option(arguments: list[str], *flags: str, **details: Any) -> tuple[Any, list[str]]:
    """One of Snakemake's options, and the other arguments."""
    parser = argparse.ArgumentParser(prog="linkstack", add_help=False, allow_abbrev=False)
    parser.add_argument(*flags, dest="value", **details)
    found, others = parser.parse_known_args(arguments)
    return found.value, others
