# The comparison. The rules of other seeds are loaded only for a run that asks for it: see IS_COMPARING.

from linkstack.common.settings import overlay
from linkstack.evaluation.compare.trials import earlier_budget


include: "contestants.smk"


for seed in contest.settings.splits.keys() - {settings.seed}:
    prefix = f"seed{seed}_"

    module:
        name: prefix
        snakefile:
            "one_seed.smk"
        config:
            overlay(config, {"seed": seed, **contest.settings.splits[seed]})

    use rule * from prefix as prefix*


rule compare_tune:
    """Try up to ten more of one model's settings, on links that no seed holds out."""
    input:
        **cached(**snapshot_files(["all"])),
        earlier=lambda wildcards: trials_file(wildcards.entry, wildcards.mask, earlier_budget(int(wildcards.trials))),
    output:
        f"{TUNING}/{{mask}}/{{entry}}/{{trials}}.json",
    log:
        f"{TUNING}/logs/compare_tune/{{entry}}/{{mask}}_{{trials}}.log",
    benchmark:
        f"{TUNING}/logs/compare_tune/{{entry}}/{{mask}}_{{trials}}.tsv"
    wildcard_constraints:
        trials=r"\d+",
    priority: 1  # a model's jobs wait for each other, so they start early
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3500, 25),
        gpu=lambda wildcards: gpus(contest.models[wildcards.entry].gpu),
    params:
        code=lambda wildcards: code_now(
            "compare_tune", contest.models[wildcards.entry], *contest.read_by(wildcards.entry).values()
        ),
        search=search_params,
        on=yardstick_params,
    script:
        "../scripts/compare_tune.py"


rule comparison_table:
    """Gather each seed's figures into one table, with intervals and paired tests."""
    input:
        [
            f"{plan.home}/seed{seed}/{settings.preset}/compare/{task}/{name}.json"
            for task, names in contest.entries.items()
            for name in names
            for seed in contest.settings.splits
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
        seeds=list(contest.settings.splits),
        measured_on=contest.settings.measured_on,
        warnings=lambda wildcards: contest.warnings(),
    script:
        "../scripts/comparison_table.py"
