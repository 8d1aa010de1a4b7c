# 48-hour forecasts of air quality. See docs/companions/air.md.

AIR = companions["air"]
AIR_DATA = dataset_files(AIR, "values", "coordinates", "origins", "usable_from", "expected")
AIR_KNOWN = [AIR_DATA["dataset"], f"{AIR.work}/features/history.npy", f"{AIR.work}/features/usual.npy"]
AIR_FITTING = {"holdout": AIR.settings.holdout, "seed": AIR.run.seed}


wildcard_constraints:
    network="gated|sequence",


rule air_read:
    """Read and check the files, and lay the readings on a grid of hours and stations."""
    input:
        unpack(files_of(AIR, *AIR.inputs)),
    output:
        **cached(**AIR_DATA),
    log:
        f"{AIR.work}/logs/read.log",
    benchmark:
        f"{AIR.work}/logs/read.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=reading_memory(2000, in_batches=True),
    params:
        code=code("companions/air/read"),
        checksums=checksums_of(AIR, *AIR.inputs),
        reading={key: AIR.settings.plain()[key] for key in ("columns", "backtest", "points")},
    script:
        "../../scripts/companions/air/read.py"


rule air_features:
    """Work out what is known before each hour."""
    input:
        **cached(**AIR_DATA),
    output:
        **cached(known=AIR_KNOWN[1:]),
    log:
        f"{AIR.work}/logs/features.log",
    benchmark:
        f"{AIR.work}/logs/features.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000, 60),
    params:
        code=code("companions/air/features"),
    script:
        "../../scripts/companions/air/features.py"


rule air_trees:
    """Forecast with LightGBM, for the holdout or from the final origins, and rank the features."""
    input:
        **cached(known=AIR_KNOWN, data=AIR_DATA.values()),
    output:
        **cached(forecasts=f"{AIR.work}/{{period}}/lightgbm.npy", gains=f"{AIR.work}/{{period}}/gains.npy"),
    log:
        f"{AIR.work}/logs/trees/{{period}}.log",
    benchmark:
        f"{AIR.work}/logs/trees/{{period}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(2000, 1),
    params:
        code=code("companions/air/trees"),
        settings=AIR.settings.lightgbm.plain(),
        fitting=AIR_FITTING,
    script:
        "../../scripts/companions/air/trees.py"


rule air_network:
    """Forecast with one of the networks, from the features that the trees use most."""
    input:
        **cached(known=AIR_KNOWN, data=AIR_DATA.values(), gains=rules.air_trees.output.gains),
    output:
        **cached(forecasts=f"{AIR.work}/{{period}}/{{network}}.npy"),
    log:
        f"{AIR.work}/logs/{{network}}/{{period}}.log",
    benchmark:
        f"{AIR.work}/logs/{{network}}/{{period}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1500, 1),
        gpu=gpus(True),
    params:
        code=code("companions/air/network"),
        settings=lambda wildcards: getattr(AIR.settings, wildcards.network).plain(),
        fitting={**AIR_FITTING, **fitting_of(AIR)},
    script:
        "../../scripts/companions/air/network.py"


rule air_combine:
    """Fit the blend on the holdout."""
    input:
        **cached(known=AIR_KNOWN, data=AIR_DATA.values(), holdout=AIR.forecasts("holdout")),
    output:
        f"{AIR.work}/combination.json",
    log:
        f"{AIR.work}/logs/combine.log",
    benchmark:
        f"{AIR.work}/logs/combine.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000, 2),
    params:
        code=code("companions/air/combine"),
        holdout=AIR.settings.holdout,
    script:
        "../../scripts/companions/air/combine.py"


rule air_submit:
    """Blend the final forecasts, and write them."""
    input:
        **cached(known=AIR_KNOWN, data=AIR_DATA.values(), final=AIR.forecasts("final")),
        combination=rules.air_combine.output,
    output:
        f"{AIR.results}.csv",
    log:
        f"{AIR.work}/logs/submit.log",
    benchmark:
        f"{AIR.work}/logs/submit.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000, 2),
    params:
        code=code("companions/air/submit"),
        short_ids=AIR.settings.short_ids,
    script:
        "../../scripts/companions/air/submit.py"


rule air_report:
    """Measure each model, and draw the report."""
    input:
        **cached(
            known=AIR_KNOWN,
            data=AIR_DATA.values(),
            holdout=AIR.forecasts("holdout"),
            final=AIR.forecasts("final"),
            gains=f"{AIR.work}/final/gains.npy",
        ),
        combination=rules.air_combine.output,
    output:
        **report_files(AIR),
    log:
        f"{AIR.work}/logs/report.log",
    benchmark:
        f"{AIR.work}/logs/report.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000, 2),
    params:
        code=code("companions/air/report"),
        holdout=AIR.settings.holdout,
        title=AIR.title,
    script:
        "../../scripts/companions/air/report.py"


rule air:
    """Companion: 48-hour forecasts of air quality, or a backtest of them."""
    input:
        rules.air_submit.output,
        rules.air_report.output,
