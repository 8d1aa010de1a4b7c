"""Papers for an author to be trained away from. The sampler knows the training graph and nothing else."""

import numba
import numpy as np

from linkstack.common.matrices import degrees
from linkstack.graph import Graph

POPULAR_PERCENTILE = 70
TRIES = 8
NONE_FOUND = -1


class NegativeSampler:
    """Draws papers that an author does not link to: a share of popular ones, a share of co-authors', the rest any."""

    def __init__(self, graph: Graph, popular_share: float, coauthor_share: float) -> None:
        self.graph = graph
        self.shares = (float(popular_share), float(coauthor_share))
        popularity = degrees(graph.readers)[:-1]
        self.popular = np.flatnonzero(popularity >= np.percentile(popularity, POPULAR_PERCENTILE))

    def draw(self, authors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """For each author a paper that they do not link to, or NONE_FOUND after a bounded number of tries."""
        history, coauthors = self.graph.history, self.graph.coauthors
        relations = (history.indptr, history.indices, coauthors.indptr, coauthors.indices)
        return _draw(authors, *relations, self.popular, self.graph.n_papers - 1, *self.shares, rng)


@numba.njit(cache=True)
def _draw(
    authors: np.ndarray,
    history_starts: np.ndarray,
    history: np.ndarray,
    coauthor_starts: np.ndarray,
    coauthors: np.ndarray,
    popular: np.ndarray,
    n_papers: int,
    popular_share: float,
    coauthor_share: float,
    rng: np.random.Generator,
) -> np.ndarray:
    drawn = np.full(len(authors), NONE_FOUND, np.int32)
    for row, author in enumerate(authors):
        own = history[history_starts[author] : history_starts[author + 1]]
        team = coauthors[coauthor_starts[author] : coauthor_starts[author + 1]]
        kind = rng.random()
        for attempt in range(2 * TRIES):
            # A harder kind of negative that keeps failing gives way to a uniform one.
            if attempt < TRIES and kind < popular_share:
                paper = popular[int(rng.random() * len(popular))]
            elif attempt < TRIES and kind < popular_share + coauthor_share and len(team):
                coauthor = team[int(rng.random() * len(team))]
                theirs = history[history_starts[coauthor] : history_starts[coauthor + 1]]
                if not len(theirs):
                    continue
                paper = theirs[int(rng.random() * len(theirs))]
            else:
                paper = int(rng.random() * n_papers)
            place = np.searchsorted(own, paper)
            if place == len(own) or own[place] != paper:
                drawn[row] = paper
                break
    return drawn
