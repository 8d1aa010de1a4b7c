from functools import partial

import numpy as np
import pytest
import torch
from torch_geometric.nn import LightGCN as Pyg

from helpers import by_row, dense, make_graph, split_world
from linkstack.common.errors import InputError
from linkstack.common.metrics import auc, best_f1
from linkstack.common.nn.devices import choose_device
from linkstack.embeddings.lightgcn import PUBLISHED, Contrastive, TrainingSettings, softmax
from linkstack.embeddings.lightgcn.layers import HiddenLinks, layer_of
from linkstack.embeddings.lightgcn.model import COSINE_SCALE, LightGCN, describe_papers
from linkstack.embeddings.lightgcn.negatives import NONE_FOUND, NegativeSampler
from linkstack.embeddings.lightgcn.propagation import TorchPropagation
from linkstack.embeddings.lightgcn.relations import layer_matrix
from linkstack.embeddings.lightgcn.training import train
from linkstack.graph.similarity import pair_dots
from linkstack.scoring.early_stopping import dot_product_figure

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_cuda)]


def dense_layer(graph):
    r, s, c = dense(graph)
    authors, papers = np.hstack([by_row(s), by_row(r)]), np.hstack([by_row(r.T), by_row(np.sign(c + c.T))])
    return by_row(np.vstack([authors, papers]))


def dense_loss(graph, settings, parameters, authors, papers, negatives):
    layer = torch.from_numpy(dense_layer(graph))
    inputs = parameters["free"]
    if "projection" in parameters:
        inputs = torch.cat([inputs, torch.from_numpy(describe_papers(graph)).double() @ parameters["projection"]])
    weights = parameters["layer_logits"].softmax(0)
    out = sum(weights[k] * torch.linalg.matrix_power(layer, k) @ inputs for k in range(settings.layers + 1))

    def score(author, paper):
        a, p = out[author], out[graph.n_authors + paper]
        return a @ p if settings.decoder == "dot" else COSINE_SCALE * a @ p / a.norm() / p.norm()

    terms, squares = [], []
    for author, paper, others in zip(authors, papers, negatives.T, strict=True):
        squares += [
            out[author] @ out[author] + out[graph.n_authors + p].square().sum() for p in (paper, *others.clip(0))
        ]
        for other in others[others != NONE_FOUND]:
            good, bad = score(author, paper), score(author, other)
            terms.append(
                {
                    "bpr": -torch.sigmoid(good - bad).log(),
                    "hinge": (1 - good + bad).clamp(min=0),
                    "bce": -(torch.sigmoid(good).log() + (1 - torch.sigmoid(bad)).log()) / 2,
                }[settings.loss]
            )
    return sum(terms) / len(terms) + settings.l2 * sum(squares) / len(squares)


def test_a_layer_is_the_mean_over_neighbours_then_over_relations(small):
    data = small.hetero_data()
    assert len(data.edge_types) == 4
    np.testing.assert_allclose(layer_matrix(data).toarray(), dense_layer(small), atol=1e-6)


def test_papers_start_from_their_vector_and_three_log_degrees(small):
    r, _, c = dense(small)
    counts = np.log1p([r.sum(axis=0), c.sum(axis=1), c.sum(axis=0)]).T
    np.testing.assert_allclose(describe_papers(small), np.hstack([small.vectors, counts / counts.max(0)]), atol=1e-6)


@pytest.mark.parametrize("backend", ["compiled", "torch", pytest.param("cuda", marks=needs_cuda)])
@pytest.mark.parametrize("loss", ["bpr", "hinge", "bce"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"layer_weights": "learnw", "layers": 3},
        {"decoder": "cosine", "paper_input": "free", "layers": 1},
        {"layers": 0, "paper_input": "free"},
    ],
)
def test_loss_and_gradients_match_a_dense_calculation(small, backend, loss, options):
    settings = TrainingSettings(loss=loss, l2=0.05, **options)
    layer, device = layer_matrix(small.hetero_data()), choose_device("cuda" if backend == "cuda" else "cpu")
    model = LightGCN(small, layer, settings, 7, 0, device)
    if backend == "torch":
        model.propagation = TorchPropagation(layer, device)
    if settings.layer_weights == "learnw":
        model.layer_logits.data += torch.tensor([0.3, -0.5, 0.1, 0.8], device=device)
    authors, papers = small.history.nonzero()
    negatives = np.random.default_rng(1).integers(NONE_FOUND, 20, size=(2, len(authors)), dtype=np.int32)

    copies = {name: value.detach().cpu().double().requires_grad_() for name, value in model.named_parameters()}
    expected = dense_loss(small, settings, copies, authors, papers, negatives)
    expected.backward()
    for _ in range(2):  # the second pass reuses the buffers
        model.zero_grad()
        actual = model.loss(authors, papers, negatives)
        actual.backward()
        assert actual.item() == pytest.approx(expected.item(), rel=1e-5)
        for name, value in model.named_parameters():
            if value.requires_grad:
                np.testing.assert_allclose(value.grad.cpu(), copies[name].grad, rtol=1e-3, atol=2e-6, err_msg=name)


