"""From dated works to lists, suggestions, the backtest and the API."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from browser import visible_text
from linkstack import api
from linkstack.recommend.query import read_drafts
from recall import measured_lists, recall_and_ndcg
from workflow import Workflow
from works import dated_works, write_works

WORKS = dated_works(0)
PAST, FUTURE = WORKS[:540], WORKS[540:]
KNOWN = {work["paper"]: work for work in PAST}
CONFIG = {
    "ids": "text",
    "preset": "fast",
    "time": {"snapshots": 3},
    "split": {"masks": 1},
    "blocks": ["metapath"],
    "ranker": {"final_networks": 1},
    "recommend": {"shards": 2, "candidates": 100},
    "suggest": {"candidates": 100, "examples": 300},
}
READER = PAST[-1]["authors"][0]


def draft_of(work):
    return {
        "draft": work["paper"],
        "title": work["text"],
        "authors": work["authors"],
        "references": work["references"][::2],
    }


def cited_by(author):
    return {paper for work in PAST if author in work["authors"] for paper in work["references"]}


def written_by(author):
    return {work["paper"] for work in PAST if author in work["authors"]}


def topic(paper):
    return int(paper[1:]) % 6 if paper[0] == "w" else int(paper[4])


@pytest.fixture(scope="module")
def flow(tmp_path_factory):
    flow = Workflow(tmp_path_factory.mktemp("time"), None, CONFIG)
    write_works(PAST, flow.data)
    drafts = [*map(draft_of, FUTURE), {"draft": "=empty", "authors": None}]
    (flow.data / "drafts.jsonl").write_text("\r\n".join(map(json.dumps, drafts)), "utf-8-sig")
    flow.config["drafts"] = str(flow.data / "drafts.jsonl")
    flow.output = flow.run("recommend", "suggest")
    return flow


def test_the_lists_foresee_the_next_year_as_well_as_the_backtest_says(flow, lists):
    assert list(lists) == ["author", "rank", "paper", "score", "reason", "title"]
    listed, recalls = lists.groupby("author")["paper"].agg(set), []
    assert set(listed.index) == {author for work in PAST for author in work["authors"]}
    for author, papers in listed.items():
        seen = cited_by(author) | written_by(author)
        assert len(papers - seen) == 20
        if (
            wanted := {p for work in FUTURE if author in work["authors"] for p in work["references"] if p in KNOWN}
            - seen
        ):
            recalls.append(len(wanted & papers) / len(wanted))
    backtest = json.loads((flow.results / "fast_recommendations.json").read_text())
    assert np.mean(recalls) > 0.6 and backtest["recall"] == pytest.approx(np.mean(recalls), abs=0.07)
    assert (
        backtest["recall_of_all_candidates"]
        >= backtest["recall"]
        > backtest["methods"]["recent popularity"]["recall"] + 0.2
    )
    assert backtest["by_age"]["under 1 year"]["methods"]["linkstack"]["recall"] > 0.7
    assert f"Backtest after 2017-12: recall@20 {backtest['recall']:.4f}" in flow.output


def test_the_backtests_recall_is_that_of_what_was_newly_cited_in_the_last_year(flow):
    earlier, later = ([work for work in PAST if (work["date"] >= "2018") == is_later] for is_later in (False, True))
    known = {paper for work in earlier for paper in [work["paper"], *work["references"]]}

    def newly_cited(author):
        before, after = ([work for work in works if author in work["authors"]] for works in (earlier, later))
        seen = {paper for work in before for paper in [work["paper"], *work["references"]]}
        return {paper for work in after for paper in work["references"]} & known - seen

    wanted = {author: newly_cited(author) for work in earlier for author in work["authors"]}
    lists = measured_lists(flow, "past0")[1]
    backtest = json.loads((flow.results / "fast_recommendations.json").read_text())
    assert set(lists) == set(filter(wanted.get, wanted)) and backtest["authors"] == len(lists)
    assert (backtest["recall"], backtest["ndcg"]) == pytest.approx(recall_and_ndcg(lists, wanted), abs=1e-9)


def test_the_backtests_reranker_learns_nothing_from_the_last_period(flow):
    checked = [np.load(flow.cache / f"fast/examples/past{number}/lists.npy")[:, 1] for number in range(3)]
    assert [set(flags) for flags in checked] == [{1}, {0}, {0}]


def test_suggestions_find_the_hidden_references_and_count_what_is_unknown(flow):
    found = pd.read_csv(flow.results / "fast_suggestions.csv")
    assert list(found) == ["draft", "rank", "paper", "score", "reason", "title"]
    assert found["draft"].unique().tolist() == [*(work["paper"] for work in FUTURE), "'=empty"]
    listed = found.groupby("draft")["paper"].agg(set)
    assert set(map(len, listed)) == {20}
    hits = [paper in listed[work["paper"]] for work in FUTURE for paper in work["references"][1::2] if paper in KNOWN]
    assert np.mean(hits) > 0.6 and not any(listed[work["paper"]] & {*work["references"][::2]} for work in FUTURE)
    unknown = sum(paper[0] == "w" and paper not in KNOWN for work in FUTURE for paper in work["references"][::2])
    assert json.loads((flow.results / "fast_suggestions.json").read_text())["unknown_references"] == unknown
    assert f"skipped unknown references: {unknown}" in flow.output and "which get what is cited most: 1" in flow.output


def test_the_api_gives_the_files_lists(flow, run, lists):
    expected = lists[lists["author"] == READER]
    assert (
        run.recommend(READER)[["paper", "reason"]].to_numpy().tolist()
        == expected[["paper", "reason"]].to_numpy().tolist()
    )
    draft = draft_of(FUTURE[0])
    with pytest.warns(match="skipped unknown"):
        found = run.suggest(draft["title"], None, [*draft["authors"], "nobody"], [*draft["references"], "nothing"])
    assert found["paper"].tolist() == pd.read_csv(flow.results / "fast_suggestions.csv")["paper"][:20].tolist()
    assert found.attrs["unknown_references"] == 1


@pytest.mark.parametrize("part", [{"abstract": PAST[-3]["text"]}, {"references": PAST[-3]["references"][:3]}])
def test_one_part_of_a_draft_is_enough(run, part):
    assert run.suggest(**part, k=10)["paper"].map(topic).tolist() == [topic(PAST[-3]["paper"])] * 10


def test_a_new_reader_gets_their_topic_and_papers_that_nobody_cites_yet(run):
    found = run.recommend_for_papers(PAST[-1]["references"])["paper"]
    assert (found.map(topic) == topic(PAST[-1]["paper"])).mean() > 0.9 and not found.isin(PAST[-1]["references"]).any()
    assert set(found) - {paper for work in PAST for paper in work["references"]}


def test_filters_leave_the_list_full(run):
    first = run.recommend(READER)["paper"].tolist()
    for filters, holds in (
        ({"since": 2018}, lambda paper: KNOWN[paper]["date"] >= "2018"),
        ({"since": "2011-03", "before": "2012"}, lambda paper: "2011-03" <= KNOWN[paper]["date"] < "2012"),
        ({"titled": True}, lambda paper: paper in KNOWN),
        ({"exclude": first}, lambda paper: paper not in first),
    ):
        for found in (run.recommend(READER, 30, **filters), run.suggest(references=["w500"], k=30, **filters)):
            assert len(found) == 30 and found["paper"].map(holds).all()
    for filters, message in (({"since": 2050}, "no paper is left"), ({"snice": 1}, "did you mean since")):
        with pytest.raises(api.InputError, match=message):
            run.recommend(READER, **filters)


def test_fewer_like_these_turns_a_list_away_from_their_topic(run):
    library = [*PAST[-1]["references"], *PAST[-2]["references"]]
    plain = run.recommend_for_papers(library)["paper"]
    disliked = [paper for paper in plain if topic(paper) == topic(PAST[-1]["paper"])]
    found = run.recommend_for_papers(library, fewer_like=disliked[:2])["paper"]
    assert (found.map(topic) == topic(disliked[0])).sum() < (len(disliked) - 2) / 2 and len(found) == 20


def test_the_reasons_counts_examples_and_news_are_true(lists):
    def citing(paper):
        return {work["paper"] for work in PAST if paper in work["references"]}

    def team(author):
        return {other for work in PAST if author in work["authors"] for other in work["authors"]} - {author}

    def of(paper, key):
        return set(KNOWN.get(paper, {}).get(key, []))

    meanings = {
        r"cites (\d+) papers? that you wrote": lambda a, p: of(p, "references") & written_by(a),
        r"cites (\d+) papers? that you cite": lambda a, p: of(p, "references") & cited_by(a),
        r"by (\d+) co-authors?": lambda a, p: of(p, "authors") & team(a),
        r"by (\d+) authors? whom you cite": lambda a, p: {
            b for q in cited_by(a) for b in of(q, "authors") & of(p, "authors")
        },
        r"(\d+) co-authors? cites? it": lambda a, p: {b for b in team(a) if p in cited_by(b)},
        r"cited by (\d+) papers? that you cite": lambda a, p: citing(p) & cited_by(a),
    }
    own_papers = {
        "cites your own": r"cites (\d+) papers? that you wrote",
        "cites your reference": r"cites (\d+) papers? that you cite",
        "cited by your reference": r"cited by (\d+) papers? that you cite",
    }

    def called(start, papers):
        return [paper for paper in papers if (KNOWN[paper]["text"] if paper in KNOWN else paper).startswith(start)]

    used = set()
    for row in lists[::3].itertuples():
        when, _, clauses = row.reason.rpartition(", and ")
        is_new = KNOWN.get(row.paper, {}).get("date", "") >= "2018"
        assert (when == "new this year") == (is_new and len(f"new this year, and {clauses}") <= 100)
        for clause in clauses.split("; "):
            if lately := re.fullmatch(r"cited (\d+) times in the last year", clause):
                assert int(lately[1]) == sum(KNOWN[paper]["date"] >= "2018" for paper in citing(row.paper))
            if beside := re.fullmatch(
                r"(?:often )?cited beside your reference “?(.*?)…?”?(?: \((\d+) times\))?", clause
            ):
                counts = {len(citing(own) & citing(row.paper)) for own in called(beside[1], cited_by(row.author))}
                assert counts & ({int(beside[2])} if beside[2] else {1, 2})
                used.add("beside")
            if own := re.fullmatch(rf"({'|'.join(own_papers)}) “?(.*?)…?”?(?: and (\d+) more)?", clause):
                between = meanings[own_papers[own[1]]](row.author, row.paper)
                assert len(between) == 1 + int(own[3] or 0) and called(own[2], between)
                used |= {"own", own_papers[own[1]]}
            example = re.search(r" \((?:such as )?“?(.*?)…?”?\)", clause)
            for wording in meanings:
                if match := re.fullmatch(wording, clause.replace(example[0], "") if example else clause):
                    between = meanings[wording](row.author, row.paper)
                    assert int(match[1]) == len(between)
                    names = [KNOWN[one]["text"] if one in KNOWN else one for one in between]
                    assert not example or any(name.startswith(example[1]) for name in names)
                    used.add(wording)
    assert used == {*meanings, "beside", "own"}


def test_filters_in_the_config_rerun_only_the_lists(flow, lists, tmp_path):
    other, authors = flow.copied_to(tmp_path), [READER, PAST[-2]["authors"][0]]
    read = lists[lists["author"] == READER][:5]
    pd.concat([read, read[:1].assign(author="Nobody")]).to_csv(tmp_path / "read.csv", index=False)
    filters = {"authors": authors, "exclude": str(tmp_path / "read.csv"), "since": pd.Timestamp("2016-06-01").date()}
    assert other.pending("recommend", recommend=filters) == {"list_shard/0", "list_shard/1", "reading_lists"}
    assert "line 7: there is no author 'Nobody'" in other.run("recommend", recommend=filters | {"shards": 3})
    found = pd.read_csv(other.results / "fast_recommendations.csv")
    assert found["author"].value_counts().to_dict() == dict.fromkeys(authors, 20)
    assert found.merge(read, on=["author", "paper"]).empty
    assert min(KNOWN[paper]["date"] for paper in found["paper"]) >= "2016-06"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"draft": "a"}', "draft a is listed twice"),
        ('{"title": "x"}', "draft: Field required"),
        ("{", "each line must"),
    ],
)
def test_a_bad_draft_is_refused_by_its_line(tmp_path, line, message):
    (tmp_path / "drafts.jsonl").write_text(f'{{"draft": "a"}}\n\n{line}\n')
    with pytest.raises(api.InputError, match=f"drafts.jsonl, line 3: {message}"):
        read_drafts(tmp_path / "drafts.jsonl")


@pytest.mark.slow
def test_the_report_leads_with_the_backtest_and_submission_can_hold_out_time(flow, tmp_path):
    other = flow.copied_to(tmp_path)
    other.run("report", split={"unit": "time", "masks": 2})
    text = visible_text(other.results / "fast_report.html")
    assert text.index("backtest recall@20, co-citation") < text.index("validation F1, unseen pairs")
    for expected in ("By the paper's age", "By the author's history", "of the catalogue", "Settings, for linkstack 0."):
        assert expected in text
    assert json.loads((other.results / "fast_metrics.json").read_text())["oof_f1"] > 0.8


@pytest.mark.slow
def test_data_of_one_year_gets_lists_and_a_warning(flow, tmp_path):
    other = Workflow(tmp_path, None, CONFIG | {"drafts": flow.config["drafts"], "time": {"snapshots": 2}})
    write_works([work | {"date": "2020"} for work in PAST], other.data)
    assert "all in one year" in other.run("recommend", "suggest")
    reasons = pd.read_csv(other.results / "fast_recommendations.csv")["reason"]
    assert len(reasons) and not reasons.str.contains("year").any()


@pytest.mark.slow
def test_the_same_seed_gives_the_same_bytes(flow, tmp_path):
    flow.assert_repeatable(tmp_path, "recommend", "suggest")
