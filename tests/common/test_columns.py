"""Every reader finds its columns in one way, and takes ids as other programs print them."""

import numpy as np
import pandas as pd
import pytest

from linkstack.api import _as_pairs
from linkstack.common.errors import InputError
from linkstack.common.read.configs import read_yaml
from linkstack.common.read.ids import IdIndex, whole_numbers
from linkstack.common.read.tables import read_described, read_ids
from linkstack.companions.air.places import read_coordinates
from linkstack.companions.air.readings import read_measurements
from linkstack.companions.air.settings import ColumnSettings as AirColumns
from linkstack.companions.online.history import History
from linkstack.companions.online.schema import Schema
from linkstack.companions.online.settings import ColumnSettings as OnlineColumns
from linkstack.companions.proteins.features import read_feature_table
from linkstack.companions.proteins.obo import read_obo
from linkstack.companions.proteins.taxa import one_hot_taxa

PAIRS = [[4, 31], [6, 27]]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "text",
    [
        ",author,paper\n0,4,31\n1,6,27\n",
        '"","paper","author"\n"1",31,4\n"2",27,6\n',
        ",Unnamed: 0,author,paper\n0,8,4,31\n1,9,6,27\n",
        "index,author,paper\n0,4,31\n1,6,27\n",
        ",0,1\n0,4,31\n1,6,27\n",
        ",left,right\n0,4,31\n1,6,27\n",
        "item_id,user_id\n31,4\n27,6\n",
        "itemID;userID\n31;4\n27;6\n",
        "Paper ID,Author ID\n31,4\n27,6\n",
        "target,source\n31,4\n27,6\n",
        "item_id:token\tuser_id:token\n31\t4\n27\t6\n",
        "Author,Paper\n4,31\n\ufeffAuthor,Paper\n6,27\n",
        "user,item\n4,31\nauthor,paper\n6,27\n",
        "4,31\nauthor,paper\n6,27\n",
        "# from item to user\n4 31\n6 27\n",
        "Links of each paper to its reader\nleft,right\n4,31\n6,27\n",
        "(4, 31)\n(6, 27)\n",
        "tensor(4),tensor(31)\ntensor(6),tensor(27)\n",
    ],
)
def test_links_as_programs_save_them(saved, text):
    assert read_ids(saved(text), ["author", "paper"], True).to_numpy().tolist() == PAIRS


def test_a_joined_exports_header_is_no_link_and_another_order_is_refused(saved):
    joined = "AUTHOR,Paper\nli,x\n{}\nwu,y\n"
    found = read_ids(saved(joined.format("AUTHOR,Paper")), ["author", "paper"], False)
    assert found.to_numpy().tolist() == [["li", "x"], ["wu", "y"]]
    with pytest.raises(InputError, match="line 3: a second header"):
        read_ids(saved(joined.format("paper,author")), ["author", "paper"], False)


def test_the_header_setting_decides_about_the_first_line(saved, caplog):
    def read(text, integer, header):
        return read_ids(saved(text), ["author", "paper"], integer, header=header).to_numpy().tolist()

    assert read("0,1\n4,31\n", True, True) == [[4, 31]] and read("0,1\n4,31\n", True, False) == [[0, 1], [4, 31]]
    assert read("li,x\nwu,y\n", False, True) == [["wu", "y"]] and len(read("li,x\nwu,y\n", False, False)) == 2
    assert "warning" not in caplog.text


@pytest.mark.parametrize(
    "names", [["Paper", "Author"], ["paper_id", "author_id"], ["item", "user"], ["dst", "src"], ["DOI", "reader"]]
)
def test_a_dataframes_columns_are_found_as_a_files_are(names):
    table = pd.DataFrame(np.fliplr(PAIRS), columns=names)
    for given in (table, table.assign(note="x"), table.set_index(names[1]), pd.DataFrame(PAIRS)):
        assert _as_pairs(given).astype(int).tolist() == PAIRS


