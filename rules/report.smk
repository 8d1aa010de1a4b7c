# One page about the whole run. Without a test file, it leaves out what compares with the test pairs.

from linkstack.papers.planning.tables import declarations


rule write_report:
    """Draw the report."""
    input:
        **cached(
            **VALIDATION | snapshot_files(plan.masks),
            whole=rules.read_data.output.snapshot,
            listed_from=[TITLES, *snapshot_files(["all"])["parts"], *rules.reading_lists.input.embeddings],
            scores=rules.metrics.input.scores,
            columns=column_files(lineup.blocks, plan.masks[:1]),
            metrics=rules.metrics.output[0],
            ablation=rules.ablation_table.output[0],
            scorer=rules.scorer.output[0],
            reranker=rules.reranker.output[0],
            list_metrics=rules.list_metrics.output[0],
            test=(
                [TEST_PAIRS, rules.predict.input.rows, rules.predict.input.known, rules.predict.output.scores]
                if HAS_TEST
                else []
            ),
            test_columns=column_files(lineup.blocks, ["test"]) if HAS_TEST else [],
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
        code=code("report", *SCORING, *LISTING),
        title=plan.title,
        ratios=[ratio for ratio in settings.ratios if ratio != "auto"],
        components=declarations(lineup.in_use),
    script:
        "../scripts/report.py"
