"""The compiled loops, and the arithmetic that was rewritten for speed, against SciPy and NumPy."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from scipy.special import logit
from scipy.stats import percentileofscore

from linkstack.common.components.fitting import Fitting
from linkstack.common.nn.adam import AdamW
from linkstack.common.nn.scaling import Scaler
from linkstack.graph.kernels import multiply_add, renumbered
from linkstack.graph.paths import FEW_STEPS, SAMPLE_EVERY, hop
from linkstack.graph.ranks import unit_rank
from linkstack.stackers.neural import NeuralSettings
from linkstack.stackers.neural.model import Neural


@pytest.mark.parametrize("dim", [1, 7, 8, 31, 32, 64, 107, 171])
def test_a_sparse_product_of_any_width_equals_scipys(dim):
    rng = np.random.default_rng(dim)
    matrix = sp.random_array((40, 60), density=0.03, rng=rng, format="csr", dtype=np.float32)
    source, own, factors = (rng.standard_normal(shape, np.float32) for shape in ((60, dim), (40, dim), 40))
    expected = 3 * (matrix @ source) + factors[:, None] * own
    assert not matrix.sum(axis=1).all()
    np.testing.assert_allclose(multiply_add(matrix, source, 3, own, factors, own), expected, atol=1e-5)


@pytest.mark.parametrize("misleading_sample", [False, True])
@pytest.mark.parametrize("keep", [1, 500, None])
def test_a_hop_that_reaches_most_nodes_keeps_the_highest(keep, misleading_sample):
    rows = sp.random_array((6, 80), density=0.8, rng=0, format="csr")
    edges = sp.random_array((80, 9000), density=0.05, rng=1).toarray()
    edges[:, ::SAMPLE_EVERY] *= 100 if misleading_sample else 1
    assert (rows.sign() @ np.count_nonzero(edges, axis=1)).min() > FEW_STEPS
    exact, found = rows @ edges, hop(rows, sp.csr_array(edges), keep).toarray()
    np.testing.assert_allclose(found, exact * (found > 0), rtol=1e-5)
    for full, kept in zip(exact, found > 0, strict=True):
        assert kept.sum() == (keep or np.count_nonzero(full))
        assert full[~kept].max() <= 1.07 * full[kept].min()


def test_ranks_count_ties_half_and_reach_both_ends():
    others, scores = np.random.default_rng(0).integers(0, 9, 50), np.arange(-1, 10, 0.5)
    np.testing.assert_allclose(unit_rank(scores, others), percentileofscore(others, scores, "mean") / 100, rtol=1e-6)


def test_the_scaler_squashes_by_arcsinh():
    values = np.float32([[0, 1e-4, -0.3, 2, -1e6, 1e18]])
    np.testing.assert_allclose(Scaler(unit=np.float32([2])).apply(values), np.arcsinh(values / 2), 1e-6, 2e-7)


def test_adamw_takes_the_steps_of_torchs_class():
    ours, theirs = (torch.nn.Parameter(torch.arange(4.0)) for _ in range(2))
    unused = torch.nn.Parameter(torch.ones(1))
    optimiser, peer = AdamW([ours, unused], 0.1), torch.optim.AdamW([theirs], 0.05, weight_decay=0.1)
    for _ in range(5):
        (ours.sin().sum() + theirs.sin().sum()).backward()
        optimiser.step(0.05)
        peer.step()
        peer.zero_grad()
    torch.testing.assert_close(ours, theirs)
    assert unused.item() == 1


def test_further_networks_are_asked_only_where_the_first_is_unsure():
    rng = np.random.default_rng(0)
    table = rng.standard_normal((600, 2), np.float32)
    settings, fitting = NeuralSettings(final_networks=3, epochs=2), Fitting(columns=["a", "b"])
    model = Neural.fit(table, table[:, 0] > 0, settings, fitting)
    first, everyone = replace(model, networks=model.networks[:1]).predict(table), model.predict(table)
    unsure = np.abs(logit(first)) < 2
    found = replace(model, settings=settings.model_copy(update={"sure": 2})).predict(table)
    assert 0 < unsure.mean() < 1
    np.testing.assert_allclose(found, np.where(unsure, everyone, first), atol=1e-6)


def test_kernels_give_the_same_bytes_when_freshly_compiled_as_from_the_cache(tmp_path):
    code = """
import os
import subprocess
import sys

import numpy as np, scipy.sparse as sp, xxhash
from linkstack.graph.kernels import multiply, row_dots
rng = np.random.default_rng(0)
vectors, (left, right) = rng.standard_normal((500, 107), np.float32), rng.integers(500, size=(2, 5000), dtype=np.int32)
matrix = sp.random_array((500, 500), density=0.1, format="csr", dtype=np.float32, rng=rng)
print(*map(xxhash.xxh64_hexdigest, (row_dots(vectors, left, vectors, right), multiply(matrix, vectors))))
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    fresh, cached = (subprocess.check_output([sys.executable, "-c", code], env=environment) for _ in range(2))
    assert fresh == cached and len(list(tmp_path.rglob("*.nbc"))) >= 2


def test_renumbering_keeps_every_edge_and_the_authors_first_and_brings_neighbours_together():
    places = np.random.default_rng(0).permutation(150)  # on a path, which 50 nodes with no edge are not part of
    path = sp.csr_array((np.arange(1, 150, dtype=np.float32), (places[1:], places[:-1])), shape=(200, 200))
    edges, numbers = renumbered(given := path + path.T, 20)
    np.testing.assert_array_equal(edges.toarray()[np.ix_(numbers, numbers)], given.toarray())
    assert sorted(numbers[:20]) == list(range(20)) and np.median(abs(np.diff(numbers[places]))) <= 2
    assert all((np.diff(row) > 0).all() for row in np.split(edges.indices, edges.indptr[1:]))
