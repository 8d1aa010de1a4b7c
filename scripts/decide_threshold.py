from linkstack.common.store.arrays import Stored
from linkstack.common.store.files import save_record
from linkstack.scoring.cutoff import by_threshold, write_submission
from linkstack.scoring.validation import Validation
from linkstack.workflow.jobs.job import job

with job(snakemake):
    known = Stored(snakemake.input.known)
    scores = Stored(snakemake.input.scores, rows=known.aligned_to["rows"]).values
    validation = Validation(snakemake.input, known_first=False)
    predicted, figures = by_threshold(scores, known.values, validation, validation.load_scores(snakemake.input.oof))
    write_submission(snakemake.output.submission, predicted)
    save_record(snakemake.output.drift, figures)
