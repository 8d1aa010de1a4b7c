# The run's plan, and the paths and helpers that the rules share.

import sys
from pathlib import Path

from linkstack.core.errors import InputError
from linkstack.core.files import checksum
from linkstack.core.sources import source_hash
from linkstack.papers.messages import announce, summarise
from linkstack.papers.plan import Plan

try:
    plan = Plan(config)
except InputError as error:
    sys.exit(f"error: {error}")

settings = plan.settings
CACHE, WORK, RESULTS = plan.cache, plan.work, plan.results
SPLIT = f"seed{settings.seed}"
DATASET = f"{CACHE}/data/dataset.json"
ENVIRONMENT = f"{workflow.basedir}/envs/linkstack.yaml"
MANY_THREADS = 8


wildcard_constraints:
    seed=r"\d+",
    dim=r"\d+",
    model="lightgcn|mf",
    pairs="val|test",
    block=r"\w+",
    ratio=r"[01]\.\d{6}",


def code(script, *modules):
    """As a param, this reruns a rule when the library code behind it changes."""
    return source_hash(Path(workflow.basedir, "scripts", f"{script}.py"), *modules)


def user_files(*roles):
    """Input files are watched by content, in `checksums`, since a replaced file can have an older date."""
    paths = {role: str(plan.inputs[role]) for role in roles if role in plan.inputs}
    return paths if plan.is_demo else {role: ancient(path) for role, path in paths.items()}


def checksums(*roles):
    return {} if plan.is_demo else {role: checksum(path) for role, path in user_files(*roles).items()}


def test_file(wildcards):
    try:
        plan.require("test")
    except InputError as error:
        sys.exit(f"error: {error}")
    return user_files("test")


def memory(base_mb, times_inputs):
    """Megabytes to ask for, growing with the job's input files and with each retry."""
    return lambda wildcards, input, attempt: int(attempt * (base_mb + times_inputs * input.size_mb))


def embedding_files(names):
    return [f"{WORK}/embeddings/{name}.npy" for name in names]


def column_files(pairs, blocks=plan.blocks):
    return [f"{WORK}/columns/{pairs}/{block}.npy" for block in blocks]


def blocks_up_to(step):
    """Step 0 of the ablation has the degrees, which the meta-path block holds. Each later step adds a family."""
    families = plan.families[: int(step)]
    return [name for name, block in plan.blocks.items() if block.family in families] or ["metapath"]


TRAINING_FILES = ("train", "coauthors", "citations", "vectors", "vector_ids")
GRAPH = {
    "dataset": DATASET,
    "links": f"{CACHE}/train_rows_{SPLIT}.npy",
    "relations": [f"{CACHE}/data/{part}.npy" for part in ("coauthors", "citations", "vectors")],
}
VALIDATION = {
    "dataset": DATASET,
    "links": GRAPH["links"],
    "pairs": f"{CACHE}/val_pairs_{SPLIT}.npy",
    "labels": f"{CACHE}/val_labels_{SPLIT}.npy",
}
PAIRS = {"val": VALIDATION["pairs"], "test": f"{CACHE}/test_pairs.npy"}
