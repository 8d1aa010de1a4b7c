"""What must hold of any finished run's tables and explanations."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

FRONT = 8  # columns before the blocks'


def checked_tables(run, results, test):
    """The validation table and the test table. `results` is how the results' paths start, and `test` has the ids."""
    validation, table = run.table("validation"), run.table("test")
    metrics = json.loads(results.with_name(f"{results.name}_metrics.json").read_text())
    assert list(table) == list(validation) and len(table.columns) == FRONT + metrics["columns"]
    assert table.iloc[:, :2].to_numpy().tolist() == np.asarray(test).tolist()
    assert table["raw_score"].tolist() == np.load(f"{results}_scores.npy").tolist()
    if (written := results.with_name(f"{results.name}_scores.csv")).exists():
        assert table["score"].tolist() == list(map(float, pd.read_csv(written, dtype=str)["score"]))
    is_chosen = pd.read_csv(f"{results}_auto.csv")["Predicted"] == 1
    if metrics["settings"]["known_first"]:
        assert table["score"][is_chosen].min() >= table["score"][~is_chosen].max()
    assert len(validation) == metrics["validation_pairs"]
    assert roc_auc_score(validation["label"].astype(int), validation["score"]) == pytest.approx(metrics["oof_auc"])
    assert validation["fold"].isna().tolist() == (validation["scored_by"] == "known link").tolist()
    return validation, table


def checked_explanations(run, table):
    """One for each way in which a row of the test table was scored."""
    found = {}
    for scored_by, rows in table.groupby("scored_by", observed=True):
        row = rows.loc[(rows["raw_score"] - 0.7).abs().idxmin()]
        with warnings.catch_warnings(action="ignore"):  # of an unknown id
            found[scored_by] = one = run.explain(*row.iloc[:2])
        assert (one.scored_by, one.test_score) == (scored_by, row["score"])
        assert one.score == pytest.approx(row["raw_score"], abs=1e-5)
        for parts in (one.columns, one.blocks):
            assert expit(one.base + parts["contribution"].sum()) == pytest.approx(one.score, abs=1e-6)
        assert "clipping" not in set(one.columns["column"])  # which would hide any fault
        if scored_by in ("stacker", "prefilter"):
            np.testing.assert_allclose(one.columns["value"], row[one.columns["column"]].astype(float), 1e-3, 1e-5)
        assert f"score {one.score:.4g}" in str(one)
    return found
