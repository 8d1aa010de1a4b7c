# What users open: submissions, metrics and the ablation table.


rule decide:
    """Label the best-scoring share of the test rows."""
    input:
        **cached(scores=rules.predict.output.scores, known=rules.read_test.output.known),
    output:
        f"{RESULTS}_r{{ratio}}.csv",
    log:
        f"{WORK}/logs/decide/{{ratio}}.log",
    benchmark:
        f"{WORK}/logs/decide/{{ratio}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(300, 8),
    params:
        code=code("decide"),
    script:
        "../scripts/decide.py"


rule decide_auto:
    """Estimate what share of the test rows are links, and label that share."""
    input:
        **cached(
            **VALIDATION,
            scores=rules.predict.output.scores,
            rows=rules.read_test.output.rows,
            known=rules.read_test.output.known,
            columns=column_files(lineup.steady_blocks),
            test_columns=column_files(lineup.steady_blocks, ["test"]),
        ),
    output:
        submission=f"{RESULTS}_auto.csv",
        estimate=f"{RESULTS}_auto.json",
    log:
        f"{WORK}/logs/decide/auto.log",
    benchmark:
        f"{WORK}/logs/decide/auto.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, 1 if lineup.steady_blocks else 8),
    params:
        code=code("decide_auto"),
        seed=settings.seed,
    script:
        "../scripts/decide_auto.py"


rule decide_threshold:
    """Label the test rows that reach the threshold of the best validation F1."""
    input:
        **cached(
            **VALIDATION,
            oof=out_of_fold_files(lineup.stacker)[0],
            scores=rules.predict.output.scores,
            known=rules.read_test.output.known,
        ),
    output:
        submission=f"{RESULTS}_threshold.csv",
        drift=f"{RESULTS}_threshold.json",
    log:
        f"{WORK}/logs/decide/threshold.log",
    benchmark:
        f"{WORK}/logs/decide/threshold.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500, 8),
    params:
        code=code("decide_threshold"),
    script:
        "../scripts/decide_threshold.py"


rule decide_alone:
    """Label the share of the test rows that the LightGCN ensemble scores best, with no stacker."""
    input:
        **cached(
            **described_from(plan.test_view, [lineup.models["lightgcn"].main]),
            pairs=TEST_PAIRS,
            rows=rules.read_test.output.rows,
            known=rules.read_test.output.known,
        ),
    output:
        f"{RESULTS}_lightgcn_r{{ratio}}.csv",
    log:
        f"{WORK}/logs/decide_alone/{{ratio}}.log",
    benchmark:
        f"{WORK}/logs/decide_alone/{{ratio}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500, 8),
    params:
        code=code("decide_alone"),
        known_first=settings.known_first,
    script:
        "../scripts/decide_alone.py"


rule stage1_table:
    """Measure each embedding's own score on the validation pairs."""
    input:
        **cached(
            **VALIDATION | snapshot_files(plan.masks),
            embeddings=embedding_files(lineup.stage1, plan.masks),
            scores=out_of_fold_files(lineup.stacker)[0],
        ),
    output:
        f"{RESULTS}_stage1.csv",
    log:
        f"{WORK}/logs/stage1_table.log",
    benchmark:
        f"{WORK}/logs/stage1_table.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, 1),
    params:
        code=code("stage1_table", *lineup.stage1.values()),
        models={name: model.reference() for name, model in lineup.stage1.items()},
    script:
        "../scripts/stage1_table.py"


rule metrics:
    """Measure the out-of-fold scores."""
    input:
        **cached(
            **TRAINING,
            scores=out_of_fold_files(lineup.stacker)[0],
            members=out_of_fold_files(*lineup.members),
            columns=column_files(lineup.blocks),
        ),
    output:
        f"{RESULTS}_metrics.json",
    log:
        f"{WORK}/logs/metrics.log",
    benchmark:
        f"{WORK}/logs/metrics.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        code=code("metrics"),
        members=lineup.stacker.members,
        warnings=lambda wildcards: lineup.warnings,  # a function, or braces in them would be wildcards
        left_out={"missing_inputs": plan.missing_inputs, "blocks_left_out": lineup.blocks_left_out},
    script:
        "../scripts/metrics.py"


rule ablation_table:
    """Gather the ablation's steps. The last are the run's own out-of-fold scores."""
    input:
        **cached(
            **VALIDATION,
            steps=[
                *expand(
                    rules.ablation_step.output.scores, step=range(len(lineup.ablation) - lineup.run_ends_ablation)
                ),
                *(out_of_fold_files(lineup.ablated) if lineup.run_ends_ablation else []),
                *(out_of_fold_files(lineup.stacker) if lineup.is_blend else []),
            ],
        ),
    output:
        f"{RESULTS}_ablation.csv",
    log:
        f"{WORK}/logs/ablation_table.log",
    benchmark:
        f"{WORK}/logs/ablation_table.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        code=code("ablation_table"),
        names={"steps": lineup.ablation_labels},
    script:
        "../scripts/ablation_table.py"
