import json
import re

import numpy as np
import pandas as pd
import pytest

from linkstack.common.errors import InputError
from linkstack.companions.online.demo import generate
from linkstack.companions.online.history import History
from linkstack.companions.online.memory import Memory
from linkstack.companions.online.plan import OnlinePlan
from linkstack.companions.online.replay import Learner, batches_of, replay
from linkstack.companions.online.schema import Schema
from linkstack.companions.online.screening import fit_trees, misleading_columns
from linkstack.companions.online.settings import ColumnSettings, ReplaySettings, Settings

CLEAN = "size,shop,label\n1.5,a,0\n,b,1\n-20,a,1\n"


def read(tmp_path, text, **columns):
    (tmp_path / "train.csv").write_bytes(text.encode())
    return History.read(tmp_path / "train.csv", ColumnSettings(**columns))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffsize;shop;Label\r\n1,5;a;0\r\n#N/A;b;1\r\n;;\r\n-20;a;1\r\n",
        '"","size","shop","label"\n"1",1.5,"a",FALSE\n"2",NA,"b",TRUE\n"3",-2e1,"a",TRUE\n',
        "Exported today\n\nshop\tlabel\tsize\na \t0.0\t1.5\nb\t1.0\tnan\na\t1.0\t-20\n",
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    history = read(tmp_path, text, lags=False)
    assert history.schema.columns == ["size", "shop"] and history.schema.categories["shop"].values.tolist() == [
        "a",
        "b",
    ]
    np.testing.assert_array_equal(history.table, [[1.5, 0], [np.nan, 1], [-20, 0]])
    assert history.labels.tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "3,a,2\n", "line 5: label must be 0 or 1, not '2'"),
        (CLEAN + "3,a\n", "line 5: label must be 0 or 1"),
        (CLEAN + "3,a,b,1\n", "line 5: more cells than the header"),
        (CLEAN + '"1,200",a,1\n', "line 5: size must be a number, with no thousands separator, not '1,200'"),
        (CLEAN + "1e99,a,1\n", "line 5: size must be below"),
        (CLEAN + "3,a,1\n" * 20 + "big,a,1\n", "line 25: size must be a number.*not 'big'.*columns.categorical"),
        (CLEAN.replace("shop", "size"), "two columns are called size"),
        (CLEAN.replace("label", "late"), "the header must name label"),
        (CLEAN.replace(",0", ",1"), "needs rows with label 0 and rows with label 1"),
        ("label\n0\n1\n", "no column to learn from"),
    ],
)
def test_a_bad_table_is_refused_by_line_and_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"train\.csv.*{message}"):
        read(tmp_path, text)


def test_numbers_can_be_declared_categories_in_any_spelling(tmp_path):
    history = read(
        tmp_path, "zip,id,y\n12,1,0\n12.0,2,1\nnan,3,0\n,4,1\n", label="y", categorical=["zip"], ignore=["id"]
    )
    assert history.schema.categories["zip"].values.tolist() == ["12", ""] and history.table[:, -1].tolist() == [
        0,
        0,
        1,
        1,
    ]
    with pytest.raises(InputError, match=r"columns\.ignore: .* has no column ID"):
        read(tmp_path, CLEAN, ignore=["ID"])


def test_lags_look_back_to_the_last_row_with_the_same_value_however_the_stream_is_cut_and_saved():
    rng = np.random.default_rng(0)
    shops, sizes = rng.choice(list("abcdefghij"), 60), rng.choice([1, 5, 12, np.nan], 60)
    table, expected = pd.DataFrame({"size": sizes, "shop": shops}).astype("string").fillna(""), []
    for row, code in enumerate(pd.factorize(shops)[0]):
        last = max(np.flatnonzero(shops[:row] == shops[row]), default=None)
        lags = [np.nan] * 3 if last is None else [row - last, sizes[last], sizes[row] - sizes[last]]
        expected.append([sizes[row], *lags, code])
    schema, parts = Schema("label", ["size"], {"shop": Memory.empty()}, ["shop"], []), []
    for part in (table[:5], table[:0], table[5:6], table[6:]):
        encoded, schema = schema.encode("rows", part)
        schema = Schema.from_record(json.loads(json.dumps(schema.to_record(), allow_nan=False)))
        parts.append(encoded)
    np.testing.assert_array_equal(np.vstack(parts), expected)
    assert schema.lags == ["rows since the same shop", "previous size, same shop", "change in size, same shop"]


def test_screening_drops_a_clock_and_a_column_whose_meaning_flips(tmp_path):
    table = generate(6000)
    flipped = table["label"].where(table.index < 4500, 1 - table["label"])
    table["fickle"] = flipped + np.random.default_rng(0).normal(0, 2, 6000)
    history = read(tmp_path, table.to_csv(index=False), lags=False)
    assert misleading_columns(history, Settings().deepgbm.teacher, seed=0) == ["day", "fickle"]


