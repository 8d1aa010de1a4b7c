"""From a bibliography with no test file to reading lists, the Python API and the report."""

import gc
import json
import re
import shutil
import tracemalloc
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import normalize

from browser import visible_text
from linkstack import api
from linkstack.common.settings import overlay
from own_data import CONFIG, LONER, NEWCOMER, author, doi, named, write_bibliography
from recall import measured_lists, recall_and_ndcg
from workflow import FEW_STEPS, Workflow

SMALL = {"preset": "fast", "split": {"masks": 2}, "blocks": ["metapath", "peers", "spectral", "content"]}


@pytest.fixture(scope="module")
def flow(tmp_path_factory, world):
    flow = Workflow(tmp_path_factory.mktemp("own"), None, overlay(SMALL | FEW_STEPS, CONFIG))
    flow.tables = write_bibliography(world, flow.data)
    flow.output = flow.run("recommend", "report")
    return flow


def sets(table, key=0):
    found = defaultdict(set)
    for row in table.itertuples(index=False):
        if row[0] != row[1]:
            found[row[key]].add(row[1 - key])
    return found


def test_every_author_gets_twenty_new_papers_under_their_own_ids(flow, lists):
    assert list(lists) == ["author", "rank", "paper", "score", "reason", "title"]
    assert set(lists["author"]) == {*flow.tables["links"]["reader"], NEWCOMER, LONER}
    cited, wrote = sets(flow.tables["links"]), sets(flow.tables["wrote"])
    for name, rows in lists.groupby("author"):
        assert rows["rank"].tolist() == list(range(1, 21)) and rows["score"].is_monotonic_decreasing
        assert len(set(rows["paper"]) - cited[name] - wrote[name]) == 20
    assert set(lists["paper"]) <= set(flow.tables["papers"]["doi"])


def test_the_lists_find_links_that_the_run_never_saw(flow, lists, world):
    cited = sets(flow.tables["links"])
    later = sets(named(world.test[world.test_labels == 1], author, doi, ["author", "paper"]))
    wanted = {name: papers - cited[name] for name, papers in later.items() if papers - cited[name]}
    listed = sets(lists[["author", "paper"]])
    recall = np.mean([len(papers & listed[name]) / len(papers) for name, papers in wanted.items()])
    reported = json.loads((flow.results / "fast_recommendations.json").read_text())
    assert recall > 0.5 and reported["recall"] == pytest.approx(recall, abs=2 * reported["recall_error"])


def test_the_reported_recall_is_that_of_the_held_out_links_and_reranking_raises_it(flow):
    graph, lists = measured_lists(flow, "mask0")
    known = sets(named(graph.link_rows, graph.author_ids.item, graph.paper_ids.item, ["author", "paper"]))
    cited, wrote = sets(flow.tables["links"]), sets(flow.tables["wrote"])
    held_out = {name: cited[name] - known[name] - wrote[name] for name in lists}
    reported = json.loads((flow.results / "fast_recommendations.json").read_text())
    assert reported["authors"] == len(lists) > 20
    assert (reported["recall"], reported["ndcg"]) == pytest.approx(recall_and_ndcg(lists, held_out), abs=1e-9)
    assert reported["recall"] > reported["before_reranking"]["recall"] + 0.05
    assert f"recall@20 {reported['recall']:.4f}, NDCG@20 {reported['ndcg']:.4f}" in flow.output


def test_authors_with_no_history_get_their_coauthors_papers_or_popular_ones(flow, lists):
    cited, readers = sets(flow.tables["links"]), sets(flow.tables["links"], key=1)
    assert lists[lists["author"] == NEWCOMER]["paper"][:5].isin(cited[author(0)]).all()
    popularity = [len(readers[paper]) for paper in lists[lists["author"] == LONER]["paper"]]
    assert np.mean(popularity) > 2 * np.mean([len(some) for some in readers.values()])


def test_the_counts_in_the_reasons_come_from_the_input(flow, lists):
    cited, readers = sets(flow.tables["links"]), sets(flow.tables["links"], key=1)
    references, citing = sets(flow.tables["citations"]), sets(flow.tables["citations"], key=1)
    wrote, team, team_too = sets(flow.tables["wrote"]), *(sets(flow.tables["coauthors"], key) for key in (0, 1))
    meanings = {
        r"cited by (\d+) papers? that you cite": lambda a, p: citing[p] & cited[a],
        r"(\d+) co-authors? cites? it": lambda a, p: (team[a] | team_too[a]) & readers[p],
        r"cites (\d+) papers? that you wrote": lambda a, p: references[p] & wrote[a],
        r"cites (\d+) papers? that you cite": lambda a, p: references[p] & cited[a],
        r"(\d+) authors? who shares? a reference with you cites? it": lambda a, p: [
            other for other in readers[p] if cited[other] & cited[a]
        ],
        r"(\d+) papers? cites? it beside one that you cite": lambda a, p: [
            other for other in citing[p] if references[other] & cited[a]
        ],
        r"(\d+) authors? cites? it": lambda a, p: readers[p],
        r"(\d+) papers? cites? it": lambda a, p: citing[p],
    }
    used, ids = set(), np.load(flow.cache / "data/paper_ids.npy")
    vectors = pd.DataFrame(normalize(np.load(flow.cache / "data/vectors.npy")[:-1]), ids)
    for row in lists.itertuples():
        for clause in row.reason.split("; "):
            if close := re.fullmatch(r"close in content to a paper that you cite \(cosine (.*)\)", clause):
                cosines = vectors.loc[list(cited[row.author])] @ vectors.loc[row.paper]
                assert float(close[1]) == pytest.approx(cosines.max(), abs=0.006)
            elif clause != "among the nearest by content and citations":
                (wording,) = (wording for wording in meanings if re.fullmatch(wording, clause))
                assert int(re.fullmatch(wording, clause)[1]) == len(meanings[wording](row.author, row.paper)) > 0
                used.add(wording)
    assert used == set(meanings)


