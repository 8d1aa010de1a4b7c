"""LightGCN's and RecBole's files, and lists that are scored on the user's own test links."""

import gzip
import json
import re

import numpy as np
import pandas as pd
import pytest

from linkstack.common.errors import InputError
from linkstack.data.links import read_links
from linkstack.evaluation.given_links import out_of_reach, score_lists
from linkstack.workflow.plan import Plan
from workflow import Workflow

LINKS = [[3, 10], [3, 11], [3, 7], [5, 10]]
INTER = "item_id:token\tuser_id:token\trating:float\ttimestamp:float\n" + "".join(
    f"{paper}\t{author}\t4.5\t881250949\n" for author, paper in LINKS
)


def links_in(folder, texts, role="train", **config):
    for name, text in texts.items():
        (folder / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    plan = Plan({"data": str(folder), "preset": "fast", **config})
    assert not plan.learns_in_time
    return read_links(plan.inputs[role][0], getattr(plan.settings.files, role), plan.settings.ids == "integer")


@pytest.mark.parametrize(
    "files",
    [
        {"train.txt": "3 10 11 7\n4\n5 10\n"},
        {"train.txt": "\ufeff# users\r\n3\t10\t11\t7 \r\n\r\n4 \r\n5\t10"},
        {"train.txt": "3,10,11,7\n,,,\n5,10,,\n"},
        {"train.txt.gz": "3 10 11 7\n5 10\n"},
        {"train.txt": "user item\n3 10\n3 11\n3 7\n5 10\n"},
        {"films.inter": INTER},
        {"films.train.inter.gz": INTER},
        {"films.train.inter": INTER, "films.valid.inter": "", "films.test.inter": ""},
        {"bipartite_train_ann.txt": "3 10\n3 11\n3 7\n5 10\n", "train.txt": "1 2 3\n"},
    ],
)
def test_the_training_links_are_found_and_read_with_no_config(tmp_path, files):
    assert links_in(tmp_path, files).to_numpy().tolist() == LINKS


@pytest.mark.parametrize(
    ("files", "config"),
    [
        ({"train.txt": "1 2\n", "test.txt": "3 10 11 7\n5 10\n"}, {}),
        ({"a.train.inter": "", "a.test.inter": INTER}, {}),
        ({"a.train.inter": "", "a.test.inter": INTER, "b.train.inter": ""}, {"train": {"name": "a.train.inter"}}),
        ({"train.txt": "1 2\n", "test.txt": "3 10 11 7\n5 10\n"}, {"test_links": {"name": "test.txt"}}),
        ({"a.inter": "", "b.inter": INTER}, {"train": {"name": "a.inter"}, "test_links": {"name": "b.inter"}}),
        ({"later.dat": "3 10 11 7\n5 10\n"}, {"test_links": {"name": "later.dat", "layout": "lists"}}),
    ],
)
def test_so_are_the_test_links(tmp_path, files, config):
    assert links_in(tmp_path, files, "test_links", files=config).to_numpy().tolist() == LINKS


@pytest.mark.parametrize("name", ["x.inter", "train.txt"])
def test_a_file_that_the_config_names_is_a_table_with_the_columns_of_its_header(tmp_path, name):
    table = "paper author\n" + "".join(f"{paper} {author}\n" for author, paper in LINKS)
    assert links_in(tmp_path, {name: table}, files={"train": {"name": name}}).to_numpy().tolist() == LINKS


def test_lists_that_the_config_names_are_told_of_their_layout(tmp_path):
    with pytest.raises(InputError, match="set this file's `layout` to lists"):
        links_in(tmp_path, {"train.txt": "3 10 11 7\n5 10\n"}, files={"train": {"name": "train.txt"}})


def test_recboles_timestamps_are_dates_on_request(tmp_path):
    (tmp_path / "a.inter").write_text(INTER)
    plan = Plan({"data": str(tmp_path), "files": {"train": {"date": "timestamp:float"}}})
    links = read_links(plan.inputs["train"][0], plan.settings.files.train, True)
    assert plan.learns_in_time and links["timestamp:float"].tolist() == ["881250949"] * 4


def test_recboles_further_columns_are_passed_over_and_its_label_is_not(tmp_path):
    rows = "".join(f"{author}\t{paper}\t-97.5\t0\t1\n" for author, paper in LINKS)
    table = f"user_id:token\titem_id:token\tlongitude:float\tnum_repeat:float\tlabel:float\n{rows}9\t9\t1\t1\t0\n"
    assert links_in(tmp_path, {"a.inter": table}).to_numpy().tolist() == LINKS


def test_test_links_are_never_taken_for_training_links(tmp_path):
    (tmp_path / "a.test.inter").write_text(INTER)
    assert not Plan({"data": str(tmp_path)}).inputs["train"]


def test_links_that_no_list_can_hold_are_counted():
    links = pd.DataFrame([[3, 10], [3, 99], [5, 7], [5, 98]], index=[1, 1, 2, 2])
    trained, unknown = out_of_reach(links, np.array([3, 5]), np.array([7, 10]), np.array([[1, 0], [0, 0]]))
    assert trained.startswith("1 of the 4 test links are also training links, the first on line 2")
    assert unknown.startswith("2 of the 4 test links name a paper that no other file does, the first on line 1")


def test_text_ids_keep_their_commas_and_their_lines(tmp_path):
    links = links_in(tmp_path, {"train.txt": "ann 10.1/a,b 007\n\nNA x\n"}, ids="text")
    assert links.to_numpy().tolist() == [["ann", "10.1/a,b"], ["ann", "007"], ["NA", "x"]]
    assert links.index.tolist() == [1, 1, 3]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"train.txt": "3 10 11\n5 10 x 4\n"}, "train.txt, line 2: the paper must be a whole number.*not 'x'"),
        ({"train.txt": "3 10 11\nu5 10 4\n"}, "train.txt, line 2: the author must be a whole number.*not 'u5'"),
        ({"train.txt": "3 10 5\n3 11 4\n"}, "train.txt, line 2: author 3 has a second line"),
        ({"a.inter": "user_id:token\titem_id:token\tkind\n3\t10\t0\n"}, "line 2: column 3 holds '0'"),
        ({"train.txt": "".join(f"{n} {n + 7} {n % 5}\n" for n in range(60))}, "line 1: column 3 looks like a rating"),
        ({"a.inter": INTER, "b.inter": INTER}, "holds a.inter and b.inter. Choose"),
    ],
)
def test_what_may_not_be_a_link_is_refused(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        links_in(tmp_path, files)


def test_the_fields_other_files_are_not_sent_to_the_importer(tmp_path):
    for name in ("train.txt", "user_list.txt", "item_list.txt"):
        (tmp_path / name).write_text("1 2\n")
    (line,) = Plan({"data": str(tmp_path)}).unread()
    assert line.startswith("not read: item_list.txt, user_list.txt. Of LightGCN's") and "import" not in line


@pytest.mark.slow
@pytest.mark.parametrize("k", [1, 5, 20])
def test_every_metric_and_cutoff_equals_those_of_ranx(tmp_path, monkeypatch, k):
    monkeypatch.setattr("numba.config.DISABLE_JIT", True)  # ranx would take half a minute to compile
    import ranx

    rng = np.random.default_rng(k)
    lists = {f"u{user}": rng.permutation(40)[: rng.integers(1, 21)] for user in rng.permutation(60)[:50]}
    truth = {f"u{user}": rng.permutation(45)[: rng.integers(1, 30)] for user in range(55)}
    listed, links = (
        pd.Series(each).explode().rename_axis("author").reset_index(name="paper") for each in (lists, truth)
    )
    listed.to_csv(tmp_path / "lists.csv", index=False)
    ours = score_lists(tmp_path / "lists.csv", pd.concat([links, links[:9]]), tmp_path / "test.txt", k)

    qrels = ranx.Qrels({user: dict.fromkeys(map(str, papers), 1) for user, papers in truth.items()})
    run = ranx.Run({user: {str(one): 1 / (1 + at) for at, one in enumerate(some)} for user, some in lists.items()})
    theirs = ranx.evaluate(qrels, run, [f"recall@{k}", f"ndcg@{k}"], make_comparable=True)
    assert [ours["recall"], ours["ndcg"]] == pytest.approx(list(theirs.values()), rel=1e-12)
    found = {f"{name}@{row['k']}": row[name] for row in ours["cutoffs"] for name in ("recall", "ndcg", "map", "mrr")}
    assert found == pytest.approx(ranx.evaluate(qrels, run, list(found), make_comparable=True), rel=1e-12)
    assert [row["k"] for row in ours["cutoffs"]] == [cutoff for cutoff in (1, 5, 10, 20) if cutoff <= k]
    assert ours["warnings"][0].startswith(f"{len(set(truth) - set(lists))} of the 55 authors")


@pytest.mark.slow
def test_test_links_are_scored_and_reach_no_other_job(tmp_path, world):
    def write(name, pairs):
        papers = pd.DataFrame(pairs).drop_duplicates().groupby(0)[1].agg(list)
        (flow.data / name).write_text(
            "".join(" ".join(map(str, [user, *some])) + "\n" for user, some in papers.items())
        )

    small = {"preset": "fast", "split": {"masks": 1}, "recommend": {"blocks": ["peers"], "stacker": "lightgbm"}}
    flow = Workflow(tmp_path, None, small)
    flow.data.mkdir()
    write("train.txt", world.train)
    write("test.txt", world.test[world.test_labels == 1])
    output = flow.run("recommend")
    found = json.loads((flow.results / "fast_test_links.json").read_text())
    assert f"Test recall@20 {found['recall']:.4f}, NDCG@20 {found['ndcg']:.4f}" in output and "not read" not in output

    lists = pd.read_csv(flow.results / "fast_recommendations.csv")
    write("test.txt", lists.loc[lists["rank"] <= 3, ["author", "paper"]].to_numpy())
    output = flow.run("recommend")
    assert "Test recall@20 1.0000, NDCG@20 1.0000" in output and found["recall"] < 1
    assert set(re.findall(r"rule (\w+):", output)) == {"score_lists", "recommend"}
