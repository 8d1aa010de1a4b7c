from typing import TYPE_CHECKING

from linkstack.core.jobs import job, log
from linkstack.papers.cache import CachedGraph
from linkstack.papers.pairs import PAIR_COLUMNS
from linkstack.papers.settings import SplitSettings
from linkstack.papers.split import split_links

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    whole = CachedGraph(snakemake.input.dataset, snakemake.input.links)
    shape = whole.summary["authors"], whole.summary["papers"]
    params = snakemake.params.split
    split = split_links(whole.links.values, shape, SplitSettings(**params["settings"]), params["seed"], params["mask"])
    whole.save(snakemake.output.links, split.train_rows, PAIR_COLUMNS)
    graph = CachedGraph(snakemake.input.dataset, snakemake.output.links).fingerprint
    pairs = whole.save(snakemake.output.pairs, split.val_pairs, PAIR_COLUMNS, graph=graph)
    whole.save(snakemake.output.labels, split.val_labels, ["label"], graph=graph, pairs=pairs)
    log.info(f"{len(split.train_rows):,} training rows, {len(split.val_pairs):,} validation pairs")
