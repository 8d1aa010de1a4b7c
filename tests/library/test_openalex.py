import gzip
import json
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from helpers import make_graph
from linkstack.cli.importing import import_works
from linkstack.common.errors import InputError
from linkstack.common.read.tables import read_described
from linkstack.recommend.corpus import Corpus


def work(name, authors=(), references=(), **fields):
    authorships = [{"author": {"id": author, "display_name": author and f"={author}"}} for author in authors]
    return {"id": name, "authorships": authorships, "referenced_works": list(references), **fields}


def rows(folder, name):
    return sorted(map(tuple, pd.read_csv(folder / name, keep_default_na=False).to_numpy().tolist()))


@pytest.fixture
def source(tmp_path):
    index = {"rose": [1, 4], "a": [0, 3], "is": [2], "odd": None}
    first = work("W1", ["A1", None, "A2"], ["W2", "W9", "W9", None], title="=1+1", abstract_inverted_index=index)
    empty = {"id": "W1", "authorships": None, "referenced_works": None, "title": None, "updated_date": "2030"}
    odd = [{"id": None}, None, {"id": "W3", "authorships": [None, {"author": None}], "display_name": "Line\nbreak"}]
    (tmp_path / "raw/deeper").mkdir(parents=True)
    (tmp_path / "raw/page.json").write_text(json.dumps({"meta": {}, "results": [empty, first, *odd]}, indent=1))
    (tmp_path / "raw/last_page.json").write_text('{"results": null}')
    (tmp_path / "raw/._page.json").write_bytes(b"\0\5\26\7")
    lines = "\n".join(map(json.dumps, [work("W2", ["A1"], ["W9", "W8"]), first, empty]))
    (tmp_path / "raw/deeper/part_000.gz").write_bytes(gzip.compress(lines.encode()))
    return tmp_path / "raw"


def test_pages_and_parts_with_nulls_and_repeats_become_tables(source, tmp_path):
    folder = tmp_path / "data"
    written = import_works([source], folder)
    assert (written.works, written.authors, written.links, written.wanted) == (3, 2, 6, 2)
    links = [("A1", "W2"), ("A1", "W8"), ("A1", "W9"), ("A1", "W9"), ("A2", "W2"), ("A2", "W9")]
    assert rows(folder, "bipartite_train_ann.txt") == links
    assert rows(folder, "author_file_ann.txt") == [("A1", "A2")]
    assert rows(folder, "paper_file_ann.txt") == [("W1", "W2"), ("W1", "W9"), ("W2", "W8"), ("W2", "W9")]
    assert rows(folder, "wrote.csv") == [("A1", "W1"), ("A1", "W2"), ("A2", "W1")]
    assert (folder / "wanted.csv").read_text() == "paper,cited_by\nW9,2\nW8,1\n"
    assert rows(folder, "authors.csv") == [("A1", "'=A1"), ("A2", "'=A2")]
    assert rows(folder, "papers.csv")[0][1] == "'=1+1"
    papers = read_described(folder / "papers.csv", "paper", ["title", "abstract"], integer=False).to_numpy().tolist()
    assert sorted(papers) == [["W1", "=1+1", "a rose is a rose"], ["W2", "", ""], ["W3", "Line break", ""]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("part.jsonl", '{"id": "W1"}\n{"id": ', "part.jsonl, line 2: this is not JSON"),
        ("page.json", '{"results":\n[\n{"id": W1}]}', "page.json, line 3: this is not JSON"),
        ("part.jsonl", '\n{"id": "W1", "referenced_works": 3}', "part.jsonl, line 2: referenced_works"),
        ("page.json", '{"error": "Too many requests"}', "page.json, line 1: this is an error page"),
        ("part.gz", "not zipped", "part.gz cannot be read"),
        ("notes.pdf", "", "no works were found.\n.*notes.pdf ends in none of"),
        (
            "people.jsonl",
            '{"id": "A1", "display_name": "A"}',
            "line 1: this is no work. It has the keys id, display_name",
        ),
    ],
)
def test_a_failed_import_says_why_and_writes_nothing(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        import_works([tmp_path], tmp_path / "data")
    assert not (tmp_path / "data").exists()


def test_an_import_writes_over_nothing_unless_told_to(source, tmp_path):
    import_works([source], tmp_path / "data", replace=False)
    with pytest.raises(InputError, match="already"):
        import_works([source], tmp_path / "data", replace=False)
    import_works([source / "page.json"], tmp_path / "data", replace=True)
    assert len(rows(tmp_path / "data", "wrote.csv")) == 2


def test_placeholders_and_markup_go_and_dates_dois_and_venues_stay(tmp_path):
    site = "https://openalex.org/"
    fields = {
        "title": "Salt &amp; <i>clay</i> at p < 0.05",
        "doi": "https://doi.org/10.1000/ABC",
        "publication_date": "2021-03-14",
        "primary_location": {"source": {"display_name": "Soils"}},
        "is_retracted": True,
    }
    people = [f"{site}{id}" for id in ("A1", "A9999999999", "A5317838346")]
    records = [work(f"{site}W1", people, [f"{site}W2", f"{site}W4285719527"], **fields), work(f"{site}W4285719527")]
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw/part_000.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))
    (tmp_path / "raw/deleted_ids.csv.gz").write_bytes(gzip.compress(b"work_id,deleted_date\nW7,2020-01-01\n"))
    (tmp_path / "raw/manifest").write_text('{"entries": []}')
    import_works([tmp_path / "raw"], tmp_path / "data")
    assert rows(tmp_path / "data", "bipartite_train_ann.txt") == [(f"{site}A1", f"{site}W2")]
    (paper,) = pd.read_csv(tmp_path / "data/papers.csv")[["title", "date", "doi", "venue", "retracted"]].to_numpy()
    assert paper.tolist() == ["Salt & clay at p < 0.05", "2021-03-14", "10.1000/abc", "Soils", "yes"]


