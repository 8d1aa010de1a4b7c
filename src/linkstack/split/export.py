"""Write a training graph under the user's ids, for a model that is trained elsewhere."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from linkstack.common.store.spreadsheets import write_for_spreadsheets
from linkstack.data.pairs import PAIR_COLUMNS, distinct_pairs
from linkstack.graph import Graph
from linkstack.split.cache import PARTS, CachedSplit

RELATIONS = [part for part, columns in PARTS.items() if columns]


def export_training_graph(
    split: CachedSplit, asked: Iterable[np.ndarray], folder: Path, other_ids: Sequence[str] = ()
) -> None:
    """Write a table for each relation, and pairs.csv: the pairs that are `asked` about, sorted and with no labels."""
    graph = split.load()
    ids = dict.fromkeys(("author", "coauthor"), graph.author_ids) | dict.fromkeys(("paper", "cited"), graph.paper_ids)
    pairs = distinct_pairs(np.vstack([np.empty((0, 2), np.int32), *asked]))[0]
    pairs = pairs[(pairs < [len(graph.author_ids), len(graph.paper_ids)]).all(axis=1)]
    tables = {part: (split.part(part), PARTS[part]) for part in RELATIONS} | {"pairs": (pairs, list(PAIR_COLUMNS))}
    for name, (rows, columns) in tables.items():
        table = pd.DataFrame({column: ids[column][nodes] for column, nodes in zip(columns, rows.T, strict=True)})
        table = table.set_axis(graph.pair_columns, axis=1) if name in ("links", "pairs") else table
        write_for_spreadsheets(folder / f"{name}.csv", table)
    if graph.relations:
        write_for_spreadsheets(folder / "relations.csv", _further_edges(graph, other_ids))


def _further_edges(graph: Graph, other_ids: Sequence[str]) -> pd.DataFrame:
    ids, tables = (graph.author_ids, graph.paper_ids, np.array(other_ids, str)), []
    for number, relation in enumerate(graph.relations):
        _, sources, targets = graph.relation_rows[graph.relation_rows[:, 0] == number].T
        ends = {"source": ids[relation.start][sources], "target": ids[relation.end][targets]}
        tables.append(pd.DataFrame({"relation": relation.name, **ends}, dtype=str))
    return pd.concat(tables)
