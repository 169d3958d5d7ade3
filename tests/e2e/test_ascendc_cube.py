"""Cube calls and Matmul against NumPy, and the fused example with faults planted in it."""

import json
import runpy
import shutil
from pathlib import Path

import pytest

CALLS = Path(__file__).parent / "operators" / "cube_calls"
EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "matmul_bias_relu"
KERNEL = "op_kernel/matmul_bias_relu.cpp"
CHIPS = ["Ascend910B", "Ascend950"]


def call_row(name, parts, is_950=False):
    return {
        "testcase_name": name,
        "op_name": "cube_calls",
        "input_shapes": tuple(part.shape for part in parts[:3]),
        "input_dtypes": ("uint8",) * 3,
        "output_shapes": (parts[3].shape,),
        "output_dtypes": ("uint8",),
        "attributes": {"call": name, "is_950": is_950},
    }


def call_cases(is_950):
    return runpy.run_path(CALLS / "tests" / "assets" / "golden.py")["cases"](is_950)


@pytest.mark.parametrize("chip", CHIPS)
def test_each_call_gives_what_numpy_does(opvet, chip):
    is_950 = chip == "Ascend950"
    rows = [call_row(name, parts, is_950) for name, parts in call_cases(is_950).items()]
    run = opvet("run", opvet.table("cases.csv", rows), "--op", CALLS, "--soc", chip, "--probe", "none")
    assert {case: (run.status(case), record["values"]) for case, record in run.records.items()} == {
        row["testcase_name"]: ("pass", "checked") for row in rows
    }, run.text
    assert {tuple(record["warnings"]) for record in run.records.values()} == {
        ("Matmul's GetTiling is opvet's own: the tiling is valid, but its figures are not the vendor's",)
    }
    assert run.records["matmul_on_all_cores"]["details"]["block_dim"] == "2"


def test_a_tiling_may_have_a_bias_that_the_kernel_reads_itself(opvet):
    names = ["matmul_reads_its_bias", "matmul_forgets_its_bias"]
    rows = [call_row(name, call_cases(False)["matmul"]) for name in names]
    run = opvet("run", opvet.table("cases.csv", rows), "--op", CALLS, "--soc", CHIPS[0], "--probe", "none")
    assert (run.status(names[0]), run.kinds(names[1])) == ("pass", {"status"}), run.text
    assert "no core calls SetBias" in run.said(names[1])


def test_tiling_refuses_a_tile_that_does_not_fit(opvet):
    row = call_row("tile_too_large", call_cases(False)["matmul"]) | {
        "host_only": "tiling",
        "expect": "refused",
    }
    assert opvet("run", opvet.table("cases.csv", [row]), "--op", CALLS).status("tile_too_large") == "pass"


@pytest.mark.parametrize("chip", CHIPS)
def test_the_example_passes_its_table(opvet, chip):
    run = opvet("run", EXAMPLE / "tests/st/kernel.csv", "--soc", chip, "--probe", "none")
    assert (run.code, run.not_passed(), len(run.records)) == (0, {}, 7)
    assert not any(record.get("warnings") for record in run.records.values())


def test_coverage_and_the_trace_have_both_kinds_of_core(opvet):
    table = EXAMPLE / "tests/st/kernel.csv"
    run = opvet("run", table, "-k", "one_tile", "--probe", "none", "--coverage", "--sim-report", "traces")
    assert run.status("one_tile") == "pass"
    events = json.loads((opvet.folder / "traces/one_tile.trace.json").read_text())["traceEvents"]
    cores = {event["pid"]: event["args"]["name"] for event in events if event["name"] == "process_name"}
    ran = {(cores[event["pid"]], event["name"]) for event in events if event["name"] in ("Mmad", "Relu")}
    assert ran == {("cube core 0", "Mmad"), ("core 0", "Relu"), ("core 1", "Relu")}
    counts = (opvet.folder / "opvet-out/coverage.info").read_text().split(KERNEL)[1].split("end_of_record")[0]
    lines = [line.strip() for line in (EXAMPLE / KERNEL).read_text().splitlines()]
    assert f"DA:{lines.index('Mmad(sums, a, b, product);') + 1},1\n" in counts
    assert f"DA:{lines.index('Relu(sums, sums, rows * kSide);') + 1},2\n" in counts


