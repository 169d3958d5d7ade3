"""PyTorch operators: the example table, planted faults, and rows that cannot be used."""

import csv
from pathlib import Path

import openpyxl
import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "pytorch"
PLANTED = Path(__file__).parent / "operators" / "planted.py"
OPS = "torch.ops.planted."
F = "torch.nn.functional."


def row(api, shapes=((67,),), dtype="float32", **cells):
    dtypes = (dtype,) if isinstance(dtype, str) else dtype
    return {"api_name": api, "tensor_view_shapes": shapes, "tensor_dtypes": dtypes, **cells}


def with_out(api, **cells):
    return row(api, ((67,), (67,)), output_tensor_indexes=(1,), **cells)


STRIDED = {"tensor_view_strides": ((2,),), "tensor_storage_shapes": ((140,),)}
PAIR = ((4, 9), (4, 9))
OWN_SORT = {
    "api": "planted.last_tie_first",
    "shapes": ((4, 300),),
    "dtype": "bfloat16",
    "golden_api": "torch.sort",
}

PASSES = {
    "right": row(OPS + "right"),
    "right_strided": row(OPS + "right", **STRIDED),
    "right_int": row(OPS + "right", dtype="int32"),
    "all_new_memory_is_poisoned": row(OPS + "right_if_new_memory_is_poisoned"),
    "right_out": with_out(OPS + "right_out"),
    "right_backward": row(OPS + "right.backward"),
    "scalar_on_the_edge": row(OPS + "above", attributes={"limit": 0.1}, input_data_ranges=((0.1, 0.2),)),
    "signature_of_golden": row(OPS + "without_schema", attributes={"factor": 3}),
    "signature_of_plugin": row(OPS + "registered", attributes={"factor": "3/8"}),
    "aten_overload": row("torch.ops.aten.add.Tensor", PAIR, attributes={"alpha": 2}),
    "two_outs": row(
        "torch.max",
        ((4, 9), (4,), (4,)),
        ("float32", "float32", "int64"),
        attributes={"dim": 1},
        output_tensor_indexes=(1, 2),
    ),
    "absent_tensor": row("torch.clamp", ((4, 9), None, (4, 9))),
    "attribute_as_tensor": row(
        "torch.index_select", ((4, 9), (2,)), ("float16", "int64"), attributes={"dim": 0, "index": [3, 0]}
    ),
    "dtype_by_acl_id": row("torch.sum", dtype="float16", attributes={"dtype": 0}),
    "integer_to_float": row("torch.sqrt", dtype="int32", input_data_ranges=((0, 1000),)),
    "inplace_flag": row(F + "relu", attributes={"inplace": True}),
    "running_statistics": row(F + "batch_norm", ((8, 3), (3,), (3,)), attributes={"training": True}),
    "variadic": row("torch.einsum", PAIR, attributes={"equation": "ij,kj->ik"}),
    "wrapped_builtin": row(F + "max_pool2d", ((1, 2, 8, 8),), attributes={"kernel_size": 2}),
    "wrappers_keyword": row(
        F + "max_pool2d", ((1, 2, 8, 8),), attributes={"kernel_size": 2, "return_indices": True}
    ),
    "one_number_for_a_list": row(F + "interpolate", ((1, 2, 5, 7),), attributes={"scale_factor": 1.7}),
    "fused_attention": row(
        F + "scaled_dot_product_attention", ((2, 2, 17, 16),) * 3, "float16", attributes={"is_causal": True}
    ),
    "method": row("torch.Tensor.view", ((4, 9),), attributes={"size": [6, 6]}),
    "list_in_place": row("torch._foreach_mul_", (((3,), (4, 2)),), attributes={"scalar": 1.5}),
    "complex": row("torch.mul", PAIR, "complex64"),
    "tied_sort": row("torch.sort", ((4, 300),), "bfloat16"),
    "own_tie_order": row(**OWN_SORT),
    "modulus": row("numpy.abs", dtype="complex64"),
    "padded_with_means": row("numpy.pad", PAIR[:1], attributes={"pad_width": 2, "mode": "mean"}),
    "not_training_by_default": row(F + "rrelu"),
}

