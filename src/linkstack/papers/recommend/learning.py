"""What the reranker learns from, and how well it finds held-out links."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from linkstack.core.errors import InputError
from linkstack.core.seeds import named_rng
from linkstack.core.store.arrays import Columns, chunks_of
from linkstack.core.store.files import FilePath
from linkstack.core.workflow.fitting import Fitting
from linkstack.core.workflow.progress import progress
from linkstack.papers.data.pairs import is_among
from linkstack.papers.recommend.recommender import CHUNK_AUTHORS, Recommender, places_in_list
from linkstack.papers.recommend.retrieval import Candidates
from linkstack.papers.scoring.validation import Validation
from linkstack.stackers.interface import Fitted, Stacker

CHECKED_SHARE = 0.25  # of the authors


def examples(
    recommender: Recommender, links: np.ndarray, negatives: int, rng: np.random.Generator
) -> tuple[Candidates, np.ndarray]:
    """The retrieved candidates that are held-out links, about `negatives` others per author, and their labels."""
    if not len(links):
        raise InputError("every held-out link is still in the graph. Add data, or hold out by `split.unit` pair.")
    candidates = recommender.candidates(np.unique(links[:, 0]))
    if not len(candidates.pairs):
        raise InputError("no path leads from an author to a paper that is new to them. Add more authors or citations.")
    labels = is_among(candidates.pairs, links)
    chosen = labels | (rng.random(len(labels)) < negatives / recommender.count)
    return candidates.only(chosen), labels[chosen].astype(np.int8)


def describe_examples(recommender: Recommender, candidates: Candidates) -> Iterator[Columns]:
    """The reranker's columns for these candidates, a chunk at a time."""
    rows = np.arange(len(candidates.pairs))
    for chunk in progress(chunks_of(len(rows), CHUNK_AUTHORS * recommender.count), "chunks of pairs"):
        yield recommender.describe(candidates.only(rows[chunk]))


def fit_reranker(examples: Validation, columns: Sequence[FilePath], stacker: Stacker, fitting: Fitting) -> Fitted:
    """Fit the stacker that orders candidates. Only a final fit also learns from the authors who are checked."""
    if not fitting.final:
        examples.learned = ~is_checked(examples.pairs[:, 0], fitting.seed)
    table, labels, names = examples.training_rows(columns)
    names = [name.partition(".")[2] for name in names]  # without the file's name
    return Fitted.fit(stacker, table, labels, fitting._replace(columns=names))


def check_lists(recommender: Recommender, reranker: Fitted, links: np.ndarray, k: int, seed: int) -> dict[str, Any]:
    """How well the checked authors' lists of length `k` find their held-out `links`."""
    links = links[is_checked(links[:, 0], seed)]
    authors = np.unique(links[:, 0])
    if not len(authors):
        return {"k": k, "authors": 0}
    retrieved = recommender.candidates(authors, k).pairs
    return {
        "k": k,
        "authors": len(authors),
        **list_quality(recommender.lists(authors, reranker, k).pairs, links, k),
        "before_reranking": list_quality(retrieved, links, k),
        "recall_of_all_candidates": list_quality(retrieved, links, max(k, recommender.count))["recall"],
    }


def is_checked(authors: np.ndarray, seed: int) -> np.ndarray:
    """The authors on whose lists recall is measured."""
    return named_rng(seed, "checked authors").random(authors.max(initial=0) + 1)[authors] < CHECKED_SHARE


def list_quality(listed: np.ndarray, links: np.ndarray, k: int) -> dict[str, float]:
    """Means over the authors of `links`, for lists that come by author and then best first."""
    authors, wanted = np.unique(links[:, 0], return_counts=True)
    places = places_in_list(listed[:, 0])
    hits = is_among(listed, links) & (places <= k)
    row = np.searchsorted(authors, listed[hits, 0])
    gains = 1 / np.log2(np.arange(k) + 2)
    ideal = np.cumsum(gains)[np.minimum(wanted, k) - 1]
    return {
        "recall": float(np.mean(np.bincount(row, minlength=len(authors)) / wanted)),
        "ndcg": float(np.mean(np.bincount(row, gains[places[hits] - 1], len(authors)) / ideal)),
    }