@pytest.mark.parametrize("names", [["paper_number", "author_number"], ["paper", "x"], ["a", "b", "c"]])
def test_a_dataframe_whose_order_is_in_doubt_is_refused(names):
    with pytest.raises(InputError, match="the DataFrame: the header"):
        _as_pairs(pd.DataFrame([range(len(names))], columns=names))


def test_whole_numbers_in_any_exact_print_and_in_no_rounded_one():
    exact = ["1200000", "+1200000", "01200000", "1200000.0", "1.2e+06", "1.2E6", "1.200000e+06", "np.int64(1200000)"]
    exact += ["'1200000", '="1200000"']
    assert whole_numbers(pd.Series(exact, dtype="string")).tolist() == [1_200_000] * len(exact)
    doubtful = ["1.2E+11", "1.23457e+06", "1.234568e+07", "12.000", "1,200", "1.5", "-3", "1e+17", ""]
    assert whole_numbers(pd.Series(doubtful, dtype="string")).tolist() == [-1] * len(doubtful)


def test_text_ids_are_found_in_other_spellings_and_distinct_ones_stay_apart():
    known = IdIndex(np.array(["10.5555/abc", "W7", "42", "007", "Zo\u00eb", "=x"]))
    others = ["https://doi.org/10.5555/ABC", "https://openalex.org/W7", 42.0, "007", "Zoe\u0308", "'=x"]
    assert known.find(others).tolist() == list(range(6))
    assert known.find(["7", "w7", "42.5", None]).tolist() == [-1] * 4
    assert known.find([42.0, "W7", "7", "42", 42.0, "W7", "7"]).tolist() == [2, 1, -1, 2, 2, 1, -1]
    assert known.find([]).tolist() == []


def test_a_tab_separated_title_may_start_with_a_quote(saved):
    titles = ['"Snowball" worlds', '"Unclosed', 'and 5" more"', "Plain"]
    path = saved("paper\ttitle\n" + "".join(f"{number}\t{title}\n" for number, title in enumerate(titles)))
    assert read_described(path, "paper", ["title"], True)["title"].tolist() == titles


def test_advice_names_a_config_key_only_where_there_is_one(saved):
    with pytest.raises(InputError, match=r"config key files\.wrote\.columns"):
        read_ids(saved("x,y\na,b\n"), ["author", "paper"], False, key="files.wrote")
    for read in (read_feature_table, lambda path: read_coordinates(path, pd.Index(["a"]))):
        with pytest.raises(InputError, match=r"Rename the column\.$"):
            read(saved("x,y,z\na,1,2\n"))


def test_a_repeated_key_is_refused_with_both_lines(saved):
    with pytest.raises(InputError, match="line 4: the key `masks` is on line 2"):
        read_yaml(saved("split:\n  masks: 2\n  unit: pair\n  masks: 3\n"))
    assert read_yaml(saved("a: &x {k: 1}\nb: {<<: *x, k: 2}\n"))["b"] == {"k": 2}


@pytest.mark.parametrize(
    "text",
    [
        ",station_id,longitude,latitude\n0,2,7,45\n1,1,8,46\n",
        "lat,lng,Site\n45,7,2\n46,8,1\n",
        "Station,Latitude (deg),Longitude (deg)\n2.0,45,7\n1.0,46,8\n",
        ",lon,lat\n2,7,45\n1,8,46\n",
    ],
)
def test_each_station_gets_its_own_coordinates(saved, text):
    assert read_coordinates(saved(text), pd.Index(["1", "2"])).tolist() == [[8, 46], [7, 45]]


@pytest.mark.parametrize("name", ["WIND_DIRECTION", "Wind Direction (°)", "windDir", "WD"])
def test_directions_are_averaged_on_the_circle_under_any_spelling(saved, name):
    text = f"Unnamed: 0,Station,UTC_time,pm2_5,{name}\n0,s,2020-03-01 05:00,9,340\n1,s,2020-03-01 05:20,9,20\n"
    table, _ = read_measurements(saved(text), AirColumns())
    assert table.shape == (1, 5) and table["PM2.5"].item() == 9
    np.testing.assert_allclose(table.iloc[0, 3:], [0, np.cos(np.deg2rad(20))], atol=1e-6)


