"""Train one LightGCN, or one matrix factorisation."""

import logging
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch

from linkstack.common.errors import InputError
from linkstack.common.nn.adam import AdamW
from linkstack.common.progress import progress
from linkstack.common.seeds import named_rng
from linkstack.embeddings.lightgcn import TrainingSettings
from linkstack.embeddings.lightgcn.layers import HiddenLinks, layer_of
from linkstack.embeddings.lightgcn.model import LightGCN
from linkstack.embeddings.lightgcn.negatives import NegativeSampler
from linkstack.embeddings.lightgcn.softmax import draw_shared_negatives
from linkstack.graph import Graph

log = logging.getLogger(__name__)


class Checkpoints(NamedTuple):
    """The embeddings from two epochs of one training, each with one row per node."""

    best: np.ndarray  # the epoch that is kept
    other: np.ndarray  # the last epoch, or the middle one if the last is kept


def step(model: LightGCN, optimiser: AdamW, learning_rate: float, *batch: np.ndarray) -> float:
    """Take one optimiser step on a batch, given as `LightGCN.loss` takes it, and return the loss before it."""
    loss = model.loss(*batch)
    loss.backward()
    optimiser.step(learning_rate)
    return loss.item()


def train(
    graph: Graph,
    settings: TrainingSettings,
    *,
    dim: int,
    seed: int,
    device: torch.device,
    judge: Callable[[np.ndarray], float] | None,
) -> Checkpoints:
    """Train one model on the graph. It keeps the epoch that `judge` scores highest, or else the last."""
    log.debug("training on %s", device)
    rng = named_rng(seed, dim, "batches")
    layer = layer_of(graph, settings.normalisation if settings.layers else "symmetric")  # the cheaper, if none is used
    model = LightGCN(graph, layer, settings, dim, seed, device)
    optimiser, rate = AdamW(model.parameters()), settings.learning_rate
    mask = HiddenLinks(graph, layer) if settings.masked else None
    sampler = NegativeSampler(graph, settings.popular_negatives, settings.coauthor_negatives)
    authors, papers = graph.history.nonzero()
    batches = min(max(-(-len(authors) // settings.batch), settings.min_batches), len(authors))

    best_score, best_epoch, halfway = -1.0, 0, settings.epochs // 2
    for epoch in progress(range(1, settings.epochs + 1), "epochs"):
        losses = []
        if settings.decay:
            rate = min(1, 2 * (settings.epochs + 1 - epoch) / settings.epochs) * settings.learning_rate
        links = _by_even_authors(graph, rng) if settings.even_authors else rng.permutation(len(authors))
        for batch in map(np.sort, np.array_split(links, batches)):  # sorted: faster reads
            if settings.loss == "softmax":
                negatives = draw_shared_negatives(
                    len(np.unique(authors[batch])), graph.n_papers - 1, settings.rivals, rng
                )
            else:
                negatives = np.array([sampler.draw(authors[batch], rng) for _ in range(settings.negatives)])
            if mask:
                model.propagation.reweigh(mask.without(batch))
            losses.append(step(model, optimiser, rate, authors[batch], papers[batch], negatives))
        if not np.isfinite(losses).all():
            raise InputError(f"training diverged in epoch {epoch}. Lower its learning_rate.")
        log.debug("epoch %d: loss %.4f", epoch, np.mean(losses))
        if not judge and epoch not in (halfway, settings.epochs):
            continue
        model.propagation.reweigh(layer.data)
        latest = model.embedding()
        score = judge(latest) if judge else epoch
        if score > best_score:
            best, best_score, best_epoch = latest, score, epoch
        if epoch == halfway:
            middle = latest
    if judge and settings.keep == "best":
        log.info("kept epoch %d of %d, validation score %.4f", best_epoch, settings.epochs, best_score)
    return Checkpoints(best, middle if best is latest else latest)


def _by_even_authors(graph: Graph, rng: np.random.Generator) -> np.ndarray:
    """As many links as there are, by their order in `history`: for each, any author, and then any of their links."""
    starts, sizes = graph.history.indptr, np.diff(graph.history.indptr)
    authors = rng.choice(np.flatnonzero(sizes), graph.history.nnz)
    return starts[authors] + rng.integers(sizes[authors])
