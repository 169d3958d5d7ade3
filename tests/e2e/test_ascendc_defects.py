"""Faults put into the example operators, one at a time."""

import re
import shutil
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

TILING = "op_host/tile_with_axis_tiling.cpp"
INFERENCE = "op_host/tile_with_axis_infershape.cpp"
DEFINITION = "op_host/tile_with_axis_def.cpp"
KERNEL = "op_kernel/tile_with_axis.cpp"
SOFTMAX_HOST = "op_host/row_softmax.cpp"
SOFTMAX_KERNEL = "op_kernel/row_softmax.h"

# The edit (file, right text, wrong text), the row that shows it, and the finding.
TILE_DEFECTS = {
    "a scalar is always one block": (
        (TILING, "view.tiles <= room ?", "true ?"),
        ("kernel", "scalar_many"),
        ("out_of_bounds", "tile_with_axis.cpp:58: core 0: DataCopy writes bytes 0 to 253955 of VECCALC TBuf"),
    ),
    "an empty tensor gets no core": (
        (TILING, "std::max<int64_t>(split.blocks, 1)", "split.blocks"),
        ("kernel", "empty"),
        ("status", "the block dim is 0"),
    ),
    "the outer size overflows": (
        (TILING, "!multiply(view.outer, shape[index], view.outer)", "(view.outer *= shape[index], false)"),
        ("refusals", "tiling_outer_overflow"),
        ("crash", "tiling.cpp:65"),
    ),
    "the row overflows": (
        (TILING, "!multiply(shape[axis], inner, view.row)", "(view.row = shape[axis] * inner, false)"),
        ("refusals", "tiling_row_overflow"),
        ("crash", "signed integer overflow"),
    ),
    "the tiled row overflows": (
        (
            TILING,
            "!multiply(view.tiles, view.row, view.tiled_row)",
            "!(view.tiled_row = view.tiles * view.row)",
        ),
        ("refusals", "tiling_tiled_row_overflow"),
        ("crash", "signed integer overflow"),
    ),
    "the total overflows": (
        (TILING, "multiply(view.outer, view.tiled_row, view.elements)", "view.outer * view.tiled_row"),
        ("refusals", "tiling_total_overflow"),
        ("crash", "signed integer overflow"),
    ),
    "the kernel rounds up by adding": (
        (KERNEL, "length / factor + (length % factor != 0 ? 1 : 0)", "(length + factor - 1) / factor"),
        ("inference", "largest_tiles"),
        ("crash", "tile_with_axis.cpp:32: core 0: signed integer overflow"),
    ),
    "an unknown dim is multiplied": (
        (INFERENCE, "if (x[axis] < 0) return true;", ""),
        ("inference", "infer_unknown_tiled_dim"),
        ("shape", "gives [-2], not [-1]"),
    ),
    "inference overflows": (
        (INFERENCE, "x[axis] > INT64_MAX / tiles", "false"),
        ("refusals", "inference_dim_2p62"),
        ("crash", "shape inference: signed integer overflow"),
    ),
    "tiles is optional": (
        (DEFINITION, "AttrType(REQUIRED).Int()", "AttrType(OPTIONAL).Int(1)"),
        ("refusals", "definition_tiles_missing"),
        ("status", "must be refused"),
    ),
    "axis falls back to 0": (
        (DEFINITION, "AttrType(OPTIONAL).Int(1)", "AttrType(OPTIONAL).Int(0)"),
        ("inference", "infer_default_axis"),
        ("shape", "gives [2, 1], not [1, 2]"),
    ),
    "there is no range inference": (
        (INFERENCE, ".InferShapeRange(infer_range)", ""),
        ("inference", "range"),
        ("shape", "registers no InferShapeRange"),
    ),
}

SOFTMAX_DEFECTS = {
    "a buffer is too small": (
        (SOFTMAX_KERNEL, "work_buffer_, chunk * sizeof(float)", "work_buffer_, 64"),
        ("out_of_bounds", "of VECCALC TBuf (64 bytes, InitBuffer at row_softmax.h:19)"),
    ),
    "the buffers do not fit": (
        (SOFTMAX_HOST, "kBytesPerElement = 24", "kBytesPerElement = 12"),
        ("out_of_bounds", "but UB has 253952"),
    ),
    "a load is not waited for": (
        (SOFTMAX_KERNEL, "loaded_.EnQue(input);\n    input = loaded_.template DeQue<T>();", ""),
        ("race", "with no MTE2_V event or queue between them"),
    ),
    "the last core gets no rows": (
        (SOFTMAX_HOST, "CeilDiv(data.get_rows(), data.get_rowsPerCore())", "data.get_rows() - 1"),
        ("unwritten", "516 bytes of output y"),
    ),
    "the key has no kernel": (
        (SOFTMAX_HOST, "kWholeRows = 1", "kWholeRows = 3"),
        ("status", "tiling key 3 has no kernel"),
    ),
    "tiling reads past an array": (
        (SOFTMAX_HOST, "data.set_columns(shape[", "data.set_columns(std::vector<int>(2).data()[2] + shape["),
        ("out_of_bounds", "heap-buffer-overflow"),
    ),
    "the largest value is not subtracted": (
        (SOFTMAX_KERNEL, "Exponentiate(Largest());", "Exponentiate(0);"),
        ("nonfinite", ""),
    ),
}


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    """One copy of each, so that only the edited file is compiled again."""
    folder = tmp_path_factory.mktemp("operators")
    for name in ("tile_with_axis", "row_softmax"):
        shutil.copytree(ROOT / "examples" / name, folder / name)
    return folder


