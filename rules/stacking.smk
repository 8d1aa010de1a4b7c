# Stage 2: from columns to probabilities.


rule out_of_fold:
    """Score each validation pair with a stacker that never saw it."""
    input:
        **VALIDATION,
        columns=lambda wildcards: column_files(plan.blocks_for(wildcards.stacker)),
    output:
        OUT_OF_FOLD,
    log:
        f"{WORK}/logs/out_of_fold/{{stacker}}.log",
    benchmark:
        f"{WORK}/logs/out_of_fold/{{stacker}}.tsv"
    conda:
        ENVIRONMENT
    threads: lambda wildcards: stacker_threads(wildcards.stacker)
    resources:
        mem_mb=memory(1000, 3),
        gpu=lambda wildcards: gpus(wildcards.get("stacker", ABLATED) != "lightgbm"),
    params:
        code=lambda wildcards: code("out_of_fold", MODULES[wildcards.stacker]),
        stacker=lambda wildcards: stacker_params(wildcards.stacker),
        folds=settings.folds.plain(),
        only="",
        known_first=settings.known_first,
        seed=settings.seed,
    script:
        "../scripts/out_of_fold.py"


use rule out_of_fold as ablation_step with:
    """Score the validation pairs out of fold, from the feature families up to one step."""
    input:
        **VALIDATION,
        columns=lambda wildcards: column_files(plan.blocks_up_to(int(wildcards.step))),
    output:
        f"{WORK}/ablation/step{{step}}.npy",
    log:
        f"{WORK}/logs/ablation_step/{{step}}.log",
    benchmark:
        f"{WORK}/logs/ablation_step/{{step}}.tsv"
    threads: stacker_threads(ABLATED)
    params:
        code=code("out_of_fold", MODULES[ABLATED]),
        stacker=stacker_params(ABLATED),
        folds=settings.folds.plain(),
        only=lambda wildcards: ".degree_" if wildcards.step == "0" else "",
        known_first=settings.known_first,
        seed=settings.seed,


rule blend:
    """Fit the stackers' weights to their out-of-fold scores."""
    input:
        **VALIDATION,
        members=expand(OUT_OF_FOLD, stacker=plan.members),
    output:
        scores=OUT_OF_FOLD.replace("{stacker}", "blend"),
        weights=f"{WORK}/stackers/blend.json",
    log:
        f"{WORK}/logs/blend.log",
    benchmark:
        f"{WORK}/logs/blend.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500, 10),
    params:
        code=code("blend"),
        members=plan.members,
        folds=settings.folds.plain(),
        known_first=settings.known_first,
        seed=settings.seed,
    script:
        "../scripts/blend.py"


rule final_fit:
    """Fit a stacker on all validation pairs."""
    input:
        **VALIDATION,
        columns=lambda wildcards: column_files(plan.blocks_for(wildcards.stacker)),
    output:
        f"{WORK}/stackers/{{stacker}}.json",
    log:
        f"{WORK}/logs/final_fit/{{stacker}}.log",
    benchmark:
        f"{WORK}/logs/final_fit/{{stacker}}.tsv"
    conda:
        ENVIRONMENT
    threads: lambda wildcards: stacker_threads(wildcards.stacker)
    resources:
        mem_mb=memory(1000, 2),
        gpu=lambda wildcards: gpus(wildcards.stacker != "lightgbm"),
    params:
        code=lambda wildcards: code("final_fit", MODULES[wildcards.stacker]),
        stacker=lambda wildcards: stacker_params(wildcards.stacker),
        known_first=settings.known_first,
        seed=settings.seed,
    script:
        "../scripts/final_fit.py"


rule scorer:
    """Keep the fitted stackers together with what is needed to describe new pairs for them."""
    input:
        dataset=DATASET,
        members=expand(rules.final_fit.output, stacker=plan.members),
        blend=[rules.blend.output.weights] if settings.stacker == "blend" else [],
    output:
        f"{WORK}/scorer.json",
    log:
        f"{WORK}/logs/scorer.log",
    benchmark:
        f"{WORK}/logs/scorer.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        code=code("scorer"),
        scorer=scorer_params,
    script:
        "../scripts/scorer.py"


rule predict:
    """Score each distinct test pair once."""
    input:
        **graph_files([plan.test_view]),
        pairs=TEST_PAIRS,
        rows=rules.read_test.output.rows,
        known=rules.read_test.output.known,
        columns=column_files(plan.blocks, ["test"]),
        scorer=rules.scorer.output[0],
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
        code=code("predict", *(MODULES[kind] for kind in plan.members)),
        known_first=settings.known_first,
    script:
        "../scripts/predict.py"
