"""The manual names only what exists."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if page.name not in PAGES[0].read_text()] == []


def test_each_guarantee_names_a_test():
    source = "".join(path.read_text() for path in ROOT.glob("tests/**/test_*.py"))
    named = re.findall(r"`(test_\w+)`", (ROOT / "docs/guarantees.md").read_text())
    assert named
    assert [name for name in named if f"def {name}(" not in source] == []


@pytest.mark.parametrize("name", ["architecture.md", "extending.md"])
def test_the_files_that_guide_a_change_exist(name):
    text = (ROOT / "docs" / name).read_text()
    named = re.findall(
        r"`((?:rota|actors|drain|persistence|workshop|lifecycle)/[a-z_/]+\.py)`", text
    )
    assert named
    assert [path for path in named if not (ROOT / path).exists()] == []
