"""Gradients, modules, and what outlives a call or lies outside its arguments."""

from pathlib import Path

import pytest


def row(name, reference, probe="", shapes=((6, 16),), dtype="float32", **cells):
    return {
        "api_name": name if name.startswith("torch.") else f"trained.{name}",
        "golden_api": f"trained.{reference}",
        "tensor_view_shapes": shapes,
        "tensor_dtypes": dtype,
        "probe": probe,
        "op_dir": Path(__file__).parent / "operators",
        **cells,
    }


PAIR = ((6, 16), (6, 16))
RIGHT = {
    "gradient": row("right_square.backward", "square", "all"),
    "declared_overwrite": row("overwrites_gradient.backward", "square", contract="updates=grad_output"),
    "dense_gradient": row("gradient_as_if_dense.backward", "square"),
    "saturated_gradient": row("saturating_sigmoid.backward", "sigmoid", "special:last special:constant"),
    "gradient_at_nan": row("sigmoid_without_nan.backward", "sigmoid", "special:nan"),
    "own_output": row("stores_inside", "double", "all"),
    "resized_output": row("grows_its_output", "double", "layout:own_memory"),
    "view": row("returns_a_view", "transposed", "order:reuse"),
    "versioned_cache": row("caches_by_version", "double", "order:reuse"),
    "one_large_factor": row("product_overflows", "scaled_product", "special:positive", PAIR, "float16"),
    "huge_weights": row("weighted_unit", "careful_unit", "special:huge_all", PAIR),
    "norm": row("norm.backward", "stock_norm", "layout order repeat"),
    "norm_in_another_dtype": row("norm", "stock_norm", dtype="bfloat16"),
    "packs_for_inference": row("packed_norm_for_inference", "stock_norm", "order:reuse"),
    "wider_module": row("wide_mlp", "half_mlp", dtype="float16"),
    "module_inside_a_function": row("wide_mlp", "uses_half_mlp", dtype="float16"),
    "rearranged_weights": row("rearranged", "linear", "order"),
    "constant_buffer": row("same_table", "table", "order"),
    "running_statistics": row("same_batch_norm.backward", "batch_norm", "repeat order"),
}
# The row, the first finding's kind, and words of it.
WRONG = {
    "half_gradient": (row("half_gradient.backward", "square"), "value", "output 1 (gradient of x)"),
    "transposed_gradient": (
        row("gradient_as_if_dense.backward", "square", "layout:transposed"),
        "value",
        "(grad_output) with strides [1, 6]",
    ),
    "expanded_gradient": (
        row("wrong_after_sum.backward", "square", "layout:broadcast"),
        "value",
        "(grad_output) with strides [0, 0]",
    ),
    "clamped_gradient": (
        row("clamped_sigmoid.backward", "sigmoid", "special:last"),
        "value",
        "gradient of x",
    ),
    "gradient_beside_nan": (
        row("sigmoid_spreading_nan.backward", "sigmoid", "special:nan"),
        "nonfinite",
        "gradient of x",
    ),
    "overwrite": (row("overwrites_gradient.backward", "square"), "input_changed", "`updates=grad_output`"),
    "past_own_output": (
        row("stores_one_past", "double", "layout:own_memory"),
        "out_of_bounds",
        "float32 [6, 16] tensor that it made with empty_like: 1 element written past its end",
    ),
    "past_own_gradient": (
        row("stores_one_past_in_backward.backward", "square", "layout:own_memory"),
        "out_of_bounds",
        "empty_like",
    ),
    "past_output_of_operator": (
        row("torch.ops.trained.stores_one_past", "double", "layout:own_memory"),
        "out_of_bounds",
        "empty_like",
    ),
    "buffer": (row("returns_its_buffer", "double", "order:reuse"), "nondeterministic", "still held"),
    "stale_cache": (
        row("caches_by_object", "double", "order:reuse"),
        "nondeterministic",
        "right on new tensors",
    ),
    "two_large_factors": (
        row("product_overflows", "scaled_product", "special:huge_all", PAIR, "float16"),
        "nonfinite",
        "products overflow",
    ),
    "wide_product": (
        row("root_of_product", "product_of_roots", "special:huge_all", PAIR),
        "nonfinite",
        "products overflow",
    ),
    "partial_sums": (
        row("sums_halves_in_own_dtype", "row_sum", "special:large_sign_runs", ((2, 512),), "float16"),
        "nonfinite",
        "that cancel",
    ),
    "ignored_weight": (row("unweighted_norm", "stock_norm"), "value", "output 0"),
    "no_weight_gradient": (row("frozen_norm.backward", "stock_norm"), "value", "(gradient of weight)"),
    "packs_in_training": (row("packed_norm", "stock_norm", "order:reuse"), "value", "module's parameters"),
    "wider_module_off": (row("wide_mlp_off", "half_mlp", dtype="float16"), "value", "output 0"),
    "other_constants": (row("other_table", "table"), "value", "output 0"),
    "other_statistics": (row("other_momentum", "batch_norm"), "value", "(running_mean after the call)"),
}


