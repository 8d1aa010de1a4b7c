# From the input files to the graph, the validation pairs and the test pairs.


if plan.is_demo:

    rule demo:
        """Generate a small graph with planted structure."""
        output:
            list(user_files("test", *TRAINING_FILES).values()),
        log:
            f"cached_scores/{plan.name}/logs/demo.log",
        benchmark:
            f"cached_scores/{plan.name}/logs/demo.tsv"
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=500,
        params:
            code=code("demo"),
            folder=lambda wildcards, output: str(Path(output[0]).parent),
        script:
            "../scripts/demo.py"


rule read_data:
    """Read and check every input but the test list."""
    input:
        unpack(training_files),
    output:
        dataset=DATASET,
        author_ids=f"{CACHE}/data/author_ids.npy",
        paper_ids=f"{CACHE}/data/paper_ids.npy",
        links=f"{CACHE}/data/links.npy",
        coauthors=f"{CACHE}/data/coauthors.npy",
        citations=f"{CACHE}/data/citations.npy",
        wrote=f"{CACHE}/data/wrote.npy",
        vectors=f"{CACHE}/data/vectors.npy",
        titles=f"{CACHE}/data/titles.json",
    log:
        f"{CACHE}/logs/read_data.log",
    benchmark:
        f"{CACHE}/logs/read_data.tsv"
    conda:
        ENVIRONMENT
    threads: MANY_THREADS if plan.embeds_text else 1
    resources:
        mem_mb=reading_memory(1500),
        gpu=lambda wildcards: gpus(plan.encodes_text),
    params:
        code=code("read_data"),
        checksums=checksums(*TRAINING_FILES),
        files=settings.files.model_dump(exclude={"test"}),
        text={"settings": settings.text.plain(), "device": settings.device if plan.encodes_text else "cpu"},
        ids=settings.ids,
    script:
        "../scripts/read_data.py"


rule read_test:
    """Read and check the test list. It is a job of its own, so a new list retrains nothing."""
    input:
        unpack(test_file),
        dataset=DATASET,
        links=rules.read_data.output.links,
        author_ids=rules.read_data.output.author_ids,
        paper_ids=rules.read_data.output.paper_ids,
    output:
        pairs=TEST_PAIRS,
        rows=f"{CACHE}/test_rows.npy",
        known=f"{CACHE}/test_known_mask.npy",
    log:
        f"{CACHE}/logs/read_test.log",
    benchmark:
        f"{CACHE}/logs/read_test.tsv"
    priority: 100
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=reading_memory(1000),
    params:
        code=code("read_test"),
        checksums=checksums("test"),
        file=settings.files.test.plain(),
        ids=settings.ids,
    script:
        "../scripts/read_test.py"


rule split:
    """Hold out one mask of links for validation, and draw as many non-links."""
    input:
        dataset=DATASET,
        links=rules.read_data.output.links,
    output:
        links=f"{CACHE}/train_rows_{{split}}.npy",
        pairs=f"{CACHE}/val_pairs_{{split}}.npy",
        labels=f"{CACHE}/val_labels_{{split}}.npy",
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
        split=split_params,
    script:
        "../scripts/split.py"
