"""The parts of `air`, against plain loops, and its promise never to look at or past an origin."""

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics.pairwise import haversine_distances

from linkstack.common.errors import InputError
from linkstack.common.nn.devices import choose_device
from linkstack.companions.air import neural, trees
from linkstack.companions.air.combination import Combination
from linkstack.companions.air.demo import generate
from linkstack.companions.air.examples import Known, Period
from linkstack.companions.air.features import history_features, usual_levels
from linkstack.companions.air.inputs import read_air
from linkstack.companions.air.metric import concentrations, cup_smapes, smape
from linkstack.companions.air.places import kilometres, read_places
from linkstack.companions.air.plan import AirPlan
from linkstack.companions.air.settings import POLLUTANTS, Settings
from linkstack.companions.air.submission import forecast_table
from linkstack.companions.air.times import as_text

TOWN = {role: table[table["time"] < "2024-02-05"] if "time" in table else table for role, table in generate().items()}
TOWN["origins"] = pd.DataFrame({"origin": ["2024-01-28", "2024-01-30 07:00", "2024-02-02"]})
SMALL = {"examples": 400, "min_batches": 5, "networks": 1, "width": 8}
QUICK = Settings(lightgbm={"trees": 8, "rows": 2000, "min_child_samples": 20}, gated=SMALL, sequence=SMALL)


def read(folder, settings=None, **tables):
    """The town's files, with some replaced by other tables or by text, or left out."""
    for role, table in (TOWN | tables).items():
        if table is not None:
            (folder / f"{role}.csv").write_text(table if isinstance(table, str) else table.to_csv(index=False))
    plan = AirPlan({"data": str(folder), "air": settings})
    plan.check()
    return read_air(plan.inputs, plan.settings.columns, plan.settings.backtest, plan.settings.points)


@pytest.fixture(scope="module")
def air(tmp_path_factory):
    return read(tmp_path_factory.mktemp("town"))


def known_of(air):
    history, names = history_features(air)
    return Known(air, names, history, usual_levels(air), cached=None)


def forecast(air):
    """Everything from the features on, as the rules do it."""
    known, members = known_of(air), {}
    for name in ("holdout", "final"):
        period = Period.named(name, air, 0.2)
        by_trees, gains = trees.forecast(known, period, QUICK.lightgbm, 0)
        by_networks = [
            neural.forecast(kind, known, period, gains, getattr(QUICK, kind), 0, choose_device("auto"))
            for kind in ("gated", "sequence")
        ]
        members[name] = np.stack([known.median(*air.every_station(period.origins)), by_trees, *by_networks], axis=-1)
    combination = Combination.fit(members["holdout"], Period.named("holdout", air, 0.2).answers(air), days=500)
    return combination.forecast(members["final"]).reshape(len(air.origins), -1, 48, 3)


def test_no_forecast_changes_with_a_reading_or_an_issue_at_or_after_its_origin(air, tmp_path):
    before, rng = forecast(air), np.random.default_rng(0)
    assert np.isfinite(before).all()
    for number, origin in enumerate(as_text(air.start + air.origins[:2])):
        tables = {role: TOWN[role].copy() for role in ("readings", "weather")}
        for table in tables.values():
            later = table["time"] >= origin
            table.loc[later, table.columns[2:]] = rng.choice([np.nan, -5, 0, 3, 77, 350], size=(later.sum(), 3))
        tables["forecasts"] = TOWN["forecasts"].copy()
        at_origin = (
            tables["forecasts"].query("time >= @origin").drop_duplicates(["time", "station_id"]).assign(issued=origin)
        )
        tables["forecasts"] = pd.concat([tables["forecasts"], at_origin], ignore_index=True)
        tables["forecasts"].loc[tables["forecasts"]["issued"] >= origin, "wind_speed"] = 99
        newcomer = pd.DataFrame({"time": [origin], "station_id": "zoo", "PM10": 5})
        after = forecast(read(tmp_path, **tables))
        np.testing.assert_array_equal(after[: number + 1], before[: number + 1])
        # A further station moves the other rows within a batch, and some CPUs round a row by its place.
        joined = forecast(read(tmp_path, **tables | {"readings": pd.concat([tables["readings"], newcomer])}))[:, :-1]
        np.testing.assert_allclose(joined[: number + 1], before[: number + 1], rtol=1e-5)
        assert (after[number + 1 :] != before[number + 1 :]).mean() > 0.9


def test_a_pollutant_that_is_never_measured_gets_no_forecast_and_a_silent_station_does(air):
    values = air.values.copy()
    values[:, :, 2] = values[:, 1] = np.nan
    found = forecast(air._replace(values=values))
    assert np.isnan(found[..., 2]).all() and (found[..., :2] > 0).all()


