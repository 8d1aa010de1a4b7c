"""What the data holds, and what to beware of in it."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from linkstack.common.matrices import degrees
from linkstack.common.report.page import bullets, card, figures
from linkstack.graph import Graph
from linkstack.scoring.expected import TestRows


def data_cards(graph: Graph, test: TestRows | None, metrics: Mapping[str, Any], of_lists: list[str]) -> list[Markup]:
    """The sizes of the data, and warnings about it and about the run whose `metrics` these are, and its lists."""
    sizes = {
        "authors": graph.n_authors - 1,
        "papers": graph.n_papers - 1,
        "link rows": len(graph.link_rows),
        "distinct links": graph.history.nnz,
        "co-author pairs": graph.coauthors.nnz // 2,
        "citations": graph.cites.nnz,
        "vector dimensions": graph.load_vectors().shape[1],
        **({"test rows": len(test.pairs)} if test else {}),
    }
    notes = [*dict.fromkeys([*metrics["warnings"], *of_lists]), *data_warnings(graph, test)]
    notes += [f"There is no file of {role}." for role in metrics["missing_inputs"]]
    return [
        card("Summary", figures({name: f"{count:,}" for name, count in sizes.items()})),
        card("Warnings", bullets(notes or ["None: no repeats, no overlap with the test pairs and no cold nodes."])),
    ]


def data_warnings(graph: Graph, test: TestRows | None) -> list[str]:
    """A sentence for each thing in the data that may mislead, such as repeated rows or cold nodes."""
    cold_authors, cold_papers = degrees(graph.history) == 0, degrees(graph.readers) == 0
    repeats = len(graph.link_rows) - graph.history.nnz
    counts = [
        (
            repeats,
            len(graph.link_rows),
            "link rows repeat an earlier one. That flatters the validation F1 on all pairs.",
        ),
        (cold_authors[:-1].sum(), graph.n_authors - 1, "authors are cold: they have no link."),
        (cold_papers[:-1].sum(), graph.n_papers - 1, "papers are cold: they have no link."),
    ]
    if (vectors := graph.load_vectors()[:-1]).shape[1]:
        counts.append(((~vectors.any(axis=1)).sum(), len(vectors), "papers have no vector, or one of zeros."))
    if test:
        cold = cold_authors[test.pairs[:, 0]] | cold_papers[test.pairs[:, 1]]
        counts.append((test.known.sum(), len(cold), "test rows are training links, and are always labelled 1."))
        counts.append((cold.sum(), len(cold), "test rows have a cold author or paper."))
    return [f"{count:,} of {total:,} ({count / total:.1%}) {what}" for count, total, what in counts if count]
