# Lists: retrieve candidates, learn to rerank them from what was held out, and write the best.

from linkstack.recommend.settings import filters_in


rule fusion:
    """Learn the weights by which the retrievers' places are merged."""
    input:
        unpack(lambda wildcards: held_out_files(fusion_split(wildcards), TASKS[wildcards.task], retrieval_only=True)),
    output:
        f"{WORK}/{{task}}examples/fusion.json",
    log:
        f"{WORK}/logs/{{task}}fusion.log",
    benchmark:
        f"{WORK}/logs/{{task}}fusion.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(2000, 6),
    params:
        code=lambda wildcards: code_now("fusion", *list_pipeline(wildcards).config.retrievers),
        config=lambda wildcards: list_pipeline(wildcards).config._replace(blocks={}).to_record(),
        sampling=lambda wildcards: labelling(wildcards, fusion_split(wildcards)),
    script:
        "../scripts/fusion.py"


rule examples:
    """Retrieve candidates from one training graph, label them by what it holds out, and describe a sample."""
    input:
        unpack(lambda wildcards: held_out_files(wildcards.split, TASKS[wildcards.task])),
        fusion=fusion_file,
    output:
        **cached(
            **{
                part: f"{WORK}/{{task}}examples/{{split}}/{part}.npy"
                for part in ("pairs", "labels", "lists", "columns")
            }
        ),
    log:
        f"{WORK}/logs/{{task}}examples/{{split}}.log",
    benchmark:
        f"{WORK}/logs/{{task}}examples/{{split}}.tsv"
    wildcard_constraints:
        split=r"(mask|past)\d+",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(2000, 6),
    params:
        code=lambda wildcards: code_now("examples", *list_pipeline(wildcards).config.components),
        config=lambda wildcards: list_pipeline(wildcards).config.to_record(),
        sampling=sampling,
    script:
        "../scripts/examples.py"


rule reranker:
    """Fit the stacker that orders a list's candidates."""
    input:
        unpack(example_files),
        fusion=fusion_file,
    output:
        f"{WORK}/{{task}}reranker.json",
    log:
        f"{WORK}/logs/{{task}}reranker.log",
    benchmark:
        f"{WORK}/logs/{{task}}reranker.tsv"
    conda:
        ENVIRONMENT
    threads: lambda wildcards: list_pipeline(wildcards).stacker.threads
    resources:
        mem_mb=memory(1000, 3),
        gpu=lambda wildcards: gpus(list_pipeline(wildcards).stacker.gpu),
    params:
        code=lambda wildcards: code_now("reranker", *list_pipeline(wildcards).components),
        lists=reranker_params,
        final=True,
    script:
        "../scripts/reranker.py"


use rule reranker as checked_reranker with:
    """Fit a second reranker without the lists on which recall is measured."""
    output:
        f"{WORK}/{{task}}examples/checked_reranker.json",
    log:
        f"{WORK}/logs/checked_{{task}}reranker.log",
    benchmark:
        f"{WORK}/logs/checked_{{task}}reranker.tsv"
    params:
        final=False,


rule list_metrics:
    """Measure recall and NDCG on the first training graph, with a reranker that never saw those lists."""
    input:
        **held_out_files(plan.splits.for_lists("authors")[0], "authors"),
        reranker=f"{WORK}/examples/checked_reranker.json",
    output:
        f"{RESULTS}_recommendations.json",
    log:
        f"{WORK}/logs/list_metrics.log",
    benchmark:
        f"{WORK}/logs/list_metrics.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(2000, 6),
    params:
        code=code("list_metrics", *pipeline.list_pipelines["authors"].components),
        check={
            "task": "authors",
            "k": settings.recommend.k,
            "examples": pipeline.list_pipelines["authors"].method.examples,
        },
    script:
        "../scripts/list_metrics.py"


use rule list_metrics as draft_metrics with:
    """The same for drafts, whole and with parts left out."""
    input:
        **held_out_files(plan.splits.for_lists("drafts")[0], "drafts"),
        reranker=f"{WORK}/draft_examples/checked_reranker.json",
    output:
        f"{WORK}/draft_metrics.json",
    log:
        f"{WORK}/logs/draft_metrics.log",
    benchmark:
        f"{WORK}/logs/draft_metrics.tsv"
    params:
        code=code("list_metrics", *pipeline.list_pipelines["drafts"].components),
        check={"task": "drafts", "k": settings.suggest.k, "examples": settings.suggest.examples},


