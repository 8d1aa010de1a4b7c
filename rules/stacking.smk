# Stage 2: from columns to probabilities.

BLEND = lineup.stacker if lineup.is_blend else lineup.stackers["blend"]
SCORING = [*(job.block for job in lineup.blocks.values()), *lineup.members, lineup.stacker]


rule out_of_fold:
    """Score each validation pair with a stacker that never saw it."""
    input:
        **cached(
            **TRAINING, columns=lambda wildcards: column_files(lineup.blocks_for(lineup.stackers[wildcards.stacker]))
        ),
    output:
        **cached(scores=OUT_OF_FOLD),
    log:
        f"{WORK}/logs/out_of_fold/{{stacker}}.log",
    benchmark:
        f"{WORK}/logs/out_of_fold/{{stacker}}.tsv"
    conda:
        ENVIRONMENT
    threads: stacker_threads
    resources:
        mem_mb=memory(1000, 3),
        gpu=lambda wildcards: gpus(lineup.stackers[wildcards.stacker].gpu),
    params:
        code=lambda wildcards: code_now("out_of_fold", lineup.stackers[wildcards.stacker]),
        stacker=lambda wildcards: component_params(lineup.stackers[wildcards.stacker]),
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
            open=lambda wildcards: open_for(lineup.ablation[int(wildcards.step)].blocks),
            screened=lambda wildcards: open_for(lineup.ablation[int(wildcards.step)].blocks, kind="scores"),
            columns=lambda wildcards: column_files(lineup.ablation[int(wildcards.step)].blocks),
        ),
    output:
        **cached(scores=f"{WORK}/ablation/step{{step}}.npy"),
    log:
        f"{WORK}/logs/ablation_step/{{step}}.log",
    benchmark:
        f"{WORK}/logs/ablation_step/{{step}}.tsv"
    threads: lineup.ablated.threads
    resources:
        mem_mb=memory(1000, 3),
        gpu=gpus(lineup.ablated.gpu),
    params:
        code=code("out_of_fold", lineup.ablated),
        stacker=component_params(lineup.ablated),
        folds=settings.folds.plain(),
        only=lambda wildcards: lineup.ablation[int(wildcards.step)].only,
        known_first=settings.known_first,


rule blend:
    """Fit the stackers' weights to their out-of-fold scores."""
    input:
        **cached(**TRAINING, members=out_of_fold_files(*lineup.members)),
    output:
        **cached(scores=out_of_fold_files(BLEND)[0], weights=f"{WORK}/stackers/{BLEND.name}.json"),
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
            **TRAINING, columns=lambda wildcards: column_files(lineup.blocks_for(lineup.stackers[wildcards.stacker]))
        ),
    output:
        f"{WORK}/stackers/{{stacker}}.json",
    log:
        f"{WORK}/logs/final_fit/{{stacker}}.log",
    benchmark:
        f"{WORK}/logs/final_fit/{{stacker}}.tsv"
    conda:
        ENVIRONMENT
    threads: stacker_threads
    resources:
        mem_mb=memory(1000, 2),
        gpu=lambda wildcards: gpus(lineup.stackers[wildcards.stacker].gpu),
    params:
        code=lambda wildcards: code_now("final_fit", lineup.stackers[wildcards.stacker]),
        stacker=lambda wildcards: component_params(lineup.stackers[wildcards.stacker]),
        known_first=settings.known_first,
    script:
        "../scripts/final_fit.py"


rule scorer:
    """Keep the fitted stackers together with what is needed to describe new pairs for them."""
    input:
        **cached(
            **snapshot_files([plan.test_view], []),
            embeddings=embedding_files(embeddings_of(lineup.blocks.values()), [plan.test_view]),
            masks=VALIDATION["snapshots"] if settings.split.cold != "none" else [],
            members=expand(rules.final_fit.output, stacker=lineup.stacker.members),
            screen=[rules.screen.output.screen] if lineup.cheap_blocks else [],
            blend=[rules.blend.output.weights] if lineup.is_blend else [],
        ),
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
        code=code("scorer", *SCORING),
        scorer={
            "view": plan.test_view,
            "known_first": settings.known_first,
            "negatives": plan.design.negatives,
            "blocks": block_records(dict(sorted(lineup.blocks.items()))),
            "blend": BLEND.reference() if lineup.is_blend else None,
        },
    script:
        "../scripts/scorer.py"


rule predict:
    """Score each distinct test pair once."""
    input:
        **cached(
            **snapshot_files([plan.test_view]),
            pairs=TEST_PAIRS,
            rows=rules.read_test.output.rows,
            known=rules.read_test.output.known,
            columns=column_files(lineup.blocks, ["test"]),
            open=in_cascade("open", ["test"]),
            screened=in_cascade("scores", ["test"]),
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
        code=code("predict", *lineup.members, lineup.stacker),
    script:
        "../scripts/predict.py"


rule score_labelled:
    """Score the user's validation pairs, or a holdout that only checks, with the finished model."""
    input:
        unpack(
            lambda wildcards: cached(
                **described_from(
                    "check" if wildcards.labelled == "check" else plan.test_view, embeddings_of(lineup.blocks.values())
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
        steady=lineup.steady_blocks,
    script:
        "../scripts/score_labelled.py"


rule rescore_test:
    """Score a sample of the test pairs on a mask's snapshot, so that they can be set beside its held-out pairs."""
    input:
        **cached(
            **described_from(plan.masks[-1], embeddings_of(lineup.blocks.values())),
            held_out=split_outputs(split_of(plan.masks[-1]))["held_out"],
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
    threads: 1
    resources:
        mem_mb=memory(2500, 2),
    params:
        code=code("rescore_test", *SCORING),
    script:
        "../scripts/rescore_test.py"
