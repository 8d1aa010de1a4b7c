from pathlib import Path

import numpy as np

from linkstack.common.store.spreadsheets import write_for_spreadsheets
from linkstack.data.pairs import PAIR_COLUMNS
from linkstack.recommend.filters import chosen_authors
from linkstack.recommend.query import Query
from linkstack.recommend.recommender import Recommender
from linkstack.recommend.saved_models import SavedModels
from linkstack.recommend.settings import FiltersWithCandidates
from linkstack.workflow.jobs.job import job

with job(snakemake):
    params, recommender = snakemake.params, Recommender(SavedModels(Path(snakemake.input.reranker).parent))
    everyone = chosen_authors(recommender.models.corpus("authors"), params.whose["authors"])
    authors = np.array_split(everyone, params.whose["shards"])[int(snakemake.wildcards.shard)]
    queries = [Query(task="authors", authors=[author]) for author in authors.tolist()]
    table = recommender.lists(queries, FiltersWithCandidates(**params.filters))
    headers = dict(zip(PAIR_COLUMNS, recommender.models.corpus("authors").graph.pair_columns, strict=True))
    write_for_spreadsheets(snakemake.output[0], table.rename(columns=headers))
