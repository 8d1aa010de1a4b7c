"""The figures of a run that rest on the user's own labels: those of validation.csv, and of a test file that has any."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from linkstack.common.store.arrays import Stored
from linkstack.data.listed_pairs import NO_LABEL
from linkstack.data.pairs import is_among
from linkstack.scoring.cutoff import Estimate
from linkstack.scoring.expected import TestRows, figures_by_kind
from linkstack.scoring.measures import figures_of


def own_figures(files: Mapping[str, Any], metric: str) -> dict[str, Any]:
    """`expected`, `validation` and `test`, as far as the inputs of the rule `metrics` give them."""
    found: dict[str, Any] = {}
    if files["validation"]:
        pairs = Stored(files["validation"][0])
        labels, scores = (Stored(path, pairs=pairs.fingerprint).values for path in files["validation"][1:3])
        unseen = ~is_among(pairs.values, Stored(files["links"]).values)
        figures = figures_of(metric, labels[unseen], scores[unseen], pairs.values[unseen, 0])
        found["validation"] = {"rows": int(unseen.sum()), **figures}
    if files["test"]:
        found["expected"] = Estimate.load(files["estimate"][0]).expected
        labels = Stored(files["test_labels"][0], rows=Stored(files["test"][1]).fingerprint).values
        if (labels != NO_LABEL).any():
            rows, given = TestRows.load(files, files["probabilities"][0]), np.flatnonzero(labels != NO_LABEL)
            figures = figures_by_kind(labels[given], rows, metric, found["expected"]["ratio"], given)
            found["test"] = {"rows": len(given), **figures}
    return found