def test_the_baseline_is_the_median_of_the_same_hour_on_21_days(air):
    readings = TOWN["readings"].groupby(["station_id", "time"], as_index=False).mean()
    times, origin = pd.to_datetime(readings["time"]), pd.Timestamp("2024-01-30 07:00")
    recent = readings[(times < origin) & (times >= origin - pd.Timedelta(days=21))]
    medians = recent.groupby(["station_id", times.dt.hour])[POLLUTANTS].median()
    expected = [[medians.loc[station, (7 + step) % 24] for step in range(48)] for station in air.stations]
    found = concentrations(known_of(air).median(*air.every_station(air.origins[1:2])))
    np.testing.assert_allclose(found, np.array(expected), rtol=1e-5)


def test_smape_and_the_networks_loss_are_the_cups_formula():
    actual, predicted = np.array([0, 10, np.nan, 30, 0]), np.array([0, 30, 5, 30, 4.0])
    assert smape(actual, predicted) == pytest.approx((0 + 1 + 0 + 2) / 4) and smape(actual[2:3], predicted[2:3]) is None
    logs = torch.tensor(np.log1p(predicted), requires_grad=True)
    loss = neural.smape_loss(logs, torch.tensor(np.log1p(actual)))
    assert loss.item() == pytest.approx(smape(actual + 1, predicted + 1))
    assert torch.autograd.grad(loss, logs)[0][2] == 0


def test_the_combination_finds_the_good_model_and_its_bias_as_far_as_the_holdout_is_long():
    rng = np.random.default_rng(0)
    truth = rng.normal(6, 1, (50, 48, 3))
    members = np.stack([rng.normal(6, 1, truth.shape), truth + np.log([1, 1.05, 1 / 1.05])], axis=-1)
    long, short = (Combination.fit(members, np.expm1(truth), days) for days in (1e6, 1))
    np.testing.assert_allclose([*long.blend.weights, *long.factors], [0, 1, 1, 1 / 1.05, 1.05], atol=0.03)
    np.testing.assert_allclose([*short.blend.weights, *short.factors], [0.5, 0.5, 1, 1, 1], atol=0.02)


def test_repeats_are_averaged_and_negative_readings_are_gaps(tmp_path):
    extra = pd.DataFrame({"time": ["2024-02-03 05:00", "2024-02-03T05:30:00+08:00"], "station_id": "new"})
    extra = extra.assign(**{"PM2.5": [10, 20], "PM10": [-999, 7], "O3": [-1, np.nan], "wd": ["nnw", "22.5"], "sky": ""})
    air = read(tmp_path, readings=pd.concat([TOWN["readings"].assign(sky="Fog"), extra]))
    assert air.variables[3:5] == ["wd, east", "wd, north"] and "sky" not in air.variables
    found = air.values[33 * 24 + 5, air.stations.index("new"), :5]
    np.testing.assert_allclose(found, [15, 7, np.nan, 0, np.cos(np.pi / 8)], atol=1e-6)


def test_other_names_and_layouts_give_the_same_grid(air, tmp_path):
    def as_exported(table):
        times = pd.to_datetime(table["time"]).dt.strftime("%d.%m.%Y %H:%M")
        table = table.assign(time=times, id=range(len(table))).rename(columns={"PM2.5": "fine", "time": "when"})
        return "\ufeff" + table.iloc[::-1, ::-1].to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")

    other = read(
        tmp_path,
        {"columns": {"pm25": "fine", "time": "when", "ignore": ["id"], "time_format": "%d.%m.%Y %H:%M"}},
        readings=as_exported(TOWN["readings"]),
        weather=as_exported(TOWN["weather"]),
        forecasts=as_exported(
            TOWN["forecasts"].assign(issued=pd.to_datetime(TOWN["forecasts"]["issued"]).dt.strftime("%d.%m.%Y %H:%M"))
        ),
        stations=TOWN["stations"].to_csv(index=False, header=False, sep="\t"),
        grid=",kind,Latitude,Longitude,,\nwest,a,50.05,10.0,,\neast,b,50.05,10.25,,\n",
    )
    for own, clean in zip(other, air, strict=True):
        np.testing.assert_array_equal(own, clean)


@pytest.mark.parametrize("layout", ["%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p", "%Y/%m/%d %I:%M %p", "%d %b %Y %H:%M"])
def test_times_as_a_spreadsheet_shows_them_need_no_setting(air, tmp_path, layout):
    readings = TOWN["readings"].assign(time=pd.to_datetime(TOWN["readings"]["time"]).dt.strftime(layout))
    np.testing.assert_array_equal(read(tmp_path, readings=readings).values, air.values)


