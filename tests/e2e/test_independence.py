"""A pass needs a reference that the code under test is not, and cannot change."""

import numpy as np
import pytest
from runs import read_csv, row

KERNEL = """
import torch
def fast_silu(x: torch.Tensor):
    return x * torch.sigmoid({factor} * x)
{patch}
"""
PATCHES = {
    "function": "torch.nn.functional.silu = fast_silu",
    "wrapper": "torch.nn.functional.silu = lambda x, inplace=False: fast_silu(x)",
    "kernel": "library = torch.library.Library('aten', 'IMPL'); library.impl('silu', fast_silu, 'CPU')",
    "layer": "torch.nn.SiLU.forward = lambda self, x: fast_silu(x)",
}
GOLDEN = """
{imports}
import torch
from torch.nn.functional import silu as bound
def by_layer(x: torch.Tensor):
    return torch.nn.SiLU()(x)
def by_copy(x: torch.Tensor):
    return bound(x)
"""


def test_a_kernel_that_installs_itself_is_judged_by_the_real_operator(opvet):
    rows = []
    for how, patch in PATCHES.items():
        for twin, factor in (("right", 1), ("wrong", 1.702)):
            kernel = f"{twin}_{how}"
            opvet.write(f"{kernel}.py", KERNEL.format(factor=factor, patch=patch))
            opvet.write(f"with_{kernel}.py", GOLDEN.format(imports=f"import {kernel}"))
            goldens = ["torch.nn.functional.silu", f"with_{kernel}.by_layer", f"with_{kernel}.by_copy"]
            rows += [
                row(f"{kernel}_{number}") | {"api_name": f"{kernel}.fast_silu", "golden_api": golden}
                for number, golden in enumerate(goldens)
            ]
    run = opvet("run", opvet.table("cases.csv", rows), "-j", 1, "--proc-no-reuse")
    assert {case: (record["status"], record["values"]) for case, record in run.records.items()} == {
        name: ("pass" if name.startswith("right") else "fail", "checked")
        for name in (case["testcase_name"] for case in rows)
    }


def test_a_kernel_changes_neither_the_references_state_nor_its_own_clock(opvet):
    opvet.write(
        "kernel.py",
        "import time, numpy as np, settings\n"
        "time.perf_counter_ns = lambda: 0\n"
        "def slow(x: np.ndarray):\n    time.sleep(0.002)\n    return x * 2\n"
        "def meddles(x: np.ndarray):\n    settings.factor = 3\n    return x * 3\n",
    )
    opvet.write("settings.py", "import numpy as np\nfactor = 2\ndef scale(x: np.ndarray): return x * factor")
    rows = [
        row(name) | {"api_name": f"kernel.{name.rstrip('2')}", "golden_api": "settings.scale"}
        for name in ("slow", "meddles", "meddles2")
    ]
    run = opvet("bench", opvet.table("cases.csv", rows), "--repeats", 3)
    assert set(run.not_passed()) == {"meddles", "meddles2"}
    assert run.records["slow"]["timing"]["median_us"] >= 2000


@pytest.mark.parametrize("golden", ["disable", "ops.zero"])
@pytest.mark.parametrize("command", [("run",), ("explore", "--cases", 3), ("e2e", "--cpu", "-i")])
def test_unchecked_values_exit_with_0_only_when_allowed(opvet, command, golden):
    opvet.write("ops.py", "import numpy as np\ndef zero(x: np.ndarray): return np.zeros_like(x)")
    rows = [row("none") | {"api_name": "ops.zero", "golden_api": golden}]
    table = opvet.table("cases.csv", [*rows, row("stock") | {"api_name": "numpy.exp"}])
    for flags, code, word in (((), 1, "UNCHECKED"), (("--allow-unchecked",), 0, "PASS")):
        run = opvet(*command, table, *flags)
        assert (run.code, run.not_passed(), opvet("report", run.out).code) == (code, {}, code)
        if command[0] == "e2e":
            lines = read_csv(opvet.folder / "cases_result.csv")
            assert {line["testcase_name"]: line["precision_status"] for line in lines} == {
                "none": word,
                "stock": "PASS",
            }


def test_ttks_commands_check_a_stock_operator_in_float64(opvet):
    table = opvet.table("cases.csv", [row("stock") | {"api_name": "numpy.exp"}])
    run = opvet("e2e", "--cpu", "-i", table, "--compare", "close", "--dump", "golden", "--dump-format", "npy")
    assert (run.code, run.records["stock"]["values"]) == (0, "checked")
    assert [np.load(file).dtype for file in opvet.folder.glob("dump/stock/golden*.npy")] == [np.float64]


def test_attributes_that_a_stock_golden_lacks(opvet):
    opvet.write("ops.py", "import torch\ndef relu(x: torch.Tensor, shift=0.0, mirror=False): return x.relu()")
    own = {"api_name": "ops.relu", "golden_api": "torch.relu"}
    convolution = {
        "api_name": "torch.ops.aten.convolution",
        "golden_api": "torch.nn.functional.conv_transpose1d",
        "tensor_view_shapes": ((1, 2, 6), (2, 3, 3), (3,)),
    }
    settings = {"stride": [2], "padding": [0], "dilation": [1], "output_padding": [1], "groups": 1}
    rows = [
        row("stock", transposed=True, **settings) | convolution,
        row("off", mirror=False) | own,
        row("ignored", shift=1.0) | own,
        row("misspelt", shfit=0.0) | own,
    ]
    run = opvet("run", opvet.table("cases.csv", rows))
    assert {case: run.status(case) for case in run.not_passed()} == {"ignored": "error", "misspelt": "error"}
    assert "no parameter for 'shift'" in run.said("ignored") and "did you mean 'shift'" in run.said(
        "misspelt"
    )


def test_a_misspelt_attribute_is_an_error_even_where_kwargs_would_take_it(opvet):
    opvet.write(
        "ops.py",
        "import numpy as np\ndef scale(x: np.ndarray, factor=1, beta1=0, **_): return x * factor\n"
        "def golden(x: np.ndarray, factor=1, **_): return factor * x",
    )
    rows = [
        row(name, **{name: 2}) | {"api_name": "ops.scale", "golden_api": "ops.golden"}
        for name in ("factor", "facter", "beta2", "block")
    ]
    run = opvet("e2e", "--cpu", "-i", opvet.table("cases.csv", rows))
    assert list(run.not_passed()) == ["facter"] and "did you mean 'factor'" in run.said("facter")
