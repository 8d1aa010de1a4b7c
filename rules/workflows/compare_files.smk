# Where the compared models' files are, and the params of their rules.

experiment, AUTHORS_PIPELINE = or_exit(plan.experiment), pipeline.list_pipelines["authors"]
LIST_SPLITS = plan.splits.for_lists("authors")
COMPARED_SPLITS = {"pairs": "mask0", "lists": LIST_SPLITS[0]}
TUNING = f"{plan.home}/tuning/{settings.preset}"  # every seed reads it


wildcard_constraints:
    entry=one_of(experiment.models),
    compared=one_of(COMPARED_SPLITS),
    fitted=r"\w+",


def trials_file(entry, split, budget):
    return [f"{TUNING}/{split}/{entry}/{budget}.json"] if budget else []


def tuned_by(entry, task):
    return trials_file(entry, COMPARED_SPLITS[task], experiment.trials(entry))


def fitted_files(entry, task):
    return [f"{WORK}/compare/{task}/{entry}/{name}.npy" for name in experiment.fitted_for(entry)]


def entry_params(entry, task):
    benchmarks = [f"{WORK}/logs/compare_fit/{task}/{entry}/{name}.tsv" for name in experiment.fitted_for(entry)]
    return {"model": experiment.models[entry].reference(), "benchmarks": benchmarks, "fixed": experiment.fixed(entry)}


def stack_params(embeddings, *jobs):
    """The stack's seconds are those of the jobs behind it."""
    runs = pipeline.runs_behind(embeddings)
    return {
        "model": None,
        "benchmarks": [f"{WORK}/logs/{name}.tsv" for name in [*(f"embedding/{run}" for run in runs), *jobs]],
    }


def fitted_model(wildcards):
    return experiment.fitted_for(wildcards.entry)[wildcards.fitted]


def files_for_fit(wildcards):
    return files_read_by(fitted_model(wildcards), [COMPARED_SPLITS[wildcards.compared]])


def trials_for_fit(wildcards):
    """A retriever's trials do not change the models that it reads."""
    return [] if experiment.read_by(wildcards.entry) else tuned_by(wildcards.entry, wildcards.compared)


def search_params(wildcards):
    model = experiment.models[wildcards.entry]
    return {
        "model": model.reference(),
        "fixed": experiment.fixed(wildcards.entry),
        "read": {name: read.reference() for name, read in experiment.read_by(wildcards.entry).items()},
        "device": fitting_of(plan, model.gpu)["device"],
    }


def tuning_split_params(wildcards):
    """Tasks that are judged on one split share their trials."""
    return {
        "holdouts": [holdout._asdict() for holdout in plan.splits.compared_holdouts(wildcards.split)],
        "tasks": sorted(task for task in experiment.entries if COMPARED_SPLITS[task] == wildcards.split),
        "k": settings.recommend.k,
        "metric": for_any_scores(settings.metric),
    }
