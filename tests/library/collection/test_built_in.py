"""A collection answers straight after its import, on the reader's topic, and learns from yes and no."""

import shutil
import subprocess
import sys
from functools import cached_property, partial

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from collection_files import command, table, write_records
from linkstack import api
from linkstack.cli.importing import import_works
from linkstack.common.store.datasets import CachedDataset
from linkstack.graph import index
from linkstack.library.collection import built_in
from linkstack.recommend.query import Query
from linkstack.recommend.settings import Filters
from linkstack.split.cache import DATASET
from works import as_records, dated_works

RECORDS = as_records(dated_works(0, 420))
LATER = RECORDS[402:]  # which the collection `past` lacks


def topic(paper):
    return int(paper[1:]) % 6 if paper[0] == "w" else int(paper[4])


def of_topic(number, count):
    return [record["paper"] for record in RECORDS[::-1] if topic(record["paper"]) == number][:count]


def imported(folder, records, name="earth"):
    write_records(folder / "works.jsonl", records)
    import_works([folder / "works.jsonl"], folder / name)
    return api.open_collection(folder / name)


@pytest.fixture(scope="module")
def earth(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("built in"), RECORDS)


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("past"), RECORDS[:402])


@pytest.fixture
def folder(past, tmp_path):
    shutil.copytree(past.folder, tmp_path / "earth")
    return tmp_path


def without_interests(collection, papers, k):
    """A library's list as the ranker scores it. Once interests take turns in it, a score is only 1 over the rank."""
    return collection.lists([Query(task="readers", references=papers)], Filters(k=k))


def asked(folder, *arguments):
    command(folder, "suggest", "earth", *arguments, "--out", "list.csv")
    return table(folder / "list.csv")["paper"].tolist()


