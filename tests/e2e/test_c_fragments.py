"""The shared fragments for solvers and sparse formats: right routines pass, and planted faults are found."""

import re
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
CAPI = ROOT / "tests/capi"
APIS = ROOT / "apis"
GROUPS = {
    "groupCount": 3,
    "m": "4;9;2",
    "k": "5;1;7",
    "transA": "N;T;N",
    "alpha": "2;-1;0.5",
    "batchCount": "1;3;2",
}
# The function and its cells. Each runs as it is, and with its fault.
DENSE = [
    ("getrf", {}),
    ("getri", {}),
    ("getrs", {"trans": "T"}),
    ("getrs", {"trans": "T", "has_info": False}),
    ("geqrf", {}),
    ("geqrf", {"m": 90, "n": 40}),
    ("gels", {"m": 13, "n": 5}),
    ("gels", {"m": 6, "n": 11, "trans": "T"}),
    ("gels", {"m": 6, "n": 11}),
    ("gemv", {"trans": "T", "incx": -2}),
    ("gemv_strided", {"pad": 3}),
    ("grouped", GROUPS),
    ("grouped", {"n": "3;8", "alpha": "1;2", "transB": "T;N"}),
    ("gtsv", {"m": 13}),
    ("gtsv", {"m": 200}),
    ("gtsv_nopivot", {}),
    ("gtsv_interleaved", {}),
    ("gpsv", {}),
    ("gtsv_strided", {"m": 5, "batchStride": 8}),
]
SPARSE = [
    ("sliced_solve", {}),
    ("sliced_solve", {"slice_width": 2, "base": 1, "unsorted": True, "sparsity": 0.3}),
    ("sddmm", {}),
    ("coo2csr", {"base": 1, "empty_rows": 0.3}),
    # As a full array it would be too large.
    ("csr2coo", {"base": 1, "m": 100000, "n": 100000, "bandwidth": 1}),
    ("csr2csc", {"base": 1}),
    ("csr2csc", {"numeric": False}),
    ("bsr2bsc", {}),
    ("bsr2bsc", {"rowBlockDimC": 3, "colBlockDimC": 2}),
    ("bsr2bsc", {"rowBlockDimC": 3, "colBlockDimC": 2, "dir": "COLUMN", "base": 1}),
    ("csr2bsr", {"sparsity": 0.9}),
    ("csr2bsr", {"dir": "COLUMN"}),
    ("count_rows", {}),
    ("dense2csc", {}),
    ("dense2ell", {"ell_cols": 8}),
    ("gather", {"base": 1}),
    ("scatter", {"idx_sorted": False}),
    ("scatter_by_sums", {"values": "RANDOM_SPECIAL"}),
    ("spvv", {"base": 1}),
    ("wide_csr2coo", {}),
    ("coosort", {"m": 3, "n": 4}),
    ("csrsort", {"m": 3, "n": 4, "base": 1}),
]


@pytest.fixture(scope="module")
def library(module_opvet):
    file = module_opvet.folder / "libfragments.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", CAPI / "fragments.c", "-llapacke", "-lblas", "-o", file], check=True
    )
    return file


def run_rows(opvet, library, description, rows):
    return opvet("run", opvet.table("cases.csv", rows), "--api", description, "--library", library)


@pytest.mark.parametrize(
    ("description", "cases"),
    [("fragments.yaml", DENSE), ("sparse_fragments.yaml", SPARSE)],
    ids=["dense", "sparse"],
)
def test_a_right_routine_passes_and_its_fault_fails(opvet, library, description, cases):
    rows = [
        {"name": f"{function}_{number}_{fault}", "function": function, "fault": fault, **cells}
        for number, (function, cells) in enumerate(cases)
        for fault in (0, 1)
    ]
    run = run_rows(opvet, library, CAPI / description, rows)
    for row in rows:
        name = row["name"]
        assert run.status(name) == ("fail" if row["fault"] else "pass"), f"{name}: {run.said(name)}"
        assert "value" in run.kinds(name) or run.records[name]["values"] == "checked"


