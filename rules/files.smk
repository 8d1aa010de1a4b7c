# The files that several stages of the main job read.
# src/linkstack/workflow/splits.py says which splits there are, and how they are named.

from linkstack.evaluation.tune.result import tuning_lines
from linkstack.features.describe import block_records, embeddings_of
from linkstack.scoring.measures import for_any_scores
from linkstack.split.cache import NUMBERING, PARTS

settings, pipeline = plan.settings, plan.pipeline
CACHE = plan.cache  # cached_scores/NAME/seed202
WORK = plan.work  # cached_scores/NAME/seed202/PRESET
RESULTS = plan.results  # submissions/NAME/PRESET
DATASET = f"{CACHE}/data/dataset.json"
IDS = [f"{CACHE}/data/author_ids.npy", f"{CACHE}/data/paper_ids.npy"]
TITLES = f"{CACHE}/data/titles.json"
TEST_PAIRS = f"{CACHE}/test_pairs.npy"
HAS_TEST = bool(plan.inputs["test"])
SCORED_EMBEDDINGS = embeddings_of(pipeline.blocks.values())
SCORED_RUNS = pipeline.runs_behind(SCORED_EMBEDDINGS)


wildcard_constraints:
    stored=r"seed\d+(_mask\d+|_check)?",
    past=r"seed\d+_past\d+",
    stacker=one_of(name for name, stacker in pipeline.stackers.items() if stacker.members == [name]),
    block=r"\w+",
    ratio=r"[01]\.\d{6}",


def stored_name(split):
    """As the files of a split spell it. The first holdout is the published split, and has its file names."""
    return "all" if split == "all" else f"seed{settings.seed}" + ("" if split == "mask0" else f"_{split}")


def own_parts(stored):
    return [] if stored == "all" else plan.splits.own_parts("time" if "past" in stored else settings.split.unit)


def part_files(stored, parts):
    """A training graph stores the parts in which it differs from the dataset, and shares the others."""
    own = {part: f"{CACHE}/snapshots/{stored}/{part}.npy" for part in own_parts(stored)}
    own |= {"links": f"{CACHE}/train_rows_{stored}.npy"} if own else {}
    return {part: own.get(part, f"{CACHE}/data/{part}.npy") for part in parts if part in own or part in PARTS}


def training_graphs(splits, parts=PARTS):
    """All that a job may open of these splits."""
    names, wanted = list(map(stored_name, splits)), [*parts, *NUMBERING] if parts else []
    files = dict.fromkeys(path for stored in names for path in part_files(stored, wanted).values())
    return {
        "splits": [f"{CACHE}/snapshots/{stored}/snapshot.json" for stored in names],
        "dataset": DATASET,
        "parts": [*files, *([*IDS, f"{CACHE}/data/attributes.json"] if parts is PARTS else [])],
    }


def held_out_links(split):
    return f"{CACHE}/snapshots/{stored_name(split)}/held_out.npy"


def holdout_params(wildcards):
    (stored,) = wildcards
    return plan.splits.holdout(stored.partition("_")[2] or "mask0")._asdict()


def embedding_files(names, splits=plan.splits.for_scores):
    return [f"{WORK}/embeddings/{split}/{name}.npy" for split in splits for name in names]


def graph_and_embeddings(split, embeddings):
    """What a job needs to compute blocks itself."""
    return {**training_graphs([split]), "embeddings": embedding_files(embeddings, [split])}


def splits_of(model):
    """Those that an embedding model is fitted to: the ones behind the scores, and behind the lists that use it."""
    tasks = [task for task, lists in pipeline.list_pipelines.items() if model.runs().keys() & lists.runs]
    more = (
        ["all", *(split for task in tasks for split in plan.splits.for_lists(task))]
        if tasks or not model.trained
        else []
    )
    is_for_lists_alone = tasks and not model.runs().keys() & SCORED_RUNS
    return list(dict.fromkeys([*(plan.splits.holdouts[:1] if is_for_lists_alone else plan.splits.for_scores), *more]))


