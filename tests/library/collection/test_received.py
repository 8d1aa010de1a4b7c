"""A collection from someone else is data. It runs nothing, and reaches no file outside that this user did not name."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from collection_files import (
    AUTHOR,
    RECORDS,
    all_bytes,
    as_library,
    command,
    has_trained,
    sql,
    training_command,
    write_records,
)
from linkstack import api
from linkstack.common.store.files import checksum, save_record

ASK, SECRET = ("--author", AUTHOR), "unpublished remark"
LEAVES_A_TRACE = "import pathlib; pathlib.Path({!r}).touch()\n"


@pytest.fixture
def trace(tmp_path):
    """Code that leaves a file if it is run, which it must not be."""
    yield LEAVES_A_TRACE.format(str(tmp_path / "was run"))
    assert not (tmp_path / "was run").exists()


def as_another_user(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another user"))


def edit_json(path, change):
    record = json.loads(path.read_text())
    change(record)
    path.write_text(json.dumps(record))


@pytest.mark.parametrize("name", ["linkstack.yaml", "config.yaml"])
@pytest.mark.parametrize(
    ("key", "settings"),
    [
        ("components", {"components": ["theirs"]}),
        ("text.model", {"text": {"model": "theirs"}}),
        ("files.papers.name", {"files": {"papers": {"name": "../mine.csv"}}}),
        ("files.vectors.ids", {"files": {"vectors": {"ids": "/mine.txt"}}}),
        ("recommend.exclude", {"recommend": {"exclude": "mine.csv"}}),
        ("recommend.among", {"recommend": {"among": "mine.csv"}}),
        ("elsewhere", {"elsewhere": {"theirs": {"scores": "mine.csv"}}}),
        ("preset", {"preset": "theirs.yaml"}),
    ],
)
def test_its_settings_name_no_code_and_no_file_even_from_within_it(earth, run, trace, monkeypatch, name, key, settings):
    (earth / "theirs.py").write_text(trace)
    (earth / name).write_text(yaml.safe_dump(settings))
    monkeypatch.chdir(earth)
    for arguments in (["suggest", ".", *ASK], ["train", "."]):
        assert f"{name} cannot set `{key}`" in run(*arguments, fails=True)


@pytest.mark.parametrize("in_its_folder", [False, True])
def test_the_settings_that_it_was_trained_with_name_no_code(earth, run, trace, in_its_folder):
    for folder in (earth, Path()):
        (folder / "theirs.py").write_text(trace)
    config = {"components": ["theirs"]}
    (earth / "config.yaml").write_text(yaml.safe_dump(config))
    project = {"folder": str(earth), "from_collection": ".", "config": {} if in_its_folder else config}
    save_record(earth / ".linkstack/models/trained.json", {"project": project})
    assert ("`components` that you did not give" in run("suggest", "earth", *ASK)) != in_its_folder
    assert len(api.open_collection(earth).recommend(AUTHOR)) == 20


def test_another_user_gets_the_same_list_from_its_models_with_no_training(project, monkeypatch, tmp_path):
    expected = api.open_collection(project / "earth").recommend(AUTHOR)
    as_another_user(monkeypatch, tmp_path)
    received = shutil.move(project / "earth", tmp_path / "received")
    assert not has_trained(command(tmp_path, "suggest", received, *ASK))
    assert api.open_collection(received).recommend(AUTHOR).equals(expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda model: model["stacker"].update(stacker={"path": "theirs.Own", "folder": "."}), "needs theirs.Own"),
        (lambda model: model.update(encoder={"model": "theirs"}), "names a file or a model"),
        (lambda model: model["origin"]["snapshot"]["files"].update(links="../../../mine.npy"), "names a file"),
        (lambda model: model.pop("origin"), "is damaged"),
    ],
)
def test_its_models_name_no_code_and_no_file(project, trace, monkeypatch, change, message):
    monkeypatch.syspath_prepend(project)
    (project / "theirs.py").write_text(trace)
    edit_json(project / "earth/.linkstack/models/lists/reranker.json", change)
    with pytest.raises(api.InputError, match=message):
        api.open_collection(project / "earth")


@pytest.mark.slow
def test_a_training_runs_nothing_that_it_finds_in_its_folder(project, trace, tmp_path):
    training = project / "earth/.linkstack/training"
    for name in ("linkstack/__init__.py", "linkstack/__main__.py", "snakemake/__init__.py", "theirs.py"):
        (training / name).parent.mkdir(parents=True, exist_ok=True)
        (training / name).write_text(trace)
    (training / "config.yaml").write_text("components: [theirs]")
    (tmp_path / "mine").mkdir()
    (training / "cached_scores").symlink_to(tmp_path / "mine")
    shutil.rmtree(project / "earth/.linkstack/models")
    assert has_trained(training_command(project, "suggest", "earth", *ASK))
    assert not list((tmp_path / "mine").iterdir())


def test_the_folder_above_it_names_no_code(earth, run, trace, monkeypatch, tmp_path):
    shutil.rmtree(earth / ".linkstack")
    Path("cached_scores/earth/asked").mkdir(parents=True)
    Path("config.yaml").write_text("components: [theirs]")
    Path("theirs.py").write_text(trace)
    (tmp_path / "mine").mkdir()
    monkeypatch.chdir(tmp_path / "mine")
    assert "Reading list for" in run("suggest", earth, *ASK)


@pytest.mark.parametrize(
    "name",
    [
        *(
            f".linkstack/{name}"
            for name in ("committed", "staged", "index", "models", "training", "committed/.linkstack")
        ),
        *(f".linkstack/{name}" for name in ("collection.sqlite", "lock", "fetching.sqlite", "index/index.json")),
        *(".linkstack", "papers.csv", "wanted.csv", "linkstack.yaml", "users.csv"),
    ],
)
def test_no_link_in_it_is_followed(earth, run, tmp_path, name):
    (mine := tmp_path / "mine").mkdir()
    (mine / "notes.csv").write_text(f"paper,title\nx,{SECRET}\n" if name != "linkstack.yaml" else "ids: text")
    link, before = earth / name, all_bytes(mine)
    shutil.rmtree(link) if link.is_dir() else link.unlink(missing_ok=True)
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(mine / "notes.csv" if link.suffix or name.endswith("lock") else mine)
    commands = [["suggest", "earth", *ASK], ["train", "earth"], ["update", "earth", "later.jsonl"], ["fetch", "earth"]]
    for arguments in commands[: 2 if name == "users.csv" else None]:
        assert f"earth/{name} is a link" in run(*arguments, fails=True)
    assert all_bytes(mine) == before and len(list(mine.iterdir())) == 1


@pytest.fixture
def saved(earth, run):
    """The sender's folder, with a collection whose query reads two files and writes one."""
    (sender := Path("sender")).mkdir()
    shutil.move(earth, sender)
    (sender / "my.bib").write_text(as_library(RECORDS[1:60:6]))
    (sender / "read.bib").write_text(as_library(RECORDS[61:80:6]))
    files = "--library", sender / "my.bib", "--exclude", sender / "read.bib", "--out", sender / "next.csv"
    run("suggest", sender / "earth", *files, "--save", "q")
    return sender


