from pathlib import Path
from typing import TYPE_CHECKING

from linkstack.core.jobs import job, log
from linkstack.papers.cache import CachedGraph
from linkstack.papers.inputs import read_test_pairs
from linkstack.papers.pairs import PAIR_COLUMNS, distinct_pairs, is_among
from linkstack.papers.settings import TableFile

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    graph = CachedGraph(snakemake.input.dataset, snakemake.input.links)
    ids = graph.part("author_ids"), graph.part("paper_ids")
    file, integer = TableFile(**snakemake.params.file), snakemake.params.ids == "integer"
    pairs, rows = distinct_pairs(read_test_pairs(Path(snakemake.input.test), file, integer, *ids))
    known = is_among(pairs, graph.links.values)[rows]
    distinct = graph.save(snakemake.output.pairs, pairs, PAIR_COLUMNS)
    listing = graph.save(snakemake.output.rows, rows, ["pair"], pairs=distinct)
    graph.save(snakemake.output.known, known, ["known"], rows=listing)
    log.info(f"{len(rows):,} test rows, {len(pairs):,} distinct, {known.sum():,} of them training links")
