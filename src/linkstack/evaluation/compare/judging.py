"""What a comparison asks of every model alike, and the record of one model's figures."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linkstack.common.components.component import Reference, build
from linkstack.common.errors import InputError
from linkstack.common.matrices import degrees
from linkstack.common.settings import ONE_KIND
from linkstack.common.store.arrays import chunks_of
from linkstack.common.store.files import FilePath, load_record, save_record
from linkstack.evaluation.compare.figures import Figure, list_figures, pair_figures
from linkstack.evaluation.compare.trials import Trial, chosen
from linkstack.graph import Graph
from linkstack.graph.queries import Queries
from linkstack.recommend.rerank.labelled import LabelledQueries
from linkstack.recommend.rerank.two_stage import CHUNK_QUERIES
from linkstack.scoring.validation import Validation
from linkstack.split.cache import DATASET, CachedSplit


def judge_pairs(validation: Validation, scores: np.ndarray, metric: str) -> dict[str, Figure]:
    """The figures of scores for the first holdout's pairs. Pairs that are still links of its graph are left out."""
    size, split = len(scores), validation.splits[0]
    unseen, ends = ~validation.known[:size], split.numbers("author")[validation.pairs[:size, : _varying_ends(split)]]
    if len(np.unique(labels := validation.labels[:size][unseen])) < 2:
        raise InputError("every held-out link has a twin among the training rows. Set split: {unit: pair}.")
    return pair_figures(ends[unseen], labels, scores[unseen], metric)


def listed_for(labelled: LabelledQueries, lists_for: Callable[[Queries, int], np.ndarray], k: int) -> np.ndarray:
    """Rows of a query and a paper, from a function that gives them for a chunk of queries."""
    if not len(labelled.owners):
        raise InputError("too few authors have a held-out link to compare lists. Set compare: {tasks: [pairs]}.")
    chunks = chunks_of(len(labelled.queries), CHUNK_QUERIES)
    parts = [lists_for(labelled.queries[chunk], k) + np.array([chunk.start, 0]) for chunk in chunks]
    return np.vstack(parts).astype(np.int32)


def judge_lists(labelled: LabelledQueries, listed: np.ndarray, k: int, split: CachedSplit) -> dict[str, Figure]:
    """Recall and NDCG of what `listed_for` gave."""
    links = np.column_stack(labelled.answers.tocoo().coords)
    ends = np.column_stack([labelled.owners[links[:, 0]], split.numbers("paper")[links[:, 1]]])
    return list_figures(listed, links, k, ends[:, : _varying_ends(split)])


def _varying_ends(split: CachedSplit) -> int:
    """With one kind of node, pairs are alike if they share either end. Otherwise the papers count as given."""
    return 2 if split.graph_kind in ONE_KIND else 1


def variety(graph: Graph, papers: np.ndarray) -> dict[str, float]:
    """The share of the catalogue that the listed papers cover, and their mean number of links."""
    popularity = float(degrees(graph.readers)[papers].mean()) if len(papers) else 0
    return {"coverage": len(np.unique(papers)) / (graph.n_papers - 1), "popularity": popularity}


def tuned(
    reference: Reference | None, trials: Sequence[Trial], task: str, graph_kind: str, fixed: Sequence[str] = ()
) -> tuple[Any, dict[str, Any]]:
    """The model with the settings that its trials choose, and what the table says of them. The stack has none.

    `fixed` are the keys that a variant sets.
    """
    model = reference and build(reference).with_settings(chosen(trials, task))
    settings, search = (model.reference()["settings"], model.search_space) if model else ({}, {})
    idle = model.idle_keys(graph_kind) if model else ()
    settings = {key: value for key, value in settings.items() if key not in idle}
    # Also the keys that the search holds at one value, since that need not be the config's.
    varied = {key: settings[key] for key in dict.fromkeys([*search, *fixed]) if trials and key not in idle}
    seconds = sum(trial.seconds for trial in trials)
    return model, {"trials": len(trials), "seconds": seconds, "chosen": varied, "settings": settings}


def measured_seconds(benchmarks: Iterable[FilePath]) -> float:
    """What finished jobs took together, by Snakemake's benchmark files. NaN if one is gone."""
    return sum(pd.read_csv(path, sep="\t")["s"][0] if Path(path).exists() else np.nan for path in benchmarks)


def save_figures(
    path: FilePath, figures: Mapping[str, Figure], seconds: float, split: CachedSplit, **more: Any
) -> None:
    """Store one model's figures for one task and seed."""
    records = {name: figure.to_record() for name, figure in figures.items()}
    dataset = load_record(split.folder / DATASET)["fingerprint"]
    about = {"warnings": split.warnings, "dataset": dataset, "graph": split.graph_kind}
    save_record(path, {"figures": records, "seconds": None if np.isnan(seconds) else seconds, **about, **more})
