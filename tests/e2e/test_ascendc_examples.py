"""The two example operators, through `run` and TTK's commands."""

import csv
import json
import os
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

TILE = ROOT / "examples/tile_with_axis"
SOFTMAX = ROOT / "examples/row_softmax"


def rows_of(table):
    with table.open() as file:
        return list(csv.DictReader(file))


def row(name, shape, output, **more):
    return {
        "testcase_name": name,
        "op_name": "tile_with_axis",
        "input_shapes": (shape,),
        "input_dtypes": ("float32",),
        "output_shapes": (output,),
        "output_dtypes": ("float32",),
        "attributes": {"axis": 0, "tiles": 2},
        **more,
    }


@pytest.mark.parametrize("table", ["kernel", "inference", "tiling", "refusals"])
def test_tile_with_axis_passes_its_table(opvet, table):
    path = TILE / f"tests/st/{table}.csv"
    run = opvet("run", path, "--op", TILE)
    assert run.not_passed() == {}
    assert set(run.records) == {case["testcase_name"] for case in rows_of(path)}
    assert {record["values"] for record in run.records.values()} == {"checked"}
    if table == "kernel":
        assert {record["details"]["tiling_key"] for record in run.records.values()} == {"0", "1", "2"}


@pytest.mark.parametrize("soc", ["Ascend910B", "Ascend950"])
def test_softmax_passes_on_both_chips(opvet, soc):
    run = opvet("run", SOFTMAX / "tests/st/kernel.csv", "--soc", soc)
    assert (run.code, run.not_passed()) == (0, {})
    assert {record["details"]["soc"] for record in run.records.values()} == {soc}


def test_wrong_expectations_fail(opvet):
    rows = [
        row("shape", (3,), (7,), host_only="inference"),
        row("field", (8,), (16,), host_only="tiling", expect_tiling={"rowLength": 9}),
        row("cores", (8,), (16,), host_only="tiling", expect_tiling={"block_dim": 33}),
        row("accepted", (8,), (16,), expect="refused"),
        row("refused", (8,), (16,), attributes={"axis": 4, "tiles": 2}),
        row("no_field", (8,), (16,), host_only="tiling", expect_tiling={"rowLenght": 8}),
        row("dtype", (8,), (16,), input_dtypes=("int64",), output_dtypes=("int64",)),
        row("name", (8,), (16,), op_name="tile_with_axes"),
    ]
    run = opvet("run", opvet.table("cases.csv", rows), "--op", TILE, "--reference", "numpy.copy")
    assert "shape inference gives [6], not [7]" in run.said("shape")
    assert "rowLength is 8, not 9" in run.said("field")
    assert "block_dim is 2, not 33" in run.said("cores")
    assert "must be refused" in run.said("accepted")
    assert [run.status(case) for case in ("shape", "field", "cores", "accepted")] == ["fail"] * 4
    assert run.status("refused") != "pass"
    assert "rowLenght" in run.said("no_field")
    assert "the definition has no (int64) -> (int64)" in run.said("dtype")
    assert "tile_with_axis" in run.said("name")
    assert [run.status(case) for case in ("no_field", "dtype", "name")] == ["error"] * 3


def test_an_expectation_that_would_go_unchecked_is_an_error(opvet):
    ranges = {"output_shape_ranges": (((1,), (2,)),)}
    graph = {"graph_ops": ("tile_with_axis",), "attributes": {"o0": {"axis": 0, "tiles": 2}}}
    rows = [
        row("kernel", (8,), (16,), **ranges),
        row("tiling", (8,), (16,), host_only="tiling", **ranges),
        row("inference", (8,), (16,), host_only="inference", expect_tiling={"block_dim": 33}),
        row("graph", (8,), (16,), expect_tiling={"block_dim": 33}, **graph),
    ]
    run = opvet("run", opvet.table("cases.csv", rows), "--op", TILE)
    assert [record["status"] for record in run.records.values()] == ["error"] * 4
    assert all("output_shape_ranges" in run.said(case) for case in ("kernel", "tiling"))
    assert all("expect_tiling" in run.said(case) for case in ("inference", "graph"))


