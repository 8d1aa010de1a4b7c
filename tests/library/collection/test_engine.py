"""The key `engine` and a training's backtests decide which model makes a list. No setting is passed over in silence."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

from collection_files import AUTHOR, CONFIG, RECORDS, command, has_trained, training_command, write_records
from linkstack import api
from linkstack.common import machine
from linkstack.evaluation.backtest import compare_lists
from linkstack.library.collection.models import TRAINED, Models

ASK = "suggest", "earth", "--author", AUTHOR
KINDS = {"authors": "Authors", "readers": "Libraries", "drafts": "Drafts"}
UNSET = {key: value for key, value in CONFIG.items() if key != "engine"}
pytestmark = pytest.mark.filterwarnings("ignore:the built-in model")


def configure(folder, **config):
    (folder / "config.yaml").write_text(yaml.safe_dump(config))


def lists_of(folder):
    earth = api.open_collection(folder / "earth")
    library = [record["paper"] for record in RECORDS[100:200:3]]
    found = earth.recommend(AUTHOR), earth.recommend_for_papers(library), earth.suggest(title="topic1word9")
    return {task: table.to_csv() for task, table in zip(KINDS, found, strict=True)}


def lists_by_engine(folder):
    configure(folder, engine="built_in")
    assert "Nothing is trained" in command(folder, "train", "earth")  # but it now follows this folder's config.yaml
    found = {}
    for engine in ("built_in", "workflow"):
        configure(folder, **UNSET, engine=engine)
        found[engine] = lists_of(folder)
    assert all(found["built_in"][task] != found["workflow"][task] for task in KINDS)
    configure(folder, **UNSET)
    return found


@pytest.mark.parametrize(
    ("version", "changes", "is_current"),
    [(3, {"width": 128, "item_width": 32, "epochs": 6}, True), (3, {"batch": 64}, False), (4, {"width": 128}, False)],
)
def test_an_upgrade_that_retunes_the_network_leaves_a_collections_models_current(earth, version, changes, is_current):
    configure(Path(), preset="full", recommend={"stacker": "neural"})
    models = Models(earth, Path())
    (made_with := models.made_with())["settings"]["stacker neural"] |= changes
    (earth / TRAINED).parent.mkdir(exist_ok=True)
    (earth / TRAINED).write_text(json.dumps({"format": version, "made_with": made_with}))
    assert models.are_current() == is_current


@pytest.mark.parametrize(
    ("name", "settings", "named"),
    [
        ("config.yaml", {"time": {"snapshots": 2}, "ranker": {"width": 8}}, "ranker.width, time.snapshots"),
        ("config.yaml", {"engine": "built_in", "seed": 7, "metric": "auc"}, "seed"),
        ("earth/linkstack.yaml", {"ids": "text", "text": {"dim": 8}}, "text.dim"),
    ],
)
def test_a_setting_swaps_no_engine_and_is_named(earth, run, name, settings, named):
    before = run(*ASK)
    Path(name).write_text(yaml.safe_dump(settings))
    warning = f"warning: the built-in model does not read {named}. "
    assert (said := run(*ASK)).startswith(before + warning) and "set `engine: workflow`" in said


def test_vectors_and_filters_are_named_too_and_the_api_warns(earth, run):
    np.save(earth / "feature.npy", np.ones((1, 2)))
    (earth / "feature_ids.txt").write_text("w1\n")
    (earth / "linkstack.yaml").write_text("{ids: text, suggest: {k: 5}}")
    with pytest.warns(UserWarning) as caught:
        api.open_collection(earth)
    vectors, filters = (str(each.message) for each in caught)
    assert "does not read feature.npy" in vectors and "only the targets of `linkstack run` read suggest.k" in filters


def test_a_misspelt_engine_is_not_taken_for_a_setting_of_the_workflow(earth, run):
    configure(Path(), egnine="workflow")
    assert "has no key egnine. Did you mean engine?" in (said := run(*ASK)) and "does not read" not in said


def test_the_starter_config_gives_no_warning_and_an_unknown_engine_is_refused(earth, run):
    run("init")
    assert "warning" not in run(*ASK)
    configure(Path(), engine="fast")
    assert "config key engine: Input should be 'auto', 'built_in' or 'workflow'" in run(*ASK, fails=True)


def test_a_folder_that_no_import_wrote_has_the_built_in_model_only_if_that_is_asked_for(earth, run):
    Path("plain").mkdir()
    shutil.copy(earth / "bipartite_train_ann.txt", "plain")
    configure(Path(), ids="text")
    assert not Models(Path("plain"), Path()).are_ready()
    configure(Path(), ids="text", engine="built_in")
    assert "plain has no citations between papers" in run("suggest", "plain", "--author", AUTHOR)
    for name in ("paper_file_ann.txt", "wrote.csv"):
        shutil.copy(earth / name, "plain")
    said = run("suggest", "plain", "--author", AUTHOR)
    assert not has_trained(said) and "warning" not in said and "book1-" in said


def test_each_kind_of_list_comes_from_the_engine_that_won_its_backtest(project):
    expected, record = lists_by_engine(project), json.loads((project / "earth" / TRAINED).read_text())
    assert lists_of(project) == expected["workflow"]  # with no backtest, as a release stored them
    for won in (["authors"], ["readers", "drafts"], []):
        record["backtests"] = {task: {"workflow_wins": task in won} for task in KINDS}
        (project / "earth" / TRAINED).write_text(json.dumps(record))
        assert lists_of(project) == {task: expected["workflow" if task in won else "built_in"][task] for task in KINDS}


def test_models_whose_settings_have_changed_give_way_with_a_word(project):
    configure(project, **UNSET)
    assert "warning" not in command(project, *ASK)
    configure(project, **UNSET | {"time": {"snapshots": 3}})
    said = command(project, *ASK)
    assert "serves in place of the models" in said and "Run `linkstack train`" in said and not has_trained(said)


def test_the_light_install_answers_for_a_trained_collection_unless_the_engine_is_the_workflow(project, monkeypatch):
    monkeypatch.setattr(machine, "FULL_ONLY", ["not_installed"])
    assert "this is the light install" in command(project, *ASK, fails=True)
    configure(project, **UNSET)
    assert "They need the full linkstack" in (said := command(project, *ASK)) and "Reading list for" in said


def test_the_workflow_wins_only_by_more_than_the_standard_error_of_its_gain():
    answers = np.column_stack([np.arange(25), np.zeros(25, int)])

    def finding(queries):
        return np.column_stack([np.arange(25), ~np.isin(np.arange(25), queries)])

    clear = compare_lists(finding(range(10)), finding(range(15)), answers)
    assert (clear["built_in"]["recall"], clear["workflow"]["recall"], clear["workflow_wins"]) == (0.4, 0.6, True)
    assert clear["gain_error"] == pytest.approx((0.2 * 0.8 / 24) ** 0.5)
    assert not compare_lists(finding(range(10)), finding(range(11)), answers)["workflow_wins"]
    # A gain of 0.16, by 14 wins and 10 losses, has an error of 0.2.
    assert not compare_lists(finding(range(10)), finding(range(10, 24)), answers)["workflow_wins"]
    assert not compare_lists(finding(range(15)), finding(range(10)), answers)["workflow_wins"]


def test_a_collection_with_no_references_has_nothing_to_train_on(run):
    write_records(Path("a.jsonl"), [{"title": record["title"], "date": record["date"]} for record in RECORDS])
    run("import", "a.jsonl", "earth")
    assert re.search("has 0 distinct links .* needs 100. The built-in model serves", run("train", "earth"))


@pytest.mark.slow
def test_train_prints_both_figures_and_the_lists_follow_what_it_says(run, tmp_path):
    write_records(tmp_path / "a.jsonl", RECORDS)
    run("import", "a.jsonl", "earth")
    configure(tmp_path, **UNSET)
    said = training_command(tmp_path, "train", "earth")
    expected, found = lists_by_engine(tmp_path), lists_of(tmp_path)
    figure = r"(-?\+?[\d.]+) ± ([\d.]+)"
    for task, title in KINDS.items():
        line = rf"{title}: recall@20 on \d+ held-out lists is {figure} built in, and {figure} trained \(gain {figure}\)"
        *figures, serving = re.search(rf"{line}. The (\S+) model serves", said).groups()
        built_in, _, trained, _, gain, error = map(float, figures)
        assert min(built_in, trained) > 0.3 and gain == pytest.approx(trained - built_in, abs=0.0015)
        assert (serving == "trained") == (gain > error) or gain == error
        assert found[task] == expected["workflow" if serving == "trained" else "built_in"][task]
    again = command(tmp_path, "train", "earth")
    assert "trained already" in again and said.endswith(again.partition("\n")[2])
