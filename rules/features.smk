# Features: blocks of named columns for the validation pairs and the test pairs.
# Each block is a class in src/linkstack/features/, and runs if the preset's `blocks` names it.


rule validation_block:
    """Compute one feature block for each holdout's validation pairs."""
    input:
        **cached(
            **training_graphs(plan.splits.holdouts),
            pairs=TRAINING["longer"] or VALIDATION["pairs"],
            open=lambda wildcards: cascade_files("open", blocks=[wildcards.block]),
            embeddings=lambda wildcards: embedding_files(
                pipeline.blocks[wildcards.block].embeddings, plan.splits.holdouts
            ),
        ),
    output:
        **cached(columns=[f"{WORK}/columns/{split}/{{block}}.npy" for split in plan.splits.holdouts]),
    log:
        f"{WORK}/logs/block/{{block}}_val.log",
    benchmark:
        f"{WORK}/logs/block/{{block}}_val.tsv"
    priority: lambda wildcards: 0.5 if pipeline.blocks[wildcards.block].block.is_slow else 0
    conda:
        ENVIRONMENT
    threads: lambda wildcards: pipeline.blocks[wildcards.block].block.threads
    resources:
        mem_mb=memory(2500, 2),
    params:
        code=lambda wildcards: code_now("block", pipeline.blocks[wildcards.block].block),
        block=lambda wildcards: pipeline.blocks[wildcards.block].to_record(),
    script:
        "../scripts/block.py"


use rule validation_block as test_block with:
    """Compute one feature block for the test pairs."""
    input:
        **cached(
            **training_graphs([plan.splits.test]),
            pairs=[TEST_PAIRS],
            open=lambda wildcards: cascade_files("open", ["test"], [wildcards.block]),
            embeddings=lambda wildcards: embedding_files(
                pipeline.blocks[wildcards.block].embeddings, [plan.splits.test]
            ),
        ),
    output:
        **cached(columns=[f"{WORK}/columns/test/{{block}}.npy"]),
    log:
        f"{WORK}/logs/block/{{block}}_test.log",
    benchmark:
        f"{WORK}/logs/block/{{block}}_test.tsv"
    # The stackers wait for the validation pairs alone, so these fill the cores that they leave.
    priority: lambda wildcards: -0.5 if pipeline.blocks[wildcards.block].block.is_slow else -1
