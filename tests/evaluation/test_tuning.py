"""The search for a compared model's settings."""

import numpy as np
import pytest

from helpers import make_graph, read_folder
from linkstack import components
from linkstack.common.components.fitting import Fitting
from linkstack.data.dataset import save_dataset
from linkstack.data.pairs import is_among
from linkstack.embeddings.lightgcn import LightGCNGrid
from linkstack.embeddings.low_pass import LowPass
from linkstack.evaluation.compare.judging import tuned
from linkstack.evaluation.compare.trials import Result, Trial, chosen, earlier_budget, load_trials, save_trials
from linkstack.evaluation.compare.tuning import Tuner
from linkstack.evaluation.compare.tuning_split import TuningSplit, never_judged
from linkstack.recommend.retrieve.baselines import RP3beta
from linkstack.split.cache import CachedSplit
from linkstack.split.holdouts import Holdout, draw_split, findable_links
from linkstack.workflow.registry import check_declaration
from works import dated_works, write_works

HOLDOUTS, TASKS = [Holdout(seed=201), Holdout(seed=202)], ["lists", "pairs"]


@pytest.fixture(scope="module")
def links(world):
    return np.unique(world.train, axis=0).astype(np.int32)


def graph_of(links):
    return make_graph(200, 1000, links)


def search(model, links, budget, earlier=(), fixed=()):
    tuner = Tuner(model, fixed, {}, TuningSplit(graph_of(links), HOLDOUTS, TASKS, 20), Fitting())
    return tuner.continued(earlier, budget)


def outcomes(trials):
    return [(trial.drawn, trial.results) for trial in trials]


def test_changing_the_judged_links_changes_no_trial_but_changing_others_does(links):
    judged = is_among(links, np.vstack([draw_split(graph_of(links), holdout).held_out for holdout in HOLDOUTS]))
    assert 0.15 < judged.mean() < 0.2

    def moved(rows):
        changed = links.copy()
        changed[rows, 1] = 900 + np.arange(rows.sum()) % 100
        return changed

    plain, other_answers, other_links = (
        search(RP3beta(), each, 12) for each in (links, moved(judged), moved(np.roll(judged, 1) & ~judged))
    )
    assert outcomes(plain) == outcomes(other_answers) != outcomes(other_links)
    assert chosen(plain, "lists") == chosen(other_answers, "lists") != {}


@pytest.mark.parametrize("unit", ["work", "time"])
def test_no_work_or_later_date_that_is_judged_reaches_the_tuning(unit, tmp_path):
    write_works(dated_works(0, 240), tmp_path)
    save_dataset(tmp_path / "cache/data/dataset.json", read_folder(tmp_path, ids="text", text={"dim": 8}))
    whole = CachedSplit.of_files(tmp_path / "cache").load()
    holdouts = [Holdout(unit, seed=seed, backtest_from=cut) for seed, cut in ((1, None), (2, "2016"))]
    graph = never_judged(whole, holdouts)

    def by_ids(known, rows):
        return set(zip(known.author_ids[rows[:, 0]], known.paper_ids[rows[:, 1]], strict=True))

    for split in (draw_split(whole, holdout) for holdout in holdouts):
        judged = by_ids(split.known, findable_links(split.known, split.held_out))
        assert judged and not judged & by_ids(graph, graph.link_rows)
        assert not np.isin(graph.paper_ids[graph.citation_rows[:, 0]], whole.paper_ids[split.works]).any()
    assert len(graph.link_rows) > len(whole.link_rows) / 4


def test_the_links_that_are_left_keep_their_dates_and_their_repeats(world):
    rows = world.train.astype(np.int32)
    whole = graph_of(rows).changed(link_dates=2000.0 + rows[:, 1])
    left = never_judged(whole, HOLDOUTS)
    one, other = (draw_split(whole, holdout).known.link_counts.toarray() for holdout in HOLDOUTS)
    assert (left.link_counts.toarray() == np.minimum(one, other)).all() and left.link_counts.max() > 1
    assert left.link_dates.tolist() == (2000.0 + left.link_rows[:, 1]).tolist()


