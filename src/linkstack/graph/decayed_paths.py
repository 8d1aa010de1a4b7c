"""Time-decayed meta-paths: short paths from a query to papers, with each step weighted by its age.

A query starts from a few sets of papers, its seeds, and the same paths lead on from each. Every step is pruned,
so a query costs about the same in a collection of any size.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from linkstack.common.matrices import (
    Sparse,
    degrees,
    inverse,
    row_maxima,
    scaled,
    transposed,
    unit_length,
    unit_rows,
    with_entries,
    without_self,
)
from linkstack.common.settings import WORD_SLOTS
from linkstack.graph.content import filled_vectors
from linkstack.graph.decayed_edges import DecayedEdges, decayed_edges
from linkstack.graph.index import tf_idf
from linkstack.graph.nearest import nearest
from linkstack.graph.paths import hop, strongest
from linkstack.graph.queries import Queries, once_per_queries
from linkstack.graph.relations import Graph, once_per_graph
from linkstack.graph.ridge import ridge_weights
from linkstack.graph.timeline import timeline_of

MOST_SEEDS, SIMILAR_WORKS, SIMILAR_TEXTS, PEOPLE, ENDS = 150, 150, 60, 60, 4000
MOST_WORDS, MOST_POSTINGS = 100, 500  # of a text, and for a word
SEEDS = ("given", "recent", "past", "own", "text")
PATHS = (
    "direct",  # the seeds themselves
    "references",  # what they cite
    "coupled",  # the works that cite them
    "co_cited",  # what the closest and latest of those works cite
    "co_cited_ever",  # the same, with less regard for their age
    "goes_with",  # how often a work that cites a seed cites it too
    "co_cited_closest",  # what the very closest works cite
    "followers",  # the works that cite what is co-cited
    "authors_wrote",  # the works of the seeds' authors
    "peers_cite",  # what those who cite the seeds cited lately
    "peers_wrote",  # and what they wrote
)
DecayedPaths = dict[str, Sparse]  # each has a row for each query, and a column for each paper


class Text(NamedTuple):
    """How a draft's text compares with the papers'."""

    by_words: Sparse
    by_vector: Sparse
    vectors: np.ndarray  # the draft's own, or else the mean of the papers that share most words with it


@once_per_queries
def text_of(graph: Graph, queries: Queries) -> Text:
    """Compare each query's text with the papers. Where it has none, all is zero."""
    nothing = Sparse((len(queries), graph.n_papers), dtype=np.float32)
    by_words = _by_words(graph, queries.words) if queries.words.nnz else nothing
    own = queries.vectors if queries.vectors.shape[1] else _sharpened(by_words, 3, 10) @ graph.vectors
    if not own.any():
        return Text(by_words, nothing, own)
    by_vector = nearest(graph, filled_vectors(graph)[0], unit_rows(own), SIMILAR_TEXTS, None)
    return Text(by_words, _positive(by_vector), unit_rows(own))


@once_per_queries
def seeds_of(graph: Graph, queries: Queries) -> DecayedPaths:
    """What each query cites, what its authors cited lately and ever, what they wrote, and what its text is like."""
    edges, text = decayed_edges(graph), text_of(graph, queries)
    alike = _sharpened(text.by_words, 2, SIMILAR_TEXTS) + _sharpened(text.by_vector, 8, SIMILAR_TEXTS) / 2
    own, recent, past = (
        hop(queries.authors, step, ENDS) for step in (edges.works, edges.recent_links, edges.past_links)
    )
    return dict(zip(SEEDS, [queries.references, recent, past, own, alike], strict=True))


@once_per_queries
def decayed_paths_of(graph: Graph, queries: Queries) -> DecayedPaths:
    """Every path, named SEED_PATH, and those that join several seeds or lead through the authors' team."""
    edges, seeds = decayed_edges(graph), seeds_of(graph, queries)
    paths = {
        f"{name}_{path}": rows for name, seed in seeds.items() for path, rows in _from(graph, queries, seed).items()
    }
    together = hop(seeds["own"], edges.writers, ENDS) + 0.05 * hop(queries.authors, graph.coauthors, ENDS)
    team = strongest(without_self(together, queries.itself), PEOPLE)
    paths |= {"team_cites": hop(team, edges.recent_links, ENDS), "team_wrote": hop(team, edges.works, ENDS)}
    return paths | _of_like_works(edges, paths) | _by_ridge(edges, paths)


@once_per_queries
def topics_of(graph: Graph, queries: Queries) -> dict[str, np.ndarray]:
    """Each query's vectors at length 1: its draft's, and the means of three of its sets of seeds."""
    seeds, vectors = seeds_of(graph, queries), filled_vectors(graph)[0]
    means = {name: unit_rows(seeds[name] @ vectors) for name in ("given", "recent", "own")}
    return {"draft": text_of(graph, queries).vectors, **means}


