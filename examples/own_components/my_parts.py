"""A block, an embedding model and a stacker of one's own. docs/tutorial.md builds them step by step."""

import numpy as np
from scipy.special import expit

from linkstack import components


class Fame(components.Block):
    """How well read are the papers that cite this one?"""

    name = "fame"
    needs = ("citations",)
    outputs = ("citing_readers", "per_reader")

    class Settings(components.Section):
        smoothing: float = 1.0

    def columns(self, graph: components.Graph, pairs: np.ndarray) -> components.Columns:
        readers = components.degrees(graph.readers)
        fame = graph.cited_by @ readers
        papers = pairs[:, 1]
        return {
            "citing_readers": fame[papers],
            "per_reader": fame[papers] / (readers[papers] + self.settings.smoothing),
        }


class Projection(components.Embedding):
    """Random vectors, averaged over each node's neighbours a few times."""

    name = "projection"

    class Settings(components.Section):
        dim: int = 64
        steps: int = 4

    def fit(self, graph: components.Graph, fitting: components.Fitting) -> np.ndarray:
        step = components.row_normalised(graph.mixed)
        vectors = np.random.default_rng(fitting.seed).standard_normal((step.shape[0], self.settings.dim))
        for _ in range(self.settings.steps):
            vectors = components.unit_rows(step @ vectors + vectors)
        return vectors


class Logistic(components.Stacker):
    """Logistic regression on the logarithms of the columns."""

    name = "logistic"

    class Settings(components.Section):
        c: float = 0.1

    def fit(self, table: np.ndarray, labels: np.ndarray, fitting: components.Fitting) -> components.Record:
        from sklearn.linear_model import LogisticRegression  # here, so that only this job waits for it

        logs = np.arcsinh(table, dtype=float)
        mean, spread = logs.mean(axis=0), logs.std(axis=0) + 1e-3
        model = LogisticRegression(C=self.settings.c, max_iter=1000).fit((logs - mean) / spread, labels)
        weights = model.coef_[0] / spread
        return {"weights": weights.tolist(), "bias": float(model.intercept_[0] - weights @ mean)}

    def load(self, record: components.Record) -> components.Predict:
        return lambda table: expit(np.arcsinh(table, dtype=float) @ record["weights"] + record["bias"])
