from linkstack.common.store.datasets import CachedDataset
from linkstack.data.files import TableFile
from linkstack.data.listed_pairs import read_test_pairs
from linkstack.data.pairs import PAIR_COLUMNS, is_among
from linkstack.data.terms import Terms
from linkstack.workflow.jobs.job import input_paths, job, log

with job(snakemake):
    dataset, (path,) = CachedDataset(snakemake.input.dataset), input_paths(snakemake)["validation"]
    ids, file = (dataset.part("author_ids"), dataset.part("paper_ids")), TableFile(**snakemake.params.file)
    terms = Terms(**dataset.summary.get("terms", {}))
    with terms.in_errors():
        pairs, labels = read_test_pairs(path, file, snakemake.params.ids["integer"], ids, "validation", terms)
    listed = dataset.save(snakemake.output.pairs, pairs, PAIR_COLUMNS)
    dataset.save(snakemake.output.labels, labels, ["label"], pairs=listed)
    if known := is_among(pairs, dataset.part("links")).sum():
        log.warning(f"warning: {known:,} rows of {path} are training links, so no figure counts them")