FAILS = {
    "unstable": (row(**OWN_SORT, attributes={"stable": True}), "value", "output 1"),
    "one_wrong": (row(OPS + "one_wrong"), "value", "66"),
    "unwritten_tail": (row(OPS + "unwritten_tail"), "unwritten", "3"),
    "unwritten_int": (row(OPS + "unwritten_tail", dtype="int32"), "unwritten", "3"),
    "reads_own_memory": (row(OPS + "reads_own_memory"), None, "output 0"),
    "wrong_dtype": (row(OPS + "wrong_dtype"), "dtype", "float64"),
    "wrong_shape": (row(OPS + "wrong_shape"), "shape", "[1, 67]"),
    "clobbers_input": (row(OPS + "clobbers_input"), "input_changed", "x"),
    "ignores_strides": (row(OPS + "ignores_strides", **STRIDED), None, "output 0"),
    "raises": (row(OPS + "raises"), "status", "no kernel today"),
    "crashes": (row(OPS + "crashes"), "crash", "SIGSEGV"),
    "overruns": (with_out(OPS + "overruns"), "out_of_bounds", "output 0"),
    "ignores_out": (with_out(OPS + "ignores_out"), "unwritten", "output 0"),
    "not_in_place": (row(OPS + "not_in_place_"), "value", "output 0"),
    "wrong_gradient": (row(OPS + "wrong_gradient.backward"), "value", "output 1"),
    "other_golden_api": (row("torch.floor", dtype="bfloat16", golden_api="torch.ceil"), "value", "output 0"),
}

ERRORS = {
    "no_reference": (row(OPS + "no_reference"), "has no reference"),
    "full_device": (row(OPS + "finds_the_device_full"), "CUDA out of memory"),
    "too_few_goldens": (row(OPS + "two_outputs"), "the reference gave 1 outputs"),
    "too_many_tensors": (row(OPS + "right", PAIR), "it takes 1 input tensor, but the case has 2"),
    "too_few_tensors": (row(OPS + "right_out"), "none for 'y'"),
    "missing_scalar": (row(OPS + "above"), "no value for 'limit'"),
    "list_not_nested": (row("torch.cat", PAIR), "is a list of tensors"),
    "misspelt_attribute": (row("torch.add", PAIR, attributes={"alhpa": 2}), "did you mean 'alpha'"),
    "misspelt_operator": (row("torch.softmx"), "did you mean 'softmax'"),
    "missing_extension": (row("torch.ops.absent_package.f"), "package 'absent_package' is not installed"),
    "invalid_shapes": (row("torch.mm", PAIR), "the reference torch.mm failed"),
    "invalid_dtypes": (
        row("torch.mm", ((4, 4), (4, 4)), ("float16", "float32")),
        "torch.mm in the case's dtypes",
    ),
    "wrong_out_shape": (row("torch.abs", ((4, 9), (9, 4)), output_tensor_indexes=(1,)), "[9, 4]"),
}

UNCHECKED = {
    "itself_int": row("torch.add", PAIR, "int32"),
    "itself_float64": row("torch.add", PAIR, "float64"),
    "itself_by_alias": row("torch.add", PAIR, "int32", golden_api="torch.ops.aten.add"),
    "itself_custom": row(OPS + "one_wrong", golden_api=OPS + "one_wrong"),
    "depends_on_dtype": row("torch.nan_to_num", dtype="float16", input_data_ranges="((-inf, inf),)"),
    "undefined_values": row("torch.empty_like"),
    "disabled": row(OPS + "one_wrong", golden_api="disable"),
}


def example_rows():
    with (EXAMPLE / "cases.csv").open(newline="") as file:
        return list(csv.reader(file))


@pytest.fixture(scope="module")
def run(module_opvet):
    rows = PASSES | UNCHECKED | {name: entry[0] for name, entry in (FAILS | ERRORS).items()}
    table = module_opvet.table("own.csv", [{"testcase_name": name, **cells} for name, cells in rows.items()])
    workbook = openpyxl.Workbook()
    for index, cells in enumerate(example_rows()):
        workbook.active.append(["xlsx_" * (index > 0) + cells[0], *cells[1:]])
    workbook.save(module_opvet.folder / "cases.xlsx")
    files = [EXAMPLE / "cases.csv", "cases.xlsx", EXAMPLE / "faults.csv", EXAMPLE / "gradients.csv", table]
    return module_opvet("run", *files, "--plugin", EXAMPLE / "plugin.py", "--plugin", PLANTED)


