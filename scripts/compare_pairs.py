import time
from typing import TYPE_CHECKING

from linkstack.workflow.jobs.job import job
from linkstack.evaluation.compare.judging import judge_pairs, measured_seconds, save_figures, tuned
from linkstack.evaluation.compare.models import Contestant
from linkstack.evaluation.compare.trials import load_trials
from linkstack.scoring.validation import Validation

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, entry, started = snakemake.input, snakemake.params.entry, time.perf_counter()
    validation = Validation(inputs, known_first=False)
    snapshot = validation.snapshots[0]
    model, tuning = tuned(entry["model"], load_trials(inputs.get("trials", [])), "pairs", entry.get("fixed", []))
    if model:
        scores = Contestant(snapshot.load(), model, snapshot.embeddings(inputs.embeddings)).scores(validation.pairs)
    else:
        scores = validation.load_scores(inputs.scores)[: len(snapshot.stored(inputs.pairs[0]))]
    seconds = measured_seconds(entry["benchmarks"]) + time.perf_counter() - started
    save_figures(
        snakemake.output[0], judge_pairs(validation, scores, snakemake.params.metric), seconds, snapshot, tuning=tuning
    )
