"""opvet.check on callables as users write them."""

import os
import re
import shlex
import subprocess
import sys

import numpy as np
import pytest

from opvet import check

X = np.random.default_rng(0).standard_normal((4, 64), np.float32)


def blocked_double(x):
    """Past one block of 16, a last block that is not full stays zero."""
    result = 2 * x
    if x.ndim > 0 and x.shape[-1] > 16:
        result[..., x.shape[-1] // 16 * 16 :] = 0
    return result


def test_a_right_closure_passes_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    factor = 3
    check(lambda x: x * factor, lambda x: x + x + x, X, cases=10)
    assert not list(tmp_path.iterdir())


def test_a_tail_fault_is_shrunk_and_can_be_replayed(opvet):
    with pytest.raises(AssertionError, match=r"smallest: .*\b17\b") as caught:
        check(blocked_double, lambda x: 2 * x, X, cases=5, probe="none", out=opvet.folder / "kept")
    assert "unknown column" not in opvet("check", "kept/cases.csv", "--out", "checked").text
    command = shlex.split(re.search("replay: (.*)", str(caught.value))[1])
    again = opvet(*command[1:])
    assert again.code == 1 and "got 0" in again.text


def test_the_example_s_own_values_are_tried(tmp_path):
    example = X.copy()
    example[1, 2] = 12345
    with pytest.raises(AssertionError, match="expected 12345"):
        check(lambda x: np.where(x == 12345, 0, x), np.copy, example, cases=2, probe="none", out=tmp_path)


def test_a_crash_fails_the_check_and_spares_the_caller(tmp_path):
    with pytest.raises(AssertionError, match="SIGABRT"):
        check(lambda x: os.abort(), np.copy, X, cases=1, out=tmp_path)


def test_ranges_and_contract_narrow_what_is_asked(tmp_path):
    def clipped(x):
        return np.clip(x, -8, 8)

    with pytest.raises(AssertionError):
        check(clipped, np.copy, X, cases=1, probe="special:large", out=tmp_path)
    check(clipped, np.copy, X, cases=2, probe="special:large", ranges=[(-8, 8)])
    with pytest.raises(AssertionError, match="finite_only"):
        check(np.nan_to_num, np.copy, X, cases=1, probe="special:nan", out=tmp_path)
    check(np.nan_to_num, np.copy, X, cases=1, probe="special:nan", contract="finite_only")


def test_lists_attributes_and_other_arguments_reach_both(tmp_path):
    def joined(parts, axis, options):
        return np.concatenate(parts, axis) * options["scale"]

    def backward(parts, axis, options):
        return joined(parts[::-1], axis, options)

    check(lambda *arguments: joined(*arguments), joined, [X, X], 1, {"scale": 2}, cases=3, probe="none")
    with pytest.raises(AssertionError):
        check(backward, joined, [X, X], 1, {"scale": 2}, cases=1, probe="none", out=tmp_path)


@pytest.mark.parametrize("reference", [blocked_double, lambda x: None])
def test_no_usable_reference_is_never_a_pass(reference, tmp_path):
    with pytest.raises(ValueError, match="could not be checked"):
        check(blocked_double, reference, X, cases=1, probe="none", out=tmp_path)


def test_pytorch_in_bfloat16(tmp_path):
    # Not at the top, since every check's workers import this module.
    import torch

    def truncating_silu(x):
        wide = torch.nn.functional.silu(x.float())
        return (wide.view(torch.int32) & -65536).view(torch.float32).to(x.dtype)

    with pytest.raises(AssertionError, match="truncated toward zero"):
        example = torch.from_numpy(X).bfloat16()
        check(truncating_silu, torch.nn.functional.silu, example, cases=3, probe="none", out=tmp_path)


def test_a_script_checks_its_own_functions(opvet):
    script = """\
import numpy as np
import opvet

def square(x):
    return x * x

opvet.check(square, np.square, np.arange(8, dtype=np.float32), cases=2, probe="none")
print("checked")
"""
    environment = {**opvet.environment, "PYTHONPATH": str(opvet.root / "python")}
    command = [sys.executable, opvet.write("script.py", script)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.stdout == "checked\n", done.stderr
