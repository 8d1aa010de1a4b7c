"""GBDT2NN, the half of DeepGBM that reads numbers: small networks that each stand in for a group of trees."""

from typing import NamedTuple, Self

import lightgbm as lgb
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, mse_loss, silu

from linkstack.common.nn.training import fit_minibatches
from linkstack.common.settings import MinibatchSettings
from linkstack.common.store.arrays import chunks_of

LEAF_TRAINING = MinibatchSettings(epochs=1, batch=256, min_batches=200, learning_rate=0.01, weight_decay=0)
LEAF_TRAINING_ROWS = 50_000
STEPS = 128


class Forest(NamedTuple):
    """A booster's trees, put at random into groups."""

    leaves: Tensor  # rows x trees, with each group's trees together
    offsets: Tensor  # added to a tree's leaves, they count through all the trees
    values: Tensor  # by leaf
    starts: Tensor  # each group's first tree
    gains: np.ndarray  # groups x columns

    @classmethod
    def of(cls, booster: lgb.Booster, table: np.ndarray, groups: int, device: torch.device) -> Self:
        """Split a booster's trees at random into at most `groups`, and find the leaves that each row reaches."""
        trees = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
        grouped = np.array_split(torch.randperm(len(trees)).numpy(), min(groups, len(trees)))
        most_leaves = booster.params["num_leaves"]
        values, gains = np.zeros((len(trees), most_leaves), np.float32), np.zeros((len(trees), table.shape[1]))
        for number, tree in enumerate(trees):
            for node in (nodes := [tree]):
                if "leaf_value" in node:
                    values[number, node.get("leaf_index", 0)] = node["leaf_value"]
                else:
                    gains[number, node["split_feature"]] += node["split_gain"]
                    nodes += node["left_child"], node["right_child"]
        order = np.concatenate(grouped).astype(np.int32)
        leaves = np.empty((len(table), len(trees)), np.uint8 if most_leaves <= 256 else np.int32)
        for chunk in chunks_of(len(table)):
            leaves[chunk] = np.reshape(booster.predict(table[chunk], pred_leaf=True), leaves[chunk].shape)[:, order]
        starts = np.cumsum([0, *map(len, grouped[:-1])], dtype=np.int32)
        parts = [
            torch.as_tensor(part, device=device)
            for part in (leaves, order * most_leaves, values.reshape(-1, 1), starts)
        ]
        return cls(parts[0], parts[1], parts[2], parts[3], np.array([gains[group].sum(axis=0) for group in grouped]))

    def summed(self, by_leaf: Tensor, rows: Tensor) -> Tensor:
        """For each row and group, the sum of `by_leaf` over the leaves that the row reaches."""
        first = torch.arange(len(rows), dtype=torch.int32, device=self.starts.device) * self.leaves.shape[1]
        reached, bags = self.leaves[rows] + self.offsets, first[:, None] + self.starts
        return embedding_bag(reached.flatten(), by_leaf, bags.flatten(), mode="sum").unflatten(0, (len(rows), -1))


class GroupLinear(nn.Module):
    """One linear layer for each group, on rows x groups x units."""

    def __init__(self, groups: int, before: int, after: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(groups, before, after) / (2 * before) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(groups, 1, after))

    def forward(self, rows: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, rows.transpose(0, 1), self.weight).transpose(0, 1)


class GBDT2NN(nn.Module):
    """One small network for each group of trees. `embed` reads the numbers, and `forward` makes log-odds of that."""

    def __init__(self, columns: list[list[int]], width: int, leaf_dim: int) -> None:
        """`columns` lists, for each group, those that its network reads."""
        super().__init__()
        self.columns, groups = columns, len(columns)
        # Trees can cut a column anywhere, which a smooth network is slow to imitate. So it also learns a step function.
        self.steps = nn.Parameter(torch.zeros(STEPS, 1 + max(map(max, columns))))
        self.first, self.second = GroupLinear(groups, 2 * len(columns[0]), width), GroupLinear(groups, width, width)
        self.last, self.readout = GroupLinear(groups, width, leaf_dim), GroupLinear(groups, leaf_dim, 1)

    def embed(self, numbers: Tensor) -> Tensor:
        """Each group's guess at the embedding of the leaves that a row would reach."""
        wanted = torch.tensor(self.columns, device=numbers.device)
        numbers = numbers[:, : self.steps.shape[1]]
        steps = self.steps.gather(0, (torch.special.ndtr(numbers) * STEPS).long())
        # By column, since whole rows of a transposed table are quick to pick.
        both = torch.stack([numbers.T, steps.T], dim=1).index_select(0, wanted.flatten())
        inputs = both.view(len(wanted), -1, len(numbers)).permute(2, 0, 1)
        return self.last(silu(self.second(silu(self.first(inputs)))))

    def forward(self, embedded: Tensor) -> Tensor:
        return self.readout(embedded).sum(dim=(1, 2))

    def learn_leaves(self, forest: Forest) -> Tensor:
        """An embedding for each leaf. It and the readout are fitted to give each group's summed leaf values."""
        shape = len(forest.values), self.last.weight.shape[-1]
        by_leaf = nn.ParameterList([0.02 * torch.randn(shape).to(forest.values.device)])
        sample = torch.randperm(len(forest.leaves))[:LEAF_TRAINING_ROWS]

        def loss_of(batch: Tensor) -> Tensor:
            rows = sample[batch]
            return mse_loss(self.readout(forest.summed(by_leaf[0], rows)), forest.summed(forest.values, rows))

        fit_minibatches(nn.ModuleList([by_leaf, self.readout]), loss_of, len(sample), LEAF_TRAINING)
        return by_leaf[0].detach()
