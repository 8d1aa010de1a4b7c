from typing import TYPE_CHECKING

from linkstack.core.store.arrays import Stored
from linkstack.core.store.files import save_record
from linkstack.core.workflow.jobs import job, log
from linkstack.papers.scoring.submission import decide, estimate_ratio, write_submission
from linkstack.papers.scoring.validation import Validation

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    known = Stored(snakemake.input.known)
    scores = Stored(snakemake.input.scores, rows=known.aligned_to["rows"]).values
    validation = Validation(snakemake.input, known_first=True)
    ratio = estimate_ratio(scores, known.values, validation.labels[validation.learned].mean())
    write_submission(snakemake.output.submission, decide(scores, known.values, ratio))
    save_record(snakemake.output.estimate, {"ratio": ratio, "known_share": known.values.mean()})
    log.info(f"about {ratio:.4f} of the test rows are links")