@pytest.mark.parametrize("backend", ["compiled", "torch", pytest.param("cuda", marks=needs_cuda)])
def test_the_softmax_and_its_gradient_match_a_dense_calculation_with_the_batch_masked(small, backend, monkeypatch):
    monkeypatch.setattr(softmax, "GROUP", 3)
    settings = Contrastive({"temperature": 0.2}).settings
    layer, device = layer_of(small, "symmetric"), choose_device("cuda" if backend == "cuda" else "cpu")
    model = LightGCN(small, layer, settings, 7, 0, device)
    if backend == "torch":
        model.propagation = TorchPropagation(layer, device)
    batch = np.arange(0, small.history.nnz, 4)
    authors, papers = (nodes[batch] for nodes in small.history.nonzero())
    negatives = softmax.draw_shared_negatives(len(set(authors)), 20, 8, np.random.default_rng(0))
    model.propagation.reweigh(HiddenLinks(small, layer).without(batch))
    actual = model.loss(authors, papers, negatives)
    actual.backward()

    edges, first = small.weighted.toarray().astype(float), small.n_authors
    scale = np.maximum(edges.sum(axis=1), 1e-9) ** -0.5
    for block in (edges[:first, first:], edges[first:, :first].T):
        block[authors, papers] = 0
        block /= 1 - len(batch) / small.history.nnz
    step, free = torch.from_numpy(edges * np.outer(scale, scale)), model.free.detach().cpu().double().requires_grad_()
    out = torch.nn.functional.normalize(sum(torch.linalg.matrix_power(step, k) @ free for k in range(4)))
    scores, groups = out[authors] @ out[first:].T / 0.2, np.unique(authors, return_inverse=True)[1] // 3
    losses = [row[negatives[group]].logsumexp(0) - row[p] for row, group, p in zip(scores, groups, papers, strict=True)]
    expected = sum(losses) / len(losses)
    expected.backward()
    assert actual.item() == pytest.approx(expected.item(), rel=1e-5)
    np.testing.assert_allclose(model.free.grad.cpu(), free.grad, rtol=1e-3, atol=1e-5)


def test_the_published_loss_and_its_gradient_are_pygs(small):
    graph = make_graph(12, 20, np.unique(small.link_rows, axis=0))
    settings = TrainingSettings(**PUBLISHED, layers=3, l2=0.3)
    model, peer = LightGCN(graph, layer_of(graph, "symmetric"), settings, 7, 0, torch.device("cpu")), Pyg(34, 7, 3)
    peer.embedding.weight.data = model.free.detach().clone()
    authors, papers = graph.history.nonzero()
    negatives = np.random.default_rng(1).integers(20, size=(1, len(authors)), dtype=np.int32)
    (actual := model.loss(authors, papers, negatives)).backward()

    edges = torch.from_numpy(np.array(graph.mixed.nonzero(), np.int64))
    triples = torch.from_numpy(np.array([authors, papers + 13, negatives[0] + 13], np.int64))
    good, bad = (peer(edges, triples[[0, side]]) for side in (1, 2))
    expected = peer.recommendation_loss(good, bad, triples.ravel(), lambda_reg=0.3 / 2)  # the paper's code halves it
    expected.backward()
    assert actual.item() == pytest.approx(expected.item(), rel=1e-5)
    np.testing.assert_allclose(model.free.grad, peer.embedding.weight.grad, rtol=1e-3, atol=1e-6)


