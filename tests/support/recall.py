"""The recall and NDCG that a run of preset `fast` should report, worked out with sets and under the user's ids."""

import numpy as np

from linkstack.graph.queries import Queries
from linkstack.recommend.rerank.reranker import Reranker
from linkstack.recommend.rerank.two_stage import TwoStageModel
from linkstack.split.cache import CachedSplit


def measured_lists(flow, name):
    """The training graph of this name, and its twenty papers for each author whom the measured reranker never saw."""
    folder, work = "seed202" if name == "mask0" else f"seed202_{name}", flow.cache / "fast"
    split = CachedSplit.open(flow.cache / "snapshots" / folder / "snapshot.json")
    graph, reranker = split.load(), Reranker.load(work / "examples/checked_reranker.json")
    pairs, lists = (np.load(work / f"examples/{name}/{part}.npy") for part in ("pairs", "lists"))
    authors = np.unique(pairs[lists[:, 1] == 1, 0])
    embeddings = split.embeddings(work / f"embeddings/{name}/{array}.npy" for array in reranker.config.embeddings)
    model = TwoStageModel(graph, reranker.config, embeddings)
    rows, papers = model.lists(Queries.of_authors(graph, authors), reranker.stacker, 20).pairs.T
    return graph, {graph.author_ids[one]: graph.paper_ids[papers[rows == row]] for row, one in enumerate(authors)}


def recall_and_ndcg(lists, wanted):
    """Means over the authors of `lists`."""
    recalls, ndcgs = [], []
    for author, papers in lists.items():
        gains = [1 / np.log2(place + 2) for place in range(len(papers))]
        found = [gain for gain, paper in zip(gains, papers, strict=True) if paper in wanted[author]]
        recalls.append(len(found) / len(wanted[author]))
        ndcgs.append(sum(found) / sum(gains[: len(wanted[author])]))
    return np.mean(recalls), np.mean(ndcgs)
