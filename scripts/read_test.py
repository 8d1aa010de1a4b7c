from pathlib import Path
from typing import TYPE_CHECKING

from linkstack.core.store.datasets import CachedDataset
from linkstack.core.workflow.jobs import job, log
from linkstack.papers.data.files import TableFile
from linkstack.papers.data.inputs import read_test_pairs
from linkstack.papers.data.pairs import PAIR_COLUMNS, distinct_pairs, is_among

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    dataset, outputs = CachedDataset(snakemake.input.dataset), snakemake.output
    ids = dataset.part("author_ids"), dataset.part("paper_ids")
    file, integer = TableFile(**snakemake.params.file), snakemake.params.ids == "integer"
    pairs, rows = distinct_pairs(read_test_pairs(Path(snakemake.input.test[0]), file, integer, *ids))
    known = is_among(pairs, dataset.part("links"))[rows]
    distinct = dataset.save(outputs.pairs, pairs, PAIR_COLUMNS)
    listing = dataset.save(outputs.rows, rows, ["pair"], pairs=distinct)
    dataset.save(outputs.known, known, ["known"], rows=listing)
    log.info(f"{len(rows):,} test rows, {len(pairs):,} distinct, {known.sum():,} of them training links")
