# Gene Ontology terms from a vector per protein. See docs/companions/proteins.md.

from linkstack.companions.proteins.plan import LEARNED_FROM, SIDES
from linkstack.companions.proteins.settings import FEWEST_KEPT

PROTEINS = companions["proteins"]
PROTEINS_DATA = dataset_files(PROTEINS, "terms", "aspects", "edges", "proteins", "features", "annotated", "electronic")
PROTEINS_SCOPE = PROTEINS.settings.model_dump(include={"terms", "folds"})
PROTEINS_SCOPE["kept"] = max(FEWEST_KEPT, PROTEINS.settings.max_terms)
PROTEINS_EMBEDDED = dataset_files(PROTEINS, "ids", "vectors", folder="embedded/{side}")
EMBEDDED_SIDES = SIDES if PROTEINS.settings.language_model.name else ()
PROTEINS_LISTING = PROTEINS.settings.model_dump(include={"terms", "min_score", "max_terms"})
PROTEINS_BASES = [f"{PROTEINS.work}/base/{name}.npy" for name in PROTEINS.models]
PROTEINS_TRAINED = [PROTEINS.settings.of_model(name).terms for name in PROTEINS.models]


rule proteins_embed:
    """Turn the training or the test sequences into vectors, with a protein language model."""
    input:
        unpack(lambda wildcards: files_of(PROTEINS, f"{wildcards.side}_sequences")(wildcards)),
    output:
        **cached(**PROTEINS_EMBEDDED),
    log:
        f"{PROTEINS.work}/logs/embed/{{side}}.log",
    benchmark:
        f"{PROTEINS.work}/logs/embed/{{side}}.tsv"
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    resources:
        mem_mb=reading_memory(6000),
        gpu=gpus(True),
    params:
        code=code("companions/proteins/embed"),
        checksums=lambda wildcards: checksums_of(PROTEINS, f"{wildcards.side}_sequences")(wildcards),
        settings=PROTEINS.settings.language_model.plain(),
        device=PROTEINS.run.device,
    script:
        "../../scripts/companions/proteins/embed.py"


rule proteins_read:
    """Read and check the ontology, the features and the annotations."""
    input:
        unpack(files_of(PROTEINS, *LEARNED_FROM)),
        **cached(**{f"{side}_embedded": expand(PROTEINS_EMBEDDED.values(), side=side) for side in EMBEDDED_SIDES}),
    output:
        **cached(**PROTEINS_DATA),
    log:
        f"{PROTEINS.work}/logs/read.log",
    benchmark:
        f"{PROTEINS.work}/logs/read.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=reading_memory(2000, in_batches=True),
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
    threads: MANY_THREADS if len(PROTEINS.models) == 1 else 1
    resources:
        mem_mb=memory(2000, 6),
        gpu=lambda wildcards: gpus("trees" not in wildcards.base),
    params:
        code=code("companions/proteins/base"),
        settings=lambda wildcards: PROTEINS.settings.of_model(wildcards.base).plain(),
        condition=lambda wildcards: PROTEINS.settings.condition if "conditional" in wildcards.base else None,
        scope=PROTEINS_SCOPE,
        fitting=fitting_of(PROTEINS),
    script:
        "../../scripts/companions/proteins/base.py"


rule proteins_stack:
    """Refine the base models' scores with a GCN for each aspect, or average them."""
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
        mem_mb=memory(2000, 0.7),
        gpu=gpus(PROTEINS.has_gcn),
    params:
        code=code("companions/proteins/stack"),
        settings=PROTEINS.has_gcn and PROTEINS.settings.gcn.plain(),
        trained=PROTEINS_TRAINED,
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
    resources:
        mem_mb=memory(2000, 0.2),
    params:
        code=code("companions/proteins/submit"),
        checksums=checksums_of(PROTEINS, "ontology", "known"),
        listing=PROTEINS_LISTING,
    script:
        "../../scripts/companions/proteins/submit.py"


rule proteins_report:
    """Measure every stage, and draw the report."""
    input:
        unpack(files_of(PROTEINS, "ontology", "known", "test_terms", "information")),
        **cached(
            **PROTEINS_DATA,
            bases=PROTEINS_BASES,
            scores=[rules.proteins_stack.output.scores],
        ),
    output:
        **report_files(PROTEINS),
        information=f"{PROTEINS.results}_IA.txt",
    log:
        f"{PROTEINS.work}/logs/report.log",
    benchmark:
        f"{PROTEINS.work}/logs/report.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(2000, 0.1),
    params:
        code=code("companions/proteins/report"),
        checksums=checksums_of(PROTEINS, "ontology", "known", "test_terms", "information"),
        listing=PROTEINS_LISTING,
        trained=PROTEINS_TRAINED,
        has_gcn=PROTEINS.has_gcn,
        title=PROTEINS.title,
    script:
        "../../scripts/companions/proteins/report.py"


rule proteins:
    """Companion: Gene Ontology terms for proteins."""
    input:
        rules.proteins_submit.output,
        rules.proteins_report.output,
