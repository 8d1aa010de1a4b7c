import re
from pathlib import Path

import pytest
import yaml

from linkstack.common.errors import InputError
from linkstack.data.demo import write_world
from linkstack.workflow.plan import Plan
from linkstack.workflow.presets import PRESETS

CONFIG = (Path(__file__).parents[2] / "config.yaml").read_text()


def load_settings(config):
    return Plan(config).settings


def test_config_yaml_states_the_defaults_and_its_examples_are_valid():
    assert load_settings(yaml.safe_load(CONFIG)) == load_settings({})
    examples = re.findall(r"^# (\w+: [{\[].*)$", CONFIG, re.MULTILINE)
    assert len(examples) >= 5
    for example in examples:
        assert load_settings(yaml.safe_load(example)) != load_settings({})


@pytest.mark.parametrize("preset", [file.stem for file in PRESETS.glob("*.yaml")])
def test_presets_are_valid(preset):
    assert load_settings({"preset": preset}).preset == preset


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"ratio": [0.5]}, "unknown key 'ratio' .*ratios"),
        ({"lightgcn": {"epoch": 3}}, "lightgcn: unknown key 'epoch'"),
        ({"ratios": [1.5]}, r"ratios\.0"),
        ({"ratios": []}, "ratios"),
        ({"split": {"masks": 11}}, "split: 11 disjoint holdouts"),
        ({"skipped_by": {"neural": ["walks"]}}, "skipped_by.neural: no block is called walks"),
        ({"seed": -1}, "seed"),
        ({"preset": "best"}, "preset: choose one of"),
        ({"blocks": ["metapaths"]}, "blocks: no block is called metapaths"),
        ({"lightgcn": {"seeds": [1, 1]}}, r"lightgcn\.seeds.* twice"),
        ({"lightgcn": {"loss": "mse"}}, r"lightgcn\.loss"),
        ({"walks": {"deepwalk": {"p": 0}}}, r"walks\.deepwalk\.p"),
    ],
)
def test_faults_are_refused_by_name(config, message):
    with pytest.raises(InputError, match=message):
        load_settings(config)


@pytest.mark.parametrize(
    ("links", "config", "for_pairs", "for_lists"),
    [
        (10, {}, 10, 6),
        (10**6, {}, 6, 6),
        (10, {"split": {"held_out": 0.15}}, 6, 6),
        (10, {"split": {"held_out": 0.25}}, 4, 4),
        (10, {"split": {"masks": 8}}, 8, 8),
        (10, {"elsewhere": {"mine": {"scores": "{snapshot}.csv"}}}, 6, 6),
        (10, {"elsewhere": {"mine": {"scores": "all_masks.csv"}}}, 6, 6),
        (10, {"elsewhere": {"mine": {"papers": "texts.npy"}}}, 10, 6),
    ],
)
def test_full_takes_ten_masks_where_they_are_cheap_and_fit(tmp_path, links, config, for_pairs, for_lists):
    (tmp_path / "bipartite_train_ann.txt").write_text("1 2\n" * links)
    plan = Plan({"data": str(tmp_path), **config})
    assert (len(plan.splits.holdouts), len(plan.splits.for_lists("authors"))) == (for_pairs, for_lists)


def test_a_stacker_skips_the_blocks_named_for_it_unless_there_are_no_others():
    def read(**config):
        pipeline = Plan(config).pipeline
        assert pipeline.ablated.name == "neural"
        return [set(pipeline.blocks_for(member)) for member in pipeline.members]

    trees, network = read()
    assert network - trees == {"witnesses"} and {"mf", "walk_deepwalk", "high_order_directed"} <= trees - network
    assert read(skipped_by={"neural": []}) == [trees, trees | network]
    assert read(blocks=["mf", "witnesses"]) == [{"mf"}, {"mf", "witnesses"}]


def test_nested_command_line_values_arrive_as_text():
    settings = load_settings({"preset": "reference", "lightgcn": {"dims": ["8"]}, "walks": {"deepwalk": "null"}})
    assert (settings.lightgcn.dims, settings.lightgcn.seeds, len(settings.walks.root)) == ([8], [41, 141], 6)


def test_only_an_empty_default_folder_means_the_demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert Plan({}).name == "demo"
    with pytest.raises(InputError, match=r"elsewhere/bipartite_train_ann\.txt is missing"):
        Plan({"data": "elsewhere"}).check()
    Path("data_and_docs").mkdir()
    Path("data_and_docs/paper_file_ann.txt").touch()
    with pytest.raises(InputError, match=r"data_and_docs/bipartite_train_ann\.txt is missing"):
        Plan({}).check()


def test_paths_and_left_out_blocks(world, tmp_path):
    write_world(world, tmp_path / "mine")
    (tmp_path / "mine" / "feature.npy").unlink()
    plan = Plan({"data": str(tmp_path / "mine"), "preset": "reference", "seed": 7, "ratios": [0.498]})
    assert plan.submissions == [
        f"submissions/mine/reference_seed7_{cutoff}.csv" for cutoff in ("r0.498000", "auto", "best")
    ]
    assert plan.cache == "cached_scores/mine/seed7"
    assert plan.pipeline.blocks_left_out == ["top_similarity", "content_mean", "content_profile"]
