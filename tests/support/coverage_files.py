"""Reads what a run with --coverage has written."""

import csv
from pathlib import Path


def lcov_counts(opvet, out="opvet-out"):
    """By the text of each line: how often it ran, and how often each of its branches did."""
    lines, branches = {}, {}
    for entry in (opvet.folder / out / "coverage.info").read_text().splitlines():
        tag, _, rest = entry.partition(":")
        if tag == "SF":
            source = [text.rpartition("// ")[2].strip() for text in Path(rest).read_text().splitlines()]
        elif tag == "DA":
            lines[source[int(rest.split(",")[0]) - 1]] = int(rest.split(",")[1])
        elif tag == "BRDA":
            branches.setdefault(source[int(rest.split(",")[0]) - 1], []).append(int(rest.split(",")[3]))
    return lines, branches


def reached(opvet, out):
    entries = (opvet.folder / out / "coverage.info").read_text().splitlines()
    return [entry.rpartition(",")[0] for entry in entries if "DA:" in entry and not entry.endswith(",0")]


def covering_rows(opvet):
    with (opvet.folder / "opvet-out/covering.csv").open() as file:
        return list(csv.DictReader(file))
