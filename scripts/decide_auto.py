from linkstack.common.store.arrays import Stored
from linkstack.common.store.files import save_record
from linkstack.scoring.cutoff import Estimate, decide, write_submission
from linkstack.workflow.jobs.job import job

with job(snakemake):
    outputs, known, estimate = snakemake.output, Stored(snakemake.input.known), Estimate.load(snakemake.input.estimate)
    scores = Stored(snakemake.input.scores, rows=known.aligned_to["rows"]).values
    for name in ("auto", "best"):
        write_submission(outputs[name], decide(scores, known.values, estimate.share_for(name)))
    save_record(outputs.estimate, {"ratio": estimate.share, "known_share": estimate.known_share})