def test_a_station_takes_the_weather_of_the_nearest_point(tmp_path):
    weather = TOWN["weather"].assign(pressure=TOWN["weather"]["station_id"].map({"west": 1, "east": 2}))
    air = read(tmp_path, {"points": 1}, weather=weather, stations=TOWN["stations"].drop(index=1))
    assert air.values[5, :, air.variables.index("grid pressure")].tolist() == [1, 2, 2, 2]
    places = np.random.default_rng(0).uniform(-80, 80, (6, 2))
    np.testing.assert_allclose(kilometres(places, places), 6371 * haversine_distances(np.deg2rad(places[:, ::-1])))


@pytest.mark.parametrize("order", ["time", "station_id"])
def test_a_station_weighs_the_points_around_it_and_the_others_are_never_parsed(tmp_path, monkeypatch, order):
    monkeypatch.setattr("linkstack.common.read.batches.BATCH_BYTES", 3000)
    rng, times = np.random.default_rng(0), pd.date_range("2024-01-01", periods=20, freq="h").astype(str)
    grid = pd.DataFrame({"station_id": [f"g{n:02}" for n in range(40)]})
    grid[["longitude", "latitude"]] = np.vstack([rng.uniform([9.8, 49.8], [10.5, 50.2], (39, 2)), [[20, 60]]])
    values = np.where(rng.random((20, 40)) < 0.1, np.nan, rng.uniform(0, 30, (20, 40)).round(1))
    weather = pd.DataFrame(
        {"time": times.repeat(40), "station_id": np.tile(grid["station_id"], 20), "heat": values.ravel()}
    )
    weather["heat"] = weather["heat"].astype(object).mask(weather["station_id"] == "g39", "broken")
    air = read(tmp_path, {"points": 3}, grid=grid, weather=weather.sort_values(order, kind="stable"), forecasts=None)
    distances = haversine_distances(*(np.deg2rad(each[["latitude", "longitude"]]) for each in (TOWN["stations"], grid)))
    for station, own in enumerate(distances):
        near = np.argsort(own)[:3]
        expected = np.ma.average(np.ma.masked_invalid(values[:, near]), axis=1, weights=1 / own[near]).filled(np.nan)
        np.testing.assert_allclose(air.values[:20, station, -1], expected, rtol=1e-3)


def test_an_origin_gets_the_latest_forecast_from_before_it_for_each_hour(tmp_path, caplog):
    issues = {
        "19 12:00": {"20 00": 1, "20 03": 4, "20 06": 7, "20 13": 9},
        "19 23:59": {"20 01": 50},
        "20 00:00": {"20 02": 70},
    }
    rows = (
        f"west,2024-01-{issued},2024-01-{hour}:00,{wind}"
        for issued, own in issues.items()
        for hour, wind in own.items()
    )
    air = read(tmp_path, forecasts="\n".join(["station_id,Issue time,forecast_time,wind", *rows]))
    found = air.outlook.at(19 * 24 + np.array([[-12], [-11], [0], [1]]), np.array(2), np.arange(14))[..., 0]
    assert np.isnan(found[0]).all() and found[1, 11:].tolist() == [1, 2, 3]
    np.testing.assert_array_equal(found[2], [1, 50, 3, 4, 5, 6, 7, *[np.nan] * 6, 9])
    assert found[3, :3].tolist() == [50, 70, 4] and "has no forecast for 3 of the origins" in caplog.text


def test_weather_forecasts_improve_the_second_day(air):
    def second_day(own):
        period, settings = (
            Period.final(own)._replace(origins=np.arange(27 * 24, 32 * 24, 6)),
            {"trees": 60, "rows": 8000},
        )
        found = trees.forecast(known_of(own), period, Settings(lightgbm=settings).lightgbm, 0)[0]
        return smape(period.answers(own)[:, 24:], concentrations(found)[:, 24:])

    assert second_day(air) < second_day(air._replace(expected=air.expected[..., :0])) - 0.05


def test_the_cups_smape_is_per_day_and_skips_an_hour_that_lacks_a_pollutant():
    nan = np.nan  # the third is measured nowhere, as London's O3
    actual = np.array([[[10, 30, nan], [10, nan, nan]], [[10, 10, nan], [10, 0, nan]], [[nan, 5, nan], [nan] * 3]])
    assert cup_smapes(actual, np.full(actual.shape, 10)) == [0.5, 0.5, None]


