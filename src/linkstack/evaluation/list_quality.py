"""How well lists find what was held out, beside two simple methods, and for whom."""

from typing import Any

import numpy as np

from linkstack.common.matrices import degrees
from linkstack.data.pairs import keys_of
from linkstack.graph import Graph
from linkstack.graph.timeline import timeline_of
from linkstack.recommend.rerank.labelled import LabelledQueries
from linkstack.recommend.rerank.two_stage import TwoStageModel, in_chunks, places_in_list
from linkstack.recommend.retrieve.baselines import CoCitationByAge
from linkstack.recommend.retrieve.candidates import retrieve
from linkstack.recommend.retrieve.one_kind.proximity import ResourceAllocation
from linkstack.recommend.retrieve.temporal import Rising
from linkstack.stackers.interface import Fitted

AGES = {"under 1 year": (0, 0.99), "1 to 3 years": (0.99, 2.99), "3 to 10 years": (2.99, 9.99), "older": (9.99, np.inf)}
CUTOFFS = (1, 5, 10, 20, 50, 100)
HISTORIES = {"under 10": (0, 10), "10 to 49": (10, 50), "50 to 199": (50, 200), "200 or more": (200, np.inf)}


def check_lists(
    model: TwoStageModel, reranker: Fitted, labelled: LabelledQueries, k: int, in_depth: bool
) -> dict[str, Any]:
    """The quality at `k`, after and before reranking. `in_depth` adds simple methods, and splits the figures."""
    graph, links = model.graph, np.column_stack(labelled.answers.tocoo().coords)
    by_paths = (
        {"resource allocation": ResourceAllocation()} if graph.has_one_kind else {"co-citation": CoCitationByAge()}
    )
    simple = {"recent popularity": Rising(), **by_paths} if in_depth else {}
    found: dict[str, list[np.ndarray]] = {name: [] for name in ("retrieved", "linkstack", *simple)}
    for chunk in in_chunks(len(labelled.queries)):
        queries, shift = labelled.queries[chunk], np.array([chunk.start, 0], np.int32)
        candidates = model.candidates(queries)
        found["retrieved"].append(candidates.pairs + shift)
        found["linkstack"].append(model.lists(queries, reranker, k, found=candidates).pairs + shift)
        for name, method in simple.items():
            found[name].append(retrieve(graph, [method], queries, k).pairs + shift)
    lists = {name: np.vstack(parts) for name, parts in found.items()}
    retrieved = lists.pop("retrieved")
    figures = {
        **list_quality(lists["linkstack"], links, k),
        "cutoffs": quality_at_cutoffs(lists["linkstack"], links, k),
        "before_reranking": list_quality(retrieved, links, k),
        "recall_of_all_candidates": list_quality(retrieved, links, max(k, model.count))["recall"],
    }
    return figures | (_in_depth(graph, labelled, lists, links, k) if in_depth else {})


def list_quality(listed: np.ndarray, links: np.ndarray, k: int) -> dict[str, float]:
    """Recall, its standard error, NDCG, MAP and MRR at `k`, as means over the authors of `links`.

    `listed` are the recommended pairs, by author and then best first.
    """
    by_author = quality_by_author(listed, links, k)
    error = by_author["recall"].std() / max(len(by_author["recall"]) - 1, 1) ** 0.5
    return {name: float(values.mean()) for name, values in by_author.items()} | {"recall_error": float(error)}


def quality_at_cutoffs(listed: np.ndarray, links: np.ndarray, k: int) -> list[dict[str, float]]:
    """The same for the start of each list: at the usual cutoffs below `k`, and at `k`."""
    cutoffs = [*(cutoff for cutoff in CUTOFFS if cutoff < k), k]
    return [{"k": cutoff, **list_quality(listed, links, cutoff)} for cutoff in cutoffs]


def quality_by_author(listed: np.ndarray, links: np.ndarray, k: int) -> dict[str, np.ndarray]:
    """Each metric for each author of `links`, in the order of their numbers."""
    rows = np.unique(links[:, 0], return_inverse=True)[1]
    return {name: np.bincount(rows, gains) for name, gains in gains_by_link(listed, links, k).items()}


def gains_by_link(listed: np.ndarray, links: np.ndarray, k: int) -> dict[str, np.ndarray]:
    """What each of the distinct `links` adds to its author's `recall`, `ndcg`, `map` and `mrr`, as in trec_eval."""
    _, rows, wanted = np.unique(links[:, 0], return_inverse=True, return_counts=True)
    places = places_in_list(listed[:, 0])
    start, places = listed[places <= k], places[places <= k]
    _, in_list, hits = np.intersect1d(keys_of(start), keys_of(links), return_indices=True)
    in_list, hits = np.sort(in_list), hits[np.argsort(in_list)]
    rank, found_so_far = np.full(len(links), np.inf), np.zeros(len(links))
    rank[hits], found_so_far[hits] = places[in_list], places_in_list(start[in_list, 0])
    ideal = np.cumsum(1 / np.log2(np.arange(min(k, wanted.max())) + 2))[np.minimum(wanted, k) - 1]
    return {
        "recall": (rank <= k) / wanted[rows],
        "ndcg": 1 / np.log2(rank + 1) / ideal[rows],
        "map": found_so_far / rank / wanted[rows],
        "mrr": (found_so_far == 1) / rank,
    }


def _in_depth(
    graph: Graph, labelled: LabelledQueries, lists: dict[str, np.ndarray], links: np.ndarray, k: int
) -> dict[str, Any]:
    def split(bands: dict[str, np.ndarray]) -> dict[str, Any]:
        return {name: compared(links[within]) for name, within in bands.items() if within.any()}

    def compared(some: np.ndarray) -> dict[str, Any]:
        methods = {name: list_quality(listed, some, k) for name, listed in lists.items()}
        return {"lists": len(np.unique(some[:, 0])), "methods": methods}

    time, papers = timeline_of(graph), lists["linkstack"][:, 1]
    ages = np.where(time.is_dated, time.ages, np.nan)
    cited = (degrees(graph.history)[labelled.queries.author] + degrees(labelled.queries.references))[links[:, 0]]
    age, times_listed = ages[links[:, 1]], np.bincount(papers, minlength=1)
    by_age = {name: (age >= low) & (age < high) for name, (low, high) in AGES.items()} | {"no date": np.isnan(age)}
    return {
        "methods": compared(links)["methods"],
        "by_age": split(by_age),
        "by_history": split({name: (cited >= low) & (cited < high) for name, (low, high) in HISTORIES.items()}),
        "coverage": {
            "papers": int(np.count_nonzero(times_listed)),
            "catalogue": graph.n_papers - 1,
            "commonest_share": float(times_listed.max() / len(labelled.queries)),
            "median_age": float(np.nanmedian(ages[papers])) if time.is_dated[papers].any() else None,
        },
    }
