"""An update gives what a whole import gives, and works out only what its records change."""

import multiprocessing
import os
import random
from concurrent.futures import wait
from dataclasses import replace
from itertools import pairwise

import pytest

from linkstack.library.collection.database import MEMO
from linkstack.library.collection.records import add_records, import_records
from linkstack.library.incremental import memo, workers
from linkstack.library.incremental.rows import Rows
from linkstack.library.matching import resolving
from linkstack.library.tables import SOURCES, TABLES
from linkstack.library.works import Person, Work

FAMILIES = "Berg", "Abe", "Wang", "Okafor", "van Dam", "Tolvane"
GIVEN = "Lena", "Lars", "Ken", "Kai", "Bo", "Li", "Lu"
WORDS = "tides", "peat", "fjords", "storms", "sand", "northern", "coasts", "herring", "moss", "salt", "ice", "survival"


def tangled_records(seed, count=90):
    """Few names, titles and places, so that records, references and people are often mistaken for each other."""
    rng = random.Random(seed)

    def person():
        given = rng.choice(GIVEN)
        name = f"{rng.choice(FAMILIES)}, {rng.choice([given, given[0] + '.'])}"
        return Person(name, affiliations=tuple(rng.sample(["Univ Bergen", "Kyoto Univ"], rng.randrange(2))))

    def described(number):
        place = {"volume": str(rng.randint(1, 3)), "page": str(rng.randint(1, 9))} if number % 4 else {}
        title, venue = " ".join(rng.sample(WORDS, 6)).capitalize(), rng.choice(["Seas", "Coastal Soils"])
        authors = [person() for _ in range(rng.randint(1, 3))]
        return Work({}, f"10.1000/{number}", str(rng.randint(2000, 2002)), title, "", authors, venue, **place)

    def wording(work):
        name, year = work.authors[0].name.replace(",", ""), work.year + (rng.random() < 0.1)
        place = f", V{work.volume}, P{work.page}" if work.page else ""
        short = f"{name}, {year}, {(work.venue if place else work.title[:20]).upper()}{place}"
        full = f"{work.authors[0].name[: work.authors[0].name.index(',') + 3]}., {work.title} ({year}) {work.venue}"
        stray = f"{short}, DOI {rng.choice(known).doi}"
        return rng.choice([short, short, full, full, f"{short}, DOI {work.doi}", work.doi, stray, "Berg L."])

    known, records = [described(number) for number in range(70)], []
    for number in range(count):
        work = rng.choice(known[:45])
        changes = [
            {},
            {"doi": ""},
            {"ids": {"wos": f"WOS:{rng.randrange(60)}"}},
            {"doi": "", "page": str(rng.randint(1, 9))},
            {"doi": f"10.1000/n{number}", "title": f"Retraction: {work.title}", "page": ""},
            {"doi": "", "title": f"{work.title}, 2nd edition", "date": "2005", "volume": "", "page": ""},
        ]
        references = [wording(rng.choice(known)) for _ in range(rng.randrange(6))]
        records.append(replace(work, references=references, abstract=str(number), **rng.choice(changes)))
    return records


def tables_in(folder):
    return {name: (folder / name).read_text() for name in (*TABLES, SOURCES)}


def imported(folder, records):
    folder.mkdir()
    import_records(folder, records, replace=False)
    return folder


@pytest.mark.parametrize("seed", range(6))
def test_each_update_gives_the_tables_of_a_whole_import(tmp_path, seed):
    records = tangled_records(seed)
    cuts = [50, *sorted(random.Random(seed).sample(range(51, len(records)), 4)), len(records)]
    folder = imported(tmp_path / "grown", records[: cuts[0]])
    for start, end in pairwise(cuts):
        add_records(folder, records[start:end])
        assert tables_in(folder) == tables_in(imported(tmp_path / str(end), records[:end]))


def test_an_update_takes_apart_only_the_references_that_are_new(tmp_path, monkeypatch):
    folder, seen, wording_of = imported(tmp_path / "a", records := tangled_records(0)), [], resolving.wording_of
    monkeypatch.setattr(resolving, "wording_of", lambda text: seen.append(text) or wording_of(text))
    known = next(record.references[0] for record in records if record.references)
    add_records(folder, [Work(title="Herring", references=[known, "Moss A, 1990, BOGS, V1, P5"])])
    assert seen == ["Moss A, 1990, BOGS, V1, P5"]


@pytest.mark.parametrize("mishap", ["damaged", "deleted", "of other code"])
def test_a_memo_that_cannot_serve_is_worked_out_again(tmp_path, monkeypatch, mishap):
    records = tangled_records(1)
    with monkeypatch.context() as patch:
        if mishap == "of other code":
            patch.setattr(memo, "_code", lambda: "earlier")
            patch.setattr(resolving, "may_be_related", lambda one, other: False)
        folder = imported(tmp_path / "grown", records[:80])
    for file in (folder / MEMO).iterdir():
        if mishap == "damaged":
            file.write_bytes(file.read_bytes().replace(b"Berg", b"Borg"))
        elif mishap == "deleted":
            file.unlink()
    add_records(folder, records[80:])
    assert tables_in(folder) == tables_in(imported(tmp_path / "whole", records))


def test_many_updates_leave_few_files(tmp_path, monkeypatch):
    monkeypatch.setattr(memo, "MOST_PARTS", 3)
    folder = imported(tmp_path / "grown", (records := tangled_records(2))[:83])
    for record in records[83:]:
        add_records(folder, [record])
    assert 1 < len(list((folder / MEMO).glob("Outline-*"))) <= 3
    assert tables_in(folder) == tables_in(imported(tmp_path / "whole", records))


@pytest.fixture
def one_worker(monkeypatch):
    monkeypatch.setattr(workers, "AT_ONCE", 20)
    monkeypatch.setattr(workers, "FOR_WORKERS", 100)
    monkeypatch.setattr(workers.pa, "cpu_count", lambda: 2)


def test_workers_give_the_tables_that_one_process_gives_and_run_nothing_of_the_folder(tmp_path, monkeypatch, request):
    alone = tables_in(imported(tmp_path / "alone", records := tangled_records(3)))
    request.getfixturevalue("one_worker")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "signal.py").write_text("open('ran', 'w')")
    assert tables_in(imported(tmp_path / "shared", records)) == alone and not (tmp_path / "ran").exists()


def dies_in_a_worker(text):
    return os._exit(1) if multiprocessing.parent_process() else text.upper()


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_the_work_of_a_worker_that_dies_is_still_done(one_worker):
    texts = [f"text {number}" for number in range(200)]
    with workers.Workers(str, dies_in_a_worker, "texts") as dying:
        assert dying.rows(Rows.of(str, texts)).tolist() == [*map(str.upper, texts)]


def test_workers_give_the_rows_that_are_asked_for_whatever_they_expected(one_worker):
    texts = [f"text {number}" for number in range(250)]
    with workers.Workers(str, str.upper, "texts") as expecting:
        expecting.expect(texts[:90] * 2)
        expecting.expect(texts[50:205])
        assert len(wait(expecting._given).done) == 10
        assert expecting.rows(Rows.of(str, texts[::-3])).tolist() == [*map(str.upper, texts[::-3])]
