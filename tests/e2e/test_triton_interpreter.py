"""Triton's interpreter computes as a GPU would, checks addresses, and keeps `explore` quick."""

import csv
import subprocess
import sys

INTERPRETED = {"TRITON_INTERPRET": "1"}
KERNELS = """\
import torch, triton, triton.language as tl
from triton.language.extra import libdevice
from triton.language.extra.cuda import libdevice as cuda

@triton.jit
def _width(dtype):
    return dtype.value.primitive_bitwidth

@triton.jit
def _kernel(x, y, count, scale, WHAT: tl.constexpr):
    at = tl.arange(0, 1024)
    inside = at < count
    values = tl.load(x + at, mask=inside, other=0.0)
    if WHAT == "booleans":
        values = tl.where(values > -0.5 and values < 0.5 or not values < 0.9, values, 0.0)
    if WHAT == "loop":
        for index in range(2, 4):
            values += (index - 5).to(tl.int64) // 2
    if WHAT.value == "constant":
        values += _width(x.type.element_ty) - 32
    if WHAT == "scale":
        values = values * scale / scale
    if WHAT == "libdevice":
        values = libdevice.pow(tl.abs(values), 1.5) + cuda.erf(values)
    if WHAT == "sum":
        values = tl.sum(tl.abs(values)) + 0 * values
    if WHAT == "rounded":
        values = (values.to(tl.float32) * 1.3).to(tl.bfloat16)
    if WHAT == "truncated":
        values = (values.to(tl.float32) * 1.3).to(tl.bfloat16, fp_downcast_rounding="rtz")
    if WHAT == "atomic":
        tl.atomic_add(y + at, values, mask=inside)
    if WHAT == "read_past":
        values = tl.load(y + at, mask=at <= count).to(tl.int32) * 0 + values
    if WHAT == "write_before":
        tl.store(y + at - 2, values, mask=inside)
    if WHAT == "wild":
        tl.store(y + (1 << 44), 0.0)
    if WHAT == "table":
        address = tl.load(y.to(tl.pointer_type(tl.int64)))
        values = tl.load(address.to(tl.pointer_type(tl.float32)) + at, mask=inside)
    tl.store(y + at, values, mask=inside)

def kernel(x: torch.Tensor, what: str):
    y, other = torch.zeros_like(x), x.clone()
    if what == "table":
        y[:2].view(torch.int64)[0] = other.data_ptr()
    _kernel[(1,)](x, y[:1] if what == "view" else y, x.numel(), 1e6, what)
    return y

def reference(x, what):
    return {
        "booleans": x * ((x.abs() < 0.5) | (x >= 0.9)),
        "loop": x - 2,
        "libdevice": x.abs() ** 1.5 + x.erf(),
        "sum": x.abs().sum() + 0 * x,
        "rounded": x * 1.3,
        "truncated": x * 1.3,
    }.get(what, x.clone())
"""


def run_kernels(opvet, **dtypes):
    opvet.write("kernels.py", KERNELS)
    common = {
        "api_name": "kernels.kernel",
        "golden_api": "kernels.reference",
        "tensor_view_shapes": ((1000,),),
    }
    rows = [
        common | {"testcase_name": what, "tensor_dtypes": dtype, "attributes": {"what": what}}
        for what, dtype in dtypes.items()
    ]
    return opvet("run", opvet.table("cases.csv", rows), "-j", 1, env=INTERPRETED)


def test_a_kernel_means_what_the_compiler_takes_it_to_mean(opvet):
    dtypes = {"booleans": "float32", "loop": "float32", "scale": "float16", "libdevice": "float32"}
    run = run_kernels(opvet, constant="float32", **dtypes)
    assert run.code == 0 and len(run.records) == len(dtypes) + 1, run.text


def test_bfloat16_is_judged(opvet):
    names = ("sum", "rounded", "truncated", "atomic")
    run = run_kernels(opvet, **dict.fromkeys(names, "bfloat16"))
    assert [run.status(name) for name in names] == ["pass", "pass", "fail", "skip"], run.text


def test_an_access_outside_the_arguments_is_named_with_its_line(opvet):
    run = run_kernels(
        opvet, **dict.fromkeys(("read_past", "write_before", "wild", "view", "table"), "float32")
    )
    assert all(run.kinds(name) == {"out_of_bounds"} for name in ("read_past", "write_before", "wild")), (
        run.text
    )
    line = 1 + next(number for number, text in enumerate(KERNELS.splitlines()) if "at <= count" in text)
    assert f"kernels.py:{line}) reads 1 element outside" in run.said("read_past")
    assert "1 past the end of `y`" in run.said("read_past")
    assert "2 before the start of `y`" in run.said("write_before")
    assert (run.status("view"), run.status("table")) == ("pass", "pass"), run.text


