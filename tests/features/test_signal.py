"""Each built-in block by itself tells held-out links from non-links, which zeros or noise would not."""

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import roc_auc_score

from helpers import make_graph, read_folder
from linkstack.common.components.fitting import Fitting
from linkstack.common.store.arrays import as_table, join_chunks
from linkstack.data.pairs import distinct_pairs, is_among
from linkstack.embeddings.interface import Embedding
from linkstack.features.interface import Block
from linkstack.split.holdouts import Holdout, draw_split, findable_links
from linkstack.workflow.pipeline import Pipeline
from linkstack.workflow.registry import Registry
from works import dated_works, write_works

NEEDS = {block.name: set(block.needs) for block in Registry({}).all(Block)}
FOR_ONE_KIND = [name for name, needs in NEEDS.items() if needs & {"one_kind", "directed"}]
BLOCKS = [name for name in NEEDS if name not in FOR_ONE_KIND]
ABOUT_ONE_END = {"context", "momentum"}  # these can tell only how much a paper is cited, and not by whom


@pytest.fixture(scope="module")
def works(tmp_path_factory):
    """Dated works on six topics: all of them, a training graph, its embedding, and the links that it lacks."""
    write_works(dated_works(0, 300), folder := tmp_path_factory.mktemp("works"))
    whole = read_folder(folder, ids="text", text={"dim": 8}).graph()
    topics = [str(int(paper[1:]) % 6 if paper[0] == "w" else paper[4]) for paper in whole.paper_ids]
    attributes = {"author": {}, "paper": {"topic": {"kind": "category", "values": topics}}}
    split = draw_split(whole, Holdout(unit="pair", share=0.2))
    graph = split.known.changed(load_attributes=attributes.get)
    embedding = Registry({}).get(Embedding, "spectral", "the test").checked_fit(graph, Fitting())[0]
    return whole, graph, embedding, findable_links(graph, split.held_out)


@pytest.mark.parametrize("name", BLOCKS)
def test_a_block_alone_finds_held_out_links(works, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # away from the user's data
    (whole, graph, embedding, links), rng = works, np.random.default_rng(0)
    least_cited = np.argsort(graph.history.sum(axis=0)[:-1], kind="stable")[:100]
    papers = least_cited if name in ABOUT_ONE_END else links[:, 1]
    others = np.column_stack([links[:, 0], rng.choice(papers, len(links))]).astype(np.int32)
    assert auc_alone(name, whole, graph, embedding, links, others) > (0.75 if name in ABOUT_ONE_END else 0.9)


@pytest.mark.parametrize("name", FOR_ONE_KIND)
def test_a_block_for_one_kind_of_node_alone_finds_held_out_links(name, tmp_path, monkeypatch):
    """Ten groups, which differ in density, in date, in their vectors and in an attribute."""
    monkeypatch.chdir(tmp_path)
    rng, groups = np.random.default_rng(0), np.arange(400) % 10
    edges = np.argwhere(rng.random((400, 400)) < (groups[:, None] == groups) * (0.1 + groups / 15))
    vectors = (np.eye(11)[[*groups, 10]] + rng.normal(0, 0.1, (401, 11))).astype(np.float32)
    attributes = {"group": {"kind": "category", "values": list(map(str, groups))}}
    whole = make_graph(400, 400, edges, vectors=vectors).changed(
        kind="directed", link_dates=2000.0 + groups[edges[:, 0]], load_attributes=lambda side: attributes
    )
    split = draw_split(whole, Holdout(share=0.2))
    links = findable_links(split.known, split.held_out)
    others = np.column_stack([links[:, 0], rng.permutation(links[:, 1])])
    assert auc_alone(name, whole, split.known, None, links, others) > 0.85


def auc_alone(name, whole, graph, embedding, links, others):
    pairs = distinct_pairs(np.vstack([links, others[~is_among(others, whole.link_rows)]]))[0]
    registry = Registry({"blocks": list(dict.fromkeys(["metapath", name]))})
    job = Pipeline(registry, missing_inputs=(), dated=False).blocks.popitem()[1]
    table = as_table(join_chunks(job.in_chunks(graph, dict.fromkeys(job.embeddings, embedding), pairs)))
    labels = is_among(pairs, links)
    trees = ExtraTreesClassifier(15, min_samples_leaf=5, random_state=0).fit(table[::2], labels[::2])
    return roc_auc_score(labels[1::2], trees.predict_proba(table[1::2])[:, 1])
