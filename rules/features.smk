# Stage 1: blocks of named columns for the validation pairs and the test pairs.


rule validation_block:
    """Compute one feature block for each mask's validation pairs."""
    input:
        **graph_files(plan.masks),
        pairs=VALIDATION["pairs"],
        embeddings=lambda wildcards: embedding_files(plan.blocks[wildcards.block].embeddings, plan.masks),
    output:
        column_files(["{block}"]),
    log:
        f"{WORK}/logs/block/{{block}}_val.log",
    benchmark:
        f"{WORK}/logs/block/{{block}}_val.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2500, 2),
    params:
        code=lambda wildcards: code("block", plan.blocks[wildcards.block].module),
        module=lambda wildcards: plan.blocks[wildcards.block].module,
        among=lambda wildcards: plan.blocks[wildcards.block].among,
    script:
        "../scripts/block.py"


use rule validation_block as test_block with:
    """Compute one feature block for the test pairs."""
    input:
        **graph_files([plan.test_view]),
        pairs=[TEST_PAIRS],
        embeddings=lambda wildcards: embedding_files(plan.blocks[wildcards.block].embeddings, [plan.test_view]),
    output:
        column_files(["{block}"], ["test"]),
    log:
        f"{WORK}/logs/block/{{block}}_test.log",
    benchmark:
        f"{WORK}/logs/block/{{block}}_test.tsv"
