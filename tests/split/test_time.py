"""Training graphs of the past, and what is computed from them."""

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch

from helpers import by_row, dense, make_graph, read_folder
from linkstack.common.matrices import Sparse, row_maxima, unit_rows
from linkstack.common.store.arrays import as_table
from linkstack.data.dataset import save_dataset
from linkstack.graph import nearest
from linkstack.graph.decayed_edges import decayed_edges
from linkstack.graph.decayed_paths import decayed_paths_of
from linkstack.graph.paths import strongest
from linkstack.graph.queries import Queries
from linkstack.graph.ridge import PENALTY, ridge_weights
from linkstack.graph.timeline import timeline_of
from linkstack.recommend.rerank.two_stage import TwoStageModel
from linkstack.split.cache import NUMBERING, PARTS, CachedSplit
from linkstack.split.holdouts import NO_PAST, UNDATED_COAUTHORS, Holdout, draw_split
from linkstack.split.texts import refitted_vectors
from linkstack.stackers.ranker.training import LOG_LOSS_SHARE, LONG_LIST_DISCOUNT, list_loss
from linkstack.workflow.plan import Plan
from works import dated_works, write_works

CONFIG = {"ids": "text", "text": {"dim": 8}}


def split_of(works, folder, holdout):
    """Through the user's files and the cache."""
    write_works(works, folder)
    dataset = read_folder(folder, **CONFIG)
    save_dataset(folder / "cache/data/dataset.json", dataset)
    whole = CachedSplit.of_files(folder / "cache").load()
    split = draw_split(whole, holdout, partial(refitted_vectors, dataset.texts, 8))
    own = {part: folder / f"cache/own_{part}.npy" for part in [*PARTS, *NUMBERING]}
    return split._replace(known=CachedSplit.store(folder / "cache", split, whole, own).load())


def everything_from(graph, folder):
    """The training graph's parts, and every author's candidates with all their columns."""
    recommender = TwoStageModel(
        graph, Plan({"data": str(folder), **CONFIG}).pipeline.list_pipelines["authors"].config, {}
    )
    queries = Queries.of_authors(graph, graph.named_authors)
    candidates = recommender.candidates(queries)
    parts = graph.link_rows, graph.coauthor_rows, graph.citation_rows, graph.wrote_rows, graph.load_words()
    columns = as_table(recommender.describe(queries, candidates))
    return [*parts, graph.author_ids, graph.paper_ids, graph.dates, graph.load_vectors(), candidates.pairs, columns]


def named(graph, links):
    return {(graph.author_ids[author], graph.paper_ids[paper]) for author, paper in links}


@pytest.mark.parametrize("seed", range(3))
def test_adding_or_changing_later_works_changes_nothing_that_is_computed_from_a_training_graph(seed, tmp_path):
    works, rng, holdout = (
        dated_works(seed, 240),
        np.random.default_rng(seed),
        Holdout("time", number=seed, backtest_from="2017"),
    )
    before = split_of(works, tmp_path / "before", holdout)
    past = [work for work in works if work["date"] < str(2017 - seed)]
    later = [work for work in dated_works(seed + 9, 240) if work["date"] >= str(2017 - seed)]
    for number in range(60):  # with new authors, references and words, whose ids sort among the old ones
        news = {"paper": f"w{number}b", "text": f"new{number} topic0word3", "date": f"{2017 + number % 9}-05"}
        later.append(news | {"authors": [f"A. 1-{number}b", "A. 0-3"], "references": ["w7", f"book1-{number}b"]})
    later.append({"paper": "book1-0b", "date": "1999", "text": "An old book", "authors": [], "references": []})
    mixed = [[*past, *later][at] for at in np.argsort(np.append(np.arange(len(past)), rng.uniform(0, 99, len(later))))]
    after = split_of(mixed, tmp_path, holdout)
    assert before.kind == after.kind == "time"
    assert named(before.known, before.held_out) != named(after.known, after.held_out)
    for one, other in zip(everything_from(before.known, tmp_path), everything_from(after.known, tmp_path), strict=True):
        assert len(one)
        np.testing.assert_array_equal(one, other)


