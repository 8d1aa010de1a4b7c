"""Read a finished run, and lay its cards out as a page."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from linkstack.common.matrices import degrees
from linkstack.common.report.cards import time_per_rule
from linkstack.common.report.page import card, table, write_page
from linkstack.common.store.arrays import Stored, Subset, Table
from linkstack.common.store.files import FilePath, load_record
from linkstack.data.terms import Terms
from linkstack.evaluation.report.accuracy import accuracy_cards, degree_cards
from linkstack.evaluation.report.backtest import backtest_cards
from linkstack.evaluation.report.columns import drift_cards, importance_card, read_rows, sample_of
from linkstack.evaluation.report.data import data_cards
from linkstack.evaluation.report.headline import headline
from linkstack.evaluation.report.lists import list_cards
from linkstack.evaluation.report.models import model_cards
from linkstack.evaluation.report.slices import slice_cards
from linkstack.graph import Graph
from linkstack.recommend.recommender import Recommender
from linkstack.recommend.saved_models import SavedModels
from linkstack.scoring.expected import TestRows
from linkstack.scoring.scorer import Scorer
from linkstack.scoring.validation import Validation


def write_report(
    path: FilePath,
    files: Mapping[str, Any],
    title: str,
    ratios: list[float],
    slices: list[str] | None,
    about: Mapping[str, Any],
) -> None:
    """Write the page from the inputs of rule `write_report`.

    `slices` are the attributes to slice the errors by. `about` has the components, settings and version.
    """
    work = Path(files["scorer"]).parent
    recommender = Recommender(SavedModels(work))
    graph, validation = recommender.models.corpus("authors").graph, Validation(files, known_first=False)
    scores = validation.load_scores(files["scores"])
    metrics, quality = load_record(files["metrics"]), load_record(files["list_metrics"])
    test = TestRows.load(files, files["test_scores"][0]) if files["test"] else None
    sections = {
        "Data": data_cards(graph, test, metrics, quality["warnings"]),
        "Accuracy": accuracy_cards(validation, scores, pd.read_csv(files["ablation"]), ratios),
        "Models": model_cards(pd.read_csv(files["stage1"]), _comparison(files)),
        "Where it fails": [
            *degree_cards(validation, scores, _node_degrees(validation, files), _end_names(graph)),
            *slice_cards(graph, validation, scores, slices),
        ],
        "Blocks and drift": _column_cards(validation, scores, test, files),
        graph.terms.reword("Reading lists"): list_cards(recommender, quality),
        "This run": _about_cards(about, graph.terms),
        "Time": time_per_rule([work.parent / "logs", work / "logs"]),
    }
    if "methods" in quality:
        sections = {"Backtest": backtest_cards(quality, graph.terms), **sections}
    lead, figures = headline(metrics, quality, list(map(load_record, files["test_links"])), graph.terms)
    write_page(path, title, figures, {name: cards for name, cards in sections.items() if cards}, lead)


def _comparison(files: Mapping[str, Any]) -> dict[str, Any] | None:
    """What the target `compare` last wrote, unless that was of other data."""
    found = [load_record(path) for path in files["comparison"]]
    return found[0] if found and found[0]["dataset"] == load_record(files["dataset"])["fingerprint"] else None


def _about_cards(about: Mapping[str, Any], terms: Terms) -> list[Markup]:
    shown = {key: json.dumps(value, ensure_ascii=False) for key, value in about["settings"].items()}
    components = pd.DataFrame(about["components"])
    components["What it does"] = components["What it does"].map(terms.reword)
    return [
        card("Components", table(components), wide=True),
        card(
            f"Settings, for linkstack {about['version']}",
            table(pd.DataFrame(shown.items(), columns=["key", "value"])),
            wide=True,
        ),
    ]


def _node_degrees(validation: Validation, files: Mapping[str, Any]) -> np.ndarray:
    found = []
    for cached, path in zip(validation.splits, files["pairs"], strict=True):
        graph, (authors, papers) = cached.load(), cached.stored(path).values.T
        found.append(np.column_stack([degrees(graph.history)[authors], degrees(graph.readers)[papers]]))
    return np.sort(np.vstack(found)) if validation.splits[0].graph_kind == "undirected" else np.vstack(found)


def _end_names(graph: Graph) -> list[str]:
    """What the two columns of `_node_degrees` are."""
    if graph.has_one_kind:
        undirected = ["the lower degree of the two ends", "the higher degree of the two ends"]
        return undirected if graph.kind == "undirected" else ["the source's out-degree", "the target's in-degree"]
    return [f"{graph.terms.author} degree", f"{graph.terms.paper} degree"]


def _column_cards(
    validation: Validation, scores: np.ndarray, test: TestRows | None, files: Mapping[str, Any]
) -> list[Markup]:
    first_holdout, size = validation.table(0, files["columns"]), len(Stored(files["pairs"][0]))
    places = first_holdout.places[first_holdout.places < size]  # any further non-links come last
    chosen = sample_of(~validation.known[places])
    rows, labels = read_rows(first_holdout, chosen), validation.labels[places][chosen]
    cards = [importance_card(Scorer.load(files["scorer"]).stage, rows, labels, first_holdout.columns)]
    if test and not test.known.all():
        pairs, listing = map(Stored, files["test"][:2])
        unseen = np.zeros(len(pairs), dtype=bool)
        unseen[listing.values[~test.known]] = True
        subset = Subset.load(files["test_open"][0], pairs.fingerprint) if files["test_open"] else None
        columns = Table(files["test_columns"], subset, pairs=pairs.fingerprint)
        test_rows = read_rows(columns, sample_of(unseen[columns.places]))
        both = {"validation": scores[~validation.known], "test": test.scores[~test.known]}
        cards += drift_cards({"validation": rows, "test": test_rows}, both, first_holdout.columns)
    return cards
