# How good the run is: its metrics, two tables, and one page about all of it.

from importlib.metadata import version

from linkstack.workflow.component_tables import declarations

# A comparison is costly, so a report shows one only if it is there already or is asked for too.
COMPARISON = f"{RESULTS}_comparison.json"
SHOWN_COMPARISON = [COMPARISON] if IS_COMPARING or Path(COMPARISON).exists() else []

# What each of the run's tables is joined from. The rule `metrics` notes these in the index that the API reads.
TABLE_FILES = {
    "validation": cached(
        **TRAINING, ids=IDS, scores=out_of_fold_files(pipeline.stacker)[0], columns=column_files(pipeline.blocks)
    )
}
if HAS_TEST:
    TABLE_FILES["test"] = cached(
        **training_graphs([plan.splits.test]),
        pairs=TEST_PAIRS,
        **{part: str(rules.read_test.output[part]) for part in ("rows", "known", "labels")},
        scores=str(rules.predict.output.scores),
        probabilities=str(rules.estimate.output.probabilities),
        columns=column_files(pipeline.blocks, ["test"]),
        open=cascade_files("open", ["test"]),
        prefiltered=cascade_files("scores", ["test"]),
        scorer=str(rules.scorer.output[0]),
    )


rule metrics:
    """Gather the run's figures, the settings that made them, and the pairs that it was judged on."""
    input:
        **cached(
            **TRAINING,
            scores=out_of_fold_files(pipeline.stacker)[0],
            members=out_of_fold_files(*pipeline.members),
            columns=column_files(pipeline.blocks),
            links=rules.read_data.output.links,
            validation=labelled_files("validation"),
            test=TEST_ROWS if HAS_TEST else [],
            test_labels=[rules.read_test.output.labels] if HAS_TEST else [],
            probabilities=[rules.estimate.output.probabilities] if HAS_TEST else [],
            estimate=[rules.estimate.output.estimate] if HAS_TEST else [],
        ),
        in_tables=[path for files in TABLE_FILES.values() for paths in files.values() for path in expand(paths)],
        test_file=lambda wildcards: test_file(wildcards)["test"] if HAS_TEST else [],
    output:
        metrics=f"{RESULTS}_metrics.json",
        judged=f"{RESULTS}_judged.parquet",
        run_index=f"{WORK}/index.json",
    log:
        f"{WORK}/logs/metrics.log",
    benchmark:
        f"{WORK}/logs/metrics.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
    params:
        code=code("metrics"),
        tables=lambda wildcards: TABLE_FILES,
        members=pipeline.stacker.members,
        warnings=lambda wildcards: plan.warnings,  # a function, or braces in them would be wildcards
        about=lambda wildcards: {
            "metric": settings.metric,
            "missing_inputs": plan.missing_inputs,
            "blocks_left_out": pipeline.blocks_left_out,
            "holdouts": plan.splits.design._asdict(),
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
                    rules.ablation_step.output.scores, step=range(len(pipeline.ablation) - pipeline.run_ends_ablation)
                ),
                *(out_of_fold_files(pipeline.ablated) if pipeline.run_ends_ablation else []),
                *(out_of_fold_files(pipeline.stacker) if pipeline.is_blend else []),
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
    resources:
        mem_mb=1000,
    params:
        code=code("ablation_table"),
        names={"steps": pipeline.ablation_labels},
        metric=settings.metric,
    script:
        "../scripts/ablation_table.py"


rule stage1_table:
    """Measure each embedding's own score on the validation pairs."""
    input:
        **cached(
            **VALIDATION | training_graphs(plan.splits.holdouts),
            embeddings=embedding_files(pipeline.stage1, plan.splits.holdouts),
            scores=out_of_fold_files(pipeline.stacker)[0],
        ),
    output:
        f"{RESULTS}_stage1.csv",
    log:
        f"{WORK}/logs/stage1_table.log",
    benchmark:
        f"{WORK}/logs/stage1_table.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000, 1),
    params:
        code=code("stage1_table", *pipeline.stage1.values()),
        models={name: model.reference() for name, model in pipeline.stage1.items()},
        metric=for_any_scores(settings.metric),
    script:
        "../scripts/stage1_table.py"


rule write_report:
    """Draw the report. Without a test file, it leaves out what compares with the test pairs."""
    input:
        **cached(
            **TRAINING | training_graphs(plan.splits.holdouts),
            whole_parts=training_graphs(["all"])["parts"],
            titles=TITLES,
            list_embeddings=listing_files("authors")["embeddings"],
            scores=rules.metrics.input.scores,
            columns=column_files(pipeline.blocks, plan.splits.holdouts[:1]),
            metrics=rules.metrics.output.metrics,
            ablation=rules.ablation_table.output[0],
            stage1=rules.stage1_table.output[0],
            comparison=SHOWN_COMPARISON,
            scorer=rules.scorer.output[0],
            reranker=listing_files("authors")["reranker"],
            test_links=rules.score_lists.output if plan.inputs["test_links"] else [],
            list_metrics=rules.list_metrics.output[0],
            test=TEST_ROWS if HAS_TEST else [],
            test_scores=[rules.predict.output.scores] if HAS_TEST else [],
            test_open=cascade_files("open", ["test"]) if HAS_TEST else [],
            test_columns=column_files(pipeline.blocks, ["test"]) if HAS_TEST else [],
        ),
    output:
        f"{RESULTS}_report.html",
    log:
        f"{WORK}/logs/write_report.log",
    benchmark:
        f"{WORK}/logs/write_report.tsv"
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    resources:
        mem_mb=memory(2500, 0.5),
    params:
        code=code("report", *SCORING, *pipeline.list_pipelines["authors"].components),
        title=plan.title,
        ratios=plan.shares,
        slices=lambda wildcards: {"attributes": settings.report.slices},
        about={
            "components": declarations(pipeline.in_use),
            "settings": plan.settings_in_use(),
            "version": version("linkstack"),
        },
    script:
        "../scripts/report.py"
