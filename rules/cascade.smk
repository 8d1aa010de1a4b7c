# The cascade: the cheap blocks settle most pairs, and the other blocks and the stackers see only the open ones.


rule more_non_links:
    """Add further non-links to each mask's pairs. The stackers learn from those that stay open."""
    input:
        **cached(
            **VALIDATION | snapshot_files(plan.masks),
            held_out=[split_outputs(split_of(view))["held_out"] for view in plan.masks],
        ),
    output:
        **cached(pairs=cascade_files("pairs")),
    log:
        f"{WORK}/logs/more_non_links.log",
    benchmark:
        f"{WORK}/logs/more_non_links.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500, 4),
    params:
        code=code("more_non_links"),
        drawing={"masks": [plan.mask(view)._asdict() for view in plan.masks], "times": settings.cascade.non_links},
    script:
        "../scripts/more_non_links.py"


rule screen:
    """Fit a linear model to the cheap blocks, and find out of fold which validation pairs it leaves open."""
    input:
        **cached(**VALIDATION, longer=cascade_files("pairs"), columns=column_files(lineup.cheap_blocks)),
    output:
        **cached(screen=f"{WORK}/cascade/screen.json", scores=cascade_files("scores"), open=cascade_files("open")),
    log:
        f"{WORK}/logs/screen.log",
    benchmark:
        f"{WORK}/logs/screen.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, 2),
    params:
        code=code("screen"),
        limits=settings.cascade.model_dump(include={"below", "above"}),
        folds=settings.folds.plain(),
        seed=settings.seed,
        known_first=settings.known_first,
    script:
        "../scripts/screen.py"


rule screen_test:
    """Score the test pairs by that model, and find those that it leaves open."""
    input:
        **cached(
            **snapshot_files([plan.test_view], ["links"]),
            pairs=TEST_PAIRS,
            columns=column_files(lineup.cheap_blocks, ["test"]),
            screen=rules.screen.output.screen,
        ),
    output:
        **cached(scores=cascade_files("scores", ["test"])[0], open=cascade_files("open", ["test"])[0]),
    log:
        f"{WORK}/logs/screen_test.log",
    benchmark:
        f"{WORK}/logs/screen_test.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, 0.2),
    params:
        code=code("screen_test"),
        known_first=settings.known_first,
    script:
        "../scripts/screen_test.py"
