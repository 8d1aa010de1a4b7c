# Where the main job's files are, and the params that several of its rules share.

from linkstack.features.describe import block_records, embeddings_of
from linkstack.split.cache import NUMBERING, PARTS
from linkstack.scoring.measures import for_any_scores

settings, lineup = plan.settings, plan.lineup
CACHE, WORK, RESULTS = plan.cache, plan.work, plan.results
DATASET = f"{CACHE}/data/dataset.json"
IDS = [f"{CACHE}/data/{side}_ids.npy" for side in ("author", "paper")]
TITLES = f"{CACHE}/data/titles.json"
TEXTS = f"{CACHE}/data/texts.json"
ATTRIBUTES = f"{CACHE}/data/attributes.json"
TEST_PAIRS = f"{CACHE}/test_pairs.npy"
OUT_OF_FOLD = f"{WORK}/stackers/{{stacker}}_oof.npy"
HAS_TEST = bool(plan.inputs["test"])
COMPARISON = {
    kind: f"{RESULTS}_comparison.{ending}"
    for kind, ending in {"csv": "csv", "markdown": "md", "latex": "tex", "record": "json"}.items()
}
# Each further seed adds a copy of most rules, which would slow every run down. Snakemake tells a Snakefile no targets,
# so look for them, or for a cluster job of theirs, on the command line.
ASKS_TO_COMPARE = any(
    re.fullmatch(r"compar(e|ison)(_\w+)?(:.*)?|seed\d+_\w+:.*|.*_comparison\.\w+", word)
    for before, word in zip(sys.argv, sys.argv[1:])
    if before not in ("-d", "--directory")
)
IS_COMPARING = ASKS_TO_COMPARE or "compare" in config


wildcard_constraints:
    split=r"seed\d+(_mask\d+|_check)?",
    stacker=one_of(name for name, stacker in lineup.stackers.items() if stacker.members == [name]),
    block=r"\w+",
    mask=r"(mask|past)\d+",
    past=r"seed\d+_past\d+",
    ratio=r"[01]\.\d{6}",


def split_of(view):
    """A view is a mask, a snapshot of the past, `check` or `all`. The first mask is the published split, and has its file names."""
    return "all" if view == "all" else f"seed{settings.seed}" + ("" if view == "mask0" else f"_{view}")


def split_files(kind, masks=plan.masks):
    return [f"{CACHE}/{kind}_{split_of(mask)}.npy" for mask in masks]


def own_parts(split):
    return [] if split == "all" else plan.own_parts("time" if "past" in split else settings.split.unit)


def part_file(split, part):
    if part not in own_parts(split):
        return f"{CACHE}/data/{part}.npy"
    return f"{CACHE}/train_rows_{split}.npy" if part == "links" else f"{CACHE}/snapshots/{split}/{part}.npy"


def snapshot_files(views, parts=PARTS):
    """All that a job may open of these views' snapshots."""
    splits = list(map(split_of, views))
    numbering = {split: [part for part in NUMBERING if parts and part in own_parts(split)] for split in splits}
    files = (part_file(split, part) for split in splits for part in [*parts, *numbering[split]])
    return {
        "snapshots": [f"{CACHE}/snapshots/{split_of(view)}/snapshot.json" for view in views],
        "dataset": DATASET,
        "parts": [*dict.fromkeys(files), *([*IDS, ATTRIBUTES] if parts is PARTS else [])],
    }


def embedding_files(names, views=plan.views):
    return [f"{WORK}/embeddings/{view}/{name}.npy" for view in views for name in names]


def described_from(view, embeddings):
    """What a job needs to compute blocks itself, which read the embeddings of these names."""
    return {**snapshot_files([view]), "embeddings": embedding_files(embeddings, [view])}


def column_files(blocks, lists=plan.masks):
    return [f"{WORK}/columns/{pairs}/{block}.npy" for pairs in lists for block in blocks]


def out_of_fold_files(*stackers):
    return [OUT_OF_FOLD.replace("{stacker}", stacker.name) for stacker in dict.fromkeys(stackers)]


def test_file(wildcards):
    files = files_of(plan, "test", "sample")(wildcards)
    or_exit(plan.require, "test")
    return files


def split_inputs(split):
    refits = "vectors" in own_parts(split)
    return cached(**snapshot_files(["all"]), texts=[TEXTS] if refits else [])


def split_outputs(split):
    names = {"snapshot": "snapshot.json", "held_out": "held_out.npy", "works": "held_out_works.npy"}
    files = {role: f"{CACHE}/snapshots/{split}/{name}" for role, name in names.items()}
    return files | {part: part_file(split, part) for part in own_parts(split)}


def mask_params(wildcards):
    (split,) = wildcards
    return plan.mask(split.partition("_")[2] or "mask0")._asdict()


def component_params(component):
    return {"component": component.reference(), "fitting": fitting_of(plan, component.gpu)}


BEHIND_SCORES = lineup.runs_behind(embeddings_of(lineup.blocks.values()))


def views_of(model):
    """A model that lists may use is fitted to the whole dataset and to their snapshots, and to others only if needed."""
    using = [task for task, lister in lineup.listers.items() if set(model.runs()) & set(lister.runs)]
    more = ["all", *(view for task in using for view in plan.list_views(task))] if using or not model.trained else []
    is_for_lists_alone = using and not set(model.runs()) & set(BEHIND_SCORES)
    return list(dict.fromkeys([*(plan.masks[:1] if is_for_lists_alone else plan.views), *more]))


def files_read_by(run, views=()):
    paths = list(dict.fromkeys(path for view in views or views_of(run) for path in run.files(plan.snapshot_name(view))))
    or_exit(
        require_readable,
        paths,
        f"{run.name} reads it, from {Path.cwd()}. The target `snapshots` writes what to train on.",
    )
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


def labelled_files(name):
    """The pairs of the user's `validation` file or of the holdout `check`, their labels, scores and steady columns."""
    if not (plan.has_check if name == "check" else plan.inputs[name]):
        return []
    parts = ("pairs", "labels")
    listed = [split_files(f"val_{part}", [name])[0] if name == "check" else f"{CACHE}/own_{part}.npy" for part in parts]
    return [*listed, *(f"{WORK}/labelled/{name}_{part}.npy" for part in ("scores", "steady"))]


def cascade_files(kind, lists=plan.masks):
    return [f"{WORK}/cascade/{pairs}/{kind}.npy" for pairs in lists]


def in_cascade(kind, lists=plan.masks):
    return cascade_files(kind, lists) if lineup.cheap_blocks else []


def open_for(blocks, lists=plan.masks, kind="open"):
    """The screen has a say only beside a costly block."""
    return cascade_files(kind, lists) if any(map(lineup.is_costly, blocks)) else []


TRAINING = VALIDATION | {"longer": in_cascade("pairs"), "open": in_cascade("open"), "screened": in_cascade("scores")}


def threads_behind_scores(component):
    """The jobs behind a blend's members share the cores. One that wanted them all would wait for a gap."""
    return threads_beside_others(component.threads, len(lineup.members))


def threads_beside_others(threads, jobs=1):
    """So do the seeds of a comparison, since two fits side by side end sooner than one after the other on two threads."""
    jobs *= len(settings.compare.splits) if ASKS_TO_COMPARE else 1
    return min(threads, max(1, (workflow.resource_settings.cores or MANY_THREADS) // jobs))


def stacker_threads(wildcards):
    return threads_behind_scores(lineup.stackers[wildcards.stacker])
