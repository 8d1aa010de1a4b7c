"""The contract test that every component must pass. This module is public; see docs/components.md."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from linkstack.common.machine import require_full_install

require_full_install("`linkstack.testing`")  # before an import can fail with no advice

from linkstack.common.components.component import Component, build
from linkstack.common.components.fitting import Fitting
from linkstack.common.metrics import auc
from linkstack.common.seeds import named_rng
from linkstack.common.settings import GraphKind
from linkstack.common.store.arrays import Columns, as_table, join_chunks
from linkstack.data.demo import Size, generate
from linkstack.embeddings.interface import Embedding
from linkstack.features.describe import BlockJob
from linkstack.features.interface import Block
from linkstack.graph import Graph
from linkstack.graph.queries import Queries
from linkstack.graph.relations import OTHER, PAPER, Relation
from linkstack.recommend.retrieve.candidates import Retriever
from linkstack.stackers.interface import Fitted, Stacker
from linkstack.workflow.registry import Registry, check_declaration

__all__ = ["check_component", "example_graph"]

_SIZE = Size(authors=24, papers=90, train_rows=400, test_rows=2, citations=200, coauthors=30, dim=6)
_LEAST_AUC = 0.9


def check_component(component: Component | type[Component], models: Sequence[Embedding] = ()) -> None:
    """Raise an `AssertionError` that says how a block, embedding model, retriever or stacker breaks its contract.

    Give a class to check it with its default settings, or an instance such as `Fame({"damping": 0.2})`.
    `models` are those of your own embedding models that a block `reads`.
    """
    try:
        check_declaration(component if isinstance(component, type) else type(component))
        made = component() if isinstance(component, type) else component
        # As a job gets it: by its reference, with its settings as JSON.
        made = build(json.loads(json.dumps(made.reference())))
        if isinstance(made, Stacker):
            _check_stacker(made)
        else:
            for graph in _graphs_for(made):
                _check_on_graph(made, graph, models)
    except (ValueError, FloatingPointError, NotImplementedError) as error:
        raise AssertionError(str(error)) from error


def example_graph() -> Graph:
    """A small graph for tests, with repeats, self-citations, nodes with no edges, and gaps in what describes them."""
    world = generate(_SIZE)
    links, coauthors, citations = (rows.astype(np.int32) for rows in (world.train, world.coauthors, world.citations))
    vectors = np.vstack([world.vectors, np.zeros((3, _SIZE.dim), np.float32)])
    citations = np.vstack([citations, np.array([[0, 0]], np.int32)])
    graph = Graph(_SIZE.authors + 3, len(vectors), links, coauthors, citations, lambda: vectors, links[::20].copy())
    papers = np.arange(len(vectors))
    dates = np.where((papers % 7 > 0) & (papers < _SIZE.papers), 2010 + papers / 9, np.nan)
    return graph.changed(
        paper_dates=dates,
        load_attributes=lambda side: _attributes(len(getattr(graph, f"{side}_ids"))),
        **_relations(graph),
    )


def _relations(graph: Graph) -> dict[str, Any]:
    """Dated views, and each paper's brand."""
    views = np.vstack([graph.link_rows[::2], graph.link_rows[::3] // [1, 2]])
    brands = np.column_stack([np.arange(_SIZE.papers), np.arange(_SIZE.papers) % 7])
    rows = np.vstack([np.insert(edges, 0, number, axis=1) for number, edges in enumerate((views, brands))])
    return {
        "relations": (Relation("view", is_dated=True), Relation("brand", PAPER, OTHER, "brand")),
        "relation_rows": rows.astype(np.int32),
        "relation_dates": np.where(rows[:, 0] == 0, 2010 + np.arange(len(rows)) / 40, np.nan),
    }


def _attributes(nodes: int) -> dict[str, Any]:
    """A column of each kind, under the kind's name."""
    patterns: dict[str, list[Any]] = {
        "number": [3.0, 1.5, None, 40.0],
        "date": [2019.5, None, 2021.0],
        "category": ["red", "green", "red", None, "blue"],
        "list": [["a", "b"], None, ["b"], ["c", "a"]],
        "text": ["melt ponds on sea ice", None, "ice cores and dust"],
    }
    return {kind: {"kind": kind, "values": (values * nodes)[:nodes]} for kind, values in patterns.items()}


def _bare_graph() -> Graph:
    """As from empty edge files, and vectors that are all zero."""
    graph, nothing = example_graph(), np.empty((0, 2), np.int32)
    zeros = np.zeros_like(graph.load_vectors())
    edges = dict.fromkeys(("coauthor_rows", "citation_rows", "wrote_rows"), nothing)
    graph = graph.changed(relations=(), relation_rows=graph.relation_rows[:0], relation_dates=np.empty(0))
    return graph.changed(**edges, load_vectors=lambda: zeros, paper_dates=np.empty(0), load_attributes=lambda side: {})


def _graphs_for(component: Component) -> list[Graph]:
    graphs = [example_graph(), _bare_graph()]
    kinds: list[GraphKind] = ["directed"] if "directed" in component.needs else ["undirected", "directed"]
    has_one_kind = {"one_kind", "directed"} & set(component.needs)
    return [_with_one_kind(graph, kind) for graph in graphs for kind in kinds] if has_one_kind else graphs


def _with_one_kind(graph: Graph, kind: GraphKind) -> Graph:
    """The graph's papers as nodes, with the example's citations as links. They are dated if the papers are."""
    links = example_graph().citation_rows
    links = np.vstack([links, links[:, ::-1]]) if kind == "undirected" else links
    return Graph(
        *(graph.n_papers, graph.n_papers, links, links[:0], links[:0], graph.load_vectors),
        link_dates=graph.dates[links.max(axis=1)] if graph.has("dates") else np.empty(0),
        load_attributes=lambda side: graph.load_attributes("paper"),
        kind=kind,
    )


def _check_on_graph(component: Any, graph: Graph, models: Sequence[Embedding]) -> None:
    arrays = {name: values.copy() for name, values in vars(graph).items() if name.endswith(("_rows", "_dates"))}
    untouched = graph.changed(**arrays)
    if isinstance(component, Block):
        _check_block(component, graph, models)
    elif isinstance(component, Embedding):
        _check_embedding(component, graph)
    else:
        _check_retriever(component.reading({name: _stand_in(graph, name) for name in component.reads}), graph)
    for name, value in vars(graph).items():
        if hasattr(value, "shape") and ((value != getattr(untouched, name)).sum() > (value != value).sum()):  # NaN
            raise AssertionError(f"the {component.kind} {component.name} changes graph.{name}, which others read too")


def _check_block(block: Block, graph: Graph, own_models: Sequence[Embedding]) -> None:
    models = {model.name: model for model in [*Registry({}).all(Embedding), *own_models] if model.name in block.reads}
    if unknown := set(block.reads) - set(models):
        raise AssertionError(f"the block {block.name} reads {min(unknown)}. Pass that model in `models`.")
    pairs = np.argwhere(np.ones((graph.n_authors, graph.n_papers))).astype(np.int32)
    some = named_rng("some pairs").random(len(pairs)) < 0.1
    for names in block.jobs(models).values():
        job, embeddings = BlockJob(block, names, "reference"), {name: _stand_in(graph, name) for name in names}
        every, again, few = (join_chunks(job.in_chunks(graph, embeddings, one)) for one in (pairs, pairs, pairs[some]))
        as_table(every)  # refuses NaN and infinity
        _require_alike(block, every, again, "differs between two calls")
        among_all = {name: values[some] for name, values in every.items()}
        _require_alike(block, among_all, few, "depends on which other pairs are asked about")


def _stand_in(graph: Graph, name: str) -> np.ndarray:
    embedding = named_rng(name).standard_normal((graph.n_authors + graph.n_papers, 6), dtype=np.float32)
    embedding[[graph.n_authors - 1, -1]] = 0
    return embedding


def _check_embedding(model: Embedding, graph: Graph) -> None:
    for name, run in model.runs().items():
        first, second = (dict(zip(run.given_by(name), run.checked_fit(graph, Fitting()), strict=True)) for _ in "12")
        _require_alike(model, first, second, "differs between two fits with the same `fitting.seed`")


def _check_retriever(retriever: Retriever, graph: Graph) -> None:
    def scores(authors: np.ndarray) -> np.ndarray:
        return retriever.checked_scores(graph, Queries.of_authors(graph, authors), graph.n_papers).toarray()

    everyone = np.arange(graph.n_authors)
    among_all, alone = {"scores": scores(everyone)[1::5]}, {"scores": scores(everyone[1::5])}
    _require_alike(retriever, among_all, alone, "differs between two calls, or depends on the other authors")


def _check_stacker(stacker: Stacker) -> None:
    columns, (table, labels), (new, truth) = ["count", "signed", "noise", "constant"], _planted(0), _planted(1)
    if stacker.members != [stacker.name]:  # it reads other stackers' probabilities
        table, new = (1 / (1 + np.exp(-np.arcsinh(rows))) for rows in (table, new))

    def fitted() -> Callable[[np.ndarray], np.ndarray]:
        record = Fitted.fit(stacker, table, labels, Fitting(columns=columns)).to_record()
        return Fitted.from_record(json.loads(json.dumps(record))).predict

    predict = fitted()
    scores = {"probability": predict(new)}
    if (found := auc(truth, scores["probability"])) < _LEAST_AUC:
        raise AssertionError(f"the stacker {stacker.name} does not learn an easy task: its AUC is {found:.2f}")
    _require_alike(stacker, scores, {"probability": fitted()(new)}, "differs between two fits with the same seed")
    among_all = {"probability": scores["probability"][::7]}
    _require_alike(stacker, among_all, {"probability": predict(new[::7])}, "depends on the other rows")


def _planted(seed: int, rows: int = 2000) -> tuple[np.ndarray, np.ndarray]:
    """The label rises with a count that spans orders of magnitude, and with a signed score."""
    rng = np.random.default_rng(seed)
    size, signed, noise = rng.standard_normal((3, rows))
    table = np.column_stack([np.exp(2 * size), signed, noise, np.zeros(rows)]).astype(np.float32)
    return table, (size + 2 * signed > 0).astype(np.int8)


def _require_alike(component: Component, first: Columns, second: Columns, complaint: str) -> None:
    for name in [*first, *second]:
        if name not in first or name not in second or not np.allclose(first[name], second[name], rtol=1e-4, atol=1e-6):
            raise AssertionError(f"{name} of the {component.kind} {component.name} {complaint}")
