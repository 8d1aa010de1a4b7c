"""The workflow's model against the built-in one, on the same held-out lists, which neither has learned from."""

from typing import Any

import numpy as np

from linkstack.common.seeds import named_rng
from linkstack.evaluation.list_quality import list_quality, quality_by_author
from linkstack.recommend.built_in import CONFIG, built_in_weights
from linkstack.recommend.rerank import labelled
from linkstack.recommend.rerank.labelled import LabelledQueries
from linkstack.recommend.rerank.reranker import Reranker
from linkstack.recommend.rerank.two_stage import TwoStageModel, in_chunks
from linkstack.recommend.tasks import HeldOut
from linkstack.stackers.interface import Fitted

K = 20
FEWEST_LISTS, MOST_LISTS = 20, 1000  # to judge by


def backtest(held_out: HeldOut, task: str, reranker: Reranker) -> dict[str, Any]:
    """`reranker` must be one that was fitted without the lists that `held_out` keeps for measuring."""
    graph, examples = held_out.graph, _held_out_lists(held_out, task, reranker)
    if len(examples.owners) < FEWEST_LISTS:
        return {"lists": len(examples.owners), "workflow_wins": False}
    own_model = TwoStageModel(graph, reranker.config, held_out.split.embeddings(held_out.files["embeddings"]))
    return compare_lists(
        built_in=_listed(TwoStageModel(graph, CONFIG, {}), built_in_weights(), examples),
        workflow=_listed(own_model, reranker.stacker, examples),
        answers=np.column_stack(examples.answers.tocoo().coords),
    )


def compare_lists(built_in: np.ndarray, workflow: np.ndarray, answers: np.ndarray) -> dict[str, Any]:
    """Each engine's recall. The workflow wins if its mean gain over the lists is above that gain's standard error.

    All three are rows of a query and a paper. The engines' are by query, and then best first.
    """
    gains = quality_by_author(workflow, answers, K)["recall"] - quality_by_author(built_in, answers, K)["recall"]
    gain_error = gains.std(ddof=1) / np.sqrt(len(gains))
    return {
        "lists": len(gains),
        "k": K,
        "built_in": list_quality(built_in, answers, K),
        "workflow": list_quality(workflow, answers, K),
        "gain_error": float(gain_error),
        "workflow_wins": bool(gains.mean() > gain_error + 1e-9),  # a gain on one list alone just equals its error
    }


def _held_out_lists(held_out: HeldOut, task: str, reranker: Reranker) -> LabelledQueries:
    """Each author or work is asked about once, since a repeat would make the standard error too small."""
    rng = named_rng(reranker.seed, "backtest")
    if task == "drafts" and len((works := held_out.works(bool(reranker.encoder))).owners):
        unseen = works.only(np.flatnonzero(held_out.checked(works, reranker.seed, first=True)))
        return labelled.unfinished(unseen.at_most(MOST_LISTS, rng), rng)
    authors = held_out.to_measure_on(MOST_LISTS, reranker.seed)
    if task == "authors" or not len(authors.owners):
        return authors
    disguised = labelled.as_libraries if task == "readers" else labelled.readers_as_drafts
    return disguised(held_out.graph, authors, rng)


def _listed(model: TwoStageModel, reranker: Fitted, examples: LabelledQueries) -> np.ndarray:
    chunks = in_chunks(len(examples.queries))
    parts = [
        model.lists(examples.queries[rows], reranker, K).pairs + np.array([rows.start, 0], np.int32) for rows in chunks
    ]
    return np.vstack(parts)
