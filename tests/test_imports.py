"""Imports point one way, and a job pays only for those that it needs."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

from linkstack.core.plans import COMPANIONS
from linkstack.papers.blocks import BLOCKS
from workflow import ROOT

PACKAGE = ROOT / "src/linkstack"
MAY_IMPORT = {
    "core": set(),
    "stackers": {"core"},
    **{workflow: {"core", "stackers"} for workflow in ("papers", *COMPANIONS)},
    "api": {"core", "stackers", "papers"},
    "recovery": {"core"},
    "__init__": set(),
    "cli": {"core", "papers", "recovery"},
    "__main__": {"cli"},
}


def imports_of(file):
    """At any depth, so that one inside a function counts too."""
    names = set()
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    return names


def parts_imported_by(file):
    return {name.split(".")[1] for name in imports_of(file) if name.startswith("linkstack.")}


def module_of(file):
    return ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)


def test_each_part_imports_only_the_parts_below_it_and_never_snakemake():
    for file in PACKAGE.rglob("*.py"):
        part = module_of(file).split(".")[1]
        assert parts_imported_by(file) <= {part, *MAY_IMPORT[part]}, file
        assert not any(name.split(".")[0] == "snakemake" for name in imports_of(file)), file


def test_a_script_imports_only_its_own_workflow():
    for file in (ROOT / "scripts").rglob("*.py"):
        workflow = "api" if file.parent.name == "scripts" else file.parent.name
        assert parts_imported_by(file) <= {workflow, *MAY_IMPORT[workflow]}, file


def test_no_modules_import_each_other():
    graph = {module_of(file): imports_of(file) for file in PACKAGE.rglob("*.py")}
    order = list(TopologicalSorter(graph).static_order())  # raises at a cycle
    assert order.index("linkstack.core.errors") < order.index("linkstack.papers.plan")


BLOCK_MODULES = [f"papers.features.{block.module or name}" for name, block in BLOCKS.items()]
MAIN_JOB = ["papers.inputs", "papers.embeddings.walks", "papers.validation", "stackers.stage", "stackers.trees"]


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ([*BLOCK_MODULES, *MAIN_JOB, "traffic.trees", "traffic.report", "air.trees", "air.report"], {"torch"}),
        ([f"{workflow}.plan" for workflow in ("papers", *COMPANIONS)], {"torch", "pandas", "lightgbm"}),
    ],
)
def test_only_the_jobs_that_train_a_network_pay_for_torch_and_planning_is_light(modules, unwanted):
    imports = ", ".join(f"linkstack.{module}" for module in modules)
    code = f"import sys, {imports}; print(*sorted({unwanted} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
