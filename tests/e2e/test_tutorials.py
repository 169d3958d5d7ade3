"""Each tutorial, followed from an empty folder, prints what it says it does."""

import pytest
from manual_pages import CHINESE_README, README, ROOT, TUTORIALS, blocks_of, follow_tutorial, shows


@pytest.mark.parametrize("page", TUTORIALS, ids=lambda page: page.stem)
def test_a_tutorial_finds_and_mends_its_fault(opvet, page):
    follow_tutorial(opvet, page)
    commands = [line for block in blocks_of(page) if block.language == "sh" for line in block.commands()]
    assert any("# exits 1" in line for line in commands)
    assert "# exits" not in commands[-1]


def test_quoted_output_may_only_be_wrapped_or_cut():
    assert shows("3 of\n  8 ... wrong", "FAIL: 3 of 8 elements are wrong.")
    assert not shows("4 of 8 ... wrong", "FAIL: 3 of 8 elements are wrong.")
    assert not shows("wrong ... 3 of 8", "FAIL: 3 of 8 elements are wrong.")


def test_the_chinese_readme_has_the_english_commands_files_and_output():
    assert blocks_of(CHINESE_README) == blocks_of(README) + blocks_of(ROOT / "docs/tutorial-ascend-c.md")
