"""The map, as it is read off the rendered page, and the ticks and the filter of the list's own page."""

import random
from itertools import combinations

import pytest
import rispy

from browser import assert_accessible
from collection_files import command
from linkstack.library.lists import Entry, ReadingList
from linkstack.library.page import as_page
from linkstack.library.page.mapping import map_of
from linkstack.library.works import Work
from served import BASE, RECORDS, Reader, library

DASH = "\N{EN DASH}"
# Each paper's year, or 0, and its citations. Those after the 60th are the reader's own.
SHAPES = {
    "crowded": [(2023, 3)] * 40 + [(2000 + n % 24, n * n) for n in range(42)] + [(0, 50)] * 8,
    "alike": [(2024, 0)] * 90,
    "undated": [(0, n % 7) for n in range(40)],
    "single": [(2020, 3)],
    "classic": [(1948, 31_000)] + [(2022 + n % 3, n % 4) for n in range(30)],
    "gaps": [(year, year % 11) for year in (0, 1999, 2000, 2007, 2007, 2015, 2024)],
    "spread": [(1930 + n, int(1.14**n) - 1) for n in range(90)],
}
DRAWN = """() => {
    const box = (each) => each.getBoundingClientRect().toJSON();
    const seen = (selector) => all(selector).filter((each) => each.checkVisibility());
    const words = (band) => {
        const range = new Range();
        range.selectNodeContents(band.firstChild);
        return box(range);
    };
    const bands = (kind) => seen(kind).map((band) => ({ label: band.innerText, words: words(band), ...box(band) }));
    const ends = (line) => Object.entries({ from: 0, to: line.getTotalLength() }).map(([end, at]) => {
        const { x, y } = line.getPointAtLength(at).matrixTransform(line.getScreenCTM());
        return [line.dataset[end], { x, y }];
    });
    return {
        dots: Object.fromEntries(seen(".dot").map((dot) => [dot.dataset.dot, box(dot)])),
        years: bands(".year"),
        counts: bands(".count"),
        lines: seen("[data-from]").map(ends),
    };
}"""


def list_of(papers, listed=60):
    entries = [
        Entry(Work({"paper": f"p{n}"}, date=str(year or ""), title=f"{('Ice', 'Peat')[n % 2]} {n}"), 0, "", cited=cited)
        for n, (year, cited) in enumerate(papers)
    ]
    citations = [(f"p{n}", f"p{n // 2}") for n in range(len(papers))]
    return ReadingList("A list", "", entries[:listed], [], entries[listed:], citations)


@pytest.fixture
def show(browser, tmp_path):
    page = browser.new_page()

    def show(listed):
        (tmp_path / "list.html").write_text(as_page(listed), "utf-8")
        page.goto((tmp_path / "list.html").as_uri())
        return page

    yield show
    page.close()


def ends_of(label):
    assert not label.startswith(f"0{DASH}")  # neither the undated nor the uncited share a band
    return [int(end.replace(",", "")) for end in label.replace("no date", "0").split(DASH)]


def covers(label, value):
    return ends_of(label)[0] <= value <= ends_of(label)[-1]


def holds(outer, inner, low, high):
    return outer[low] - 0.5 <= inner[low] and inner[high] <= outer[high] + 0.5


def overlap(one, other):
    return all(
        min(one[high], other[high]) > max(one[low], other[low]) for low, high in (("left", "right"), ("top", "bottom"))
    )


