from linkstack.common.store.arrays import Stored, save_array
from linkstack.common.store.files import save_record
from linkstack.scoring.expected import estimate_test
from linkstack.workflow.jobs.job import job, log

with job(snakemake):
    probabilities, estimate = estimate_test(snakemake.input, **snakemake.params.asked)
    aligned_to = Stored(snakemake.input.scores).aligned_to
    save_array(snakemake.output.probabilities, probabilities, ["probability"], **aligned_to)
    save_record(snakemake.output.estimate, estimate._asdict(), indent=None)
    log.info(f"about {estimate.share:.4f} of the test rows are links")
