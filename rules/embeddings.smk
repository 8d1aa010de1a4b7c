# Models that learn a vector for each author and paper.


rule embedding:
    """Train one LightGCN or matrix factorisation."""
    input:
        **GRAPH,
        pairs=VALIDATION["pairs"],
        labels=VALIDATION["labels"],
    output:
        best=f"{WORK}/embeddings/{{model}}_seed{{seed}}_dim{{dim}}.npy",
        other=f"{WORK}/embeddings/{{model}}_seed{{seed}}_dim{{dim}}_other.npy",
    log:
        f"{WORK}/logs/embedding/{{model}}_seed{{seed}}_dim{{dim}}.log",
    benchmark:
        f"{WORK}/logs/embedding/{{model}}_seed{{seed}}_dim{{dim}}.tsv"
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    resources:
        mem_mb=memory(3500, 8),
    params:
        code=code("embedding"),
        training=lambda wildcards: getattr(settings, wildcards.model).training(),
        device=settings.device,
    script:
        "../scripts/embedding.py"


rule ensemble:
    """Join a grid's models into one, whose score is the mean of theirs."""
    input:
        **GRAPH,
        members=lambda wildcards: embedding_files(plan.runs(wildcards.model)),
    output:
        f"{WORK}/embeddings/{{model}}_ensemble.npy",
    log:
        f"{WORK}/logs/ensemble/{{model}}.log",
    benchmark:
        f"{WORK}/logs/ensemble/{{model}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500, 3),
    params:
        code=code("ensemble"),
    script:
        "../scripts/ensemble.py"


rule walks:
    """Embed the mixed graph with one DeepWalk or node2vec setting. One thread, so that it repeats exactly."""
    input:
        **GRAPH,
    output:
        f"{WORK}/embeddings/walk_{{walk}}.npy",
    log:
        f"{WORK}/logs/walks/{{walk}}.log",
    benchmark:
        f"{WORK}/logs/walks/{{walk}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, 4),
    params:
        code=code("walks"),
        walk=lambda wildcards: settings.walks[wildcards.walk].plain(),
        seed=settings.seed,
    script:
        "../scripts/walks.py"