def test_each_training_graph_knows_the_earlier_works_and_holds_out_the_next_year(tmp_path):
    works = dated_works(0, 240)
    works[5]["references"].append("w239")  # a reference to a later work
    works[-2]["date"] = "2091"  # a typing error
    for number, years in enumerate((["2019", "2091"], ["2018"], ["2017", "2018"])):  # few works take two periods
        year = years[0]
        split = split_of(works, tmp_path, Holdout("time", number=number))
        graph, past = split.known, [work for work in works if work["date"] < year]
        cited = {(a, p) for work in past for a in work["authors"] for p in work["references"] if p != "w239"}
        assert named(graph, graph.link_rows) == cited
        assert set(graph.paper_ids) == {paper for _, paper in cited} | {work["paper"] for work in past}
        period = [work for work in works if work["date"][:4] in years]
        then = {(a, p) for work in period for a in work["authors"] for p in work["references"]}
        assert named(graph, split.held_out) == {
            (a, p) for a, p in then if a in graph.author_ids and p in graph.paper_ids
        }


def test_where_the_dates_run_out_works_are_held_out_at_random(tmp_path):
    works = dated_works(0, 240)
    one_year = split_of([work | {"date": "2020"} for work in works], tmp_path, Holdout("time"))
    assert (one_year.kind, one_year.warnings, len(one_year.works)) == ("work", [NO_PAST], 24)
    two_years = [work | {"date": "2019" if work["date"] < "2017" else "2020"} for work in works]
    last, earlier = (split_of(two_years, tmp_path / str(number), Holdout("time", number=number)) for number in (0, 1))
    assert (last.kind, earlier.kind) == ("time", "work") and not set(earlier.works) & set(last.works)
    assert named(earlier.known, earlier.held_out) <= named(last.known, last.known.link_rows)


def test_links_with_dates_of_their_own_are_split_by_them():
    rng = np.random.default_rng(0)
    links, dates = rng.integers([20, 60], size=(600, 2)), rng.integers(2010, 2020, 600).astype(float)
    dates[:10] = np.nan
    split = draw_split(make_graph(20, 60, links).changed(link_dates=dates), Holdout("time", number=1))
    graph = split.known
    known = pd.DataFrame({"a": graph.author_ids[graph.link_rows[:, 0]], "p": graph.paper_ids[graph.link_rows[:, 1]]})
    found = Counter(zip(known["a"], known["p"], np.nan_to_num(graph.link_dates), strict=True))
    assert found == Counter(zip(*links[~(dates > 2017)].T, np.nan_to_num(dates[~(dates > 2017)]), strict=True))
    assert named(graph, split.held_out) == {(a, p) for a, p in links[dates == 2018] if p in graph.paper_ids}


def whole_graph(works, folder, links):
    write_works(works, folder)
    links.to_csv(folder / "bipartite_train_ann.txt", index=False)
    save_dataset(folder / "cache/data/dataset.json", read_folder(folder, **CONFIG))
    return CachedSplit.of_files(folder / "cache").load()


def dated_links(works):
    rows = [(a, p, work["date"]) for work in works for a in work["authors"] for p in work["references"]]
    return pd.DataFrame(rows, columns=["author", "paper", "date"])


@pytest.mark.parametrize("digits", [0, 4])
def test_a_work_with_a_vague_date_does_not_give_its_later_links_away(tmp_path, digits):
    works = dated_works(0, 240)
    whole = whole_graph([work | {"date": work["date"][:digits]} for work in works], tmp_path, dated_links(works))
    split = draw_split(whole, Holdout("time", backtest_from="2018-09"))
    graph = split.known
    told = named(graph, np.column_stack((graph.wrote @ graph.cites).tocoo().coords))
    assert split.kind == "time" and told and told <= named(graph, graph.link_rows)


def test_a_few_dated_links_do_not_override_the_dates_of_works(tmp_path):
    works = dated_works(0, 240)
    links = dated_links(works)
    links.loc[5:, "date"] = ""
    split = draw_split(whole_graph(works, tmp_path, links), Holdout("time"))
    assert (split.kind, int(split.period.known_until), split.warnings) == ("time", 2018, [])


def test_works_may_go_back_further_than_the_links(tmp_path):
    works = dated_works(0, 240)
    whole = whole_graph(works, tmp_path, dated_links(works[-60:]).drop(columns="date"))
    splits = [draw_split(whole, Holdout("time", number=number)) for number in range(8)]
    assert splits[0].kind == "time" and min(len(each.known.link_rows) for each in splits) > 50


def test_the_backtest_warns_of_co_authors_whom_nothing_dates(tmp_path):
    works = dated_works(0, 240)
    whole = whole_graph(works, tmp_path, dated_links(works))
    without_works = whole.changed(wrote_rows=whole.wrote_rows[:0])
    assert draw_split(without_works, Holdout("time")).warnings == [UNDATED_COAUTHORS]


