import os
import subprocess
import sys
from pathlib import Path

from workflow import ROOT


def test_an_installed_wheel_carries_the_workflow(tmp_path):
    site = tmp_path / "my 软件"
    install = ["pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--target", site, ROOT]
    subprocess.run([sys.executable, "-m", *install], check=True)

    (tmp_path / "my 环境").symlink_to(sys.prefix)
    program = tmp_path / "my 环境" / Path(sys.executable).relative_to(sys.prefix)

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output([program, *arguments], cwd=tmp_path, env=environment, text=True)

    assert python("-c", "from linkstack.cli import WORKFLOW; print(WORKFLOW)") == f"{site}/linkstack/workflow\n"
    python("-m", "linkstack", "init")
    assert (tmp_path / "config.yaml").read_bytes() == (ROOT / "config.yaml").read_bytes()
    planned = python("-m", "linkstack", "run", "report", "--dry-run", "--config", "preset=fast")
    assert "submissions/demo/fast_report.html" in planned
    assert (site / "linkstack/core/report/page.css").exists()
    python("-m", "linkstack", "run", "--until", "read_data")
    assert (tmp_path / "cached_scores/demo/seed202/data/links.npy").exists()
