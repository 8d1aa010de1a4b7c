from linkstack.common.store.datasets import CachedDataset
from linkstack.data.files import TableFile
from linkstack.data.listed_pairs import read_test_pairs
from linkstack.data.pairs import PAIR_COLUMNS, distinct_pairs, is_among
from linkstack.data.sample import read_own_cells, read_sample
from linkstack.data.terms import Terms
from linkstack.workflow.jobs.job import input_paths, job, log

with job(snakemake):
    dataset, outputs, paths = CachedDataset(snakemake.input.dataset), snakemake.output, input_paths(snakemake)
    ids, file = (dataset.part("author_ids"), dataset.part("paper_ids")), TableFile(**snakemake.params.file)
    terms = Terms(**dataset.summary.get("terms", {}))
    with terms.in_errors():
        listed = read_test_pairs(paths["test"][0], file, snakemake.params.ids["integer"], ids, "test", terms)
    for sample in paths["sample"]:  # so that a fault in it shows before anything is trained
        read_sample(sample, read_own_cells(paths["test"][0], file), paths["test"][0])
    pairs, rows = distinct_pairs(listed.pairs)
    known = is_among(pairs, dataset.part("links"))[rows]
    distinct = dataset.save(outputs.pairs, pairs, PAIR_COLUMNS)
    listing = dataset.save(outputs.rows, rows, ["pair"], pairs=distinct)
    dataset.save(outputs.known, known, ["known"], rows=listing)
    dataset.save(outputs.labels, listed.labels, ["label"], rows=listing)
    log.info(f"{len(rows):,} test rows, {len(pairs):,} distinct, {known.sum():,} of them training links")
