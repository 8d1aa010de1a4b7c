from pathlib import Path
from typing import TYPE_CHECKING

from linkstack.core.errors import InputError
from linkstack.core.jobs import job, log
from linkstack.papers.cache import CachedGraph
from linkstack.papers.dataset import as_positions, read_edges
from linkstack.papers.pairs import PAIR_COLUMNS, distinct_pairs, is_among
from linkstack.papers.settings import TableFile

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    graph = CachedGraph(snakemake.input.dataset, snakemake.input.links)
    ids = graph.part("author_ids"), graph.part("paper_ids")
    listed = read_edges(
        Path(snakemake.input.test), TableFile(**snakemake.params.file), snakemake.params.ids == "integer"
    )
    if listed.empty:
        raise InputError(f"{snakemake.input.test} holds no pairs")
    positions = as_positions(listed, *ids)
    if len(unseen := listed.index[(positions == [len(known) for known in ids]).any(axis=1)]):
        log.warning(
            f"warning: {len(unseen):,} test rows name an author or a paper that no other file does, the first on "
            f"line {unseen[0]}. They are scored as nodes with no edges."
        )
    pairs, rows = distinct_pairs(positions)
    known = is_among(pairs, graph.links.values)[rows]
    distinct = graph.save(snakemake.output.pairs, pairs, PAIR_COLUMNS)
    listing = graph.save(snakemake.output.rows, rows, ["pair"], pairs=distinct)
    graph.save(snakemake.output.known, known, ["known"], rows=listing)
    log.info(f"{len(rows):,} test rows, {len(pairs):,} distinct, {known.sum():,} of them training links")
