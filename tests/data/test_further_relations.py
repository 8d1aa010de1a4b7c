"""Relations beside the target: from a column of events, and from tables of their own."""

import logging

import numpy as np
import pandas as pd
import pytest

from helpers import read_folder
from linkstack.common.errors import InputError
from linkstack.common.store.files import load_record
from linkstack.data.dataset import save_dataset
from linkstack.data.terms import Terms
from linkstack.split.cache import CachedSplit
from linkstack.workflow.data_folder import DataFolder
from linkstack.workflow.plan import Plan

BUYS = [(user, 100 + (user * 7 + step) % 40) for user in range(20) for step in range(6)]
VIEWS = [(user, 100 + user % 45) for user in range(45)]


def save(folder, name, header, row, *tables):
    lines = [row.format(*edge) for table in tables for edge in table]
    (folder / name).write_text("\n".join([*filter(None, [header]), *lines]))


def save_events(folder, header="user,item,event", row="{},{},{}", buy="buy", view="view"):
    save(folder, "train.csv", header, row, [(*edge, view) for edge in VIEWS], [(*edge, buy) for edge in BUYS])


def edges_of(data):
    ids, found = (data.author_ids, data.paper_ids, np.array(data.labels.get("other_ids", []))), {}
    for number, *ends in data.relation_rows.tolist():
        relation = data.relations[number]
        pair = tuple(ids[side][node].item() for side, node in zip(relation.sides, ends, strict=True))
        found.setdefault(relation.name, []).append(pair)
    return found | {"link": list(zip(ids[0][data.links[:, 0]], ids[1][data.links[:, 1]], strict=True))}


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("user,item,event", "{},{},{}"),
        ("timestamp,visitorid,event,itemid", "1433221332,{0},{2},{1}"),
        ("Behavior Type,product_id,customer_id", "{2},{1},{0}"),
        ("drug,type,disease", "{0},{2},{1}"),
    ],
)
def test_a_column_of_events_needs_a_target_and_the_other_events_become_relations(tmp_path, header, row):
    save_events(tmp_path, header, row, buy=" Buy")
    with pytest.raises(InputError, match=r"holds buy \(120 rows\), view \(45 rows\), .* Set config key target"):
        read_folder(tmp_path)
    with pytest.raises(InputError, match="so no row is bought"):
        read_folder(tmp_path, target="bought")
    data = read_folder(tmp_path, target="BUY")
    assert edges_of(data) == {"link": BUYS, "view": VIEWS} and data.terms.link == "buy"
    assert data.relations[0].is_dated == ("timestamp" in header) == (len(data.link_dates) == len(BUYS))


def test_any_column_may_hold_the_events_and_several_of_them_may_be_the_target(tmp_path):
    rated = [(*edge, 4.0 + place % 2) for place, edge in enumerate(BUYS)]
    save(tmp_path, "train.csv", "user,item,rating", "{},{},{}", rated, [(*edge, 2) for edge in VIEWS])
    data = read_folder(tmp_path, target=[4, 5], files={"train": {"event": "rating"}})
    assert edges_of(data) == {"link": BUYS, "rating_2": VIEWS}


def test_events_may_be_ignored_or_be_the_items(tmp_path):
    save_events(tmp_path)
    assert edges_of(read_folder(tmp_path, files={"train": {"ignore": ["event"]}})) == {"link": VIEWS + BUYS}
    save(tmp_path, "train.csv", "member,event", "{},{}", BUYS)
    assert edges_of(read_folder(tmp_path)) == {"link": BUYS}


def test_an_empty_event_and_too_many_events_are_refused(tmp_path):
    save_events(tmp_path, view="")
    with pytest.raises(InputError, match="line 2: the event is missing"):
        read_folder(tmp_path, target="buy")
    save(tmp_path, "train.csv", "user,item,event", "{0},{1},e{0}", BUYS)
    with pytest.raises(InputError, match="19 events beside the target"):
        read_folder(tmp_path, target="e1")


@pytest.mark.parametrize(
    ("joins", "header", "row", "expected"),
    [
        (["user", "item"], "item_id,user_id", "{1},{0}", VIEWS),
        (["customers", "product"], "", "{} {}", VIEWS),
        (["item", "user"], "product,customer", "{1},{0}", VIEWS),
        (["user", "user"], "user_id,friend_id", "{0},{0}", [(user, user) for user, _ in VIEWS]),
        (["item", "item"], "to,from", "{1},100", [(100, item) for _, item in VIEWS]),
        (["brand", "item"], "product,brand", "{1},b{0}", [(item, f"b{user}") for user, item in VIEWS]),
        (["user", "group"], "customer,club", "{0},{1}", [(user, str(item)) for user, item in VIEWS]),
    ],
)
def test_a_table_joins_the_kinds_of_node_that_the_config_names(tmp_path, joins, header, row, expected):
    save(tmp_path, "train.csv", "customer,product", "{},{}", BUYS)
    save(tmp_path, "more.csv", header, row, VIEWS)
    config = {"relations": {"more": {"name": "more.csv", "joins": joins}}}
    assert edges_of(read_folder(tmp_path, **config)) == {"link": BUYS, "more": expected}
    plan = Plan({"data": str(tmp_path), "preset": "fast", **config})
    assert "relations" in plan.pipeline.blocks and not plan.unread()
    assert "relations" in [one.name for one in plan.pipeline.list_pipelines["authors"].config.retrievers]


