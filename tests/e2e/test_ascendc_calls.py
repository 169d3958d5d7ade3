"""The library's calls and the small basic ones, against NumPy."""

import runpy
from pathlib import Path

import pytest

OPERATOR = Path(__file__).parent / "operators" / "calls"


@pytest.mark.parametrize("chip", ["Ascend910B", "Ascend950"])
def test_each_call_gives_what_numpy_does(opvet, chip):
    is_950 = chip == "Ascend950"
    cases = runpy.run_path(OPERATOR / "tests" / "assets" / "golden.py")["cases"]
    rows = [
        {
            "testcase_name": name,
            "op_name": "calls",
            "input_shapes": ((256,),),
            "input_dtypes": ("float32",),
            "precision_tolerances": ((2e-6, 0),),
            "absolute_precision": 1e-6,
            "output_shapes": (result.shape,),
            "output_dtypes": ("float32",),
            "attributes": {"call": name, "is_950": is_950},
        }
        for name, result in cases(is_950).items()
    ]
    run = opvet(
        "run",
        opvet.table("cases.csv", rows),
        "--op",
        OPERATOR,
        "--soc",
        chip,
        "--probe",
        "none",
        "--standard",
        "isclose",
    )
    assert {case: (run.status(case), run.said(case)) for case in run.records} == {
        row["testcase_name"]: ("pass", "") for row in rows
    }, run.text
