import gzip

import numpy as np
import pandas as pd
import pytest

from helpers import read_folder
from linkstack.common.errors import InputError
from linkstack.common.read.dates import read_dates, start_of
from linkstack.workflow.plan import Plan
from works import random_works, write_works


def at(year, month, day):
    return year + (month - 1) / 12 + (day - 1) / 372


def read(*cells):
    return read_dates("papers.csv", pd.Series(cells, range(2, len(cells) + 2), name="date"))


FORMS = {
    at(2021, 7, 15): [
        "2021",
        "2021.0",
        " 2021 ",
        "2021 Spring",
        "2021-00-00",
        "2021///",
        "2021a",
        "[2021]",
        "2021-2022",
    ],
    at(2021, 3, 15): [
        "2021-03",
        "2021/3",
        "03/2021",
        "Mar 2021",
        "2021 March",
        "2021年3月",
        "2021 Mar-Apr",
        "2021/03//",
        "202103",
    ],
    at(2021, 3, 14): [
        *("2021-03-14", "2021/03/14", "2021.03.14", "20210314", "14 Mar 2021", "March 14, 2021", "14-Mar-2021"),
        *("14/03/2021", "3/14/2021", "14.03.2021", "2021年3月14日", "1615716000", "1615716000000"),
        *(
            "2021-03-14 23:59:59",
            "2021-03-14T10:00:00.123Z",
            "2021-03-14T00:30:00+08:00",
            "3/14/2021 1:05 PM",
            "2021-03-14 10:00 EST",
        ),
    ],
    at(1665, 3, 6): ["1665-03-06"],
    np.nan: ["", "NA", "NaT", "n.d.", "0", "-"],
}


@pytest.mark.parametrize(("text", "expected"), [(text, date) for date, texts in FORMS.items() for text in texts])
def test_a_date_is_read_as_people_write_it(text, expected):
    np.testing.assert_allclose(read(text, "", "2000-01-01"), [expected, np.nan, 2000], rtol=1e-12)


def test_the_column_settles_whether_the_day_comes_first():
    assert read("03/04/2021", "25/04/2021", "2021-03-04")[[0, 2]] == pytest.approx([at(2021, 4, 3), at(2021, 3, 4)])
    assert read("03/04/2021", "04/25/2021")[0] == pytest.approx(at(2021, 3, 4))
    assert read("04/04/2021")[0] == pytest.approx(at(2021, 4, 4))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["2020", "03/04/2021"], "line 3: '03/04/2021' may start with the day or with the month"),
        (["25/04/2021", "04/25/2021"], "line 3: .* another order than '25/04/2021' on line 2"),
        *(
            (["2020", bad], "line 3: date must be a date")
            for bad in ("44269", "3/4/21", "soon", "2021-02-30", "2021.5", "21")
        ),
    ],
)
def test_an_unclear_date_is_refused_by_its_line(cells, message):
    with pytest.raises(InputError, match=f"papers.csv, {message}"):
        read(*cells)


def test_a_filters_date_means_its_start():
    assert [start_of(date, "since") for date in (2021, "2021-03", "2021-03-14")] == pytest.approx(
        [2021, at(2021, 3, 1), at(2021, 3, 14)]
    )
    with pytest.raises(InputError, match="since must be a date"):
        start_of("03/04/2021", "since")


@pytest.mark.parametrize("name", ["papers.csv", "papers.csv.gz", "papers.parquet"])
def test_the_plan_and_the_reader_find_the_same_dates(tmp_path, name):
    write_works(random_works(0), tmp_path)
    config = {"files": {"papers": {"name": name}}}
    assert not Plan({"data": str(tmp_path)}).learns_in_time
    table = pd.DataFrame({"paper": [0, 1, 2], "Year": [1999, 2001, None], "Date": ["2000-01-01", None, None]})
    if name.endswith("parquet"):
        table.to_parquet(tmp_path / name)
    else:
        text = f"My papers\n\n{table.to_csv(index=False, sep=';')}".encode("utf-8-sig")
        (tmp_path / name).write_bytes(gzip.compress(text) if name.endswith("gz") else text)
    assert Plan({"data": str(tmp_path), **config}).learns_in_time
    np.testing.assert_allclose(read_folder(tmp_path, **config).paper_dates[:3], [2000, at(2001, 7, 15), np.nan])
    assert not Plan({"data": str(tmp_path), "split": {"unit": "work"}, **config}).learns_in_time


def test_dated_papers_date_no_link_without_their_authors(tmp_path):
    write_works([work | {"date": 2020} for work in random_works(0)], tmp_path)
    assert Plan({"data": str(tmp_path)}).learns_in_time
    (tmp_path / "wrote.csv").unlink()
    assert not Plan({"data": str(tmp_path)}).learns_in_time


def test_links_may_have_dates_of_their_own_unless_the_config_ignores_them(tmp_path):
    links = pd.DataFrame({"author": np.arange(200) % 9, "paper": np.arange(200), "date": ["2020-01-01", ""] * 100})
    links.to_csv(tmp_path / "bipartite_train_ann.txt", index=False)
    np.testing.assert_array_equal(read_folder(tmp_path).link_dates, [2020, np.nan] * 100)
    ignoring = {"files": {"train": {"ignore": ["date"]}}}
    assert not len(read_folder(tmp_path, **ignoring).link_dates)
    assert [Plan({"data": str(tmp_path), **config}).learns_in_time for config in ({}, ignoring)] == [True, False]