@contextmanager
def edited(folder, file, right, wrong):
    path = folder / file
    original = path.read_text()
    assert original.count(right) == 1
    path.write_text(original.replace(right, wrong))
    try:
        yield
    finally:
        path.write_text(original)


def run_edited(opvet, folder, edit, table, case):
    with edited(folder, *edit):
        return opvet("run", folder / f"tests/st/{table}.csv", "-k", case)


@pytest.mark.parametrize("defect", TILE_DEFECTS)
def test_a_defect_of_tile_with_axis_is_found(opvet, copies, defect):
    edit, (table, case), (kind, words) = TILE_DEFECTS[defect]
    run = run_edited(opvet, copies / "tile_with_axis", edit, table, case)
    assert (run.code, run.status(case)) == (1, "fail")
    assert kind in run.kinds(case)
    assert words in run.said(case)


@pytest.mark.parametrize("defect", SOFTMAX_DEFECTS)
def test_a_defect_of_softmax_is_found(opvet, copies, defect):
    edit, (kind, words) = SOFTMAX_DEFECTS[defect]
    run = run_edited(opvet, copies / "row_softmax", edit, "kernel", "large_values")
    assert kind in run.kinds("large_values")
    assert words in run.said("large_values")


@pytest.mark.parametrize(
    ("wrong", "status", "words"),
    [
        (
            "AscendC::LoadImageToLocal(work_, work_, work_, {});",
            "skip",
            "it needs LoadImageToLocal, which the simulator does not have",
        ),
        ("Exp(work_, wrok_, count_);", "error", "row_softmax.h:85"),
    ],
)
def test_a_missing_call_is_a_skip_and_a_typo_an_error(opvet, copies, wrong, status, words):
    edit = (SOFTMAX_KERNEL, "Exp(work_, work_, count_);", wrong)
    run = run_edited(opvet, copies / "row_softmax", edit, "kernel", "large_values")
    assert run.status("large_values") == status
    assert words in run.said("large_values")


def test_explore_finds_defects_with_no_table(opvet, copies):
    folder = copies / "tile_with_axis"
    with ExitStack() as edits:
        for defect in ("a scalar is always one block", "an empty tensor gets no core", "inference overflows"):
            edits.enter_context(edited(folder, *TILE_DEFECTS[defect][0]))
        edits.enter_context(
            edited(folder, "tests/assets/golden.py", '{"tile_with_axis":', '{"no_reference":')
        )
        found = opvet("explore", "--op", folder, "--cases", 6, "--probe", "none")
        replayed = opvet("run", "opvet-out/shrunk.csv", "--op", folder, "--out", "again", out="again")
    for run in (found, replayed):
        said = "\n".join(run.not_passed().values())
        for words in ("of VECCALC TBuf", "the block dim is 0", "signed integer overflow"):
            assert words in said
    assert re.search(r"smallest: float32 \[\], axis=\d, tiles=63489 ", found.text)
    assert "values are unchecked" in found.text


LAZY_SOFTMAX = {
    "testcase_name": "lazy",
    "op_name": "row_softmax",
    "input_shapes": ((4, 64),),
    "input_dtypes": ("float32",),
    "output_shapes": ((4, 64),),
    "output_dtypes": ("float32",),
}


def test_explore_probes_each_tiling_key(opvet, copies):
    """Only rows too long for one buffer reach this line, and only very negative values show the fault."""
    folder = copies / "row_softmax"
    with edited(folder, "op_kernel/row_softmax.h", "start == 0 || here > largest", "here > largest"):
        run = opvet(
            "explore",
            opvet.table("lazy.csv", [LAZY_SOFTMAX]),
            "--op",
            folder,
            "--cases",
            60,
            "--probe",
            "special:negative_mean,layout",
        )
    assert "special:negative_mean" in "".join(run.not_passed().values()), run.text


def test_build_files_saved_on_windows_are_read(opvet):
    folder = shutil.copytree(ROOT / "examples/row_softmax", opvet.folder / "row_softmax")
    (folder / "CMakeLists.txt").write_text("set(SYNC false)\nadd_kernel_sources(AUTO_SYNC ${SYNC})\n")
    for file in (path for path in folder.rglob("*") if path.suffix in (".txt", ".cpp", ".h", ".csv")):
        file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    run = opvet("run", folder / "tests/st/kernel.csv", "-k", "large_values")
    assert run.kinds("large_values") == {"race"}
    assert "with no V_S event" in run.said("large_values")
