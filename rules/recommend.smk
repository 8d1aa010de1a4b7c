# Reading lists: retrieve candidates, learn to rerank them from held-out links, and write each author's best.

RECOMMEND = settings.recommend
RERANKER_MODULES = [*(block.module for block in plan.reranker_blocks.values()), MODULES[RECOMMEND.stacker]]
RETRIEVAL = {
    "blocks": block_records(plan.reranker_blocks),
    "candidates": RECOMMEND.candidates,
    "negatives": RECOMMEND.negatives,
    "seed": settings.seed,
}


rule examples:
    """Retrieve candidates from one mask's graph, label them by its held-out links, and describe a sample."""
    input:
        unpack(lambda wildcards: mask_files(wildcards.mask)),
    output:
        pairs=f"{WORK}/examples/{{mask}}/pairs.npy",
        labels=f"{WORK}/examples/{{mask}}/labels.npy",
        columns=f"{WORK}/examples/{{mask}}/columns.npy",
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
        code=code("examples", *RERANKER_MODULES[:-1]),
        mask=lambda wildcards: mask_params(wildcards.mask),
        retrieval=RETRIEVAL,
    script:
        "../scripts/examples.py"


rule reranker:
    """Fit the stacker that orders an author's candidates."""
    input:
        dataset=DATASET,
        links=VALIDATION["links"],
        pairs=expand(rules.examples.output.pairs, mask=plan.masks),
        labels=expand(rules.examples.output.labels, mask=plan.masks),
        columns=expand(rules.examples.output.columns, mask=plan.masks),
    output:
        f"{WORK}/reranker.json",
    log:
        f"{WORK}/logs/reranker.log",
    benchmark:
        f"{WORK}/logs/reranker.tsv"
    conda:
        ENVIRONMENT
    threads: stacker_threads(RECOMMEND.stacker)
    resources:
        mem_mb=memory(1000, 3),
        gpu=lambda wildcards: gpus(RECOMMEND.stacker != "lightgbm"),
    params:
        code=code("reranker", MODULES[RECOMMEND.stacker]),
        stacker=stacker_params(RECOMMEND.stacker),
        retrieval=RETRIEVAL,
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
        code=code("reranker", MODULES[RECOMMEND.stacker]),
        stacker=stacker_params(RECOMMEND.stacker),
        retrieval=RETRIEVAL,
        final=False,


rule list_metrics:
    """Measure recall and NDCG on the first mask, for authors whom a second reranker never saw."""
    input:
        **mask_files(plan.masks[0]),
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
        code=code("list_metrics", *RERANKER_MODULES),
        mask=mask_params(plan.masks[0]),
        k=RECOMMEND.k,
    script:
        "../scripts/list_metrics.py"


rule reading_lists:
    """Write every author's best new papers, each with its reason."""
    input:
        **retrieval_files("all"),
        titles=rules.read_data.output.titles,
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
        code=code("reading_lists", *RERANKER_MODULES),
        k=RECOMMEND.k,
    script:
        "../scripts/reading_lists.py"
