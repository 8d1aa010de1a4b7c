from typing import TYPE_CHECKING

from linkstack.companions.proteins.dataset import Proteins
from linkstack.companions.proteins.scores import Listing
from linkstack.companions.proteins.submission import annotations_of_test, write_predictions
from linkstack.core.workflow.jobs import input_paths, job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    files, listing = input_paths(snakemake), Listing(**snakemake.params.listing)
    data = Proteins(snakemake.input.dataset, listing.terms)
    scores = listing.of(data, data.load_scores(files["scores"][0])[data.training :], post_process=True)
    for path in files["known"]:
        scores = scores.maximum(annotations_of_test(path, files["ontology"][0], data))
    write_predictions(snakemake.output[0], data, scores)
