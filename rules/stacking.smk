# Stacking: from columns to probabilities.

BLEND = pipeline.stacker if pipeline.is_blend else pipeline.stackers["blend"]
SCORING = [*(job.block for job in pipeline.blocks.values()), *pipeline.members, pipeline.stacker]


rule out_of_fold:
    """Score each validation pair with a stacker that never saw it."""
    input:
        **cached(
            **TRAINING,
            columns=lambda wildcards: column_files(pipeline.blocks_for(pipeline.stackers[wildcards.stacker])),
        ),
    output:
        **cached(scores=f"{WORK}/stackers/{{stacker}}_oof.npy"),
    log:
        f"{WORK}/logs/out_of_fold/{{stacker}}.log",
    benchmark:
        f"{WORK}/logs/out_of_fold/{{stacker}}.tsv"
    conda:
        ENVIRONMENT
    threads: lambda wildcards: shared_threads(pipeline.stackers[wildcards.stacker])
    resources:
        mem_mb=memory(1000, 3),
        gpu=lambda wildcards: gpus(pipeline.stackers[wildcards.stacker].gpu),
    params:
        code=lambda wildcards: code_now("out_of_fold", pipeline.stackers[wildcards.stacker]),
        stacker=lambda wildcards: component_params(pipeline.stackers[wildcards.stacker]),
        folds=settings.folds.plain(),
        only="",
        known_first=settings.known_first,
    script:
        "../scripts/out_of_fold.py"


use rule out_of_fold as ablation_step with:
    """Score the validation pairs out of fold, from the feature families up to one step."""
    input:
        **cached(
            **VALIDATION,
            longer=TRAINING["longer"],
            open=lambda wildcards: cascade_files("open", blocks=pipeline.ablation[int(wildcards.step)].blocks),
            prefiltered=lambda wildcards: cascade_files(
                "scores", blocks=pipeline.ablation[int(wildcards.step)].blocks
            ),
            columns=lambda wildcards: column_files(pipeline.ablation[int(wildcards.step)].blocks),
        ),
    output:
        **cached(scores=f"{WORK}/ablation/step{{step}}.npy"),
    log:
        f"{WORK}/logs/ablation_step/{{step}}.log",
    benchmark:
        f"{WORK}/logs/ablation_step/{{step}}.tsv"
    threads: pipeline.ablated.threads
    resources:
        mem_mb=memory(1000, 3),
        gpu=gpus(pipeline.ablated.gpu),
    params:
        code=code("out_of_fold", pipeline.ablated),
        stacker=component_params(pipeline.ablated),
        only=lambda wildcards: pipeline.ablation[int(wildcards.step)].only,


rule blend:
    """Fit the stackers' weights to their out-of-fold scores."""
    input:
        **cached(**TRAINING, members=out_of_fold_files(*pipeline.members)),
    output:
        **cached(scores=f"{WORK}/stackers/{BLEND.name}_oof.npy", weights=f"{WORK}/stackers/{BLEND.name}.json"),
    log:
        f"{WORK}/logs/blend.log",
    benchmark:
        f"{WORK}/logs/blend.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(500, 10),
    params:
        code=code("blend", BLEND),
        stacker=component_params(BLEND),
        folds=settings.folds.plain(),
        known_first=settings.known_first,
    script:
        "../scripts/blend.py"


rule final_fit:
    """Fit a stacker on all validation pairs."""
    input:
        **cached(
            **TRAINING,
            columns=lambda wildcards: column_files(pipeline.blocks_for(pipeline.stackers[wildcards.stacker])),
        ),
    output:
        f"{WORK}/stackers/{{stacker}}.json",
    log:
        f"{WORK}/logs/final_fit/{{stacker}}.log",
    benchmark:
        f"{WORK}/logs/final_fit/{{stacker}}.tsv"
    conda:
        ENVIRONMENT
    threads: lambda wildcards: shared_threads(pipeline.stackers[wildcards.stacker])
    resources:
        mem_mb=memory(1000, 2),
        gpu=lambda wildcards: gpus(pipeline.stackers[wildcards.stacker].gpu),
    params:
        code=lambda wildcards: code_now("final_fit", pipeline.stackers[wildcards.stacker]),
        stacker=lambda wildcards: component_params(pipeline.stackers[wildcards.stacker]),
        known_first=settings.known_first,
    script:
        "../scripts/final_fit.py"


