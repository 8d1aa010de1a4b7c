# From the dataset to snapshots, which are all that stage 1 sees.

SPLITS_VECTORS = "vectors" in plan.own_parts
EXPORTED = [part for part, columns in PARTS.items() if columns] + ["pairs"]


rule split:
    """Hold one mask out, and keep what is left as a snapshot. Mix the held-out links with as many non-links."""
    input:
        **cached(
            **snapshot_files(["all"], [part for part in PARTS if SPLITS_VECTORS or part != "vectors"]),
            texts=[rules.read_data.output.texts] if SPLITS_VECTORS else [],
        ),
    output:
        **cached(
            snapshot=f"{CACHE}/snapshots/{{split}}/snapshot.json",
            **{part: part_file("{split}", part) for part in plan.own_parts},
            held_out=f"{CACHE}/snapshots/{{split}}/held_out.npy",
            pairs=f"{CACHE}/val_pairs_{{split}}.npy",
            labels=f"{CACHE}/val_labels_{{split}}.npy",
        ),
    log:
        f"{CACHE}/logs/split/{{split}}.log",
    benchmark:
        f"{CACHE}/logs/split/{{split}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500, 10),
    params:
        code=code("split"),
        mask=mask_params,
        own_parts=plan.own_parts,
    script:
        "../scripts/split.py"


rule export_snapshots:
    """Write each snapshot under the user's ids, for a model that is trained elsewhere."""
    input:
        **cached(
            **snapshot_files(plan.views),
            pairs=VALIDATION["pairs"],
            test=[TEST_PAIRS] if HAS_TEST else [],
        ),
    output:
        [f"{RESULTS}_snapshots/{plan.snapshot_name(view)}/{table}.csv" for view in plan.views for table in EXPORTED],
    log:
        f"{WORK}/logs/export_snapshots.log",
    benchmark:
        f"{WORK}/logs/export_snapshots.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, 20),
    params:
        code=code("export_snapshots"),
        views={"test": plan.views.index(plan.test_view), "folder": f"{RESULTS}_snapshots"},
    script:
        "../scripts/export_snapshots.py"
