"""What `opvet.capture` writes."""

import json
import math
import zipfile
import zlib

import pytest
import torch
from dumped_models import Fault, aten, dump, scale
from written_dumps import origins

from opvet import capture


def records(folder):
    return json.loads((folder / "step0/rank0/dump.json").read_text())["data"]


def test_equal_values_are_saved_once_and_changed_ones_again(tmp_path):
    weight = torch.randn(64, 64)
    before = weight.clone()
    for _ in range(2):
        with capture(torch.nn.Identity(), tmp_path):
            weight.exp(), weight.tanh()
            weight.numpy()[5, 5] += 1  # No version counter shows this.
            weight.sin()
        files = [
            tmp_path / f"step0/rank0/dump_tensor_data/Tensor.{name}.0.forward.input.0.pt"
            for name in ("exp", "tanh", "sin")
        ]
        assert [files[0].samefile(other) for other in files[1:]] == [True, False]
        assert torch.equal(torch.load(files[1]), before)
        assert torch.equal(torch.load(files[2]), weight)
        before = weight.clone()


def test_a_file_that_a_second_backward_pass_replaced_is_not_linked_to(tmp_path):
    x, first, second = torch.randn(8, requires_grad=True), torch.randn(8), torch.randn(8)
    with capture(torch.nn.Identity(), tmp_path):
        y = x + 1
        y.backward(first, retain_graph=True)
        x.grad = None
        y.backward(second)
        first.sin()
    file = tmp_path / "step0/rank0/dump_tensor_data/Tensor.sin.0.forward.input.0.pt"
    assert torch.equal(torch.load(file), first)


def test_pytorch_reads_each_kind_of_tensor_back(tmp_path):
    x = torch.randn(6, 10)
    dtypes = (
        torch.bfloat16,
        torch.bool,
        torch.uint16,
        torch.float8_e4m3fn,
        torch.float8_e5m2fnuz,
        torch.cdouble,
    )
    with torch.inference_mode():
        inferred = x + 1
    pair = torch.complex(x, x + 1)
    views = [x.T, x[1:, ::3], x[0].expand(4, 10), x[2, 3], pair.conj(), pair.conj().imag, x.to_sparse()]
    tensors = [*(x.abs().to(dtype) for dtype in dtypes), *views, inferred, torch.nn.Parameter(x)]
    with capture(torch.nn.Identity(), tmp_path):
        for tensor in tensors:
            torch.zeros_like(tensor)
    for tensor, record in zip(tensors, records(tmp_path).values(), strict=True):
        file = tmp_path / "step0/rank0/dump_tensor_data" / record["input_args"][0]["data_name"]
        assert zipfile.ZipFile(file).testzip() is None
        for mapped in (False, True):
            loaded = torch.load(file, weights_only=True, mmap=mapped)
            assert (loaded.dtype, loaded.tolist()) == (tensor.dtype, tensor.to_dense().tolist())


@pytest.mark.parametrize("size", [1, 1024, 5000])
def test_statistics_and_checksums_are_those_of_the_values(tmp_path, size):
    torch.manual_seed(0)
    x = torch.randn(size, 2)
    floats = [x, x.T, x.half(), x.bfloat16(), x.double() * 1e100, x * 1e-30, x * 1e30, torch.complex(x, x)]
    integers = [(x * 50).to(torch.int8), x.long() + 2**62 + 1, x > 0]
    holed = x.index_fill(1, torch.tensor(1), math.nan)
    with capture(torch.nn.Identity(), tmp_path, task="checksum"):
        for tensor in (*floats, *integers, holed, x[:0]):
            tensor.flip(0)
    *leaves, of_holed, of_empty = (record["input_args"][0] for record in records(tmp_path).values())
    for tensor, leaf in zip(floats + integers, leaves, strict=True):
        figures = [leaf[key] for key in ("Max", "Min", "Mean", "Norm")]
        if tensor.is_floating_point() or tensor.is_complex():
            wide = (tensor.abs() if tensor.is_complex() else tensor).double()
            wanted = [each.item() for each in (wide.max(), wide.min(), wide.mean(), wide.norm())]
            assert figures == pytest.approx(wanted, rel=1e-6, abs=1e-7 * wide.abs().max().item())
        else:
            assert figures == [tensor.max().item(), tensor.min().item(), None, None]
        raw = tensor.clone(memory_format=torch.contiguous_format).view(torch.uint8).numpy()
        assert leaf["md5"] == f"{zlib.crc32(raw):08x}"
    assert all(math.isnan(of_holed[key]) for key in ("Max", "Min", "Mean", "Norm"))
    assert (of_empty["Max"], of_empty["md5"]) == (None, "00000000")


def test_filters_keep_names_and_bring_backward_operators_along(tmp_path):
    whole = records(dump(tmp_path / "whole", task="statistics"))
    forward = [name for name in whole if name.endswith(".forward")]

    def kept(**options):
        part = records(dump(tmp_path / "part", task="statistics", **options))
        assert json.dumps(part) == json.dumps({name: whole[name] for name in part})
        return [name for name in part if name.endswith(".forward")], set(part)

    assert kept(calls=range(3, 9))[0] == forward[3:9]
    assert kept(operators=["gelu", "Functional.soft*"])[0] == [
        f"Functional.{name}.{number}.forward" for number in (0, 1) for name in ("softmax", "gelu")
    ]
    names, everything = kept(modules="blocks.1.d*")
    assert names == ["Functional.linear.7.forward"]
    assert {"Aten.mm.2.backward", "Aten.mm.3.backward"} < everything
    assert "Aten.mm.4.backward" not in everything
    with pytest.raises(ValueError, match="matches 'block'"):
        dump(tmp_path / "part", modules="block")


def test_noise_from_calls_that_a_filter_left_out_is_no_origin(opvet):
    options = {"modules": "blocks.1", "level": "mix"}
    trusted = dump(opvet.folder / "b", **options)
    run = opvet("compare", dump(opvet.folder / "s", fault=Fault(aten.gelu, scale(1.01)), **options), trusted)
    assert (run.code, "A filter left calls out" in run.text) == (0, True)
    faulty = dump(opvet.folder / "t", fault=Fault(aten.gelu, scale(1.01), 1), **options)
    assert origins(opvet("compare", faulty, trusted)) == {"Functional.gelu.1.forward"}


def test_tensors_without_values_or_of_an_unknown_dtype_do_not_stop_the_run(tmp_path):
    x = torch.randn(4, 8)
    with capture(torch.nn.Identity(), tmp_path):
        result = torch.vmap(torch.exp)(x)
        x.to(torch.float8_e5m2fnuz)
    assert torch.equal(result, x.exp())
    assert records(tmp_path)["Aten._to_copy.0.forward"]["output"][0]["dtype"] == "torch.float8_e5m2fnuz"


class Cubed(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(x)
        return x**3

    @staticmethod
    def backward(context, gradient):
        return gradient * 3 * context.saved_tensors[0].square()


def test_a_functions_own_backward_is_recorded_under_autograd_grad_too(tmp_path):
    x = torch.randn(8, requires_grad=True)
    with capture(torch.nn.Identity(), tmp_path):
        (gradient,) = torch.autograd.grad(Cubed.apply(x).sum(), x)
    last = list(records(tmp_path).values())[-1]
    assert last["node"] == "CubedBackward"
    assert torch.equal(
        torch.load(tmp_path / "step0/rank0/dump_tensor_data" / last["output"][0]["data_name"]), gradient
    )
