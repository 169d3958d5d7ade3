"""The origin rule on what only the dispatcher shows: backward operators, casts and optimiser steps."""

import contextlib
import copy
import json

import pytest
import torch
from dumped_models import (
    Convolutional,
    Fault,
    Instead,
    Transformer,
    as_released,
    aten,
    dump,
    scale,
    set_one,
    truncate,
)
from torch import nn
from torch.nn import functional
from written_dumps import origins

from opvet import capture

SIXTEEN_BITS = [torch.bfloat16, torch.float16]


class Attending(nn.Module):
    """In 16 bits, attention with a learned bias ends in another autograd node than in float32."""

    def __init__(self):
        super().__init__()
        self.bias, self.x = nn.Parameter(torch.randn(1, 4, 6, 6)), nn.Parameter(torch.randn(2, 4, 6, 16))

    def forward(self):
        x = functional.scaled_dot_product_attention(self.x.tanh(), self.x.sin(), self.x.cos(), self.bias)
        x = functional.scaled_dot_product_attention(
            x, self.x[:, :2], x[:, 2:], is_causal=True, enable_gqa=True
        )
        return (functional.rms_norm(x + self.x, (16,)).sigmoid() * x)[..., 3:, :].log_softmax(-1)[0].mean()


class ManyRows(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Sequential(nn.Embedding(5, 16), nn.LayerNorm(16))
        self.mix = nn.Sequential(nn.Conv1d(16, 16, 3), nn.BatchNorm1d(16))
        self.register_buffer("tokens", torch.randint(5, (16, 40)))
        self.register_buffer("wanted", torch.randn(16, 16, 38))

    def forward(self):
        return (self.mix(self.embed(self.tokens).mT + 2) * self.wanted).sum()


BACKWARD_OPERATORS = [
    (Transformer, "mm", 1, 0),
    (Transformer, "sum", 0, 0),
    (Transformer, "add", 5, 0),
    (Transformer, "nll_loss_backward", 0, 0),
    (Transformer, "_log_softmax_backward_data", 0, 0),
    (Transformer, "_softmax_backward_data", 1, 0),
    (Transformer, "embedding_dense_backward", 0, 0),
    *((Transformer, "native_layer_norm_backward", 3, output) for output in range(3)),
    *((Convolutional, "convolution_backward", 0, output) for output in range(3)),
    *((Convolutional, "native_group_norm_backward", 0, output) for output in range(2)),
    (Convolutional, "native_batch_norm_backward", 0, 1),
    (Convolutional, "threshold_backward", 0, 0),
    (Convolutional, "max_pool2d_with_indices_backward", 0, 0),
    (Convolutional, "tanh_backward", 0, 0),
    *((Attending, "_scaled_dot_product_flash_attention_for_cpu_backward", 0, output) for output in range(3)),
    (Attending, "_softmax_backward_data", 0, 0),
    (Attending, "slice_backward", 0, 0),
    (Attending, "select_backward", 0, 0),
    (Attending, "sigmoid_backward", 0, 0),
]


@pytest.fixture(scope="module")
def benches(tmp_path_factory):
    models = (Transformer, Convolutional, Attending)
    return {model: dump(tmp_path_factory.mktemp("bench"), model=model) for model in models}


@pytest.mark.parametrize(("model", "kernel", "call", "output"), BACKWARD_OPERATORS)
def test_a_backward_operator_is_held_to_its_own_inputs(opvet, benches, model, kernel, call, output):
    fault = Fault(getattr(aten, kernel), scale(1.05), call, output)
    run = opvet("compare", dump(opvet.folder / "t", torch.bfloat16, fault, model), benches[model])
    (origin,) = origins(run)
    assert (origin.split(".")[1], origin.split(".")[3]) == (kernel, "backward")
    assert "the call's own inputs give" in run.records[f"{origin}.output.{output}"]["findings"][0]["message"]


@pytest.mark.parametrize(
    ("model", "kernel", "change", "output", "name"),
    [
        (Transformer, "_log_softmax", set_one(9), 0, "cross_entropy.0"),
        (
            Attending,
            "_scaled_dot_product_flash_attention_for_cpu",
            scale(1.3),
            1,
            "scaled_dot_product_attention.1",
        ),
    ],
    ids=["log-probabilities", "log-sum-exp"],
)
def test_a_wrong_tensor_saved_for_the_backward_pass_is_its_forward_calls(
    opvet, benches, model, kernel, change, output, name
):
    faulty = dump(opvet.folder / "t", torch.bfloat16, Fault(getattr(aten, kernel), change, 0, output), model)
    run = opvet("compare", faulty, benches[model])
    assert origins(run) == {f"Functional.{name}.forward"}
    assert "the part of this call that the dump leaves out" in run.text


def test_a_backward_origin_names_its_forward_call_line_and_arguments(opvet, benches):
    run = opvet("compare", dump(opvet.folder / "t", fault=Fault(aten.mm, scale(0), 3)), benches[Transformer])
    assert "ORIGIN Aten.mm.3.backward for Functional.linear.7.forward in blocks.1.down" in run.text
    assert "self.down(" in run.text
    arguments = run.records["Aten.mm.3.backward.output.0"]["details"]["arguments"]
    assert arguments.startswith("input.0: torch.float32 [32, 16] in [")


@pytest.mark.parametrize("dtype", SIXTEEN_BITS, ids=str)
def test_another_autograd_path_is_no_fault(opvet, benches, dtype):
    target = dump(opvet.folder / "t", dtype, model=Attending)
    assert opvet("compare", target, benches[Attending]).code == 0
    assert opvet("replay", target).code == 0
    released = as_released(dump(opvet.folder / "b", model=Attending))
    run = opvet("compare", as_released(target), released)
    # Without their operators, nothing judges the gradients that end in other nodes.
    assert (origins(run), run.status("coverage")) == (set(), "error")
    assert opvet("compare", target, released, "--allow-unchecked").code == 0


@pytest.mark.parametrize("dtype", SIXTEEN_BITS, ids=str)
def test_gradients_that_sum_many_rounded_terms_are_no_fault(opvet, dtype):
    target = dump(opvet.folder / "t", dtype, model=ManyRows)
    assert opvet("compare", target, dump(opvet.folder / "b", model=ManyRows)).code == 0
    assert opvet("replay", target).not_passed() == {}


@pytest.mark.parametrize(
    ("kernel", "output", "factor"),
    [
        ("native_layer_norm_backward", 0, 1.03),
        ("native_layer_norm_backward", 1, 1.2),
        ("embedding_dense_backward", 0, 1.2),
    ],
)
def test_the_allowance_for_sums_in_place_ends(opvet, kernel, output, factor):
    target = dump(
        opvet.folder / "t", torch.bfloat16, Fault(getattr(aten, kernel), scale(factor), 0, output), ManyRows
    )
    assert origins(opvet("replay", target, "-k", f"Aten.{kernel}*")) == {f"Aten.{kernel}.0.backward"}


class Pooled(nn.Module):
    """Every row gets the same gradient, so the sum for the bias rounds the same way at each term."""

    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm(384)
        self.register_buffer("x", torch.randn(1, 40, 384))
        self.register_buffer("wanted", torch.randn(384))

    def forward(self):
        return (self.norm(self.x).mean(1) * self.wanted).sum()


@pytest.mark.parametrize(("dtype", "factor"), [(torch.bfloat16, 1.15), (torch.float16, 1.02)], ids=str)
def test_a_repeated_term_may_lean_a_sum_in_place_and_no_more(opvet, dtype, factor):
    trusted, sound = dump(opvet.folder / "b", model=Pooled), dump(opvet.folder / "s", dtype, model=Pooled)
    assert (opvet("compare", sound, trusted).code, opvet("replay", sound).code) == (0, 0)
    faulty = dump(
        opvet.folder / "t", dtype, Fault(aten.native_layer_norm_backward, scale(factor), 0, 2), Pooled
    )
    assert origins(opvet("compare", faulty, trusted)) == {"Aten.native_layer_norm_backward.0.backward"}


@pytest.mark.parametrize(
    ("layer", "dtype", "kernel", "factor"),
    [
        (nn.MaxPool2d(5, 1), torch.bfloat16, "max_pool2d_with_indices_backward", 1.04),
        (nn.Unfold(3), torch.bfloat16, "col2im", 1.03),
        (nn.Conv2d(16, 16, 7, padding=3, groups=16), torch.float16, "convolution_backward", 1.02),
        (nn.Conv2d(16, 512, 3, stride=4), torch.bfloat16, "convolution_backward", 1.03),
        (nn.Conv2d(16, 64, 7, stride=2), torch.bfloat16, "convolution_backward", 1.03),
        (nn.Upsample(31, mode="bicubic"), torch.float32, "upsample_bicubic2d_backward", 1.001),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_gradient_that_is_scattered_may_round_at_each_window_and_no_more(
    opvet, layer, dtype, kernel, factor
):
    def dumped(folder, dtype, fault=None):
        def steps():
            y = copy.deepcopy(layer).to(dtype)(torch.randn(2, 16, 24, 24).to(dtype).requires_grad_())
            y.backward(torch.randn(y.shape).to(dtype))

        return captured(opvet, folder, steps, fault)

    sound = dumped("s", dtype)
    assert (opvet("replay", sound).code, opvet("compare", sound, dumped("b", torch.float32)).code) == (0, 0)
    faulty = dumped("t", dtype, Fault(getattr(aten, kernel), scale(factor)))
    assert origins(opvet("replay", faulty)) == {f"Aten.{kernel}.0.backward"}


def test_a_gradient_may_take_either_side_of_a_corner(opvet):
    def dumped(folder, dtype, fault=None):
        # Rounding puts some of these on -3 and on 3.
        x = torch.linspace(-3.2, 3.2, 1000).to(dtype).requires_grad_()
        return captured(opvet, folder, lambda: functional.hardswish(x).sum().backward(), fault)

    trusted = dumped("b", torch.float32)
    assert opvet("compare", dumped("s", torch.bfloat16), trusted).code == 0
    faulty = dumped("t", torch.bfloat16, Fault(aten.hardswish_backward, scale(1.03)))
    assert origins(opvet("compare", faulty, trusted)) == {"Aten.hardswish_backward.0.backward"}


def test_a_recurrent_layer_may_round_its_state_and_no_more(opvet):
    def steps():
        return nn.GRU(32, 16).bfloat16()(torch.randn(6, 40, 32).bfloat16())

    assert opvet("replay", captured(opvet, "s", steps)).code == 0
    faulty = captured(opvet, "t", steps, Fault(aten.tanh_, scale(1.2)))
    assert origins(opvet("replay", faulty)) == {"Torch.gru.0.forward"}


def test_a_released_dump_pairs_with_a_new_one_on_either_side(opvet, benches):
    released, new = as_released(dump(opvet.folder / "old", torch.bfloat16)), benches[Transformer]
    for sides in ((released, new), (new, released)):
        run = opvet("compare", *sides)
        assert run.code == 0
        assert all(name.startswith("Aten.") for name in run.not_passed())
    faulty = as_released(dump(opvet.folder / "f", torch.bfloat16, Fault(aten.mm, scale(0.5), 2)))
    assert origins(opvet("compare", faulty, new)) == {"Functional.linear.7.backward"}


def test_a_newer_format_is_refused(opvet):
    file = dump(opvet.folder / "d", task="statistics") / "step0/rank0/dump.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"opvet_format": 3}))
    run = opvet("compare", "d")
    assert (run.code, "a newer opvet" in run.text) == (2, True)


class PassingThrough(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(16, 64), nn.Identity(), nn.Dropout(0.0), nn.Linear(64, 8))
        self.register_buffer("x", torch.randn(8, 16))

    def forward(self):
        return self.layers(self.x).float().square().mean()


def test_a_module_that_passes_its_gradient_through_records_it(opvet):
    sides = [
        dump(opvet.folder / str(dtype), dtype, model=PassingThrough, level="L0") for dtype in SIXTEEN_BITS
    ]
    run = opvet("compare", *sides)
    assert run.not_passed() == {}
    errors = [run.records[f"Module.layers.1.Identity.backward.0.{leaf}.0"] for leaf in ("input", "output")]
    assert errors[0]["metrics"][0]["numbers"]["error"] == errors[1]["metrics"][0]["numbers"]["error"] > 0


class NewGELUActivation(nn.Module):
    def forward(self, x):
        return 0.5 * x * (1 + torch.tanh(0.7978845608028654 * (x + 0.044715 * x**3)))


class Stepwise(nn.Module):
    def __init__(self):
        super().__init__()
        self.act = NewGELUActivation()
        self.x = nn.Parameter(torch.randn(32, 64) * 2 - 1)

    def forward(self):
        return self.act(self.x).sum()


def test_a_gelu_module_in_steps_may_round_between_them_and_no_more(opvet):
    options = {"model": Stepwise, "level": "L0"}
    trusted = dump(opvet.folder / "b", **options)
    assert opvet("compare", dump(opvet.folder / "s", torch.bfloat16, **options), trusted).code == 0
    faulty = dump(opvet.folder / "t", torch.bfloat16, Fault(aten.tanh, scale(0.97)), **options)
    assert origins(opvet("compare", faulty, trusted)) == {"Module.act.NewGELUActivation.forward.0"}


def captured(opvet, folder, steps, fault=None, **options):
    torch.manual_seed(0)
    with fault or contextlib.nullcontext(), capture(nn.Identity(), opvet.folder / folder, **options):
        steps()
    return folder


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_a_cast_is_judged_though_the_bench_makes_none(opvet, mode):
    x = torch.randn(64, 256, generator=torch.Generator().manual_seed(0))

    def steps(dtype):
        with mode():
            return x.exp().to(dtype).tanh(), (x * 9).long(), x.bool()

    trusted = captured(opvet, "b", lambda: steps(torch.float32))
    run = opvet("compare", captured(opvet, "s", lambda: steps(torch.bfloat16)), trusted)
    assert run.not_passed() == {}
    assert {run.records[f"Aten._to_copy.{call}.forward.output.0"]["values"] for call in range(3)} == {
        "checked"
    }
    cast = aten._to_copy if mode is torch.no_grad else aten.to
    faulty = captured(
        opvet, "t", lambda: steps(torch.bfloat16), Instead(cast, lambda x, *_, **__: truncate(x))
    )
    assert origins(opvet("compare", faulty, trusted)) == {"Aten._to_copy.0.forward"}
    assert origins(opvet("replay", faulty)) == {"Aten._to_copy.0.forward"}


@pytest.mark.parametrize(
    ("last", "fault", "harmless"),
    [
        (torch.tanh, None, True),
        (torch.rsqrt, None, False),
        (torch.neg, None, False),
        (torch.tanh, set_one(float("inf")), False),
    ],
    ids=["tanh", "rsqrt", "neg", "another infinity"],
)
def test_an_overflow_is_harmless_only_if_it_saturates_as_in_the_bench(opvet, last, fault, harmless):
    x = torch.rand(8, 64) + 1
    x[0, 0] = 50

    def dumped(folder, x, fault=None):
        return captured(opvet, folder, lambda: last(x.pow(3) * 0.5 + x), fault and Fault(aten.pow, fault))

    run = opvet("compare", dumped("t", x.half(), fault), dumped("b", x))
    assert (run.code, origins(run)) == ((0, set()) if harmless else (1, {"Tensor.pow.0.forward"}))
    assert ("it overflows, but" in run.text) == harmless


def test_one_nan_in_a_large_cast_is_its_own(opvet):
    x, weight = torch.randn(2, 512), torch.randn(512, 512)

    def steps(narrow):
        with torch.autocast("cpu", enabled=narrow):
            functional.linear(x, weight)

    faulty = captured(opvet, "t", lambda: steps(True), Fault(aten._to_copy, set_one(float("nan"))))
    run = opvet("compare", faulty, captured(opvet, "b", lambda: steps(False)))
    assert origins(run) == {"Aten._to_copy.0.forward"}
    assert (
        "torch.float32 [512, 512]" in run.records["Aten._to_copy.0.forward.output.0"]["details"]["arguments"]
    )


def test_a_right_cast_is_not_blamed_for_its_input_but_is_for_an_overflow(opvet):
    x = torch.randn(8, 64)
    other, huge = x * 2, x * 1e5
    trusted = captured(opvet, "b", x.tanh)
    assert origins(opvet("compare", captured(opvet, "t", lambda: other.half().tanh()), trusted)) == {
        "Tensor.tanh.0.forward"
    }
    run = opvet("compare", captured(opvet, "t", lambda: huge.half().tanh()), captured(opvet, "b", huge.tanh))
    assert origins(run) == {"Aten._to_copy.0.forward"}
    assert run.records["Aten._to_copy.0.forward.output.0"]["metrics"][0]["picture"]


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
@pytest.mark.parametrize(
    ("optimiser", "options", "kernel"),
    [
        (torch.optim.AdamW, {}, "_fused_adamw_"),
        (torch.optim.Adam, {"amsgrad": True, "weight_decay": 0.1}, "_fused_adam_"),
        (torch.optim.SGD, {"momentum": 0.9, "nesterov": True}, "_fused_sgd_"),
    ],
)
def test_a_fused_step_that_returns_nothing_is_judged_by_what_it_writes(
    opvet, optimiser, options, kernel, dtype
):
    def steps(dtype):
        weights = [nn.Parameter((torch.randn(size) / 20).to(dtype)) for size in (13, 500)]
        stepper = optimiser(weights, lr=0.01, fused=True, **options)
        for _ in range(2):
            for weight in weights:
                weight.grad = torch.randn(weight.shape).to(dtype)
            stepper.step()

    def too_far(*args, lr, **kwargs):
        return getattr(aten, kernel)(*args, lr=1.2 * lr, **kwargs)

    trusted = captured(opvet, "b", lambda: steps(torch.float32))
    sound = captured(opvet, "s", lambda: steps(dtype))
    faulty = captured(opvet, "t", lambda: steps(dtype), Instead(getattr(aten, kernel), too_far))
    assert (opvet("compare", sound, trusted).code, opvet("replay", sound).code) == (0, 0)
    for run in (opvet("compare", faulty, trusted), opvet("replay", faulty)):
        assert origins(run) == {f"Torch.{kernel}.0.forward"}


@pytest.mark.parametrize("options", [{"fused": True}, {"foreach": True}], ids=str)
def test_a_step_over_lists_is_replayed_weight_by_weight(opvet, options):
    def steps():
        weights = [nn.Parameter(torch.randn(size).half()) for size in (13, 500, 64)]
        for weight, size in zip(weights, (1, 1e-6, 1), strict=True):
            # The second one's squares are too small for float16.
            weight.grad = (torch.randn(weight.shape) * size).half()
        torch.optim.AdamW(weights, eps=1e-4, **options).step()

    assert opvet("replay", captured(opvet, "s", steps)).code == 0
    kernel = aten._fused_adamw_ if "fused" in options else aten._foreach_addcdiv_

    def spoiling_the_last(weights, *args, **kwargs):
        kernel(weights, *args, **kwargs)
        weights[2][5] += 1

    run = opvet("replay", captured(opvet, "t", steps, Instead(kernel, spoiling_the_last)))
    (origin,) = origins(run)
    assert "output 2: 1 of 64 elements is wrong" in run.said(origin)
    if "foreach" in options:
        opvet("replay", "t", "-k", origin, "--emit", "origin.csv")
        assert opvet("run", "origin.csv").code == 0


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
@pytest.mark.parametrize("norm", [nn.BatchNorm1d, nn.InstanceNorm1d])
def test_running_statistics_are_outputs_in_training(opvet, norm, dtype):
    def dumped(folder, dtype, fault=None):
        layer = norm(32, affine=True, track_running_stats=True).to(dtype)
        return captured(opvet, folder, lambda: layer((torch.randn(4, 32, 6) * 3 + 1).to(dtype)), fault)

    def other_momentum(*args):
        return aten.native_batch_norm(*args[:6], 0.15, args[7])

    trusted, sound = dumped("b", torch.float32), dumped("s", dtype)
    assert (opvet("compare", sound, trusted).code, opvet("replay", sound).code) == (0, 0)
    faulty = dumped("t", dtype, Instead(aten.native_batch_norm, other_momentum))
    name = f"Functional.{'batch' if norm is nn.BatchNorm1d else 'instance'}_norm.0.forward"
    for run in (opvet("compare", faulty, trusted), opvet("replay", faulty)):
        assert origins(run) == {name}


def test_a_running_variance_without_bessels_correction_is_an_origin(opvet):
    def biased(x, weight, bias, mean, variance, *rest):
        kept = 0.9 * variance
        result = aten.native_batch_norm(x, weight, bias, mean, variance, *rest)
        variance.copy_(kept + 0.1 * x.var(0, correction=0))
        return result

    def dumped(folder, dtype, fault=None):
        layer = nn.BatchNorm1d(32).to(dtype)
        return captured(opvet, folder, lambda: layer((torch.randn(64, 32) * 9).to(dtype)), fault)

    faulty = dumped("t", torch.float16, Instead(aten.native_batch_norm, biased))
    run = opvet("compare", faulty, dumped("b", torch.float32))
    assert "own inputs give" in run.said("Functional.batch_norm.0.forward.output.2")


@torch.library.custom_op("dumped::doubled_into", mutates_args=("buffer",))
def doubled_into(buffer: torch.Tensor, x: torch.Tensor) -> None:
    buffer.copy_(2 * x)


def test_a_custom_operator_that_fills_a_buffer(opvet):
    x = torch.randn(8, 16)

    def dumped(folder, old, fault=None):
        buffer = torch.full_like(x, old)
        return captured(opvet, folder, lambda: torch.ops.dumped.doubled_into(buffer, x), fault)

    trusted, sound = dumped("b", 0.0), dumped("s", 1e30)
    assert opvet("compare", sound, trusted).code == 0
    faulty = dumped(
        "t", 1e30, Instead(torch.ops.dumped.doubled_into, lambda buffer, x: buffer.copy_(x)[0:0].grad)
    )
    assert origins(opvet("compare", faulty, trusted)) == {"Dumped.doubled_into.0.forward"}
    opvet.write("golden.py", "class DoubledIntoTestSpec:\n    def golden(buffer, x):\n        return x + x\n")
    assert [opvet("replay", side, "--plugin", "golden.py").code for side in (sound, faulty)] == [0, 1]


def test_a_small_factor_in_every_row_is_an_origin(opvet):
    torch.manual_seed(1)
    given = [
        each.bfloat16()
        for each in (torch.randn(40, 256) * 0.025, torch.rand(256) + 0.5, torch.randn(256) / 3)
    ]

    def dumped(folder, dtype, fault=None):
        x, weight, bias = (each.to(dtype) for each in given)
        return captured(opvet, folder, lambda: functional.layer_norm(x, (256,), weight, bias, 1e-6), fault)

    def in_steps(x, _shape, weight, bias, eps):
        mean = x.mean(-1, keepdim=True)
        inverse = ((x - mean).square().mean(-1, keepdim=True) + eps).rsqrt()
        return (x - mean) * inverse * weight + bias, mean, inverse

    trusted = dumped("b", torch.float32)
    assert (
        opvet("compare", dumped("s", torch.bfloat16, Instead(aten.native_layer_norm, in_steps)), trusted).code
        == 0
    )
    other_eps = Instead(aten.native_layer_norm, lambda *args: aten.native_layer_norm(*args[:4], 1e-5))
    run = opvet("compare", dumped("t", torch.bfloat16, other_eps), trusted)
    assert origins(run) == {"Functional.layer_norm.0.forward"}
