"""A collection's models and saved queries are its own, and follow its settings, by the commands and by the API."""

import json
import shutil
import subprocess

import pandas as pd
import pytest
import yaml

from collection_files import AUTHOR, CONFIG, RECORDS, command, has_trained, table, training_command, write_records
from linkstack import api
from workflow import LINKSTACK

ASK = "--author", AUTHOR
OWN_RETRIEVER = """
from linkstack.components import QueryRetriever, Sparse
import numpy as np
class Only(QueryRetriever):
    name = "only"
    def for_queries(self, graph, queries, count):
        return Sparse(np.tile([float(id.startswith("{}")) for id in [*graph.paper_ids, ""]], (len(queries), 1)))
"""


def listed(folder, data, *arguments):
    """The list, from a command that must not train."""
    assert not has_trained(command(folder, "suggest", data, *arguments, "--out", "asked.csv", "--replace"))
    return table(folder / "asked.csv")


def test_a_collection_that_is_moved_and_renamed_answers_the_same_from_any_folder(project, tmp_path):
    expected, elsewhere = table(project / "list.csv"), tmp_path / "elsewhere"
    elsewhere.mkdir()
    (elsewhere / "config.yaml").write_text("{preset: reference, seed: 7}")
    pd.testing.assert_frame_equal(listed(elsewhere, project / "earth", *ASK), expected)
    moved = shutil.move(project / "earth", tmp_path / "{sent} 地球")
    shutil.rmtree(project)
    pd.testing.assert_frame_equal(listed(elsewhere, moved, *ASK), expected)
    assert api.open_collection(moved).recommend(AUTHOR, titled=True)["paper"].tolist() == expected["paper"].tolist()
    assert {path.name for path in elsewhere.iterdir()} == {"config.yaml", "asked.csv"}


def test_the_api_finds_names_and_dois_and_prints_nothing(project, capfd):
    people = [{"name": "Núñez, José", "id": "A7"}, {"name": "Núñez, Julia", "id": "A8"}]
    write_records(project / "named.jsonl", [RECORDS[200] | {"authors": people}])
    command(project, "update", "earth", "named.jsonl")
    collection = api.open_collection(project / "earth")
    pd.testing.assert_frame_equal(collection.recommend("jose nunez"), collection.recommend("A7"))
    with pytest.raises(api.InputError, match=r'(?s)2 authors fit.*"A7": Núñez, José, 1 work, “Study 200'):
        collection.recommend("J. Nunez")
    by_id = collection.recommend_for_papers(["w190", "w200"], exclude=["w194"])
    by_doi = collection.recommend_for_papers(["https://doi.org/10.1000/W190", "10.1000/w200"], exclude=["10.1000/w194"])
    pd.testing.assert_frame_equal(by_doi, by_id)
    assert collection.suggest(authors=["Jose Nunez"], references=["doi:10.1000/w3"]).attrs["unknown_authors"] == 0
    assert capfd.readouterr() == ("", "")


def test_an_open_collection_is_not_disturbed_by_an_update(project):
    command(project, "update", "earth", "0.jsonl")
    one, other = (api.open_collection(project / "earth") for _ in range(2))
    expected = one.suggest(title="topic1word9 topic1word10")
    command(project, "update", "earth", "1.jsonl")
    pd.testing.assert_frame_equal(other.suggest(title="topic1word9 topic1word10"), expected)


def test_a_longer_list_starts_as_a_shorter_one(project):
    write_records(project / "untitled.jsonl", [{"paper": "u", "doi": "10.1000/u", "references": ["w199"]}])
    command(project, "update", "earth", "untitled.jsonl")
    short, middling, long = (listed(project, "earth", *ASK, "--k", k) for k in (5, 100, 800))
    assert len(long) > 120 and long["score"].astype(float).is_monotonic_decreasing
    pd.testing.assert_frame_equal(long[:5], short)
    pd.testing.assert_frame_equal(long[:100], middling)


@pytest.mark.parametrize("source", ["other.jsonl", "base.jsonl"])
def test_a_collection_of_the_same_name_leaves_anothers_files_alone(project, source):
    before = (project / "list.csv").read_bytes()
    command(project, "import", source, "bio/earth")
    assert "list.csv" not in command(project, "update", "bio/earth", "0.jsonl")
    assert (project / "list.csv").read_bytes() == before


def test_a_copy_leaves_the_files_of_its_original_alone_but_a_renamed_collection_keeps_them(project):
    before = (project / "list.csv").read_bytes()
    command(project, "suggest", "earth", "--saved", "me", "--out", "list.csv")
    shutil.copytree(project / "earth", project / "copy")
    assert "list.csv" not in command(project, "update", "copy", "0.jsonl")
    assert (project / "list.csv").read_bytes() == before
    (project / "earth").rename(project / "renamed")
    assert "Wrote list.csv" in command(project, "update", "renamed", "0.jsonl")
    (project / "renamed").rename(project / "earth")
    shutil.copytree(project / "earth", project / "second copy")
    assert "list.csv" not in command(project, "update", "second copy", "1.jsonl")


