# One page about the whole run. Without a test file, it leaves out what compares with the test pairs.

from importlib.metadata import version

from linkstack.workflow.component_tables import declarations

# A comparison is costly, so a report shows one only if it is there already or is asked for too.
SHOWN_COMPARISON = [COMPARISON["record"]] if ASKS_TO_COMPARE or Path(COMPARISON["record"]).exists() else []


rule write_report:
    """Draw the report."""
    input:
        **cached(
            **TRAINING | snapshot_files(plan.masks),
            whole_parts=snapshot_files(["all"])["parts"],
            titles=TITLES,
            list_embeddings=listing_files("authors")["embeddings"],
            scores=rules.metrics.input.scores,
            columns=column_files(lineup.blocks, plan.masks[:1]),
            metrics=rules.metrics.output[0],
            ablation=rules.ablation_table.output[0],
            stage1=rules.stage1_table.output[0],
            comparison=SHOWN_COMPARISON,
            scorer=rules.scorer.output[0],
            reranker=listing_files("authors")["reranker"],
            test_links=rules.score_lists.output if plan.inputs["test_links"] else [],
            list_metrics=rules.list_metrics.output[0],
            test=(
                [TEST_PAIRS, rules.predict.input.rows, rules.predict.input.known, rules.predict.output.scores]
                if HAS_TEST
                else []
            ),
            test_open=in_cascade("open", ["test"]) if HAS_TEST else [],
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
        code=code("report", *SCORING, *lineup.listers["authors"].components),
        title=plan.title,
        ratios=plan.shares,
        about={
            "components": declarations(lineup.in_use),
            "settings": plan.settings_in_use(),
            "version": version("linkstack"),
        },
    script:
        "../scripts/report.py"