def test_the_cups_shortened_ids_are_the_same_stations(air, tmp_path):
    whole, short = {"park": "wanshouxigong_aq"}, {"park": "wanshouxig_aq"}
    readings = pd.concat([TOWN["readings"][:900].replace(whole), TOWN["readings"][900:].replace(short)])
    found = read(tmp_path, readings=readings, stations=TOWN["stations"].replace(short))
    assert found.stations[-1] == "wanshouxigong_aq"
    np.testing.assert_allclose(found.values[:, [0, 1, 3, 2]], air.values, rtol=1e-6)
    written = [
        forecast_table(found, np.zeros((12, 48, 3)), short_ids)["test_id"].iloc[-1] for short_ids in (False, True)
    ]
    assert written == ["wanshouxigong_aq#47", "wanshouxig_aq#47"]


def test_origins_come_from_the_settings_or_follow_the_last_reading(tmp_path):
    air = read(tmp_path, origins=None)
    assert as_text(air.start + air.origins).tolist() == ["2024-02-05 00:00:00"]
    air = read(tmp_path, {"backtest": {"first": "2024-01-20", "last": "2024-01-21"}})
    assert as_text(air.start + air.origins).tolist() == ["2024-01-20 00:00:00", "2024-01-21 00:00:00"]


def test_times_with_offsets_are_converted_to_the_readings_clock(tmp_path):
    readings = TOWN["readings"].assign(time=TOWN["readings"]["time"] + "-05:00")
    origins = "origin\n2024-01-20 00:00\n2024-01-21T08:30+05:30\n2024-01-22T05:00:00Z\n"
    air = read(tmp_path, readings=readings, origins=origins)
    assert as_text(air.start + air.origins).tolist() == [
        f"2024-01-{hour}:00:00" for hour in ("20 00", "20 22", "22 00")
    ]


def with_cell(column, text):
    table = TOWN["readings"].astype(object)
    table.iloc[3, table.columns.get_loc(column)] = text
    return table


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        ({"readings": with_cell("time", "1/2/2024 0:00")}, r"readings.csv, line 5: time must be a time .*time_format"),
        ({"readings": with_cell("time", "2204-01-01")}, r"line 5: time must be within 30 years"),
        ({"readings": with_cell("PM10", "<5")}, r"line 5: PM10 must be a number"),
        ({"readings": with_cell("station_id", "")}, r"line 5: the station_id is missing"),
        ({"readings": TOWN["readings"].drop(columns=POLLUTANTS)}, r"has no readings in a column called PM2.5"),
        ({"origins": "origin\n2024-01-03\n"}, r"origins.csv: the first origin, 2024-01-03 00:00:00, has 48 hours"),
        ({"origins": "origin\n2025-01-30\n"}, r"over 21 days after the last reading"),
        ({"origins": "origin\n2024-01-30 10:30\n"}, r"origins.csv, line 2: an origin must be on the hour"),
        ({"origins": "origin\n2024-01-30T10:00Z\n"}, r"line 2: a time may have an offset only if the readings' do"),
        ({"stations": "park,39.9,116.4\n"}, r"stations.csv, line 1: a latitude lies within 90"),
        ({"stations": "name,y,x\npark,50,10\n"}, r"stations.csv, line 1: the header must name longitude and latitude"),
        ({"grid": "elsewhere,10,50\n"}, r"grid.csv has coordinates for none"),
        ({"grid": None}, r"weather.csv needs the coordinates"),
    ],
)
def test_bad_input_is_named(tmp_path, tables, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, **tables)


def test_a_distant_grid_gets_a_warning_and_an_issue_with_no_hour_is_refused(tmp_path, caplog):
    read(tmp_path, grid=TOWN["grid"].rename(columns={"longitude": "latitude", "latitude": "longitude"}))
    assert "grid.csv has no point within 5," in caplog.text
    with pytest.raises(InputError, match=r"forecasts\.csv, line 2: issued must have a time of day"):
        read(tmp_path, forecasts=TOWN["forecasts"].assign(issued=lambda table: table["issued"].str[:10]))


def test_any_batch_of_the_weather_may_show_that_the_day_comes_first(air, tmp_path, monkeypatch):
    monkeypatch.setattr("linkstack.common.read.batches.BATCH_BYTES", 9000)
    weather = TOWN["weather"].assign(time=pd.to_datetime(TOWN["weather"]["time"]).dt.strftime("%d/%m/%Y %H:%M"))
    np.testing.assert_array_equal(read(tmp_path, weather=weather).values, air.values)


@pytest.mark.parametrize(("first", "name", "expected"), [("BL0", "SiteName", "BL0"), ("7", "station_id", "Camden")])
def test_text_in_an_unnamed_first_column_is_the_id_as_in_the_cups_london(tmp_path, first, name, expected):
    (path := tmp_path / "stations.csv").write_text(
        f",api_data,Latitude,Longitude,{name}\n{first},TRUE,51.5,-0.25,Camden\n"
    )
    assert read_places(path).T.to_dict("list") == {expected: [-0.25, 51.5]}
