"""The built-in model, which needs no training. One set of weights serves authors, libraries and drafts in any field."""

from functools import cache
from pathlib import Path

from linkstack.common.store.files import load_record
from linkstack.features.describe import BlockJob
from linkstack.features.like_works import LikeWorks
from linkstack.recommend.corpus import Corpus
from linkstack.recommend.query import Task
from linkstack.recommend.rerank.two_stage import TwoStageConfig, TwoStageModel
from linkstack.recommend.retrieve.like_works import ByLikeWorks
from linkstack.split.cache import CachedSplit
from linkstack.stackers.interface import Fitted

WEIGHTS = Path(__file__).with_name("built_in.json")  # benchmarks/built_in.py fits them
CONFIG = TwoStageConfig([ByLikeWorks()], 300, {LikeWorks.name: BlockJob(LikeWorks(), [], None)}, {}, {})


@cache
def built_in_weights() -> Fitted:
    """Those that come with linkstack."""
    return Fitted.from_record(load_record(WEIGHTS))


class BuiltInModel:
    """CONFIG on one dataset, with the built-in weights."""

    finds_interests = True

    def __init__(self, data: Path) -> None:
        """`data` holds the dataset. All its files are opened now, so that a later change to them does no harm."""
        graph = CachedSplit.of_files(data).load()
        _ = graph.author_ids, graph.paper_ids, graph.load_vectors(), graph.load_words()
        self._corpus = Corpus(graph, **load_record(data / "data/titles.json"))

    def has(self, task: Task) -> bool:
        """It serves every task."""
        return True

    def corpus(self, task: Task) -> Corpus:
        """The data that lists are made from."""
        return self._corpus

    def model(self, task: Task) -> TwoStageModel:
        """The retriever and the block, on that data."""
        return TwoStageModel(self._corpus.graph, CONFIG, {}, self._corpus.first_versions)

    def stacker(self, task: Task) -> Fitted:
        """What orders the candidates."""
        return built_in_weights()

    def encoder(self, task: Task) -> None:
        """It reads words, and no vectors."""
