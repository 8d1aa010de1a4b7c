# Looking into a run, and improving it: its pairs as one table, and a search of the stacker's settings.


rule write_table:
    """Join the ids, labels, folds, scores and columns of the validation pairs, or of the test rows."""
    input:
        unpack(lambda wildcards: TABLE_FILES[wildcards.which]),
        run_index=rules.metrics.output.run_index,
    output:
        f"{RESULTS}_table_{{which}}.parquet",
    log:
        f"{WORK}/logs/write_table/{{which}}.log",
    benchmark:
        f"{WORK}/logs/write_table/{{which}}.tsv"
    wildcard_constraints:
        which=one_of(TABLE_FILES),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1500, 0.2),
    params:
        code=code("table"),
    script:
        "../scripts/table.py"


rule tune_stacker:
    """Search the stacker's settings on the cached columns, and write a preset with the best if they hold up."""
    input:
        **cached(
            **TRAINING,
            columns=column_files(sorted(pipeline.blocks)),
            scores=out_of_fold_files(pipeline.stacker)[0],
            members=out_of_fold_files(*pipeline.members),
        ),
    output:
        record=f"{RESULTS}_tuning.json",
        preset=f"{RESULTS}_tuned.yaml",
    log:
        f"{WORK}/logs/tune_stacker.log",
    benchmark:
        f"{WORK}/logs/tune_stacker.tsv"
    priority: -2  # after the other jobs, which would take their share of its time
    conda:
        ENVIRONMENT
    threads: max(map(shared_threads, pipeline.members))  # as in `out_of_fold`, so that the scores are the same
    resources:
        mem_mb=memory(1500, 4),
        gpu=gpus(any(member.gpu for member in pipeline.members)),
    params:
        code=code("tune_stacker", *pipeline.members, pipeline.stacker),
        stack=tuned_stack,
        run={"known_first": settings.known_first, "folds": settings.folds.plain(), "metric": settings.metric},
        limits=settings.tune.plain(),
    script:
        "../scripts/tune_stacker.py"
