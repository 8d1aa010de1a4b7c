# Where the compared models' files are, and the params of their rules.

contest, LISTER = or_exit(plan.contest), lineup.listers["authors"]
LIST_VIEWS = plan.list_views("authors")


wildcard_constraints:
    entry=one_of(contest.models),


def fitted_files(wildcards, view):
    return [f"{WORK}/compare/{view}/{name}.npy" for name in contest.fitted_for(wildcards.entry)]


def entry_params(wildcards, view):
    benchmarks = [f"{WORK}/logs/compare_fit/{view}/{name}.tsv" for name in contest.fitted_for(wildcards.entry)]
    return {"model": contest.models[wildcards.entry].reference(), "benchmarks": benchmarks}


def stack_params(embeddings, *jobs):
    """The stack's seconds are those of the jobs behind it."""
    runs = lineup.runs_behind(embeddings)
    return {
        "model": None,
        "benchmarks": [f"{WORK}/logs/{name}.tsv" for name in [*(f"embedding/{run}" for run in runs), *jobs]],
    }


def files_for_fit(wildcards):
    return files_read_by(contest.embeddings[wildcards.fitted], [wildcards.mask])
