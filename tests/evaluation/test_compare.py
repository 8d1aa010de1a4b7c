"""The comparison's figures, statistics and tables, against SciPy, scikit-learn and resampling."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import f1_score, precision_recall_curve, roc_auc_score

from helpers import all_pairs, dense
from linkstack.common.components.fitting import Fitting
from linkstack.common.errors import InputError
from linkstack.embeddings.spectral import Spectral
from linkstack.evaluation.compare.figures import Figure, list_figures, pair_figures
from linkstack.evaluation.compare.judging import variety
from linkstack.evaluation.compare.models import ComparedModel, fit_alone
from linkstack.evaluation.compare.statistics import summarise
from linkstack.evaluation.compare.table import as_latex, as_markdown, caption, chosen_table, long_table, short_table
from linkstack.graph.queries import Queries
from linkstack.recommend.retrieve.undated import Popular
from linkstack.workflow.plan import Plan


@pytest.fixture(autouse=True)
def _away_from_the_users_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def mean_of(values):
    return Figure(values.mean(), np.arange(len(values)), (values - values.mean()) / len(values))


def test_intervals_and_tests_of_means_are_students_with_holms_correction():
    rng = np.random.default_rng(0)
    ease = rng.random(40)
    values = {name: ease + rng.normal(lead, 0.1, 40) for name, lead in (("a", 0.06), ("b", 0.1), ("c", 0))}
    found = summarise({name: [mean_of(each)] for name, each in values.items()})
    for name, each in values.items():
        assert found.loc[name, ["low", "high"]].tolist() == pytest.approx(
            stats.ttest_1samp(each, 0).confidence_interval()
        )
    ab, bc, ac = (stats.ttest_rel(values[one], values[other]).pvalue for one, other in ("ab", "bc", "ac"))
    assert 3 * bc < 2 * ac < ab and found["p"].tolist() == pytest.approx([ab, np.nan, 3 * bc], nan_ok=True)


def test_among_equal_models_few_tables_call_any_worse_than_the_best_and_one_model_needs_no_test():
    tables = np.random.default_rng(0).random((150, 6, 30))
    lowest = [summarise({str(n): [mean_of(row)] for n, row in enumerate(table)})["p"].min() for table in tables]
    assert 0.08 < np.mean(np.array(lowest) < 0.2) <= 0.2
    assert summarise({"stack": [mean_of(tables[0, 0])]})["p"].isna().all()


def test_seeds_that_repeat_one_snapshot_do_not_narrow_the_interval_and_a_twin_is_no_worse():
    figure = mean_of(np.random.default_rng(0).random(30))
    once, often = (summarise({"a": [figure] * seeds, "twin": [figure] * seeds}) for seeds in (1, 4))
    pd.testing.assert_frame_equal(once.drop(columns="seed_sd"), often.drop(columns="seed_sd"))
    assert often["seed_sd"].tolist() == [0, 0] and often.loc["twin", "p"] == 1


def test_f1_and_auc_are_scikit_learns_and_their_errors_are_the_jackknifes_over_authors():
    rng = np.random.default_rng(0)
    authors, labels = rng.integers(60, size=3000), rng.integers(2, size=3000)
    scores = (labels * rng.uniform(0, 3, 60)[authors] + rng.standard_normal(3000)).round(1)
    figures, (precision, recall, cuts) = pair_figures(authors, labels, scores), precision_recall_curve(labels, scores)
    cut = cuts[np.argmax(2 * precision * recall / (precision + recall + 1e-12))]
    metrics = {
        "F1": lambda rows: f1_score(labels[rows], scores[rows] >= cut),
        "AUC": lambda rows: roc_auc_score(labels[rows], scores[rows]),
    }
    for name, metric in metrics.items():
        assert figures[name].value == pytest.approx(metric(authors >= 0))
        falls = np.array([figures[name].value - metric(authors != author) for author in range(60)])
        np.testing.assert_allclose(figures[name].influence, falls, atol=0.05 * np.abs(falls).max())


def test_with_one_kind_of_node_an_interval_covers_the_truth_only_if_a_pair_counts_at_both_ends():
    rng, labels, found = np.random.default_rng(0), np.arange(1500) % 2, {1: [], 2: []}
    for _ in range(150):
        ends, ease = rng.integers(50, size=(1500, 2)), rng.standard_normal(50)
        scores = labels * (1 + ease[ends].sum(axis=1)) + rng.standard_normal(1500)
        for count, rows in found.items():
            rows.append(summarise({"a": [pair_figures(ends[:, :count], labels, scores)["AUC"]]}).loc["a"])
    truth = stats.norm.cdf(1 / 2)  # a link leads a non-link by 1, with a variance of 4
    by_first, by_both = (np.mean([row["low"] < truth < row["high"] for row in rows]) for rows in found.values())
    assert by_first < 0.9 < 0.93 < by_both


def test_a_link_that_is_an_answer_at_both_ends_does_not_count_as_two_independent_ones():
    links = np.column_stack([np.arange(40), np.arange(40) ^ 1])
    listed = links[np.repeat(np.arange(20) % 4 > 0, 2)]
    figure = list_figures(listed, links, 1, links)["recall@1"]
    by_node, by_link = summarise({"a": [figure]}), summarise({"a": [mean_of((np.arange(20) % 4 > 0) * 1.0)]})
    assert figure.value == 0.75 and by_node.loc["a", "low"] <= by_link.loc["a", "low"]


def test_an_embedding_lists_its_highest_new_papers_even_below_zero_and_a_retriever_scores_pairs(small):
    array = np.random.default_rng(0).standard_normal((34, 4), dtype=np.float32)
    model, links = ComparedModel(small, Spectral(), {"any": array}), dense(small)[0]
    scores, pairs = array[:13] @ array[13:].T, all_pairs(small)[::-1]
    np.testing.assert_allclose(model.scores(pairs), scores.ravel()[::-1], atol=1e-5)
    for k in (3, 50):
        ordered = [[p for p in np.argsort(-scores[a, :20]) if not links[a, p]][:k] for a in range(12)]
        expected = [[author, paper] for author, papers in enumerate(ordered) for paper in papers]
        assert model.lists(Queries.of_authors(small, np.arange(12)), k).tolist() == expected
    popularity = links.sum(axis=0) + dense(small)[2].sum(axis=0)
    assert ComparedModel(small, Popular(), {}).scores(pairs).tolist() == popularity[pairs[:, 1]].tolist()


def records(metric, *values, trials=0, **more):
    tuning = {"trials": trials, "seconds": 9, "chosen": {"l2": 0.5} if trials else {}, "settings": {"l2": 0.5}}
    figures = ({metric: mean_of(np.array(each)).to_record()} for each in values)
    return [{"figures": each, "seconds": 1234, "tuning": tuning, **more} for each in figures]


def in_every_form(table):
    parts = short_table(table), caption(table, "Of two seeds"), chosen_table(table)
    return as_markdown(*parts), as_latex(*parts), table.to_csv()


def test_the_short_table_in_markdown_and_latex_leaves_blank_what_a_model_did_not_enter():
    pairs = {"my_model": records("F1", [0.5, 0.7], [0.5, 0.7], trials=7), "stack": records("F1", [0.8, 1], [0.6, 0.8])}
    lists = {"stack": records("recall@5", [0, 1], [1, 1], coverage=0.25, popularity=3)}
    table = long_table({"pairs": pairs, "lists": lists}, [7, 8])
    assert table[["mean", "seed7", "seed8"]].round(6).to_numpy().tolist() == [
        [0.6] * 3,
        [0.8, 0.9, 0.7],
        [0.75, 0.5, 1],
    ]
    short, (markdown, latex, _) = short_table(table), in_every_form(table)
    assert list(short) == [
        "model",
        "trials",
        "F1",
        "p",
        "seconds",
        "recall@5",
        "p",
        "coverage",
        "popularity",
        "seconds",
    ]
    assert short.iloc[0].tolist() == ["my_model", "7", "0.6000 ± 1.2706", "<0.001", "1,234.0", "", "", "", "", ""]
    assert short.iloc[1, -3:].tolist() == ["25.0%", "3.0", "1,234.0"]
    assert (
        "| stack    |   preset | 0.8000 ± 1.2706 |   best |" in markdown and "| my_model | pairs  | l2: 0.5" in markdown
    )
    assert r"my\_model & 7 & 0.6000 \ensuremath{\pm} 1.2706 & \ensuremath{<}0.001 & 1,234.0 &  &" in latex
    assert r"95\% interval" in latex and r"my\_model & pairs & l2: 0.5 \\" in latex
    assert not any("untuned" in form for form in in_every_form(table))


def test_a_model_with_no_trials_is_marked_as_untuned_in_every_form():
    for form in in_every_form(long_table({"pairs": {"mine": records("F1", [0.5, 0.7])}}, [7])):
        assert "untuned" in next(line for line in form.splitlines() if "mine" in line)


def test_coverage_and_popularity_count_the_listed_papers(small):
    readers = dense(small)[0].sum(axis=0)
    assert variety(small, np.array([3, 3, 5])) == pytest.approx(
        {"coverage": 2 / 20, "popularity": (2 * readers[3] + readers[5]) / 3}
    )


def experiment(**config):
    return Plan(config).experiment()


def test_by_default_the_usual_models_meet_variants_and_the_users_own_but_scores_make_no_lists():
    found = experiment(
        compare={"variants": {"deep": {"of": "lightgcn", "layers": 4}}}, elsewhere={"mine": {"scores": "s.csv"}}
    )
    usual = ["popular", "item_knn", "rp3beta", "ease", "graph_filter", "ials", "mf", "lightgcn"]
    assert found.entries == {"pairs": [*usual, "deep", "mine", "stack"], "lists": [*usual, "deep", "stack"]}
    deep, plain = (found.models[name].settings.plain() for name in ("deep", "lightgcn"))
    assert deep == plain | {"layers": 4} != plain


def test_one_kind_of_node_has_its_own_baselines_whose_direction_is_tuned_only_if_there_is_one(tmp_path):
    (tmp_path / "train.csv").write_text("source,target\n1,2\n")
    undirected, directed = (experiment(data=str(tmp_path), graph=kind) for kind in ("undirected", "directed"))
    counting = ["common_neighbours", "adamic_adar", "resource_allocation"]
    assert list(undirected.models) == ["popular", *counting, "katz", "pagerank", "node2vec", "gcn"]
    assert [name for name in directed.models if directed.trials(name) != undirected.trials(name)] == counting
    with pytest.raises(InputError, match="katz needs one kind of node"):
        experiment(compare={"models": ["katz"]})


def test_each_seed_trains_a_grid_anew(small):
    one, again, other = (
        fit_alone(experiment().models["mf"], small, Fitting(seed)).tobytes() for seed in (201, 201, 202)
    )
    assert one == again != other


def test_every_model_with_something_to_search_gets_the_budget_and_one_with_no_search_is_named(tmp_path):
    (tmp_path / "unsearched.py").write_text(
        "from linkstack import components\n"
        "class Mine(components.Retriever):\n    name = 'ease'\n"
        "    class Settings(components.Section):\n        power: float = 1\n"
    )
    variants = {"pinned": {"of": "low_pass", "dim": 8}, "shallow": {"of": "lightgcn", "layers": 1}}
    found = experiment(components=["unsearched"], compare={"trials": 7, "variants": variants})
    assert {name for name in found.models if found.trials(name) != 7} == {"popular", "pinned", "ease"}
    assert found.fixed("shallow") == ["layers"] and type(found.models["ease"]).__name__ == "Mine"
    assert found.warnings() == ["ease is untuned, since it declares no `search`. See docs/comparing.md."]


def test_dates_bring_their_baselines_and_cuts_stand_in_for_seeds(tmp_path):
    with pytest.raises(InputError, match="no dates to cut at"):
        experiment(compare={"cuts": [2019]})
    (tmp_path / "bipartite_train_ann.txt").write_text("author,paper,year\n1,2,2020\n")
    plan = Plan({"data": str(tmp_path), "compare": {"cuts": [2018, "2019-07"]}})
    assert "recent_popularity" in plan.experiment().models and "co_citation_by_age" not in plan.experiment().models
    assert list(plan.experiment().entries) == ["lists"]
    assert [(holdout.seed, holdout.backtest_from) for holdout in plan.splits.compared_holdouts("past0")] == [
        (2018, "2018"),
        (201907, "2019-07"),
    ]


def test_a_users_retriever_keeps_its_name_and_may_read_a_trained_embedding(tmp_path):
    (tmp_path / "twin_name.py").write_text(
        "from linkstack import components\n"
        "class Mine(components.QueryRetriever):\n    name, reads = 'spectral', ('lightgcn',)\n"
    )
    plan = Plan({"components": ["twin_name"]})
    assert type(plan.experiment().models["spectral"]).__name__ == "Mine"
    assert ["lightgcn" in plan.pipeline.list_pipelines[task].config.arrays for task in ("authors", "drafts")] == [
        True,
        False,
    ]


def test_a_file_of_scores_cannot_serve_lists_and_every_snapshot_that_lists_need_is_exported(tmp_path):
    with pytest.raises(InputError, match=r"recommend\.blocks: mine reads a file of scores"):
        Plan({"elsewhere": {"mine": {"scores": "s.csv"}}, "recommend": {"blocks": ["mine"]}})
    (tmp_path / "bipartite_train_ann.txt").write_text("author,paper,year\n1,2,2020\n")
    plan = Plan({"data": str(tmp_path), "preset": "reference", "time": {"snapshots": 2}})
    assert plan.splits.exported == ["mask0", "all", "past0", "past1"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"models": ["lightgnc"]}, "compare.models: no model is called lightgnc. There are: .*lightgcn"),
        ({"variants": {"mf": {"of": "lightgcn"}}}, "already a model called mf"),
        ({"variants": {"a": {"of": "mf", "layer": 1}}}, "compare.variants.a: .*did you mean layers"),
        ({"seeds": [1], "cuts": [2020]}, "but not both"),
        ({"seeds": [1, 1]}, "holds a value twice"),
    ],
)
def test_a_mistake_in_the_section_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        experiment(compare=settings)
