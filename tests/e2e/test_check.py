"""opvet.check on callables as users write them."""

import contextlib
import os
import re
import select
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


def test_a_failure_on_drawn_values_alone_says_how_to_build_them(tmp_path):
    def squared_norm(x):
        return (x * x).sum(-1)

    unit_rows = X / np.linalg.norm(X, axis=-1, keepdims=True)
    for norm, is_advised in ((1, True), (2, False)):
        with pytest.raises(AssertionError) as caught:
            check(lambda x, n=norm: 0 * x[:, 0] + n, squared_norm, unit_rows, cases=1, out=tmp_path)
        assert ("`inputs=`" in str(caught.value)) == is_advised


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


def add_into(total, x):
    total += x
    return total


def add_and_halve(total, x):
    total += x
    return total / 2


def test_an_argument_that_the_reference_changes_is_an_output(tmp_path):
    def loses_a_strided_total(total, x):
        return add_into(np.ascontiguousarray(total), x)

    def adds_twice(total, x):
        result = add_and_halve(total, x)
        total += x
        return result

    check(lambda total, x: np.add(total, x, out=total), add_into, X, X, cases=4, probe="layout order")
    check(lambda total, x: np.add(total, x, out=total) * 0.5, add_and_halve, X, X, cases=2, probe="none")
    with pytest.raises(AssertionError, match="layout:transposed"):
        check(loses_a_strided_total, add_into, X, X, cases=1, probe="layout:transposed", out=tmp_path)
    with pytest.raises(AssertionError, match="total after the call"):
        check(adds_twice, add_and_halve, X, X, cases=1, probe="none", out=tmp_path)
    with pytest.raises(AssertionError, match="leaves its result in `total`"):
        check(lambda total, x: total + x, add_into, X, X, cases=1, probe="none", out=tmp_path)


def test_a_change_on_one_side_only(tmp_path):
    with pytest.warns(UserWarning, match="the reference changes `total` and the call does not"):
        check(lambda total, x: (total + x) * 0.5, add_and_halve, X, X, cases=1, probe="none")
    with pytest.raises(AssertionError, match="`updates=total`"):
        check(add_into, lambda total, x: total + x, X, X, cases=1, probe="none", out=tmp_path)

    def add_(total, x):
        total += x

    check(add_, lambda total, x: total + x, X, X, cases=2, probe="none")


def test_an_in_place_flag_lets_only_a_result_take_an_input_s_memory(tmp_path):
    def reference(x):
        return x + x

    def doubles(x, in_place=True):
        return np.multiply(x, 2, out=x)

    def triples(x, in_place=True):
        return np.multiply(x, 3, out=x)

    def spoils(x, in_place=True):
        return doubles(x).copy()

    options = {"cases": 2, "probe": "layout repeat order", "vary": "sizes", "out": tmp_path}
    check(doubles, reference, X, **options)
    for kernel, words in ((triples, "are wrong"), (spoils, "updates=x"), (lambda x: doubles(x), "updates=x")):
        with pytest.raises(AssertionError, match=words):
            check(kernel, reference, X, **options)


def test_out_and_keyword_tensors(tmp_path):
    def scale(x, *, weight, seed, out):
        np.multiply(x, weight * seed, out=out)

    def skips_a_row(x, *, weight, seed, out):
        scale(x[1:], weight=weight, seed=seed, out=out[1:])

    def reference(x, weight, seed):
        return x * (weight * seed)

    example = {"weight": X[0], "kwargs": {"seed": 2.0}, "cases": 2, "probe": "layout:stepped"}
    check(scale, reference, X, out=np.zeros_like(X), **example)
    with pytest.raises(AssertionError, match="unwritten"), pytest.MonkeyPatch.context() as patch:
        patch.setattr("tempfile.tempdir", str(tmp_path))
        check(skips_a_row, reference, X, out=np.zeros_like(X), **example)
    with pytest.raises(TypeError, match="'case' is neither"):
        check(scale, reference, X, case=2)


