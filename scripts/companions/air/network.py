from linkstack.common.nn.devices import choose_device
from linkstack.companions.air.examples import Known, Period
from linkstack.companions.air.neural import forecast
from linkstack.companions.air.settings import Settings
from linkstack.workflow.jobs.job import job

with job(snakemake):
    known, kind, fitting = Known.load(*snakemake.input.known), snakemake.wildcards.network, snakemake.params.fitting
    period = Period.named(snakemake.wildcards.period, known.air, fitting["holdout"])
    settings = getattr(Settings(**{kind: snakemake.params.settings}), kind)
    gains, device = known.cached.stored(snakemake.input.gains).values, choose_device(fitting["device"])
    known.cached.save(snakemake.output[0], forecast(kind, known, period, gains, settings, fitting["seed"], device))