rule scorer:
    """Keep the fitted stackers together with what is needed to describe new pairs for them."""
    input:
        **cached(
            **training_graphs([plan.splits.test], []),
            embeddings=embedding_files(SCORED_EMBEDDINGS, [plan.splits.test]),
            holdouts=VALIDATION["splits"] if settings.split.cold != "none" else [],
            members=expand(rules.final_fit.output, stacker=pipeline.stacker.members),
            prefilter=[rules.prefilter.output.prefilter] if pipeline.cheap_blocks else [],
            blend=[rules.blend.output.weights] if pipeline.is_blend else [],
        ),
    output:
        f"{WORK}/scorer.json",
    log:
        f"{WORK}/logs/scorer.log",
    benchmark:
        f"{WORK}/logs/scorer.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        code=code("scorer", *SCORING),
        scorer={
            "split": plan.splits.test,
            "known_first": settings.known_first,
            "negatives": plan.splits.design.negatives,
            "blocks": block_records(dict(sorted(pipeline.blocks.items()))),
            "blend": BLEND.reference() if pipeline.is_blend else None,
        },
    script:
        "../scripts/scorer.py"


rule predict:
    """Score each distinct test pair once."""
    input:
        **cached(
            **training_graphs([plan.splits.test]),
            pairs=TEST_PAIRS,
            rows=rules.read_test.output.rows,
            known=rules.read_test.output.known,
            columns=column_files(pipeline.blocks, ["test"]),
            open=cascade_files("open", ["test"]),
            prefiltered=cascade_files("scores", ["test"]),
            scorer=rules.scorer.output[0],
        ),
    output:
        **cached(scores=f"{RESULTS}_scores.npy"),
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
        code=code("predict", *pipeline.members, pipeline.stacker),
    script:
        "../scripts/predict.py"


rule score_labelled:
    """Score the user's validation pairs, or a holdout that only checks, with the finished model."""
    input:
        unpack(
            lambda wildcards: cached(
                **graph_and_embeddings(
                    "check" if wildcards.labelled == "check" else plan.splits.test, SCORED_EMBEDDINGS
                ),
                pairs=labelled_files(wildcards.labelled)[0],
                scorer=rules.scorer.output[0],
            )
        ),
    output:
        **cached(**{part: f"{WORK}/labelled/{{labelled}}_{part}.npy" for part in ("scores", "steady")}),
    log:
        f"{WORK}/logs/score_labelled/{{labelled}}.log",
    benchmark:
        f"{WORK}/logs/score_labelled/{{labelled}}.tsv"
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    resources:
        mem_mb=memory(2500, 2),
    params:
        code=code("score_labelled", *SCORING),
        steady=pipeline.steady_blocks,
    script:
        "../scripts/score_labelled.py"


rule rescore_test:
    """Score a sample of the test pairs on a holdout's training graph, so that they can be set beside its held-out pairs."""
    input:
        **cached(
            **graph_and_embeddings(plan.splits.holdouts[-1], SCORED_EMBEDDINGS),
            held_out=held_out_links(plan.splits.holdouts[-1]),
            pairs=TEST_PAIRS,
            scorer=rules.scorer.output[0],
        ),
    output:
        **cached(scores=f"{WORK}/rescored_test.npy"),
    log:
        f"{WORK}/logs/rescore_test.log",
    benchmark:
        f"{WORK}/logs/rescore_test.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(2500, 2),
    params:
        code=code("rescore_test", *SCORING),
    script:
        "../scripts/rescore_test.py"
