# From the dataset to training graphs, which are all that embeddings and blocks see.
# `draw_split` in src/linkstack/split/holdouts.py draws them. The wildcard `stored` is a name such as seed202_mask1.

EXPORTED = (
    [part for part, columns in PARTS.items() if columns] + ["pairs"] + ["relations"] * bool(plan.inputs["relations"])
)
REFITS_VECTORS = "vectors" in plan.splits.own_parts(settings.split.unit)  # without the held-out works' texts


rule split:
    """Draw one holdout, and keep the rest as a training graph. Mix the held-out links with as many non-links."""
    input:
        **cached(**training_graphs(["all"]), texts=[rules.read_data.output.texts] if REFITS_VECTORS else []),
    output:
        **cached(
            split=f"{CACHE}/snapshots/{{stored}}/snapshot.json",
            held_out=f"{CACHE}/snapshots/{{stored}}/held_out.npy",
            works=f"{CACHE}/snapshots/{{stored}}/held_out_works.npy",
            **part_files("{stored}", own_parts("{stored}")),
            pairs=f"{CACHE}/val_pairs_{{stored}}.npy",
            labels=f"{CACHE}/val_labels_{{stored}}.npy",
        ),
    log:
        f"{CACHE}/logs/split/{{stored}}.log",
    benchmark:
        f"{CACHE}/logs/split/{{stored}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(500, 10),
    params:
        code=code("split"),
        holdout=holdout_params,
        own_parts=own_parts("{stored}"),
    script:
        "../scripts/split.py"


use rule split as split_in_time with:
    """Keep what was known at an earlier date as a training graph, and hold out the period after it."""
    input:
        **cached(**training_graphs(["all"]), texts=[rules.read_data.output.texts]),
    output:
        **cached(
            split=f"{CACHE}/snapshots/{{past}}/snapshot.json",
            held_out=f"{CACHE}/snapshots/{{past}}/held_out.npy",
            works=f"{CACHE}/snapshots/{{past}}/held_out_works.npy",
            **part_files("{past}", own_parts("{past}")),
        ),
    log:
        f"{CACHE}/logs/split_in_time/{{past}}.log",
    benchmark:
        f"{CACHE}/logs/split_in_time/{{past}}.tsv"
    params:
        own_parts=own_parts("{past}"),


rule export_training_graphs:
    """Write each training graph under the user's ids, for a model that is trained elsewhere."""
    input:
        **cached(
            **training_graphs(plan.splits.exported),
            titles=TITLES,
            pairs=VALIDATION["pairs"],
            test=[*[TEST_PAIRS] * HAS_TEST, *labelled_files("validation")[:1]],
        ),
    output:
        [
            f"{RESULTS}_snapshots/{plan.splits.exported_name(split)}/{table}.csv"
            for split in plan.splits.exported
            for table in EXPORTED
        ],
    log:
        f"{WORK}/logs/export_training_graphs.log",
    benchmark:
        f"{WORK}/logs/export_training_graphs.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000, 20),
    params:
        code=code("export_training_graphs"),
        export={"test": plan.splits.for_scores.index(plan.splits.test), "folder": f"{RESULTS}_snapshots"},
    script:
        "../scripts/export_training_graphs.py"
