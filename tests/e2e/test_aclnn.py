"""aclnn operators, on the stand-in for CANN in tests/aclnn."""

import csv
import json
import os
import shutil
from pathlib import Path

import pytest

PROGRAM = Path(os.environ.get("OPVET", Path(__file__).parents[2] / "build" / "opvet")).resolve()
HOME = PROGRAM.parent / "tests" / "aclnn" / "cann"
PACKAGE = HOME / "opp" / "vendors" / "custom"
LIBRARY = PACKAGE / "op_api" / "lib" / "libcust_opapi.so"
BARE = dict.fromkeys(
    ["ASCEND_HOME_PATH", "ASCEND_OPP_PATH", "ASCEND_CUSTOM_OPP_PATH", "ATK_CUSTOM_OPP_PATH"], ""
)
BUILT_IN = {**BARE, "ASCEND_HOME_PATH": str(HOME)}
CUSTOM = {**BUILT_IN, "ASCEND_CUSTOM_OPP_PATH": f"{PACKAGE}:"}

PLUGIN = """
import torch
__spec__ = {"aclnnEcho": "Echo"}
__golden__ = {"aclnn": {"aclnnSplitTensor": "split"}}

def split(self, splitSections, dim, out, **kwargs):
    assert len(out) == 3 and kwargs["tensor_formats"][0] == "ND"
    return list(torch.split(self, splitSections, dim))

class Echo:
    def golden(biasOptional, single, wide, tiny, dtype, floats, flags, scalars, word, out, **kwargs):
        assert (single, wide, tiny, word) == (0.10000000149011612, 0.1, -7, "ab")
        values = [biasOptional is not None, single, wide, tiny, dtype, *floats, *flags, *scalars]
        values += word.encode()
        return torch.tensor([float(value) for value in values], dtype=torch.float64)
"""


def row(name, api, shapes, dtypes="'float32'", **cells):
    return {
        "testcase_name": name,
        "api_name": api,
        "tensor_view_shapes": shapes,
        "tensor_dtypes": dtypes,
        **cells,
    }


def neg(fault, name=None, shapes=((6, 10), (6, 10)), **cells):
    return row(name or fault, "aclnnNeg", shapes, attributes={"implMode": fault}, **cells)


VIEW = {
    "tensor_view_strides": ((1, 7), (12, 1)),
    "tensor_view_offsets": (5, 3),
    "tensor_storage_shapes": ((9, 10), (80,)),
}
ECHOED = {
    "single": 0.1,
    "wide": 0.1,
    "tiny": -7,
    "dtype": "bfloat16",
    "floats": [0.3, -2],
    "flags": [True, False],
    "word": "ab",
}
ADD = ((3, 5), (5,), (3, 5))
CORRECT = [
    *(
        row(f"abs_{dtype}", "aclnnAbs", ((4, 9), (4, 9)), repr(dtype))
        for dtype in ("float16", "bfloat16", "int8", "int64")
    ),
    row("rank_0", "aclnnAbs", ((), ())),
    row("empty", "aclnnAbs", ((0, 3), (0, 3))),
    row("view", "aclnnAbs", ((6, 10), (6, 10)), **VIEW),
    row("drawn_scalar", "aclnnAdd", ADD, "'float16'", scalar_dtypes="('float16',)"),
    row("given_scalar", "aclnnAdd", ADD, attributes={"alpha": -1.5}, output_tensor_indexes="(-1,)"),
    row("in_place", "aclnnInplaceAdd", ADD[:2], attributes={"alpha": 2}),
    row("in_place_stated", "aclnnInplaceAdd", ADD[:2], attributes={"alpha": 2}, output_tensor_indexes="0"),
    row("list_in", "aclnnCat", (((2, 3), (2, 4)), (2, 7)), attributes={"dim": -1}),
    row(
        "list_out",
        "aclnnSplitTensor",
        ((5, 2), ((2, 2), (2, 2), (1, 2))),
        attributes={"splitSections": 2, "dim": 0},
    ),
    row("array", "aclnnPermute", ((2, 3, 4), (4, 2, 3)), attributes={"dims": [2, 0, 1]}),
    row(
        "two_outputs",
        "aclnnMaxDim",
        ((4, 9), (4, 1), (4, 1)),
        ("float32", "float32", "int64"),
        attributes={"dim": 1, "keepdim": True},
    ),
    row("sized_by_data", "aclnnMaskedSelect", ((4, 9), (4, 9), (36,)), ("float32", "bool", "float32")),
    row(
        "every_type",
        "aclnnEcho",
        (None, (13,)),
        (None, "float64"),
        scalar_dtypes=(("bfloat16", "int32"),),
        attributes=ECHOED,
    ),
    row("null", "aclnnAdd", ((3,), None, (3,)), attributes={"alpha": 1}, expect="ACLNN_ERR_PARAM_NULLPTR"),
    row("format", "aclnnAbs", ((1, 2, 2, 2), (1, 2, 2, 2)), tensor_formats="'NHWC'", expect="161002"),
]
FAULTS = {
    "ignores_strides": "nonfinite out_of_bounds",
    "ignores_offset": "nonfinite out_of_bounds",
    "drops_tail": "unwritten",
    "overruns": "out_of_bounds",
    "overruns_workspace": "out_of_bounds",
    "reads_workspace": "nonfinite uninitialized",
    "changes_input": "input_changed",
    "grows_shape": "shape",
    "shrinks_shape": "shape",
    "refuses": "status",
    "wild_read": "crash",
    "crashes": "crash",
    "reads_on_host": "crash",
    "hangs": "timeout",
    "waits": "timeout",
}


