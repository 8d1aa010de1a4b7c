import time

from linkstack.evaluation.compare.judging import judge_pairs, measured_seconds, save_figures, tuned
from linkstack.evaluation.compare.models import ComparedModel
from linkstack.evaluation.compare.trials import load_trials
from linkstack.scoring.validation import Validation
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs, entry, started = snakemake.input, snakemake.params.entry, time.perf_counter()
    validation = Validation(inputs, known_first=False)
    split, trials = validation.splits[0], load_trials(inputs.get("trials", []))
    model, tuning = tuned(entry["model"], trials, "pairs", split.graph_kind, entry.get("fixed", []))
    if model:
        scores = ComparedModel(split.load(), model, split.embeddings(inputs.embeddings)).scores(validation.pairs)
    else:
        scores = validation.load_scores(inputs.scores)[: len(split.stored(inputs.pairs[0]))]
    seconds = measured_seconds(entry["benchmarks"]) + time.perf_counter() - started
    figures = judge_pairs(validation, scores, snakemake.params.metric)
    save_figures(snakemake.output[0], figures, seconds, split, tuning=tuning)