def test_a_list_loads_no_planner_and_none_of_the_workflows_libraries(tmp_path):
    write_records(tmp_path / "works.jsonl", RECORDS[:400])
    write_records(tmp_path / "later.jsonl", RECORDS[400:])
    code = f"""
import sys
from linkstack import api, cli
import linkstack.cli.fetching, linkstack.cli.serving
commands = "import works.jsonl earth; suggest earth --like w7 --save me; mark earth me no w1; update earth later.jsonl"
for words in commands.split(";"):
    sys.argv[1:] = words.split()
    cli.main()
earth = api.open_collection("earth")
lists = earth.recommend("A. 1-5", fewer_like=["w1"]), earth.recommend_for_papers({of_topic(1, 8)})
print(*map(len, [*lists, earth.similar(["w7"], ["w8"]), earth.suggest("topic1word9", authors=["A. 1-5"])]))
print(*sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    *_, lengths, modules = output.splitlines()
    planner = {f"linkstack.workflow.{name}" for name in ("plan", "registry", "pipeline")}
    assert lengths == "20 20 20 20"
    assert {*planner, "numba", "torch", "snakemake", "lightgbm", "sklearn"} & set(modules.split()) == set()


@pytest.mark.parametrize("kind", ["author", "library", "draft"])
def test_the_scores_tell_what_later_works_cite_from_other_papers_of_their_topic(past, kind):
    """Retrieval alone finds the topic, so this shows that the ranker works. Equal scores have an AUC of 0.5."""
    scores, is_cited = [], []
    for work in LATER:
        given = [paper for paper in work["references"][::2] if paper not in {each["paper"] for each in LATER}]
        found = {
            "author": partial(past.recommend, work["authors"][0]),
            "library": partial(without_interests, past, given),
            "draft": partial(past.suggest, abstract=work["abstract"], references=given),
        }[kind](k=40)
        assert found["score"].is_monotonic_decreasing
        scores += found["score"].tolist()
        is_cited += found["paper"].isin(work["references"]).tolist()
    assert sum(is_cited) >= 20 and roc_auc_score(is_cited, scores) > 0.6


def test_each_kind_of_query_gets_its_topic_and_nothing_that_it_has(earth):
    last = RECORDS[-1]
    cited = {paper for record in RECORDS if "A. 5-6" in record["authors"] for paper in record["references"]}
    for found, had in (
        (earth.recommend("A. 5-6", k=10), cited),
        (earth.recommend_for_papers(last["references"], k=10), last["references"]),
        (earth.suggest(abstract=last["abstract"], k=10), []),
    ):
        assert set(found["paper"].map(topic)) == {5} and not found["paper"].isin(had).any()
        assert found["score"].iloc[0] > found["score"].iloc[-1] > 0


@pytest.mark.parametrize("count", [1, 5, 200])
@pytest.mark.parametrize("lacking", ["references", "authors", "date", "title abstract", "references authors date"])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_collection_of_any_size_serves_with_any_part_missing(tmp_path, count, lacking):
    records = [{key: value for key, value in one.items() if key not in lacking} for one in RECORDS[::-1][:count]]
    collection, first = imported(tmp_path, records), records[0]["paper"]
    for found in (collection.recommend_for_papers([first], k=5), collection.similar([first], k=5)):
        assert first not in set(found["paper"]) and found["score"].notna().all()
        assert count < 200 or found["paper"].map(topic).tolist() == [5] * 5
        assert count < 200 or found["score"].nunique() > 1


def test_each_interest_of_a_library_is_named_and_gets_its_share(earth):
    library = [*of_topic(0, 30), *of_topic(1, 10), *of_topic(2, 5)]
    found = earth.recommend_for_papers(library)
    counts = found["paper"].map(topic).value_counts()
    assert counts[0] > counts[1] >= counts[2] >= 2 and set(counts.index) == {0, 1, 2}
    named = found[found["interest"] != ""]
    assert all(f"topic{topic(row.paper)}" in row.interest for row in named.itertuples())
    pd.testing.assert_frame_equal(earth.recommend_for_papers(library, k=60)[:20], found)


def test_similar_can_rank_every_record_and_obeys_the_filters(earth):
    found = earth.similar(["w7"], unlike=["w8"], k=10_000, titled=True)
    assert sorted(found["paper"]) == sorted({record["paper"] for record in RECORDS} - {"w7", "w8"})
    assert set(found["paper"][:30].map(topic)) == {1} and found["score"].is_monotonic_decreasing
    later = earth.similar(words="topic2word9 topic2word10", since=2018, exclude=["w416"], k=5)["paper"]
    assert set(later.map(topic)) == {2} and all(336 <= int(paper[1:]) != 416 for paper in later)
    for papers, unlike, message in (
        (["w7"], ["w7"], "both liked and not"),
        ([], ["w7"], "at least one"),
        ("x", [], "x"),
    ):
        with pytest.raises(api.InputError, match=message):
            earth.similar(papers, unlike)


def test_a_text_from_another_field_gets_no_list(earth):
    for ask in (lambda text: earth.suggest(title=text), lambda text: earth.similar(words=text)):
        with pytest.warns(UserWarning, match="nothing in the data fits"):
            assert ask("A study of sourdough bread fermentation").empty
    assert "nothing in earth fits" in command(earth.folder.parent, "suggest", "earth", "--title", "Rye", fails=True)


def test_words_that_every_paper_has_fit_and_a_library_from_another_field_does_not(earth, tmp_path):
    assert len(earth.suggest(title="Study", k=5)) == 5
    titles = [f"A study of rye {word} and sourdough" for word in ("bread", "crumb", "crust", "starters")]
    (tmp_path / "rye.csv").write_text("\n".join(["title", *titles]))
    assert "nothing in" in command(tmp_path, "suggest", earth.folder, "--library", "rye.csv", fails=True)


def test_a_topics_list_is_not_filled_with_what_has_nothing_in_common(earth):
    found = earth.similar(words="topic2word0", k=200)
    assert (
        0 < len(found) < 30
        and found["reason"].str.contains("close in wording to your text (topic2word0)", regex=False).all()
    )


def test_the_stored_search_index_gives_the_first_lists_scores_and_is_made_anew_for_other_code(folder, monkeypatch):
    def scores():
        found = api.open_collection(folder / "earth").suggest(title=LATER[0]["title"], references=["w3", "w9"])
        return found[["paper", "score"]].to_dict("list")

    shutil.rmtree(folder / "earth" / built_in.INDEX)
    first = scores()
    with monkeypatch.context() as later:
        later.setattr(index.Index, "word_postings", cached_property(lambda self: 1 / 0))
        assert scores() == first
    monkeypatch.setattr(index.Index, "tf_idf", lambda self, counts: counts)
    monkeypatch.setattr(built_in, "index_code", lambda: "newer")
    monkeypatch.setattr(built_in, "store_dataset", None)  # the tables are as they were
    with monkeypatch.context() as received:
        received.setattr(built_in, "is_read_only", lambda folder: True)
        received.setattr(built_in, "store_index", None)
        assert (newer := scores()) != first
    assert scores() == scores() == newer


@pytest.mark.parametrize(("part", "last"), [("indices", 10**8), ("indptr", 0)])
def test_a_search_index_that_points_outside_itself_is_refused(folder, part, last):
    dataset = CachedDataset(folder / "earth" / built_in.INDEX / DATASET)
    values = dataset.part(f"word_postings_{part}").copy()
    values[-1] = last
    dataset.save(dataset.folder / f"word_postings_{part}.npy", values)
    with pytest.raises(api.InputError, match=r"index is damaged .* Delete it"):
        api.open_collection(folder / "earth")


def test_marks_are_remembered_steer_the_list_and_are_exported(folder):
    first = asked(folder, "--like", "10.1000/W7", "--save", "my review", "--k", "10")
    assert set(map(topic, first)) == {1}
    command(folder, "mark", "earth", "my review", "no", "--rank", "1", "2")
    command(folder, "mark", "earth", "my review", "read", first[2], first[1])
    (folder / "more.txt").write_text("\n".join(f"10.1000/{paper}" for paper in of_topic(3, 12)[6:]))
    assert "6 yes, 1 no and 2 read" in command(folder, "mark", "earth", "my review", "yes", "more.txt")
    second = asked(folder, "--saved", "my review")
    assert len(second) == 10 and not set(first[:3]) & set(second) and list(map(topic, second)).count(3) > 5
    command(folder, "mark", "earth", "my review", "clear", first[0], "--out", "marks.csv")
    assert table(folder / "marks.csv")["decision"].tolist() == ["read"] * 2 + ["yes"] * 7
    assert table(folder / "marks.csv").query("time == ''")["paper"].tolist() == ["w7"]
    assert set(map(topic, asked(folder, "--like", "marks.csv", "--k", "9"))) == {3}
    assert set(map(topic, asked(folder, "--like", "10.1000/w7, 10.1000/w8"))) == {1, 2}
    for arguments, message in (
        (["mark", "earth", "other", "yes", "w1"], "It has 'my review'"),
        (["mark", "earth", "my review", "yes", "w1", "10.1000/none"], "no id or DOI"),
        (["mark", "earth", "my review", "--out", "marks.csv"], "Add --replace"),
        (["suggest", "earth", "--like", "w8", "--save", "my review"], "another query is called"),
        (["suggest", "earth", "--like", "w8", "--saved", "my review"], "as it was saved"),
    ):
        assert message in command(folder, *arguments, fails=True)
    assert "6 yes" in command(folder, "mark", "earth", "my review")


def test_marks_steer_an_authors_list_and_follow_a_paper_whose_id_changes(folder):
    wording = "Berg L., The sea floor of the northern fjords, Seas, 3, pp. 4-9, (1999)"
    write_records(
        folder / "a.jsonl", [one | {"references": [*one["references"], wording]} for one in RECORDS[402:409:6]]
    )
    command(folder, "update", "earth", "a.jsonl")
    (berg,) = (paper for paper in asked(folder, "--like", "w402", "w408", "--k", "200") if paper.startswith("berg"))
    assert 3 not in map(topic, asked(folder, "--author", "A. 1-5", "--save", "me", "--k", "8"))
    command(folder, "mark", "earth", "me", "yes", *of_topic(3, 8)[4:])
    command(folder, "mark", "earth", "me", "read", berg)
    assert {1, 3} <= set(map(topic, asked(folder, "--saved", "me")))
    record = {"title": "The sea floor of the northern fjords", "year": 1999, "authors": ["L. Berg"], "paper": "sea"}
    write_records(folder / "b.jsonl", [record])
    assert "me: nothing new" in command(folder, "update", "earth", "b.jsonl")
    command(folder, "mark", "earth", "me", "--out", "marks.csv")
    assert table(folder / "marks.csv").iloc[-1][["paper", "decision"]].tolist() == ["sea", "read"]