def test_rows_without_pivots_work_or_a_legal_size(opvet, library):
    rows = [
        {"name": "no_pivots", "function": "getrf", "pivoting": False},
        {"name": "empty", "function": "getrf", "n": 0},
        {"name": "no_items", "function": "geqrf", "batchCount": 0},
        {"name": "no_groups", "function": "grouped", "groupCount": 0},
        {"name": "blamed", "function": "getrs", "n": -1, "expect": "error"},
        {"name": "miscounted", "function": "grouped", **GROUPS, "groupCount": 2},
    ]
    run = run_rows(opvet, library, CAPI / "fragments.yaml", rows)
    assert list(run.not_passed()) == ["miscounted"], run.text
    assert "has 3 values for 2 groups" in run.said("miscounted")


def test_only_an_output_that_blames_may_change_in_a_refusal(opvet, library):
    text = (CAPI / "fragments.yaml").read_text()
    plain = "  getrs:\n    operands: {info: \"out number(on='HOST')\"}\n"
    rows = [{"name": "refused", "function": "getrs", "n": -1, "expect": "error"}]
    run = run_rows(opvet, library, opvet.write("own.yaml", text.replace("  getrs:\n", plain)), rows)
    assert run.kinds("refused") == {"input_changed"}


def test_a_description_gives_meaning_to_the_words_of_a_librarys_own_table(opvet, library):
    rows = ["1,,lu,plain", "2,,inverse,also_broken", "3,,lu,odd", "4,,lu,new", "5,no_items,inverse,broken"]
    table = opvet.write("solver_test.csv", "\n".join(["case_id,description,kind,mode", *rows]))
    run = opvet("run", table, "--api", CAPI / "fragments.yaml", "--library", library)
    assert [run.status(name) for name in "12345"] == ["pass", "fail", "pass", "error", "pass"], run.text
    assert "columns that getrf does not use: mode" in run.said("3")
    assert "column mode: the description has no meaning for 'new'" in run.said("4")


def test_a_word_may_skip_its_row_or_pass_its_cell_on(opvet, library):
    rows = ["1,lu,hard,,,", "2,inverse,plain,a,b,0", "3,inverse,plain,a,b,1"]
    table = opvet.write(
        "solver_test.csv", "\n".join(["case_id,kind,mode,first_mark,second_mark,slip", *rows])
    )
    run = opvet("run", table, "--api", CAPI / "fragments.yaml", "--library", library)
    assert [run.status(name) for name in "123"] == ["skip", "pass", "fail"], run.text
    assert ("whose mode is hard" in run.said("1"), run.records["2"]["warnings"]) == (True, [])


ALIGNED_ONLY = """
format: 1
build: {source: twice.c, command: cc -shared -fPIC}
functions:
  twice: {signature: "void (int n, float* x)", operands: {x: inout vector(n)}, reference: 2 * x}
tables:
  twice:
    offset: {0: ~, 1: "probe=layout:misaligned"}
"""


def test_a_word_may_ask_for_a_probe(opvet):
    opvet.write("twice.c", "void twice(int n, float* x) { if ((long)x % 16 == 0) while (n--) x[n] *= 2; }")
    table = opvet.write("twice_test.csv", "case_name,offset\nplain,0\nshifted,1")
    run = opvet("run", table, "--api", opvet.write("own.yaml", ALIGNED_ONLY))
    assert (run.status("plain"), run.status("shifted")) == ("pass", "fail"), run.text


def test_a_solver_that_does_not_pivot_passes_only_without_pivots(opvet, library):
    rows = [{"name": f"p{pivots}", "function": "gtsv", "fault": 1, "pivots": pivots} for pivots in (0, 1)]
    assert list(run_rows(opvet, library, CAPI / "fragments.yaml", rows).not_passed()) == ["p1"]


def test_a_triangle_is_made_from_its_diagonals():
    from_diagonals = runpy.run_path(str(APIS / "shared/blas.py"))["from_diagonals"]
    stored = np.array([[2, 3, 4], [5, 6, 7]])
    assert from_diagonals(stored, "LOWER", "NON_UNIT").tolist() == [[2, 0, 0], [5, 3, 0], [0, 6, 4]]
    assert from_diagonals(stored, "UPPER", "UNIT").tolist() == [[1, 3, 0], [0, 1, 4], [0, 0, 1]]


