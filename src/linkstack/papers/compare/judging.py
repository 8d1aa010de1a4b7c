"""The questions of a comparison, which are the same for every model, and the record of one model's answers."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.core.errors import InputError
from linkstack.core.store.files import FilePath, load_record, save_record
from linkstack.papers.compare.figures import Figure, list_figures, pair_figures
from linkstack.papers.graph.queries import Queries
from linkstack.papers.recommend.labelled import LabelledQueries
from linkstack.papers.recommend.two_stage import in_chunks
from linkstack.papers.scoring.validation import Validation
from linkstack.papers.snapshots.cache import DATASET, CachedSnapshot


def judge_pairs(validation: Validation, scores: np.ndarray) -> dict[str, Figure]:
    """F1 and AUC of scores for the first mask's pairs. Pairs that are still links of its graph are left out."""
    size = len(scores)
    unseen, authors = ~validation.known[:size], validation.snapshots[0].numbers("author")[validation.pairs[:size, 0]]
    if len(np.unique(labels := validation.labels[:size][unseen])) < 2:
        raise InputError("every held-out link has a twin among the training rows. Set split: {unit: pair}.")
    return pair_figures(authors[unseen], labels, scores[unseen])


def judge_lists(
    labelled: LabelledQueries, lists_for: Callable[[Queries, int], np.ndarray], k: int
) -> dict[str, Figure]:
    """Recall and NDCG of the lists that `lists_for` gives a chunk of queries, as rows of a query and a paper."""
    if not len(labelled.owners):
        raise InputError("too few authors have a held-out link to compare lists. Set compare: {tasks: [pairs]}.")
    parts = [
        lists_for(labelled.queries[chunk], k) + np.array([chunk.start, 0]) for chunk in in_chunks(len(labelled.queries))
    ]
    figures = list_figures(np.vstack(parts).astype(np.int32), np.column_stack(labelled.answers.tocoo().coords), k)
    return {name: figure._replace(authors=labelled.owners[figure.authors]) for name, figure in figures.items()}


def measured_seconds(benchmarks: Iterable[FilePath]) -> float:
    """What finished jobs took together, by Snakemake's benchmark files. NaN if one is gone."""
    return sum(pd.read_csv(path, sep="\t")["s"][0] if Path(path).exists() else np.nan for path in benchmarks)


def save_figures(path: FilePath, figures: Mapping[str, Figure], seconds: float, snapshot: CachedSnapshot) -> None:
    """Store one model's figures for one task and seed."""
    records = {name: figure.to_record() for name, figure in figures.items()}
    about = {"warnings": snapshot.warnings, "dataset": load_record(snapshot.folder / DATASET)["fingerprint"]}
    save_record(path, {"figures": records, "seconds": None if np.isnan(seconds) else seconds, **about})