def assert_read_rightly(page, truth, width):
    page.set_viewport_size({"width": width, "height": 800})
    dots, years, counts, lines = page.evaluate(DRAWN).values()
    assert dots.keys() == truth.keys()
    for paper, (year, cited) in truth.items():
        [column] = [band["label"] for band in years if holds(band, dots[paper], "left", "right")]
        [row] = [band["label"] for band in counts if holds(band, dots[paper], "top", "bottom")]
        assert covers(column, year) and covers(row, cited), (paper, column, row)
    assert all(holds(band, band["words"], "left", "right") for band in years)
    assert all(holds(band, band["words"], "top", "bottom") for band in counts)
    boxes = [*dots.values(), *(band["words"] for band in years + counts)]
    assert not any(overlap(*pair) for pair in combinations(boxes, 2))
    assert all(box["left"] >= 0 and box["right"] <= width for box in boxes)
    assert width < 360 or min(dot["width"] for dot in dots.values()) > 23.5
    assert lines
    for paper, end in (end for line in lines for end in line):
        dot = dots[paper]
        assert (end["x"], end["y"]) == pytest.approx((dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2), abs=1)


@pytest.mark.parametrize("shape", SHAPES)
def test_each_dot_lies_in_sight_at_its_own_year_and_count(show, shape):
    page = show(list_of(SHAPES[shape]))
    for width in (1280, 675, 670, 360, 320):  # the layout changes at 672
        assert_read_rightly(page, {f"p{n}": paper for n, paper in enumerate(SHAPES[shape])}, width)


def test_the_served_map_is_read_rightly_after_the_page_swaps_it_in(project, server, browser):
    (project / "my.bib").write_text(library(2, 3))
    command(project, "suggest", "earth", "--library", "my.bib", "--k", "60", "--save", "mine")
    reader, records = Reader(browser, server.address), RECORDS[:BASE]
    reader.click("#saved a")
    years = {each["paper"]: int(each["date"][:4]) for each in records}
    papers = reader.page.eval_on_selector_all(".dot", "dots => dots.map(dot => dot.dataset.dot)")
    truth = {id: (years.get(id, 0), sum(id in each["references"] for each in records)) for id in papers}
    for width in (1280, 800, 360):
        assert_read_rightly(reader.page, truth, width)


def test_the_axes_have_titles_and_a_classic_and_the_undated_have_their_own_columns(show):
    page = show(list_of([*SHAPES["classic"], (0, 3)]))
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator(".year:visible").all_inner_texts() == ["no date", "1948", "2022", "2023", "2024"]
        assert page.locator(".count:visible").all_inner_texts() == ["31,000", "3", "2", "1", "0"]
        plot = page.locator(".plot").bounding_box()
        assert page.get_by_text("Citations in the collection").bounding_box()["y"] < plot["y"]
        assert page.get_by_text("Year of publication").bounding_box()["y"] > plot["y"] + plot["height"]
    assert_accessible(page)


def test_on_a_phone_a_chosen_dot_shows_its_card_and_its_lines(show):
    page = show(list_of(SHAPES["crowded"]))
    page.set_viewport_size({"width": 360, "height": 500})
    page.click("[data-dot=p81]")
    title = page.locator("#card h3")
    assert title.inner_text() == "Peat 81" and 0 < title.bounding_box()["y"] < 480
    assert page.locator(".narrow .lit").count() == 1


def test_the_key_names_only_what_is_drawn_and_tab_always_reaches_a_dot(show):
    longer = list_of([(2020, 1)] * 70, listed=70)._replace(citations=[("p1", "p0")])
    key = show(longer).inner_text("#card")
    assert "the first 60 papers" in key and "square" not in key
    page = show(list_of([(2020, 1)] * 2, listed=0))
    assert "circle" not in page.inner_text("#card") and page.locator(".dot[tabindex='0']").count() == 1


