from pathlib import Path

from linkstack.common.store.files import load_record, save_record
from linkstack.common.store.spreadsheets import write_for_spreadsheets
from linkstack.recommend.query import read_drafts
from linkstack.recommend.recommender import Recommender
from linkstack.recommend.saved_models import SavedModels
from linkstack.recommend.settings import Filters
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs, outputs, drafts = snakemake.input, snakemake.output, read_drafts(Path(snakemake.input.drafts))
    table = Recommender(SavedModels(Path(inputs.reranker).parent)).lists(drafts, Filters(**snakemake.params.filters))
    write_for_spreadsheets(outputs.lists, table)
    skipped = table.attrs["skipped"]
    counts = {"unknown_authors": skipped.unknown_authors, "unknown_references": skipped.unknown_references}
    save_record(
        outputs.summary, {"drafts": len(drafts), **counts, "notes": skipped.notes(), **load_record(inputs.metrics)}
    )
