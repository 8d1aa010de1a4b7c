"""The page acts on what the reader sees, says only what is true, and keeps only what was saved."""

import re

import pytest

from browser import assert_accessible
from collection_files import all_bytes, command, topic, write_records
from linkstack import api
from served import BASE, RECORDS, Reader, exported_marks, library, of_topic, words_of_topic

DROP = """(files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
    document.querySelector("h1").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""
# The next screen arrives only once `arrive` is called.
HOLD_BACK = """() => {
    const [fetched, held] = [fetch, new Promise((resolve) => (window.arrive = resolve))];
    window.fetch = async (url, options) => (options || (await held), fetched(url, options));
}"""


@pytest.fixture
def reader(server, browser):
    return Reader(browser, server.address)


def save(reader, name):
    reader.page.fill("#new-name", name)
    reader.click("#save")


def screen(reader, wanted, until):
    """Returns the papers that it judged."""
    read = []
    while reader.papers and not until(read):
        read.append(reader.papers[0])
        reader.press("y" if topic(read[-1]) == wanted else "n")
    return read


def start_screening(reader, name):
    reader.ask(papers="\n".join(record["paper"] for record in of_topic(4, 3)))
    save(reader, name)
    reader.click("#to-screen")


def test_records_that_join_the_pool_after_the_decisions_are_not_taken_to_be_sampled(project, reader):
    start_screening(reader, "q")
    reader.page.fill("#before", "2018")
    reader.click("#apply")
    reader.page.focus("main")
    read = screen(reader, 4, until=lambda _: "You may stop" in reader.text("#rule"))
    rule, found = reader.text("#rule"), sum(topic(paper) == 4 for paper in read)
    assert found > 20 and "no sample" not in reader.text("#progress")

    reader.click("#to-marks")
    for value in ("no", "clear"):
        reader.click(f"[data-paper={read[0]}] [data-mark={value}]")
        reader.click("#undo")
    command(project, "mark", "earth", "q", "no", read[1])
    command(project, "mark", "earth", "q", "yes", read[1])
    reader.click("#to-screen")
    assert reader.text("#rule") == rule

    write_records(project / "old.jsonl", [each | {"date": "2015"} for each in RECORDS[BASE:]])
    for change in ("", "2018", "update"):
        if change == "update":
            command(project, "update", "earth", "old.jsonl")
            reader.page.reload()
        else:
            reader.page.fill("#before", change)
            reader.click("#apply")
        assert (reader.text("#rule") == rule) == (change == "2018")
        assert change == "2018" or ("Go on" in reader.text("#rule") and "goes by 0 of" in reader.text("#progress"))


def test_decisions_that_the_screening_did_not_ask_for_are_no_sample(project, reader):
    start_screening(reader, "q")
    papers = [record["paper"] for record in RECORDS[: BASE - 1]]
    command(project, "mark", "earth", "q", "yes", *[paper for paper in papers if topic(paper) == 4][:25])
    command(project, "mark", "earth", "q", "no", *[paper for paper in papers if topic(paper) != 4])
    reader.page.reload()
    assert "Go on" in reader.text("#rule") and "13 of 237 records are left" in reader.text("#progress")


def test_records_that_were_marked_while_the_sample_was_drawn_end_it_when_they_come_back(project, reader):
    start_screening(reader, "q")
    command(project, "mark", "earth", "q", "read", "w4", "w10")
    command(project, "mark", "earth", "q", "no", "w1")
    command(project, "mark", "earth", "q", "clear", "w1")
    reader.page.reload()
    screen(reader, 4, until=lambda read: len(read) == 5)
    assert "no sample" not in reader.text("#progress")
    command(project, "mark", "earth", "q", "clear", "w4", "w10")
    reader.page.reload()
    assert "goes by 0 of your 5 marks" in reader.text("#progress")


def test_a_tab_marks_no_query_that_has_since_taken_its_name(project, reader):
    reader.ask(words=words_of_topic(1))
    save(reader, "q")
    command(project, "suggest", "earth", "--like", "w2", "--save", "q", "--replace")
    reader.click("li [data-mark=yes]")
    assert "replaced" in reader.text("#failure") and exported_marks(project, "q") == {}


@pytest.mark.parametrize("action", ["#forget", "li [data-mark=yes]", "#save"])
def test_while_another_query_loads_an_action_is_on_the_one_on_the_screen(project, reader, action):
    for number, name in enumerate(("other", "shown")):
        reader.ask(words=words_of_topic(number))
        save(reader, name)
    first = reader.papers[0]
    reader.page.fill("#new-name", "renamed")
    reader.page.evaluate(HOLD_BACK)
    reader.page.click("#saved a:text('other')")
    reader.page.click(f"{action} >> nth=0")
    reader.page.evaluate("arrive()")
    reader.settle()
    names = {"#forget": ["other"], "#save": ["other", "renamed"]}.get(action, ["other", "shown"])
    assert reader.page.locator("#saved a").all_inner_texts() == names and words_of_topic(0) in reader.text("h1")
    assert exported_marks(project, "other") == {}
    assert "shown" not in names or exported_marks(project, "shown") == {first: "yes"}


def test_a_second_tab_neither_replaces_nor_undoes_the_first_ones_decision(project, reader, browser):
    start_screening(reader, "q")
    second, (paper,) = Reader(browser, reader.page.url), reader.papers
    reader.press("y")
    second.press("n")
    assert "Another tab or command has said yes to" in second.text("#failure") and second.papers == reader.papers
    (other,) = reader.papers
    reader.press("y")
    second.press("y", "u")
    assert exported_marks(project, "q") == {paper: "yes", other: "yes"}
    command(project, "mark", "earth", "q", "no", other)
    reader.press("u")
    assert "has said no to" in reader.text("#failure") and exported_marks(project, "q") == {paper: "yes", other: "no"}


def test_a_page_from_before_a_new_import_marks_the_paper_that_it_shows(project, reader, browser):
    reader.ask(papers="w100")
    one, other = reader.papers[:2]
    exchanged = [
        each | {"paper": {one: other, other: one}.get(each["paper"], each["paper"])} for each in RECORDS[:BASE]
    ]
    write_records(project / "exchanged.jsonl", exchanged)
    command(project, "import", "exchanged.jsonl", "earth", "--replace")
    Reader(browser, reader.page.url)
    reader.click("li [data-mark=yes]")
    assert exported_marks(project, reader.page.input_value("#new-name")) == {other: "yes"}


def test_only_a_saved_query_is_stored_and_a_forgotten_one_is_gone_with_its_addresses(project, reader):
    words, earth = f"{words_of_topic(1)} zymurgy", project / "earth"
    reader.ask(words=words)
    reader.page.evaluate(DROP, {"zymurgy.bib": library(2)})
    reader.settle()
    assert b"zymurgy" not in all_bytes(earth)
    reader.ask(words=words)
    addresses = [reader.page.url]
    reader.click("li [data-mark=yes]")
    assert reader.page.get_attribute("#forget", "data-sure").startswith(f"Forget “{words}” and its 1 mark?")
    assert reader.page.is_visible("#undo") and b"zymurgy" in all_bytes(earth)
    reader.click("#to-marks")
    save(reader, "renamed")
    assert reader.text("#status") == "Saved" and not reader.page.is_visible("#undo")
    reader.page.go_back()
    reader.page.locator("#to-list[aria-current]").wait_for()
    assert reader.page.input_value("#new-name") == "renamed" and reader.text("#to-marks") == "Marks (1)"
    addresses.append(reader.page.url)
    reader.click("#forget")
    assert b"zymurgy" not in all_bytes(earth)
    for address in addresses:
        reader.page.goto(address)
        assert "No such query" in reader.text("h1")


def test_the_form_asks_what_it_shows_and_nothing_else(project, reader):
    one, other = of_topic(2, 2)
    for field, text in (("words", words_of_topic(1)), ("author", one["authors"][0])):
        reader.page.fill(f"#ask [name={field}]", text)
        reader.click("#ask .main")
    assert reader.text("h1") == f"Reading list for {one['authors'][0]}"
    unsteered = reader.papers
    reader.ask(author=one["authors"][0])
    assert reader.papers == unsteered
    reader.ask(words=words_of_topic(1), author=one["authors"][0])
    assert reader.papers != unsteered
    assert reader.text("h1").endswith(f", with more like “{words_of_topic(1)}”")

    reader.page.evaluate(DROP, {"a.bib": library(0), "b.bib": library(3)})
    reader.settle()
    assert "Matched 12 of the 12 entries in a.bib and b.bib" in reader.text("main")

    reader.ask(papers=f"{one['doi']}\n{other['doi']}")
    reader.click("li [data-mark=yes]")
    reader.ask(papers=f"{other['title']}\n{one['doi']}")
    assert reader.text("#to-marks") == "Marks (1)"


def test_words_that_are_something_else_are_taken_as_that_or_get_advice(reader):
    reader.ask(words="https://doi.org/10.1000/w7")
    assert reader.text("h1").startswith("Papers like “Study 7 of")
    reader.ask(words=f"10.1000/w7 {words_of_topic(1)}")
    assert reader.text("h1") == f"Papers like “{words_of_topic(1)}” and 1 more"
    for name in ("beta alfa", "B. Alfa"):
        reader.ask(words=name)
        assert reader.text("h1") == "Reading list for Alfa, Beta"
    reader.ask(words="Gama Alfa")
    assert "If you mean Alfa, Gamma, give" in reader.text("main .error")
    reader.ask(words="10.1000/none")
    assert "has no paper “10.1000/none”" in reader.text("#failure")
    for words, advice in {
        "stduy": "Did you mean “study”?",
        "alfa": "Give it as the author",
        "qqq": "Try other",
    }.items():
        reader.ask(words=words)
        assert advice in reader.text("main .error")
    reader.ask(papers="w235")
    reader.page.fill("#since", "2018")
    reader.click("#apply")
    assert re.match(
        rf"Only {len(reader.papers)} papers? fits?\. The others lie outside your dates", reader.text("#short")
    )


def test_a_retracted_yes_and_a_lost_mark_are_named(project, reader):
    reader.ask(words=words_of_topic(1))
    save(reader, "q")
    command(project, "mark", "earth", "q", "yes", "w1", "w235")
    write_records(project / "fewer.jsonl", [RECORDS[1] | {"retracted": True}, *RECORDS[2:230]])
    command(project, "import", "fewer.jsonl", "earth", "--replace")
    reader.page.reload()
    assert reader.text("main .error").startswith("RETRACTED: “Study 1 of")
    reader.click("#to-marks")
    assert "Yes: “Study 235 of" in reader.text("#lost") and reader.papers == ["w1"]
    assert_accessible(reader.page)


@pytest.mark.parametrize("width", [360, 900, 1280])
def test_the_next_record_opens_with_its_title_its_buttons_and_the_stop_in_view(project, reader, width):
    write_records(project / "long.jsonl", [each | {"abstract": f"{each['abstract']} " * 60} for each in RECORDS[:BASE]])
    command(project, "import", "long.jsonl", "earth", "--replace")
    reader.page.set_viewport_size({"width": width, "height": 600})
    start_screening(reader, "q")
    for focused in ("main", "article", "article"):
        reader.page.focus(focused)
        reader.page.evaluate("scrollTo(0, document.body.scrollHeight)")
        reader.press("n")
        for selector in ("article h3", "article [data-mark=no]", "#progress h2", "#rule"):
            box = reader.page.locator(selector).bounding_box()
            assert 0 <= box["y"] < 600 - box["height"], selector


def test_a_screening_shows_every_version_of_a_work(project, reader):
    report = {"title": "Warm compresses for stiff knees", "authors": ["Oz, Ida"], "abstract": "Warm knees."}
    versions = [report | {"paper": paper, "year": year} for paper, year in (("meeting", 2011), ("full", 2014))]
    write_records(project / "versions.jsonl", versions)
    command(project, "update", "earth", "versions.jsonl")
    collection = api.open_collection(project / "earth")
    assert [collection.similar(words="warm knees", k=k)["paper"].isin(["meeting", "full"]).sum() for k in (5, 500)] == [
        1,
        2,
    ]
    reader.ask(words="warm knees")
    reader.click("#to-screen")
    (first,) = reader.papers
    reader.press("n")
    assert f"{BASE + 1} of {BASE + 2} records are left" in reader.text("#progress")
    reader.press("u", "y")
    assert {first, *reader.papers} == {"meeting", "full"}
