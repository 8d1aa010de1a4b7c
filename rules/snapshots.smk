# From the dataset to snapshots, which are all that stage 1 sees.

EXPORTED = [part for part, columns in PARTS.items() if columns] + ["pairs"]


rule split:
    """Hold one mask out, and keep what is left as a snapshot. Mix the held-out links with as many non-links."""
    input:
        **split_inputs("{split}"),
    output:
        **cached(
            **split_outputs("{split}"),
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
        own_parts=own_parts("{split}"),
    script:
        "../scripts/split.py"


use rule split as split_in_time with:
    """Keep what was known at an earlier date as a snapshot, and hold out the period after it."""
    input:
        **split_inputs("{past}"),
    output:
        **cached(**split_outputs("{past}")),
    log:
        f"{CACHE}/logs/split_in_time/{{past}}.log",
    benchmark:
        f"{CACHE}/logs/split_in_time/{{past}}.tsv"
    params:
        code=code("split"),
        mask=mask_params,
        own_parts=own_parts("{past}"),


rule export_snapshots:
    """Write each snapshot under the user's ids, for a model that is trained elsewhere."""
    input:
        **cached(
            **snapshot_files(plan.exported_views),
            pairs=VALIDATION["pairs"],
            test=[*[TEST_PAIRS] * HAS_TEST, *labelled_files("validation")[:1]],
        ),
    output:
        [
            f"{RESULTS}_snapshots/{plan.snapshot_name(view)}/{table}.csv"
            for view in plan.exported_views
            for table in EXPORTED
        ],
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
