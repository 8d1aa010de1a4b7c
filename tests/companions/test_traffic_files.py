"""How `traffic` reads its days and roads, and what it makes of a data folder."""

import gzip
from datetime import date
from pathlib import Path

import numpy as np
import pytest

from linkstack.common.errors import InputError
from linkstack.companions.traffic.plan import TrafficPlan
from linkstack.companions.traffic.roads import Roads
from linkstack.companions.traffic.rows import Day
from linkstack.companions.traffic.settings import Clock

DAY = "20240108.txt"
BLOCK = "{0}:30.00,31.50,1,2 {1}:20.00,21.00,2,3 {2}:0.00,0.00,0,0 {3}:9.50,8.00,0,4 {4}:5.00,6.00,4,5"
LINE = ";".join(["353495 4 -2 7", BLOCK.format(*range(-6, -1)), *[BLOCK.format(*range(7, 12))] * 4])


def read_text(tmp_path, text, name=DAY):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Day.read(tmp_path / name, Clock(), labelled=True)


def test_a_row_is_read_with_its_times_across_midnight(tmp_path):
    day, midnight = read_text(tmp_path, LINE), date(2024, 1, 8).toordinal() * 720
    assert day.heads.tolist() == [[353495, 3, -2, 7]] and day.horizon.tolist() == [9]
    expected = [
        [-6, 30, 31.5, 1, 2],
        [-5, 20, 21, 2, 3],
        [-4, np.nan, np.nan, 0, 0],
        [-3, 9.5, 8, 0, 4],
        [-2, 5, 6, 3, 5],
    ]
    np.testing.assert_array_equal(day.cells[0, 0], expected)
    assert (day.times()[0, :, 0] - midnight).tolist() == [-6, *(7 - 720 * back for back in (28, 21, 14, 7))]
    wrapped = LINE.replace(BLOCK.format(*range(-6, -1)), BLOCK.format(*range(714, 719))).replace(" -2 7", " 718 7")
    np.testing.assert_array_equal(read_text(tmp_path, wrapped).times(), day.times())


@pytest.mark.parametrize(
    "saved",
    [
        f"\ufeff{LINE}\r\n\r\n{LINE}\r\n",
        f"{LINE}; \r{LINE};",
        f"# note\n {LINE.replace(' ', '  ')}\n{LINE.replace(';', ' ; ')}",
    ],
)
def test_a_file_as_users_save_it_gives_the_clean_rows(tmp_path, saved):
    clean = read_text(tmp_path, f"{LINE}\n{LINE}\n")
    for day in read_text(tmp_path, saved), read_text(tmp_path, gzip.compress(saved.encode()), f"{DAY}.gz"):
        np.testing.assert_array_equal(day.heads, clean.heads)
        np.testing.assert_array_equal(day.cells, clean.cells)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (LINE.rpartition(";")[0], "a row must have 5 blocks"),
        (LINE.rpartition(" ")[0], "block 5 must have 5 cells, not 4"),
        (LINE.replace("21.00,2", "21.00,7", 1), "a cell must be .* not '-5:20.00,21.00,7,3'"),
        (LINE.replace("353495", "A1"), "a row must start with"),
        (LINE.replace(" 4 -2", " -1 -2"), "the label of a training row"),
        (LINE.replace(" -2 7", " -3 7"), "a cell lies after the row's current slice"),
        (LINE.replace("30.00", "1e30"), "speeds and counts"),
    ],
)
def test_a_bad_row_is_named(tmp_path, line, cause):
    with pytest.raises(InputError, match=rf"20240108.txt, line 3: {cause}"):
        read_text(tmp_path, f"{LINE}\n\n{line}\n{LINE}")


def test_roads_keep_links_without_topology_or_attributes(tmp_path):
    attributes, topology = tmp_path / "attr.txt", tmp_path / "topo.txt"
    attributes.write_text("9\t19\t1\t5\t7\t1\t4.17\t5\t30\n5\t20\t2\t5\t7\t\t8\t5\t55\n")
    topology.write_text('5\t"70,9"\r\n9\t\r\n70\t5,5,70\r\n')
    roads = Roads.read(attributes, topology)
    assert roads.links[roads.edges].tolist() == [[5, 9], [5, 70], [70, 5]]
    np.testing.assert_array_equal(roads.attributes[roads.positions(np.array([9, 5, 70, 8])), 4], [1, *[np.nan] * 3])
    attributes.write_text(
        "linkid,len,dir,class,speed,lanes,limit,level,width\n" + attributes.read_text().replace("\t", ",")
    )
    np.testing.assert_array_equal(Roads.read(attributes, topology).attributes, roads.attributes)
    for row in ("0\t9\t19\t1\t5\t7\t1\t4.17\t5\t30", "9\t19\t1"):
        (tmp_path / "other.txt").write_text(row)
        with pytest.raises(InputError, match="line 1: a row must have 9 cells"):
            Roads.read(tmp_path / "other.txt", topology)
    topology.write_text("")
    assert Roads.read(attributes, topology).edges.shape == (0, 2)
    topology.write_text("5\t9\n9\t5.5\n")
    with pytest.raises(InputError, match=r"topo.txt, line 2: a line must hold a link"):
        Roads.read(attributes, topology)
    attributes.write_text("9\t19\t1\t5\t7\t1\t4.17\t5\t30\n9\t20\t1\t5\t7\t1\t4.17\t5\t30\n")
    with pytest.raises(InputError, match=r"attr.txt, line 2: a link may have only one row"):
        Roads.read(attributes, topology)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["traffic/20240110.txt", "20240110_testdata.txt"], "is not from before"),
        (["traffic/monday.txt", "20240110_testdata.txt"], "must start with the file's date"),
        (["traffic/20240108.txt", "traffic/20240108 copy.txt", "20240110_testdata.txt"], "for the same day"),
        (["traffic/20240108.txt", "20240110_testdata.txt", "20240111_testdata.txt"], "both test files"),
        (["traffic/20240108.txt"], "YYYYMMDD_testdata.txt is missing"),
    ],
)
def test_a_folder_that_is_unclear_is_refused(tmp_path, names, cause):
    (tmp_path / "traffic").mkdir()
    for name in ["attr.txt", "topo.txt", *names]:
        Path(tmp_path, name).touch()
    with pytest.raises(InputError, match=cause):
        TrafficPlan({"data": str(tmp_path)}).check()


def test_faulty_settings_beside_the_data_stop_only_their_own_workflow(tmp_path):
    (tmp_path / "traffic.yaml").write_text("slices: 288")
    plan = TrafficPlan({"data": str(tmp_path)})
    with pytest.raises(InputError, match=r"traffic.yaml: .*unknown key 'slices'"):
        plan.check()
