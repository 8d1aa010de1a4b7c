from typing import TYPE_CHECKING

from linkstack.core.store.arrays import Stored
from linkstack.core.store.files import save_record
from linkstack.core.workflow.jobs import job
from linkstack.papers.scoring.submission import by_threshold, write_submission
from linkstack.papers.scoring.validation import Validation

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    known = Stored(snakemake.input.known)
    scores = Stored(snakemake.input.scores, rows=known.aligned_to["rows"]).values
    validation = Validation(snakemake.input, known_first=False)
    predicted, figures = by_threshold(validation, validation.load_scores(snakemake.input.oof), scores, known.values)
    write_submission(snakemake.output.submission, predicted)
    save_record(snakemake.output.drift, figures)