def test_a_misspelt_attribute_is_an_error_and_ttks_other_spellings_are_taken(opvet):
    rows = [
        row("kernel", (2, 4), (4, 4), attributes={"axes": 0, "tiles_in__": 2}),
        row("refusal", (8,), (16,), attributes={"axis": 0, "tile": 2}, expect="refused"),
        row("for_the_golden", (8,), (16,), attributes={"axis": 0, "tiles": 2, "tile": 3, "seed": 1}),
    ]
    run = opvet("run", opvet.table("cases.csv", rows), "--op", TILE)
    assert [run.status(case["testcase_name"]) for case in rows] == ["pass", "error", "pass"]
    assert "TileWithAxis has no attribute 'tile'; did you mean 'tiles'?" in run.said("refusal")


def test_the_chip_can_be_resized(opvet):
    expected = {"bufferSize": 4096, "block_dim": 3}
    table = opvet.table("cases.csv", [row("small", (3000,), (6000,), expect_tiling=expected)])
    assert opvet("run", table, "--op", TILE, "--sim-cores", 3, "--sim-ub", 8192).not_passed() == {}
    assert opvet("run", table, "--op", TILE).status("small") == "fail"


def test_an_expected_tiling_binds_only_its_own_row(opvet):
    table = opvet.table("cases.csv", [row("twice", (8,), (16,), expect_tiling={"block_dim": 2})])
    run = opvet("explore", table, "--op", TILE, "--cases", 6, "--probe", "none")
    assert (len(run.records), run.not_passed()) == (6, {})


def test_another_chip_is_a_skip(opvet):
    run = opvet("run", TILE / "tests/st/kernel.csv", "-k", "scalar", "--soc", "Ascend910B")
    assert (run.code, run.status("scalar")) == (1, "skip")
    assert "ascend950" in run.said("scalar")


def test_a_second_run_compiles_nothing(opvet):
    log = opvet.folder / "calls"
    spy = opvet.write("bin/g++", f'#!/bin/sh\necho "$@" >> "{log}"\nexec {shutil.which("g++")} "$@"\n')
    spy.chmod(0o755)
    env = {"PATH": f"{spy.parent}:{os.environ['PATH']}"}
    copy = shutil.copytree(SOFTMAX, opvet.folder / "an operator's copy")

    def compilations():
        log.write_text("")
        assert opvet("run", copy / "tests/st/kernel.csv", "-k", "one_column", env=env).code == 0
        return [line for line in log.read_text().splitlines() if " -o " in line]

    assert compilations()
    (copy / "op_kernel/row_softmax.h").touch()
    assert compilations() == []


def test_kernel_writes_ttks_result_file(opvet):
    table = opvet.table("cases.csv", [row("twice", (8,), (16,))])
    run = opvet("kernel", "-i", table, "--op-dir", TILE, "--backend", "npusim", "-o", "result.csv")
    (result,) = rows_of(opvet.folder / "result.csv")
    assert (run.code, result["precision_status"], result["memory_oob_status"]) == (0, "PASS", "PASS")
    assert (result["dyn_tiling_key"], result["dyn_block_dim"]) == ("2", "2")
    assert json.loads(result["dyn_tiling_data"])[:12:2] == [1, 1, 8, 1, 2, 8]


@pytest.mark.parametrize("command", ["kernel", "geir"])
def test_an_npu_needs_cann(opvet, command):
    flags = ("--backend", "npu", "-o", "result.csv")
    run = opvet(command, "-i", TILE / "tests/st/kernel.csv", *flags, env={"ASCEND_OPP_PATH": ""})
    assert run.code == 2
    assert "source CANN's set_env.sh" in run.text


def test_geir_infers_static_and_dynamic_shapes(opvet):
    rows = [
        row("right", (8, 2), (16, 2)),
        row("any_rank", (8, 2), (16, 2), dyn_input_shapes=((-2,),)),
        row("wrong", (8, 2), (8, 4)),
    ]
    run = opvet("geir", "-i", opvet.table("cases.csv", rows), "--op-dir", TILE, "-d")
    assert len(run.records) == 6
    assert set(run.not_passed()) == {"wrong", "wrong[graph_dyn]"}
    assert "shape inference gives [16, 2], not [8, 4]" in run.said("wrong")


