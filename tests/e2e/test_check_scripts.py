"""`check` and `run` on kernels as a first script has them."""

import os
import subprocess
import sys

import numpy as np
import pytest

from opvet import check

TRITON_SCRIPT = """\
import torch, triton, triton.language as tl

@triton.jit
def _twice(values):
    return values * 2

@triton.jit
def _kernel(x, y, count, spare):
    at = tl.arange(0, 64)
    values = tl.load(x + at, mask=at < count + spare)
    tl.store(y + at, tl.where(values > 0 and values < 99, _twice(values), 0.0), mask=at < count)

def kernel(x: torch.Tensor, spare: int = 0):
    y = torch.empty_like(x)
    _kernel[(1,)](x, y, x.numel(), spare)
    return y

def reference(x):
    return 2 * x.relu()

if __name__ == "__main__":
    import opvet
    settings = {"cases": 1, "probe": "none", "vary": "attributes"}
    opvet.check(lambda x: kernel(x), reference, torch.randn(40), **settings)
    opvet.check(lambda x: kernel(x, 1), reference, torch.randn(40), **settings)
"""


def test_triton_is_interpreted_where_it_has_no_device(opvet):
    script = opvet.write("script.py", TRITON_SCRIPT)
    opvet.environment |= {"CUDA_VISIBLE_DEVICES": "", "TMPDIR": str(opvet.folder)}
    opvet.environment.pop("TRITON_INTERPRET", None)
    environment = opvet.environment | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(
        [sys.executable, script], env=environment, capture_output=True, text=True, check=False
    )
    assert done.stderr.count("cases passed") == 1, done.stderr
    assert f"_kernel ({script}:10) reads" in done.stderr

    cells = {"api_name": "script.kernel", "golden_api": "script.reference", "tensor_dtypes": "float32"}
    run = opvet(
        "run", opvet.table("cases.csv", [{"testcase_name": "row", "tensor_view_shapes": ((40,),), **cells}])
    )
    assert run.status("row") == "error" and "set TRITON_INTERPRET=1" in run.said("row")


def test_an_exception_in_a_closure_has_its_own_file_and_line(tmp_path):
    def divides(x):
        return 1 // 0

    with pytest.raises(
        AssertionError, match=rf"test_check_scripts.py:{divides.__code__.co_firstlineno + 1}\)"
    ):
        check(divides, np.copy, np.ones(4, np.float32), cases=1, probe="none", out=tmp_path)


@pytest.mark.parametrize(("last", "is_told"), [(2, True), (-100, False)])
def test_a_pass_says_that_no_label_was_ignored(capsys, last, is_told):
    def picked(scores, labels):
        return np.where(labels < 0, 0, scores[np.arange(len(labels)), np.maximum(labels, 0)])

    scores, labels = np.ones((4, 7), np.float32), np.array([5, 0, 3, last])
    check(
        picked,
        lambda scores, labels: picked(scores, labels),
        scores,
        labels,
        cases=2,
        probe="none",
        vary="edges",
    )
    assert ("negative indices" in capsys.readouterr().err) == is_told


def test_a_pass_says_that_plain_integers_kept_to_the_example(capsys):
    def scaled(x, by):
        return x * by.astype(x.dtype)

    check(scaled, lambda x, by: x * by, np.ones(4), np.array([50, 20, 70, 30]), cases=2, probe="none")
    assert "integers outside the example's range, (20, 70)" in capsys.readouterr().err


def test_a_way_out_is_spelt_as_explore_takes_it(opvet):
    opvet.write(
        "flat.py", "import numpy\nkernel = lambda x: x * (2 if x.ndim == 2 else 3)\ntwice = lambda x: x * 2\n"
    )
    cells = {"api_name": "flat.kernel", "golden_api": "flat.twice", "tensor_dtypes": "float32"}
    table = opvet.table("cases.csv", [{"testcase_name": "row", "tensor_view_shapes": ((4, 8),), **cells}])
    flags = ("explore", table, "--cases", 20, "--probe", "none", "-j", 1)
    assert '--vary="-ranks" to explore' in opvet(*flags).text
    assert opvet(*flags, "--vary=-ranks").code == 0