def test_on_links_alone_the_symmetric_layers_are_pygs_lightgcn(small):
    graph = make_graph(12, 20, np.unique(small.link_rows, axis=0))
    settings = TrainingSettings(layers=3, normalisation="symmetric")
    model, peer = LightGCN(graph, layer_of(graph, "symmetric"), settings, 7, 0, torch.device("cpu")), Pyg(34, 7, 3)
    peer.embedding.weight.data = model.free.detach()
    expected = peer.get_embedding(torch.from_numpy(np.array(graph.mixed.nonzero(), np.int64)))
    np.testing.assert_allclose(model.embedding(), expected.detach(), atol=1e-6)


def run(graph, split, device="cpu", seed=1, **options):
    settings = TrainingSettings(**{"epochs": 12, "learning_rate": 0.03, "l2": 0.003} | options)
    judge = partial(dot_product_figure, graph, split.val_pairs, split.val_labels)
    return train(graph, settings, dim=32, seed=seed, device=choose_device(device), judge=judge)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"loss": "hinge", "layer_weights": "learnw"},
        {"loss": "bce", "decoder": "cosine"},
        {"loss": "softmax", "decoder": "cosine", "normalisation": "symmetric", "length_power": 0.25, "decay": True},
        {"masked": True},
        PUBLISHED,
        {"layers": 0, "paper_input": "free"},
    ],
)
def test_training_finds_the_planted_links(world, device, options):
    graph, split = split_world(world)
    best, other = (pair_dots(graph, checkpoint, split.val_pairs) for checkpoint in run(graph, split, device, **options))
    untrained = pair_dots(
        graph, run(graph, split, device, **options, epochs=2, learning_rate=1e-9).best, split.val_pairs
    )
    assert auc(split.val_labels, best) > max(0.85, auc(split.val_labels, untrained) + 0.03)
    assert best_f1(split.val_labels, best).f1 >= best_f1(split.val_labels, other).f1
    assert not np.array_equal(best, other)


@pytest.mark.parametrize("device", DEVICES)
def test_the_same_seed_gives_the_same_bytes(world, device):
    graph, split = split_world(world)
    first, again, another = (run(graph, split, device, seed, epochs=3).best.tobytes() for seed in (1, 1, 2))
    assert first == again != another


def test_divergence_is_reported(world):
    with pytest.raises(InputError, match="learning_rate"):
        run(*split_world(world), learning_rate=1e30)


def draw(graph, author, count=20_000, shares=(0.25, 0.25)):
    return NegativeSampler(graph, *shares).draw(np.full(count, author, np.int32), np.random.default_rng(0))


def test_negatives_are_half_uniform_a_quarter_popular_and_a_quarter_from_coauthors():
    # Papers 0 to 299 are popular, the co-author cites 890 to 899, and the author cites 899 alone.
    crowd = [(author, paper) for author in (2, 3, 4) for paper in range(301)]
    graph = make_graph(5, 1000, [(0, 899), *((1, paper) for paper in range(890, 900)), *crowd], [(0, 1)])
    expected = np.full(1000, 0.5 / 999)
    expected[:301] += 0.25 / 301
    expected[890:899] += 0.25 / 9
    expected[899] = 0
    shares = np.bincount(draw(graph, 0, 200_000), minlength=1000) / 200_000
    groups = [0, 301, 890, 899, 900]
    np.testing.assert_allclose(np.add.reduceat(shares, groups), np.add.reduceat(expected, groups), atol=0.004)


def test_negatives_are_real_papers_and_every_non_link_can_be_one(small):
    """So a held-out link is not revealed by never being drawn."""
    r = dense(small)[0]
    for author in range(12):
        assert set(draw(small, author, 2000)) - {NONE_FOUND} == set(np.flatnonzero(r[author, :20] == 0))


def test_the_sampler_ends_on_a_complete_graph():
    graph = make_graph(3, 4, [(author, paper) for author in range(3) for paper in range(4)], [(0, 1)])
    assert set(draw(graph, 0)) == {NONE_FOUND}
    judge = partial(dot_product_figure, graph, np.array([[0, 0], [1, 1]], np.int32), np.array([0, 1]))
    trained = train(graph, TrainingSettings(epochs=2), dim=4, seed=0, device=torch.device("cpu"), judge=judge)
    assert np.isfinite(trained.best).all()
