"""The comparison and the companions are loaded for their own targets, and for nothing else on the command line."""

import re

import pytest

from workflow import Workflow

A_RULE_OF = {
    "compare": "comparison_table",
    "online": "online_read",
    "proteins": "proteins_read",
    "traffic": "traffic_read",
    "air": "air_read",
}
SECTION = {"compare": {"seeds": [201, 202]}}


@pytest.fixture(scope="module")
def flow(tmp_path_factory):
    flow = Workflow.on_demo(tmp_path_factory.mktemp("loading"))
    flow.run_folder = flow.run_folder.with_name("compare")
    return flow


@pytest.mark.parametrize(
    ("arguments", "config", "loaded"),
    [
        ([], SECTION, set()),
        (["recommend", "report", "--config", "name=air"], {}, set()),
        (["report"], SECTION, {"compare"}),
        (["compare", "online", "proteins"], {}, {"compare", "online", "proteins"}),
        (["submissions/demo/full_comparison.csv", "submissions/demo/air.csv"], {}, {"compare", "air"}),
        (["--target-jobs", "traffic_read:day=20240110", "seed201_predict:"], SECTION, {"traffic", "compare"}),
        (["--target-jobs", "validation_block:block=air"], SECTION, set()),
    ],
)
def test_in_a_folder_named_compare_only_the_targets_decide_what_is_loaded(flow, arguments, config, loaded):
    rules = set(re.findall(r"^\w+", flow.run(*arguments, "--list-rules", **config), re.MULTILINE))
    assert {name for name, rule in A_RULE_OF.items() if rule in rules} == loaded
    assert {"lightgcn", "lightgcn_ensemble", "prefilter", "submission"} <= rules
    if "compare" in loaded:
        assert "seed201_predict" in rules
