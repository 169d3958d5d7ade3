"""Kernel and geir rows on an NPU, with the stand-in for CANN in tests/aclnn."""

import pytest
from runs import read_csv

GOLDEN = """
import numpy as np
__golden__ = {"kernel": {"scale_shift": "scale_shift", "add_n": "add_n", "positives": "positives",
                         "assign_add": "assign_add"}}

def scale_shift(x, shift, count, scale=1.0, negate=False, steps=(), blocks=(), **_):
    added = count.item() + sum(steps) + sum(map(sum, blocks))
    return x * (-scale if negate else scale) + (0 if shift is None else shift) + added

def add_n(x, **_):
    return sum(x)

def positives(x, **_):
    return x[x > 0]

def assign_add(ref, value, **_):
    return ref + value
"""
SHAPE = (5, 7)


def row(name, op, inputs, output=SHAPE, dtypes="float32", **attributes):
    return {
        "testcase_name": name,
        "op_name": op,
        "input_shapes": inputs,
        "input_dtypes": dtypes,
        "output_shapes": (output,),
        "output_dtypes": "float32",
        "attributes": attributes,
    }


def scaled(name, shift=SHAPE, **attributes):
    return row(name, "scale_shift", (SHAPE, shift), count=3, **attributes)


@pytest.fixture
def card(opvet):
    home = opvet.program.parent / "tests/aclnn/cann"
    opvet.environment |= {
        "ASCEND_HOME_PATH": str(home),
        "ASCEND_OPP_PATH": str(home / "opp"),
        "ASCEND_CUSTOM_OPP_PATH": "",
    }
    opvet.write("op/tests/assets/golden.py", GOLDEN)
    return lambda rows, *command: opvet(*command, opvet.table("op/tests/st/cases.csv", rows), "-j", 1)


CORRECT = [
    scaled("attributes", scale=2, negate=True, steps=(1, 2), blocks=[[1], [2, 3]]),
    scaled("absent", shift=None),
    row("list", "add_n", ((SHAPE,) * 3,), N=3),
    row("sized_by_data", "positives", (SHAPE,), (35,)),
    row("in_place", "assign_add", (SHAPE, SHAPE)),
]


def test_correct_operators_pass_and_are_named(card):
    run = card(CORRECT, "run", "--device", "npu", "--probe", "repeat,layout")
    assert (run.code, run.not_passed(), len(run.records)) == (0, {}, len(CORRECT))
    assert run.records["list"]["details"]["installed_operator"].startswith("AddN in ")
    assert 0 < run.records["sized_by_data"]["metrics"][0]["shape"][0] < 35


def test_planted_faults_fail_for_their_reasons(card):
    faults = {"overruns": {"out_of_bounds"}, "drops_tail": {"unwritten"}, "refuses": {"status"}}
    run = card([scaled(fault, fault=fault) for fault in faults], "run", "--device", "npu")
    assert {fault: run.kinds(fault) for fault in faults} == faults
    assert "tiling failed" in run.said("refuses")


def test_rows_that_cannot_run_there_say_why(card):
    rows = {
        "did you mean 'scale'": scaled("misspelt", scael=2),
        "attribute 'negate'": scaled("mistyped", negate="a"),
        "no installed package has the operator missing": row("missing", "missing", (SHAPE,)),
        "runs only on the simulator": scaled("host") | {"host_only": True},
    }
    run = card(list(rows.values()), "run", "--device", "npu")
    assert [words for words, case in rows.items() if words not in run.said(case["testcase_name"])] == []
    assert [record["status"] for record in run.records.values()] == ["error"] * 3 + ["skip"]


@pytest.mark.parametrize(
    ("command", "mode"),
    [
        (["kernel"], "jit_disable_00"),
        (["kernel", "-d=false", "-c"], "jit_enable_00"),
        (["kernel", "--dl", 2], "jit_disable_12"),
        (["geir"], "jit_enable_00"),
    ],
)
def test_ttks_commands_choose_the_build_and_time_it(opvet, card, command, mode):
    rows = [scaled("asked", fault=mode), scaled("other", fault="jit_other")]
    card(rows, *command, "--backend", "npu", "-o", "result.csv", "-i")
    asked, other = read_csv(opvet.folder / "result.csv")
    assert (asked["precision_status"], other["precision_status"]) == ("PASS", "FAIL")
    assert float(asked["cst_perf_us"] or asked["dyn_perf_us"]) > 0