def run_rows(opvet, rows, *flags, env=BUILT_IN, command=("run",)):
    return opvet(
        *command,
        opvet.table("cases.csv", rows),
        "--plugin",
        opvet.write("plugin.py", PLUGIN),
        "-j",
        1,
        *flags,
        env=env,
    )


@pytest.fixture(scope="module")
def correct(module_opvet):
    return run_rows(module_opvet, CORRECT, "--probe", "all")


@pytest.fixture(scope="module")
def faulty(module_opvet):
    mixed = {"tensor_dtypes": ("float32", "float16"), "expect": "error"}
    rows = [
        *(neg(fault, **(VIEW if fault.startswith("ignores") else {})) for fault in FAULTS),
        neg("none", **VIEW),
        neg("none", "refused", **mixed),
        neg("accepts_anything", **mixed),
        neg("refuses", "other_status", expect="ACLNN_ERR_PARAM_INVALID"),
        neg("not_installed"),
        row("namesake", "aclnnAbs", ((9,), (9,))),
        row("built_in", "aclnnAdd", ADD, attributes={"alpha": 1}),
    ]
    return run_rows(module_opvet, rows, env=CUSTOM)


def test_correct_operators_pass_with_every_probe(correct):
    assert correct.not_passed() == {}
    assert len(correct.records) == len(CORRECT)
    assert correct.code == 0, correct.text


def test_the_record_says_what_was_called(correct):
    details = correct.records["two_outputs"]["details"]
    assert details["library"].endswith("libopapi_math.so")
    assert "aclnn_math.h:" in details["header"]
    assert details["outputs"] == "out, indices"
    assert correct.records["in_place"]["details"]["outputs"] == "selfRef (in place)"
    assert "format 1 is not ND" in correct.records["format"]["details"]["status"]
    assert 0 < correct.records["sized_by_data"]["metrics"][0]["shape"][0] < 36


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_fails_for_its_reason(faulty, fault):
    assert faulty.status(fault) == "fail"
    assert faulty.kinds(fault) == set(FAULTS[fault].split()), faulty.said(fault)
    assert "CANN rule broken" not in faulty.said(fault)


def test_the_same_operator_passes_without_its_fault(faulty):
    assert faulty.status("none") == faulty.status("refused") == "pass"


def test_statuses_are_named(faulty):
    assert "ACLNN_ERR_INNER_TILING_ERROR (561002): no tiling fits" in faulty.said("refuses")
    assert "expected an error, but aclnnNeg accepted its arguments" in faulty.said("accepts_anything")
    assert "expected ACLNN_ERR_PARAM_INVALID (161002), but" in faulty.said("other_status")
    assert faulty.status("not_installed") == "error"


def test_a_custom_package_goes_before_its_built_in_namesake(faulty):
    assert faulty.status("namesake") == "fail"
    assert faulty.records["namesake"]["details"]["outputs"] == "y"
    assert faulty.records["namesake"]["details"]["library"] == str(LIBRARY)
    assert faulty.status("built_in") == "pass"


def test_the_layout_probe_finds_ignored_strides(opvet):
    run = run_rows(opvet, [neg("ignores_strides"), neg("none")], "--probe", "layout", env=CUSTOM)
    assert list(run.not_passed()) == ["ignores_strides"]


