from pathlib import Path

from linkstack.common.store.datasets import CachedDataset
from linkstack.common.store.files import save_record
from linkstack.data.files import LinkFile
from linkstack.data.links import read_links
from linkstack.data.sides import refuse_swapped_pairs
from linkstack.evaluation.given_links import out_of_reach, score_lists
from linkstack.workflow.jobs.job import job

with job(snakemake):
    params, source = snakemake.params, Path(snakemake.input.test_links[0])
    links = read_links(source, LinkFile(**params.file), params.ids["integer"], "test_links")
    dataset = CachedDataset(snakemake.input.dataset)
    refuse_swapped_pairs(source, links, dataset.part("author_ids"), dataset.part("paper_ids"))
    figures = score_lists(
        Path(snakemake.input.lists), links, source, params.k, dataset.summary.get("kind") == "undirected"
    )
    figures["warnings"] += out_of_reach(links, *map(dataset.part, ("author_ids", "paper_ids", "links")))
    save_record(snakemake.output[0], figures)
