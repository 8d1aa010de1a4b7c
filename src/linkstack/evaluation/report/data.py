"""What the data holds, and what to beware of in it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from markupsafe import Markup

from linkstack.common.report.page import bullets, card, figures
from linkstack.data.pairs import distinct_pairs
from linkstack.graph import Graph
from linkstack.graph.relations import SIDES
from linkstack.scoring.expected import TestRows


def data_cards(graph: Graph, test: TestRows | None, metrics: Mapping[str, Any], of_lists: list[str]) -> list[Markup]:
    """The sizes of the data, and warnings about it and about the run whose `metrics` these are, and its lists."""
    sizes = _sizes(graph) | ({"test rows": len(test.pairs)} if test else {})
    notes = [*map(graph.terms.reword, dict.fromkeys([*metrics["warnings"], *of_lists])), *data_warnings(graph, test)]
    notes += [f"There is no file of {role}." for role in metrics["missing_inputs"]]
    return [
        card("Summary", figures({name: f"{count:,}" for name, count in sizes.items()})),
        card("Warnings", bullets(notes or ["None: no repeats, no overlap with the test pairs and no cold nodes."])),
    ]


def data_warnings(graph: Graph, test: TestRows | None) -> list[str]:
    """A sentence for each thing in the data that may mislead, such as repeated rows or cold nodes."""
    rows, distinct = _links(graph)
    counts = [(rows - distinct, rows, "link rows repeat an earlier one. That flatters the validation F1 on all pairs.")]
    for side in [1] if graph.has_one_kind else [0, 1]:
        is_cold = graph.is_cold(side)[:-1]
        counts.append((is_cold.sum(), len(is_cold), f"{SIDES[side]}s are cold: they have no link."))
    if (vectors := graph.load_vectors()[:-1]).shape[1]:
        counts.append(((~vectors.any(axis=1)).sum(), len(vectors), "papers have no vector, or one of zeros."))
    if test:
        cold, ends = (
            np.asarray(graph.cold_ends(test.pairs).any(axis=1)),
            "end" if graph.has_one_kind else "author or paper",
        )
        counts.append((test.known.sum(), len(cold), "test rows are training links, and are always labelled 1."))
        counts.append((cold.sum(), len(cold), f"test rows have a cold {ends}."))
    return [
        f"{count:,} of {total:,} ({count / total:.1%}) {graph.terms.reword(what)}"
        for count, total, what in counts
        if count
    ]


def _sizes(graph: Graph) -> dict[str, int]:
    """Data that is not scholarly lists only what it has."""
    nodes = {graph.terms.reword("authors"): graph.n_authors - 1, graph.terms.reword("papers"): graph.n_papers - 1}
    rows, distinct = _links(graph)
    others = {
        "co-author pairs": graph.coauthors.nnz // 2,
        "citations": graph.cites.nnz,
        "vector dimensions": graph.load_vectors().shape[1],
    }
    others = {name: count for name, count in others.items() if count or graph.terms.is_scholarly}
    others |= {f"{name} edges": counts.nnz for name, counts in graph.relation_counts.items()}
    return nodes | {"link rows": rows, "distinct links": distinct} | others


def _links(graph: Graph) -> tuple[int, int]:
    """The rows and the distinct links. An undirected link is stored in both directions, and counts once."""
    rows = graph.link_rows
    rows = rows[rows[:, 0] <= rows[:, 1]] if graph.kind == "undirected" else rows
    return len(rows), len(distinct_pairs(rows)[0])
