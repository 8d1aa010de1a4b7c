# One page about the whole run. Without a test file, it leaves out what compares with the test pairs.

HAS_TEST = "test" in plan.inputs


rule write_report:
    """Draw the report."""
    input:
        **VALIDATION,
        all_links=rules.read_data.output.links,
        scores=rules.metrics.input.scores,
        columns=column_files(plan.blocks, plan.masks[:1]),
        metrics=rules.metrics.output[0],
        ablation=rules.ablation_table.output[0],
        scorer=rules.scorer.output[0],
        reranker=rules.reranker.output[0],
        list_metrics=rules.list_metrics.output[0],
        test=[*rules.read_test.output, *rules.predict.output] if HAS_TEST else [],
        test_columns=column_files(plan.blocks, ["test"]) if HAS_TEST else [],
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
        code=code("report"),
        title=f"{'Generated demo graph' if plan.is_demo else plan.name}: preset {settings.preset}, seed {settings.seed}",
        ratios=[ratio for ratio in settings.ratios if ratio != "auto"],
    script:
        "../scripts/report.py"
