"""The origin rule, on PyTorch models that `opvet.capture` dumps."""

import contextlib
import functools
import json

import pytest
import torch
from dumped_models import Convolutional, Fault, Instead, Transformer, aten, dump, scale, set_one, zero_tail
from written_dumps import origins

from opvet import capture

DTYPES = [torch.float32, torch.bfloat16, torch.float16]


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return functools.cache(lambda **options: dump(tmp_path_factory.mktemp("bench"), **options))


@pytest.mark.parametrize("level", ["L0", "L1", "mix"])
@pytest.mark.parametrize("model", [Transformer, Convolutional])
@pytest.mark.parametrize("dtype", DTYPES[1:], ids=str)
def test_a_lower_precision_is_no_fault(opvet, bench, dtype, model, level):
    run = opvet(
        "compare", dump(opvet.folder / "t", dtype, model=model, level=level), bench(model=model, level=level)
    )
    assert run.code == 0
    assert set(run.not_passed().values()) <= {"the records of its operators stand for it"}
    assert "No origin" in run.text


FAULTS = {
    "scaled": (aten.gelu, scale(1.02), 0, "Functional.gelu.0.forward"),
    "column": (aten.addmm, zero_tail, 4, "Functional.linear.4.forward"),
    "element": (aten.native_layer_norm, set_one(5), 2, "Functional.layer_norm.2.forward"),
    "infinity": (aten.bmm, set_one(float("inf")), 1, "Tensor.matmul.1.forward"),
    "gradient": (aten.gelu_backward, scale(0.9), 0, "Aten.gelu_backward.0.backward"),
    "product of a gradient": (aten.mm, scale(0.5), 2, "Aten.mm.2.backward"),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_the_planted_call_is_the_one_origin(opvet, bench, dtype, fault):
    *planted, name = FAULTS[fault]
    run = opvet("compare", dump(opvet.folder / "t", dtype, Fault(*planted)), bench())
    assert (run.code, origins(run)) == (1, {name})
    later = [record for record in run.records.values() if record["status"] == "fail" and record["op"] != name]
    assert all(record["details"]["inherited"].endswith(name) for record in later)


def test_the_terminal_names_the_call_the_line_and_the_pattern(opvet, bench):
    run = opvet("compare", dump(opvet.folder / "t", torch.bfloat16, Fault(aten.addmm, zero_tail, 4)), bench())
    assert "ORIGIN Functional.linear.4.forward in blocks.1.qkv" in run.text
    assert "dumped_models.py:" in run.text
    assert "self.qkv(self.norm1(x))" in run.text
    assert "the last" in run.text
    assert len(run.text.splitlines()) < 12


@pytest.mark.parametrize(
    ("level", "name"), [("L0", "Module.blocks.0.act.GELU.forward.0"), ("mix", "Functional.gelu.0.forward")]
)
def test_at_module_level_the_innermost_call_is_named(opvet, bench, level, name):
    target = dump(opvet.folder / "t", torch.float16, Fault(aten.gelu, scale(1.05)), level=level)
    assert origins(opvet("compare", target, bench(level=level))) == {name}


def test_a_fault_in_a_convolution(opvet, bench):
    target = dump(opvet.folder / "t", torch.bfloat16, Fault(aten.convolution, scale(1.03), 1), Convolutional)
    assert origins(opvet("compare", target, bench(model=Convolutional))) == {"Functional.conv2d.1.forward"}


@pytest.mark.parametrize(
    ("kernel", "name"),
    [
        (aten.native_batch_norm_backward, "Aten.native_batch_norm_backward.0.backward"),
        (aten.mm, "Aten.mm.0.backward"),
    ],
)
def test_a_small_fault_in_a_noisy_gradient(opvet, bench, kernel, name):
    target = dump(opvet.folder / "t", torch.bfloat16, Fault(kernel, scale(1.03)), Convolutional)
    assert origins(opvet("compare", target, bench(model=Convolutional))) == {name}


class WithoutFormulas(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(32, 32)
        self.register_buffer("x", torch.randn(4, 12, 32))

    def forward(self):
        return self.layer(self.x).cumsum(1).flip(1).square().mean()


@pytest.mark.parametrize(("dtype", "factor"), [(torch.bfloat16, 1.05), (torch.float16, 1.01)], ids=str)
def test_one_column_slightly_off_in_an_operator_without_a_formula(opvet, bench, dtype, factor):
    trusted = bench(model=WithoutFormulas)
    assert opvet("compare", dump(opvet.folder / "s", dtype, model=WithoutFormulas), trusted).code == 0
    fault = Fault(aten.cumsum, lambda tensor: scale(factor)(tensor[..., 7]))
    run = opvet("compare", dump(opvet.folder / "t", dtype, fault, WithoutFormulas), trusted)
    assert origins(run) == {"Tensor.cumsum.0.forward"}
    assert "at index 7 of its last axis" in run.text


class WithBareRelu(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.up, self.down = (
            torch.nn.Linear(8, 32),
            torch.nn.Linear(32, 256),
            torch.nn.Linear(256, 8),
        )
        self.register_buffer("x", torch.randn(256, 8))

    def forward(self):
        return self.down(self.up(self.embed(self.x)).relu()).square().sum()


def test_a_relu_between_modules_may_open_other_gates_but_not_scale(opvet, bench):
    options = {"model": WithBareRelu, "level": "L0"}
    assert opvet("compare", dump(opvet.folder / "s", torch.float16, **options), bench(**options)).code == 0
    faulty = dump(opvet.folder / "t", torch.float16, Fault(aten.threshold_backward, scale(0.8)), **options)
    assert origins(opvet("compare", faulty, bench(**options))) == {"Module.up.Linear.backward.0"}


def zeroed(buffer, x):
    return buffer.zero_() + x


def written_through_out(buffer, x):
    return torch.cumsum(x, 1, out=buffer) * 2


def assigned_in_halves(buffer, x):
    buffer[:, :8] = x[:, 8:]
    buffer[:, 8:] = -x[:, :8]
    return buffer * 2


def copied_by_index(buffer, x):
    return buffer.index_copy_(0, torch.tensor([4, 1]), x[:2])[4] * 2


def ignored_by_a_product(buffer, x):
    return torch.addmm(buffer, x[:, :8], x, beta=0) * 2


@pytest.mark.parametrize("garbage", [1e30, 1e-3, float("nan")])
@pytest.mark.parametrize("dtype", DTYPES[:2], ids=str)
@pytest.mark.parametrize(
    ("steps", "kernel", "name"),
    [
        (zeroed, aten.zero_, "Tensor.zero_.0.forward"),
        (written_through_out, aten.cumsum, "Torch.cumsum.0.forward"),
        (assigned_in_halves, aten.copy_, "Tensor.__setitem__.0.forward"),
        (copied_by_index, aten.index_copy_, "Tensor.index_copy_.0.forward"),
        (ignored_by_a_product, aten.addmm, "Torch.addmm.0.forward"),
    ],
)
def test_what_a_buffer_held_neither_hides_a_fault_nor_is_one(opvet, steps, kernel, name, dtype, garbage):
    def dumped(folder, dtype, old, fault=None):
        torch.manual_seed(0)
        x = torch.randn(8, 16).to(dtype)
        buffer = torch.randn_like(x) * old
        with fault or contextlib.nullcontext(), capture(torch.nn.Identity(), opvet.folder / folder):
            steps(buffer, x)
        return folder

    trusted = dumped("b", torch.float32, 0)
    run = opvet("compare", dumped("s", dtype, garbage), trusted)
    assert run.code == 0
    assert all(".input." in case for case in run.not_passed())
    run = opvet("compare", dumped("t", dtype, garbage, Fault(kernel, set_one(9))), trusted)
    assert origins(run) == {name}
    assert "1 of 128 elements is wrong" in run.text


@pytest.mark.parametrize("task", ["statistics", "checksum"])
def test_without_tensors_an_assignment_is_judged_where_its_buffer_agrees(opvet, task):
    def dumped(folder, old, fault=None):
        buffer, x = torch.full((8, 16), old), torch.linspace(-1, 1, 128).view(8, 16)
        with (
            fault or contextlib.nullcontext(),
            capture(torch.nn.Identity(), opvet.folder / folder, task=task),
        ):
            copied_by_index(buffer, x)
        return folder

    trusted = dumped("b", 0.0)
    assert opvet("compare", dumped("s", 1e30), trusted).not_passed() == {}
    faulty = dumped("t", 0.0, Fault(aten.index_copy_, set_one(9)))
    assert origins(opvet("compare", faulty, trusted)) == {"Tensor.index_copy_.0.forward"}


def masked_by_addition(x):
    return (x + torch.full_like(x, torch.finfo(x.dtype).min).triu(1)).softmax(-1)


def keeping_the_best(x):
    return x.masked_fill(x < x.topk(40).values[:, -1:], float("-inf")).softmax(-1)


def updating(x):
    x.addcdiv_(x.flip(0), x.abs() + 1, value=-0.1)
    torch._foreach_addcmul_([x[:8], x[8:]], [x[:8] + 1, x[8:] + 1], [x[:8] * 2, x[8:] * 2], [0.1, 0.2])
    return x.lerp(x.flip(1), 0.1)


OWN_INPUTS = {
    "Tensor.add.0": (masked_by_addition, aten.add, lambda x, _: x.clone()),
    "Tensor.masked_fill.0": (keeping_the_best, aten.masked_fill, lambda x, *_: x.clone()),
    "Tensor.argmax.0": (lambda x: x.argmax(0), aten.argmax, aten.argmin),
    "Tensor.topk.0": (lambda x: x.topk(2), aten.topk, lambda x, k: (x.topk(k)[0], x.topk(k + 1)[1][:, 1:])),
    "Tensor.sort.0": (lambda x: x.sort(0, True), aten.sort, lambda x, *a: (x.sort(*a)[0], x.sort(0)[1])),
    "Tensor.addcdiv_.0": (
        updating,
        aten.addcdiv_,
        lambda x, y, z, value: x.addcdiv_(y, z, value=0.8 * value),
    ),
    "Torch._foreach_addcmul_.0": (
        updating,
        aten._foreach_addcmul_,
        lambda *a: aten._foreach_addcmul_(*a[:3], [0.1, 0.19]),
    ),
    "Tensor.lerp.0": (updating, aten.lerp, lambda x, y, weight: x.lerp(y, 0.9 * weight)),
}


@pytest.mark.parametrize("name", OWN_INPUTS)
@pytest.mark.parametrize("dtype", DTYPES[1:], ids=str)
def test_masks_indices_and_updates_are_held_to_their_own_inputs(opvet, dtype, name):
    steps, *fault = OWN_INPUTS[name]

    def dumped(folder, dtype, fault=None):
        torch.manual_seed(0)
        # So close together that rounding changes which are the largest.
        x = (1 + torch.rand(16, 400)).to(dtype)
        with fault or contextlib.nullcontext(), capture(torch.nn.Identity(), opvet.folder / folder):
            steps(x)
        return folder

    trusted = dumped("b", torch.float32)
    assert opvet("compare", dumped("s", dtype), trusted).code == 0
    assert origins(opvet("compare", dumped("t", dtype, Instead(*fault)), trusted)) == {f"{name}.forward"}


def test_an_extra_call_shifts_nothing_on_either_side(opvet, bench):
    shifted = functools.partial(Transformer, extra_add=True)
    longer = dump(opvet.folder / "t", model=shifted)
    for sides, only in (((longer, bench()), "target"), ((bench(), longer), "bench")):
        run = opvet("compare", *sides)
        records = map(json.loads, (run.out / "results.jsonl").read_text().splitlines()[1:])
        lone = {(record["op"], record["details"]["only"]) for record in records if record["status"] != "pass"}
        assert (run.code, lone) == (0, {("Tensor.add.1.forward", only), ("Tensor.add.1.backward", only)})
    faulty = dump(opvet.folder / "f", fault=Fault(aten.addmm, zero_tail, 4), model=shifted)
    assert origins(opvet("compare", faulty, bench())) == {"Functional.linear.4.forward"}


@pytest.mark.parametrize("task", ["statistics", "checksum"])
def test_without_tensors_it_says_what_cannot_be_known(opvet, bench, task):
    run = opvet("compare", dump(opvet.folder / "h", torch.bfloat16, task=task), bench(task=task))
    assert run.code == 0
    assert run.records["Functional.gelu.0.forward.output.0"]["values"] == "unchecked"
    assert 'Task "tensor" can tell' in run.text
    faulty = dump(opvet.folder / "t", fault=Fault(aten.gelu, scale(1.05)), task=task)
    assert origins(opvet("compare", faulty, bench(task=task))) == {"Functional.gelu.0.forward"}


def test_equal_checksums_are_checked_values(opvet, bench):
    assert opvet("compare", dump(opvet.folder / "t", task="checksum"), bench(task="checksum")).code == 0


def test_one_dump_shows_its_first_overflow_but_not_its_masks(opvet, bench):
    assert opvet("compare", bench()).code == 0
    run = opvet("compare", dump(opvet.folder / "t", fault=Fault(aten.addmm, set_one(float("inf")), 3)))
    assert (run.code, origins(run)) == (1, {"Functional.linear.3.forward"})


def test_capture_changes_no_gradient_and_leaves_no_hook(tmp_path):
    torch.manual_seed(0)
    model = Convolutional()
    wanted = torch.autograd.grad(model(), list(model.parameters()))
    with capture(model, tmp_path, level="mix"):
        model().backward()
    assert all(
        torch.equal(weight.grad, each) for weight, each in zip(model.parameters(), wanted, strict=True)
    )
    for file in tmp_path.rglob("*.pt"):
        file.unlink()
    model().backward()
    assert not list(tmp_path.rglob("*.pt"))
