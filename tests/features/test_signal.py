"""Each built-in block by itself tells held-out links from non-links, which zeros or noise would not."""

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import roc_auc_score

from helpers import read_folder
from linkstack.common.components.fitting import Fitting
from linkstack.common.store.arrays import as_table, join_chunks
from linkstack.data.pairs import distinct_pairs, is_among
from linkstack.embeddings.interface import Embedding
from linkstack.features.interface import Block
from linkstack.split.holdouts import Holdout, draw_split, findable_links
from linkstack.workflow.pipeline import Pipeline
from linkstack.workflow.registry import Registry
from works import dated_works, write_works

BLOCKS = [block.name for block in Registry({}).all(Block)]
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
    pairs = distinct_pairs(np.vstack([links, others[~is_among(others, whole.link_rows)]]))[0]
    registry = Registry({"blocks": list(dict.fromkeys(["metapath", name]))})
    job = Pipeline(registry, missing_inputs=(), dated=False).blocks.popitem()[1]
    table = as_table(join_chunks(job.in_chunks(graph, dict.fromkeys(job.embeddings, embedding), pairs)))
    labels = is_among(pairs, links)
    trees = ExtraTreesClassifier(15, min_samples_leaf=5, random_state=0).fit(table[::2], labels[::2])
    auc = roc_auc_score(labels[1::2], trees.predict_proba(table[1::2])[:, 1])
    assert auc > (0.75 if name in ABOUT_ONE_END else 0.9)
