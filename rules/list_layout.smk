# Where the files of lists are, and the params that their rules share.
# The same rules serve known authors, new readers and drafts. The wildcard `task` starts the names of their files.

TASKS = {"": "authors", "reader_": "readers", "draft_": "drafts"}
ENCODER = settings.text.plain() if plan.encodes_text else None


wildcard_constraints:
    task=one_of(TASKS),
    shard=r"\d+",


def lister(wildcards):
    return lineup.listers[TASKS[wildcards.task]]


def held_out_files(view, task, retrieval_only=False):
    """A draft is made from a held-out work, which only the whole dataset knows."""
    folder, whole = f"{CACHE}/snapshots/{split_of(view)}", snapshot_files(["all"] if task == "drafts" else [])
    recipe = lineup.listers[task].recipe
    return cached(
        **described_from(view, sorted(recipe.arrays.values()) if retrieval_only else recipe.embeddings),
        held_out=f"{folder}/held_out.npy",
        works=f"{folder}/held_out_works.npy",
        whole=whole["snapshots"],
        whole_parts=whole["parts"],
    )


def fusion_view(wildcards):
    """The second snapshot if there is one, since a backtest measures on all of the first."""
    return plan.list_views(TASKS[wildcards.task])[:2][-1]


def fusion_file(wildcards):
    return [f"{WORK}/{wildcards.task}examples/fusion.json"] if lister(wildcards).method.fusion == "learned" else []


def example_files(wildcards):
    views, folder = plan.list_views(TASKS[wildcards.task]), f"{WORK}/{wildcards.task}examples"
    return cached(
        **snapshot_files(views, []),
        **{part: [f"{folder}/{view}/{part}.npy" for view in views] for part in ("labels", "lists", "columns")},
        whole=rules.read_data.output.snapshot,
        embeddings=described_from("all", lister(wildcards).recipe.embeddings)["embeddings"],
    )


def listing_files(task):
    """What it takes to make a task's lists from the whole dataset."""
    (prefix,) = (prefix for prefix in TASKS if TASKS[prefix] == task)
    embeddings = lineup.listers[task].recipe.embeddings
    return cached(**described_from("all", embeddings), titles=TITLES, reranker=f"{WORK}/{prefix}reranker.json")


def labelling(wildcards, view):
    task = TASKS[wildcards.task]
    return {
        "task": task,
        "first": view == plan.list_views(task)[0],
        "own_vectors": bool(ENCODER),
        "seed": settings.seed,
    }


def sampling(wildcards):
    method = lister(wildcards).method
    return labelling(wildcards, wildcards.mask) | {"negatives": method.negatives, "examples": method.examples}


def reranker_params(wildcards):
    return {**lister(wildcards).to_record(), "encoder": ENCODER, "stacker": component_params(lister(wildcards).stacker)}


def filter_files(section):
    """The tables that a section's filters name. Like the inputs, they are watched by content."""
    given = (getattr(section, key, None) for key in ("exclude", "fewer_like", "authors"))
    paths = [Path(path).expanduser() for path in given if isinstance(path, str)]
    or_exit(require_readable, paths, "To give an id and not a file, put it in a list.")
    return paths
