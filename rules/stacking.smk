# Stage 2: from columns to probabilities.


rule out_of_fold:
    """Score each validation pair with a stacker that never saw it."""
    input:
        **VALIDATION,
        columns=column_files("val"),
    output:
        f"{WORK}/oof_scores.npy",
    log:
        f"{WORK}/logs/out_of_fold.log",
    benchmark:
        f"{WORK}/logs/out_of_fold.tsv"
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    resources:
        mem_mb=memory(1000, 5),
    params:
        code=code("out_of_fold"),
        folds=settings.folds.plain(),
        only="",
        lightgbm=settings.lightgbm.plain(),
        seed=settings.seed,
    script:
        "../scripts/out_of_fold.py"


use rule out_of_fold as ablation_step with:
    input:
        **VALIDATION,
        columns=lambda wildcards: column_files("val", blocks_up_to(wildcards.step)),
    output:
        f"{WORK}/ablation/step{{step}}.npy",
    log:
        f"{WORK}/logs/ablation_step/{{step}}.log",
    benchmark:
        f"{WORK}/logs/ablation_step/{{step}}.tsv"
    params:
        code=code("out_of_fold"),
        folds=settings.folds.plain(),
        only=lambda wildcards: ".degree_" if wildcards.step == "0" else "",
        lightgbm=settings.lightgbm.plain(),
        seed=settings.seed,


rule final_fit:
    """Fit the stacker on all validation pairs."""
    input:
        **VALIDATION,
        columns=column_files("val"),
    output:
        f"{WORK}/stacker.json",
    log:
        f"{WORK}/logs/final_fit.log",
    benchmark:
        f"{WORK}/logs/final_fit.tsv"
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    resources:
        mem_mb=memory(1000, 4),
    params:
        code=code("final_fit"),
        lightgbm=settings.lightgbm.plain(),
        seed=settings.seed,
    script:
        "../scripts/final_fit.py"


rule predict:
    """Score the test rows."""
    input:
        dataset=DATASET,
        links=GRAPH["links"],
        pairs=rules.read_test.output.pairs,
        rows=rules.read_test.output.rows,
        columns=column_files("test"),
        stacker=rules.final_fit.output[0],
    output:
        f"{RESULTS}_scores.npy",
    log:
        f"{WORK}/logs/predict.log",
    benchmark:
        f"{WORK}/logs/predict.tsv"
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    resources:
        mem_mb=memory(1500, 0.2),
    params:
        code=code("predict"),
    script:
        "../scripts/predict.py"
