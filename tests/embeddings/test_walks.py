from collections import Counter

import numpy as np
import pytest

from helpers import dense, make_graph, split_world
from linkstack.common.metrics import auc
from linkstack.embeddings.walks import WalkSettings
from linkstack.embeddings.walks.skipgram import embed, random_walks
from linkstack.graph.similarity import decode


@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.25, 4), (4, 0.25), (0.5, 1), (1, 2)])
def test_step_frequencies_follow_p_and_q(p, q):
    graph = make_graph(2, 5, [(0, 0), (0, 1), (0, 2), (1, 2), (1, 3)], [(0, 1)], [(0, 1), (1, 2), (3, 4)])
    r, s, c = dense(graph)
    edges = np.block([[s, r], [r.T, c + c.T]]) > 0
    starts = np.tile(np.flatnonzero(edges.any(axis=1)), 4000)
    walks = random_walks(graph.mixed, starts, WalkSettings(p=p, q=q, length=30), np.random.default_rng(0))
    steps = Counter(zip(walks[:, :-2].ravel(), walks[:, 1:-1].ravel(), walks[:, 2:].ravel(), strict=True))

    for previous, node in np.argwhere(edges):
        weights = np.where(edges[previous], 1, 1 / q) * edges[node]
        weights[previous] = 1 / p
        seen = np.array([steps[previous, node, after] for after in range(len(edges))])
        np.testing.assert_allclose(seen / seen.sum(), weights / weights.sum(), atol=0.02)
        assert not seen[weights == 0].any()


def test_walk_embeddings_find_planted_links_and_repeat_exactly(world):
    graph, split = split_world(world)
    first, again = (embed(graph.mixed, WalkSettings(q=0.5, dim=16), np.random.default_rng(0)) for _ in range(2))
    assert first.tobytes() == again.tobytes()
    assert auc(split.val_labels, decode(graph, first, split.val_pairs).cosine) > 0.85
    np.testing.assert_array_equal(first.any(axis=1), graph.mixed.sum(axis=1) > 0)