def files_read_by(run, splits=()):
    """The user's files behind a model that was trained elsewhere."""
    names = map(plan.splits.exported_name, splits or splits_of(run))
    paths = list(dict.fromkeys(path for name in names for path in run.files(name)))
    advice = f"{run.name} reads it, from {Path.cwd()}. The target `snapshots` writes what to train on."
    or_exit(require_readable, paths, advice)
    return paths


def embedding_inputs(model):
    """Validation pairs reach only a model that asks for them, to choose its best epoch."""
    judged_by = {part: VALIDATION[part] if model.watches_validation else [] for part in ("pairs", "labels")}
    files = lambda wildcards: by_content(files_read_by(pipeline.runs[wildcards.run]))
    return cached(**training_graphs(splits_of(model)), **judged_by) | {"files": files}


def column_files(blocks, lists=plan.splits.holdouts):
    return [f"{WORK}/columns/{pairs}/{block}.npy" for pairs in lists for block in blocks]


def cascade_files(kind, lists=plan.splits.holdouts, blocks=pipeline.blocks):
    """There are none unless the cascade keeps pairs from one of these blocks."""
    is_used = any(map(pipeline.is_costly, blocks))
    return [f"{WORK}/cascade/{pairs}/{kind}.npy" for pairs in lists] if is_used else []


def out_of_fold_files(*stackers):
    return [f"{WORK}/stackers/{stacker.name}_oof.npy" for stacker in dict.fromkeys(stackers)]


def test_file(wildcards):
    files = files_of(plan, "test", "sample")(wildcards)
    or_exit(plan.require, "test")
    return files


def labelled_files(name):
    """The pairs of the user's `validation` file or of the holdout `check`, their labels, scores and steady columns."""
    if not (plan.splits.has_check if name == "check" else plan.inputs[name]):
        return []
    pattern = f"{CACHE}/val_{{part}}_{stored_name(name)}.npy" if name == "check" else f"{CACHE}/own_{{part}}.npy"
    scored = [f"{WORK}/labelled/{name}_{part}.npy" for part in ("scores", "steady")]
    return [*expand(pattern, part=["pairs", "labels"]), *scored]


def component_params(component):
    return {"component": component.reference(), "fitting": fitting_of(plan, component.gpu)}


def tuned_stack(wildcards):
    members = pipeline.members
    return {
        "members": [member.reference() for member in members],
        "blocks": [pipeline.blocks_for(member) for member in members],
        "keys": or_exit(plan.search_spaces),
        "blend": pipeline.stacker.reference() if pipeline.is_blend else None,
        "fitting": fitting_of(plan, any(member.gpu for member in members)),
        "extends": plan.preset_from_results,
    }


def tuning_summary():
    """It ends with this run's own command, but for the preset."""
    given = [path for path in arguments.configfile or [] if Path(path).resolve() != Path("config.yaml").resolve()]
    options = ["--configfile", *map(str, given)] if given else []
    options += ["--directory", str(Path.cwd())] if arguments.directory else []
    return ["", *tuning_lines(RESULTS, options, arguments.config or [])]


def shared_threads(component, jobs=len(pipeline.members)):
    """A blend's members share the cores, and so do a comparison's seeds. A job that wanted all would wait for a gap."""
    jobs *= len(settings.compare.splits) if IS_COMPARING else 1
    return min(component.threads, max(1, (workflow.resource_settings.cores or MANY_THREADS) // jobs))


VALIDATION = {
    **training_graphs(plan.splits.holdouts, ["links"]),
    "pairs": [f"{CACHE}/val_pairs_{stored_name(split)}.npy" for split in plan.splits.holdouts],
    "labels": [f"{CACHE}/val_labels_{stored_name(split)}.npy" for split in plan.splits.holdouts],
}
TRAINING = VALIDATION | {
    "longer": [f"{WORK}/cascade/{split}/pairs.npy" for split in plan.splits.holdouts if plan.splits.has_more_non_links],
    "open": cascade_files("open"),
    "prefiltered": cascade_files("scores"),
}