def test_decayed_paths_match_a_dense_calculation(small):
    rng = np.random.default_rng(1)
    graph = small.changed(paper_dates=np.append(rng.uniform(2010, 2020, 20), np.nan))
    given = (rng.random((3, 21)) < 0.3).astype(np.float32)
    paths = decayed_paths_of(graph, Queries.of_drafts(graph, 3, references=Sparse(given)))
    (r, _, c), ages = dense(graph), np.nan_to_num(np.nanmax(graph.dates) - graph.dates)
    references = c / np.sqrt(c.sum(axis=1, keepdims=True) + 5)
    coupled = (given * (3 + np.maximum(c.sum(axis=0), r.sum(axis=0) / 3)) ** -0.35) @ references.T
    np.testing.assert_allclose(paths["given_coupled"].toarray(), coupled, rtol=1e-4)
    np.testing.assert_allclose(paths["given_co_cited"].toarray(), (coupled**2 / 2**ages) @ references, rtol=1e-4)
    assert by_row(paths["given_references"].toarray()) == pytest.approx(by_row(given @ references), rel=1e-4)


def test_a_link_weighs_by_the_age_of_the_works_that_make_it():
    graph = make_graph(1, 4, [[0, 2], [0, 3]], citations=[[0, 2], [1, 2], [1, 3]])
    graph = graph.changed(
        wrote_rows=np.array([[0, 0], [0, 1]]), paper_dates=np.array([2020, 2018, np.nan, 2000, np.nan])
    )
    assert decayed_edges(graph).recent_links.toarray()[0].tolist() == [0, 0, 1.25, 0.25, 0]
    assert timeline_of(graph).ages[:4].tolist() == [0, 2, 2, 20]


def test_pruning_keeps_each_rows_largest_entries():
    rows = np.random.default_rng(0).permuted(np.tile(2.0 ** np.arange(-6, 6), (5, 1)), axis=1) * [
        [1],
        [0],
        [1],
        [1],
        [0],
    ]
    np.testing.assert_array_equal(strongest(Sparse(rows), 3).toarray(), rows * (rows >= 8))
    assert row_maxima(Sparse(rows)).tolist() == [32, 0, 32, 32, 0]


@pytest.mark.parametrize("filtered", [False, True])
def test_the_index_of_a_large_collection_finds_nearly_the_exact_neighbours(monkeypatch, filtered):
    rng = np.random.default_rng(0)
    vectors = unit_rows(rng.standard_normal((30, 16)).repeat(200, axis=0) + 0.4 * rng.standard_normal((6000, 16)))
    allowed = rng.random(6000) < (0.5 if filtered else 1)
    exact = np.argsort(-np.where(allowed, vectors[::100] @ vectors.T, -9), axis=1)[:, :20]
    monkeypatch.setattr(nearest, "EXACT_UP_TO", 1000)
    graph = make_graph(1, 5999, [])
    found = nearest.nearest(graph, vectors, vectors[::100], 20, allowed if filtered else None).toarray()
    assert graph.derived and (np.take_along_axis(found, exact, axis=1) > 0).mean() > 0.95
    assert not found[:, ~allowed].any()


def test_the_rankers_loss_is_each_links_softmax_against_its_lists_non_links():
    scores, labels, owner = np.array([1.0, 0, -1, 2, 0.5, 3]), np.array([1.0, 0, 0, 1, 0, 0]), [0, 0, 0, 0, 1, 1]
    ranking = sum(-np.log(np.exp(s) / (np.exp(s) + 1 + np.exp(-1))) for s in (1, 2)) / 2**LONG_LIST_DISCOUNT / 2
    log_loss = np.mean(np.log1p(np.exp(scores)) - labels * scores)
    found = list_loss(*map(torch.tensor, (scores, labels, owner)), lists=2)
    assert found.item() == pytest.approx(ranking + LOG_LOSS_SHARE * log_loss)


def test_ridge_weights_solve_the_dense_system():
    rng = np.random.default_rng(0)
    lists, weights = (rng.random((9, 30)) * (rng.random((9, 30)) < 0.3)).astype(np.float32), rng.random(30, np.float32)
    overlaps = (rng.random((2, 9)) * (rng.random((2, 9)) < 0.7)).astype(np.float32)
    for wanted, found in zip(overlaps, ridge_weights(Sparse(overlaps), Sparse(lists), weights).toarray(), strict=True):
        near = lists[wanted > 0]
        expected = np.linalg.solve(near * weights @ near.T + PENALTY * np.eye(len(near)), wanted[wanted > 0])
        np.testing.assert_allclose(found[wanted > 0], expected, atol=1e-3)