def test_an_undirected_graphs_relation_has_both_directions(tmp_path):
    save(tmp_path, "edges.csv", "u,v", "{},{}", BUYS)
    save(tmp_path, "calls.csv", "u,v", "{},{}", VIEWS)
    data = read_folder(
        tmp_path, graph="undirected", relations={"call": {"name": "calls.csv", "joins": ["node", "node"]}}
    )
    assert edges_of(data)["call"] == sorted([*VIEWS, *(edge[::-1] for edge in VIEWS)])


@pytest.mark.parametrize(
    ("file", "row", "message"),
    [
        ({"joins": ["user", "item"]}, "{1},{0}", "the columns are swapped"),
        ({"joins": ["user", "user"]}, "{0},{1}", "no id in the column target is at that end of any link"),
        ({"joins": ["shop", "brand"]}, "{},{}", "relations.more.joins: at least one must be user or item"),
        ({"joins": ["user", "item"]}, "{},{},x", r"line 1: column 3 holds 'x'.* relations.more.third"),
        ({"joins": ["user", "item"], "name": "lost.csv"}, "{},{}", r"relations.more.name: .*lost.csv is missing"),
        ({}, "{},{}", "relations.more.joins needs a value"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(tmp_path, file, row, message):
    save(tmp_path, "train.csv", "user,item", "{},{}", BUYS)
    save(tmp_path, "more.csv", "", row, VIEWS[:20])
    with pytest.raises(InputError, match=message):
        read_folder(tmp_path, relations={"more": {"name": "more.csv", **file}})


def test_a_further_kind_with_the_ids_of_the_users_gets_a_warning(tmp_path, caplog):
    save(tmp_path, "train.csv", "user,item", "u{},i{}", BUYS)
    save(tmp_path, "more.csv", "user,friend", "u{0},u{0}", BUYS)
    with caplog.at_level(logging.WARNING):
        read_folder(tmp_path, relations={"more": {"name": "more.csv", "joins": ["user", "friend"]}})
    assert "makes the column friend of" in caplog.text


def test_a_data_folder_cannot_name_a_relation_outside_itself(tmp_path):
    (tmp_path / "linkstack.yaml").write_text("relations: {view: {name: ../views.csv, joins: [user, item]}}")
    with pytest.raises(InputError, match=r"cannot set `relations.view.name`"):
        Plan({"data": str(tmp_path)})


def test_another_target_is_other_data(tmp_path):
    save_events(tmp_path)
    assert (
        len({DataFolder({"data": str(tmp_path), "target": one}, []).inputs_checksum() for one in ("buy", "view")}) == 2
    )


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("customer_id,article_id", ("customer", "article", "link")),
        ("movieId,userId", ("user", "movie", "link")),
        ("Drugs,Diseases", ("drug", "disease", "link")),
        ("reader,doi", ("author", "paper", "cite")),
        ("", ("author", "paper", "cite")),
    ],
)
def test_the_terms_come_from_the_header_and_leave_the_fingerprint_alone(tmp_path, header, words):
    save(tmp_path, "train.csv", header, "{},{}", BUYS)
    summaries = []
    for terms in ({"link": "treat"}, {}):
        save_dataset(path := tmp_path / "cache/data/dataset.json", read_folder(tmp_path, terms=terms))
        summaries.append(load_record(path))
    assert summaries[0]["fingerprint"] == summaries[1]["fingerprint"] and summaries[0]["terms"]["link"] == "treat"
    assert tuple(CachedSplit.of_files(tmp_path / "cache").load().terms.plain().values()) == words


def test_users_and_items_with_citations_are_scholarly(tmp_path):
    pd.DataFrame(BUYS, columns=["user", "item"]).to_csv(tmp_path / "train.csv", index=False)
    (tmp_path / "paper_file_ann.txt").write_text("100 101")
    assert read_folder(tmp_path).terms == Terms()


def test_an_error_has_the_datas_words_but_for_its_path_and_its_quotes(tmp_path):
    (folder := tmp_path / "my paper shop").mkdir()
    save(folder, "train.csv", "user,item", "{},{}", BUYS, [(7, "paper")])
    with pytest.raises(InputError, match=r"my paper shop/train.csv, line 122: the item must be .*'paper'"):
        read_folder(folder, ids="integer")


def test_rewording_leaves_files_and_keys_alone():
    sentence = "An author's papers.csv, `papers`, per_author, /papers/ and co-authors name authors and a paper."
    assert Terms(author="user", paper="activity", link="link").reword(sentence + " Papers") == (
        "A user's papers.csv, `papers`, per_author, /papers/ and co-authors name users and an activity. Activities"
    )
