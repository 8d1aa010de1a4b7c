"""A limit on dates keeps every paper that may lie within it, and no other."""

import pandas as pd
import pytest

from helpers import read_folder
from linkstack.common.errors import InputError
from linkstack.graph.queries import Queries
from linkstack.recommend.corpus import Corpus
from linkstack.recommend.filters import filtered
from linkstack.recommend.settings import Filters

DATES = ["2015-12-31", "2016", "2016-03", "2016-03-15", "2016-07", "2016-07-15", "2016-08-01", "2017", ""]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dated")
    links = [f"{author} {paper}" for author in range(20) for paper in range(len(DATES))]
    (folder / "bipartite_train_ann.txt").write_text("\n".join(links))
    papers = pd.DataFrame({"paper": range(len(DATES)), "title": [f"Peat {n}" for n in range(9)], "date": DATES})
    papers[::-1].to_csv(folder / "papers.csv", index=False)
    return read_folder(folder)


def kept(dataset, labels, **limits):
    corpus = Corpus(dataset.graph(), **labels)
    queries = Queries.of_authors(corpus.graph, pd.Series([0]).to_numpy())
    allowed = filtered(corpus, queries, pd.Series([0], name="author"), Filters(**limits))[0].allowed
    return " ".join(date or "none" for date, is_kept in zip(DATES, allowed, strict=False) if is_kept)


@pytest.mark.parametrize(
    ("limits", "dates"),
    [
        ({"since": "2016-08"}, "2016 2016-08-01 2017"),
        ({"since": "2016-07-16"}, "2016 2016-07 2016-08-01 2017"),
        ({"since": "2016-12-31"}, "2016 2017"),
        ({"since": "2017"}, "2017"),
        ({"before": "2016"}, "2015-12-31"),
        ({"before": "2016-03"}, "2015-12-31 2016"),
        ({"before": "2016-03-15"}, "2015-12-31 2016 2016-03"),
        ({"since": "2016-03-20", "before": "2016-07-10"}, "2016 2016-03 2016-07"),
        ({"since": "2016-07-15", "before": "2016-07-16"}, "2016 2016-07 2016-07-15"),
    ],
)
def test_a_year_or_a_month_stands_for_all_its_days(dataset, limits, dates):
    assert kept(dataset, dataset.labels, **limits) == dates


def test_limits_that_leave_no_day_leave_no_paper(dataset):
    with pytest.raises(InputError, match="there is none since 2016-08 and before 2016-03"):
        kept(dataset, dataset.labels, since="2016-08", before="2016-03")


def test_a_cache_that_does_not_say_how_exact_its_dates_are_loses_no_paper(dataset):
    labels = {name: value for name, value in dataset.labels.items() if name != "spans"}
    assert kept(dataset, labels, since="2016-08") == "2016 2016-07 2016-07-15 2016-08-01 2017"