def test_any_papers_get_places_of_their_own_in_bands_that_are_true():
    for seed in range(150):
        rng = random.Random(seed)
        years = rng.sample([0, 0, 0, *range(1960, 2026)], rng.choice((1, 2, 5, 20, 60)))
        most = rng.choice((1, 5, 100, 200_000))
        papers = [(rng.choice(years), int((most + 1) ** rng.random()) - 1) for _ in range(rng.randint(1, 90))]
        drawn = map_of(list_of(papers))
        for layout in (drawn.wide, drawn.narrow):
            for n, (year, cited) in enumerate(papers):
                axes = zip((layout.years, layout.counts), layout.places[f"p{n}"], (year, cited), strict=True)
                for bands, at, value in axes:
                    [own] = [band for band in bands if covers(band.label, value)]
                    assert own.start < at < own.start + own.size, seed
            places = [(x * layout.width / 100, y * layout.height / 100) for x, y in layout.places.values()]
            assert all(max(abs(x - u), abs(y - v)) > 0.99 for (x, y), (u, v) in combinations(places, 2)), seed
            for bands in (layout.years, layout.counts[::-1]):
                ends = [end for band in bands for end in ends_of(band.label)]
                assert ends == sorted(set(ends)), seed
            assert len(layout.years) >= min(len({year for year, _ in papers}), 3), seed


SIX = list_of([(2018 + n, n) for n in range(6)])


def state_of(page):
    return {
        "rows": page.locator("li:visible h3").all_inner_texts(),
        "dots": sorted(page.locator(".dot:not(.filtered)").all_inner_texts()),
        "tools": [page.inner_text(id) for id in ("#shown", "#left-out", "#download")],
        "all": page.eval_on_selector("#all", "box => box.indeterminate ? 'some' : box.checked"),
    }


def downloaded(page):
    with page.expect_download() as download:
        page.click("#download", timeout=3000)
    return [record["title"] for record in rispy.load(download.value.path(), encoding="utf-8")]


def leave(page, folder):
    (folder / "away.html").write_text("<title>Away</title>")
    page.goto((folder / "away.html").as_uri())


def test_after_back_the_rows_the_counts_and_the_download_follow_the_restored_form(show, tmp_path):
    page = show(SIX)
    page.check("[data-paper=p0] input")
    page.check("[data-paper=p3] input")
    page.fill("#words", "peat")
    page.fill("#from", "2020")
    expected = {
        "rows": ["Peat 3", "Peat 5"],
        "dots": ["4", "6"],
        "tools": [
            "Tick both",
            "The filter hides 4 papers, including 1 that you ticked and will still download.",
            "Download 2 as RIS",
        ],
        "all": "some",
    }
    assert state_of(page) == expected
    leave(page, tmp_path)
    page.go_back()
    assert page.input_value("#words") == "peat" and state_of(page) == expected
    assert downloaded(page) == ["Ice 0", "Peat 3"]

    page.reload()  # some browsers restore the form here too, and some clear it
    is_restored = page.input_value("#words") == "peat"
    assert state_of(page) == (expected if is_restored else state_of(show(SIX)))


def test_back_to_a_file_that_was_written_anew_keeps_each_tick_on_its_paper(show, tmp_path):
    page = show(SIX)
    page.check("[data-paper=p1] input")
    leave(page, tmp_path)
    (tmp_path / "list.html").write_text(as_page(SIX._replace(entries=SIX.entries[::-1])), "utf-8")
    page.go_back()
    assert state_of(page)["rows"][0] == "Peat 5" and downloaded(page) == ["Peat 1"]


def test_the_counts_fit_one_paper_and_none(show):
    page = show(SIX)
    assert state_of(page)["tools"] == ["Tick all 6", "", "Download ticked as RIS"]
    page.fill("#from", "2019")
    assert state_of(page)["tools"][:2] == ["Tick all 5", "The filter hides 1 paper."]
    page.fill("#to", "2019")
    page.check("#all")
    assert state_of(page)["tools"] == ["Tick this one", "The filter hides 5 papers.", "Download 1 as RIS"]
    page.fill("#words", "lava")
    assert page.is_disabled("#all") and not page.is_checked("#all") and page.is_visible("#none")


def test_a_print_is_legible_and_says_that_it_is_filtered(show):
    page = show(SIX)
    page.fill("#words", "ice")
    page.emulate_media(media="print", color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(29, 37, 48)"  # dark ink, for white paper
    printed = page.inner_text("main")
    assert "The filter hides 3 papers." in printed and "Year of publication" in printed
    assert "Choose a paper" not in printed and "Download" not in printed
