# A vector for each author and paper. Each job fits its model to every view of the graph in turn.


rule embedding:
    """Train one LightGCN or matrix factorisation."""
    input:
        **graph_files(plan.views),
        pairs=VALIDATION["pairs"],
        labels=VALIDATION["labels"],
    output:
        best=embedding_files(["{model}_seed{seed}_dim{dim}"]),
        other=embedding_files(["{model}_seed{seed}_dim{dim}_other"]),
    log:
        f"{WORK}/logs/embedding/{{model}}_seed{{seed}}_dim{{dim}}.log",
    benchmark:
        f"{WORK}/logs/embedding/{{model}}_seed{{seed}}_dim{{dim}}.tsv"
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    resources:
        mem_mb=memory(3500, 8),
        gpu=lambda wildcards: gpus(True),
    params:
        code=code("embedding"),
        training=lambda wildcards: getattr(settings, wildcards.model).training(),
        device=settings.device,
    script:
        "../scripts/embedding.py"


rule ensemble:
    """Join a grid's models into one, whose score is the mean of theirs."""
    input:
        **graph_files(plan.views),
        members=lambda wildcards: embedding_files(plan.runs(wildcards.model)),
    output:
        embedding_files(["{model}_ensemble"]),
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
        **graph_files(plan.views),
    output:
        embedding_files(["walk_{walk}"]),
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


rule spectral:
    """Embed the mixed graph in closed form."""
    input:
        **graph_files([*plan.masks, "all"]),
    output:
        embedding_files(["spectral"], [*plan.masks, "all"]),
    log:
        f"{WORK}/logs/spectral.log",
    benchmark:
        f"{WORK}/logs/spectral.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, 2),
    params:
        code=code("spectral"),
    script:
        "../scripts/spectral.py"
