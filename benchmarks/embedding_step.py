"""Time a training step of DeepGBM's CatNN as its codes grow, beside torch's AdamW on the whole table.

python benchmarks/embedding_step.py
"""

import time
from collections.abc import Callable

import torch

from linkstack.common.nn.adam import AdamW
from linkstack.stackers.deepgbm import DeepGBMSettings
from linkstack.stackers.deepgbm.catnn import CatNN

FIELDS, STEPS, SETTINGS = 4, 50, DeepGBMSettings()


def milliseconds(network: CatNN, step: Callable[[], object]) -> float:
    times = []
    for codes in torch.randint(network.sizes[0], (STEPS, SETTINGS.batch, FIELDS)):
        started = time.perf_counter()
        (network(codes) - 1).square().mean().backward()
        step()
        times.append(time.perf_counter() - started)
    return 1000 * sorted(times)[STEPS // 2]


def compare(codes: int) -> str:
    network = CatNN([codes // FIELDS] * FIELDS, SETTINGS.embedding_dim, SETTINGS.width)
    ours, theirs = AdamW(network.parameters()), torch.optim.AdamW(network.parameters(), fused=True)

    def whole_table() -> None:
        network.table.grad = network.table.grad.to_dense()
        theirs.step()
        theirs.zero_grad()

    own, peer = milliseconds(network, lambda: ours.step(0.001)), milliseconds(network, whole_table)
    return f"{codes:>10,} codes: {own:.2f} ms, which is {own / peer:.3f} times the whole table's {peer:.1f} ms"


if __name__ == "__main__":
    for codes in (40_000, 200_000, 2_000_000, 20_000_000):
        print(compare(codes), flush=True)