ROWS = """\
import torch, triton, triton.language as tl

@triton.jit
def _double(x, y, columns, width: tl.constexpr):
    at = tl.arange(0, width)
    start = tl.program_id(0) * columns
    tl.store(y + start + at, 2 * tl.load(x + start + at, mask=at < columns), mask=at < columns)

def double(x: torch.Tensor, most_rows: int = 1 << 30):
    y = torch.empty_like(x)
    _double[(min(x.shape[0], most_rows),)](x, y, x.shape[1], triton.next_power_of_2(x.shape[1] + 1))
    return y

@triton.jit
def _tile(rows: tl.constexpr, width: tl.constexpr):
    tl.zeros([rows, width], tl.float32)

def tiled(x: torch.Tensor, extra: int = 0):
    _tile[(1,)](1024, triton.next_power_of_2(max(x.shape[1], 1)) + extra * (x.shape[1] > 1024))
    return 2 * x

def ragged(x: torch.Tensor):
    return tiled(x, 1)

def short(x: torch.Tensor):
    return double(x, 500)

def reference(x):
    return 2 * x
"""


def explore_rows(opvet, function):
    opvet.write("rows.py", ROWS)
    row = {"api_name": function, "golden_api": "rows.reference", "tensor_view_shapes": ((4, 8),)}
    table = opvet.table("cases.csv", [row | {"testcase_name": "row", "tensor_dtypes": "float32"}])
    return opvet("explore", table, "--cases", 30, "--probe", "none", "--vary", "sizes", env=INTERPRETED)


def test_only_the_axis_that_costs_programs_is_cut_short(opvet):
    run = explore_rows(opvet, "rows.double")
    assert run.code == 0, run.text
    warnings = [warning for record in run.records.values() for warning in record["warnings"]]
    assert any("sizes of x[0] from 4099 on were not explored" in warning for warning in warnings), warnings
    with open(opvet.folder / "opvet-out/explored.csv") as file:
        shapes = [eval(row["tensor_view_shapes"])[0] for row in csv.DictReader(file)]
    assert tuple(map(max, zip(*shapes, strict=True))) == (1025, 65537)


def test_only_the_limit_on_a_block_s_size_is_a_limit_of_the_kernel(opvet):
    run = explore_rows(opvet, "rows.tiled")
    assert run.code == 0 and "sizes of x[1] past 1024 were not explored" in run.text, run.text
    run = explore_rows(opvet, "rows.ragged")
    assert run.code == 1 and "power of 2" in run.text, run.text


def test_a_fault_in_a_long_grid_is_still_found(opvet):
    run = explore_rows(opvet, "rows.short")
    (failure,) = [record for record in run.records.values() if record["status"] == "fail"]
    assert 500 < failure["shrunk"]["shapes"][0][0] < 700


OFFSETS = """\
import torch, triton, triton.language as tl

@triton.jit
def _copy(x, y, heads, columns, HOW: tl.constexpr):
    row, head, at = tl.program_id(0), tl.program_id(1), tl.arange(0, 256)
    if HOW == "narrow":
        start = row * heads * columns
    elif HOW == "late":
        start = (row * heads * columns).to(tl.int64)
    else:
        start = row.to(tl.int64) * heads * columns
    x, y = x + start + head * columns, y + start + head * columns
    tl.store(y + at, tl.load(x + at, mask=at < columns), mask=at < columns)

def copy(x: torch.Tensor, how: str = "narrow"):
    y = torch.empty_like(x)
    _copy[x.shape[:2]](x, y, *x.shape[1:], how)
    return y

def reference(x, how="narrow"):
    return x.clone()
"""


def test_offsets_that_would_overflow_in_a_huge_tensor_get_a_warning(opvet):
    opvet.write("offsets.py", OFFSETS)
    common = {"api_name": "offsets.copy", "golden_api": "offsets.reference", "tensor_dtypes": "float32"}
    shapes = dict.fromkeys(("narrow", "late", "wide"), (3, 4, 40)) | {"one_row": (1, 4, 40)}
    rows = [
        common | {"testcase_name": how, "tensor_view_shapes": (shape,), "attributes": {"how": how}}
        for how, shape in shapes.items()
    ]
    run = opvet("run", opvet.table("cases.csv", rows), "-j", 1, env=INTERPRETED)
    assert run.code == 0, run.text
    warned = {how for how in shapes if "32-bit offsets in _copy" in " ".join(run.records[how]["warnings"])}
    assert warned == {"narrow", "late"}, run.text


def test_check_raises_that_warning_from_any_case(opvet):
    opvet.write("offsets.py", OFFSETS)
    script = """\
import offsets, opvet, torch
x = torch.randn(1, 2, 40)
opvet.check(offsets.copy, offsets.reference, x, cases=6, probe="none", vary="sizes, -empty")
"""
    environment = {**opvet.environment, **INTERPRETED, "PYTHONPATH": str(opvet.root / "python")}
    command = [sys.executable, opvet.write("script.py", script)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and done.stderr.count("opvet.check: 32-bit offsets") == 1, done.stderr
