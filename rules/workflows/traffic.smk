# Road status from recent and earlier readings. See docs/companions/traffic.md.

from linkstack.companions.traffic.plan import MODULES as TRAFFIC_MODELS

TRAFFIC = companions["traffic"]
*TRAINING_DAYS, TEST_DAY = TRAFFIC.days
TRAFFIC_ROADS = dataset_files(TRAFFIC, "links", "attributes", "edges", folder="roads")
TRAFFIC_DAY = dataset_files(TRAFFIC, "heads", "cells", "tally", folder="days/{day}")
TRAFFIC_DRAW = dataset_files(TRAFFIC, "days", "rows", "masks", folder="draw")
TRAFFIC_SAMPLE = dataset_files(TRAFFIC, "table", "heads", folder="sample")
TRAFFIC_THREADS = {"lightgbm": MANY_THREADS, "network": 1}


wildcard_constraints:
    kind=one_of(TRAFFIC_MODELS),


rule traffic_roads:
    """Read and check the links' attributes and the topology."""
    input:
        unpack(files_of(TRAFFIC, "attributes", "topology")),
    output:
        **cached(**TRAFFIC_ROADS),
    log:
        f"{TRAFFIC.work}/logs/roads.log",
    benchmark:
        f"{TRAFFIC.work}/logs/roads.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=reading_memory(700),
    params:
        code=code("companions/traffic/roads"),
        checksums=checksums_of(TRAFFIC, "attributes", "topology"),
    script:
        "../../scripts/companions/traffic/roads.py"


rule traffic_read:
    """Read and check one day's rows, and count its statuses for the target encodings."""
    input:
        lambda wildcards: input_files(TRAFFIC, [or_exit(TRAFFIC.checked_file, wildcards.day)]),
    output:
        **cached(**TRAFFIC_DAY),
    log:
        f"{TRAFFIC.work}/logs/read/{{day}}.log",
    benchmark:
        f"{TRAFFIC.work}/logs/read/{{day}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=reading_memory(700),
    params:
        code=code("companions/traffic/read"),
        checksum=lambda wildcards: TRAFFIC.is_demo or checksum(TRAFFIC.days[wildcards.day]),
        clock=TRAFFIC.settings.model_dump(include={"slices_per_day", "history_days"}),
        labelled=lambda wildcards: wildcards.day != TEST_DAY,
    script:
        "../../scripts/companions/traffic/read.py"


rule traffic_draw:
    """Choose the training rows, and mask some, to be like the test rows."""
    input:
        **cached(rows=expand(TRAFFIC_DAY.values(), day=TRAFFIC.days)),
        days=expand(TRAFFIC_DAY["dataset"], day=TRAINING_DAYS),
        test=TRAFFIC_DAY["dataset"].replace("{day}", TEST_DAY),
    output:
        **cached(**TRAFFIC_DRAW),
    log:
        f"{TRAFFIC.work}/logs/draw.log",
    benchmark:
        f"{TRAFFIC.work}/logs/draw.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1500, 0.3),
    params:
        code=code("companions/traffic/draw"),
        sampling={"most": TRAFFIC.settings.rows, "seed": TRAFFIC.run.seed},
    script:
        "../../scripts/companions/traffic/draw.py"


rule traffic_features:
    """Describe one day's drawn rows, or all test rows, from their own file and from the counts of earlier ones."""
    input:
        **cached(
            day=lambda wildcards: expand(TRAFFIC_DAY.values(), day=wildcards.day),
            draw=lambda wildcards: [] if wildcards.day == TEST_DAY else list(TRAFFIC_DRAW.values()),
            roads=TRAFFIC_ROADS.values(),
            counted=lambda wildcards: expand(
                TRAFFIC_DAY["tally"], day=[day for day in TRAFFIC.days if day <= wildcards.day]
            ),
        ),
    output:
        **cached(features=f"{TRAFFIC.work}/days/{{day}}/features.npy"),
    log:
        f"{TRAFFIC.work}/logs/features/{{day}}.log",
    benchmark:
        f"{TRAFFIC.work}/logs/features/{{day}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(2000, 1),
    params:
        code=code("companions/traffic/features"),
        window=TRAFFIC.settings.window,
    script:
        "../../scripts/companions/traffic/features.py"


rule traffic_sample:
    """Join the days' drawn rows into one table."""
    input:
        **cached(
            days=TRAFFIC.described(TRAINING_DAYS),
            draw=TRAFFIC_DRAW.values(),
            heads=expand(TRAFFIC_DAY["heads"], day=TRAINING_DAYS),
        ),
    output:
        **cached(**TRAFFIC_SAMPLE),
    log:
        f"{TRAFFIC.work}/logs/sample.log",
    benchmark:
        f"{TRAFFIC.work}/logs/sample.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000, 2),
    params:
        code=code("companions/traffic/sample"),
    script:
        "../../scripts/companions/traffic/sample.py"


