# The cascade: the cheap blocks settle most pairs, and the other blocks and the stackers see only the open ones.


rule more_non_links:
    """Add further non-links to each holdout's pairs. The stackers learn from those that stay open."""
    input:
        **cached(
            **VALIDATION | training_graphs(plan.splits.holdouts),
            held_out=[held_out_links(split) for split in plan.splits.holdouts],
        ),
    output:
        **cached(pairs=[f"{WORK}/cascade/{split}/pairs.npy" for split in plan.splits.holdouts]),
    log:
        f"{WORK}/logs/more_non_links.log",
    benchmark:
        f"{WORK}/logs/more_non_links.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(500, 4),
    params:
        code=code("more_non_links"),
        drawing={
            "holdouts": [plan.splits.holdout(split)._asdict() for split in plan.splits.holdouts],
            "times": settings.cascade.non_links,
        },
    script:
        "../scripts/more_non_links.py"


rule prefilter:
    """Fit a linear model to the cheap blocks, and find out of fold which validation pairs it leaves open."""
    input:
        **cached(**VALIDATION, longer=rules.more_non_links.output.pairs, columns=column_files(pipeline.cheap_blocks)),
    output:
        **cached(
            prefilter=f"{WORK}/cascade/screen.json",
            **{
                part: [f"{WORK}/cascade/{split}/{part}.npy" for split in plan.splits.holdouts]
                for part in ("scores", "open")
            },
        ),
    log:
        f"{WORK}/logs/prefilter.log",
    benchmark:
        f"{WORK}/logs/prefilter.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000, 2),
    params:
        code=code("prefilter"),
        limits=settings.cascade.model_dump(include={"below", "above"}),
        folds=settings.folds.plain(),
        seed=settings.seed,
        known_first=settings.known_first,
    script:
        "../scripts/prefilter.py"


rule prefilter_test:
    """Score the test pairs by that model, and find those that it leaves open."""
    input:
        **cached(
            **training_graphs([plan.splits.test], ["links"]),
            pairs=TEST_PAIRS,
            columns=column_files(pipeline.cheap_blocks, ["test"]),
            prefilter=rules.prefilter.output.prefilter,
        ),
    output:
        **cached(scores=f"{WORK}/cascade/test/scores.npy", open=f"{WORK}/cascade/test/open.npy"),
    log:
        f"{WORK}/logs/prefilter_test.log",
    benchmark:
        f"{WORK}/logs/prefilter_test.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000, 0.2),
    params:
        code=code("prefilter_test"),
        known_first=settings.known_first,
    script:
        "../scripts/prefilter_test.py"
