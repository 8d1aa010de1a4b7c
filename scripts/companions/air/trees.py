from linkstack.companions.air.examples import SEASON, Known, Period
from linkstack.companions.air.settings import TreeSettings
from linkstack.companions.air.trees import forecast
from linkstack.workflow.jobs.job import job

with job(snakemake):
    known, fitting = Known.load(*snakemake.input.known), snakemake.params.fitting
    period = Period.named(snakemake.wildcards.period, known.air, fitting["holdout"])
    forecasts, gains = forecast(known, period, TreeSettings(**snakemake.params.settings), fitting["seed"])
    known.cached.save(snakemake.output.forecasts, forecasts)
    known.cached.save(snakemake.output.gains, gains, known.names + SEASON)
