"""Several devices share a run, and one that will not open loses no case."""

import types

import torch
from runs import row

from opvet.host import torch_devices

ROWS = [row(f"c{i}", 1 + i) | {"api_name": "torch.abs"} for i in range(20)]
# No machine has so many cards.
ABSENT = "cuda:99"


def test_the_cases_of_a_dropped_device_go_to_the_others(opvet):
    # Pinned, or the other device could finish them before this one has failed often enough.
    table = opvet.table("cases.csv", [case | {"device_ids": 99} for case in ROWS])
    run = opvet("run", table, "--device", f"{ABSENT},cpu", "--pc", 1)
    assert run.code == 0, run.text
    assert f"{ABSENT} is dropped" in run.text
    assert [record["details"]["device"] for record in run.records.values()] == ["cpu"] * len(ROWS)


def test_a_run_with_no_device_left_stops_and_blames_no_case(opvet):
    run = opvet("run", opvet.table("cases.csv", ROWS), "--device", ABSENT)
    assert (run.code, run.records) == (2, {})
    assert "no device is left" in run.text


BACKEND = """
import os, warnings, torch
warnings.simplefilter("ignore")
warned = []

def falls_back(x: torch.Tensor):
    if not warned:
        warned.append(warnings.warn("CAUTION: The operator 'aten::abs' is not currently supported on the "
                                    "NPU backend and will fall back to run on the CPU."))
    return x.abs()

def sees(x: torch.Tensor, deterministic: bool):
    assert torch.are_deterministic_algorithms_enabled() == deterministic
    assert os.environ["TORCH_ALLOW_TF32_CUBLAS_OVERRIDE"] == "0"
    return x.abs()

def golden(x: torch.Tensor, **_):
    return x.abs()
"""


def test_a_fallback_to_the_cpu_never_passes_and_each_row_has_its_own_determinism(opvet):
    opvet.write("backend.py", BACKEND)
    rows = [
        *(row(name) | {"api_name": "backend.falls_back"} for name in ("first", "second")),
        row("on", deterministic=True, batch_deterministic_level=1) | {"api_name": "backend.sees"},
        row("off", deterministic=False) | {"api_name": "backend.sees"},
    ]
    flags = ("--device", "cpu:0", "-j", 1, "--reference", "backend.golden")
    run = opvet("run", opvet.table("cases.csv", rows), *flags, env={"TORCH_ALLOW_TF32_CUBLAS_OVERRIDE": "1"})
    assert {case: run.status(case) for case in run.not_passed()} == {"first": "error", "second": "error"}
    assert "it did not run on cpu:0: The operator 'aten::abs'" in run.said("second")


def test_torch_npu_gets_full_precision_its_own_levels_and_poison_that_fits_its_blocks(monkeypatch):
    """Its allocator adds 32 bytes to a request, and then rounds up to 512."""
    free = [4096, 2 << 20]
    blocks, levels = [], []
    segments = [
        {
            "device": 0,
            "segment_type": "small",
            "blocks": [{"state": "inactive", "size": size} for size in free],
        }
    ]
    npu = types.SimpleNamespace(
        conv=types.SimpleNamespace(allow_hf32=True),
        matmul=types.SimpleNamespace(allow_hf32=True),
        set_deterministic_level=levels.append,
        memory_snapshot=lambda: segments,
        **dict.fromkeys(("memory_allocated", "memory_reserved", "current_device", "synchronize"), lambda: 0),
    )
    monkeypatch.setattr(torch, "npu", npu, raising=False)
    for maker in ("zeros", "empty"):
        monkeypatch.setattr(torch, maker, lambda *_, **__: torch.ones(1))
    monkeypatch.setattr(
        torch, "full", lambda shape, *_, **__: blocks.append(-(-(shape[0] + 32) // 512) * 512)
    )
    torch_devices.poison_free_memory("npu:7", 0xFF)
    for level in (2, 2, 0):
        torch_devices.set_deterministic_level(level, "npu:7")
    assert (npu.conv.allow_hf32, npu.matmul.allow_hf32, levels) == (False, False, [2, 0])
    assert blocks == [1 << 20, 1 << 20, 4096]


PRODUCTS = """
import torch

def product(a: torch.Tensor, b: torch.Tensor):
    return a @ b

def halved(a: torch.Tensor, b: torch.Tensor):
    return a @ b / 2

def golden(a: torch.Tensor, b: torch.Tensor):
    # Only a tensor that was moved has memory of PyTorch's own.
    assert a.dtype == torch.float64 and "/memfd:" not in mapping_of(a.data_ptr())
    return a @ b

def mapping_of(address):
    for line in open("/proc/self/maps"):
        first, end = (int(edge, 16) for edge in line.split()[0].split("-"))
        if first <= address < end:
            return line
"""


def test_the_reference_runs_on_the_device_that_is_named_for_it(opvet):
    opvet.write("products.py", PRODUCTS)
    shapes = {"tensor_view_shapes": ((40, 300), (300, 40)), "golden_api": "products.golden"}
    rows = [row(name) | shapes | {"api_name": f"products.{name}"} for name in ("product", "halved")]
    table = opvet.table("cases.csv", rows)
    run = opvet("run", table, "--reference-device", "cpu:0")
    assert (run.status("product"), run.status("halved")) == ("pass", "fail"), run.text
    assert opvet("run", table).status("product") == "error"
    absent = opvet("run", table, "--reference-device", ABSENT)
    assert absent.status("product") == "error" and f"cannot open {ABSENT}" in absent.text


def test_a_float64_operator_is_not_checked_by_itself_on_the_same_kind_of_device(opvet):
    table = opvet.table("cases.csv", [ROWS[0] | {"api_name": "torch.exp", "tensor_dtypes": ("float64",)}])
    assert opvet("run", table, "--reference-device", "cpu:0").records["c0"]["values"] == "unchecked"
