from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from linkstack.core.store.files import load_record, save_record
from linkstack.core.store.spreadsheets import write_for_spreadsheets
from linkstack.core.workflow.jobs import job
from linkstack.papers.recommend.collection import Collection
from linkstack.papers.recommend.drafts import ask_about, read_drafts
from linkstack.papers.recommend.recommender import Recommender
from linkstack.papers.recommend.reranker import Reranker
from linkstack.papers.recommend.settings import Wishes
from linkstack.papers.recommend.table import list_table
from linkstack.papers.snapshots.cache import CachedSnapshot

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, outputs, drafts = snakemake.input, snakemake.output, read_drafts(Path(snakemake.input.drafts))
    snapshot, reranker = CachedSnapshot.open(inputs.snapshots[0]), Reranker.load(inputs.reranker)
    collection = Collection.open(snapshot.load(), inputs.titles)
    recommender = Recommender(collection.graph, reranker.recipe, snapshot.embeddings(inputs.embeddings))
    asked, owners = (
        ask_about(collection, drafts, reranker.encoder),
        pd.Series([one.draft for one in drafts], name="draft"),
    )
    table = list_table(
        collection, recommender, reranker.stacker, asked.queries, owners, Wishes(**snakemake.params.wishes)
    )
    write_for_spreadsheets(outputs.lists, table)
    counts = {"unknown_authors": asked.unknown_authors, "unknown_references": asked.unknown_references}
    backtest = load_record(inputs.metrics)
    save_record(outputs.summary, {"drafts": len(drafts), **counts, "notes": asked.notes(), **backtest})