def test_titles_stay_text_in_a_spreadsheet(flow, lists):
    given = flow.tables["papers"].set_index("doi")["name"][lists["paper"]]
    assert lists["title"].tolist() == [f"'{title}" if title[0] in "=@" else title for title in given]


def test_the_report_loads_cleanly_and_shows_titles_as_text(flow):
    text = visible_text(flow.results / "fast_report.html")
    assert "<script>alert(1)</script>" in text and "\t=1+1" in text
    metrics = json.loads((flow.results / "fast_metrics.json").read_text())
    repeats = flow.tables["links"].duplicated().sum()
    for expected in (f"{metrics['oof_f1']:.4f}", f"{repeats:,} of 5,000", "2 of 122 (1.6%) authors are cold"):
        assert expected in text
    for heading in ("Ablation", "Calibration", "F1 by paper degree", "Importance by block", "memory per rule"):
        assert heading in text


def test_the_api_gives_the_files_lists(run, lists):
    for name in (author(3), NEWCOMER):
        found, expected = run.recommend(name, k=5), lists[lists["author"] == name][:5]
        assert found[["paper", "reason"]].to_numpy().tolist() == expected[["paper", "reason"]].to_numpy().tolist()
        np.testing.assert_allclose(found["score"], expected["score"], rtol=1e-3)
    assert len(run.recommend(author(3), k=400)) == 400


def test_lists_leave_nothing_behind(run):
    def held():
        for number in range(20):
            run.recommend(author(number))
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        assert -held() + held() < 200_000  # one copy of the vectors for each call would be over 1 MB
    finally:
        tracemalloc.stop()


def test_a_new_reader_with_half_of_someones_papers_is_told_of_the_other_half(flow, run):
    papers = sorted(sets(flow.tables["links"])[author(3)])
    found = run.recommend_for_papers(papers[::2], k=10)["paper"]
    assert found.isin(papers[1::2]).sum() >= 5 and not found.isin(papers[::2]).any()
    assert len(run.recommend_for_papers([])) == 20


@pytest.fixture(scope="module")
def tested(flow, world, tmp_path_factory):
    """The same run, once it has a test file."""
    pairs = named(world.test[:300], author, doi, ["author", "paper"])
    pairs.loc[len(pairs)] = "nobody", doi(1)
    pairs.to_csv(flow.data / "pairs.csv", index=False)
    other = flow.copied_to(tmp_path_factory.mktemp("tested"))
    other.output = other.run("submission", "report", files={"test": {"name": "pairs.csv"}})
    return other, pairs


def test_with_a_test_file_the_report_shows_its_overlap_and_the_drift(flow, tested):
    other, pairs = tested
    text = visible_text(other.results / "fast_report.html")
    overlap = pd.MultiIndex.from_frame(pairs).isin(pd.MultiIndex.from_frame(flow.tables["links"])).sum()
    assert f"{overlap} of 301" in text and "drift" in text.lower()


def test_the_api_scores_pairs_as_a_test_file_would(run, tested):
    other, pairs = tested
    assert "1 test rows name an author or a paper that no other file does" in other.output
    np.testing.assert_allclose(run.score(pairs), np.load(other.results / "fast_scores.npy"), atol=1e-6)
    np.testing.assert_array_equal(run.score(pairs.itertuples(index=False)), run.score(pairs[["paper", "author"]]))


def test_the_api_says_what_is_missing(flow, run, tmp_path):
    with pytest.raises(api.InputError, match="no author 'nobody'"):
        run.recommend("nobody")
    with pytest.raises(api.InputError, match="no paper 'nothing'"):
        run.recommend_for_papers([doi(1), "nothing"])
    with pytest.raises(api.InputError, match="holds no finished run"):
        api.load("tiny", "full", folder=flow.run_folder)
    shutil.copytree(flow.run_folder / "cached_scores", tmp_path / "cached_scores")
    (tmp_path / "cached_scores/tiny/seed202/fast/scorer.json").unlink()
    with pytest.raises(api.InputError, match="Run the target `submission` or `model`"):
        api.load("tiny", "fast", folder=tmp_path).score([(author(0), doi(0))])


@pytest.mark.slow
def test_without_dates_or_works_the_target_model_serves_drafts_and_new_readers(flow, tmp_path):
    other, papers = flow.copied_to(tmp_path), sorted(sets(flow.tables["links"])[author(3)])
    other.run("model")
    run = api.load("tiny", "fast", folder=other.run_folder)
    for found in (run.recommend_for_papers(papers[::2], k=10), run.suggest(references=papers[::2], k=10)):
        assert found["paper"].isin(papers[1::2]).sum() >= 5
    text = flow.tables["papers"].set_index("doi")["summary"][papers[0]]
    assert len(run.suggest(abstract=text, titled=True)) == 20
    assert not run.recommend(author(3), 400, exclude=found["paper"])["paper"].isin(found["paper"]).any()
    with pytest.raises(api.InputError, match="`since` needs dates"):
        run.recommend(author(3), since=2020)


def test_a_new_k_retrains_nothing(flow):
    assert flow.pending("recommend", recommend={"k": 5}) == {"list_shard/0", "reading_lists", "list_metrics"}