rule traffic_fit:
    """Fit one model for each fold of links, and score the training rows out of fold."""
    input:
        **cached(**TRAFFIC_SAMPLE, roads=TRAFFIC_ROADS.values()),
    output:
        **cached(scores=f"{TRAFFIC.work}/models/{{kind}}_oof.npy"),
        models=f"{TRAFFIC.work}/models/{{kind}}.json",
    log:
        f"{TRAFFIC.work}/logs/fit/{{kind}}.log",
    benchmark:
        f"{TRAFFIC.work}/logs/fit/{{kind}}.tsv"
    conda:
        ENVIRONMENT
    threads: lambda wildcards: TRAFFIC_THREADS[wildcards.kind]
    resources:
        mem_mb=memory(1500, 5),
        gpu=lambda wildcards: gpus(wildcards.kind == "network"),
    params:
        code=lambda wildcards: code_now("companions/traffic/fit", TRAFFIC_MODELS[wildcards.kind]),
        folds=TRAFFIC.settings.folds,
        settings=lambda wildcards: getattr(TRAFFIC.settings, wildcards.kind).plain(),
        fitting=fitting_of(TRAFFIC),
    script:
        "../../scripts/companions/traffic/fit.py"


rule traffic_decide:
    """Fit the blend, and the class weights that suit the metric."""
    input:
        **cached(**TRAFFIC_SAMPLE, scores=expand(rules.traffic_fit.output.scores, kind=TRAFFIC_MODELS)),
    output:
        f"{TRAFFIC.work}/decision.json",
    log:
        f"{TRAFFIC.work}/logs/decide.log",
    benchmark:
        f"{TRAFFIC.work}/logs/decide.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        code=code("companions/traffic/decide"),
        network_share=TRAFFIC.settings.network_share,
    script:
        "../../scripts/companions/traffic/decide.py"


rule traffic_score:
    """Score the test rows with one kind of model, as the mean of its folds."""
    input:
        **cached(
            test=TRAFFIC.described([TEST_DAY]),
            test_rows=expand(TRAFFIC_DAY.values(), day=TEST_DAY),
            roads=TRAFFIC_ROADS.values(),
        ),
        models=rules.traffic_fit.output.models,
    output:
        **cached(scores=f"{TRAFFIC.work}/scores/{{kind}}.npy"),
    log:
        f"{TRAFFIC.work}/logs/score/{{kind}}.log",
    benchmark:
        f"{TRAFFIC.work}/logs/score/{{kind}}.tsv"
    conda:
        ENVIRONMENT
    threads: lambda wildcards: TRAFFIC_THREADS[wildcards.kind]
    resources:
        mem_mb=memory(1500, 4),
    params:
        code=lambda wildcards: code_now("companions/traffic/score", TRAFFIC_MODELS[wildcards.kind]),
    script:
        "../../scripts/companions/traffic/score.py"


rule traffic_submit:
    """Give each test row a status."""
    input:
        **cached(
            test=TRAFFIC.described([TEST_DAY]),
            test_rows=expand(TRAFFIC_DAY.values(), day=TEST_DAY),
            scores=expand(rules.traffic_score.output.scores, kind=TRAFFIC_MODELS),
        ),
        decision=rules.traffic_decide.output,
    output:
        f"{TRAFFIC.results}.csv",
    log:
        f"{TRAFFIC.work}/logs/submit.log",
    benchmark:
        f"{TRAFFIC.work}/logs/submit.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        code=code("companions/traffic/submit"),
    script:
        "../../scripts/companions/traffic/submit.py"


rule traffic_report:
    """Measure each model, and draw the report."""
    input:
        **cached(
            **TRAFFIC_SAMPLE,
            test=TRAFFIC.described([TEST_DAY]),
            test_rows=expand(TRAFFIC_DAY.values(), day=TEST_DAY),
            scores=expand(rules.traffic_fit.output.scores, kind=TRAFFIC_MODELS),
        ),
        decision=rules.traffic_decide.output,
        draw=TRAFFIC_DRAW["dataset"],
    output:
        **report_files(TRAFFIC),
    log:
        f"{TRAFFIC.work}/logs/report.log",
    benchmark:
        f"{TRAFFIC.work}/logs/report.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000, 2),
    params:
        code=code("companions/traffic/report"),
        title=TRAFFIC.title,
    script:
        "../../scripts/companions/traffic/report.py"


rule traffic:
    """Companion: will a road link be free, slow or congested?"""
    input:
        rules.traffic_submit.output,
        rules.traffic_report.output,
