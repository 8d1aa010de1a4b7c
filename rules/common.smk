# The run's plan, and the paths and helpers that the rules share.

import sys
from pathlib import Path

from linkstack.core.errors import InputError
from linkstack.core.files import checksum
from linkstack.core.interpreter import make_python_safe_for_shells
from linkstack.core.plans import COMPANIONS
from linkstack.core.sources import source_hash
from linkstack.papers.messages import announce, summarise
from linkstack.papers.blocks import block_records
from linkstack.papers.plan import Plan
from linkstack.stackers.interface import MODULES

make_python_safe_for_shells()


def or_exit(function, *arguments):
    try:
        return function(*arguments)
    except InputError as error:
        sys.exit(f"error: {error}")


plan = or_exit(Plan, {key: value for key, value in config.items() if key not in COMPANIONS})
settings = plan.settings
CACHE, WORK, RESULTS = plan.cache, plan.work, plan.results
DATASET = f"{CACHE}/data/dataset.json"
ENVIRONMENT = f"{workflow.basedir}/envs/linkstack.yaml"
MANY_THREADS = 8


wildcard_constraints:
    seed=r"\d+",
    dim=r"\d+",
    model="lightgcn|mf",
    split=r"seed\d+(_mask\d+)?",
    stacker="|".join(MODULES),
    kind="lightgbm|network",
    network="gated|sequence",
    block=r"\w+",
    mask=r"mask\d+",
    ratio=r"[01]\.\d{6}",


def code(script, *modules):
    """As a param, this reruns a rule when the library code behind it changes."""
    return source_hash(Path(workflow.basedir, "scripts", f"{script}.py"), *modules)


def watched(plan, path):
    """Input files are watched by content, in `checksums`, since a replaced file can have an older date."""
    return str(path) if plan.is_demo else ancient(str(path))


def user_files(*roles):
    return {role: watched(plan, plan.inputs[role]) for role in roles if role in plan.inputs}


def checksums(*roles):
    return lambda wildcards: {} if plan.is_demo else {role: checksum(path) for role, path in user_files(*roles).items()}


def training_files(wildcards):
    or_exit(plan.check)
    return user_files(*TRAINING_FILES)


def test_file(wildcards):
    or_exit(plan.check)
    or_exit(plan.require, "test")
    return user_files("test")


def memory(base_mb, times_inputs):
    """Megabytes to ask for, growing with the job's input files and with each retry."""
    return lambda wildcards, input, attempt: int(attempt * (base_mb + times_inputs * input.size_mb))


def reading_memory(base_mb):
    """The same for the user's files. A table takes 25 times its text's size, and text packs about fivefold."""
    times = {".npy": 4, ".pkl": 4, ".gz": 125, ".parquet": 125}

    def megabytes(wildcards, input, attempt):
        files = filter(Path.exists, map(Path, input))  # a demo's are not there yet
        return int(attempt * (base_mb + sum(times.get(file.suffix, 25) * file.stat().st_size / 1e6 for file in files)))

    return megabytes


def gpus(wanted):
    """None leaves the key out, which some executors need. With `auto`, a job uses a GPU but asks for none."""
    return 1 if wanted and settings.device == "cuda" else None


def split_files(kind, masks):
    """The first mask is the published split, and has its file names."""
    suffixes = ["" if mask == "mask0" else f"_{mask}" for mask in masks]
    return [f"{CACHE}/{kind}_seed{settings.seed}{suffix}.npy" for suffix in suffixes]


def graph_files(views):
    """A view of the graph is a mask's training rows, or `all` of them."""
    links = [f"{CACHE}/data/links.npy" if view == "all" else split_files("train_rows", [view])[0] for view in views]
    relations = [f"{CACHE}/data/{part}.npy" for part in ("coauthors", "citations", "wrote", "vectors")]
    return {"dataset": DATASET, "links": links, "relations": relations}


def embedding_files(names, views=plan.views):
    return [f"{WORK}/embeddings/{view}/{name}.npy" for view in views for name in names]


def retrieval_files(view):
    return {**graph_files([view]), "embeddings": embedding_files(["spectral"], [view])}


def mask_files(mask):
    return {
        **retrieval_files(mask),
        "all_links": graph_files(["all"])["links"][0],
        "pairs": split_files("val_pairs", [mask]),
        "labels": split_files("val_labels", [mask]),
    }


def column_files(blocks, lists=plan.masks):
    return [f"{WORK}/columns/{pairs}/{block}.npy" for pairs in lists for block in blocks]


def split_params(wildcards):
    """Not the number of masks: presets share the masks that they have in common."""
    own = settings.split.model_dump(include={"unit", "held_out"})
    return {"settings": own, "seed": settings.seed, "mask": int(wildcards.split.partition("_mask")[2] or 0)}


def mask_params(mask):
    return {"number": plan.masks.index(mask), "share": settings.split.held_out, "seed": settings.seed}


def stacker_params(kind):
    device = "cpu" if kind == "lightgbm" else settings.device
    return {"kind": kind, "settings": getattr(settings, kind).plain(), "device": device}


def stacker_threads(kind):
    """A small network gains little from threads, so its folds and its final fit run side by side instead."""
    return MANY_THREADS if kind == "lightgbm" else 1


def scorer_params(wildcards):
    links = Path(graph_files([plan.test_view])["links"][0]).relative_to(CACHE).as_posix()
    blocks = block_records(dict(sorted(plan.blocks.items())))
    return {"links": links, "view": plan.test_view, "known_first": settings.known_first, "blocks": blocks}


TRAINING_FILES = ("train", "coauthors", "citations", "wrote", "papers", "vectors", "vector_ids")
TEST_PAIRS = f"{CACHE}/test_pairs.npy"
VALIDATION = {
    "dataset": DATASET,
    "links": split_files("train_rows", plan.masks),
    "pairs": split_files("val_pairs", plan.masks),
    "labels": split_files("val_labels", plan.masks),
}
OUT_OF_FOLD = f"{WORK}/stackers/{{stacker}}_oof.npy"
# Of a blend, the ablation refits only the network: it is the quicker member, and reads every block.
ABLATED = plan.members[-1]
