"""LightGCN's layers: from the nodes' inputs to the dot products of their outputs, with gradients."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from linkstack.common.matrices import Sparse, aligned_zeros, transposed
from linkstack.graph.kernels import multiply_add, row_dots, symmetric_entries

Passed = tuple[Tensor, Tensor, Tensor]  # some pairs' dot products, every node's squared length, and all the outputs


class TorchPropagation:
    """LightGCN's layers in plain torch, for a GPU. `layer` is the matrix that one layer multiplies by."""

    def __init__(self, layer: Sparse, device: torch.device) -> None:
        self.starts, self.columns, self.weights = (
            torch.from_numpy(part).to(device) for part in (layer.indptr, layer.indices, layer.data)
        )

    def reweigh(self, entries: np.ndarray) -> None:
        """Give the layer's entries these values."""
        self.weights = torch.from_numpy(entries).to(self.weights.device)

    def outputs(self, inputs: Tensor, layer_weights: Tensor) -> Tensor:
        """The weighted sum of layers 0 to L."""
        total = layer_weights[0] * inputs
        for weight in layer_weights[1:]:
            # A weighted bag per row is a sparse product, and unlike torch.sparse.mm it repeats exactly on CUDA.
            inputs = torch.nn.functional.embedding_bag(
                self.columns, inputs, self.starts, mode="sum", per_sample_weights=self.weights, include_last_offset=True
            )
            total = total + weight * inputs
        return total

    def dots(self, inputs: Tensor, layer_weights: Tensor, left: np.ndarray, right: np.ndarray) -> Passed:
        """Pass the inputs through the layers, and multiply the outputs of the nodes `left` and `right`."""
        outputs = self.outputs(inputs, layer_weights)
        lefts, rights = (outputs[torch.from_numpy(nodes).to(inputs.device)] for nodes in (left, right))
        return (lefts * rights).sum(dim=1), outputs.square().sum(dim=1), outputs


class CompiledPropagation:
    """LightGCN's layers on a CPU, where fresh arrays cost more than the arithmetic. Three buffers serve every step.

    So a result holds only until the next call, and each `dots` allows one backward pass.
    """

    def __init__(self, layer: Sparse, dim: int) -> None:
        self.layer, self.layer_transposed = layer.copy(), transposed(layer)
        numbered = Sparse((np.arange(layer.nnz), layer.indices, layer.indptr), shape=layer.shape)
        self.transposed_order = transposed(numbered).data
        self.nodes = np.arange(layer.shape[0], dtype=np.int32)
        self.buffers = [aligned_zeros(layer.shape[0], dim) for _ in range(3)]

    def reweigh(self, entries: np.ndarray) -> None:
        """Give the layer's entries these values."""
        self.layer.data, self.layer_transposed.data = entries, entries.take(self.transposed_order)

    def outputs(self, inputs: Tensor, layer_weights: Tensor) -> Tensor:
        """Return the weighted sum of layers 0 to L, as nodes x dim, with no gradient. The next call overwrites it."""
        values = self.weighted_powers(self.layer, inputs.detach().numpy(), layer_weights.detach().numpy())
        return torch.from_numpy(values)

    def dots(self, inputs: Tensor, layer_weights: Tensor, left: np.ndarray, right: np.ndarray) -> Passed:
        """Pass the inputs through the layers, and multiply the outputs of the nodes `left` and `right`."""
        return _Dots.apply(inputs, layer_weights, self, left, right)

    def weighted_powers(self, matrix: Sparse, start: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The sum of weights[k] * matrix^k @ start, by Horner's rule."""
        if len(weights) == 1:
            return start  # a lone weight is always 1
        total, factor = start, weights[-1]
        for step, weight in enumerate(weights[-2::-1]):
            own_factors = np.full(len(start), weight, np.float32)
            total, factor = multiply_add(matrix, total, factor, start, own_factors, self.buffers[step % 2]), 1
        return total


class _Dots(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, inputs: Tensor, weights: Tensor, owner: CompiledPropagation, left: np.ndarray, right: np.ndarray
    ) -> Passed:
        context.set_materialize_grads(False)
        outputs = owner.outputs(inputs, weights).numpy()
        context.kept = (inputs.detach().numpy(), weights.detach().numpy(), owner, left, right, outputs)
        dots, squares = row_dots(outputs, left, outputs, right), row_dots(outputs, owner.nodes, outputs, owner.nodes)
        return torch.from_numpy(dots), torch.from_numpy(squares), torch.from_numpy(outputs)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        inputs, weights, owner, left, right, outputs = context.kept
        by_dots = gradients[0].numpy()
        by_squares = np.zeros(len(outputs), np.float32) if gradients[1] is None else gradients[1].numpy()
        batch = Sparse(symmetric_entries(left, right, by_dots, len(outputs)), shape=owner.layer.shape)
        by_outputs = multiply_add(batch, outputs, 1, outputs, 2 * by_squares, owner.buffers[2])
        if gradients[2] is not None:
            torch.from_numpy(by_outputs).add_(gradients[2])

        by_weights = None
        if context.needs_input_grad[1]:
            by_weights, layer, nothing = torch.empty(len(weights)), inputs, np.zeros(len(inputs), np.float32)
            for k in range(len(weights)):
                if k:
                    layer = multiply_add(owner.layer, layer, 1, layer, nothing, owner.buffers[k % 2])
                by_weights[k] = float(row_dots(layer, owner.nodes, by_outputs, owner.nodes).sum(dtype=np.float64))

        by_inputs = owner.weighted_powers(owner.layer_transposed, by_outputs, weights)
        return torch.from_numpy(by_inputs), by_weights, None, None, None
