"""`compare` with its defaults, and implicit's ALS and item kNN with the same budget, on the same splits.

    python benchmarks/tuned_peers.py DATA_FOLDER NEW_FOLDER

The peers are fitted and asked through implicit's own calls. They share only the search and the metrics with ours.
"""

import argparse
import warnings
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import scipy.sparse as sp
from implicit.als import AlternatingLeastSquares
from implicit.nearest_neighbours import BM25Recommender, CosineRecommender, TFIDFRecommender
from threadpoolctl import threadpool_limits

from linkstack import components
from linkstack.components import Range


class PeerKNN(components.Retriever):
    """implicit's item kNN, by any of its three weightings."""

    name = "implicit_knn"
    search: ClassVar = {
        "weighting": ["cosine", "tfidf", "bm25"],
        "neighbours": Range(20, 1000, log=True),
        "k1": Range(0.1, 100.0, log=True),
        "b": Range(0.0, 1.0),
    }

    class Settings(components.Section):
        weighting: str = "bm25"
        neighbours: int = 20
        k1: float = 1.2
        b: float = 0.75

    def scores(self, graph: components.Graph, authors: np.ndarray, count: int) -> Any:
        return graph.history[authors] @ _similarity(graph, self.settings)


@components.once_per_graph
def _similarity(graph: components.Graph, settings: PeerKNN.Settings) -> Any:
    kind = {"cosine": CosineRecommender, "tfidf": TFIDFRecommender, "bm25": BM25Recommender}[settings.weighting]
    model = kind(
        settings.neighbours, num_threads=1, **{"K1": settings.k1, "B": settings.b} if kind is BM25Recommender else {}
    )
    with warnings.catch_warnings(action="ignore"):
        model.fit(sp.csr_matrix(graph.history, dtype=float), show_progress=False)
    return sp.csr_array(model.similarity)


class PeerALS(components.Embedding):
    """implicit's ALS, with its usual 15 sweeps."""

    name = "implicit_als"
    search: ClassVar = {
        "factors": [32, 64, 128, 256, 512],
        "alpha": Range(1.0, 100.0, log=True),
        "regularization": Range(0.01, 1000.0, log=True),
    }

    class Settings(components.Section):
        factors: int = 100
        alpha: float = 1
        regularization: float = 0.01

    def fit(self, graph: components.Graph, fitting: components.Fitting) -> np.ndarray:
        with threadpool_limits(1, "blas"):
            model = AlternatingLeastSquares(**self.settings.plain(), num_threads=1, random_state=fitting.seed)
            model.fit(sp.csr_matrix(graph.history), show_progress=False)
        return np.vstack([model.user_factors, model.item_factors])


def main() -> None:
    from measure import measure

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    (peers := args.folder / "peers.yaml").parent.mkdir(parents=True)
    (args.folder / "peers.py").write_text(Path(__file__).read_text())
    peers.write_text("{extends: fast, components: [peers], compare: {models: [implicit_knn, implicit_als]}}")
    for name, preset in (("ours", "full"), ("peers", str(peers.resolve()))):
        run = measure(args.data, preset, args.folder / name, 2, "compare")
        table = next(args.folder.glob(f"{name}/submissions/*/*_comparison.md")).read_text()
        print(f"{name}: {run.seconds / 60:.1f} minutes\n\n{table}", flush=True)


if __name__ == "__main__":
    main()
