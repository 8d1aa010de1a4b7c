from linkstack.common.store.files import load_record, save_record
from linkstack.scoring.aligned import save_index
from linkstack.scoring.judged import save_judged
from linkstack.scoring.metrics import own_figures
from linkstack.scoring.validation import Validation
from linkstack.workflow.jobs.job import input_paths, job

with job(snakemake):
    inputs, outputs, about = snakemake.input, snakemake.output, snakemake.params.about
    validation = Validation(inputs, known_first=False)
    table = validation.tables(inputs.columns)[0]
    members = zip(snakemake.params.members, map(validation.load_scores, inputs.members), strict=True)
    metrics = {
        "metric": about["metric"],
        **own_figures(inputs, about["metric"]),
        "columns": len(table.columns),
        **validation.measure(validation.load_scores(inputs.scores), about["metric"]),
        "validation_pairs": len(validation.labels),
        "validation_pairs_unseen": int((~validation.known).sum()),
        "stackers": {kind: validation.measure(scores, about["metric"]) for kind, scores in members},
        "blocks": {block.path.stem: len(block.columns) for block in table.blocks},
        **about,
        "dataset": load_record(inputs.dataset)["fingerprint"],
        "held_out": validation.splits[0].holds_out,
        "warnings": [*validation.splits[0].warnings, *snakemake.params.warnings],
    }
    save_record(outputs.metrics, metrics)
    test_file = next(iter(input_paths(snakemake)["test_file"]), None)
    save_judged(outputs.judged, inputs, validation, test_file)
    save_index(outputs.run_index, snakemake.params.tables, about["settings"], test_file)
