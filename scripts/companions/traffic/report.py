from linkstack.common.report.cards import write_companion_report
from linkstack.common.store.datasets import CachedDataset
from linkstack.companions.caching import load_fields
from linkstack.companions.traffic.decision import Decision
from linkstack.companions.traffic.report import measure, sections, statuses_by_model
from linkstack.companions.traffic.table import Rows
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs = snakemake.input
    rows, members = load_fields(Rows, inputs.dataset), CachedDataset(inputs.dataset).stacked(inputs.scores)
    decision = Decision.load(inputs.decision[0])
    statuses = statuses_by_model(rows, members, decision)
    measured = measure(rows.labels, statuses)
    headline = {f"weighted F1, {name}": measured[name]["weighted_f1"] for name in ("blend", "current status")}
    cards = sections(rows, Rows.of_day(*inputs.test), members, decision, statuses)
    counts = {"rows": len(rows.heads), "unlabelled_rows": CachedDataset(inputs.draw).summary["unlabelled"]}
    write_companion_report(snakemake, {"out_of_fold": measured, **counts, **decision.to_record()}, headline, cards)
