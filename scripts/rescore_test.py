import numpy as np

from linkstack.common.seeds import named_rng
from linkstack.features.describe import Describer
from linkstack.scoring.scorer import Scorer
from linkstack.split.cache import CachedSplit
from linkstack.workflow.jobs.job import job

MOST_PAIRS = 40_000

with job(snakemake):
    inputs = snakemake.input
    split, scorer = CachedSplit.open(inputs.splits[0]), Scorer.load(inputs.scorer)
    graph, pairs = split.load(), split.pairs(inputs.pairs)
    # A node that only this holdout makes cold would put its pair in another stratum.
    held_out = split.stored(inputs.held_out).values
    had_links = np.column_stack([np.isin(pairs.values[:, side], held_out[:, side]) for side in (0, 1)])
    is_alike = ~(graph.cold_ends(pairs.values) & had_links).any(axis=1)
    drawn = named_rng("rescored").permutation(np.flatnonzero(is_alike))[:MOST_PAIRS]
    scores = np.full(len(pairs), np.nan)
    describer = Describer(graph, scorer.blocks, split.embeddings(inputs.embeddings))
    scores[drawn] = scorer.scores(describer, pairs.values[drawn])
    split.save(snakemake.output.scores, scores, ["score"], pairs=pairs.fingerprint)
