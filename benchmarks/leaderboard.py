"""Lists for a published split, by our presets, by single models and by two peers. It needs the extra `benchmarks`.

    python benchmarks/leaderboard.py DATA_FOLDER NEW_FOLDER [--models lightgcn published filter als bpr fast full]

Each model's lists go to NEW_FOLDER/MODEL.csv. A single model's settings are chosen on a tenth of the training links,
and it is then fitted to them all. If the folder has a test.txt, the finished lists are scored on it.
After `full`, the model `full_blindfolded` hides the low degrees from its reranker.
"""

import argparse
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from blindfold import CORE
from lightgcn_step import median_seconds, pyg_step
from linkstack.common.components.fitting import Fitting
from linkstack.common.matrices import degrees
from linkstack.common.store.files import load_record
from linkstack.data.inputs import read_dataset
from linkstack.data.links import read_links
from linkstack.embeddings.lightgcn import PUBLISHED, Contrastive, LightGCNGrid
from linkstack.embeddings.low_pass import LowPass
from linkstack.embeddings.spectral import Spectral
from linkstack.evaluation.compare.models import ComparedModel, fit_alone
from linkstack.evaluation.given_links import score_lists
from linkstack.evaluation.list_quality import list_quality
from linkstack.graph import Graph
from linkstack.graph.queries import Queries
from linkstack.recommend.rerank.labelled import is_checked
from linkstack.recommend.rerank.two_stage import in_chunks, places_in_list
from linkstack.recommend.retrieve.collaborative import GraphFilter
from linkstack.split.holdouts import Holdout, draw_split, findable_links
from linkstack.workflow.plan import Plan
from measure import measure
from reading_lists import fit_als

K, SEED, CORES = 20, 202, 2


def lightgcn(graph: Graph, **settings: Any) -> ComparedModel:
    model = Contrastive({"dims": [64], "layers": 3, **settings})
    return ComparedModel(graph, model, {"own": fit_alone(model, graph, Fitting())})


def published(graph: Graph, **settings: Any) -> ComparedModel:
    """The LightGCN paper's model and loss. Its 2,048 links a step would take a day, so the steps are larger."""
    steps = {"batch": 131_072, "negatives": 4, "learning_rate": 0.05, "decay": True, "keep": "last"}
    model = LightGCNGrid(PUBLISHED | {"dims": [64], "layers": 3, "l2": 1e-4} | steps | settings)
    return ComparedModel(graph, model, {"own": fit_alone(model, graph, Fitting())})


def graph_filter(graph: Graph, **settings: Any) -> ComparedModel:
    return ComparedModel(graph, GraphFilter(settings), {"low_pass": fit_alone(LowPass(), graph, Fitting())})


def als(graph: Graph, **settings: Any) -> ComparedModel:
    model = fit_als(graph, CORES, **settings)
    return by_factors(graph, model.user_factors, model.item_factors)


def bpr(graph: Graph, **settings: Any) -> ComparedModel:
    from cornac.data import Dataset
    from cornac.models import BPR

    links = sp.coo_array(graph.history)
    numbers = ({number: number for number in range(size)} for size in links.shape)
    model = BPR(k=128, max_iter=200, learning_rate=0.05, **settings)
    model.fit(Dataset(*links.shape, *numbers, (links.row, links.col, links.data)))
    authors = np.column_stack([model.u_factors, np.ones(graph.n_authors)])
    return by_factors(graph, authors, np.column_stack([model.i_factors, model.i_biases])[:-1])


def by_factors(graph: Graph, authors: np.ndarray, papers: np.ndarray) -> ComparedModel:
    """A peer's factors are ranked by the same code as ours, for which any embedding model may stand."""
    return ComparedModel(graph, Spectral(), {"own": np.vstack([authors, papers, 0 * papers[:1]]).astype(np.float32)})


SINGLES: dict[str, tuple[Callable[..., ComparedModel], list[dict[str, Any]]]] = {
    "lightgcn": (lightgcn, [{"epochs": 90, "temperature": 0.11}, {"epochs": 90, "temperature": 0.08}]),
    "published": (published, [{"epochs": 200}, {"epochs": 200, "even_authors": False, "l2": 2e-4}]),
    "filter": (graph_filter, [{"order": 1}, {"order": 3, "ridge": 0.3}]),
    "als": (als, [{"alpha": 10, "regularization": 30}, {"alpha": 30, "regularization": 100}]),
    "bpr": (bpr, [{"lambda_reg": 0.01}, {"lambda_reg": 0.003}]),
}
MODELS = [*SINGLES, "fast", "full", "full_blindfolded"]


