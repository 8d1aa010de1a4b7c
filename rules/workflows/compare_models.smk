# Each compared model's figures on the first training graph of one seed.


include: "compare_files.smk"


rule compare_fit:
    """Fit one compared embedding model to one training graph."""
    input:
        unpack(lambda wildcards: cached(**training_graphs([COMPARED_SPLITS[wildcards.compared]]))),
        trials=trials_for_fit,
        files=lambda wildcards: by_content(files_for_fit(wildcards)),
    output:
        **cached(array=f"{WORK}/compare/{{compared}}/{{entry}}/{{fitted}}.npy"),
    log:
        f"{WORK}/logs/compare_fit/{{compared}}/{{entry}}/{{fitted}}.log",
    benchmark:
        f"{WORK}/logs/compare_fit/{{compared}}/{{entry}}/{{fitted}}.tsv"
    conda:
        ENVIRONMENT
    threads: lambda wildcards: max(shared_threads(run, jobs=1) for run in fitted_model(wildcards).runs().values())
    resources:
        mem_mb=memory(3500, 25),
        gpu=lambda wildcards: gpus(fitted_model(wildcards).gpu),
    params:
        code=lambda wildcards: code_now("compare_fit", fitted_model(wildcards)),
        model=lambda wildcards: component_params(fitted_model(wildcards)),
        checksums=lambda wildcards: checksums(files_for_fit(wildcards)),
    script:
        "../../scripts/compare_fit.py"


rule compare_pairs:
    """Measure one model's F1 and AUC on the first holdout's pairs."""
    input:
        **cached(
            **training_graphs(["mask0"]),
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
    resources:
        mem_mb=memory(2000, 6),
    params:
        code=lambda wildcards: code_now("compare_pairs", experiment.models[wildcards.entry]),
        entry=lambda wildcards: entry_params(wildcards.entry, "pairs"),
        metric=for_any_scores(settings.metric),
    script:
        "../../scripts/compare_pairs.py"


use rule compare_pairs as compare_stack_pairs with:
    """The same for the stack's out-of-fold scores."""
    input:
        **cached(**VALIDATION, scores=out_of_fold_files(pipeline.stacker)[0]),
    output:
        f"{WORK}/compare/pairs/stack.json",
    log:
        f"{WORK}/logs/compare_pairs/stack.log",
    benchmark:
        f"{WORK}/logs/compare_pairs/stack.tsv"
    params:
        code=code("compare_pairs"),
        entry=stack_params(
            SCORED_EMBEDDINGS,
            *(f"block/{name}_val" for name in pipeline.blocks),
            *(f"out_of_fold/{member.name}" for member in pipeline.members),
            *(["more_non_links", "prefilter"] if pipeline.cheap_blocks else []),
            *(["blend"] if pipeline.is_blend else []),
        ),


rule compare_lists:
    """Measure one model's recall and NDCG on the authors that the measured reranker never saw."""
    input:
        **cached(
            **training_graphs(LIST_SPLITS[:1]),
            held_out=held_out_links(LIST_SPLITS[0]),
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
    resources:
        mem_mb=memory(2000, 6),
    params:
        code=lambda wildcards: code_now("compare_lists", experiment.models[wildcards.entry]),
        entry=lambda wildcards: entry_params(wildcards.entry, "lists"),
        check={"k": settings.recommend.k, "examples": AUTHORS_PIPELINE.method.examples, "seed": settings.seed},
    script:
        "../../scripts/compare_lists.py"


use rule compare_lists as compare_stack_lists with:
    """The same for that reranker."""
    input:
        **held_out_files(LIST_SPLITS[0], "authors"),
        reranker=f"{WORK}/examples/checked_reranker.json",
    output:
        f"{WORK}/compare/lists/stack.json",
    log:
        f"{WORK}/logs/compare_lists/stack.log",
    benchmark:
        f"{WORK}/logs/compare_lists/stack.tsv"
    params:
        code=code("compare_lists", *AUTHORS_PIPELINE.components),
        entry=stack_params(
            AUTHORS_PIPELINE.config.embeddings,
            *(f"examples/{split}" for split in LIST_SPLITS),
            "checked_reranker",
            *(["fusion"] if AUTHORS_PIPELINE.method.fusion == "learned" else []),
        ),
