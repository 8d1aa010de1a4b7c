"""The topics of a query, each with its share of the list: a library's interests, and the papers that were liked."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from linkstack.bibliography.cleaning import words_of
from linkstack.core.errors import InputError
from linkstack.core.matrices import Sparse, degrees
from linkstack.core.read.text import word_counts
from linkstack.papers.graph import Graph
from linkstack.papers.graph.feedback import Examples, kernel_among
from linkstack.papers.graph.likeness import Few, field_of
from linkstack.papers.graph.queries import Queries
from linkstack.papers.recommend.corpus import Corpus
from linkstack.papers.recommend.query import Query

FEWEST_PAPERS, MOST_PAPERS, MOST_INTERESTS = 3, 400, 6
APART = 0.025  # groups whose papers are less alike than this, on average, are different interests
LOOSE, TIGHT = 0.03, 0.09  # an interest as loose as that gets no share, and one as tight as this its whole one
MOST_ON_TOPIC = 0.9  # the rest of a list is what such a reader cites next
NAMING_WORDS = 3
MOST_LIKED = 0.75
LEAST_FIT, UNKNOWN_WEIGHT = 0.03, 1.0
SMALL_WORDS = {"the", "and", "for", "with", "from", "using", "based", "via", "into", "through", "towards", "how", "its"}


class Topic(NamedTuple):
    """Some papers, of which a part of the list should hold more."""

    name: str
    share: float
    examples: Examples


def marked_in(corpus: Corpus, query: Query) -> tuple[Examples, np.ndarray]:
    """What a query likes, and the papers that it does not. An unknown paper raises an `InputError`."""
    liked, unliked = (pd.unique(corpus.require("paper", ids)) for ids in (query.liked, query.unliked))
    if len(both := np.intersect1d(liked, unliked)):
        raise InputError(f"{corpus.name_of('paper', both[0])} is both liked and not")
    if query.only_similar and not (len(liked) or query.liked_texts):
        raise InputError("give at least one paper or some words that are on the topic")
    return Examples(liked, word_counts(query.liked_texts)), unliked


def topics_of(corpus: Corpus, query: Query, rows: Queries, liked: Examples, with_interests: bool) -> list[Topic]:
    """Its interests if it is a library, and what it likes. The more that is, the larger its share."""
    found = []
    if with_interests and query.task == "readers" and not query.only_similar:
        found = interests(corpus, rows.references.indices, query.texts, word_counts(query.texts))
    if not (count := len(liked.papers) + sum(fits(corpus.graph, text) for text in query.liked_texts)):
        return found
    share = 1 if query.only_similar else MOST_LIKED * count / (count + 2)
    return [*(topic._replace(share=topic.share * (1 - share)) for topic in found), Topic("", share, liked)]


def is_far_off(corpus: Corpus, query: Query, rows: Queries) -> bool:
    """Whether a list could only be filled with what is popular."""
    if query.only_similar:
        return True
    is_known = rows.are_authors or rows.authors.nnz or rows.references.nnz or rows.vectors.any()
    return not (is_known or any(fits(corpus.graph, text) for text in [query.text, *query.texts[:MOST_INTERESTS]]))


def fits(graph: Graph, text: str) -> bool:
    """Whether some paper is on the subject of a text: see `best_fit`."""
    return bool(text) and best_fit(graph, text) >= LEAST_FIT


def best_fit(graph: Graph, text: str) -> float:
    """A text's highest cosine with a paper, where a word that no paper has counts against all of them."""
    field, counts = field_of(graph), word_counts([text])
    known = Few.of_row(field.weighted(counts), 0)
    unknown = (1 + np.log(counts.data[known.values == 0])) * UNKNOWN_WEIGHT * field.word_weights.max()
    length = np.linalg.norm(np.concatenate([known.values, unknown]))
    return float(known.through(field.holders).max() / length) if length else 0