REFUSED = neg("refuses", expect="error")


@pytest.mark.parametrize("variable", ["ASCEND_CUSTOM_OPP_PATH", "ASCEND_OPP_PATH", "ATK_CUSTOM_OPP_PATH"])
def test_a_package_is_found_by_each_variable(opvet, variable):
    root = opvet.write("opp/vendors/config.ini", "load_priority=gone,custom\r\n").parent.parent
    (root / "vendors" / "custom").symlink_to(PACKAGE)
    place = LIBRARY if variable.startswith("ATK") else root
    run = run_rows(opvet, [REFUSED], env={**BUILT_IN, variable: str(place)})
    assert run.code == 0, run.text


def test_built_in_libraries_are_searched_in_canns_order(opvet):
    home = shutil.copytree(HOME, opvet.folder / "cann")
    library = home / "lib64/libopapi_math.so"
    order = ["libopapi_nn.so", "libopapi_cv.so", "libopapi_oam.so", "libopapi_legacy.so", "libopapi.so"]
    for name in order:
        shutil.copy(library, library.with_name(name))
    refused = row("c", "aclnnAbs", ((3,), (4,)), expect="error")
    for name in [library.name, *order]:
        run = run_rows(opvet, [refused], env={**BARE, "ASCEND_HOME_PATH": str(home)})
        assert run.records["c"]["details"]["library"] == str(library.with_name(name))
        library.with_name(name).unlink()


def test_a_package_that_does_not_load_matters_only_for_its_own_operators(opvet):
    package = shutil.copytree(PACKAGE, opvet.folder / "package")
    (package / LIBRARY.relative_to(PACKAGE)).write_text("damaged")
    rows = [row("own", "aclnnAbs", ((3,), (3,))), row("other", "aclnnAdd", ADD, attributes={"alpha": 1})]
    run = run_rows(opvet, rows, env={**BUILT_IN, "ASCEND_CUSTOM_OPP_PATH": str(package)})
    assert (run.status("own"), run.status("other")) == ("error", "pass")
    assert "cannot load the library" in run.said("own")


def test_deterministic_mode_follows_the_flag_or_else_the_row(opvet):
    own = neg("level_2")
    own["attributes"]["batch_deterministic_level"] = 2
    rows = [own, neg("level_0"), neg("level_1")]
    assert list(run_rows(opvet, rows, env=CUSTOM).not_passed()) == ["level_1"]
    assert list(run_rows(opvet, rows, "--dl", 1, env=CUSTOM).not_passed()) == ["level_2", "level_0"]


def test_a_named_library_must_define_the_operator_itself(opvet):
    rows = [REFUSED, row("linked", "aclnnAdd", ADD, attributes={"alpha": 1})]
    run = run_rows(opvet, rows, "--library", LIBRARY, env=BARE)
    assert (run.status("refuses"), run.status("linked")) == ("pass", "error")
    assert "aclnnAddGetWorkspaceSize is not defined in" in run.said("linked")
    assert run_rows(opvet, rows, "--library", LIBRARY, "--allow-missing", env=BARE).status("linked") == "skip"


def test_headers_come_from_include(opvet):
    flags = ["--library", shutil.copy(LIBRARY, opvet.write("a/lib/.keep", "").parent)]
    assert "name its folder with --include" in run_rows(opvet, [REFUSED], *flags, env=BARE).said("refuses")
    header = (PACKAGE / "op_api/include/aclnn_custom.h").read_text()
    opvet.write("headers/one/aclnn_neg.h", header)
    assert run_rows(opvet, [REFUSED], *flags, "--include", "headers", env=BARE).code == 0
    opvet.write("headers/two/aclnn_neg.h", header.replace("const char*", "double"))
    assert "with different types" in run_rows(
        opvet, [REFUSED], *flags, "--include", "headers", env=BARE
    ).said("refuses")


def test_without_cann_the_run_says_what_to_do(opvet):
    run = run_rows(opvet, CORRECT[:1], env=BARE)
    assert run.code == 2
    assert "source CANN's set_env.sh" in run.text


