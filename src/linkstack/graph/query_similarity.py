"""How similar each paper is to a query: a search by references and words, then pseudo-relevance feedback.

The feedback takes the best matches for relevant, and searches again by their words, references and authors.
"""

from typing import NamedTuple

import numpy as np

from linkstack.common.sparse_vectors import SparseVector, as_shares
from linkstack.graph.index import Index, index_of
from linkstack.graph.queries import Queries
from linkstack.graph.relations import Graph
from linkstack.graph.timeline import faded

KINDS = (
    "references",  # the cosine with the query's references
    "lately",  # with those that it cited lately
    "words",  # with its words
    "topic",  # with the words of the best matches
    "echo",  # with the references of the best matches
    "people",  # whether the paper is by the query's authors, or by those of the best matches
    "overall",  # all but the last together
)
OWN_WORKS, BEST_MATCHES, MOST_GIVEN, MOST_PEOPLE = 25, 25, 100, 80


class Profile(NamedTuple):
    """What one query gives, and what follows from that."""

    given: SparseVector  # papers: its references, or what its known author cites and wrote
    authors: SparseVector
    words: SparseVector  # TF-IDF
    own_works: SparseVector  # papers that its reader seems to have written, the latest weighing most
    cited_lately: SparseVector  # papers: the given ones by their age, and what those works cite


def profile_of(graph: Graph, queries: Queries, row: int) -> Profile:
    """The profile of one row of `queries`."""
    papers = graph.own_papers[queries.author[[row]]].sign() if queries.are_authors else queries.references[[row]]
    index, given = index_of(graph), SparseVector.of_row(papers, 0)
    authors = SparseVector.of_row(queries.authors, row)
    words = SparseVector.of_row(index.tf_idf(queries.words[[row]]), 0)

    # A work of which the query has nearly every reference is most likely the reader's own.
    covered = given.dot(graph.cited_by) / (index.lengths + 3)
    written = covered**4 + authors.dot(graph.wrote).clip(max=1)
    own_works = SparseVector.of_dense(written * index.time.fast**0.5).sharpened(1, OWN_WORKS)

    cited = own_works.dot(graph.cites)
    lately = cited if len(authors.indices) else np.zeros_like(cited)  # a work that is only a guess adds no paper
    lately[given.indices] = cited[given.indices] + faded(index.time.ages[given.indices], 3) / 2
    return Profile(given, authors, words, own_works, SparseVector.of_dense(lately))


def similarities(index: Index, profile: Profile) -> dict[str, np.ndarray]:
    """For each of KINDS, an array with a value from 0 for every paper."""
    references, lately = index.by_references(profile.given), index.by_references(profile.cited_lately)
    words = index.by_words(profile.words)
    direct = as_shares(references) + as_shares(words) + as_shares(lately) / 2

    best = SparseVector.of_dense(direct * index.is_work if index.is_work.any() else direct).sharpened(2, BEST_MATCHES)
    topic = index.by_words(_feedback_words(index, profile.given, best))
    echo = index.by_references(best.sparse_dot(index.references).times(1 / index.reference_idf))
    people = _feedback_authors(index, profile, best).dot(index.graph.wrote) ** 0.5
    overall = direct + (as_shares(topic) + as_shares(echo)) / 2
    return dict(zip(KINDS, (references, lately, words, topic, echo, people, overall), strict=True))


def _feedback_words(index: Index, given: SparseVector, best: SparseVector) -> SparseVector:
    """The words of the best matches and of the newer given papers, of which a mere reference counts a third."""
    weights = given.values * index.time.slow[given.indices] * (1 + 2 * index.is_work[given.indices]) / 3
    newer = SparseVector(given.indices, weights).top(MOST_GIVEN)
    both = SparseVector(np.append(best.indices, newer.indices), np.append(best.values, newer.values))
    return both.sparse_dot(index.words)


def _feedback_authors(index: Index, profile: Profile, best: SparseVector) -> SparseVector:
    """The query's authors, those of its own works, and those of the best matches."""
    people = as_shares(profile.own_works.dot(index.writers)) + as_shares(best.dot(index.writers)) / 3
    people[profile.authors.indices] += 1
    return SparseVector.of_dense(people).top(MOST_PEOPLE)
