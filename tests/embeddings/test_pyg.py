"""The base for networks of PyTorch Geometric, through the example that ships with it."""

import pytest
import torch

from helpers import split_world
from linkstack import components
from linkstack.common.components.component import find
from linkstack.common.metrics import auc
from linkstack.graph.similarity import pair_dots
from linkstack.testing import check_component
from workflow import ROOT


@pytest.fixture(scope="module")
def graphsage():
    return find("sage.GraphSage", [ROOT / "examples/graphsage"])[0]


def test_it_keeps_the_contract(graphsage):
    check_component(graphsage({"epochs": 2}))


@pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]
)
def test_it_finds_the_planted_links(graphsage, world, device):
    graph, split = split_world(world)
    untrained, trained = (
        auc(
            split.val_labels,
            pair_dots(graph, graphsage(each).fit(graph, components.Fitting(0, device)), split.val_pairs),
        )
        for each in ({"epochs": 1, "learning_rate": 1e-9}, {"epochs": 10})
    )
    assert trained > max(0.9, untrained + 0.1)


def test_each_link_is_hidden_from_the_network_in_its_own_batch_and_in_both_directions(small):
    seen = []

    class Spy(torch.nn.Module):
        def forward(self, x_dict, edge_index_dict):
            there, back = edge_index_dict["author", "links", "paper"], edge_index_dict["paper", "rev_links", "author"]
            assert there.tolist() == back.flip(0).tolist()
            seen.append(set(map(tuple, there.T.tolist())))
            return x_dict

    model = components.PyGEmbedding({"epochs": 1, "batches": 3})
    model.network = lambda data: Spy()
    model.fit(small, components.Fitting())
    everything, *batches, last = seen
    assert everything == last == set(zip(*small.history.nonzero(), strict=True))
    assert sorted(link for batch in batches for link in everything - batch) == sorted(everything)
