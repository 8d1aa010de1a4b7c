"""Declarations, the contract test, and finding a user's components and presets."""

import re
import sys

import numpy as np
import pytest

from linkstack import components
from linkstack.common.errors import InputError
from linkstack.testing import check_component
from linkstack.workflow.component_tables import markdown_table
from linkstack.workflow.plan import Plan
from linkstack.workflow.registry import KINDS, Registry
from workflow import ROOT

TINY = {"seeds": [1], "dims": [4], "epochs": 2}
BUILT_IN = Registry({"preset": "fast", "lightgcn": TINY, "mf": TINY})
BLOCK = """
from linkstack.components import Block, Section

class Mine(Block):
    name = "{name}"
    class Settings(Section):
        power: int = 1
"""


@pytest.mark.parametrize(
    "component", [each for kind in KINDS for each in BUILT_IN.all(kind)], ids=lambda each: f"{each.kind} {each.name}"
)
def test_every_built_in_component_keeps_the_contract_and_describes_itself(component):
    check_component(component)
    assert component.summary and component.summary not in {kind.__doc__ for kind in KINDS}


@pytest.mark.parametrize("kind", KINDS)
def test_the_manual_lists_the_declarations(kind):
    """If this fails, paste what `linkstack components` prints."""
    assert markdown_table(BUILT_IN.all(kind)) in (ROOT / "docs/blocks.md").read_text()


class Ranking(components.Block):
    name = "ranking"

    def columns(self, graph, pairs):
        return {"place": np.arange(len(pairs))}


class Dividing(components.Block):
    name = "dividing"

    def columns(self, graph, pairs):
        return {"share": np.where(components.degrees(graph.readers) > 0, 1, np.nan)[pairs[:, 1]]}


class Undeclared(components.Block):
    name, outputs = "undeclared", ("one",)

    def columns(self, graph, pairs):
        return {"one": pairs[:, 0], "two": pairs[:, 1]}


class Scribbling(components.Block):
    name = "scribbling"

    def columns(self, graph, pairs):
        graph.history.data[:] = 2
        return {"author": pairs[:, 0]}


class Unseeded(components.Embedding):
    name = "unseeded"

    def fit(self, graph, fitting):
        return np.random.default_rng().random((graph.n_authors + graph.n_papers, 2))


class PapersOnly(components.Embedding):
    name = "papers_only"

    def fit(self, graph, fitting):
        return graph.vectors


class Crowd(components.Retriever):
    name = "crowd"

    def scores(self, graph, authors, count):
        return np.full((len(authors), graph.n_papers), len(authors))


class Guessing(components.Stacker):
    name = "guessing"

    def fit(self, table, labels, fitting):
        return {"share": float(labels.mean())}

    def load(self, record):
        return lambda table: np.full(len(table), record["share"])


class Pickling(Guessing):
    def fit(self, table, labels, fitting):
        return {"weights": np.ones(3)}


class Misnamed(Ranking):
    name = "My Block"


class Needy(Ranking):
    needs = "citations"


@pytest.mark.parametrize(
    ("broken", "complaint"),
    [
        (Ranking, "depends on which other pairs"),
        (Dividing, "share"),
        (Undeclared, "gave two, which is not among its `outputs`"),
        (Scribbling, "changes graph.history"),
        (Unseeded, "differs between two fits"),
        (PapersOnly, "one for each of graph.n_authors and graph.n_papers"),
        (Crowd, "depends on the other authors"),
        (Guessing, "does not learn an easy task"),
        (Pickling, "plain JSON"),
        (Misnamed, "needs a `name` of lower-case letters"),
        (Needy, "as a tuple"),
    ],
)
def test_the_contract_test_says_what_is_broken(broken, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_component(broken)


@pytest.fixture
def module(tmp_path, monkeypatch):
    """The path of a module `mine` in the working folder. It is forgotten after the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield tmp_path / "mine.py"
    sys.modules.pop("mine", None)


@pytest.mark.parametrize("path", ["mine", "mine.Mine", "mine:Mine", ["mine", "mine.Mine"]])
def test_a_listed_block_joins_the_presets_and_gets_its_section(module, path):
    module.write_text(BLOCK.format(name="own"))
    pipeline = Plan({"preset": "fast", "components": path, "own": {"power": "3"}}).pipeline
    assert list(pipeline.blocks)[-2:] == ["content", "own"] and pipeline.blocks["own"].block.settings.power == 3
    assert pipeline.ablation[-1].label == "+ own" and "own" in pipeline.list_pipelines["authors"].config.blocks
    with pytest.raises(InputError, match="own: unknown key 'powr'"):
        Plan({"components": path, "own": {"powr": 3}})


@pytest.mark.parametrize(
    ("source", "path", "message"),
    [
        ("", "nowhere.Mine", "nowhere is not installed, and there is no nowhere.py in"),
        ("", "mine.Mine", "mine.py defines no Mine"),
        ("", "mine.py", "Give its import path, such as mine"),
        (BLOCK.format(name=""), "mine", "its class Mine needs a `name`"),
        ("x = 1", "mine", "defines none that has a `name`"),
        ("\ndef f(:", "mine", "mine.py, line 2"),
        ("\n\nimport absent", "mine.Mine", "mine.py, line 3: ModuleNotFoundError: No module named 'absent'"),
        (BLOCK.format(name="peers"), "mine", "already a block called peers"),
        (BLOCK.format(name="split"), "mine", "split is a key of the config already"),
    ],
)
def test_a_component_that_cannot_be_used_is_refused_with_its_cause(module, source, path, message):
    module.write_text(source)
    with pytest.raises(InputError, match=re.escape(message)):
        Plan({"components": [path]})


def test_a_module_that_was_edited_is_imported_anew(module):
    for name in ("one", "two"):
        module.write_text(BLOCK.format(name=name))
        assert list(Plan({"preset": "fast", "components": "mine"}).pipeline.blocks)[-1] == name


def test_a_file_that_a_setting_names_counts_as_code(module):
    module.write_text(BLOCK.format(name="own").replace("power: int = 1", "table: str = 'x'"))
    module.with_name("weights.v2.txt").touch()
    block = Plan({"components": "mine", "own": {"table": "weights.v2.txt"}}).pipeline.blocks["own"].block
    assert [file.name for file in block.named_files()] == ["weights.v2.txt"]


def test_other_links_give_the_training_graphs_other_names(module):
    names = set()
    for links in ("0 1", "0 2"):
        module.with_name("bipartite_train_ann.txt").write_text(links)
        names.add(Plan({"data": str(module.parent)}).splits.exported_name("mask0"))
    assert len(names) == 2


def test_a_preset_file_extends_another_and_names_the_results(module):
    module.write_text(BLOCK.format(name="own"))
    module.with_name("lean.yaml").write_text("extends: fast\nblocks: [peers]\nsplit: {masks: 2}\ncomponents: mine\n")
    plan = Plan({"preset": "lean.yaml", "split": {"unit": "pair"}})
    assert plan.submissions[0] == "submissions/demo/lean_r0.500000.csv" and list(plan.pipeline.blocks) == [
        "peers",
        "own",
    ]
    assert (plan.settings.split.masks, plan.settings.split.unit, plan.splits.test) == (2, "pair", "all")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: lean.yaml", "extends itself"),
        ("extends: fast\nseed: 7", "a preset cannot set `seed`"),
        ("extends: gone.yaml", "gone.yaml is missing"),
        ("stacker: neural", "add `extends: fast`"),
    ],
)
def test_a_faulty_preset_is_refused(module, text, message):
    module.with_name("lean.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        Plan({"preset": "lean.yaml"})
