import numpy as np

from linkstack.common.store.arrays import as_table
from linkstack.features.describe import Describer
from linkstack.scoring.scorer import Scorer
from linkstack.split.cache import CachedSplit
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs, outputs = snakemake.input, snakemake.output
    split, scorer = CachedSplit.open(inputs.splits[0]), Scorer.load(inputs.scorer)
    graph, embeddings, pairs = split.load(), split.embeddings(inputs.embeddings), split.pairs(inputs.pairs)
    scores = scorer.scores(Describer(graph, scorer.blocks, embeddings), pairs.values)
    split.save(outputs.scores, scores, ["score"], pairs=pairs.fingerprint)
    steady = Describer(graph, {name: scorer.blocks[name] for name in snakemake.params.steady}, embeddings)
    columns = steady.columns(pairs.values)
    table = as_table(columns) if columns else np.empty((len(pairs), 0), np.float32)
    split.save(outputs.steady, table, list(columns), pairs=pairs.fingerprint)