def interests(corpus: Corpus, papers: np.ndarray, texts: Sequence[str], words: Sparse) -> list[Topic]:
    """Those of a library of these `papers`, and of others that are known only by `texts`, with their `words`.

    A career's references make a loose library, which the list of what is cited next serves better.
    """
    size, titled = len(papers) + len(texts), np.array([p for p in papers.tolist() if corpus.title_of(p)], int)
    titled = titled[np.argsort(-np.nan_to_num(corpus.graph.dates[titled]), kind="stable")[:MOST_PAPERS]]
    known = np.flatnonzero(degrees(words))[:MOST_PAPERS]
    titles = [*map(corpus.title_of, titled), *(texts[row].partition(". ")[0] for row in known)]
    if len(titles) < FEWEST_PAPERS:
        return []
    kernel = kernel_among(corpus.graph, Examples(titled, words[known]))
    groups = sorted((group for group in _grouped(kernel) if len(group) >= FEWEST_PAPERS), key=len, reverse=True)
    strengths = [np.interp(_tightness(kernel, group), [LOOSE, TIGHT], [0, 1]) for group in groups]
    kept = [(group, strength) for group, strength in zip(groups, strengths, strict=True) if strength][:MOST_INTERESTS]
    if not kept:
        return []
    covered = sum(len(group) * strength for group, strength in kept) / min(size, 2 * MOST_PAPERS)
    weights = np.array([len(group) ** 0.5 * strength for group, strength in kept])  # so that a small one is seen
    shares = MOST_ON_TOPIC * covered * weights / weights.sum()
    return [
        Topic(
            _named(corpus, [titles[member] for member in group]),
            share,
            Examples(titled[group[group < len(titled)]], words[known[group[group >= len(titled)] - len(titled)]]),
        )
        for (group, _), share in zip(kept, shares.tolist(), strict=True)
    ]


def in_turns(lists: Sequence[Sequence[int]], shares: Sequence[float], k: int) -> list[tuple[int, int]]:
    """Up to `k` distinct entries, each as its list and its place there, by Sainte-Laguë's rule for seats.

    So each start of the result is shared out as fairly as the whole.
    """
    taken, places, seen, found = [0] * len(lists), [0] * len(lists), set[int](), list[tuple[int, int]]()
    while len(found) < k and (left := [n for n, entries in enumerate(lists) if places[n] < len(entries)]):
        turn = max(left, key=lambda n: shares[n] / (taken[n] + 0.5))
        if (entry := lists[turn][places[turn]]) not in seen:
            seen.add(entry)
            found.append((turn, places[turn]))
            taken[turn] += 1
        places[turn] += 1
    return found


def _grouped(kernel: np.ndarray) -> list[np.ndarray]:
    """By average linkage."""
    from scipy.cluster.hierarchy import fcluster, linkage

    top = kernel.max()
    labels = fcluster(linkage(top - kernel[np.triu_indices(len(kernel), 1)], "average"), top - APART, "distance")
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]


def _tightness(kernel: np.ndarray, group: np.ndarray) -> float:
    """The mean likeness of two of its papers, but less for a few, which may be alike by chance."""
    within = kernel[np.ix_(group, group)]
    return float((within.sum() - within.trace()) / (len(group) * (len(group) + 1)))


def _named(corpus: Corpus, titles: list[str]) -> str:
    """The words that these titles have far more often than the collection's do."""
    counts, usual = Counter(word for title in titles for word in dict.fromkeys(words_of(title))), corpus.title_words
    total = max(usual.values(), default=1)
    surprise = {
        word: count * np.log(count / len(titles) * total / (usual[word] + 5))
        for word, count in counts.items()
        if len(word) > 2 and word not in SMALL_WORDS
    }
    named: dict[str, str] = {}  # by stem, so that a plural does not follow its singular
    for word in sorted(surprise, key=lambda word: (counts[word] < 2, -surprise[word])):
        if len(named) < NAMING_WORDS and (counts[word] > 1 or not named):
            named.setdefault(word[:5], word)
    return ", ".join(named.values())
