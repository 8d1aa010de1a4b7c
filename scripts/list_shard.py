from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from linkstack.core.store.spreadsheets import write_for_spreadsheets
from linkstack.core.workflow.jobs import job
from linkstack.papers.graph.queries import Queries
from linkstack.papers.recommend.collection import Collection
from linkstack.papers.recommend.recommender import Recommender
from linkstack.papers.recommend.reranker import Reranker
from linkstack.papers.recommend.settings import Wishes
from linkstack.papers.recommend.table import list_table
from linkstack.papers.recommend.wishes import chosen_authors
from linkstack.papers.snapshots.cache import CachedSnapshot

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs, params = snakemake.input, snakemake.params
    snapshot, reranker = CachedSnapshot.open(inputs.snapshots[0]), Reranker.load(inputs.reranker)
    graph = snapshot.load()
    collection = Collection.open(graph, inputs.titles)
    recommender = Recommender(graph, reranker.recipe, snapshot.embeddings(inputs.embeddings))
    everyone = chosen_authors(collection, params.whose["authors"])
    authors = np.array_split(everyone, params.whose["shards"])[int(snakemake.wildcards.shard)]
    queries, owners = Queries.of_authors(graph, authors), pd.Series(graph.author_ids[authors], name="author")
    table = list_table(collection, recommender, reranker.stacker, queries, owners, Wishes(**params.wishes))
    write_for_spreadsheets(snakemake.output[0], table)
