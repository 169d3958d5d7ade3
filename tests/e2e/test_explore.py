"""Making, shrinking and folding cases."""

import ast
import csv
import math
import shlex
import signal
import sys
from pathlib import Path

import pytest
from runs import wait_until

sys.path.insert(0, str(Path(__file__).parent.parent / "zoo"))
import catalogue

KERNELS = """
import time
import numpy as np

def doubled(x):
    return x * 2

def tail_after(least, block):
    def kernel(x):
        y = np.array(x * 2)
        if y.ndim and y.shape[-1] > least:
            y[..., y.shape[-1] // block * block:] = 0
        return y
    return kernel

small_tail = tail_after(40, 8)
large_tail = tail_after(3000, 8)

def hangs(x):
    time.sleep(100 if x.size == 0 else 0)
    return x * 2

def quadratic(x):
    time.sleep(0.5 * (x.size / 4099) ** 2)
    return x * 2

def slow_once(x, seen=[]):
    if x.size == 1025 and not seen:
        seen.append(time.sleep(1.5))
    return x * 2

def float32_matrices(x):
    if x.dtype != np.float32 or x.ndim != 2:
        raise TypeError("only float32 matrices")
    return x * 2

def even_only(x):
    if x.ndim and x.shape[-1] % 2:
        raise ValueError("an odd length")
    return x * 2

def argmax(x):
    return np.argmax(x, axis=-1)

def argmax_in_16_bits(x):
    return argmax(x) % 65536

def softmax(x, block=None):
    powers = np.exp(x - x[..., :block].max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)

def softmax_by_first_block(x):
    float32_matrices(x)
    return softmax(x, 8192)

def slow_when_small(x):
    if x.size < 50:
        open("shrinking", "w").close()
        time.sleep(0.5)
    return x * (2 if x.size < 50 else 3)

def product(a, b):
    return a @ b

def square_product(a, b):
    c = np.array(a @ b)
    return c.T.reshape(c.shape) if c.ndim == 2 and c.shape[0] > c.shape[1] else c

def take(x, indices):
    return x[indices]

def halves(x, y):
    if x.shape[-1] != 2 * y.shape[-1]:
        raise ValueError("x is twice as long")
    return x[..., ::2] * y
"""


def seed_table(opvet, kernel, reference, shapes, **cells):
    opvet.write("kernels.py", KERNELS)
    row = {"testcase_name": "row", "api_name": f"kernels.{kernel}", "golden_api": f"kernels.{reference}"}
    row |= {"tensor_view_shapes": shapes, "tensor_dtypes": ("float32",) * len(shapes)}
    return opvet.table("cases.csv", [row | cells])


def explore(opvet, kernel, reference, shapes, *flags, **cells):
    return opvet("explore", seed_table(opvet, kernel, reference, shapes, **cells), "--cases", 60, *flags)


def failures(run):
    return [record for record in run.records.values() if record["status"] == "fail"]


def column(run, name, table="explored.csv"):
    with (run.out / table).open(encoding="utf-8-sig") as file:
        return [ast.literal_eval(row[name]) for row in csv.DictReader(file)]


@pytest.mark.parametrize(("kernel", "size"), [("small_tail", 41), ("large_tail", 3001)])
def test_a_tail_fault_shrinks_to_the_smallest_size_and_replays(opvet, kernel, size):
    run = explore(opvet, kernel, "doubled", ((16, 64),))
    (failure,) = failures(run)
    assert run.code == 1
    assert failure["shrunk"]["shapes"] == [[1, size]]
    assert size > 1000 or int(failure["details"]["duplicates"]) > 0
    assert column(run, "tensor_view_shapes", "shrunk.csv") == [((1, size),)]
    replayed = opvet(*shlex.split(failure["replay"])[1:], out="opvet-out/replay")
    assert replayed.kinds(failure["shrunk"]["case"]) == {"value"}


def test_a_correct_operator_gets_varied_cases_that_replay(opvet):
    run = explore(opvet, "product", "product", ((32, 32), (32, 32)), "--reference", "numpy.matmul")
    assert (run.code, len(run.records), run.not_passed()) == (0, 60, {})
    assert not (run.out / "shrunk.csv").exists()
    shapes = column(run, "tensor_view_shapes")
    assert {0, 1, 33, 1025} <= {a[-1] for a, _ in shapes}
    assert {len(a) for a, _ in shapes} > {2}
    assert ("float16", "float16") in column(run, "tensor_dtypes")
    again = opvet(
        "run", run.out / "explored.csv", "--reference", "numpy.matmul", "--out", "again", out="again"
    )
    assert (again.code, len(again.records)) == (0, 60)