@pytest.mark.parametrize("as_map", [False, True])
def test_a_parquet_snapshot_is_read(tmp_path, as_map):
    index = {"rose": [1], "a": [0]}
    table = pa.Table.from_pylist([work("W1", ["A1"], ["W2"], title="T", publication_date=date(2020, 2, 3))])
    kind = pa.map_(pa.string(), pa.list_(pa.int32()))
    column = pa.array([list(index.items())], kind) if as_map else pa.array([json.dumps(index)])
    parquet.write_table(table.append_column("abstract_inverted_index", column), tmp_path / "part_0.parquet")
    import_works([tmp_path / "part_0.parquet"], tmp_path / "data")
    assert rows(tmp_path / "data", "papers.csv")[0][:4] == ("W1", "T", "a rose", "2020-02-03")


def test_a_work_with_no_title_shows_its_link():
    papers = np.array(["https://openalex.org/W1", "https://openalex.org/W2", "10.1/x"])
    corpus = Corpus(make_graph(1, 3, []).changed(load_ids=lambda side: papers), ["Known", "", ""])
    assert corpus.titles_or_links(np.arange(3)).tolist() == ["Known", papers[1], ""]


@pytest.mark.parametrize("name", ["a.json", "a.parquet", "a.csv"])
def test_an_author_with_no_id_or_a_placeholder_is_kept_by_name(tmp_path, name):
    site = "https://openalex.org/"
    team = [
        (None, "Ann Lee", "A. Lee"),
        (f"{site}A1", "Bo Wu", "Wu, B."),
        (None, None, "Ken Abe"),
        (f"{site}A9999999999", "NULL AUTHOR_ID", "Lena Berg"),
        (f"{site}A5317838346", "Deleted Author", None),
        (f"{site}A9999999999", "Ben Okafor", None),
    ]
    authorships = [{"author": {"id": id, "display_name": shown}, "raw_author_name": raw} for id, shown, raw in team]
    record = {"id": f"{site}W1", "title": "Peat"}
    if name == "a.csv":
        columns = "authorships.author.id", "authorships.author.display_name", "authorships.raw_author_name"
        cells = ("|".join(map(str, values)) for values in zip(*team, strict=True))
        pd.DataFrame([record | dict(zip(columns, cells, strict=True))]).to_csv(tmp_path / name, index=False)
    elif name == "a.json":
        (tmp_path / name).write_text(json.dumps(record | {"authorships": authorships}))
    else:
        parquet.write_table(pa.Table.from_pylist([record | {"authorships": authorships}]), tmp_path / name)
    import_works([tmp_path / name], tmp_path / "data")
    wrote, papers = (pd.read_csv(tmp_path / "data" / table) for table in ("wrote.csv", "papers.csv"))
    assert wrote["author"].tolist() == ["Ann Lee", f"{site}A1", "Ken Abe", "Lena Berg", "Ben Okafor"]
    assert papers["authors"][0] == "Ann Lee; Bo Wu; Ken Abe; Lena Berg; Ben Okafor; others"
