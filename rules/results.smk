# What users open: submissions, metrics and the ablation table.


rule decide:
    """Label the best-scoring share of the test rows."""
    input:
        scores=rules.predict.output[0],
        known=rules.read_test.output.known,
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


rule metrics:
    """Measure the out-of-fold scores."""
    input:
        **VALIDATION,
        scores=rules.out_of_fold.output[0],
        columns=column_files("val"),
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
        left_out={"missing_inputs": plan.missing_inputs, "blocks_left_out": plan.blocks_left_out},
    script:
        "../scripts/metrics.py"


rule ablation_table:
    """Gather the ablation's steps. The last is the run's own out-of-fold scores."""
    input:
        **VALIDATION,
        steps=[*expand(rules.ablation_step.output, step=range(len(plan.families))), *rules.out_of_fold.output],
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
        names={"steps": ["degrees alone", plan.families[0], *(f"+ {family}" for family in plan.families[1:])]},
    script:
        "../scripts/ablation_table.py"