@pytest.mark.parametrize("kernel", ["argmax_in_16_bits", "softmax_by_first_block"])
def test_a_fault_that_needs_a_long_axis_and_harsh_values(opvet, kernel):
    run = explore(opvet, kernel, kernel.partition("_")[0], ((4, 64),))
    assert [max(failure["shrunk"]["shapes"][0]) > 8192 for failure in failures(run)] == [True]


def test_the_largest_cases_get_no_further_axes(opvet):
    rows = [{"testcase_name": f"r{i}", "api_name": "numpy.negative"} for i in range(8)]
    cells = {"tensor_view_shapes": ((4, 5, 6),), "tensor_dtypes": ("float32",)}
    table = opvet.table("cases.csv", [row | cells for row in rows])
    run = opvet("explore", table, "--cases", 8 * 90, "--probe", "none")
    largest = max(math.prod(shape) for (shape,) in column(run, "tensor_view_shapes"))
    assert 2**21 < largest <= 2**22


def test_an_interrupt_keeps_the_failure_that_is_being_shrunk(opvet):
    running = opvet.start("explore", seed_table(opvet, "slow_when_small", "doubled", ((16, 64),)))
    wait_until((opvet.folder / "shrinking").exists)
    running.send_signal(signal.SIGINT)
    assert b"1 failed" in running.communicate()[0]
    assert opvet("run", "opvet-out/shrunk.csv", "--out", "again", out="again").kinds("row") == {"value"}


FICKLE = """
import pathlib, time, torch

def slow_when_small(x: torch.Tensor):
    if x.numel() == 1:
        pathlib.Path("shrinking").touch()
        time.sleep(60)
    return 3 * x

def marking(x: torch.Tensor):
    pathlib.Path("called").touch()
    return x + x

def doubled(x):
    assert not pathlib.Path("called").exists(), "it works only once"
    return 2 * x
"""


def fickle_table(opvet, function):
    opvet.write("fickle.py", FICKLE)
    row = {"api_name": function, "golden_api": "fickle.doubled", "tensor_view_shapes": ((64,),)}
    return opvet.table("cases.csv", [row | {"testcase_name": "row", "tensor_dtypes": "float32"}])


def test_an_interrupt_keeps_a_failure_of_a_backward_case(opvet):
    running = opvet.start("explore", fickle_table(opvet, "fickle.slow_when_small.backward"))
    wait_until((opvet.folder / "shrinking").exists)
    running.send_signal(signal.SIGINT)
    assert b"1 failed" in running.communicate()[0]


def test_a_row_that_stops_running_does_not_pass_alone(opvet):
    run = opvet("explore", fickle_table(opvet, "fickle.marking"), "--probe", "none")
    assert run.code != 0 and "the row itself no longer runs" in run.text, run.text


def test_the_seed_decides_the_cases(opvet):
    def table(seed):
        run = explore(
            opvet, "even_only", "doubled", ((4, 8),), "--seed", seed, "--cases", 12, "--probe", "none"
        )
        return (run.out / "explored.csv").read_text()

    assert table(1) == table(1) != table(2)


def test_a_square_row_gives_oblong_cases(opvet):
    run = explore(opvet, "square_product", "product", ((32, 32), (32, 32)))
    assert failures(run)[0]["shrunk"]["shapes"] == [[3, 1], [1, 2]]


def test_indices_and_proportional_sizes_follow(opvet):
    cells = {"tensor_dtypes": ("float32", "int64"), "input_data_ranges": (None, (0, 63))}
    run = explore(opvet, "take", "take", ((64,), (16,)), "--allow-unchecked", **cells)
    assert (3,) in [shapes[0] for shapes in column(run, "tensor_view_shapes")]
    run = explore(opvet, "halves", "halves", ((64,), (32,)), "--allow-unchecked")
    lengths = [(x[-1], y[-1]) for x, y in column(run, "tensor_view_shapes")]
    assert (66, 33) in lengths
    assert all(x == 2 * y for x, y in lengths)


def test_what_the_operator_does_not_offer_is_a_warning(opvet):
    run = explore(opvet, "float32_matrices", "doubled", ((16, 64),))
    assert run.code == 0
    assert "not explored" in run.said("row")
    assert "float16" in run.said("row")


def test_a_refused_size_fails_unless_the_reference_rejects_it_too(opvet):
    (failure,) = failures(explore(opvet, "even_only", "doubled", ((16, 64),)))
    assert failure["findings"][0]["kind"] == "status"
    assert "have the reference reject it" in failure["findings"][0]["message"]
    assert explore(opvet, "doubled", "even_only", ((16, 64),)).code == 0


