"""The manual's links lead somewhere, and the manual and the source name only files that exist."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src/linkstack"
READMES = [ROOT / folder / "README.md" for folder in ("", "data_and_docs", "cached_scores", "submissions")]
PAGES = [*READMES, ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
SOURCE_FOLDERS = ("src", "rules", "scripts", "tests", "profiles", "examples", "benchmarks", "envs")
USERS_MODULES = {"my_parts.py", "test_my_parts.py", "my_model.py"}  # which the guides have their readers write

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def anchors_of(page):
    """As GitHub makes them from the headings."""
    tokens = tokens_of(page)
    headings = [tokens[place + 1].content for place, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def linked_from(page):
    """Each relative link and image: its text in the page, its file and its anchor."""
    for token in (child for block in tokens_of(page) for child in block.children or []):
        address = token.attrs.get("href") or token.attrs.get("src")
        if address and not (parts := urlsplit(address)).scheme:
            yield address, (page.parent / parts.path).resolve() if parts.path else page, parts.fragment


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = [
        address
        for address, file, anchor in linked_from(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert not broken


def test_the_readme_leads_to_every_page():
    linked = {file for index in (READMES[0], ROOT / "docs/companions/README.md") for _, file, _ in linked_from(index)}
    assert not set((ROOT / "docs").rglob("*.md")) - linked


@each_page
def test_every_source_file_that_a_page_names_exists(page):
    text = re.sub(r"\]\(.*?\)", "]", page.read_text())
    modules = set(re.findall(r"[\w/]+\.(?:py|smk)\b", text)) - USERS_MODULES
    under_root = set(re.findall(rf"(?<![\w./])(?:{'|'.join(SOURCE_FOLDERS)}|docs)/[\w./-]*[\w/]", text))
    # A path with a word in capitals, such as TARGET, is a pattern. A bare name may be anywhere in the package.
    missing = [
        name
        for name in modules | under_root
        if not re.search(r"[A-Z]{4}(?!.*\.md$)", name)
        and not any((folder / name).exists() for folder in (ROOT, PACKAGE, ROOT / "benchmarks"))
        and not ("/" not in name and any(PACKAGE.rglob(name)))
    ]
    assert not missing


def test_every_page_that_the_source_names_exists():
    files = [ROOT / "Snakefile", ROOT / "config.yaml"] + [
        file
        for folder in SOURCE_FOLDERS
        for file in (ROOT / folder).rglob("*")
        if file.suffix in (".py", ".smk", ".yaml", ".html", ".txt")
    ]
    missing = [
        f"{file.relative_to(ROOT)}: {name}"
        for file in files
        for name in re.findall(r"\bdocs/[\w/-]+\.md", file.read_text())
        if not (ROOT / name).exists()
    ]
    assert not missing
