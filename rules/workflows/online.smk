# DeepGBM for a table in time order. See docs/companions/online.md.

from linkstack.companions.online.plan import REPLAYED

ONLINE = companions["online"]
ONLINE_DATA = dataset_files(ONLINE, "table", "labels")
ONLINE_MODEL = {"deepgbm": ONLINE.settings.deepgbm.plain(), "screen": ONLINE.settings.screen, **fitting_of(ONLINE)}


wildcard_constraints:
    learner=one_of(REPLAYED),


rule online_read:
    """Read and check the training table."""
    input:
        unpack(files_of(ONLINE, "train")),
    output:
        **cached(**ONLINE_DATA),
    log:
        f"{ONLINE.work}/logs/read.log",
    benchmark:
        f"{ONLINE.work}/logs/read.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=reading_memory(2000, in_batches=True),
    params:
        code=code("companions/online/read"),
        checksums=checksums_of(ONLINE, "train"),
        columns=ONLINE.settings.columns.plain(),
        task=ONLINE.settings.task,
    script:
        "../../scripts/companions/online/read.py"


rule online_fit:
    """Fit DeepGBM on all training rows."""
    input:
        **cached(**ONLINE_DATA),
    output:
        f"{ONLINE.work}/model.json",
    log:
        f"{ONLINE.work}/logs/fit.log",
    benchmark:
        f"{ONLINE.work}/logs/fit.tsv"
    priority: 10
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1500, 8),
        gpu=gpus(True),
    params:
        code=code("companions/online/fit"),
        model=ONLINE_MODEL,
    script:
        "../../scripts/companions/online/fit.py"


rule online_predict:
    """Let the fitted model learn from any later batches, and score the test rows."""
    input:
        unpack(files_of(ONLINE, "batches", "test")),
        model=rules.online_fit.output,
    output:
        predictions=f"{ONLINE.results}.csv",
        model=f"{ONLINE.results}_model.json",
    log:
        f"{ONLINE.work}/logs/predict.log",
    benchmark:
        f"{ONLINE.work}/logs/predict.tsv"
    priority: 10
    conda:
        ENVIRONMENT
    resources:
        mem_mb=reading_memory(2500, in_batches=True),
    params:
        code=code("companions/online/predict"),
        checksums=checksums_of(ONLINE, "batches", "test"),
        task=ONLINE.settings.task,
    script:
        "../../scripts/companions/online/predict.py"


rule online_replay:
    """Fit one model on the early rows. Then predict each later batch, and learn from it."""
    input:
        **cached(**ONLINE_DATA),
    output:
        **cached(scores=f"{ONLINE.work}/replay/{{learner}}.npy"),
        seconds=f"{ONLINE.work}/replay/{{learner}}_seconds.json",
    log:
        f"{ONLINE.work}/logs/replay/{{learner}}.log",
    benchmark:
        f"{ONLINE.work}/logs/replay/{{learner}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1500, 8),
        gpu=lambda wildcards: gpus(wildcards.learner != "lightgbm"),
    params:
        code=code("companions/online/replay"),
        model=ONLINE_MODEL,
        replay=ONLINE.settings.replay.plain(),
    script:
        "../../scripts/companions/online/replay.py"


rule online_report:
    """Measure the replays, and draw the report."""
    input:
        **cached(**ONLINE_DATA, scores=expand(rules.online_replay.output.scores, learner=REPLAYED)),
        seconds=expand(rules.online_replay.output.seconds, learner=REPLAYED),
        model=rules.online_fit.output,
    output:
        **report_files(ONLINE),
    log:
        f"{ONLINE.work}/logs/report.log",
    benchmark:
        f"{ONLINE.work}/logs/report.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000, 5),
    params:
        code=code("companions/online/report"),
        title=ONLINE.title,
    script:
        "../../scripts/companions/online/report.py"


rule online:
    """Companion: DeepGBM for a table in time order, and a replay of its updates."""
    input:
        rules.online_predict.output,
        rules.online_report.output,
