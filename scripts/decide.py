from linkstack.common.store.arrays import Stored
from linkstack.scoring.cutoff import decide, write_submission
from linkstack.workflow.jobs.job import job

with job(snakemake):
    known = Stored(snakemake.input.known)
    scores = Stored(snakemake.input.scores, rows=known.aligned_to["rows"])
    write_submission(snakemake.output[0], decide(scores.values, known.values, float(snakemake.wildcards.ratio)))