def assert_passes(run, name):
    assert (name, run.status(name), run.records[name]["values"]) == (name, "pass", "checked"), run.said(name)


@pytest.mark.parametrize("prefix", ["", "xlsx_"])
def test_the_example_table_passes(run, prefix):
    names = [cells[0] for cells in example_rows()[1:]]
    assert len(names) >= 60
    for name in names:
        assert_passes(run, prefix + name)


def test_the_example_gradients_pass(run):
    for name, outputs in {"softmax": 2, "mm": 3, "layer_norm": 4, "leaky_gate": 3}.items():
        assert_passes(run, f"{name}_backward")
        assert len(run.records[f"{name}_backward"]["metrics"]) == outputs


def test_the_example_fault_shows_only_past_a_whole_block(run):
    assert_passes(run, "softmax_f16_4096")
    assert run.kinds("softmax_f16_4099") == {"unwritten"}
    assert "last 3" in run.said("softmax_f16_4099")


@pytest.mark.parametrize("name", PASSES)
def test_a_right_call_passes(run, name):
    assert_passes(run, name)


@pytest.mark.parametrize("name", FAILS)
def test_a_planted_fault_fails_for_its_reason(run, name):
    _, kind, words = FAILS[name]
    assert run.status(name) == "fail", run.said(name)
    assert kind is None or run.kinds(name) == {kind}, run.said(name)
    assert words in run.said(name)


@pytest.mark.parametrize("name", ERRORS)
def test_an_unusable_row_is_an_error_that_says_why(run, name):
    assert run.status(name) == "error", run.said(name)
    assert ERRORS[name][1] in run.said(name)


@pytest.mark.parametrize("name", UNCHECKED)
def test_nothing_is_judged_against_itself(run, name):
    assert (run.status(name), run.records[name]["values"]) == ("pass", "unchecked"), run.said(name)


def test_a_device_keeps_views_and_guards_and_its_fault_costs_one_case(opvet):
    # A numbered CPU takes the same path as an accelerator: a copy there and back.
    names = ["right_strided", "right_out", "two_outs", "list_in_place"]
    faults = ["overruns", "clobbers_input", "ignores_strides", "ignores_out", "raises"]
    rows = {"faults_later": row(OPS + "faults_later")}
    rows |= {name: PASSES[name] for name in names} | {name: FAILS[name][0] for name in faults}
    rows["offset"] = row("torch.as_strided", attributes={"size": [9], "stride": [2], "storage_offset": 1})
    rows["factory"] = row("torch.linspace", (), (), attributes={"start": 1, "end": 2, "steps": 9})
    table = opvet.table("cases.csv", [{"testcase_name": name, **cells} for name, cells in rows.items()])
    run = opvet("run", table, "--plugin", PLANTED, "--device", "cpu:0", "-j", 1)
    assert set(run.not_passed()) == {*faults, "faults_later"}, run.text
    assert (run.kinds("faults_later"), run.kinds("raises")) == ({"crash"}, {"status"})
    assert "illegal memory access" in run.said("faults_later")
    assert run.kinds("overruns") == {"out_of_bounds"}
    assert run.kinds("clobbers_input") == {"input_changed"}


def test_each_graph_is_judged_as_a_variant(opvet):
    rows = {
        "stock": row("torch.tanh"),
        "module": row("torch.softmax", PAIR[:1], attributes={"dim": 1}),
        "wrong_module": row("torch.softmax", PAIR[:1], attributes={"dim": 0}),
        "wrong_graph": row("planted.wrong_when_compiled"),
    }
    table = opvet.table("cases.csv", [{"testcase_name": name, **cells} for name, cells in rows.items()])
    run = opvet(
        "e2e",
        "-i",
        table,
        "--plugin",
        PLANTED,
        "--backend",
        "cpu",
        "-c",
        "-d",
        "--fullgraph",
        "1",
        "--pc",
        "1",
    )
    assert len(run.records) == 3 * len(rows), run.text
    wrong = {
        f"{name}[{variant}]"
        for name in ("wrong_module", "wrong_graph")
        for variant in ("graph_cst", "graph_dyn")
    }
    assert set(run.not_passed()) == wrong, run.text
    assert all(run.kinds(name) == {"value"} for name in wrong)
