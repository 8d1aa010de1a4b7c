# Each compared model's figures on the first snapshot of one seed.


include: "compare_layout.smk"


rule compare_fit:
    """Fit one compared embedding model to one snapshot."""
    input:
        unpack(lambda wildcards: cached(**snapshot_files([COMPARED_VIEWS[wildcards.compared]]))),
        trials=trials_for_fit,
        files=lambda wildcards: [ancient(without_braces(path)) for path in files_for_fit(wildcards)],
    output:
        **cached(array=f"{WORK}/compare/{{compared}}/{{entry}}/{{fitted}}.npy"),
    log:
        f"{WORK}/logs/compare_fit/{{compared}}/{{entry}}/{{fitted}}.log",
    benchmark:
        f"{WORK}/logs/compare_fit/{{compared}}/{{entry}}/{{fitted}}.tsv"
    conda:
        ENVIRONMENT
    threads: lambda wildcards: threads_beside_others(max(run.threads for run in fitted_model(wildcards).runs().values()))
    resources:
        mem_mb=memory(3500, 25),
        gpu=lambda wildcards: gpus(fitted_model(wildcards).gpu),
    params:
        code=lambda wildcards: code_now("compare_fit", fitted_model(wildcards)),
        model=lambda wildcards: component_params(fitted_model(wildcards)),
        checksums=lambda wildcards: {str(path): checksum(path) for path in files_for_fit(wildcards)},
    script:
        "../scripts/compare_fit.py"


rule compare_pairs:
    """Measure one model's F1 and AUC on the first mask's pairs."""
    input:
        **cached(
            **snapshot_files(["mask0"]),
            pairs=VALIDATION["pairs"][:1],
            labels=VALIDATION["labels"][:1],
            embeddings=lambda wildcards: fitted_files(wildcards.entry, "pairs"),
        ),
        trials=lambda wildcards: tuned_by(wildcards.entry, "pairs"),
    output:
        f"{WORK}/compare/pairs/{{entry}}.json",
    log:
        f"{WORK}/logs/compare_pairs/{{entry}}.log",
    benchmark:
        f"{WORK}/logs/compare_pairs/{{entry}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2000, 6),
    params:
        code=lambda wildcards: code_now("compare_pairs", contest.models[wildcards.entry]),
        entry=lambda wildcards: entry_params(wildcards.entry, "pairs"),
        metric=for_any_scores(settings.metric),
    script:
        "../scripts/compare_pairs.py"


use rule compare_pairs as compare_stack_pairs with:
    """The same for the stack's out-of-fold scores."""
    input:
        **cached(**VALIDATION, scores=out_of_fold_files(lineup.stacker)[0]),
    output:
        f"{WORK}/compare/pairs/stack.json",
    log:
        f"{WORK}/logs/compare_pairs/stack.log",
    benchmark:
        f"{WORK}/logs/compare_pairs/stack.tsv"
    params:
        code=code("compare_pairs"),
        metric=for_any_scores(settings.metric),
        entry=stack_params(
            embeddings_of(lineup.blocks.values()),
            *(f"block/{name}_val" for name in lineup.blocks),
            *(f"out_of_fold/{member.name}" for member in lineup.members),
            *(["more_non_links", "screen"] if lineup.cheap_blocks else []),
            *(["blend"] if lineup.is_blend else []),
        ),


rule compare_lists:
    """Measure one model's recall and NDCG on the authors that the measured reranker never saw."""
    input:
        **cached(
            **snapshot_files(LIST_VIEWS[:1]),
            held_out=split_outputs(split_of(LIST_VIEWS[0]))["held_out"],
            embeddings=lambda wildcards: fitted_files(wildcards.entry, "lists"),
        ),
        trials=lambda wildcards: tuned_by(wildcards.entry, "lists"),
    output:
        f"{WORK}/compare/lists/{{entry}}.json",
    log:
        f"{WORK}/logs/compare_lists/{{entry}}.log",
    benchmark:
        f"{WORK}/logs/compare_lists/{{entry}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2000, 6),
    params:
        code=lambda wildcards: code_now("compare_lists", contest.models[wildcards.entry]),
        entry=lambda wildcards: entry_params(wildcards.entry, "lists"),
        check={"k": settings.recommend.k, "examples": LISTER.method.examples, "seed": settings.seed},
    script:
        "../scripts/compare_lists.py"


use rule compare_lists as compare_stack_lists with:
    """The same for that reranker."""
    input:
        **held_out_files(LIST_VIEWS[0], "authors"),
        reranker=f"{WORK}/examples/checked_reranker.json",
    output:
        f"{WORK}/compare/lists/stack.json",
    log:
        f"{WORK}/logs/compare_lists/stack.log",
    benchmark:
        f"{WORK}/logs/compare_lists/stack.tsv"
    params:
        code=code("compare_lists", *LISTER.components),
        entry=stack_params(
            LISTER.recipe.embeddings,
            *(f"examples/{view}" for view in LIST_VIEWS),
            "checked_reranker",
            *(["fusion"] if LISTER.method.fusion == "learned" else []),
        ),
        check={"k": settings.recommend.k, "examples": LISTER.method.examples, "seed": settings.seed},
