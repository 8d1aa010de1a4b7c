# Stage 1: a vector for each author and paper. Each job fits its model to every snapshot in turn.

ENSEMBLES = {name: model for name, model in lineup.models.items() if model.ensemble}
RUN_THREADS = {
    run: threads_behind_scores(model) if run in BEHIND_SCORES else threads_beside_others(model.threads)
    for model in lineup.models.values()
    for run in model.runs()
}


for name, models in embedding_rules().items():
    model, views = models[0], list(dict.fromkeys(view for each in models for view in views_of(each)))

    rule:
        """Fit one embedding model to each snapshot."""
        name:
            name
        input:
            **cached(
                **snapshot_files(views),
                pairs=judged_by("val_pairs"),
                labels=judged_by("val_labels"),
            ),
            files=lambda wildcards: [
                ancient(without_braces(path)) for path in files_read_by(lineup.runs[wildcards.run])
            ],
        output:
            **cached(arrays=embedding_files(model.given_by("{run}"), views)),
        log:
            f"{WORK}/logs/embedding/{{run}}.log",
        benchmark:
            f"{WORK}/logs/embedding/{{run}}.tsv"
        wildcard_constraints:
            run=one_of(run for each in models for run in each.runs()),
        conda:
            ENVIRONMENT
        threads: lambda wildcards: RUN_THREADS[wildcards.run]
        resources:
            mem_mb=memory(*model.memory),
            gpu=gpus(model.gpu),
        params:
            code=lambda wildcards: code_now("embedding", lineup.runs[wildcards.run]),
            model=lambda wildcards: component_params(lineup.runs[wildcards.run]),
            metric=lambda wildcards: lineup.runs[wildcards.run].watches_validation and for_any_scores(settings.metric),
            checksums=lambda wildcards: {
                str(path): checksum(path) for path in files_read_by(lineup.runs[wildcards.run])
            },
        script:
            "../scripts/embedding.py"


rule ensemble:
    """Join a model's runs into one embedding, whose score is the mean of theirs."""
    input:
        **cached(
            **snapshot_files(plan.views, []),
            members=lambda wildcards: embedding_files(lineup.models[wildcards.model].runs()),
        ),
    output:
        **cached(arrays=embedding_files(["{model}_ensemble"])),
    log:
        f"{WORK}/logs/ensemble/{{model}}.log",
    benchmark:
        f"{WORK}/logs/ensemble/{{model}}.tsv"
    wildcard_constraints:
        model=one_of(name for name, model in ENSEMBLES.items() if set(plan.views) <= set(views_of(model))),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500, 3),
    params:
        code=code("ensemble"),
    script:
        "../scripts/ensemble.py"


use rule ensemble as list_ensemble with:
    """The same for a snapshot or a model that only lists use."""
    input:
        unpack(
            lambda wildcards: cached(
                **snapshot_files([wildcards.view], []),
                members=embedding_files(lineup.models[wildcards.model].runs(), [wildcards.view]),
            )
        ),
    output:
        **cached(arrays=embedding_files(["{model}_ensemble"], ["{view}"])),
    log:
        f"{WORK}/logs/list_ensemble/{{view}}_{{model}}.log",
    benchmark:
        f"{WORK}/logs/list_ensemble/{{view}}_{{model}}.tsv"
    wildcard_constraints:
        model=one_of(ENSEMBLES),
        view=one_of(["all", *plan.list_views("authors")]),


ruleorder: ensemble > list_ensemble
