# What users open: submissions, metrics and the ablation table.

TEST_ROWS = [TEST_PAIRS, rules.read_test.output.rows, rules.read_test.output.known, rules.read_data.output.links]


rule estimate:
    """Estimate the share of links among the test rows, their probabilities, and the figures to expect."""
    input:
        **cached(
            **VALIDATION,
            oof=out_of_fold_files(lineup.stacker)[0],
            columns=column_files(lineup.steady_blocks),
            test=TEST_ROWS,
            scores=rules.predict.output.scores,
            test_columns=column_files(lineup.steady_blocks, ["test"]),
            rescored=[rules.rescore_test.output.scores] * plan.rescores_test,
            test_snapshot=snapshot_files([plan.test_view])["snapshots"],
            check_snapshot=snapshot_files(["check"] * plan.has_check)["snapshots"],
            links=snapshot_files([plan.test_view, *["check"] * plan.has_check], ["links"])["parts"],
            validation=labelled_files("validation"),
            check=labelled_files("check"),
        ),
    output:
        **cached(probabilities=f"{WORK}/probabilities.npy", estimate=f"{WORK}/estimate.json"),
    log:
        f"{WORK}/logs/estimate.log",
    benchmark:
        f"{WORK}/logs/estimate.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, 1 if lineup.steady_blocks else 8),
    params:
        code=code("estimate"),
        asked={"metric": settings.metric, "seed": settings.seed, "by_stratum": settings.split.cold != "none"},
    script:
        "../scripts/estimate.py"


rule decide:
    """Label the best-scoring share of the test rows."""
    input:
        **cached(scores=rules.estimate.output.probabilities, known=rules.read_test.output.known),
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
    """Label the estimated share of the test rows, and the share with the best expected F1."""
    input:
        **cached(
            scores=rules.estimate.output.probabilities,
            known=rules.read_test.output.known,
            estimate=rules.estimate.output.estimate,
        ),
    output:
        auto=f"{RESULTS}_auto.csv",
        best=f"{RESULTS}_best.csv",
        estimate=f"{RESULTS}_auto.json",
    log:
        f"{WORK}/logs/decide/auto.log",
    benchmark:
        f"{WORK}/logs/decide/auto.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(300, 8),
    params:
        code=code("decide_auto"),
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


rule write_scores:
    """Write the scores beside the test file's own columns, and in the shape of a sample submission."""
    input:
        unpack(test_file),
        **cached(
            scores=rules.estimate.output.probabilities,
            estimate=rules.estimate.output.estimate,
            labelled=plan.submissions,
            threshold=rules.decide_threshold.output if "threshold" in (settings.ratios or []) else [],
        ),
    output:
        **plan.tables or {"scores": f"{RESULTS}_scores.csv"},
        record=f"{WORK}/tables.json",
    log:
        f"{WORK}/logs/write_scores.log",
    benchmark:
        f"{WORK}/logs/write_scores.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=reading_memory(1000),
    params:
        code=code("write_scores"),
        asked={
            "file": settings.files.test.plain(),
            "holds": settings.files.sample.holds_for(settings.metric),
            "ratios": settings.ratios,
            "results": RESULTS,
        },
    script:
        "../scripts/write_scores.py"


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
        metric=for_any_scores(settings.metric),
    script:
        "../scripts/stage1_table.py"


rule metrics:
    """Gather the run's figures, and the settings that made them."""
    input:
        **cached(
            **TRAINING,
            scores=out_of_fold_files(lineup.stacker)[0],
            members=out_of_fold_files(*lineup.members),
            columns=column_files(lineup.blocks),
            links=rules.read_data.output.links,
            validation=labelled_files("validation"),
            test=TEST_ROWS if HAS_TEST else [],
            test_labels=[rules.read_test.output.labels] if HAS_TEST else [],
            probabilities=[rules.estimate.output.probabilities] if HAS_TEST else [],
            estimate=[rules.estimate.output.estimate] if HAS_TEST else [],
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
        about=lambda wildcards: {
            "metric": settings.metric,
            "missing_inputs": plan.missing_inputs,
            "blocks_left_out": lineup.blocks_left_out,
            "holdouts": plan.design_in_use._asdict(),
            "test_rows": plan.like_the_test._asdict(),
            "settings": plan.scoring_settings(),
        },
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
        metric=settings.metric,
    script:
        "../scripts/ablation_table.py"
