"""A file that is read in batches must give what the whole file's reader gives, and name the same lines."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest

from linkstack.common.errors import InputError
from linkstack.common.read import batches
from linkstack.common.read.cells import read_lines
from linkstack.common.read.columns import read_columns
from linkstack.common.read.names import Wanted
from linkstack.common.store.packing import MOST_LISTED, packed, unpacked

WANTED = Wanted(["shop", "size"])
TABLE = pd.DataFrame({"shop": [f"shop {n}" for n in range(60)], "size": np.arange(60) / 4})
PLAIN = TABLE.to_csv(index=False)


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", 100)
    monkeypatch.setattr(batches, "BATCH_CELLS", 20)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", ("\ufeffSales\n\n" + TABLE.to_csv(sep=";")).replace("\n", "\r\n").encode()),
        ("a.csv", TABLE.assign(shop=TABLE["shop"].str.replace(" ", ' "in\n\ntwo", ')).to_csv(index=False).encode()),
        ("a.csv", f"{PLAIN}\n,\n{PLAIN}".rstrip().encode()),
        ("a.csv.gz", gzip.compress(PLAIN.encode())),
        ("a.parquet", TABLE.to_parquet()),
    ],
    ids=["title", "quotes", "joined", "gzip", "parquet"],
)
def test_batches_add_up_to_the_whole_table(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content)
    parts = list(batches.column_batches(path, WANTED))
    assert len(parts) > 3
    pd.testing.assert_frame_equal(pd.concat(parts), read_columns(path, WANTED))
    if name != "a.parquet":
        pd.testing.assert_series_equal(pd.concat(batches.line_batches(path)), read_lines(path))


@pytest.mark.parametrize("fault", [b"a,1,2", b'"a" b,1', b"\xff,1"])
def test_a_fault_is_named_by_its_line_wherever_a_batch_starts(tmp_path, monkeypatch, fault):
    lines = PLAIN.encode().splitlines()
    for line in range(20, 36):
        (path := tmp_path / "a.csv").write_bytes(b"\n".join([*lines[: line - 1], fault, *lines[line:]]))
        with pytest.raises(InputError, match=rf"a\.csv.*line {line}\b"):
            list(batches.column_batches(path, WANTED))


def test_a_table_with_no_rows_has_one_batch_and_one_with_no_header_is_refused(tmp_path):
    (path := tmp_path / "a.csv").write_text("shop,size\n")
    assert [part.shape for part in batches.column_batches(path, WANTED)] == [(0, 2)]
    path.write_text("")
    with pytest.raises(InputError, match="the header must name shop and size"):
        list(batches.column_batches(path, WANTED))


@pytest.mark.parametrize("rows", [0, 3, MOST_LISTED])
def test_an_array_of_any_size_survives_json(rows):
    values = np.random.default_rng(0).choice(np.float32([0.1, -3, np.nan]), (rows, 2))
    back = unpacked(json.loads(json.dumps(packed(values), allow_nan=False)))
    np.testing.assert_array_equal(back.reshape(-1, 2), values)