def test_a_search_that_goes_on_from_its_file_ends_as_one_that_never_stopped(links, tmp_path):
    save_trials(tmp_path / "10.json", search(RP3beta(), links, 10, fixed=["beta"]))
    continued = search(RP3beta(), links, 13, load_trials([tmp_path / "10.json"]), fixed=["beta"])
    assert outcomes(continued) == outcomes(search(RP3beta(), links, 13, fixed=["beta"]))
    assert continued[0].results["lists"].changes == {}
    assert set(continued[-1].results["lists"].changes) == {"neighbours", "alpha", "normalised"}
    assert list(map(earlier_budget, (1, 10, 11, 30))) == [0, 0, 10, 20]


class Overfits(components.Embedding):
    """It is best at epoch 7, and then drowns in noise. With a `rate` of 2 it diverges."""

    name = "overfits"
    search = {"rate": [1, 2], "epochs": components.EarlyStop(100)}  # noqa: RUF012
    last_epoch = 0

    class Settings(components.Section):
        rate: int = 1
        epochs: int = 1

    def fit(self, graph, fitting):
        if self.settings.rate == 2:
            raise components.InputError("training diverged")
        good = LowPass({"dim": 16}).fit(graph, fitting)
        noise = np.random.default_rng(0).standard_normal(good.shape, np.float32) * good.std()
        for epoch in range(1, self.settings.epochs + 1):
            Overfits.last_epoch, array = max(epoch, Overfits.last_epoch), good + abs(epoch - 7) * noise
            if fitting.judge:
                fitting.judge(array)
        return array


def test_a_fit_stops_early_at_its_best_epoch_and_one_that_diverges_is_passed_over(links):
    trials = search(Overfits(), links, 8)
    assert chosen(trials, "lists") == chosen(trials, "pairs") == {"rate": 1, "epochs": 7}
    assert Overfits.last_epoch < 20 and any(not trial.results for trial in trials)


class Learns(components.Embedding):
    """Its noise fades to the very last epoch."""

    name = "learns"
    search = {"rate": components.Range(1.0, 1.1), "epochs": components.EarlyStop(60)}  # noqa: RUF012

    class Settings(components.Section):
        rate: float = 1
        epochs: int = 1

    def fit(self, graph, fitting):
        good = LowPass({"dim": 16}).fit(graph, fitting)
        noise = np.random.default_rng(0).standard_normal(good.shape, np.float32) * good.std()
        for epoch in range(1, self.settings.epochs + 1):
            array = good + 8 / (epoch * self.settings.rate) ** 0.5 * noise
            if fitting.judge:
                fitting.judge(array)
        return array


def test_a_fit_that_still_improves_is_given_up_only_if_it_cannot_reach_the_best_trial(links):
    (own,) = search(Learns(), links, 1)
    perfect = own._replace(results={task: Result(1, {}) for task in own.results})
    behind_none, far_behind = (search(Learns(), links, 2, [first])[-1].results["lists"] for first in (own, perfect))
    assert behind_none.changes["epochs"] > 50
    assert far_behind.changes["epochs"] < 30


@pytest.mark.parametrize(
    ("search", "message"),
    [
        ({"gamma": [1]}, "has gamma in its `search`, but not in its `Settings`"),
        ({"alpha": (0, 1)}, "as a list of choices, a Range or an EarlyStop"),
        ({"neighbours": components.EarlyStop(5)}, "if it is an Embedding"),
    ],
)
def test_a_mistake_in_a_search_is_named(search, message):
    with pytest.raises(components.InputError, match=message):
        check_declaration(type("Mine", (RP3beta,), {"search": search}))


def test_a_method_called_search_is_no_search():
    check_declaration(declared := type("Mine", (RP3beta,), {"search": lambda self, words: None}))
    assert declared().search_space == {}


def test_the_chosen_settings_that_are_printed_rebuild_the_tuned_model():
    own = LightGCNGrid({"seeds": [41, 7], "masked": True})
    changes = {key: space[0] for key, space in own.search.items() if isinstance(space, list)} | {"layers": 3}
    model, said = tuned(own.reference(), [Trial({}, {"pairs": Result(0.9, changes)}, 1)], "pairs", "bipartite")
    assert own.with_settings(said["chosen"]).settings == model.settings != own.settings
