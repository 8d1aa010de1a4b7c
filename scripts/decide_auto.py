from typing import TYPE_CHECKING

from linkstack.core.store.arrays import Stored, Table
from linkstack.core.store.files import save_record
from linkstack.core.workflow.jobs import job, log
from linkstack.papers.scoring.share import ScoredRows, estimate_ratio
from linkstack.papers.scoring.submission import decide, write_submission
from linkstack.papers.scoring.validation import Validation

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, known = snakemake.input, Stored(snakemake.input.known)
    rows, scores = Stored(inputs.rows), Stored(inputs.scores, rows=known.aligned_to["rows"]).values
    test, test_columns = (
        ScoredRows(rows.values, scores, known.values),
        Table(inputs.test_columns, pairs=rows.aligned_to["pairs"]),
    )
    ratio = estimate_ratio(
        Validation(inputs, known_first=True), test, inputs.columns, test_columns, snakemake.params.seed
    )
    write_submission(snakemake.output.submission, decide(scores, known.values, ratio))
    save_record(snakemake.output.estimate, {"ratio": ratio, "known_share": known.values.mean()})
    log.info(f"about {ratio:.4f} of the test rows are links")
