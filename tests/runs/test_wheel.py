import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import f1_score

from linkstack.data.demo import Size, generate
from workflow import ROOT


@pytest.mark.slow
def test_an_installed_wheel_carries_the_workflow_and_runs_a_users_components(tmp_path):
    site = tmp_path / "my 软件"
    install = ["pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--target", site, ROOT]
    subprocess.run([sys.executable, "-m", *install], check=True)

    (tmp_path / "my 环境").symlink_to(sys.prefix)
    program = tmp_path / "my 环境" / Path(sys.executable).relative_to(sys.prefix)

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output([program, *arguments], cwd=tmp_path, env=environment, text=True)

    found = python("-c", "from linkstack.workflow.launch import WORKFLOW; print(WORKFLOW)")
    assert found == f"{site}/linkstack/workflow\n"
    python("-m", "linkstack", "init")
    assert (tmp_path / "config.yaml").read_bytes() == (ROOT / "config.yaml").read_bytes()
    planned = python("-m", "linkstack", "run", "report", "--dry-run", "--config", "preset=fast")
    assert "submissions/demo/fast_report.html" in planned
    assert (site / "linkstack/core/report/page.css").exists()
    assert {path.suffix for path in site.glob("linkstack/bibliography/page/list.*")} == {".css", ".html", ".js"}

    shutil.copytree(ROOT / "examples/own_components", tmp_path, dirs_exist_ok=True)
    python("-m", "linkstack", "run", "submission", "ablation", "--cores", "2")
    predicted = pd.read_csv(tmp_path / "submissions/demo/fast_r0.500000.csv")["Predicted"]
    assert f1_score(generate(Size()).test_labels, predicted) > 0.93
    steps = pd.read_csv(tmp_path / "submissions/demo/fast_ablation.csv")["step"]
    assert steps.tolist()[-2:] == ["+ fame", "+ projection"]

    shutil.copytree(ROOT / "examples/graphsage", tmp_path, dirs_exist_ok=True)
    assert len((tmp_path / "sage.py").read_text().splitlines()) < 40
    small = (
        "compare={models: [popular, graphsage], seeds: [202], trials: 2}",
        "graphsage={epochs: 5}",
        "split={masks: 2}",
    )
    python("-m", "linkstack", "run", "submission", "ablation", "compare", "--cores", "2", "--config", *small)
    assert pd.read_csv(tmp_path / "submissions/demo/fast_ablation.csv")["step"].iloc[-1] == "+ graphsage"
    table = pd.read_csv(tmp_path / "submissions/demo/fast_comparison.csv").set_index(["metric", "model"])
    assert table["trials"]["AUC", "graphsage"] == 2 and table["mean"]["AUC", "graphsage"] > 0.9
