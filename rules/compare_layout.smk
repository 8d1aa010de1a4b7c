# Where the compared models' files are, and the params of their rules.

contest, LISTER = or_exit(plan.contest), lineup.listers["authors"]
LIST_VIEWS = plan.list_views("authors")
COMPARED_VIEWS = {"pairs": "mask0", "lists": LIST_VIEWS[0]}
TUNING = f"{plan.home}/tuning/{settings.preset}"  # every seed reads it


wildcard_constraints:
    entry=one_of(contest.models),
    compared=one_of(COMPARED_VIEWS),
    fitted=r"\w+",


def trials_file(entry, view, budget):
    return [f"{TUNING}/{view}/{entry}/{budget}.json"] if budget else []


def tuned_by(entry, task):
    return trials_file(entry, COMPARED_VIEWS[task], contest.trials(entry))


def fitted_files(entry, task):
    return [f"{WORK}/compare/{task}/{entry}/{name}.npy" for name in contest.fitted_for(entry)]


def entry_params(entry, task):
    benchmarks = [f"{WORK}/logs/compare_fit/{task}/{entry}/{name}.tsv" for name in contest.fitted_for(entry)]
    return {"model": contest.models[entry].reference(), "benchmarks": benchmarks, "fixed": contest.fixed(entry)}


def stack_params(embeddings, *jobs):
    """The stack's seconds are those of the jobs behind it."""
    runs = lineup.runs_behind(embeddings)
    return {
        "model": None,
        "benchmarks": [f"{WORK}/logs/{name}.tsv" for name in [*(f"embedding/{run}" for run in runs), *jobs]],
    }


def fitted_model(wildcards):
    return contest.fitted_for(wildcards.entry)[wildcards.fitted]


def files_for_fit(wildcards):
    return files_read_by(fitted_model(wildcards), [COMPARED_VIEWS[wildcards.compared]])


def trials_for_fit(wildcards):
    """A retriever's trials do not change the models that it reads."""
    return [] if contest.read_by(wildcards.entry) else tuned_by(wildcards.entry, wildcards.compared)


def search_params(wildcards):
    model = contest.models[wildcards.entry]
    return {
        "model": model.reference(),
        "fixed": contest.fixed(wildcards.entry),
        "read": {name: read.reference() for name, read in contest.read_by(wildcards.entry).items()},
        "device": fitting_of(plan, model.gpu)["device"],
    }


def yardstick_params(wildcards):
    """Tasks that are judged on one view share their trials."""
    return {
        "masks": [mask._asdict() for mask in plan.compared_masks(wildcards.mask)],
        "tasks": sorted(task for task in contest.entries if COMPARED_VIEWS[task] == wildcards.mask),
        "k": settings.recommend.k,
        "metric": for_any_scores(settings.metric),
    }