def test_a_pass_says_what_it_tried_and_raises_the_probes_warnings(capsys):
    def relu(x, mode):
        return np.where(x < 0, 0, x)

    with pytest.warns(UserWarning, match="special:zeros.*any_zero_sign") as warned:
        check(lambda x, mode: np.where(x <= 0, 0, x), relu, X, "fast", cases=6, probe="special:zeros")
    assert len(warned) == 1
    said = capsys.readouterr().err
    assert re.search(r"\d+ cases passed\n  tried: .*float32.*; the probes special\n", said), said
    assert "not tried: the probes layout, repeat, order; other values of mode" in said


def test_requires_grad_checks_the_backward_pass_of_those_inputs(tmp_path, capsys):
    import torch

    class Product(torch.autograd.Function):
        """It has no gradient for `weight`, and writes its result into `x`."""

        @staticmethod
        def forward(ctx, x, weight):
            ctx.save_for_backward(weight)
            ctx.mark_dirty(x)
            return x.mul_(weight)

        @staticmethod
        def backward(ctx, dy):
            return dy * ctx.saved_tensors[0], None

    x, weight = torch.from_numpy(X).requires_grad_(), torch.from_numpy(X[0])
    check(Product.apply, lambda x, weight: x.mul_(weight), x, weight, cases=4, probe="layout order")
    assert "the gradients of x\n" in capsys.readouterr().err
    with pytest.raises(AssertionError, match="gradient of weight"):
        example = x, weight.requires_grad_()
        check(Product.apply, lambda x, weight: x.mul_(weight), *example, cases=1, probe="none", out=tmp_path)


SUITE = """
import os, pathlib, numpy as np, opvet

def twice(x):
    pathlib.Path("server").write_text(str(os.getppid()))
    return x + x + int(os.environ.get("SLIP", 0))

def server_of_a_check():
    opvet.check(twice, lambda x: 2 * x, np.ones(4, np.float32), cases=1, probe="none")
    return pathlib.Path("server").read_text()

if __name__ == "__main__":
    first = server_of_a_check()
    assert server_of_a_check() == first
    os.environ["SLIP"] = "1"
    try:
        server_of_a_check()
    except AssertionError:
        print(first)
"""


def test_checks_share_their_imports_until_the_environment_changes_or_the_process_ends(opvet):
    script = opvet.write("suite.py", SUITE)
    environment = {**opvet.environment, "PYTHONPATH": str(opvet.root / "python")}
    server = int(subprocess.check_output([sys.executable, script], cwd=opvet.folder, env=environment))
    with contextlib.suppress(ProcessLookupError):
        assert select.select([os.pidfd_open(server)], [], [], 30)[0]


def test_a_reference_s_own_float32_does_not_undo_its_promotion(tmp_path):
    import torch

    def cancelling(x):
        return ((x.float() + 1000).to(torch.float32) + torch.zeros(1, dtype=torch.float32) - 1000).to(x.dtype)

    def needs_float32(x):
        return (x.float().view(torch.int32) & 0x7FFFFFFF).view(torch.float32) @ torch.full((64, 1), 1.0)

    example, few = torch.from_numpy(X), {"cases": 1, "probe": "none", "out": tmp_path}
    check(lambda x: x.clone(), cancelling, example, **few)
    with pytest.raises(AssertionError):
        check(lambda x: x + 1000 - 1000, cancelling, example, **few)
    check(lambda x: x.abs().sum(-1, keepdim=True), needs_float32, example, **few)


def test_a_framework_s_operator_brings_its_facts_beside_attributes(tmp_path):
    import torch

    def last_of_equals(x, k):
        order = x.sort(stable=True).indices.flip(-1)[..., :k]
        return x.gather(-1, order), order

    example, few = torch.from_numpy(X).round(), {"cases": 1, "probe": "none", "out": tmp_path}
    check(last_of_equals, torch.topk, example, 5, **few)
    with pytest.raises(AssertionError, match="any_tie_order"):
        check(last_of_equals, lambda x, k: torch.topk(x, k), example, 5, **few)


def test_a_dim_of_one_that_is_broadcast_does_not_grow_alone(tmp_path):
    def scaled(x, table):
        result = np.empty_like(x)
        for row in range(len(x)):
            result[row] = x[row] * table[row % len(table)]
        return result

    check(
        scaled, lambda x, table: x * table, X[:2], X[:1], cases=40, probe="none", vary="sizes", out=tmp_path
    )
