from typing import TYPE_CHECKING

from linkstack.companions.proteins.dataset import Proteins
from linkstack.companions.proteins.metrics import measure
from linkstack.companions.proteins.plan import FINAL
from linkstack.companions.proteins.report import heading, measure_stages, sections
from linkstack.companions.proteins.scores import Listing
from linkstack.companions.proteins.submission import annotations_of_test, read_predictions
from linkstack.core.report.cards import write_companion_report
from linkstack.core.workflow.jobs import input_paths, job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    files, listing = input_paths(snakemake), Listing(**snakemake.params.listing)
    data = Proteins(snakemake.input.dataset, listing.terms)
    bases = {path.stem.replace("_", " "): data.load_scores(path)[: data.training] for path in files["bases"]}
    stacked = data.load_scores(files["scores"][0])[: data.training]
    metrics = {"out_of_fold": measure_stages(data, bases, stacked, listing)}
    for path in files["test_terms"]:
        truth = annotations_of_test(path, files["ontology"][0], data)
        metrics["test"] = measure(data.whole, truth, read_predictions(files["predictions"][0], data))
    headline = {heading(name): value for name, value in metrics["out_of_fold"][FINAL].items()}
    write_companion_report(snakemake, metrics, headline, sections(data, metrics, stacked))