def test_a_replay_predicts_each_row_once_and_before_learning_from_it():
    class Latest(float):
        def predict(self, table):
            return np.full(len(table), self)

    history = History(Schema("label", ["row"], {}, [], []), np.arange(100.0)[:, None], np.arange(100) % 2)
    learner = Learner(lambda rows: Latest(rows.table.max()), lambda model, batch, so_far: Latest(so_far.table.max()))
    frozen, updated = replay(learner, history, batches_of(history, ReplaySettings(share=0.3, batches=3))).scores.T
    assert frozen.tolist() == [69] * 30 and updated.tolist() == [69] * 10 + [79] * 10 + [89] * 10
    with pytest.raises(InputError, match="not sorted by label"):
        batches_of(history._replace(labels=np.sort(history.labels)), ReplaySettings())


def test_the_plan_finds_batches_in_order_and_settings_beside_the_data(tmp_path):
    (tmp_path / "batches").mkdir()
    for name in ("train.csv.gz", "batches/10.csv", "batches/9.csv", "batches/.~lock.9.csv", "batches/notes.md"):
        (tmp_path / name).touch()
    (tmp_path / "online.yaml").write_text("replay: {share: 0.5, batches: 7}")
    plan = OnlinePlan({"data": str(tmp_path), "online": {"replay": {"batches": "9"}}})
    assert [path.name for path in plan.inputs["train"] + plan.inputs["batches"]] == ["train.csv.gz", "9.csv", "10.csv"]
    assert plan.settings.replay == ReplaySettings(share=0.5, batches=9) and not plan.is_demo
    with pytest.raises(InputError, match=re.escape(f"{tmp_path}/test.csv is missing")):
        plan.check()
    with pytest.raises(InputError, match=r"config key online\.deepgbm: unknown key 'group' \(did you mean groups"):
        OnlinePlan({"online": {"deepgbm": {"group": 3}}})


def test_a_partial_section_keeps_this_workflows_other_defaults():
    changed = OnlinePlan({"online": {"deepgbm": {"teacher": {"trees": 5}}}}).settings.deepgbm
    before, after = (pd.json_normalize(settings.plain()).iloc[0] for settings in (Settings().deepgbm, changed))
    assert after[before != after].to_dict() == {"teacher.trees": 5}


def test_ids_are_left_out_and_a_category_keeps_its_code_through_pandas(tmp_path):
    rows = [f"row{n},{n % 7},0{n % 3}1,{'TRUE' if n % 5 else 'FALSE'},{n % 2}" for n in range(300)]
    (path := tmp_path / "train.csv").write_text("\n".join(["id,size,zip,paid,label", *rows]))
    history = History.read(path, ColumnSettings(categorical=["zip"]))
    assert list(history.schema.categories) == ["zip", "paid"]
    again = history.schema.encode(path, pd.read_csv(path).astype("string"))[0]
    assert again[:, -2:].tolist() == history.table[:, -2:].tolist()
    path.write_text('price,label\n"1,234",1\n"2,000",0\n')
    with pytest.raises(InputError, match="line 2: price must be a number, with no thousands separator"):
        History.read(path, ColumnSettings())


def test_a_table_in_batches_gives_the_rows_and_lags_of_the_whole(tmp_path, monkeypatch):
    table = generate(3000).assign(user=[f"u{n % 1000}" for n in range(3000)], offer=[""] * 2000 + ["A"] * 1000)
    whole = read(tmp_path, text := table.to_csv(index=False))
    assert {"user", "offer"} < set(whole.schema.categories)
    monkeypatch.setattr("linkstack.common.read.batches.BATCH_BYTES", 9000)
    batched = read(tmp_path, text)
    np.testing.assert_array_equal(batched.table, whole.table)
    assert batched.schema.to_record() == whole.schema.to_record() and batched.labels.tolist() == whole.labels.tolist()


def test_a_regression_reads_any_number_as_a_label_but_no_gap(tmp_path):
    (path := tmp_path / "train.csv").write_text("size,label\n1,-2.5\n2,$40\n")
    assert History.read(path, ColumnSettings(), "regression").labels.tolist() == [-2.5, 40]
    with pytest.raises(InputError, match=r"line 2: label must be 0 or 1, .*online\.task"):
        History.read(path, ColumnSettings())
    path.write_text("size,label\n1,-2.5\n2,NA\n")
    with pytest.raises(InputError, match="line 3: label must be a number, not 'NA'"):
        History.read(path, ColumnSettings(), "regression")


def test_an_accent_has_one_spelling_and_lookalikes_and_remarks_get_a_warning(tmp_path, caplog):
    history = read(tmp_path, "town,Notes,label\nOrl\u00e9ans,late,1\nOrle\u0301ans,,0\nNice,,0\nNICE.,late,1\n")
    assert history.schema.categories["town"].values.tolist() == ["Orl\u00e9ans", "Nice", "NICE."]
    assert history.schema.read == ["town"] and "Notes is left out" in caplog.text
    assert "town has 'Nice' and 'NICE.'" in caplog.text


def test_the_trees_use_the_categories_of_a_small_table(tmp_path):
    history = read(tmp_path, "\n".join(["shop,label", *(f"s{n % 6},{n % 2}" for n in range(900))]), lags=False)
    scores = fit_trees(history, Settings().deepgbm.teacher, 0).predict(history.table)
    assert ((scores > 0.5) == history.labels).all()
