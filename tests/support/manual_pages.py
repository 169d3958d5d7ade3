"""Reads the code blocks of the manual's pages, and runs their commands."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
CHINESE_README = ROOT / "README.zh-CN.md"
DOCS = sorted((ROOT / "docs").glob("*.md"))
TUTORIALS = [page for page in DOCS if page.name.startswith("tutorial-")]


@dataclass
class Block:
    language: str
    text: str
    file: str | None  # Named just before the block, as in "Save this as `a.c`:".

    def commands(self):
        return [line for line in self.text.replace("\\\n", " ").splitlines() if line.strip()]


def blocks_of(page):
    pattern = r"(?:`([\w./-]+)`[:：]\n\n)?^```(\w*)\n(.*?)^```"
    found = re.findall(pattern, page.read_text(), re.MULTILINE | re.DOTALL)
    return [Block(language, text, file or None) for file, language, text in found]


def checkout_environment(opvet):
    path = os.pathsep.join([str(opvet.program.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    return opvet.environment | {"PATH": path, "PYTHONPATH": str(ROOT / "python"), "OPVET": opvet.program}


def run_line(opvet, line, environment=None):
    """Returns what the line prints. Its status must be 0, or that of its `# exits N`."""
    done = subprocess.run(
        ["bash", "-c", line],
        cwd=opvet.folder,
        env=environment or checkout_environment(opvet),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    stated = re.search(r"# exits (\d+)", line)
    assert done.returncode == (int(stated[1]) if stated else 0), f"{line}\n{done.stdout}"
    return done.stdout


def shows(quoted, printed):
    """Whether `quoted` is in `printed`. Lines may be wrapped, and `...` stands for text that is left out."""
    pieces = [re.escape(" ".join(piece.split())) for piece in quoted.split("...")]
    return re.search(".*".join(pieces), " ".join(printed.split())) is not None


def apply_diff(file, diff):
    lines = diff.splitlines(keepends=True)
    before, after = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
    text = file.read_text()
    assert text.count(before) == 1, f"{file.name} does not have these lines once:\n{before}"
    file.write_text(text.replace(before, after))


def follow_tutorial(opvet, page, environment=None):
    printed = ""
    for block in blocks_of(page):
        if block.language == "sh":
            printed = "".join(run_line(opvet, line, environment) for line in block.commands())
        elif block.language == "text":
            assert shows(block.text, printed), f"{block.text}\nis not in\n{printed}"
        elif block.language == "diff":
            apply_diff(opvet.folder / block.file, block.text)
        elif block.language != "console":
            opvet.write(block.file, block.text)
