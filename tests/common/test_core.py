import os
import subprocess
import sys
from importlib import import_module
from itertools import pairwise

import numpy as np
import pytest
import torch
from sklearn.metrics import f1_score, roc_auc_score

from linkstack.common.components.sources import own_source_hash
from linkstack.common.errors import InputError
from linkstack.common.metrics import auc, best_f1
from linkstack.common.nn.training import EarlyStopping, fit_minibatches
from linkstack.common.settings import MinibatchSettings
from linkstack.common.store.arrays import Stored, Table, halved, save_array, save_columns
from linkstack.common.store.files import atomic_write, load_record
from linkstack.scoring.cutoff import decide
from linkstack.stackers.blend.weights import Blend


@pytest.mark.parametrize("seed", range(5))
def test_metrics_agree_with_scikit_learn_also_on_ties(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=300, dtype=np.int8)
    scores = np.round(labels + rng.standard_normal(300), 1)
    best = best_f1(labels, scores)
    assert best.f1 == pytest.approx(max(f1_score(labels, scores >= cut) for cut in set(scores)))
    assert best.f1 == pytest.approx(f1_score(labels, scores >= best.threshold))
    assert auc(labels, scores) == pytest.approx(roc_auc_score(labels, scores))


def test_the_cutoff_takes_the_best_share_with_ties_by_position_and_adds_known_rows():
    scores = np.array([0.2, 0.9, 0.5, 0.5, 0.5, 0.1])
    assert decide(scores, np.zeros(6, bool), 0.5).tolist() == [0, 1, 1, 1, 0, 0]
    assert decide(scores, np.arange(6) == 5, 1 / 3).tolist() == [0, 1, 1, 0, 0, 1]


def test_chunks_of_columns_become_one_plain_npy_file(tmp_path):
    chunks = [{"a": np.array([1, 2]), "b": np.array([3.5, 4])}, {"a": np.array([5]), "b": np.array([6.0])}]
    save_columns(tmp_path / "block.npy", chunks, 3, pairs="x")
    assert np.load(tmp_path / "block.npy").tolist() == [[1, 3.5], [2, 4], [5, 6]]
    assert Table([tmp_path / "block.npy"], pairs="x").columns == ["block.a", "block.b"]


def test_a_column_with_nan_is_never_stored(tmp_path):
    with pytest.raises(FloatingPointError, match="b"):
        save_columns(tmp_path / "block.npy", [{"a": np.ones(1), "b": np.full(1, np.nan)}], 1)
    assert not list(tmp_path.iterdir())


def test_arrays_for_other_pairs_and_swapped_arrays_are_refused(tmp_path):
    save_array(tmp_path / "a.npy", np.zeros(3), pairs="x")
    with pytest.raises(InputError, match="another split"):
        Stored(tmp_path / "a.npy", pairs="y")
    np.save(tmp_path / "a.npy", np.ones(3))
    with pytest.raises(InputError, match="does not match its sidecar"):
        Stored(tmp_path / "a.npy", pairs="x").rows(slice(1))


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    (tmp_path / "file").write_text("earlier")
    with pytest.raises(KeyboardInterrupt), atomic_write(tmp_path / "file") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("text", "message"), [('{"format": 99}', "format 99"), ("[]", "no format"), ("{}", "no format")]
)
def test_a_newer_format_and_other_json_are_refused(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(InputError, match=message):
        load_record(tmp_path / "a.json")


def test_columns_are_stored_by_name_and_only_for_the_right_number_of_rows(tmp_path):
    chunks = [{"a": np.array([1]), "b": np.array([2])}, {"b": np.array([4]), "a": np.array([3])}]
    save_columns(tmp_path / "block.npy", chunks, 2)
    assert np.load(tmp_path / "block.npy").tolist() == [[1, 2], [3, 4]]
    with pytest.raises(ValueError, match="2 rows were computed for 3"):
        save_columns(tmp_path / "block.npy", chunks, 3)


def test_early_stopping_keeps_the_best_epoch_and_stops_after_its_patience():
    network, scores, weights = torch.nn.Linear(1, 1), iter([1, 3, 2, 2.5, 9]), []

    def score():
        assert not network.training
        weights.append(network.weight.item())
        return next(scores)

    def loss_of(batch):
        assert network.training
        return network(torch.ones(len(batch), 1)).sum()

    fit_minibatches(network, loss_of, 100, MinibatchSettings(epochs=5), EarlyStopping(score, patience=2))
    assert len(set(weights)) == 4 and network.weight.item() == weights[1]


def test_each_epoch_draws_its_rows_anew_by_their_chances():
    network, seen, chances = torch.nn.Linear(1, 1), [], torch.tensor([1, 0.2]).repeat_interleave(200)

    def loss_of(batch):
        seen.append(batch)
        return network(torch.ones(len(batch), 1)).sum()

    torch.manual_seed(0)
    fit_minibatches(network, loss_of, 400, MinibatchSettings(epochs=40, min_batches=2), chances=chances)
    always, sometimes = torch.cat(seen).bincount().view(2, -1)
    assert (always == 40).all() and sometimes.min() > 0 and sometimes.sum() == pytest.approx(1600, rel=0.1)


def test_a_blend_that_was_stored_without_its_scale_adds_log_odds():
    blend = Blend(**{"weights": [1, 1], "bias": 0})
    assert blend.predict(np.array([[0.75, 0.75]])) == pytest.approx(0.9)


def test_a_jobs_thread_limit_reaches_numba_and_outlasts_its_start():
    code = (
        "import numba, lightgbm, threadpoolctl; from linkstack.workflow.jobs.job import limit_threads;"
        "limit_threads(1); pools = threadpoolctl.ThreadpoolController().select(user_api='openmp').info();"
        "print({numba.get_num_threads(), *(pool['num_threads'] for pool in pools)}, bool(pools))"
    )
    environment = os.environ | {"OMP_NUM_THREADS": "1", "NUMBA_NUM_THREADS": "4"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == "{1} True\n"


def test_a_jobs_hash_covers_what_its_modules_import_or_name(tmp_path, monkeypatch):
    files = {"own_top.py": "import own_helper", "own_helper.py": "WORDS = 'words.txt'", "words.txt": "", "other.py": ""}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    hashes = [own_source_hash(import_module("own_top").__name__)]
    for name, text in files.items():
        (tmp_path / name).write_text(f"{text}\n")
        hashes.append(own_source_hash("own_top"))
    assert [before != after for before, after in pairwise(hashes)] == [True, True, True, False]


def test_halved_columns_take_half_the_room_keep_three_digits_and_come_back_as_float32(tmp_path):
    values = np.array([0, 1e-3, 0.12345, -321.987, 1e9], np.float32)
    save_columns(tmp_path / "a.npy", [{"x": halved(values)}], len(values))
    rows = Table([tmp_path / "a.npy"]).rows()
    assert Stored(tmp_path / "a.npy").values.nbytes == values.nbytes / 2 and rows.dtype == np.float32
    np.testing.assert_allclose(rows[:, 0], [*values[:-1], 65504], 5e-4)
    with pytest.raises(FloatingPointError, match="x"):
        save_columns(tmp_path / "b.npy", [{"x": halved(np.array([np.inf, 1]))}], 2)
