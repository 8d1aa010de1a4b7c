# Reading lists: retrieve candidates, learn to rerank them from held-out links, and write each author's best.

LIST_RUNS = lineup.runs_behind(lineup.recipe.blocks.values())
LISTING = [*lineup.recipe.components, *LIST_RUNS.values(), lineup.reranker]
LISTS = {"recipe": lineup.recipe.to_record(), "runs": {name: run.reference() for name, run in LIST_RUNS.items()}}


rule examples:
    """Retrieve candidates from one mask's snapshot, label them by its held-out links, and describe a sample."""
    input:
        unpack(lambda wildcards: held_out_files(wildcards.mask)),
    output:
        **cached(
            pairs=f"{WORK}/examples/{{mask}}/pairs.npy",
            labels=f"{WORK}/examples/{{mask}}/labels.npy",
            columns=f"{WORK}/examples/{{mask}}/columns.npy",
        ),
    log:
        f"{WORK}/logs/examples/{{mask}}.log",
    benchmark:
        f"{WORK}/logs/examples/{{mask}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2000, 6),
    params:
        code=code("examples", *lineup.recipe.components),
        recipe=LISTS["recipe"],
        sampling={"negatives": settings.recommend.negatives, "seed": settings.seed},
    script:
        "../scripts/examples.py"


rule reranker:
    """Fit the stacker that orders an author's candidates."""
    input:
        **cached(
            **snapshot_files(plan.masks, ["links"]),
            pairs=expand(rules.examples.output.pairs, mask=plan.masks),
            labels=expand(rules.examples.output.labels, mask=plan.masks),
            columns=expand(rules.examples.output.columns, mask=plan.masks),
            whole=rules.read_data.output.snapshot,
            embeddings=described_from("all", lineup.recipe.blocks)["embeddings"],
        ),
    output:
        f"{WORK}/reranker.json",
    log:
        f"{WORK}/logs/reranker.log",
    benchmark:
        f"{WORK}/logs/reranker.tsv"
    conda:
        ENVIRONMENT
    threads: lineup.reranker.threads
    resources:
        mem_mb=memory(1000, 3),
        gpu=gpus(lineup.reranker.gpu),
    params:
        code=code("reranker", *LISTING),
        stacker=component_params(lineup.reranker),
        lists=LISTS,
        final=True,
    script:
        "../scripts/reranker.py"


use rule reranker as checked_reranker with:
    """Fit a second reranker without the authors on whom recall is measured."""
    output:
        f"{WORK}/examples/checked_reranker.json",
    log:
        f"{WORK}/logs/checked_reranker.log",
    benchmark:
        f"{WORK}/logs/checked_reranker.tsv"
    params:
        code=code("reranker", *LISTING),
        stacker=component_params(lineup.reranker),
        lists=LISTS,
        final=False,


rule list_metrics:
    """Measure recall and NDCG on the first mask, for authors whom a second reranker never saw."""
    input:
        **held_out_files(plan.masks[0]),
        reranker=rules.checked_reranker.output[0],
    output:
        f"{RESULTS}_recommendations.json",
    log:
        f"{WORK}/logs/list_metrics.log",
    benchmark:
        f"{WORK}/logs/list_metrics.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2000, 6),
    params:
        code=code("list_metrics", *LISTING),
        k=settings.recommend.k,
    script:
        "../scripts/list_metrics.py"


rule reading_lists:
    """Write every author's best new papers, each with its reason."""
    input:
        **cached(**described_from("all", lineup.recipe.blocks)),
        titles=TITLES,
        reranker=rules.reranker.output[0],
    output:
        f"{RESULTS}_recommendations.csv",
    log:
        f"{WORK}/logs/reading_lists.log",
    benchmark:
        f"{WORK}/logs/reading_lists.tsv"
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    resources:
        mem_mb=memory(2000, 6),
    params:
        code=code("reading_lists", *LISTING),
        k=settings.recommend.k,
    script:
        "../scripts/reading_lists.py"
