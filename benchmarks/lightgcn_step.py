"""Time one LightGCN training step beside PyTorch Geometric's.

    python benchmarks/lightgcn_step.py DATA_FOLDER

All three get the same author-paper edges, free embeddings, 2 layers, the same batches and fused Adam.
A step is the forward pass, the BPR loss with its penalty, the backward pass and the update.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch_geometric.nn import LightGCN as PygLightGCN
from torch_geometric.utils import to_torch_csr_tensor

from linkstack.common.nn.adam import AdamW
from linkstack.common.settings import TextSettings
from linkstack.data.files import Files
from linkstack.data.inputs import read_dataset
from linkstack.embeddings.lightgcn import TrainingSettings, training
from linkstack.embeddings.lightgcn.model import LightGCN
from linkstack.embeddings.lightgcn.relations import layer_matrix
from linkstack.graph import Graph

BATCH = 32_768
Step = Callable[[np.ndarray, np.ndarray, np.ndarray], object]


def our_step(graph: Graph, dim: int) -> Step:
    settings = TrainingSettings(layers=2, paper_input="free", negatives=1)
    model = LightGCN(graph, layer_matrix(graph.hetero_data()), settings, dim, 0, torch.device("cpu"))
    optimiser, rate = AdamW(model.parameters()), settings.learning_rate
    return lambda authors, papers, negatives: training.step(model, optimiser, rate, authors, papers, negatives[None])


def pyg_step(graph: Graph, dim: int, csr: bool, layers: int = 2) -> Step:
    size = graph.n_authors + graph.n_papers
    edges = torch.from_numpy(np.array(graph.mixed.nonzero(), dtype=np.int64))
    adjacency = to_torch_csr_tensor(edges, size=(size, size)) if csr else edges
    model = PygLightGCN(size, dim, num_layers=layers)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01, fused=True)

    def step(authors: np.ndarray, papers: np.ndarray, negatives: np.ndarray) -> None:
        pairs = torch.from_numpy(np.array([np.tile(authors, 2), np.append(papers, negatives) + graph.n_authors])).long()
        optimiser.zero_grad()
        model.recommendation_loss(*model(adjacency, pairs).chunk(2), node_id=pairs.unique()).backward()
        optimiser.step()

    return step


def median_seconds(step: Step, graph: Graph, repeats: int, size: int = BATCH) -> float:
    rng = np.random.default_rng(0)
    authors, papers = graph.history.nonzero()
    seconds = []
    for _ in range(repeats + 2):
        batch = np.sort(rng.permutation(len(authors))[:size])
        triples = authors[batch], papers[batch], rng.integers(graph.n_papers - 1, size=len(batch), dtype=np.int32)
        started = time.perf_counter()
        step(*triples)
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds[2:])  # the first steps compile and allocate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--dims", type=int, nargs="+", default=[64, 512])
    parser.add_argument("--repeats", type=int, default=7)
    args = parser.parse_args()
    data = read_dataset({"train": args.data / Files().train.name}, Files(), integer_ids=True, text=TextSettings())
    shape = len(data.author_ids) + 1, len(data.paper_ids) + 1
    graph = Graph(*shape, data.links, data.coauthors, data.citations, lambda: data.vectors)

    print("| Dim | linkstack | PyG, `edge_index` | PyG, CSR |\n|---|---|---|---|")
    for dim in args.dims:
        ours = median_seconds(our_step(graph, dim), graph, args.repeats)
        peers = [median_seconds(pyg_step(graph, dim, csr), graph, args.repeats) for csr in (False, True)]
        print(f"| {dim} | {ours:.3f} s | " + " | ".join(f"{peer:.2f} s ({peer / ours:.1f}x)" for peer in peers) + " |")


if __name__ == "__main__":
    main()
