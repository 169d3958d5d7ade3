"""A plugin's `pre_compare` and `compare`."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from opvet.host import CaseError, frameworks, memory, signatures, values
from opvet.host.channel import Message
from opvet.host.failures import blamed_on
from opvet.host.subjects import subject

_LONGEST_REASON = 512
_SHOWN_INDICES = 20


class CompareContext(NamedTuple):
    api_name: str
    testcase_name: str
    input_tensors: tuple[Any, ...]
    input_scalars: tuple[Any, ...]
    attributes: dict[str, Any]
    csv_fields: dict[str, str]


def _copies(wires: list[Any]) -> Iterator[Any]:
    return (wire and memory.array(wire).copy() for wire in wires)


def _both_sides(request: Message) -> list[Any]:
    """All outputs, then all goldens. A tensor list is one item."""
    sides = []
    for arrays in (_copies(request["actual"]), _copies(request["expected"])):
        sides += [
            next(arrays) if count is None else list(itertools.islice(arrays, count))
            for count in request["groups"]
        ]
    return sides


def pre_compare(request: Message) -> Message:
    sides = _both_sides(request)
    count = len(request["actual"])
    with blamed_on("the plugin's pre_compare"):
        returned = subject(request["subject"]).hooks["pre_compare"](*sides)
        arrays = frameworks.flatten(sides if returned is None else returned)
        if len(arrays) != 2 * count:
            raise CaseError(f"the plugin's pre_compare returned {len(arrays)} arrays for its {2 * count}")
        wires = [None if array is None else frameworks.export(array) for array in arrays]
    return {"actual": wires[:count], "expected": wires[count:]}


def compare(request: Message) -> Message:
    hook = subject(request["subject"]).hooks["compare"]
    wanted = signatures.declared(hook)
    keywords = wanted.accepted(values.decode(request["keywords"]))
    if wanted.has("compare_context"):
        fields = {name: values.decode(value) for name, value in request["context"].items()}
        keywords["compare_context"] = CompareContext(
            input_tensors=tuple(_copies(request["tensors"])), **fields
        )
    with blamed_on("the plugin's compare"):
        verdicts = [_verdict(entry) for entry in _entries(hook(*_both_sides(request), **keywords))]
    if not verdicts:
        raise CaseError("the plugin's compare returned no verdict")
    return {"verdicts": verdicts}


def _entries(returned: Any) -> list[dict[str, Any]]:
    if isinstance(returned, list | tuple):
        return [entry for item in returned for entry in _entries(item)]
    if not isinstance(returned, dict) or not {"pass", "precision"} <= returned.keys():
        raise CaseError(
            f"the plugin's compare must return dicts with 'pass' and 'precision', not {returned!r:.200}"
        )
    if isinstance(returned["pass"], str):
        raise CaseError(f"the plugin's compare must give 'pass' as True or False, not {returned['pass']!r}")
    return [returned]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.integer | np.floating)


def _verdict(entry: dict[str, Any]) -> Message:
    precision = f"{entry['precision']}%" if _is_number(entry["precision"]) else str(entry["precision"])
    message = str(entry.get("error_info") or f"precision {precision}")[:_LONGEST_REASON]
    indices = entry.get("diff_indices")
    if indices is not None and len(indices):
        message += f"; at {np.asarray(indices[:_SHOWN_INDICES]).tolist()}"
    metrics = entry.get("metrics") or {}
    numbers = [
        [str(name), float(value)]
        for name, value in metrics.items()
        if _is_number(value) and math.isfinite(value)
    ]
    return {"pass": bool(entry["pass"]), "precision": precision, "message": message, "numbers": numbers}