def on_the_host(opvet, api, function, signature, steps):
    """One of a shipped description's functions, with a plain call in place of its descriptors."""
    text = (APIS / f"{api}.yaml").read_text().replace("helpers: ", f"helpers: {APIS}/")
    text = re.sub(r"\nsetup:\n(  - .*\n)+", "\ndevice: host\n", text)
    text = text.replace("\nfunctions:\n", "\n" if "\nfragments:\n" in text else "\nfragments:\n")
    own = {"like": function, "signature": signature, "parameters": {"fault": "choice(0)"}, "steps": [steps]}
    return opvet.write("own.yaml", f"{text}functions:\n  own: {own}\n")


def test_pruning_must_keep_the_larger_half_unchanged(opvet, library):
    signature = "void prune(int fault, int m, int k, const float* A, float* pruned)"
    description = on_the_host(opvet, "aclsparselt", "aclsparseLtSpMMAPrune", signature, "call()")
    cells = {"function": "own", "dtype": "float32", "pruneAlg": "STRIP"}
    rows = [{"name": f"f{fault}", "fault": fault, **cells} for fault in range(4)]
    rows += [{"name": "down", **cells, "order": "COL"}, {"name": "tiles", **cells, "pruneAlg": "TILE"}]
    run = run_rows(opvet, library, description, rows)
    assert [run.status(row["name"]) for row in rows] == ["pass", *["fail"] * 5], run.text


def test_the_best_tile_keeps_two_in_each_row_and_column():
    best_weight = runpy.run_path(str(APIS / "shared/pruning.py"))["best_weight"]
    tile = np.array([[9, 8, 1, 0], [-9, 8, 0, 1], [9, 8, 2, 2], [0, 0, 3, 3]])
    assert (best_weight(tile, 4, True, True).sum(), best_weight(tile, 4, True, False).sum()) == (44, 57)


def test_a_transform_is_judged_apart_from_its_padding(opvet, library):
    signature = (
        "void to_strips(int fault, int rowsC, int colsC, float alpha, const float* A, float beta,"
        " const float* B, float* C)"
    )
    description = on_the_host(opvet, "aclblaslt", "aclblasLtMatrixTransform", signature, "call()")
    cells = {"function": "own", "colsC": 40, "orderC": "COL32"}
    run = run_rows(
        opvet, library, description, [{"name": f"f{fault}", "fault": fault, **cells} for fault in (0, 1)]
    )
    assert (run.status("f0"), run.kinds("f1")) == ("pass", {"value"}), run.text


STATUS_ONLY = """
format: 1
library: libc.so.6
status: int
functions:
  abs:
    signature: int (int n)
    computes: nothing
"""


def test_a_function_that_computes_nothing_is_judged_by_its_status(opvet):
    rows = [
        {"name": f"{n}_{expect}", "function": "abs", "n": n, "expect": expect}
        for n in (0, 3)
        for expect in ("success", "error")
    ]
    run = opvet("run", opvet.table("cases.csv", rows), "--api", opvet.write("own.yaml", STATUS_ONLY))
    assert set(run.not_passed()) == {"0_error", "3_success"}, run.text


@pytest.mark.parametrize(
    ("added", "words"),
    [
        ("computes: sums", "can only be `nothing`"),
        ("values: {n: '1'}", "'n' is not an operand that the call reads"),
        ("operands: {result: out number(padded=True)}", "padded= needs a `residual`"),
        ("operands: {result: out number()}\n    computes: nothing", "can have no operands"),
        ("computes: nothing\ntables: {one: {mode: {word: two words}}}", "write COLUMN=VALUE"),
    ],
)
def test_a_mistake_is_an_error_with_its_line(opvet, added, words):
    description = opvet.write("own.yaml", STATUS_ONLY.replace("computes: nothing", added))
    run = opvet("check", opvet.table("cases.csv", [{"function": "abs"}]), "--api", description)
    assert run.code != 0 and words in run.text and "own.yaml:" in run.text


@pytest.mark.parametrize("api", ["aclblas", "aclblaslt", "aclsparse", "aclsparselt"])
def test_each_function_of_an_ascend_library_has_a_valid_default_case(opvet, api):
    functions = (APIS / f"{api}.yaml").read_text().split("\nfunctions:\n")[1]
    rows = [{"function": name} for name in re.findall(r"^  (acl\w+):", functions, re.MULTILINE)]
    run = opvet("check", opvet.table("cases.csv", rows))
    assert (run.code, len(run.records)) == (0, len(rows)), run.text
