"""Store what a released version makes, for `test_released.py` to open with every later one.

    git worktree add RELEASE COMMIT
    PYTHONPATH=RELEASE/src python tests/migrations/make_archive.py RELEASE tests/migrations/formatN.tar.xz

It imports the release's own modules, so it follows the latest release's layout. Earlier ones are in git's history.
If the archive exists, this only adds the release's scores on the present CPU. NumPy rounds a power differently with and
without AVX-512, and a tree can split between the two values, so run it on one CPU of each kind.
"""

import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import yaml
from linkstack.papers.demo import Size, generate, write_world
from linkstack.papers.planning.plan import Plan

from linkstack import api
from linkstack.companions.air.plan import AirPlan
from linkstack.companions.online.plan import OnlinePlan
from linkstack.companions.proteins.plan import ProteinsPlan
from linkstack.companions.traffic.plan import TrafficPlan
from linkstack.online import api as online_api

TREES = {"trees": 8, "learning_rate": 0.3}
MODEL = {"seeds": [41], "dims": [4], "epochs": 2}
DEEPGBM = {"teacher": {"trees": 6, "min_child_samples": 5}, "groups": 2, "width": 4, "group_columns": 6, "leaf_dim": 3}
CONFIG = {
    "data": "tiny",
    "split": {"unit": "row", "masks": 1},
    "lightgcn": MODEL,
    "mf": MODEL,
    "lightgbm": {"min_child_samples": 5, "out_of_fold": TREES, "final": TREES},
    "neural": {"width": 4, "item_width": 2, "epochs": 1, "final_networks": 1},
    "ranker": {"width": 4, "final_networks": 1},
    "contrastive": MODEL,
    "deepgbm": DEEPGBM,
    "recommend": {"candidates": 20, "negatives": 5},
    "online": {"replay": {"batches": 2}, "deepgbm": DEEPGBM},
}
COMPANIONS = "online", "proteins", "traffic", "air"
WALKS = ("deepwalk", "node2vec_local")
WITH_POWERS = [
    *("peers", "diffusion", "reach", "spectral", "low_pass", "low_pass_profile", "communities", "context"),
    *("authorship", "content", "lightgcn_profile", "high_order", "high_order_directed", "walk", "walk_agreement"),
]
RUNS = {
    "full": {"walks": {name: {"dim": 4} for name in WALKS}, "skipped_by": {"lightgbm": WITH_POWERS}},
    "fast": {
        "blocks": ["metapath", "peers"],
        "elsewhere": {"mine": {"papers": "tiny/feature.npy", "saw_links": False}},
    },
    "reference": {"blocks": ["lightgcn", "metapath", "variants", "mf"], "recommend": {"blocks": ["metapath"]}},
}


def every_setting(config):
    """A config that spells out every key."""
    companions = {plan.target: plan({}).settings.plain() for plan in (OnlinePlan, ProteinsPlan, TrafficPlan, AirPlan)}
    return Plan(config).settings.plain() | companions


def add_scores_on_this_cpu(archive, folder):
    with tarfile.open(archive) as file:
        file.extractall(folder, filter="data")
    pairs = np.loadtxt(folder / "tiny/bipartite_test_ann.txt", int)
    expected = json.loads((folder / "expected.json").read_text())
    for preset in RUNS:
        scores = api.load("tiny", preset, folder=folder).score(pairs).tolist()
        expected[preset].setdefault("scores_on_other_cpus", []).append(scores)
    pack(expected, folder, archive)


def pack(expected, folder, archive):
    def without_machine_paths(member):
        left_out = {".snakemake", "logs", "empty"} & set(Path(member.name).parts) or "cached_scores/demo" in member.name
        return None if left_out else member

    (folder / "expected.json").write_text(json.dumps(expected, indent=1))
    with tarfile.open(archive, "w:xz") as file:
        file.add(folder, ".", filter=without_machine_paths)


def main(release, archive, folder):
    def snakemake(*arguments):
        command = [sys.executable, "-m", "snakemake", "-s", release / "Snakefile", "-c2", *arguments]
        return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout

    size = Size(authors=30, papers=100, train_rows=600, test_rows=60, citations=300, coauthors=40, dim=4)
    write_world(generate(size), folder / "tiny")
    (folder / "packaged.yaml").write_bytes((release / "config.yaml").read_bytes())
    (folder / "small.yaml").write_text(yaml.safe_dump(CONFIG))
    pairs, expected = np.loadtxt(folder / "tiny/bipartite_test_ann.txt", int), {}
    for preset, changes in RUNS.items():
        (folder / f"{preset}.yaml").write_text(yaml.safe_dump({"preset": preset, **changes}))
        snakemake("submission", "recommend", "--configfile", "packaged.yaml", "small.yaml", f"{preset}.yaml")
        run = api.load("tiny", preset, folder=folder)
        expected[preset] = {
            "scores": run.score(pairs).tolist(),
            "list": run.recommend(3, k=5).to_dict("list"),
            "new_reader": run.recommend_for_papers([1, 2, 3], k=5).to_dict("list"),
        }

    snakemake("online", "--configfile", "small.yaml", "--config", "data=data_and_docs")
    generated = folder / "cached_scores/demo/online/generated"
    for name, source in (("rows.csv", "test.csv"), ("batch.csv", "batches/1.csv")):
        (folder / name).write_text("".join((generated / source).read_text().splitlines(keepends=True)[:51]))
    model = online_api.load(folder / "submissions/demo/online_model.json")
    expected["online"] = model.predict(folder / "rows.csv").tolist()
    model.update(folder / "batch.csv")
    expected["online_updated"] = model.predict(folder / "rows.csv").tolist()

    expected["settings"] = {preset: every_setting({"preset": preset}) for preset in RUNS}
    targets = "submission", "recommend", "report", "ablation", "model", *COMPANIONS
    expected["targets"] = targets
    expected["rules"] = sorted(line.split()[0] for line in snakemake("--list-rules").splitlines() if line.strip())
    summary = snakemake(*targets, "--summary", "-d", "empty").splitlines()
    expected["outputs"] = sorted(
        line.split("\t")[0] for line in summary if line.startswith(("cached_scores/", "submissions/"))
    )
    pack(expected, folder, archive)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if Path(sys.argv[2]).exists():
            add_scores_on_this_cpu(sys.argv[2], Path(scratch))
        else:
            main(Path(sys.argv[1]).resolve(), sys.argv[2], Path(scratch))
