"""--coverage says which lines, branches and tiling keys ran, and explore finds cases for the others."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from ascend_operators import PARTS, row, write_operator
from coverage_files import covering_rows, lcov_counts, reached

EXAMPLES = Path(__file__).parents[2] / "examples"

HELPERS = """
template <bool kUsed> float factor() {
  if constexpr (kUsed) {
    return 2;  // compiled
  } else {
    return 3;  // discarded
  }
}
inline float uncalled() {
  return 4;  // uncalled
}
#if 0
inline float hidden() {
  return 5;  // hidden
}
#endif
"""

BODY = """
  float scale = factor<true>();
  if (count == 7777) {  // kernel's test
    scale = 2;  // kernel's secret
  }
  // only a comment
  for (long i = 0; i < count; ++i)
    out.SetValue(i, in.GetValue(i) * scale);  // every element
"""

TILING = """
  if (count * 4 == 49380) {  // tiling's test
    context->SetTilingKey(0);  // tiling's secret
  }
"""


@pytest.fixture
def twice(opvet):
    return write_operator(opvet, "twice", kernel_includes=HELPERS, body=BODY, tiling=TILING)


def test_counts_are_exact_and_add_up_over_workers_and_shards(opvet, twice):
    table = opvet.table("cases.csv", [row("a", "twice", (3,)), row("b", "twice", (7777,))])
    assert opvet("run", table, "--op", twice, "--coverage", "-k", "a").code == 0
    lines, branches = lcov_counts(opvet)
    assert [lines[text] for text in ("every element", "compiled", "kernel's test")] == [3, 1, 1]
    assert [lines[text] for text in ("kernel's secret", "tiling's secret", "discarded", "uncalled")] == [
        0
    ] * 4
    assert not {"hidden", "only a comment", "}", "OP_ADD(Twice);"} & set(lines)
    assert branches["kernel's test"] == [0, 1] and sorted(branches["tiling's test"]) == [0, 1]

    opvet("run", table, "--op", twice, "--coverage", "-j", "2")
    lines, branches = lcov_counts(opvet)
    assert (lines["every element"], lines["kernel's secret"], branches["kernel's test"]) == (7780, 1, [1, 1])
    for shard in range(2):
        opvet("run", table, "--op", twice, "--coverage", "--shard", f"{shard}/2", "--out", f"part{shard}")
    opvet("report", "part0", "part1", "--out", "merged")
    assert lcov_counts(opvet, "merged") == (lines, branches)


def test_a_kernel_that_is_stopped_covers_nothing(opvet):
    folder = write_operator(opvet, "twice", body="while (count > 0) {}\ncount = 1;  // behind it")
    run = opvet("run", opvet.table("cases.csv", [row("a", "twice", (3,))]), "--op", folder, "--coverage")
    assert "endless loop" in run.text and lcov_counts(opvet)[0]["behind it"] == 0


def test_only_its_own_coverage_file_is_replaced(opvet, twice):
    table = opvet.table("cases.csv", [row("a", "twice", (3,))])
    file = opvet.folder / "opvet-out/coverage.info"
    opvet("run", table, "--op", twice, "--coverage")
    assert file.exists()
    assert opvet("run", table, "--op", twice).code == 0 and not file.exists()
    file.write_text("TN:mine\n")
    assert opvet("run", table, "--op", twice).code == 0
    refused = opvet("run", table, "--op", twice, "--coverage")
    assert refused.code == 2 and "opvet did not write it" in refused.text and file.read_text() == "TN:mine\n"


@pytest.mark.parametrize(
    ("name", "one", "unchosen"),
    [("row_softmax", "float32", "never chosen: 2\n"), ("tile_with_axis", "rows_float32", "=1), 2 (")],
)
def test_an_examples_unchosen_keys_are_named_and_lcov_reads_its_coverage(opvet, name, one, unchosen):
    table = EXAMPLES / name / "tests/st/kernel.csv"
    part = opvet("run", table, "--coverage", "-k", one)
    assert unchosen in part.text and "no dtype or key that ran compiles" in part.text
    whole = opvet("run", table, "--coverage")
    assert whole.code == 0 and "never chosen" not in whole.text and "lines (100%)" in whole.text
    page = subprocess.run(
        ["genhtml", "--branch-coverage", "opvet-out/coverage.info", "-o", "html"],
        cwd=opvet.folder,
        capture_output=True,
        text=True,
        check=True,
    )
    assert "branches" in page.stdout and page.stderr == ""


def test_explore_finds_the_sizes_that_the_code_compares(opvet, twice):
    table = opvet.table("cases.csv", [row("a", "twice", (3,))])
    assert opvet("explore", table, "--op", twice, "--coverage", "--probe", "none").code == 0
    lines, _ = lcov_counts(opvet)
    assert lines["kernel's secret"] > 0 and lines["tiling's secret"] > 0


def test_a_timed_search_puts_a_smaller_copy_in_place_of_a_vast_row(opvet, twice):
    table = opvet.table("cases.csv", [row("vast", "twice", (3, 1 << 28)), row("small", "twice", (3,))])
    flags = ("--coverage", "--probe", "none", "--cases", "2", "--time", "60")
    records = opvet("explore", table, "--op", twice, *flags).records
    assert [records[name]["status"] for name in ("vast", "vast_reduced", "small")] == ["skip", "pass", "pass"]
    assert records["vast_reduced"]["metrics"][0]["shape"] == [3, 1 << 14]


def test_a_large_row_stays_in_the_covering_table_only_for_what_needs_its_size(opvet):
    def covering(body):
        folder = write_operator(opvet, "twice", body=body)
        table = opvet.table("cases.csv", [row("large", "twice", (1 << 19,))])
        opvet("explore", table, "--op", folder, "--coverage", "--probe", "none", "--cases", "1")
        return sorted(cells["testcase_name"] for cells in covering_rows(opvet))

    assert covering(PARTS["body"]) == ["large_reduced"]
    assert covering(PARTS["body"] + "\nif (count > 100000) out.SetValue(0, in.GetValue(0) * FACTOR);") == [
        "large",
        "large_reduced",
    ]


def test_a_row_of_single_elements_grows_in_all_but_its_scalars(opvet):
    folder = write_operator(
        opvet,
        "twice",
        parameters=PARTS["parameters"].replace("Output", 'Input("rate").DataType({ge::DT_FLOAT}); Output'),
        arguments="GM_ADDR x, GM_ADDR rate, GM_ADDR y",
        tiling="if (context->GetInputShape(1)->GetStorageShape().GetShapeSize() != 1) "
        "return ge::GRAPH_FAILED;",
    )
    table = opvet.table(
        "cases.csv", [row("a", "twice", (1,), input_shapes=((1,), (1,)), input_dtypes=("float32",) * 2)]
    )
    run = opvet("explore", table, "--op", folder, "--coverage", "--probe", "none", "--cases", "20")
    assert [331] in [
        record["metrics"][0]["shape"] for record in run.records.values() if record.get("metrics")
    ]


def test_rows_that_fail_alike_are_all_reported_and_one_is_shrunk(opvet):
    folder = write_operator(opvet, "twice", golden="x * 3")
    table = opvet.table("cases.csv", [row(name, "twice", (5,)) for name in ("a", "b")])
    records = opvet("explore", table, "--op", folder, "--coverage", "--probe", "none", "--cases", "1").records
    assert records["a"]["status"] == records["b"]["status"] == "fail"
    assert "shrunk" in records["a"] and "shrunk" not in records["b"] and "cases.csv" in records["b"]["replay"]


@pytest.mark.parametrize(("name", "one"), [("row_softmax", "float32"), ("tile_with_axis", "default_axis")])
def test_the_covering_table_reaches_what_the_search_did(opvet, name, one):
    folder = shutil.copytree(EXAMPLES / name, opvet.folder / name)
    found = opvet("explore", folder / "tests/st/kernel.csv", "-k", one, "--coverage", "--cases", "80")
    assert found.code == 0 and "never chosen" not in found.text, found.text
    names = [cells["testcase_name"] for cells in covering_rows(opvet)]
    assert 2 <= len(names) <= 12
    assert opvet("run", "opvet-out/covering.csv", "--coverage", "--out", "again").code == 0
    assert reached(opvet, "again") == reached(opvet, "opvet-out")
    cases = json.loads((opvet.folder / "opvet-out/covering.json").read_text())["cases"]
    assert [case["id"] for case in cases] == names and list(cases[0]["tensors"]["inputs"]) == ["x"]
    assert opvet("check", "opvet-out/covering.json", "--out", "checked").code == 0


@pytest.mark.parametrize(("start", "rows"), [("", {"full"}), ("if (count == 0) return;", {"empty", "full"})])
def test_an_empty_case_covers_only_what_needs_it(opvet, start, rows):
    # The loop is a neighbour's, and so is not counted.
    opvet.write(
        "common/loop.h", "template <class T> void loop(T& in, T& out, long count) {" + PARTS["body"] + "}"
    )
    includes = PARTS["kernel_includes"] + '\n#include "../../common/loop.h"'
    folder = write_operator(opvet, "twice", kernel_includes=includes, body=start + "loop(in, out, count);")
    table = opvet.table("cases.csv", [row("empty", "twice", (0,)), row("full", "twice", (40,))])
    opvet("explore", table, "--op", folder, "--coverage", "--cases", "1")
    assert {cells["testcase_name"] for cells in covering_rows(opvet)} == rows