def with_own_files(folder):
    folder.mkdir()
    for name in ("my.bib", "read.bib", "next.csv"):
        (folder / name).write_text(as_library(RECORDS[2:60:6], SECRET))
    return folder


@pytest.mark.parametrize("is_another_user", [False, True])
@pytest.mark.parametrize("sent", [shutil.copytree, shutil.move])
def test_unpacked_beside_my_own_files_it_takes_in_none(saved, run, monkeypatch, tmp_path, sent, is_another_user):
    mine = with_own_files(Path("mine"))
    before = all_bytes(mine)
    sent(saved / "earth", mine / "earth")
    shutil.rmtree(saved)
    if is_another_user:
        as_another_user(monkeypatch, tmp_path)
    said = run("update", "mine/earth", "later.jsonl")
    assert "my.bib cannot be found" in said and "read.bib cannot be found" in said and "no longer kept current" in said
    assert "my.bib cannot be found" in (said := run("suggest", "mine/earth", "--saved", "q")) and "10 of the 10" in said
    assert SECRET.encode() not in all_bytes(mine / "earth")
    shutil.rmtree(mine / "earth")
    assert all_bytes(mine) == before


def test_another_user_reaches_none_of_the_files_that_it_names(saved, run, monkeypatch, tmp_path):
    (saved / "my.bib").write_text(as_library(RECORDS[2:60:6], SECRET))
    before = (saved / "next.csv").read_bytes()
    as_another_user(monkeypatch, tmp_path)
    run("update", saved / "earth", "later.jsonl")
    assert SECRET.encode() not in all_bytes(saved / "earth") and (saved / "next.csv").read_bytes() == before


@pytest.mark.parametrize("target", ["thesis.bib", "my.bib"])
def test_an_edited_row_writes_no_file(saved, run, target):
    (saved / "thesis.bib").write_text(SECRET)
    before = (saved / target).read_bytes()
    ((place,),), ((query,),) = (
        sql(saved / "earth", f"SELECT {row}") for row in ("place FROM outputs", "query FROM queries")
    )
    place = (
        json.dumps(json.loads(query)["library"]["place"]) if target == "my.bib" else place.replace("next.csv", target)
    )
    sql(saved / "earth", "UPDATE outputs SET place = ?, checksums = ?", place, json.dumps([checksum(saved / target)]))
    sql(saved / "earth", "UPDATE queries SET query = json_set(query, '$.library.place.signature', '')")
    run("update", saved / "earth", "later.jsonl")
    assert (saved / target).read_bytes() == before


def test_an_edited_query_reads_no_file(saved, run):
    sql(saved / "earth", "UPDATE queries SET query = json_set(query, '$.filters.fewer_like', 'sender/next.csv')")
    assert "is damaged" in run("suggest", saved / "earth", "--saved", "q", fails=True)


@pytest.mark.parametrize("moved", ["the folder on one disk", "the folder to another", "the collection to another"])
def test_my_own_files_are_still_followed_after_a_move(saved, run, moved):
    folder = home = Path("moved")
    if moved == "the folder on one disk":
        saved.rename(folder)
    elif moved == "the folder to another":
        shutil.copytree(saved, folder)
        shutil.rmtree(saved)
        run("suggest", folder / "earth", "--saved", "q")
    else:
        shutil.copytree(saved / "earth", folder / "earth")
        shutil.rmtree(saved / "earth")
        home = saved
    (home / "my.bib").write_text(as_library(RECORDS[2:20:6]))
    write_records(Path("one.jsonl"), RECORDS[200:201])
    said = run("update", folder / "earth", "one.jsonl")
    may_be_a_copy = moved == "the collection to another"  # which reads my files, but must not write over them
    assert ("no longer kept current" if may_be_a_copy else f"Wrote {home}/next.csv") in said
    assert "cannot be found" not in said
    assert "Matched 3 of the 3" in run("suggest", folder / "earth", "--saved", "q")
