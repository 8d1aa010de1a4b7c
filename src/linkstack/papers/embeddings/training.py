"""Train one LightGCN, or one matrix factorisation."""

import logging
from typing import NamedTuple

import numpy as np
import torch

from linkstack.core.errors import InputError
from linkstack.core.metrics import best_f1
from linkstack.core.progress import progress
from linkstack.core.seeds import named_rng
from linkstack.papers.embeddings.kernels import row_dots
from linkstack.papers.embeddings.lightgcn import LightGCN
from linkstack.papers.embeddings.negatives import NegativeSampler
from linkstack.papers.embeddings.relations import layer_matrix, relations
from linkstack.papers.graph import Graph
from linkstack.papers.settings import TrainingSettings

log = logging.getLogger(__name__)


class Checkpoints(NamedTuple):
    best: np.ndarray
    other: np.ndarray  # the last epoch, or the middle one if the last is the best


class Trainer:
    def __init__(self, model: LightGCN) -> None:
        self.model = model
        self.optimiser = torch.optim.Adam(model.parameters(), lr=model.settings.learning_rate, fused=True)

    def step(self, authors: np.ndarray, papers: np.ndarray, negatives: np.ndarray) -> float:
        loss = self.model.loss(authors, papers, negatives)
        loss.backward()
        self.optimiser.step()
        self.optimiser.zero_grad()
        return loss.item()


def train(
    graph: Graph,
    settings: TrainingSettings,
    *,
    dim: int,
    seed: int,
    device: torch.device,
    validation: tuple[np.ndarray, np.ndarray],
) -> Checkpoints:
    """The validation pairs and labels choose the epoch, and have no other effect."""
    rng = named_rng(seed, dim, "batches")
    trainer = Trainer(LightGCN(graph, layer_matrix(relations(graph)), settings, dim, seed, device))
    sampler = NegativeSampler(graph, settings.popular_negatives, settings.coauthor_negatives)
    authors, papers = graph.history.nonzero()
    batches = min(max(-(-len(authors) // settings.batch), settings.min_batches), len(authors))
    val_pairs, val_labels = validation
    val_authors, val_papers = val_pairs[:, 0].copy(), val_pairs[:, 1] + graph.n_authors

    best_score, best_epoch = -1.0, 0
    for epoch in progress(range(1, settings.epochs + 1), "epochs"):
        losses = []
        for batch in map(np.sort, np.array_split(rng.permutation(len(authors)), batches)):  # sorted: faster reads
            negatives = np.array([sampler.draw(authors[batch], rng) for _ in range(settings.negatives)])
            losses.append(trainer.step(authors[batch], papers[batch], negatives))
        if not np.isfinite(losses).all():
            raise InputError(f"training diverged in epoch {epoch}. Lower its learning_rate.")
        latest = trainer.model.embedding()
        score = best_f1(val_labels, row_dots(latest, val_authors, latest, val_papers)).f1
        log.debug("epoch %d: loss %.4f, validation F1 %.4f", epoch, np.mean(losses), score)
        if score > best_score:
            best, best_score, best_epoch = latest, score, epoch
        if epoch == settings.epochs // 2:
            middle = latest
    log.info("kept epoch %d of %d, validation F1 %.4f on %s", best_epoch, settings.epochs, best_score, device)
    return Checkpoints(best, middle if best is latest else latest)
