# Gene Ontology terms from a vector per protein. See docs/proteins.md.

from linkstack.companions.proteins.plan import LEARNED_FROM

PROTEINS = companions["proteins"]
PROTEINS_DATA = dataset_files(PROTEINS, "terms", "aspects", "edges", "proteins", "features", "annotated", "electronic")
PROTEINS_SCOPE = PROTEINS.settings.model_dump(include={"terms", "folds"})
PROTEINS_LISTING = PROTEINS.settings.model_dump(include={"terms", "min_score", "max_terms"})
PROTEINS_BASES = [f"{PROTEINS.work}/base/{name}.npy" for name in PROTEINS.models]


rule proteins_read:
    """Read and check the ontology, the features and the annotations."""
    input:
        unpack(files_of(PROTEINS, *LEARNED_FROM)),
    output:
        **cached(**PROTEINS_DATA),
    log:
        f"{PROTEINS.work}/logs/read.log",
    benchmark:
        f"{PROTEINS.work}/logs/read.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=reading_memory(1000),
    params:
        code=code("companions/proteins/read"),
        checksums=checksums_of(PROTEINS, *LEARNED_FROM),
        min_taxon=PROTEINS.settings.min_taxon,
    script:
        "../../scripts/companions/proteins/read.py"


rule proteins_base:
    """Score the training proteins out of fold, and the test proteins, with one base model."""
    input:
        **cached(**PROTEINS_DATA),
    output:
        **cached(scores=f"{PROTEINS.work}/base/{{base}}.npy"),
    log:
        f"{PROTEINS.work}/logs/base/{{base}}.log",
    benchmark:
        f"{PROTEINS.work}/logs/base/{{base}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2000, 40),
        gpu=lambda wildcards: gpus("trees" not in wildcards.base),
    params:
        code=code("companions/proteins/base"),
        settings=lambda wildcards: getattr(PROTEINS.settings, wildcards.base.removeprefix("conditional_")).plain(),
        scope=PROTEINS_SCOPE,
        fitting=fitting_of(PROTEINS),
    script:
        "../../scripts/companions/proteins/base.py"


rule proteins_stack:
    """Refine the base models' scores with a GCN for each aspect."""
    input:
        **cached(**PROTEINS_DATA, bases=PROTEINS_BASES),
    output:
        **cached(scores=f"{PROTEINS.work}/stacked.npy"),
    log:
        f"{PROTEINS.work}/logs/stack.log",
    benchmark:
        f"{PROTEINS.work}/logs/stack.tsv"
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    resources:
        mem_mb=memory(1500, 2),
        gpu=gpus(True),
    params:
        code=code("companions/proteins/stack"),
        settings=PROTEINS.settings.gcn.plain(),
        scope=PROTEINS_SCOPE,
        fitting=fitting_of(PROTEINS),
    script:
        "../../scripts/companions/proteins/stack.py"


rule proteins_submit:
    """Make the test proteins' scores consistent, add the known annotations, and write CAFA's file."""
    input:
        unpack(files_of(PROTEINS, "ontology", "known")),
        **cached(**PROTEINS_DATA, scores=[rules.proteins_stack.output.scores]),
    output:
        f"{PROTEINS.results}.tsv",
    log:
        f"{PROTEINS.work}/logs/submit.log",
    benchmark:
        f"{PROTEINS.work}/logs/submit.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, 3),
    params:
        code=code("companions/proteins/submit"),
        checksums=checksums_of(PROTEINS, "ontology", "known"),
        listing=PROTEINS_LISTING,
    script:
        "../../scripts/companions/proteins/submit.py"


rule proteins_report:
    """Measure every stage, and draw the report."""
    input:
        unpack(files_of(PROTEINS, "ontology", "test_terms")),
        **cached(
            **PROTEINS_DATA,
            bases=PROTEINS_BASES,
            scores=[rules.proteins_stack.output.scores],
        ),
        predictions=rules.proteins_submit.output,
    output:
        **report_files(PROTEINS),
    log:
        f"{PROTEINS.work}/logs/report.log",
    benchmark:
        f"{PROTEINS.work}/logs/report.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1500, 2),
    params:
        code=code("companions/proteins/report"),
        checksums=checksums_of(PROTEINS, "ontology", "test_terms"),
        listing=PROTEINS_LISTING,
        title=PROTEINS.title,
    script:
        "../../scripts/companions/proteins/report.py"


rule proteins:
    """Companion: Gene Ontology terms for proteins."""
    input:
        rules.proteins_submit.output,
        rules.proteins_report.output,