@pytest.fixture(scope="module")
def run(module_opvet):
    rows = RIGHT | {name: cells for name, (cells, _, _) in WRONG.items()}
    table = module_opvet.table(
        "cases.csv", [{"testcase_name": name, **cells} for name, cells in rows.items()]
    )
    return module_opvet("run", table)


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_operator_passes(run, name):
    assert (run.status(name), run.records[name]["values"]) == ("pass", "checked"), run.said(name)
    assert "not run" not in run.said(name)


@pytest.mark.parametrize("name", WRONG)
def test_a_planted_fault_fails_for_its_reason(run, name):
    _, kind, words = WRONG[name]
    assert run.status(name) == "fail", run.said(name)
    first = run.records[name]["findings"][0]
    assert first["kind"] == kind and words in first["message"], run.said(name)


def test_a_module_s_parameters_get_gradients_and_its_buffers_are_outputs(run):
    # The result; the gradients of x, weight and bias; the mean, the variance and the count.
    assert len(run.records["running_statistics"]["metrics"]) == 7


TRITON_KERNEL = """\
import torch, triton, triton.language as tl
from triton.language.extra.libdevice import rsqrt

@triton.jit
def _kernel(x, y, eps, count, stored):
    at = tl.arange(0, 128)
    values = tl.load(x + at, mask=at < count)
    tl.store(y + at, rsqrt(values * values + eps.to(tl.float32)), mask=at < stored)

def inverse(x: torch.Tensor, extra: int):
    y = torch.empty_like(x)
    _kernel[(1,)](x, y, 0.25, x.numel(), x.numel() + extra)
    return y

def reference(x: torch.Tensor, extra: int):
    return torch.rsqrt(x * x + 0.25)
"""


def test_a_triton_kernel_s_own_output_is_guarded_without_a_probe(opvet):
    opvet.write("kernel.py", TRITON_KERNEL)
    cells = {
        "api_name": "kernel.inverse",
        "golden_api": "kernel.reference",
        "tensor_view_shapes": ((67,),),
        "tensor_dtypes": "float32",
    }
    rows = [{"testcase_name": f"extra_{n}", "attributes": {"extra": n}, **cells} for n in (0, 1)]
    run = opvet("run", opvet.table("cases.csv", rows), "-j", "1", env={"TRITON_INTERPRET": "1"})
    assert run.status("extra_0") == "pass", run.said("extra_0")
    assert run.kinds("extra_1") == {"out_of_bounds"}


UNIT_VECTORS = """\
import torch

class Unit(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, slip):
        inverse = torch.rsqrt(x.float().square().sum(-1, keepdim=True) + 1e-6)
        y = (x * inverse).to(x.dtype)
        ctx.save_for_backward(y, inverse)
        ctx.slip = slip
        return y

    @staticmethod
    def backward(ctx, dy):
        y, inverse = (saved.float() for saved in ctx.saved_tensors)
        along = (1 + ctx.slip) * (dy * y).sum(-1, keepdim=True)
        return (dy * inverse - along * y * inverse).to(dy.dtype), None

def unit(x: torch.Tensor, slip: float):
    return Unit.apply(x, slip)

def reference(x, slip):
    return x * torch.rsqrt(x.square().sum(-1, keepdim=True) + 1e-6)

def weighted(x: torch.Tensor, weight: torch.Tensor):
    return weight * (x / torch.sqrt(x.square().sum(-1, keepdim=True) + torch.finfo(x.dtype).tiny))

def weighted_reference(x, weight):
    return weight * x / x.norm(dim=-1, keepdim=True)
"""


def test_a_gradient_that_cancels_wholly_may_keep_its_roundings(opvet):
    opvet.write("vectors.py", UNIT_VECTORS)
    slips = {"float32": 1e-5, "float16": 0.03}
    cells = {
        "api_name": "vectors.unit.backward",
        "golden_api": "vectors.reference",
        "tensor_view_shapes": ((300, 1),),
        "input_data_ranges": ((0.5, 4),),
    }
    rows = [
        {"testcase_name": f"{dtype}_{name}", "tensor_dtypes": dtype, "attributes": {"slip": slip}, **cells}
        for dtype in slips
        for name, slip in (("right", 0.0), ("wrong", slips[dtype]))
    ]
    rows += [
        row | {"testcase_name": f"one_{row['testcase_name']}", "tensor_view_shapes": ((1,),)}
        for row in rows[::2]
    ]
    run = opvet("run", opvet.table("cases.csv", rows), "-j", 1)
    assert [run.status(row["testcase_name"]) for row in rows] == ["pass", "fail"] * 2 + ["pass"] * 2, run.text


