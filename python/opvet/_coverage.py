"""What a passing `check` tried and left out, from its journal."""

import ast
import csv
import re
from collections.abc import Iterable
from pathlib import Path

from opvet._program import Record

_PROBES = ("layout", "special", "repeat", "order")
_GAP = re.compile(r"not explored, since|were not explored|^probe \S+ not run: ")
_LONGEST_GAP = 200


def _first_of_each(warnings: Iterable[str]) -> list[str]:
    """One probe step warns alike in many cases."""
    by_subject: dict[str, str] = {}
    for warning in warnings:
        by_subject.setdefault(re.sub(r"\d+", "", warning.partition(": ")[0]), warning)
    return list(by_subject.values())


def warnings_of(records: list[Record]) -> list[str]:
    """The example's own, and those of the probes and of Triton's interpreter on any case."""
    own = [warning for record in records if record["case"] == "example" for warning in record["warnings"]]
    warnings = [*own, *(warning for record in records for warning in record["warnings"])]
    of_any_case = _first_of_each(w for w in warnings if w.startswith(("probe ", "32-bit offsets ")))
    return [warning for warning in dict.fromkeys([*own, *of_any_case]) if not _GAP.search(warning)]


def _shapes(cell: object) -> list[tuple[int, ...]]:
    if not isinstance(cell, tuple):
        return []
    return [cell] if all(type(dim) is int for dim in cell) else [s for item in cell for s in _shapes(item)]


def _span(word: str, values: Iterable[int]) -> str:
    low, *others = sorted(set(values)) or [0]
    return f"{word}s {low:,} to {others[-1]:,}" if others else f"{word} {low:,}"


def summary(
    records: list[Record], folder: Path, tried: list[str], left_out: list[str], defaulted: list[str]
) -> str:
    """`tried` and `left_out` hold what only the caller knows. The example left out `defaulted`."""
    table = max(folder.glob("explored*.csv"), key=lambda file: file.stat().st_mtime_ns)
    with table.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    shapes = [_shapes(ast.literal_eval(row["tensor_view_shapes"])) for row in rows]
    probes = {step.partition(":")[0] for row in rows for step in (row.get("probe") or "").split()}
    varied = {name.removeprefix("@") for row in rows for name, _ in _attributes(row) ^ _attributes(rows[0])}
    tried = [
        ", ".join(dict.fromkeys(record["dtype"] for record in records)),
        _span("rank", (max(map(len, row), default=0) for row in shapes)),
        _span("size", (dim for row in shapes for shape in row for dim in shape)),
        *([f"other values of {', '.join(sorted(varied))}"] if varied else []),
        *([f"the probes {', '.join(sorted(probes))}"] if probes else []),
        *tried,
    ]
    if untried := [name for name in defaulted if name not in varied]:
        left_out = [*left_out, f"other values than the default of {', '.join(untried)}"]
    structures = {row.get("input_structures") or "" for row in rows}
    has_indices = any("indices" in cell or "distinct" in cell for cell in structures)
    if has_indices and not any("sentinel" in cell for cell in structures):
        left_out = [*left_out, "negative indices, such as an ignored label's -100, which an example may hold"]
    if bounded := [str(span[:2]) for span in _integer_ranges(rows[0])]:
        extras = sorted({extra for row in rows for span in _integer_ranges(row) for extra in span[2:]})
        but = f", but for {' and '.join(map(str, extras))}" if extras else ""
        left_out = [*left_out, f"integers outside the example's range, {' and '.join(bounded)}{but}"]
    unprobed = [probe for probe in _PROBES if probe not in probes]
    left_out = [*([f"the probes {', '.join(unprobed)}"] if unprobed else []), *left_out]
    gaps = _first_of_each(w for record in records for w in record["warnings"] if _GAP.search(w))
    lines = [f"opvet.check: {len(records)} cases passed", f"  tried: {'; '.join(tried)}"]
    lines += [f"  not tried: {'; '.join(left_out)}"] if left_out else []
    return "\n".join(lines + [f"  {gap[:_LONGEST_GAP]}{'...' * (len(gap) > _LONGEST_GAP)}" for gap in gaps])


def _integer_ranges(row: dict[str, str]) -> list[tuple[int, ...]]:
    """Of the integer inputs in which no structure was found: the ends, and then any extra values."""
    ranges = ast.parse(row.get("input_data_ranges") or "()", mode="eval").body
    cells = zip(ast.literal_eval(row["tensor_dtypes"]), getattr(ranges, "elts", ()), strict=False)
    return [ast.literal_eval(span) for dtype, span in cells if "int" in dtype and isinstance(span, ast.Tuple)]


def _attributes(row: dict[str, str]) -> set[tuple[str, str]]:
    """As text, since `inf` is no literal."""
    cell = ast.parse(row.get("attributes") or "{}", mode="eval").body
    assert isinstance(cell, ast.Dict)
    pairs = zip(cell.keys, cell.values, strict=True)
    return {(ast.literal_eval(key), ast.unparse(value)) for key, value in pairs if key}
