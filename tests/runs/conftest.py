"""What a module's own fixture `flow` made, under preset `fast`."""

import pandas as pd
import pytest

from linkstack import api


@pytest.fixture(scope="module")
def lists(flow):
    return pd.read_csv(flow.results / "fast_recommendations.csv", keep_default_na=False)


@pytest.fixture(scope="module")
def run(flow):
    return api.load("tiny", "fast", folder=flow.run_folder)