def test_a_norm_of_tiny_values_is_excused_beside_tiny_weights(opvet):
    opvet.write("vectors.py", UNIT_VECTORS)
    row = {
        "testcase_name": "weighted",
        "api_name": "vectors.weighted",
        "golden_api": "vectors.weighted_reference",
        "tensor_view_shapes": ((8, 32), (32,)),
        "tensor_dtypes": "float32",
    }
    run = opvet("run", opvet.table("cases.csv", [row]), "--probe", "special:tiny")
    assert run.status("weighted") == "pass", run.text


ONE_KEY = """\
import torch

class Attend(torch.autograd.Function):
    @staticmethod
    def forward(ctx, q, k, v, slip):
        ctx.save_for_backward(q, k, v)
        ctx.slip = slip
        return v.clone()

    @staticmethod
    def backward(ctx, do):
        q, k, v = ctx.saved_tensors
        ds = ((do * v).sum(-1, keepdim=True) - (do * v).flip(-1).cumsum(-1)[..., -1:]) / 4
        return (ds + ctx.slip) * k, ds * q, do.clone(), None

def attend(q: torch.Tensor, k, v, slip: float):
    return Attend.apply(q, k, v, slip), None

def reference(q, k, v, slip):
    return (q @ k.mT / 4).softmax(-1) @ v, None

def product(a: torch.Tensor, b):
    return a @ b, None

def product_reference(a, b):
    return (a[..., None] * b).sum(1), None
"""


def test_a_gradient_that_is_zero_in_theory_may_keep_its_roundings(opvet):
    opvet.write("one_key.py", ONE_KEY)
    cells = {
        "api_name": "one_key.attend.backward",
        "golden_api": "one_key.reference",
        "tensor_view_shapes": ((8, 1, 16),) * 3,
        "tensor_dtypes": "float32",
    }
    rows = [{"testcase_name": f"slip_{slip}", "attributes": {"slip": slip}, **cells} for slip in (0.0, 1e-4)]
    run = opvet("run", opvet.table("cases.csv", rows), "-j", 1)
    assert [run.status(row["testcase_name"]) for row in rows] == ["pass", "fail"], run.text
    assert "output 2 (gradient of q)" in run.said("slip_0.0001")


def test_noise_is_measured_beside_an_output_that_is_none(opvet):
    opvet.write("one_key.py", ONE_KEY)
    row = {
        "testcase_name": "product",
        "api_name": "one_key.product",
        "golden_api": "one_key.product_reference",
        "tensor_view_shapes": ((500, 16), (16, 8)),
        "tensor_dtypes": "float32",
        "input_data_ranges": ((-1, 1), (999, 1001)),
    }
    run = opvet("run", opvet.table("cases.csv", [row]))
    assert run.status("product") == "pass", run.text


BY_HAND = """\
import torch

class Root(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, power):
        ctx.save_for_backward(x)
        ctx.power = power
        return x**power

    @staticmethod
    def backward(ctx, gradient):
        (x,) = ctx.saved_tensors
        return gradient * torch.where(x == 0, 0, ctx.power * x ** (ctx.power - 1)), None

def three_halves(x: torch.Tensor):
    return Root.apply(x.abs(), 1.5)

def times_root(x):
    return x.abs() * x.abs().sqrt()

def half(x: torch.Tensor):
    return Root.apply(x * x.sign().detach().add(0.5).sign(), 0.5)

def root(x):
    return (x * x.sign().detach().add(0.5).sign()).sqrt()

def loss(x: torch.Tensor, slip: float):
    return x.square().sum() * 1.002 + slip * (x - x.detach()).sum()

def squares(x, slip):
    return x.square().sum()
"""


@pytest.fixture(scope="module")
def by_hand(tmp_path_factory, module_opvet):
    opvet = type(module_opvet)(tmp_path_factory.mktemp("by_hand"))
    opvet.write("by_hand.py", BY_HAND)

    def case(name, kernel, reference, **cells):
        names = {"testcase_name": name, "api_name": f"by_hand.{kernel}", "golden_api": f"by_hand.{reference}"}
        return names | {"tensor_view_shapes": ((8, 16),), "tensor_dtypes": "float32"} | cells

    rows = [
        case("undefined", "three_halves.backward", "times_root", probe="special:zeros"),
        case("infinite", "half.backward", "root", probe="special:zeros"),
        case("loss", "loss", "squares", attributes={"slip": 0.5}),
        case("loss_and_gradient", "loss.backward", "squares", attributes={"slip": 0.5}),
    ]
    return opvet("run", opvet.table("cases.csv", rows), "-j", 1)


def test_a_gradient_is_free_where_the_reference_s_is_nan_and_not_where_it_is_infinite(by_hand):
    assert (by_hand.status("undefined"), by_hand.status("infinite")) == ("pass", "fail"), by_hand.text
    assert "special:zeros" in by_hand.said("infinite")


def test_rounding_is_not_offered_for_a_loss_whose_gradient_it_does_not_explain(by_hand):
    assert "It would be explained by" in by_hand.said("loss")
    assert "output 0" in by_hand.said("loss_and_gradient")
    assert "It would be explained by" not in by_hand.said("loss_and_gradient")
