# The plan of the main job, and the helpers that the rules of every workflow share.

import re
import sys
from importlib import import_module
from pathlib import Path

from snakemake.cli import get_argument_parser
from snakemake.logging import logger

from linkstack.common.errors import InputError
from linkstack.common.machine import one_openmp_prefix
from linkstack.common.read.configs import read_yaml
from linkstack.common.store.files import checksum
from linkstack.workflow.jobs.braces import without_braces
from linkstack.common.components.component import MANY_THREADS
from linkstack.workflow.jobs.interpreter import let_jobs_reuse_memory, make_python_safe_for_shells
from linkstack.workflow.jobs.logs import messages_in
from linkstack.workflow.base_plan import require_readable
from linkstack.workflow.jobs.runs import ThisRun
from linkstack.common.components.sources import source_hash
from linkstack.workflow.jobs.warm import warm_up
from linkstack.workflow.plan import Plan
from linkstack.workflow.unused import unused_settings

make_python_safe_for_shells()
let_jobs_reuse_memory()
if OPENMP_PREFIX := one_openmp_prefix():
    shell.prefix("{OPENMP_PREFIX}")


def say(lines, log=logger.info):
    """Print lines where Snakemake prints its own. The quiet console shows them too."""
    if text := "\n".join(lines):
        log(text, extra={"from_linkstack": True})


def or_exit(function, *arguments):
    try:
        return function(*arguments)
    except InputError as error:
        say([f"error: {error}"], logger.error)
        sys.exit(1)


this_run = ThisRun() if workflow.is_main_process and not workflow.output_settings.dryrun else None
if this_run and not Path("cached_scores").exists():
    warm_up()  # a first run has many jobs
if workflow.is_main_process:
    for path in map(Path, workflow.configfiles):
        if path.suffix != ".json":
            or_exit(read_yaml, path)  # Snakemake has read it, but let a repeated key pass

CONFIG_FOLDERS = [Path(), *(Path(path).parent for path in reversed(workflow.configfiles))]
plan = or_exit(Plan, config, CONFIG_FOLDERS, lambda: this_run and warm_up())
ENVIRONMENT = f"{workflow.basedir}/envs/linkstack.yaml"

# Snakemake tells a Snakefile no targets, so its own parser reads them again. On a cluster, a job names its own rule.
arguments, _ = get_argument_parser().parse_known_args()
TARGETS = [*arguments.targets, *(job.rulename for job in arguments.target_jobs or [])]


def is_asked_for(*names):
    """A workflow's name is a word of its rules' names and of its files' paths, as in `air_trees` and `air_report.html`."""
    words = {word for target in TARGETS for part in Path(target).with_suffix("").parts for word in part.split("_")}
    return not words.isdisjoint(names)


IS_COMPARING = (
    is_asked_for("compare", "comparison")
    or any(target.startswith("seed") for target in TARGETS)
    or (is_asked_for("report") and "compare" in config)
)


def plan_of_companion(name):
    return or_exit(getattr(import_module(f"linkstack.companions.{name}.plan"), f"{name.title()}Plan"), config)


def code_now(script, *parts):
    """As a param, this reruns a rule when the code behind it changes. `parts` are components, or modules by name."""
    modules = (part if isinstance(part, str) else type(part).__module__ for part in parts)
    files = (file for part in parts if not isinstance(part, str) for file in part.named_files())
    return source_hash(Path(workflow.basedir, "scripts", f"{script}.py"), *modules) + "".join(map(checksum, files))


def code(script, *parts):
    """The same as a function, so that only a run that needs the rule pays for it."""
    return lambda wildcards: code_now(script, *parts)


def cached(**files):
    """A rule's named files, and the sidecar of each array among them. Any may be a function of the wildcards."""

    def sidecars(wildcards=None):
        given = (paths(wildcards) if callable(paths) else paths for paths in files.values())
        listed = (path for paths in given for path in ([paths] if isinstance(paths, str) else paths))
        return [path.removesuffix(".npy") + ".json" for path in listed if path.endswith(".npy")]

    return {**files, "sidecars": sidecars if any(map(callable, files.values())) else sidecars()}


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def by_content(paths):
    """The user's files are watched by their `checksums`, as a param, since a replaced file can have an older date."""
    return [ancient(without_braces(path)) for path in paths]


def input_files(plan, paths):
    """A demo's files are a job's outputs."""
    return list(map(str, paths)) if plan.is_demo else by_content(paths)


def checksums(paths):
    return {str(path): checksum(path) for path in paths}


def files_of(plan, *roles):
    def files(wildcards):
        or_exit(plan.check)
        return {role: input_files(plan, plan.inputs[role]) for role in roles}

    return files


def checksums_of(plan, *roles):
    watched_roles = [] if plan.is_demo else roles
    return lambda wildcards: {role: list(map(checksum, plan.inputs[role])) for role in watched_roles}


def dataset_files(plan, *parts, folder="data"):
    arrays = {part: f"{plan.work}/{folder}/{part}.npy" for part in parts}
    return {"dataset": f"{plan.work}/{folder}/dataset.json", **arrays}


def report_files(plan):
    return {"metrics": f"{plan.results}_metrics.json", "page": f"{plan.results}_report.html"}


def fitting_of(plan, gpu=True):
    """The arguments of a `Fitting`. A model that stays on the CPU is not rerun for another device."""
    return {"seed": plan.run.seed, "device": plan.run.device if gpu else "cpu"}


def memory(base_mb, times_inputs):
    """Megabytes to ask for, growing with the job's input files and with each retry."""
    return lambda wildcards, input, attempt: int(attempt * (base_mb + times_inputs * input.size_mb))


def reading_memory(base_mb, in_batches=False):
    """The same for the user's files. A whole table takes 25 times its text's size, and text packs about fivefold."""
    text = 6 if in_batches else 25
    times = {".npy": 4, ".pkl": 4, ".gz": 5 * text, ".parquet": 5 * text}

    def megabytes(wildcards, input, attempt):
        files = filter(Path.exists, map(Path, input))  # a demo's are not there yet
        return int(attempt * (base_mb + sum(times.get(one.suffix, text) * one.stat().st_size / 1e6 for one in files)))

    return megabytes


def gpus(wanted):
    """None leaves the key out, which some executors need. With `auto`, a job uses a GPU but asks for none."""
    return 1 if wanted and plan.run.device == "cuda" else None