def test_geir_runs_a_graph_in_order(opvet):
    plugin = opvet.write(
        "plugin.py",
        "import numpy as np\n"
        "__golden__ = {'kernel': {'tiled_softmax': 'golden'}}\n"
        "def golden(x, **kwargs):\n"
        "    powers = np.exp(np.tile(x, (1, 3)))\n"
        "    return powers / powers.sum(-1, keepdims=True)\n",
    )
    tiling = {"axis": 1, "tiles": 3}
    rows = [
        row(
            name,
            (4, 10),
            (4, 30),
            op_name="tiled_softmax",
            graph_ops=order,
            graph_edges=(("d0", "o0:x"), ("o0:y", "o1:x")),
            attributes={f"o{order.index('tile_with_axis')}": tiling},
        )
        for name, order in [
            ("right", ("tile_with_axis", "row_softmax")),
            ("swapped", ("row_softmax", "tile_with_axis")),
        ]
    ]
    table = opvet.table("cases.csv", rows)
    run = opvet("geir", "-i", table, "--op-dir", ROOT / "examples", "--plugin", plugin, "-d")
    assert len(run.records) == 4
    assert set(run.not_passed()) == {"swapped", "swapped[graph_dyn]"}
    assert run.kinds("swapped") == {"value"}


def test_the_trace_has_each_cores_pipes(opvet):
    table = opvet.table("cases.csv", [row("twice", (8,), (16,))])
    assert opvet("kernel", "-i", table, "--op-dir", TILE, "--sim-report").code == 0
    (trace,) = (opvet.folder / "opvet-out/traces").iterdir()
    events = json.loads(trace.read_text())["traceEvents"]
    pipes = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    work = [(event["pid"], pipes[event["tid"]], event["args"]["bytes"]) for event in events if "dur" in event]
    assert work == [(1, "MTE2", 32), (1, "MTE3", 32), (2, "MTE2", 32), (2, "MTE3", 32)]


def test_the_plugins_rival_and_graph_agree_with_its_golden(opvet):
    table = opvet.table("cases.csv", [row("twice", (8,), (16,))])
    assert opvet("kernel", "-i", table, "--op-dir", TILE, "--golden-mode", "XPU").code == 0
    plugin = TILE / "tests/assets/torch_plugin.py"
    run = opvet(
        "e2e", "-i", TILE / "tests/st/e2e.csv", "--plugin", plugin, "--backend", "cpu", "-o", "result.csv"
    )
    assert (run.code, run.not_passed()) == (0, {})


def test_a_named_plugin_replaces_the_operators_own(opvet):
    table = opvet.table("cases.csv", [row("twice", (8,), (16,))])
    for key, status in [("tile_with_axis", "fail"), ("another", "pass")]:
        plugin = opvet.write(
            f"{key}.py",
            f"__golden__ = {{'kernel': {{'{key}': 'golden'}}}}\n"
            "def golden(x, **kwargs):\n    return x.repeat(2)\n",
        )
        record = opvet("run", table, "--op", TILE, "--plugin", plugin).records["twice"]
        assert (record["status"], record["values"]) == (status, "checked")


def test_explore_reaches_every_key_and_finds_nothing(opvet):
    run = opvet("explore", "--op", TILE, "--cases", 40)
    assert (run.code, run.not_passed()) == (0, {})
    assert re.search(r"tiling keys that ran.*: 0 in \d+, 1 in \d+, 2 in \d+\n", run.text)


def test_only_the_second_number_of_a_core_limit_limits_the_simulator(opvet):
    table = opvet.table("cases.csv", [row("long", (300_000,), (600_000,))])

    def limited(limit):
        run = opvet("kernel", "-i", table, "--op-dir", TILE, "--core-limit", limit, "-o", "result.csv")
        return int(rows_of(opvet.folder / "result.csv")[0]["dyn_block_dim"]), "has no effect" in run.text

    assert limited(",3") == limited("1,3") == (3, False)
    cores, warned = limited("3")
    assert (cores > 3, warned) == (True, True)
    assert opvet("kernel", "-i", table, "--op-dir", TILE, "--core-limit", "1,2,3").code == 2
