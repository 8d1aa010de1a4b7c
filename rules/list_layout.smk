# Where the files of lists are, and the params that their rules share.
# The same rules serve known authors, new readers and drafts. The wildcard `task` starts the names of their files.

TASKS = {"": "authors", "reader_": "readers", "draft_": "drafts"}
ENCODER = settings.text.plain() if plan.encodes_text else None


wildcard_constraints:
    task=one_of(TASKS),
    shard=r"\d+",


def lister(wildcards):
    return lineup.listers[TASKS[wildcards.task]]


def held_out_files(view, task):
    """A draft is made from a held-out work, which only the whole dataset knows."""
    folder, whole = f"{CACHE}/snapshots/{split_of(view)}", snapshot_files(["all"] if task == "drafts" else [])
    return cached(
        **described_from(view, lineup.listers[task].recipe.blocks),
        held_out=f"{folder}/held_out.npy",
        works=f"{folder}/held_out_works.npy",
        whole=whole["snapshots"],
        whole_parts=whole["parts"],
    )


def example_files(wildcards):
    views, folder = plan.list_views(TASKS[wildcards.task]), f"{WORK}/{wildcards.task}examples"
    return cached(
        **snapshot_files(views, []),
        **{part: [f"{folder}/{view}/{part}.npy" for view in views] for part in ("labels", "lists", "columns")},
        whole=rules.read_data.output.snapshot,
        embeddings=described_from("all", lister(wildcards).recipe.blocks)["embeddings"],
    )


def listing_files(task):
    """What it takes to make a task's lists from the whole dataset."""
    (prefix,) = (prefix for prefix in TASKS if TASKS[prefix] == task)
    blocks = lineup.listers[task].recipe.blocks
    return cached(**described_from("all", blocks), titles=TITLES, reranker=f"{WORK}/{prefix}reranker.json")


def sampling(wildcards):
    task, method = TASKS[wildcards.task], lister(wildcards).method
    first, own_vectors = wildcards.mask == plan.list_views(task)[0], bool(ENCODER)
    sizes = {"negatives": method.negatives, "examples": method.examples}
    return {"task": task, "first": first, "own_vectors": own_vectors, "seed": settings.seed, **sizes}


def reranker_params(wildcards):
    return {**lister(wildcards).to_record(), "encoder": ENCODER, "stacker": component_params(lister(wildcards).stacker)}


def wished_files(section):
    """The tables that a section's wishes name. Like the inputs, they are watched by content."""
    given = (getattr(section, key, None) for key in ("exclude", "fewer_like", "authors"))
    paths = [Path(path).expanduser() for path in given if isinstance(path, str)]
    or_exit(require_readable, paths, "To give an id and not a file, put it in a list.")
    return paths
