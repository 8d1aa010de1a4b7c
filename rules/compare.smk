# The comparison. The rules of other seeds are loaded only for a run that asks for it: see IS_COMPARING.


include: "contestants.smk"


for seed in set(contest.settings.seeds) - {settings.seed}:
    prefix = f"seed{seed}_"

    module:
        name: prefix
        snakefile:
            "one_seed.smk"
        config:
            config | {"seed": seed}

    use rule * from prefix as prefix*


rule comparison_table:
    """Gather each seed's figures into one table, with intervals and paired tests."""
    input:
        [
            f"{plan.home}/seed{seed}/{settings.preset}/compare/{task}/{name}.json"
            for task, names in contest.entries.items()
            for name in names
            for seed in contest.settings.seeds
        ],
    output:
        **COMPARISON,
    log:
        f"{WORK}/logs/comparison_table.log",
    benchmark:
        f"{WORK}/logs/comparison_table.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, 10),
    params:
        code=code("comparison_table"),
        entries=list(contest.entries.items()),
        seeds=contest.settings.seeds,
        warnings=lambda wildcards: [line for model in contest.embeddings.values() for line in model.warnings()],
    script:
        "../scripts/comparison_table.py"