def joined(paths: DecayedPaths, weights: Mapping[str, float]) -> Sparse:
    """The weighted sum of some paths, after each row of each is scaled to a highest entry of 1."""
    weights = {name: weight for name, weight in weights.items() if paths[name].nnz} or weights
    shares = [sp.diags_array(weight * inverse(row_maxima(paths[name]))) for name, weight in weights.items()]
    return hop(sp.hstack(shares, format="csr"), sp.vstack([paths[name] for name in weights], format="csr"), ENDS)


def _by_words(graph: Graph, counts: Sparse) -> Sparse:
    """For each row of word counts, its cosines with the papers that are most like it."""
    idf, postings = _idf_and_postings(graph)
    return hop(strongest(unit_length(tf_idf(counts, idf)), MOST_WORDS), postings, ENDS // 4)


@once_per_graph
def _idf_and_postings(graph: Graph) -> tuple[np.ndarray, Sparse]:
    """The plain IDF. That of `Index` discounts a word of one paper, and would change the lists of stored models."""
    texts, frequency = np.count_nonzero(degrees(graph.words)), np.bincount(graph.words.indices, minlength=WORD_SLOTS)
    idf = (np.log((1 + texts) / (0.5 + frequency)) * (frequency > 0)).astype(np.float32)
    return idf, strongest(transposed(unit_length(tf_idf(graph.words, idf))), MOST_POSTINGS)


def _from(graph: Graph, queries: Queries, seed: Sparse) -> DecayedPaths:
    if not seed.nnz:
        return dict.fromkeys(PATHS, seed)
    time, edges = timeline_of(graph), decayed_edges(graph)
    telling = strongest(scaled(seed, columns=time.specificity), MOST_SEEDS)
    coupled = hop(telling, edges.citers, ENDS)
    squared = with_entries(coupled, coupled.data**2)
    if (queries.itself < graph.n_authors - 1).any():  # one's own works would crowd out the others
        squared = _positive(squared - squared.multiply(graph.wrote[queries.itself]))
    lately, ever = (strongest(scaled(squared, columns=ages), SIMILAR_WORKS) for ages in (time.fast, time.slow))
    co_cited = hop(lately, edges.references, ENDS)
    authors = without_self(hop(strongest(seed, MOST_SEEDS), edges.writers, PEOPLE), queries.itself)
    peers = _sharpened(without_self(hop(telling, edges.readers, PEOPLE), queries.itself), 2, PEOPLE)
    found = [
        seed,
        hop(strongest(seed, MOST_SEEDS), edges.references, ENDS),
        coupled,
        co_cited,
        hop(ever, edges.references, ENDS),
        hop(hop(strongest(seed, MOST_SEEDS), edges.citer_shares, 2 * SIMILAR_WORKS), edges.cites, ENDS),
        hop(_sharpened(ever, 2, 20), edges.cites, ENDS),
        hop(strongest(scaled(co_cited, columns=time.specificity), PEOPLE), edges.citers, ENDS),
        hop(authors, edges.works, ENDS),
        hop(peers, edges.recent_links, ENDS),
        hop(peers, edges.works, ENDS),
    ]
    return dict(zip(PATHS, found, strict=True))


def _of_like_works(edges: DecayedEdges, paths: DecayedPaths) -> DecayedPaths:
    """What the works cite that are like a draft in several ways. People reuse their own lists, and their team's."""
    alike = joined(paths, {"given_coupled": 1, "text_direct": 0.5})
    overall = joined(paths, {"given_coupled": 1, "text_direct": 0.6, "given_followers": 0.5, "recent_coupled": 0.3})
    closest = _sharpened(scaled(overall, columns=np.sqrt(edges.time.slow)), 4, SIMILAR_WORKS)
    return {
        "own_alike_cite": hop(alike.multiply(paths["own_direct"]).power(2), edges.cites, ENDS),
        "team_alike_cite": hop(alike.multiply(paths["team_wrote"].sign()).power(2), edges.cites, ENDS),
        "all_alike_cite": hop(closest, edges.references, ENDS),
    }


def _by_ridge(edges: DecayedEdges, paths: DecayedPaths) -> DecayedPaths:
    """Co-citation in which a work may also count against its references. A hop takes no negative weight, so two do."""
    found, time = {}, edges.time
    for seed in ("given", "recent"):
        near = strongest(scaled(paths[f"{seed}_coupled"], columns=time.slow), SIMILAR_WORKS)
        weights = ridge_weights(scaled(near, columns=1 / time.slow), edges.references, time.specificity)
        for side, sign in (("for", 1), ("against", -1)):
            found[f"{seed}_ridge_{side}"] = hop(_positive(sign * weights), edges.references, ENDS)
    return found


def _sharpened(rows: Sparse, power: int, keep: int) -> Sparse:
    """Each row's `keep` highest entries, as shares of the highest, to a power."""
    best = strongest(rows, keep)
    best = scaled(best, rows=inverse(row_maxima(best)))
    return with_entries(best, best.data**power)


def _positive(rows: Sparse) -> Sparse:
    positive = with_entries(rows, rows.data.clip(min=0))
    positive.eliminate_zeros()
    return positive