rule backtest:
    """Measure a reranker and the built-in model on the same held-out lists. `linkstack train` keeps the better."""
    input:
        unpack(lambda wildcards: held_out_files(plan.splits.for_lists(TASKS[wildcards.task])[0], TASKS[wildcards.task])),
        reranker=rules.checked_reranker.output[0],
    output:
        f"{WORK}/{{task}}backtest.json",
    log:
        f"{WORK}/logs/{{task}}backtest.log",
    benchmark:
        f"{WORK}/logs/{{task}}backtest.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(2000, 6),
    params:
        code=lambda wildcards: code_now("backtest", *list_pipeline(wildcards).components),
        task=lambda wildcards: TASKS[wildcards.task],
    script:
        "../scripts/backtest.py"


rule list_shard:
    """Write the best new papers for one share of the authors, each with its reason."""
    input:
        **listing_files("authors"),
        filter_files=lambda wildcards: by_content(filter_files(settings.recommend)),
    output:
        f"{WORK}/lists/shard{{shard}}.csv",
    log:
        f"{WORK}/logs/list_shard/{{shard}}.log",
    benchmark:
        f"{WORK}/logs/list_shard/{{shard}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1 if plan.shards > 1 else MANY_THREADS
    resources:
        mem_mb=memory(2000, 6),
    params:
        code=code("list_shard", *pipeline.list_pipelines["authors"].components),
        filters=filters_in(settings.recommend),
        whose={"authors": settings.recommend.authors, "shards": plan.shards},
        checksums=lambda wildcards: checksums(filter_files(settings.recommend)),
    script:
        "../scripts/list_shard.py"


rule reading_lists:
    """Join the shards into one file of everyone's lists."""
    input:
        expand(rules.list_shard.output, shard=range(plan.shards)),
    output:
        lists=f"{RESULTS}_recommendations.csv",
        filters=f"{WORK}/lists/wishes.json",
    log:
        f"{WORK}/logs/reading_lists.log",
    benchmark:
        f"{WORK}/logs/reading_lists.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=300,
    params:
        code=code("reading_lists"),
        asked={"wishes": filters_in(settings.recommend), "authors": settings.recommend.authors},
    script:
        "../scripts/reading_lists.py"


rule score_lists:
    """Measure the finished lists on the user's test links, which no other job reads."""
    input:
        unpack(files_of(plan, "test_links")),
        **cached(dataset=DATASET, ids=IDS, links=rules.read_data.output.links),
        lists=rules.reading_lists.output.lists,
    output:
        f"{RESULTS}_test_links.json",
    log:
        f"{WORK}/logs/score_lists.log",
    benchmark:
        f"{WORK}/logs/score_lists.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=reading_memory(1000),
    params:
        code=code("score_lists"),
        checksums=checksums_of(plan, "test_links"),
        file=settings.files.test_links.plain(),
        ids={"integer": settings.integer_ids},
        k=settings.recommend.k,
    script:
        "../scripts/score_lists.py"


rule suggestions:
    """Write what else each draft should cite."""
    input:
        **listing_files("drafts"),
        drafts=lambda wildcards: ancient(without_braces(or_exit(plan.drafts_file))),
        filter_files=lambda wildcards: by_content(filter_files(settings.suggest)),
        metrics=rules.draft_metrics.output[0],
    output:
        lists=f"{RESULTS}_suggestions.csv",
        summary=f"{RESULTS}_suggestions.json",
    log:
        f"{WORK}/logs/suggestions.log",
    benchmark:
        f"{WORK}/logs/suggestions.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(2000, 6),
    params:
        code=code("suggestions", *pipeline.list_pipelines["drafts"].components),
        filters=filters_in(settings.suggest),
        checksums=lambda wildcards: checksums([plan.drafts_file(), *filter_files(settings.suggest)]),
    script:
        "../scripts/suggestions.py"
