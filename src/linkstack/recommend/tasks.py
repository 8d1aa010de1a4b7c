"""The three kinds of list: for a known author, a new reader and a draft. Each has a reranker of its own."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from linkstack.common.matrices import degrees
from linkstack.common.seeds import named_rng
from linkstack.graph import Graph
from linkstack.recommend.rerank import labelled
from linkstack.recommend.rerank.labelled import LabelledQueries
from linkstack.split.cache import CachedSplit


class HeldOut(NamedTuple):
    """One split, with its held-out links as queries. `files` are the inputs of a rule that learns or measures on it."""

    split: CachedSplit
    graph: Graph
    files: Mapping[str, Any]

    def to_learn_from(
        self, task: str, most: int | None, own_vectors: bool, rng: np.random.Generator
    ) -> LabelledQueries:
        """Up to `most` queries of one kind. `own_vectors` says whether a draft's text can be given a vector."""
        if task == "drafts" and len((works := self.works(own_vectors)).owners):
            return labelled.unfinished(works.repeated(most, rng), rng)
        if task == "authors":
            return self.authors().at_most(most, rng)
        disguised = labelled.as_libraries if task == "readers" else labelled.readers_as_drafts
        return disguised(self.graph, self.authors().repeated(most, rng), rng)

    def to_measure_on(self, most: int | None, seed: int) -> LabelledQueries:
        """Up to `most` of the authors whose answers the measured reranker never sees."""
        examples = self.authors()
        return examples.only(np.flatnonzero(self.checked(examples, seed, first=True))).at_most(
            most, named_rng(seed, "checked")
        )

    def draft_forms(
        self, most: int | None, own_vectors: bool, seed: int, rng: np.random.Generator
    ) -> dict[str, LabelledQueries]:
        """The checked works as drafts that give all that they can, and as drafts that give one thing alone."""
        works = self.works(own_vectors)
        works = works.only(np.flatnonzero(self.checked(works, seed, first=True))).at_most(most, rng)
        every = np.ones(len(works.owners), bool)
        half = labelled.with_references(works, np.ceil(degrees(works.answers) / 2), rng)
        text = labelled.without_parts(works, ~every, every)
        return {
            "half of the references, text and authors": half,
            "half of the references alone": labelled.without_parts(half, every, every),
            "three references alone": labelled.without_parts(
                labelled.with_references(works, 3 * every, rng), every, every
            ),
            "text alone": text.only(np.flatnonzero(degrees(text.queries.words))),
        }

    def checked(self, examples: LabelledQueries, seed: int, first: bool) -> np.ndarray:
        """Which queries the measured reranker must not learn from: all of the last period, or a random quarter.

        With one kind of node it is all of the first holdout, since a link would else be learned from its other end.
        """
        is_whole = self.split.holds_out == "future" or self.graph.has_one_kind
        return np.full(len(examples.owners), first) if is_whole else labelled.is_checked(examples.owners, seed)

    def authors(self) -> LabelledQueries:
        """The authors who have a held-out link that a list could hold."""
        links = self.split.stored(self.files["held_out"]).values
        if self.split.record.get("cold", "none") != "none":
            links = _fewer_where_cold(self.graph, links, self.split.record["share"])
        return labelled.of_authors(self.graph, links, self.split.numbers("author"))

    def works(self, own_vectors: bool) -> LabelledQueries:
        """The held-out works as drafts. Their text, authors and references come from the whole dataset."""
        works, whole = self.split.stored(self.files["works"]).values, CachedSplit.open(self.files["whole"][0])
        numbers = self.split.numbers("author"), self.split.numbers("paper")
        return labelled.of_works(self.graph, whole.load(), works, numbers, own_vectors)


def _fewer_where_cold(graph: Graph, links: np.ndarray, share: float) -> np.ndarray:
    """A cold paper lost all its links, and any other only a `share`, so lists would learn to fill up with cold ones.

    Enough stay to make up for the papers that never had a link, which are never an answer. A cold author's list is
    ordered by the retrievers' votes, so their links go.
    """
    is_cold = graph.cold_ends(links)
    all_cold = np.count_nonzero(graph.is_cold(1) & graph.is_described[1])
    kept = share * max(all_cold / max(len(np.unique(links[is_cold[:, 1], 1])), 1), 1)
    return links[~is_cold[:, 0] & (~is_cold[:, 1] | (named_rng("cold answers").random(len(links)) < kept))]
