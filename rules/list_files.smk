# Where the files of lists are, and the params that their rules share.
# The same rules serve known authors, new readers and drafts. The wildcard `task` starts the names of their files.

from linkstack.recommend.settings import FILE_KEYS

TASKS = {"": "authors", "reader_": "readers", "draft_": "drafts"}
ENCODER = settings.text.plain() if plan.encodes_text else None


wildcard_constraints:
    task=one_of(TASKS),
    shard=r"\d+",


def list_pipeline(wildcards):
    return pipeline.list_pipelines[TASKS[wildcards.task]]


def held_out_files(split, task, retrieval_only=False):
    """A draft is made from a held-out work, which only the whole dataset knows."""
    folder, whole = f"{CACHE}/snapshots/{stored_name(split)}", training_graphs(["all"] if task == "drafts" else [])
    two_stage = pipeline.list_pipelines[task].config
    return cached(
        **graph_and_embeddings(split, sorted(two_stage.arrays.values()) if retrieval_only else two_stage.embeddings),
        held_out=f"{folder}/held_out.npy",
        works=f"{folder}/held_out_works.npy",
        whole=whole["splits"],
        whole_parts=whole["parts"],
    )


def fusion_split(wildcards):
    """The second training graph if there is one, since a backtest measures on all of the first."""
    return plan.splits.for_lists(TASKS[wildcards.task])[:2][-1]


def fusion_file(wildcards):
    return (
        [f"{WORK}/{wildcards.task}examples/fusion.json"] if list_pipeline(wildcards).method.fusion == "learned" else []
    )


def example_files(wildcards):
    splits, folder = plan.splits.for_lists(TASKS[wildcards.task]), f"{WORK}/{wildcards.task}examples"
    return cached(
        **training_graphs(splits, []),
        **{part: [f"{folder}/{split}/{part}.npy" for split in splits] for part in ("labels", "lists", "columns")},
        whole=rules.read_data.output.split,
        embeddings=graph_and_embeddings("all", list_pipeline(wildcards).config.embeddings)["embeddings"],
    )


def listing_files(task):
    """What it takes to make a task's lists from the whole dataset."""
    (prefix,) = (prefix for prefix in TASKS if TASKS[prefix] == task)
    embeddings = pipeline.list_pipelines[task].config.embeddings
    return cached(**graph_and_embeddings("all", embeddings), titles=TITLES, reranker=f"{WORK}/{prefix}reranker.json")


def labelling(wildcards, split):
    task = TASKS[wildcards.task]
    return {
        "task": task,
        "first": split == plan.splits.for_lists(task)[0],
        "own_vectors": bool(ENCODER),
        "seed": settings.seed,
    }


def sampling(wildcards):
    method = list_pipeline(wildcards).method
    return labelling(wildcards, wildcards.split) | {"negatives": method.negatives, "examples": method.examples}


def reranker_params(wildcards):
    return {
        **list_pipeline(wildcards).to_record(),
        "encoder": ENCODER,
        "stacker": component_params(list_pipeline(wildcards).stacker),
    }


def filter_files(section):
    """The tables that a section's filters name. Like the inputs, they are watched by content."""
    given = (getattr(section, key, None) for key in FILE_KEYS)
    paths = [Path(path).expanduser() for path in given if isinstance(path, str)]
    or_exit(require_readable, paths, "To give an id and not a file, put it in a list.")
    return paths
