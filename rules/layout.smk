# Where the main job's files are, and the params that several of its rules share.

from linkstack.papers.features.describe import block_records, embeddings_of
from linkstack.papers.snapshots.cache import PARTS

settings, lineup = plan.settings, plan.lineup
CACHE, WORK, RESULTS = plan.cache, plan.work, plan.results
DATASET = f"{CACHE}/data/dataset.json"
IDS = [f"{CACHE}/data/{side}_ids.npy" for side in ("author", "paper")]
TITLES = f"{CACHE}/data/titles.json"
TEST_PAIRS = f"{CACHE}/test_pairs.npy"
OUT_OF_FOLD = f"{WORK}/stackers/{{stacker}}_oof.npy"
HAS_TEST = bool(plan.inputs["test"])


wildcard_constraints:
    split=r"seed\d+(_mask\d+)?",
    stacker=one_of(name for name, stacker in lineup.stackers.items() if stacker.members == [name]),
    block=r"\w+",
    mask=r"mask\d+",
    ratio=r"[01]\.\d{6}",


def split_of(view):
    """A view is a mask or `all`. The first mask is the published split, and has its file names."""
    return "all" if view == "all" else f"seed{settings.seed}" + ("" if view == "mask0" else f"_{view}")


def split_files(kind, masks=plan.masks):
    return [f"{CACHE}/{kind}_{split_of(mask)}.npy" for mask in masks]


def part_file(split, part):
    if split == "all" or part not in plan.own_parts:
        return f"{CACHE}/data/{part}.npy"
    return f"{CACHE}/train_rows_{split}.npy" if part == "links" else f"{CACHE}/snapshots/{split}/{part}.npy"


def snapshot_files(views, parts=PARTS):
    """All that a job may open of these views' snapshots."""
    files = (part_file(split_of(view), part) for view in views for part in parts)
    return {
        "snapshots": [f"{CACHE}/snapshots/{split_of(view)}/snapshot.json" for view in views],
        "dataset": DATASET,
        "parts": [*dict.fromkeys(files), *(IDS if parts is PARTS else [])],
    }


def embedding_files(names, views=plan.views):
    return [f"{WORK}/embeddings/{view}/{name}.npy" for view in views for name in names]


def described_from(view, blocks):
    """What a job needs to compute these blocks itself."""
    return {**snapshot_files([view]), "embeddings": embedding_files(embeddings_of(blocks.values()), [view])}


def held_out_files(mask):
    held_out = f"{CACHE}/snapshots/{split_of(mask)}/held_out.npy"
    return cached(**described_from(mask, lineup.recipe.blocks), held_out=held_out)


def column_files(blocks, lists=plan.masks):
    return [f"{WORK}/columns/{pairs}/{block}.npy" for pairs in lists for block in blocks]


def out_of_fold_files(*stackers):
    return [OUT_OF_FOLD.replace("{stacker}", stacker.name) for stacker in dict.fromkeys(stackers)]


def test_file(wildcards):
    files = files_of(plan, "test")(wildcards)
    or_exit(plan.require, "test")
    return files


def mask_params(wildcards):
    return plan.mask(int(wildcards.split.partition("_mask")[2] or 0))._asdict()


def component_params(component):
    return {"component": component.reference(), "fitting": fitting_of(plan, component.gpu)}


def views_of(model):
    """A model that reading lists may use is also fitted to the whole dataset."""
    return plan.views if model.trained else list(dict.fromkeys([*plan.views, "all"]))


def files_read_by(run):
    paths = list(dict.fromkeys(path for view in views_of(run) for path in run.files(plan.snapshot_name(view))))
    or_exit(require_readable, paths, f"{run.name} reads it. The target `snapshots` writes what to train on.")
    return paths


def judged_by(kind):
    """Validation pairs reach only a model that asks for them."""
    return lambda wildcards: split_files(kind) if lineup.runs[wildcards.run].watches_validation else []


def embedding_rules():
    """The models behind each rule's name. Those that share a rule must give the same outputs."""
    groups = {}
    for model in lineup.models.values():
        groups.setdefault(model.rule or f"embedding_{model.name}", []).append(model)
    return groups


VALIDATION = {
    **snapshot_files(plan.masks, ["links"]),
    "pairs": split_files("val_pairs"),
    "labels": split_files("val_labels"),
}