def test_the_papers_to_leave_out_do_not_drift(project):
    excluded = set(table(project / "list.csv")["paper"])
    command(project, "suggest", "earth", *ASK, "--exclude", "list.csv", "--save", "more", "--out", "second.csv")
    for number in range(3):
        command(project, "update", "earth", f"{number}.jsonl")
        assert not excluded & set(table(project / "second.csv")["paper"])
    assert (table(project / "second.csv")["new"] == "yes").any()
    assert not excluded & set(listed(project, "earth", *ASK, "--exclude", "list.csv")["paper"])


def test_an_edit_to_the_tables_is_answered_from_at_once(project):
    first, second = table(project / "list.csv")["paper"][:2]
    papers = table(project / "earth/papers.csv").set_index("paper")
    papers.loc[first, "retracted"], papers.loc[second, ["retracted", "date"]] = "yes", ("no", "14 Mar 2016")
    papers.to_csv(project / "earth/papers.csv")
    command(project, "update", "earth", "0.jsonl")
    found = listed(project, "earth", "--title", papers.loc[second, "abstract"], "--library", "1.jsonl", "--k", "200")
    assert first not in set(found["paper"])
    assert listed(project, "earth", *ASK, "--k", "200").set_index("paper").loc[second, "year"] == "2016"


def test_two_updates_at_once_both_count(project):
    runs = [
        subprocess.Popen([*LINKSTACK, "update", "earth", f"{number}.jsonl"], cwd=project, stdout=subprocess.DEVNULL)
        for number in range(4)
    ]
    assert [run.wait() for run in runs] == [0] * 4
    assert set(table(project / "earth/papers.csv")["paper"]) == {record["paper"] for record in RECORDS[:240]}


def test_saved_models_name_no_import_path(project):
    for path in (paths := list(project.rglob("*reranker.json"))):
        assert "linkstack." not in path.read_text() and json.loads(path.read_text())["recipe"]["retrievers"]
    assert len(paths) == 3


@pytest.mark.slow
def test_an_import_of_other_data_takes_no_models_over_and_leaves_the_files_of_a_lost_author(project):
    before = (project / "list.csv").read_bytes()
    assert f"no longer has {AUTHOR}" in command(project, "import", "other.jsonl", "earth", "--replace")
    assert "Wrote list.csv" not in command(project, "update", "earth", "0.jsonl")
    assert (project / "list.csv").read_bytes() == before
    assert has_trained(training_command(project, "suggest", "earth", *ASK, "--out", "list.csv"))


@pytest.mark.slow
def test_an_edit_to_a_preset_file_or_a_component_trains_again_and_nothing_else_does(project, tmp_path):
    def asked(folder):
        output = training_command(
            folder, "suggest", project / "earth", "--title", "topic1word9", "--k", "500", "--out", out
        )
        return has_trained(output), set(table(out)["paper"])

    def preset(**changes):
        settings = CONFIG | {"suggest": CONFIG["suggest"] | {"retrievers": ["only"]}} | changes
        (project / "lean.yaml").write_text(yaml.safe_dump({"extends": "fast", "components": ["mine"], **settings}))

    out = project / "out.csv"
    (project / "config.yaml").write_text("preset: lean.yaml")
    (project / "mine.py").write_text(OWN_RETRIEVER.format("w1"))
    preset()
    trains, papers = asked(project)
    assert trains and len(papers) == 111
    preset(lightgbm={"leaves": 5})
    assert asked(tmp_path) == (False, papers)
    preset(ranker={"width": 4, "final_networks": 1})
    assert asked(project) == (True, papers)
    (project / "mine.py").write_text(OWN_RETRIEVER.format("w"))
    trains, papers = asked(project)
    assert trains and len(papers) == 200


@pytest.mark.slow
def test_a_plain_folder_follows_the_preset_that_the_config_names(project):
    def retrievers():
        stored = max(project.rglob("reranker.json"), key=lambda path: path.stat().st_mtime)
        return [each["name"] for each in json.loads(stored.read_text())["recipe"]["retrievers"]]

    (project / "plain").mkdir()
    shutil.copy(project / "earth/bipartite_train_ann.txt", project / "plain")
    settings = CONFIG | {"ids": "text", "split": {"masks": 1}, "contrastive": {"epochs": 2, "dims": [4]}}
    for preset in ("fast", "full"):
        (project / "config.yaml").write_text(yaml.safe_dump(settings | {"preset": preset}))
        assert has_trained(training_command(project, "suggest", "plain", *ASK))
        assert ("contrastive" in retrievers()) == (preset == "full")
    assert len(api.open_collection(project / "plain").recommend(AUTHOR)) == 20


@pytest.mark.slow
def test_train_learns_from_what_updates_added_and_only_then(project):
    assert "trained already" in training_command(project, "train", "earth")
    command(project, "update", "earth", "0.jsonl")
    assert has_trained(training_command(project, "train", "earth"))
    assert not has_trained(training_command(project, "suggest", "earth", *ASK, "--retrain"))
    assert not list(project.rglob("cached_scores"))
