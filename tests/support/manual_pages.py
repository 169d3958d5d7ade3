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


def run_line(opvet, line):
    """Returns what the line prints. Its status must be 0, or that of its `# exits N`."""
    path = os.pathsep.join([str(opvet.program.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {"PATH": path, "PYTHONPATH": str(ROOT / "python"), "OPVET": opvet.program}
    done = subprocess.run(
        ["bash", "-c", line],
        cwd=opvet.folder,
        env=opvet.environment | environment,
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
