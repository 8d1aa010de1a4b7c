import os
import pickle

import numpy as np
import pytest
import torch

from linkstack.core.errors import InputError
from linkstack.core.tables import read_ids
from linkstack.core.vectors import read_vectors

VECTORS = np.arange(12, dtype=np.float32).reshape(4, 3)


def read(tmp_path, text, integer=True, **options):
    path = tmp_path / "links.txt"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_ids(path, ["author", "paper"], integer, **options).to_numpy().tolist()


@pytest.mark.parametrize(
    "text",
    [
        "0 12\n3 4\n",
        "0 12\n3 4",
        "0,12\r\n3,4\r\n",
        "\ufeff0\t12\n3\t4\n",
        "  0    12 \n\n3  4\n\n",
        "0;12\n;\n3;4\n",
        '"0","12"\n"3","4"\n',
        "0.0, 12.0\n3.0, 4.0\n",
        "author paper\n0 12\n3 4\n",
        "paper,author\n12,0\n4,3\n",
        "source,target\n0,12\n3,4\n",
    ],
)
def test_ordinary_forms_give_the_same_rows(tmp_path, text):
    assert read(tmp_path, text) == [[0, 12], [3, 4]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 1 1\n2 3 0\n", "line 1: column 3"),
        ("author,paper,label\n0,1,1\n2,3,0\n", "line 2: column 3"),
        ("0 1\n" * 300 + "2 3 0\n", "line 301"),
        ("0 1\n\n2\n", "line 3: the paper is missing"),
        ("0 1\n2 x\n", "line 2: the paper must be a whole number .* not 'x'"),
        ("0 x\n2 3\n", "line 1: the paper must be"),
        ("0 1\n-2 3\n", "line 2: the author must be"),
        ("0 1\n2 3.5\n", "line 2: the paper must be"),
        ("paper,user\n0,1\n", "line 1: the header"),
        ("0 1\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_rows_are_refused_by_file_and_line(tmp_path, text, message):
    with pytest.raises(InputError, match=f"links.txt.*{message}"):
        read(tmp_path, text)


def test_a_further_column_can_be_ignored_by_name(tmp_path):
    assert read(tmp_path, "year,author,paper\n1999,0,1\n", ignore=["year"]) == [[0, 1]]


def test_text_ids_are_kept_exactly(tmp_path):
    text = 'paper,author\n007,"Li, 明"\nNA,1.0\n10.1/a#b,null\n'
    assert read(tmp_path, text, integer=False) == [["Li, 明", "007"], ["1.0", "NA"], ["null", "10.1/a#b"]]
    with pytest.raises(InputError, match="header must name author and paper"):
        read(tmp_path, "a,b\nc,d\n", integer=False)


def test_an_empty_file_has_no_rows(tmp_path):
    assert read(tmp_path, "") == read(tmp_path, "\n") == read(tmp_path, "author paper\n") == []


@pytest.mark.parametrize("protocol", [2, 4, 5])
@pytest.mark.parametrize(
    "wrap", [np.asarray, np.asfortranarray, np.float64, torch.tensor, lambda x: torch.nn.Parameter(torch.tensor(x))]
)
def test_pickled_arrays_and_tensors_load(tmp_path, wrap, protocol):
    (tmp_path / "feature.pkl").write_bytes(pickle.dumps(wrap(VECTORS), protocol))
    np.testing.assert_array_equal(read_vectors(tmp_path / "feature.pkl"), VECTORS)


def test_npy_and_torch_save_load(tmp_path):
    np.save(tmp_path / "feature.npy", VECTORS)
    torch.save(torch.tensor(VECTORS), tmp_path / "feature.pkl")
    for name in ("feature.npy", "feature.pkl"):
        np.testing.assert_array_equal(read_vectors(tmp_path / name), VECTORS)


class Call:
    def __init__(self, function, *arguments):
        self.reduced = function, arguments

    def __reduce__(self):
        return self.reduced


@pytest.mark.parametrize("inside_a_tensor", [False, True])
def test_a_pickle_cannot_run_code(tmp_path, inside_a_tensor):
    payload = Call(os.mkdir, str(tmp_path / "ran"))
    if inside_a_tensor:
        payload = Call(torch.storage._load_from_bytes, pickle.dumps(payload, 2))
    (tmp_path / "feature.pkl").write_bytes(pickle.dumps(payload))
    with pytest.raises(InputError, match="cannot be read"):
        read_vectors(tmp_path / "feature.pkl")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps(VECTORS)[:-20], "cannot be read"),
        (pickle.dumps(np.array([[1, "a"]], dtype=object)), "not numbers"),
        (pickle.dumps({"x": VECTORS}), "not dict"),
        (pickle.dumps(VECTORS[0]), "one row per vector"),
        (pickle.dumps(np.where(VECTORS == 7, np.nan, VECTORS)), "row 2 .*NaN"),
    ],
)
def test_bad_vectors_are_refused(tmp_path, content, message):
    (tmp_path / "feature.pkl").write_bytes(content)
    with pytest.raises(InputError, match=f"feature.pkl.*{message}"):
        read_vectors(tmp_path / "feature.pkl")
