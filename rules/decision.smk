# From the scores to the submission. src/linkstack/scoring/cutoff.py chooses and applies the cutoff.

TEST_ROWS = [TEST_PAIRS, rules.read_test.output.rows, rules.read_test.output.known, rules.read_data.output.links]


rule estimate:
    """Estimate the share of links among the test rows, their probabilities, and the figures to expect."""
    input:
        **cached(
            **VALIDATION,
            oof=out_of_fold_files(pipeline.stacker)[0],
            columns=column_files(pipeline.steady_blocks),
            test=TEST_ROWS,
            scores=rules.predict.output.scores,
            test_columns=column_files(pipeline.steady_blocks, ["test"]),
            rescored=[rules.rescore_test.output.scores] * plan.splits.rescores_test,
            test_split=training_graphs([plan.splits.test])["splits"],
            check_split=training_graphs(["check"] * plan.splits.has_check)["splits"],
            links=training_graphs([plan.splits.test, *["check"] * plan.splits.has_check], ["links"])["parts"],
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
    resources:
        mem_mb=memory(1000, 1 if pipeline.steady_blocks else 8),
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
            oof=out_of_fold_files(pipeline.stacker)[0],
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
            **graph_and_embeddings(plan.splits.test, [pipeline.models["lightgcn"].main]),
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
    resources:
        mem_mb=memory(500, 8),
    params:
        code=code("decide_alone"),
        known_first=settings.known_first,
    script:
        "../scripts/decide_alone.py"
