# Stage 1: blocks of named columns for the validation pairs and the test pairs.


rule validation_block:
    """Compute one feature block for each mask's validation pairs."""
    input:
        **cached(
            **snapshot_files(plan.masks),
            pairs=TRAINING["longer"] or VALIDATION["pairs"],
            open=lambda wildcards: open_for([wildcards.block]),
            embeddings=lambda wildcards: embedding_files(lineup.blocks[wildcards.block].embeddings, plan.masks),
        ),
    output:
        **cached(columns=column_files(["{block}"])),
    log:
        f"{WORK}/logs/block/{{block}}_val.log",
    benchmark:
        f"{WORK}/logs/block/{{block}}_val.tsv"
    conda:
        ENVIRONMENT
    threads: lambda wildcards: lineup.blocks[wildcards.block].block.threads
    resources:
        mem_mb=memory(2500, 2),
    params:
        code=lambda wildcards: code_now("block", lineup.blocks[wildcards.block].block),
        block=lambda wildcards: lineup.blocks[wildcards.block].to_record(),
    script:
        "../scripts/block.py"


use rule validation_block as test_block with:
    """Compute one feature block for the test pairs."""
    input:
        **cached(
            **snapshot_files([plan.test_view]),
            pairs=[TEST_PAIRS],
            open=lambda wildcards: open_for([wildcards.block], ["test"]),
            embeddings=lambda wildcards: embedding_files(lineup.blocks[wildcards.block].embeddings, [plan.test_view]),
        ),
    output:
        **cached(columns=column_files(["{block}"], ["test"])),
    log:
        f"{WORK}/logs/block/{{block}}_test.log",
    benchmark:
        f"{WORK}/logs/block/{{block}}_test.tsv"
    priority: -1  # the stackers wait for the validation pairs alone, so these fill the cores that they leave