def test_amounts_and_shares_are_numbers(saved):
    text = 'Unnamed: 0,price,share,Label\n0,"€1,200.50",5%,0\n1,-€3.25,12.5%,1\n2,€7,100%,0\n'
    history = History.read(saved(text), OnlineColumns())
    assert history.schema.columns == ["price", "share"]
    np.testing.assert_allclose(history.table, [[1200.5, 0.05], [-3.25, 0.125], [7, 1]])
    with pytest.raises(InputError, match="line 3: price must be in one currency"):
        History.read(saved("price,label\n£1,0\n$2,1\n"), OnlineColumns())


def test_thousands_may_be_spaced_and_a_number_with_a_unit_is_pointed_out(saved, caplog):
    history = History.read(saved("rent;size;label\n1 250,5;30 qm;0\n12\xa0000;41 qm;1\n"), OnlineColumns())
    assert history.table[:, 0].tolist() == [1250.5, 12000] and "size is read as categories" in caplog.text


def test_categories_that_look_like_gaps_stay_apart_except_in_an_older_model(saved):
    history = History.read(saved("zone,label\nNone,1\n,0\nNA,1\nAS,0\nnan,0\n"), OnlineColumns(lags=False))
    assert history.table[:, 0].tolist() == [0, 1, 2, 3, 1]
    older = {"label": "label", "numeric": [], "categories": {"zone": {"values": [""], "last": [[-1]]}}}
    schema = Schema.from_record(older | {"followed": [], "left_out": []})
    assert schema.encode("rows", pd.DataFrame({"zone": ["NA", ""]}, dtype="string"))[0][:, -1].tolist() == [0, 0]


def test_proteins_go_by_usual_headers_and_a_taxon_by_its_number(saved):
    assert read_feature_table(saved("Accession\tmass\nQ7\t3\n")).to_dict() == {"mass": {"Q7": 3}}
    taxa = saved("Entry\ttaxon_id\nQ1\t10090\nQ2\t10090.0\nQ3\ttaxon:10090\nQ4\tNA\n")
    found = one_hot_taxa([taxa], pd.Index(["Q1", "Q2", "Q3", "Q4"]), training=3, min_count=1)
    assert found.tolist() == [[1, 0]] * 3 + [[0, 1]]


def test_an_ontology_may_have_comments_and_blank_lines_anywhere(saved):
    text = "default-namespace: x\n! one\n[Term]\n! two\nid: A:1\nname: top\n[Term]\nid: A:2\n\nis_a: A:1 ! three\n"
    assert read_obo(saved(text, "a.obo")).ontology.edges.tolist() == [[1, 0]]


def test_a_name_that_only_resembles_a_wanted_one_is_another_column(saved):
    table, _ = read_measurements(saved("station_id,time,PM1.0,pm2_5\ns,2020-03-01 05:00,3,20\n"), AirColumns())
    assert table["PM10"].isna().all() and table["PM2.5"].item() == 20
    papers = read_described(
        saved("id,title,Date (seen),year\n1,Ice,2024,1999\n"), "paper", ["title"], True, ["date", "year"]
    )
    assert papers.to_numpy().tolist() == [[1, "Ice", "1999"]]
    with pytest.raises(InputError, match="two columns are called paper, or may mean it"):
        read_described(saved("id,doi,title\nW1,10.5555/a,Ice\n"), "paper", ["title"], False)
    with pytest.raises(InputError, match="the header must name author"):
        _as_pairs(pd.DataFrame([[0, 4, 31]], columns=["id", "person", "paper"]))


@pytest.mark.parametrize("header", ["author_id,author_id", "friend,user"])
def test_coauthors_have_no_order_to_get_wrong(saved, header):
    assert read_ids(saved(f"{header}\n4,31\n6,27\n"), ["author", "coauthor"], True).to_numpy().tolist() == PAIRS
