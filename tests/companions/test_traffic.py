"""The features, sampling and models of `traffic`, against plain loops, NetworkX and scikit-learn."""

import re

import networkx as nx
import numpy as np
import pytest
import torch
from sklearn.metrics import f1_score
from test_traffic_files import LINE, read_text

from linkstack.common.components.fitting import Fitting
from linkstack.companions.traffic.decision import Decision, weighted_f1
from linkstack.companions.traffic.demo import City
from linkstack.companions.traffic.encodings import tally
from linkstack.companions.traffic.features import describe
from linkstack.companions.traffic.models import FoldModels
from linkstack.companions.traffic.neighbourhoods import Neighbourhoods
from linkstack.companions.traffic.network import GCN
from linkstack.companions.traffic.roads import Roads
from linkstack.companions.traffic.rows import EMPTY, LABEL, LINK, NO_STATUS, SPEED, STATUS, Day
from linkstack.companions.traffic.sampling import Draw, matching_weights, strata_of, systematic_sample
from linkstack.companions.traffic.settings import Clock, Settings
from linkstack.companions.traffic.table import Rows

CLOCK = Clock(slices_per_day=96, history_days=[7, 3, 2, 1])
CITY = City(links=20, observed=14, rows=900, clock=CLOCK)
DAYS = ["20240108.txt", "20240109.txt", "20240110_testdata.txt"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("city")
    CITY.write_roads(folder / "attr.txt", folder / "topo.txt")
    for name in DAYS:
        CITY.write_day(folder / name, labelled="test" not in name)
    return folder


@pytest.fixture(scope="module")
def roads(folder):
    return Roads.read(folder / "attr.txt", folder / "topo.txt")


@pytest.fixture(scope="module")
def days(folder):
    return [Day.read(folder / name, CLOCK, "test" not in name) for name in DAYS]


def described(days, roads):
    table, columns = describe(days[-1], days[-1], roads, map(tally, days), window=30)
    return Rows(columns, table, days[-1].heads)


def readings(day, blocks):
    """Speed and status by link and time."""
    found = {}
    for link, times, cells in zip(day.heads[:, LINK], day.times()[:, blocks], day.cells[:, blocks], strict=True):
        for time, cell in zip(times.ravel(), cells.reshape(-1, 5), strict=True):
            found.setdefault((link, time), cell[[SPEED, STATUS]])
    return found


def test_the_neighbours_status_is_weighted_by_recency(days, roads):
    rows, day = described(days, roads), days[-1]
    recent, graph = readings(day, slice(1)), nx.DiGraph(roads.edges.tolist())
    for row in range(0, 900, 9):
        link, now = day.heads[row, LINK], day.now[row]
        for family, others in {"upstream": graph.pred[link], "downstream": graph.succ[link], "past": [link]}.items():
            seen = [(30 - age, *recent[n, now - age]) for n in others for age in range(30) if (n, now - age) in recent]
            weights, speeds, statuses = np.array(seen).reshape(-1, 3).T
            with np.errstate(invalid="ignore"):
                expected = weights @ speeds / weights.sum(), weights @ (statuses == 3) / (weights @ (statuses > 0))
            found = [rows.column(f"{family}.{name}")[row] for name in ("speed", "congested")]
            np.testing.assert_allclose(found, expected, rtol=1e-5)


def test_the_encodings_count_earlier_days_only(days, roads):
    rows, day, counted = described(days, roads), days[-1], []
    for each in days:
        own = {key: status for key, (_, status) in readings(each, slice(1, None)).items()}
        labels = {
            (link, time): label for (link, label), time in zip(each.heads[:, :2], each.future, strict=True) if label
        }
        counted += [(*key, status) for key, status in (own | labels).items() if status]
    links, times, statuses = np.array(counted).T
    assert (day.now // 96 < day.ordinal).any()
    for row in np.argsort(day.now)[::60]:
        earlier, same = times // 96 < day.now[row] // 96, links == day.heads[row, LINK]

        def smoothed(used, prior):
            return ((statuses[used] == 3).sum() + 5 * prior) / (used.sum() + 5)

        overall = smoothed(earlier & ((times // 96 - 1) % 7 < 5), 1 / 3)
        by_link = smoothed(earlier & same, overall)
        by_hour = smoothed(earlier & same & (times % 96 // 4 == day.future[row] % 96 // 4), by_link)
        then = earlier & same & (times % 96 // 4 == day.future[row] % 96 // 4)
        by_kind = smoothed(then & ((times // 96 - 1) % 7 < 5), by_hour)
        by_weekday = smoothed(then & ((day.ordinal - times // 96) % 7 == 0), by_kind)
        names = "link", "link x hour", "link x hour x weekend", "link x hour x weekday"
        found = [rows.column(f"encodings.{name}, congested")[row] for name in names]
        np.testing.assert_allclose(found, [by_link, by_hour, by_kind, by_weekday], rtol=1e-5)


def test_block_statistics_skip_what_is_unknown(tmp_path, roads):
    rows = described([read_text(tmp_path, LINE)], roads)
    expected = {
        "recent.recent mean speed": (30 + 20 + 9.5 + 5) / 4,
        "recent.recent mean status": 2,
        "recent.recent unknown count": 2,
        "history.history slow count": 4,
        "history.history slow first": 1,
        "history.history slow last": 16,
        "history.history slow gap": 5,
    }
    assert {name: rows.column(name)[0] for name in expected} == expected


@pytest.fixture(scope="module")
def models(days, roads):
    rows, settings = (
        described(days[:2], roads),
        Settings(lightgbm={"trees": 20, "min_child_samples": 5}, network={"epochs": 1}),
    )
    return [
        FoldModels.fit(kind, rows, roads, 2, getattr(settings, kind), Fitting(0, "auto"))[0]
        for kind in ("lightgbm", "network")
    ]


@pytest.mark.parametrize("slices", [-3, 40])
def test_no_forecast_changes_with_a_reading_after_its_current_slice(days, roads, models, slices):
    moment, rng, changed = days[-1].ordinal * 96 + slices, np.random.default_rng(0), []
    for day in days:
        heads, cells, later = day.heads.copy(), day.cells.copy(), day.times() > moment
        cells[later, SPEED:] = rng.integers(0, 4, size=(later.sum(), 4)) * [19.7, 13.1, 1, 3]
        labelled_later = (day.future > moment) & (heads[:, LABEL] > 0)
        heads[labelled_later, LABEL] = heads[labelled_later, LABEL] % 3 + 1
        changed.append(day._replace(heads=heads, cells=cells))
    before, after, early = described(days, roads), described(changed, roads), days[-1].now <= moment
    assert early.sum() > 20
    np.testing.assert_array_equal(before.table[early], after.table[early])
    for model in models:
        old, new = model.predict(before, roads), model.predict(after, roads)
        np.testing.assert_array_equal(old[early], new[early])
        assert (old[~early] != new[~early]).any(axis=1).mean() > 0.9


def test_no_label_from_after_a_test_rows_current_slice_is_drawn(days):
    drawn = Draw.of(days[:2], days[2], 10**6, seed=0).from_day(days[1])
    assert drawn.future.max() <= days[2].now.min() < days[1].future.max()


def test_rows_with_label_0_are_counted_and_never_drawn(folder, days, tmp_path):
    lines = (folder / DAYS[0]).read_text().splitlines()
    lines[::9] = [re.sub(r" \d ", " 0 ", line, count=1) for line in lines[::9]]
    (tmp_path / DAYS[0]).write_text("\n".join(lines))
    day = Day.read(tmp_path / DAYS[0], CLOCK, labelled=True)
    draw = Draw.of([day], days[2], 10**6, seed=0)
    assert draw.unlabelled == 100 and len(draw.rows) > 700 and (draw.rows % 9 > 0).all()


@pytest.mark.parametrize("unknown_one_in", [(1429, 9), (5, 47)])
def test_the_draw_has_the_test_rows_share_of_unknown_statuses_and_no_row_twice(tmp_path, unknown_one_in):
    city = City(observed=60, rows=6000, unknown_one_in=unknown_one_in)
    for name in DAYS[::2]:
        city.write_day(tmp_path / name, labelled="test" not in name)
    day, test = (Day.read(tmp_path / name, Clock(), "test" not in name) for name in DAYS[::2])
    draw = Draw.of([day], test, 3000, seed=0)
    assert len(set(draw.rows)) == len(draw.rows) == 3000
    assert strata_of(draw.from_day(day))[:, -1].mean() == pytest.approx(1 / unknown_one_in[1], abs=0.012)


def test_a_drawn_row_has_the_features_of_the_whole_day_and_a_masked_one_shows_nothing_that_is_hidden(days, roads):
    def features(day, asked):
        return describe(day, asked, roads, map(tally, days), 30)[0]

    day, rows = days[1], np.flatnonzero(days[1].heads[:, LINK] == 3)[:1]
    np.testing.assert_array_equal(features(day, day.rows(slice(0, 900, 7))), features(day, day)[::7])
    assert features(day, day.rows(slice(0))).shape == (0, features(day, day).shape[1])
    gaps, cells = np.array([[0, 0, 0, NO_STATUS, EMPTY]]), day.cells.copy()
    ages = np.where(day.heads[:, LINK, None, None] == 3, day.now[rows] - day.times(), -1)
    cells[ages == 0, SPEED:], cells[ages == 1, STATUS] = [99, 98, 3, 7], cells[ages == 1, STATUS] % 3 + 1
    other = day._replace(cells=cells)
    assert day.rows(rows).with_gaps(gaps).gaps()[0, 3:].tolist() == [NO_STATUS, EMPTY]
    np.testing.assert_array_equal(*(features(each, each.rows(rows).with_gaps(gaps)) for each in (day, other)))
    assert not np.array_equal(*(features(each, each.rows(rows)) for each in (day, other)), equal_nan=True)


def test_copies_of_a_row_are_scored_by_a_model_that_saw_none_of_them(days, roads):
    rows = described(days[:2], roads)
    rows = rows._replace(heads=rows.heads.copy())
    rows.heads[:, LABEL] = np.random.default_rng(0).integers(1, 4, 900)
    copies, settings = rows.rows(np.repeat(np.arange(900), 5)), Settings(lightgbm={"trees": 20, "min_child_samples": 2})
    scores = FoldModels.fit("lightgbm", copies, roads, 2, settings.lightgbm, Fitting())[1]
    assert (scores[::5] == scores[4::5]).all() and (1 + scores.argmax(axis=1) == copies.labels).mean() < 0.4


def test_saved_models_score_as_before(days, roads, models, tmp_path):
    rows = described(days, roads)
    for model in models:
        model.save(tmp_path / "model.json")
        np.testing.assert_array_equal(
            FoldModels.load(tmp_path / "model.json").predict(rows, roads), model.predict(rows, roads)
        )


def test_the_gcn_is_a_dense_one_on_each_neighbourhood():
    graph = nx.gnm_random_graph(40, 50, seed=1, directed=True)
    roads, centres = Roads(np.arange(40), np.zeros((41, 8)), np.array(graph.edges)), np.array([3, 7, 20, 40])
    graph = graph.to_undirected()
    graph.add_node(40)
    graph.add_edges_from((link, link) for link in range(41))
    gcn, inputs = GCN(5, 4), torch.randn(41, 5, requires_grad=True)
    around = Neighbourhoods.around(centres, roads, hops=3, most=200).of(np.array([0, 2, 3]))
    found, expected = gcn(inputs[around.links], around), []
    for centre in (3, 20, 40):
        members = list(nx.single_source_shortest_path_length(graph, centre, 3))
        adjacency = torch.tensor(nx.to_numpy_array(graph, members), dtype=torch.float32)
        adjacency = adjacency / adjacency.sum(0).sqrt() / adjacency.sum(1, keepdim=True).sqrt()
        outputs = gcn.second(adjacency @ torch.nn.functional.silu(adjacency @ gcn.first(inputs[members])))
        expected.append(torch.cat([outputs[0], outputs.mean(dim=0)]))
    torch.testing.assert_close(found, torch.stack(expected))
    torch.testing.assert_close(
        *(torch.autograd.grad(each.square().sum(), inputs) for each in (found, torch.stack(expected)))
    )

    steps, kept = nx.single_source_shortest_path_length(graph, 3), Neighbourhoods.around(centres[:1], roads, 4, 6).links
    assert sorted(steps[link] for link in kept) == sorted(steps.values())[:6]


def test_resampling_matches_the_test_rows_shares():
    rng = np.random.default_rng(0)
    train = np.column_stack(
        [rng.integers(24, size=50_000), rng.integers(1, 31, size=50_000), rng.random(50_000) < 0.01]
    )
    test = np.column_stack(
        [rng.integers(6, 20, size=50_000), 1 + rng.binomial(29, 0.4, 50_000), rng.random(50_000) < 0.11]
    )
    weights = matching_weights(train, test)
    for own, wanted in zip(train.T, test.T, strict=True):
        np.testing.assert_allclose(
            np.bincount(own, weights, 31), np.bincount(wanted, minlength=31) / 50_000, atol=0.006
        )
    chances = np.tile([0, 0.1, 0.65, 1], 5000)
    drawn = systematic_sample(chances, rng)
    assert len(set(drawn)) == len(drawn) == 8750
    np.testing.assert_allclose(np.bincount(drawn % 4) / 5000, chances[:4], atol=0.015)


def test_the_decision_leans_to_the_better_model_and_the_best_class_weights():
    rng = np.random.default_rng(0)
    truth = rng.dirichlet([3, 0.6, 0.3], 20_000)
    labels = 1 + (rng.random(20_000)[:, None] > truth.cumsum(axis=1)).sum(axis=1)
    members = np.stack([truth[::-1], truth], axis=-1)
    assert Decision.fit(members, labels).blend.weights == pytest.approx([0.25, 0.75], abs=0.02)
    decision = Decision.fit(members, labels, [0, 1])
    found = weighted_f1(labels, decision.statuses(members))
    assert found == pytest.approx(f1_score(labels, decision.statuses(members), average=None) @ [0.2, 0.2, 0.6])
    grid = np.geomspace(0.5, 8, 15)
    best = max(weighted_f1(labels, 1 + (truth * [1, slow, congested]).argmax(1)) for slow in grid for congested in grid)
    assert found > best - 0.003
    assert Decision.fit(members, labels, [0.3, 0.7]).blend.weights == [0.3, 0.7]
