"""Each tutorial, followed from an empty folder, prints what it says it does."""

import pytest
from manual_pages import CHINESE_README, README, ROOT, TUTORIALS, blocks_of, run_line, shows


def apply_diff(file, diff):
    lines = diff.splitlines(keepends=True)
    before, after = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
    text = file.read_text()
    assert text.count(before) == 1, f"{file.name} does not have these lines once:\n{before}"
    file.write_text(text.replace(before, after))


@pytest.mark.parametrize("page", TUTORIALS, ids=lambda page: page.stem)
def test_a_tutorial_finds_and_mends_its_fault(opvet, page):
    printed = ""
    for block in blocks_of(page):
        if block.language == "sh":
            printed = "".join(run_line(opvet, line) for line in block.commands())
        elif block.language == "text":
            assert shows(block.text, printed), f"{block.text}\nis not in\n{printed}"
        elif block.language == "diff":
            apply_diff(opvet.folder / block.file, block.text)
        elif block.language != "console":
            opvet.write(block.file, block.text)
    commands = [line for block in blocks_of(page) if block.language == "sh" for line in block.commands()]
    assert any("# exits 1" in line for line in commands)
    assert "# exits" not in commands[-1]


def test_quoted_output_may_only_be_wrapped_or_cut():
    assert shows("3 of\n  8 ... wrong", "FAIL: 3 of 8 elements are wrong.")
    assert not shows("4 of 8 ... wrong", "FAIL: 3 of 8 elements are wrong.")
    assert not shows("wrong ... 3 of 8", "FAIL: 3 of 8 elements are wrong.")


def test_the_chinese_readme_has_the_english_commands_files_and_output():
    assert blocks_of(CHINESE_README) == blocks_of(README) + blocks_of(ROOT / "docs/tutorial-ascend-c.md")
