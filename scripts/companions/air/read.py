from linkstack.companions.air.inputs import read_air
from linkstack.companions.air.settings import Settings
from linkstack.companions.caching import save_fields
from linkstack.workflow.jobs.job import input_paths, job, log

with job(snakemake):
    settings = Settings(**snakemake.params.reading)
    air = read_air(input_paths(snakemake), settings.columns, settings.backtest, settings.points)
    save_fields(snakemake.output.dataset, air)
    log.info(f"{len(air.stations)} stations and {len(air.origins)} origins. Variables: {'; '.join(air.variables)}")
    log.info(f"{len(air.expected):,} issues of weather forecasts, with {air.expected.shape[-1]} variables")
