# Stage 1: blocks of named columns for the validation pairs and the test pairs.


rule block:
    """Compute one feature block for one list of pairs."""
    input:
        **GRAPH,
        pairs=lambda wildcards: PAIRS[wildcards.pairs],
        embeddings=lambda wildcards: embedding_files(plan.blocks[wildcards.block].embeddings),
    output:
        f"{WORK}/columns/{{pairs}}/{{block}}.npy",
    log:
        f"{WORK}/logs/block/{{block}}_{{pairs}}.log",
    benchmark:
        f"{WORK}/logs/block/{{block}}_{{pairs}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1500, 4),
    params:
        code=lambda wildcards: code("block", plan.blocks[wildcards.block].module),
        module=lambda wildcards: plan.blocks[wildcards.block].module,
        ranks=lambda wildcards: plan.blocks[wildcards.block].ranks,
    script:
        "../scripts/block.py"
