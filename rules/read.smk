# From the input files to the dataset and the test pairs.

from linkstack.data.files import TEST_ROLES

TRAINING_FILES = [role for role in plan.inputs if role not in TEST_ROLES]


rule read_data:
    """Read and check every input but the test list."""
    input:
        unpack(files_of(plan, *TRAINING_FILES)),
    output:
        **cached(
            dataset=DATASET,
            ids=IDS,
            **{part: f"{CACHE}/data/{part}.npy" for part in PARTS},
            titles=TITLES,
            texts=f"{CACHE}/data/texts.json",
            attributes=f"{CACHE}/data/attributes.json",
            source=f"{CACHE}/data/source.json",
            split=f"{CACHE}/snapshots/all/snapshot.json",
        ),
    log:
        f"{CACHE}/logs/read_data.log",
    benchmark:
        f"{CACHE}/logs/read_data.tsv"
    conda:
        ENVIRONMENT
    threads: MANY_THREADS if plan.embeds_text else 1
    resources:
        mem_mb=reading_memory(1500),
        gpu=gpus(plan.encodes_text),
    params:
        code=code("read_data"),
        checksums=checksums_of(plan, *TRAINING_FILES),
        folder=lambda wildcards: str(plan.folder),  # a function, or braces in it would be wildcards
        files=settings.files.model_dump(exclude=TEST_ROLES),
        text={"settings": settings.text.plain(), "device": settings.device if plan.encodes_text else "cpu"},
        graph=settings.graph_kind,
        terms=settings.terms.plain(),
        further=settings.model_dump(mode="json", include={"target", "relations"}),
        ids={"integer": settings.integer_ids},
    script:
        "../scripts/read_data.py"


rule read_test:
    """Read and check the test list. It is a job of its own, so a new list retrains nothing."""
    input:
        unpack(test_file),
        **cached(
            dataset=DATASET,
            ids=IDS,
            links=rules.read_data.output.links,
        ),
    output:
        **cached(
            pairs=TEST_PAIRS,
            rows=f"{CACHE}/test_rows.npy",
            known=f"{CACHE}/test_known_mask.npy",
            labels=f"{CACHE}/test_labels.npy",
        ),
    log:
        f"{CACHE}/logs/read_test.log",
    benchmark:
        f"{CACHE}/logs/read_test.tsv"
    priority: 100
    conda:
        ENVIRONMENT
    resources:
        mem_mb=reading_memory(1000),
    params:
        code=code("read_test"),
        checksums=checksums_of(plan, "test", "sample"),
        file=settings.files.test.plain(),
        ids={"integer": settings.integer_ids},
    script:
        "../scripts/read_test.py"


rule read_validation:
    """Read and check the user's own labelled pairs."""
    input:
        unpack(files_of(plan, "validation")),
        **cached(dataset=DATASET, ids=IDS, links=rules.read_data.output.links),
    output:
        **cached(pairs=f"{CACHE}/own_pairs.npy", labels=f"{CACHE}/own_labels.npy"),
    log:
        f"{CACHE}/logs/read_validation.log",
    benchmark:
        f"{CACHE}/logs/read_validation.tsv"
    priority: 100
    conda:
        ENVIRONMENT
    resources:
        mem_mb=reading_memory(1000),
    params:
        code=code("read_validation"),
        checksums=checksums_of(plan, "validation"),
        file=settings.files.validation.plain(),
        ids={"integer": settings.integer_ids},
    script:
        "../scripts/read_validation.py"