def test_a_hang_ends_the_row(opvet):
    (failure,) = failures(explore(opvet, "hangs", "doubled", ((8,),), "--timeout", 1))
    assert (failure["findings"][0]["kind"], failure["shrunk"]["shapes"]) == ("timeout", [[0]])


@pytest.mark.parametrize(("kernel", "longest"), [("quadratic", 4099), ("slow_once", 65537)])
def test_an_axis_stops_growing_only_where_it_stays_slow(opvet, kernel, longest):
    vectors_only = (
        f"from kernels import {kernel} as timed\ndef kernel(x):\n    (_,) = x.shape\n    return timed(x)"
    )
    opvet.write("vectors.py", vectors_only)
    flags = ("--probe", "none", "--cases", 18)
    run = explore(opvet, kernel, "doubled", ((8,),), *flags, api_name="vectors.kernel")
    assert max(shapes[0][0] for shapes in column(run, "tensor_view_shapes")) == longest
    warned = any("sizes past 4099" in run.said(case) for case in run.records)
    assert warned == (kernel == "quadratic")


def test_a_time_budget_needs_no_count(opvet):
    explore(opvet, "doubled", "even_only", ((8,),), "--cases", 1)
    run = opvet("explore", "cases.csv", "--time", 2)
    assert (run.code, run.status("row")) == (0, "pass")


def test_a_bad_row_is_an_error_of_its_own(opvet):
    run = explore(opvet, "doubled", "even_only", ((7,),))
    assert (run.code, list(run.records), run.status("row")) == (1, ["row"], "error")


def test_it_needs_something_to_start_from(opvet):
    assert opvet("explore").code == 2
    assert "matches none" in opvet("explore", "--api", "cblas", "-k", "nothing").text


def test_a_description_is_enough(opvet):
    run = opvet("explore", "--api", "cblas", "-k", "cblas_daxpy", "--cases", 40)
    assert (run.code, len(run.records)) == (0, 40)
    assert opvet("run", run.out / "explored.csv", "--out", "again").code == 0
    with (run.out / "explored.csv").open(encoding="utf-8-sig") as file:
        assert {row["api"] for row in csv.DictReader(file)} == {"cblas"}


def test_a_long_size_is_not_spent_on_a_factor_of_zero(opvet):
    for seed in range(3):
        run = opvet("explore", "--api", "cblas", "-k", "cblas_saxpy", "--probe", "none", "--seed", seed)
        with (run.out / "explored.csv").open(encoding="utf-8-sig") as file:
            cases = [(int(row["n"]) > 1000, float(row["alpha"]) == 0) for row in csv.DictReader(file)]
        assert (False, True) in cases and (True, False) in cases and (True, True) not in cases


def test_the_zoo_covers_every_kind():
    faulty = [operator for operator in catalogue.OPERATORS if operator.fault]
    assert len(faulty) >= 64
    assert len({operator.fault for operator in faulty}) == 32
    assert len(catalogue.OPERATORS) - len(faulty) >= 32


def test_zoo_faults_that_need_another_case(opvet):
    smallest = {
        "c_dot_drops_tail": "n=33,",
        "c_softmax_fixed_buffer": "columns=8193,",
        "c_gemm_returns_if_empty": "k=0,",
        "c_gemm_reads_output_in_tail": "beta=0.0",
        "c_layer_norm_caches_length": "probe order",
        "torch_gelu_drops_tail": "float32 [1, 17]",
        "torch_row_sum_grid_limit": "float32 [65537, 1]",
        "torch_add_takes_rank_0_as_full": "float32 []",
    }
    twins = {"c_dot_plain", "c_softmax_online", "torch_gelu_plain", "torch_attention_plain"}
    chosen = [operator for operator in catalogue.OPERATORS if operator.name in {*smallest, *twins}]
    run = opvet("explore", *catalogue.write_files(opvet.folder, opvet.program.with_name("libzoo.so"), chosen))
    found = {}
    for record in failures(run):
        found.setdefault(record["op"].removeprefix("torch.ops.zoo."), []).append(
            record["shrunk"]["summary"] + ","
        )
    assert set(found) == set(smallest)
    tables = "".join(table.read_text() for table in run.out.glob("shrunk*.csv"))
    assert ",operators.yaml," in tables and str(opvet.folder) not in tables
    for name, words in smallest.items():
        assert any(words in summary for summary in found[name]), found[name]