def test_a_row_that_does_not_fit_is_an_error_with_its_line(opvet):
    mistakes = {
        "it takes 2 tensors, outputs included, but tensor_view_shapes lists 1": row("a", "aclnnAbs", ((3,),)),
        "give the scalar 'alpha' a type": row("b", "aclnnAdd", ADD),
        "'tensors' is a list": row("c", "aclnnCat", ((3,), (3,)), attributes={"dim": 0}),
        "attributes gives no value for 'dim'": row("d", "aclnnCat", (((3,),), (3,)), attributes={"axis": 0}),
        "'dim': 1.5 does not fit": row("e", "aclnnCat", (((3,),), (3,)), attributes={"dim": 1.5}),
        "did you mean 'alpha'": row("g", "aclnnAdd", ADD, attributes={"alhpa": 1}, scalar_dtypes="'float32'"),
        "it writes 'selfRef' in place": row(
            "f", "aclnnInplaceAdd", ADD[:2], attributes={"alpha": 1}, output_tensor_indexes="1"
        ),
    }
    run = run_rows(opvet, [*mistakes.values(), row("packed", "aclnnAbs", ((4,), (4,)), "'int4'")])
    for line, (message, cells) in enumerate(mistakes.items(), 2):
        assert run.status(cells["testcase_name"]) == "error"
        assert f"cases.csv:{line}: " in run.said(cells["testcase_name"])
        assert message in run.said(cells["testcase_name"])
    assert run.status("packed") == "skip"


def test_the_ttk_command_judges_and_times(opvet):
    rows = [cells for cells in CORRECT if cells["testcase_name"] in ("list_in", "sized_by_data", "in_place")]
    table = opvet.table("cases.csv", [*rows, neg("drops_tail")])
    run = opvet("aclnn", "-i", table, "-o", "result.csv", "--pc", 1, env=CUSTOM)
    with (opvet.folder / "result.csv").open() as file:
        results = {cells["testcase_name"]: cells for cells in csv.DictReader(file)}
    assert [cells["precision_status"] for cells in results.values()] == ["PASS", "PASS", "PASS", "FAIL"], (
        run.text
    )
    assert float(results["sized_by_data"]["op_perf_us"]) > 0
    assert float(results["sized_by_data"]["npu_memory"]) == pytest.approx(36 * 8 / 1e6, rel=0.01)


def entry(kind, dtype, values, shape=None, name=""):
    return {
        "name": name,
        "type": kind,
        "required": True,
        "dtype": dtype,
        "shape": shape,
        "range_values": values,
    }


def test_atk_cases_take_their_outputs_from_the_reference(opvet):
    matrix = entry("tensor", "fp16", [-2, 2], [5, 6])
    calls = [
        ("torch.add", "Add", [matrix, matrix, entry("scalar", "fp32", [1, 2], name="alpha")]),
        ("torch.add", "aclnnInplaceAdd", [matrix, matrix, entry("attr", "int", 2, name="alpha")]),
        ("torch.cat", "Cat", [[{**matrix, "type": "tensors"}] * 2, entry("attr", "int", [0, 1], name="dim")]),
        ("torch.split", "SplitTensor", [matrix, entry("attr", "int", 4), entry("attr", "int", 1)]),
        ("torch.permute", "Permute", [matrix, [entry("attrs", "int", axis) for axis in (1, 0)]]),
        (
            "torch.max",
            "MaxDim",
            [matrix, entry("attr", "bool", False, name="keepdim"), entry("attr", "int", 0, name="dim")],
        ),
        ("torch.masked_select", "MaskedSelect", [matrix, entry("tensor", "bool", [True, False], [5, 6])]),
        ("torch.abs", "Abs", [matrix]),
        ("torch.add", "Add", [matrix]),
    ]
    calls[5][2][0] = {**matrix, "name": "self"}
    cases = [
        {
            "id": number,
            "name": name,
            "aclnn_name": op,
            "api_type": "function",
            "standard": {"acc": "default"},
            "inputs": inputs,
        }
        for number, (name, op, inputs) in enumerate(calls)
    ]
    run = opvet("run", opvet.write("atk.json", json.dumps(cases)), "-j", 1, "--probe", "order", env=CUSTOM)
    records = list(run.records.values())
    assert [record["status"] for record in records] == ["pass"] * 7 + ["fail", "error"], run.not_passed()
    assert [output["shape"] for output in records[3]["metrics"]] == [[5, 4], [5, 2]]
    assert [output["dtype"] for output in records[5]["metrics"]] == ["float16", "int64"]
    assert "leaves none for 'other'" in records[8]["reason"]
