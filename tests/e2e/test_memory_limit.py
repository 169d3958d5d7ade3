"""`--memory-limit` holds for what no row can tell: results, references and leaks."""

import pytest
from runs import row

OPERATORS = """
import time
import numpy as np

kept = []

def double(x: np.ndarray, takes=0, leaks=0, repeats=1):
    blocks = []
    for number in range(takes + leaks):
        (blocks if number < takes else kept).append(np.ones(1 << 20, np.uint8))
        time.sleep(0.0002)
    with open("most", "a") as file:
        print(len(blocks) + len(kept), file=file)
    return np.broadcast_to(x * 2, (repeats, len(x)))

def reference(x: np.ndarray, repeats=1, **_):
    return np.broadcast_to(x + x, (repeats, len(x)))

def outer(a: np.ndarray, b: np.ndarray):
    if a.ndim != 2 or b.ndim != 2 or a.dtype != b.dtype:
        raise ValueError("two matrices of one dtype")
    return np.broadcast_to(a[:, :1] + 0 * b[:1, :1], (len(a), b.shape[1]))

def outer_reference(a: np.ndarray, b: np.ndarray):
    return outer(a, b)
"""


@pytest.fixture
def limited(opvet):
    opvet.write("ops.py", OPERATORS)

    def run(rows):
        named = [case | {"api_name": "ops.double", "golden_api": "ops.reference"} for case in rows]
        done = opvet("run", opvet.table("cases.csv", named), "--memory-limit", "64M", "-j", 1)
        return done, max(map(int, (opvet.folder / "most").read_text().split()))

    return run


def test_an_operator_or_a_result_that_is_too_large_costs_one_case(limited):
    run, most = limited([row("hog", takes=1500), row("vast", repeats=1 << 22), row("modest", takes=40)])
    assert {case: run.status(case) for case in run.not_passed()} == {"hog": "error", "vast": "error"}
    assert all("memory limit of 64 MiB" in said for said in run.not_passed().values()) and most == 40


def test_a_leak_stays_near_the_limit_and_fails_no_case(limited):
    run, most = limited([row(f"c{i}", leaks=100) for i in range(10)])
    assert (run.code, len(run.records)) == (0, 10) and most <= 400


def test_explore_leaves_out_cases_with_vast_results(opvet):
    opvet.write("ops.py", OPERATORS)
    case = row("square") | {
        "api_name": "ops.outer",
        "golden_api": "ops.outer_reference",
        "tensor_view_shapes": ((64, 3), (3, 64)),
    }
    run = opvet("explore", opvet.table("cases.csv", [case]), "--probe", "none", "--cases", 80)
    sizes = [record["metrics"][0]["shape"] for record in run.records.values()]
    assert (run.code, len(sizes)) == (0, 80) and 1 << 16 < max(m * n for m, n in sizes) <= 1 << 28
