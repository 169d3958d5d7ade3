"""The manual's commands work, and its links lead somewhere."""

import re
import shutil
from pathlib import Path

import pytest
from manual_pages import CHINESE_README, DOCS, README, ROOT, TUTORIALS, blocks_of, run_line, shows

PAGES = [README, *(page for page in DOCS if page not in TUTORIALS)]


def commands_of(page):
    return [line for block in blocks_of(page) if block.language == "sh" for line in block.commands()]


@pytest.fixture
def checkout(opvet):
    """Its folder looks like the root of a checkout."""
    for folder in ("examples", "apis", "include", "python", "tests", "tools"):
        shutil.copytree(ROOT / folder, opvet.folder / folder)
    (opvet.folder / "build").symlink_to(opvet.program.parent)
    return opvet


@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)], ids=lambda page: page.name)
def test_the_commands_of_a_page_work(checkout, page):
    for line in commands_of(page):
        run_line(checkout, line)


@pytest.mark.parametrize("page", [*sorted(ROOT.glob("*.md")), *DOCS], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)#?([\w-]*)\)", page.read_text()):
        linked = page.parent / file if file else page
        assert linked.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in DOCS if f"(docs/{page.name})" not in README.read_text()] == []
    assert f"({CHINESE_README.name})" in README.read_text()


def test_the_demo_catches_its_fault_without_pytorch(checkout):
    checkout.write("no_torch/torch.py", "raise SystemExit('the demo imported PyTorch')")
    printed = run_line(checkout, "PYTHONPATH=$PWD/no_torch tools/demo")
    assert Path(printed.split()[-1]).is_file()
    failure = next(block.text for block in blocks_of(README) if block.language == "text")
    assert shows(failure, printed), "the README shows a failure that opvet does not print"
