# The comparison. The main job's rules are loaded once more for each further seed.

from linkstack.common.settings import overlay
from linkstack.evaluation.compare.trials import earlier_budget


include: "compare_models.smk"


for seed in experiment.settings.splits.keys() - {settings.seed}:
    prefix = f"seed{seed}_"

    module:
        name: prefix
        snakefile:
            "compare_seed.smk"
        config:
            overlay(config, {"seed": seed, **experiment.settings.splits[seed]})

    use rule * from prefix as prefix*


rule compare_tune:
    """Try up to ten more of one model's settings, on links that no seed holds out."""
    input:
        **cached(**training_graphs(["all"])),
        earlier=lambda wildcards: trials_file(wildcards.entry, wildcards.split, earlier_budget(int(wildcards.trials))),
    output:
        f"{TUNING}/{{split}}/{{entry}}/{{trials}}.json",
    log:
        f"{TUNING}/logs/compare_tune/{{entry}}/{{split}}_{{trials}}.log",
    benchmark:
        f"{TUNING}/logs/compare_tune/{{entry}}/{{split}}_{{trials}}.tsv"
    wildcard_constraints:
        split=r"(mask|past)\d+",
        trials=r"\d+",
    priority: 1  # a model's jobs wait for each other, so they start early
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(3500, 25),
        gpu=lambda wildcards: gpus(experiment.models[wildcards.entry].gpu),
    params:
        code=lambda wildcards: code_now(
            "compare_tune", experiment.models[wildcards.entry], *experiment.read_by(wildcards.entry).values()
        ),
        search=search_params,
        on=tuning_split_params,
    script:
        "../../scripts/compare_tune.py"


rule comparison_table:
    """Gather each seed's figures into one table, with intervals and paired tests."""
    input:
        [
            f"{plan.home}/seed{seed}/{settings.preset}/compare/{task}/{name}.json"
            for task, names in experiment.entries.items()
            for name in names
            for seed in experiment.settings.splits
        ],
    output:
        csv=f"{RESULTS}_comparison.csv",
        markdown=f"{RESULTS}_comparison.md",
        latex=f"{RESULTS}_comparison.tex",
        record=f"{RESULTS}_comparison.json",
    log:
        f"{WORK}/logs/comparison_table.log",
    benchmark:
        f"{WORK}/logs/comparison_table.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000, 10),
    params:
        code=code("comparison_table"),
        entries=list(experiment.entries.items()),
        seeds=list(experiment.settings.splits),
        measured_on=experiment.settings.measured_on,
        warnings=lambda wildcards: experiment.warnings(),
    script:
        "../../scripts/comparison_table.py"


rule compare:
    """One table of several models on the same splits, over several seeds."""
    input:
        rules.comparison_table.output,