# The right text, the wrong text, the row that shows it, and the finding.
FAULTS = {
    "the flag is set on the wrong pipe": (
        "PIPE_FIX>",
        "PIPE_M>",
        "one_tile",
        "race",
        "no flag set on PIPE_FIX",
    ),
    "a slot is filled again unasked": (
        "turn >= kSlots)",
        "false)",
        "many_tiles",
        "race",
        "which Fixpipe at",
    ),
    "a slot is never freed": ("turn + kSlots < turns", "false", "many_tiles", "timeout", "it waits for id 1"),
    "small products lack their barrier": ("< 10)", "< 0)", "small", "race", "no PipeBarrier<PIPE_M>"),
    "the sums are never cleared": ("done == 0", "false", "one_tile", "uninitialized", "of output y"),
    "one row is read as a vector": (
        "max(tile.rows, 2)",
        "tile.rows",
        "one_row",
        "uninitialized",
        "of output y",
    ),
    "w is not transposed": ("0, 0, true, 0)", "0, 0, false, 0)", "one_tile", "value", ""),
    "each block has one vector core": ("MIX_AIC_1_2", "MIX_AIC_1_1", "one_tile", "unwritten", "of output y"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(opvet, fault):
    right, wrong, case, kind, words = FAULTS[fault]
    folder = shutil.copytree(EXAMPLE, opvet.folder / EXAMPLE.name)
    source = (folder / KERNEL).read_text()
    assert source.count(right) == 1
    (folder / KERNEL).write_text(source.replace(right, wrong))
    run = opvet("run", folder / "tests/st/kernel.csv", "-k", case, "--probe", "none")
    assert (run.status(case), kind in run.kinds(case), words in run.said(case)) == ("fail", True, True), (
        run.text
    )


def test_a_direct_launch_gets_the_cores_of_its_kernel(opvet):
    run = opvet("launch", Path(__file__).parent / "programs" / "cube_kernels.asc")
    assert run.code == 0, run.text
    assert [line for line in run.text.splitlines() if line.endswith(" vector")] == [
        "cube: 2 cube, 0 vector",
        "paired: 2 cube, 2 vector",
        "stated: 2 cube, 4 vector",
        "plain: 0 cube, 2 vector",
        "deduced: 2 cube, 4 vector",
    ]


@pytest.mark.parametrize(
    ("scenario", "kind"),
    [(layouts, "value") for layouts in ("nd_nz", "nd_zn", "dn_nz", "dn_zn")]
    + [("pointers", "race"), ("registers", "race")],
)
def test_the_tensor_api_and_the_c_api_multiply_as_the_host_does(opvet, scenario, kind):
    command = (
        "launch",
        Path(__file__).parent / "programs" / "pointer_products.asc",
        "--soc",
        "Ascend950",
        "--",
    )
    sound = opvet(*command, scenario)
    assert (sound.code, sound.said("pointer_products")) == (0, ""), sound.text
    assert ("DumpTensor 7" in sound.text) == (kind == "race")
    assert opvet(*command, scenario, "faulty").kinds("pointer_products") == {kind}


def test_a_hosts_reference_in_fp16_t_rounds_each_step(opvet):
    program = opvet.folder / "steps.asc"
    program.write_text("""
#include <cstdio>
#include "kernel_operator.h"
#include "opdev/fp16_t.h"
__global__ __cube__ void nothing() {}
int main() {
  nothing<<<1, 0, nullptr>>>();
  const op::fp16_t large = 2048, one = 1, three = 3;
  printf("%g %g %g\\n", float(large + one - large), float(one / three * three - one), large + 1.0f);
}
""")
    assert opvet("launch", program).text.startswith("0 0 2049\n")