def lists_of(model: ComparedModel, authors: np.ndarray) -> np.ndarray:
    parts = []
    for chunk in in_chunks(len(authors)):
        rows, papers = model.lists(Queries.of_authors(model.graph, authors[chunk]), K).T
        parts.append(np.column_stack([authors[chunk][rows], papers]))
    return np.vstack(parts).astype(np.int32)


def run_single(name: str, graph: Graph, path: Path) -> dict[str, Any]:
    (fit, grid), split = SINGLES[name], draw_split(graph, Holdout(seed=SEED))
    links = findable_links(split.known, split.held_out)
    links = links[is_checked(links[:, 0], SEED)]  # those on which a preset reports its own recall
    lists = (lists_of(fit(split.known, **settings), np.unique(links[:, 0])) for settings in grid)
    recalls = [list_quality(listed, links, K)["recall"] for listed in lists] if grid[1:] else [np.nan]
    started = time.perf_counter()
    settings = grid[np.argmax(recalls)]
    authors, papers = lists_of(fit(graph.changed(), **settings), graph.named_authors).T
    row = {"settings": settings, "held-out recall": max(recalls), "seconds": time.perf_counter() - started}
    listed = {"author": graph.author_ids[authors], "rank": places_in_list(authors), "paper": graph.paper_ids[papers]}
    pd.DataFrame(listed).to_csv(path, index=False)
    return row | (pygs_seconds(graph, settings["epochs"]) if name == "lightgcn" else {})


def pygs_seconds(graph: Graph, epochs: int) -> dict[str, float]:
    """Projected from a few steps on batches of the same size, with PyG's own loss of one negative for each link."""
    settings = Contrastive().settings
    batches = max(-(-graph.history.nnz // settings.batch), settings.min_batches)
    steps = {"edge_index": pyg_step(graph, 64, False, layers=3), "CSR": pyg_step(graph, 64, True, layers=3)}
    size = graph.history.nnz // batches
    return {
        f"PyG's seconds, {kind}": epochs * batches * median_seconds(step, graph, 3, size)
        for kind, step in steps.items()
    }


def run_preset(name: str, data: Path, path: Path) -> dict[str, Any]:
    """The blindfolded one follows the plain one in its folder, so that only the reranker is trained again."""
    preset, config = name.removesuffix("_blindfolded"), []
    folder = path.with_name(preset)
    if name != preset:
        shutil.copy(Path(__file__).with_name("blindfold.py"), folder)
        config = ["components=[blindfold]", "recommend={without_dates: {stacker: blindfolded}}"]
    run = measure(data, preset, folder, CORES, "recommend", config, goes_on=bool(config))
    results = folder / "submissions" / data.name / f"{preset}_recommendations"
    shutil.copy(results.with_suffix(".csv"), path)
    print(run.rules.to_markdown(), flush=True)
    return {
        "held-out recall": load_record(results.with_suffix(".json"))["recall"],
        "seconds": run.seconds,
        "peak MB": run.peak_mb,
    }


def on_test_links(plan: Plan, graph: Graph, lists: Path) -> dict[str, float]:
    """A split whose papers all have CORE links or more betrays that one with fewer training links has test links."""
    source = plan.inputs["test_links"][0]
    links = read_links(source, plan.settings.files.test_links, plan.settings.ids == "integer")
    is_plain = links.iloc[:, 1].isin(graph.paper_ids[degrees(graph.readers)[:-1] >= CORE])
    whole, plain, betrayed = (
        score_lists(lists, some, source, K) for some in (links, links[is_plain], links[~is_plain])
    )
    by_degree = {f"recall, {CORE} readers or more": plain["recall"], "recall, fewer": betrayed["recall"]}
    return {"test recall": whole["recall"], "test NDCG": whole["ndcg"], **by_degree}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    args = parser.parse_args()
    plan = Plan({"data": str(args.data)})
    data = read_dataset(
        {"train": plan.inputs["train"][0]}, plan.settings.files, plan.settings.ids == "integer", plan.settings.text
    )
    ids = {"author": data.author_ids, "paper": data.paper_ids}
    shape = len(data.author_ids) + 1, len(data.paper_ids) + 1
    graph = Graph(*shape, data.links, data.coauthors, data.citations, lambda: data.vectors, load_ids=ids.__getitem__)

    args.folder.mkdir(parents=True, exist_ok=True)
    rows = {}
    for name in args.models:
        path = args.folder / f"{name}.csv"
        rows[name] = run_single(name, graph, path) if name in SINGLES else run_preset(name, args.data, path)
        rows[name] |= on_test_links(plan, graph, path) if plan.inputs["test_links"] else {}
        print(name, rows[name], flush=True)
    table = pd.DataFrame.from_dict(rows, orient="index")
    if "als" in rows:
        table["time / ALS"] = table["seconds"] / rows["als"]["seconds"]
    print(table.round(4).to_markdown())


if __name__ == "__main__":
    main()
