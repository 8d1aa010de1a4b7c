from linkstack.common.store.spreadsheets import write_for_spreadsheets
from linkstack.companions.air.combination import Combination
from linkstack.companions.air.examples import Known, Period
from linkstack.companions.air.submission import forecast_table
from linkstack.workflow.jobs.job import job

with job(snakemake):
    known = Known.load(*snakemake.input.known)
    members = known.members(Period.final(known.air), snakemake.input.final)
    forecasts = Combination.load(snakemake.input.combination[0]).forecast(members)
    write_for_spreadsheets(snakemake.output[0], forecast_table(known.air, forecasts, snakemake.params.short_ids))
