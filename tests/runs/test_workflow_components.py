"""A user's own retriever and block, and vectors and scores from elsewhere, in a real run."""

import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from inspecting import checked_explanations, checked_tables
from linkstack import api
from workflow import ROOT, Workflow, replaced

RETRIEVER = '''
from linkstack import components

class Cited(components.Retriever):
    """What the history cites."""
    name = "cited"
    def scores(self, graph, authors, count):
        return graph.history[authors] @ graph.cites
'''
CONFIG = {
    "preset": "fast",
    "split": {"masks": 2},
    "blocks": ["metapath"],
    "recommend": {"blocks": ["metapath"], "stacker": "logistic"},
    "components": ["my_parts", "my_retriever.Cited"],
    "stacker": "logistic",
}
STAGE_2 = {
    "out_of_fold/logistic",
    "final_fit/logistic",
    "metrics",
    "scorer",
    "predict",
    "estimate",
    "decide/0.500000",
    "decide/auto",
}


def tutorial_code(language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def flow(tmp_path_factory, world):
    flow = Workflow(tmp_path_factory.mktemp("components"), world, CONFIG)
    flow.run_folder.mkdir()
    parts = [code for code in tutorial_code("python") if "check_component" not in code]
    (flow.run_folder / "my_parts.py").write_text("\n\n".join(parts))
    (flow.run_folder / "my_retriever.py").write_text(RETRIEVER)
    flow.run("submission", "recommend", "snapshots")
    return flow


def test_the_tutorial_builds_the_example_and_its_contract_test_passes(flow):
    example = ROOT / "examples/own_components"
    assert (example / "my_parts.py").read_text().endswith((flow.run_folder / "my_parts.py").read_text())
    assert tutorial_code("yaml")[-1] == (example / "config.yaml").read_text()
    assert len((example / "my_parts.py").read_text().splitlines()) < 100
    (test,) = (code for code in tutorial_code("python") if "check_component" in code)
    subprocess.run([sys.executable, "-c", f"{test}\ntest_my_parts()"], cwd=flow.run_folder, check=True)


def test_own_components_reach_the_metrics_the_lists_and_the_api(flow, world):
    metrics = json.loads((flow.results / "fast_metrics.json").read_text())
    assert metrics["blocks"] == {"metapath": 18, "fame": 2, "projection": 15} and metrics["oof_f1"] > 0.9
    columns = json.loads((flow.cache / "fast/examples/mask0/columns.json").read_text())["columns"]
    assert {"retrieval.cited_place", "fame.per_reader"} <= set(columns)
    run = api.load("tiny", "fast", folder=flow.run_folder)
    np.testing.assert_allclose(run.score(world.test), np.load(flow.results / "fast_scores.npy"), atol=1e-6)
    source = flow.run_folder / "my_parts.py"
    with replaced(source, source.read_bytes() + b"EDITED = True\n"), pytest.warns(match="my_parts has changed"):
        api.load("tiny", "fast", folder=flow.run_folder).score(world.test[:5])


def test_the_sampled_contributions_of_an_own_linear_stacker_are_its_terms(flow, run, world):
    _, table = checked_tables(run, flow.results / "fast", world.test)
    columns = checked_explanations(run, table)["stacker"].columns.set_index("column")
    other = run.explain(*table[table["scored_by"] == "stacker"].iloc[0, :2]).columns.set_index("column")
    fitted = json.loads((flow.cache / "fast/stackers/logistic.json").read_text())
    change = np.arcsinh(columns["value"]) - np.arcsinh(other["value"])
    terms = pd.Series(fitted["model"]["weights"], fitted["columns"]) * change
    assert terms.abs().max() > 0.1
    np.testing.assert_allclose((columns["contribution"] - other["contribution"])[terms.index], terms, atol=1e-5)
    assert "`tune` has nothing to search for the stacker logistic" in flow.run("tune", "--dry-run", fails=True)


def test_editing_a_module_or_a_setting_reruns_only_its_jobs(flow):
    fame, projection = ({f"block/{name}_val", f"block/{name}_test"} for name in ("fame", "projection"))
    assert flow.pending(fame={"smoothing": 5}) == fame | STAGE_2
    parts, retriever = flow.run_folder / "my_parts.py", flow.run_folder / "my_retriever.py"
    with replaced(parts, parts.read_bytes() + b"EDITED = True\n"):
        assert flow.pending() == fame | projection | {"embedding/projection"} | STAGE_2
    with replaced(retriever, retriever.read_bytes() + b"EDITED = True\n"):
        assert flow.pending() == set()
        assert {"examples/mask0", "reading_lists"} <= flow.pending("recommend")


def test_the_api_refuses_an_embedding_that_is_newer_than_the_scorer(flow, tmp_path):
    other = flow.copied_to(tmp_path)
    other.run("--until", "embedding_projection", projection={"steps": 1})
    with pytest.raises(api.InputError, match=r"projection\.npy has changed since .* was trained"):
        api.load("tiny", "fast", folder=other.run_folder).score([(0, 1)])


def test_a_model_that_is_trained_on_the_exported_snapshots_gives_its_own_values_as_columns(flow, tmp_path):
    other, expected = flow.copied_to(tmp_path), {}
    for folder in (other.results / "fast_snapshots").iterdir():
        links, pairs = (pd.read_csv(folder / f"{name}.csv") for name in ("links", "pairs"))
        readers = expected[folder.name] = links["paper"].value_counts().reindex(range(900), fill_value=0)
        pairs.assign(score=pairs["paper"].map(readers)).sample(frac=1).to_csv(folder / "scores.csv", index=False)
    vectors = np.random.default_rng(0).standard_normal((1020, 3))
    pd.DataFrame(vectors[:120]).rename_axis("author")[::-1].to_csv(other.run_folder / "authors.csv")
    np.save(other.run_folder / "papers.npy", vectors[120:])
    elsewhere = {
        "popular": {"scores": "submissions/tiny/fast_snapshots/{snapshot}/scores.csv"},
        "noise": {"authors": "authors.csv", "papers": "papers.npy"},
    }
    output = other.run(elsewhere=elsewhere)

    assert [name.split("_")[-1] for name in sorted(expected)] == ["all", "mask0", "mask1"]
    pairs, links = (np.load(other.cache / f"{name}_seed202_mask1.npy") for name in ("val_pairs", "train_rows"))
    assert expected[max(expected)].tolist() == np.bincount(links[:, 1], minlength=900).tolist()
    popular, noise = (np.load(other.cache / f"fast/columns/mask1/{name}.npy") for name in elsewhere)
    assert popular[:, 0].tolist() == expected[max(expected)][pairs[:, 1]].tolist()
    np.testing.assert_allclose(noise[:, 0], (vectors[pairs[:, 0]] * vectors[120 + pairs[:, 1]]).sum(axis=1), atol=1e-5)
    (warning,) = json.loads((other.results / "fast_metrics.json").read_text())["warnings"]
    assert warning.startswith("noise is the same for every training graph") and warning in output
    assert "embedding/noise" not in other.pending(elsewhere=elsewhere)
    np.save(other.run_folder / "papers.npy", vectors[:900])
    assert {job for job in other.pending(elsewhere=elsewhere) if "embedding" in job} == {"embedding/noise"}
