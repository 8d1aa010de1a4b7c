from linkstack.common.store.files import save_record
from linkstack.companions.air.combination import Combination
from linkstack.companions.air.examples import Known, Period
from linkstack.companions.air.times import DAY
from linkstack.workflow.jobs.job import job

with job(snakemake):
    known = Known.load(*snakemake.input.known)
    period = Period.named("holdout", known.air, snakemake.params.holdout)
    members, days = known.members(period, snakemake.input.holdout), (known.air.origins[0] - period.cutoff) / DAY
    save_record(snakemake.output[0], Combination.fit(members, period.answers(known.air), days).to_record())
