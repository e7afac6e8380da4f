import pkgutil
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub("^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)


def anchors(page):
    headings = re.findall("^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]+))?\)", prose(page)):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)", prose(ROOT / "README.md")))
    assert linked == {page.name for page in (ROOT / "docs").glob("*.md")}


@pytest.mark.parametrize("page", PAGES[2:], ids=lambda page: page.name)
def test_the_source_that_a_page_names_exists(page):
    text = page.read_text("utf-8")
    paths = re.findall(r"[` ]((?:golden|hdl|sim|boards|learn|skingate|bench|tests)/[\w/.]*)", text)
    names = re.findall(r"`(skingate(?:\.\w\w+)+)[`(]", text)
    added = re.findall(r"^\+\+\+ (.*)", text, re.M)  # by the reader
    assert [path for path in paths if not ((ROOT / path).exists() or path in added)] == []
    for name in names:
        pkgutil.resolve_name(name)
