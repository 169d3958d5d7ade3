"""Whole runs on two cores: opvet against the same cases as a parametrised pytest file under `-n 2`.

Both sides draw the inputs, call the operator, and compare it with the same call in float64. Times are by the
clock, and include starting Python and importing PyTorch.
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

DTYPES = ("float32", "float16", "bfloat16")

# The tolerances are wide enough for every case to pass, since pytest is slow to report a failure.
PYTEST_FILE = """
import json, operator, pathlib
import pytest, torch

torch.set_num_threads(1)
CASES = json.loads(pathlib.Path(__file__).with_name("cases.json").read_text())

@pytest.mark.parametrize("api, shapes, dtype, attributes", CASES)
def test_case(api, shapes, dtype, attributes):
    function = operator.attrgetter(api.removeprefix("torch."))(torch)
    inputs = [torch.empty(shape, dtype=getattr(torch, dtype)).uniform_(-2, 2) for shape in shapes]
    actual = function(*inputs, **attributes)
    expected = function(*(x.double() for x in inputs), **attributes)
    torch.testing.assert_close(actual, expected.to(actual.dtype), rtol=2e-2, atol=2e-2)
"""


class Case(NamedTuple):
    api: str
    shapes: list[tuple[int, ...]]
    dtype: str
    attributes: dict[str, Any]


def element_wise(shape: tuple[int, int], dtype: str) -> list[Case]:
    return [
        Case("torch.add", [shape, shape], dtype, {}),
        Case("torch.mul", [shape, shape], dtype, {}),
        Case("torch.abs", [shape], dtype, {}),
        Case("torch.exp", [shape], dtype, {}),
        Case("torch.tanh", [shape], dtype, {}),
        Case("torch.nn.functional.relu", [shape], dtype, {}),
    ]


def reductions(shape: tuple[int, int], dtype: str) -> list[Case]:
    return [Case(f"torch.{name}", [shape], dtype, {"dim": 1}) for name in ("sum", "mean", "amax")]


def small_cases(count: int) -> list[Case]:
    draw = random.Random(0)
    cases = []
    for _ in range(count):
        shape, dtype = (draw.randint(1, 32), draw.randint(1, 64)), draw.choice(DTYPES)
        others = [
            Case("torch.softmax", [shape], dtype, {"dim": -1}),
            Case("torch.mm", [shape, (shape[1], draw.randint(1, 32))], dtype, {}),
        ]
        cases.append(draw.choice(element_wise(shape, dtype) + reductions(shape, dtype) + others))
    return cases


def seconds(command: list[Any], folder: Path) -> float:
    environment = {**os.environ, "OPVET_PYTHON": sys.executable}
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} did not pass every case:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return time.perf_counter() - start


def write_cases(cases: list[Case], folder: Path) -> None:
    (folder / "cases.json").write_text(json.dumps(cases))
    (folder / "test_cases.py").write_text(PYTEST_FILE)
    with (folder / "cases.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["testcase_name", "api_name", "tensor_view_shapes", "tensor_dtypes", "attributes"])
        for number, case in enumerate(cases):
            table.writerow([f"case{number}", case.api, tuple(case.shapes), (case.dtype,), case.attributes])


def race(what: str, cases: list[Case]) -> None:
    target = 3 if what.startswith("small") else 4
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_cases(cases, folder)
        ours = seconds([Path(os.environ["OPVET"]).resolve(), "run", "cases.csv", "-j", "2"], folder)
        peer = seconds([sys.executable, "-m", "pytest", "-q", "-n", "2", "-p", "no:cacheprovider"], folder)
    times = f"{ours:.2f} s, pytest {peer:.2f} s, {peer / ours:.1f} times sooner"
    print(f"{len(cases)} {what}: {times}, target {target}")


def suites() -> dict[str, list[Case]]:
    large = [(4096, 4096), (16384, 1024), (1024, 16384), (65536, 256), (256, 65536), (2048, 8192)]
    return {
        "small PyTorch cases": small_cases(5000),
        "element-wise cases of 16 Mi elements": [
            case for shape in large[:4] for dtype in DTYPES for case in element_wise(shape, dtype)
        ],
        "reductions of 16 Mi elements": [
            case for shape in large * 2 for dtype in DTYPES for case in reductions(shape, dtype)
        ],
    }


def main() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    # Neither side should be the one that reads PyTorch from the disk.
    subprocess.run([sys.executable, "-c", "import torch"], check=True)
    for what, cases in suites().items():
        race(what, cases)


if __name__ == "__main__":
    main()
