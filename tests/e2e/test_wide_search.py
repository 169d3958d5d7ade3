"""explore --coverage also changes what no row varies, and asks before it blames the operator for a guess."""

import pytest
from ascend_operators import PARTS, row, write_operator
from coverage_files import covering_rows, lcov_counts, reached

# Tiling passes its choices to the kernel in the high bits of the count.
MODES = {
    "parameters": 'Input("x").DataType({ge::DT_FLOAT}); Input("rate").DataType({ge::DT_FLOAT});'
    'Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT}); Output("y").DataType({ge::DT_FLOAT});'
    'Attr("mode").AttrType(OPTIONAL).String("plain"); Attr("shift").AttrType(OPTIONAL).Int(0);',
    "arguments": "GM_ADDR x, GM_ADDR rate, GM_ADDR bias, GM_ADDR y",
    "host_includes": "#include <string>",
    "tiling": """
      if (context->GetInputShape(1)->GetStorageShape().GetShapeSize() != 1) return ge::GRAPH_FAILED;
      const gert::StorageShape* bias = context->GetOptionalInputShape(2);
      if (bias && bias->GetStorageShape().GetShapeSize() != shape.GetDim(0)) return ge::GRAPH_FAILED;
      const std::string mode = context->GetAttrs()->GetStr(0);
      if (mode == "faulty") count += 1L << 40;
      if (mode == "rare") count += 2L << 40;
      if (*context->GetAttrs()->GetInt(1) == 4321) count += 4L << 40;
      if (bias != nullptr) count += 8L << 40;
      if (context->GetDeterministic() == 1) count += 16L << 40;""",
    "body": """
      const long choices = count >> 40;
      count -= choices << 40;
      float factor = 2;
      if (choices & 1)
        factor = 3;
      if (choices & 2)
        factor = 2;  // a word
      if (choices & 4)
        factor *= 1;  // an integer
      if (choices & 8)
        factor *= 1;  // an optional input
      if (choices & 16)
        factor *= 1;  // deterministic
      if (*(__gm__ float*)rate == -0.625f)
        factor *= 1;  // a scalar
      for (long i = 0; i < count; ++i) out.SetValue(i, in.GetValue(i) * factor);""",
}
SECRETS = ("a word", "an integer", "an optional input", "deterministic", "a scalar")
FLAGS = ("--coverage", "--probe", "none")


def test_what_no_row_varies_is_found_unless_the_scope_is_narrowed(opvet):
    folder = write_operator(opvet, "twice", **MODES)
    cells = {"input_shapes": ((5, 3), (1,)), "input_dtypes": ("float32",) * 2}
    table = opvet.table("cases.csv", [row("a", "twice", (5, 3), **cells)])
    found = opvet("explore", table, "--op", folder, *FLAGS, "--cases", "300")
    lines, _ = lcov_counts(opvet)
    assert found.code == 0 and [text for text in SECRETS if lines[text] == 0] == [], found.text
    assert not any(cells.get("sim_cores") for cells in covering_rows(opvet))
    assert opvet("run", "opvet-out/covering.csv", "--op", folder, "--coverage", "--out", "again").code == 0
    assert reached(opvet, "again") == reached(opvet, "opvet-out")

    (doubt,) = [record for record in found.records.values() if "mode='faulty'" in record.get("reason", "")]
    assert doubt["status"] == "skip" and "the attribute 'mode'" in doubt["reason"]
    assert "doubtful.csv" in doubt["replay"]
    confirmed = opvet("run", "opvet-out/doubtful.csv", "--op", folder, "--out", "doubts", out="doubts")
    assert confirmed.records[doubt["case"]]["status"] == "fail"

    opvet("explore", table, "--op", folder, *FLAGS, "--cases", "40", "--vary=-ranks")
    lines, _ = lcov_counts(opvet)
    assert [text for text in SECRETS if lines[text] > 0] == []


def test_a_failure_that_hangs_on_no_guess_is_one(opvet):
    # The search near the rows starts from the row that reaches most, which the fault is not in.
    folder = write_operator(
        opvet,
        "twice",
        parameters=PARTS["parameters"] + 'Attr("mode").String();',
        tiling="""
          if (*context->GetAttrs()->GetStr(0) == 'a') {
            context->SetTilingKey(0);
            context->SetTilingKey(0);
            context->SetTilingKey(0);
          } else if (count > 20) {
            count -= 1;
          }""",
    )
    rows = [row(name, "twice", (5,), attributes={"mode": name}) for name in "ab"]
    run = opvet("explore", opvet.table("cases.csv", rows), "--op", folder, *FLAGS, "--cases", "60")
    (failure,) = [record for record in run.records.values() if record["status"] == "fail"]
    assert "_wide_" in failure["case"] and "[21]" in failure["shrunk"]["summary"]


def test_a_made_case_that_is_only_slow_neither_fails_nor_holds_up_a_timed_search(opvet):
    slow = "for (volatile long step = 0; count == 331 && step < 1L << 50;) step = step + 1;"
    folder = write_operator(opvet, "twice", body=PARTS["body"] + slow)
    table = opvet.table("cases.csv", [row("a", "twice", (3,))])
    run = opvet("explore", table, "--op", folder, *FLAGS, "--cases", "8", "--time", "100")
    (slow_case,) = [record for record in run.records.values() if record["status"] != "pass"]
    assert run.code == 0 and "[331], it found timeout" in slow_case["reason"]


def test_late_rows_run_only_if_they_have_another_kernel(opvet):
    folder = write_operator(opvet, "twice", tiling="context->SetTilingKey(count > 10);")
    table = opvet.table("cases.csv", [row(f"of_{size}", "twice", (size,)) for size in (3, 4, 11)])

    def statuses(seconds):
        records = opvet("explore", table, "--op", folder, *FLAGS, "--cases", "1", "--time", seconds).records
        return [records[f"of_{size}"]["status"] for size in (3, 4, 11)]

    assert statuses("1e-6") == ["pass", "skip", "pass"]
    assert statuses("600") == ["pass"] * 3


def test_a_row_that_is_large_for_its_passes_gives_way_to_one_on_one_core(opvet):
    folder = write_operator(
        opvet,
        "twice",
        host_includes='#include "tiling/platform/platform_ascendc.h"',
        tiling="""
          if (count > 30000 * platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv())
            context->SetTilingKey(0);""",
    )
    table = opvet.table("cases.csv", [row("large", "twice", (1 << 21,))])
    opvet("explore", table, "--op", folder, *FLAGS, "--cases", "1")
    cores = {cells["testcase_name"]: cells["sim_cores"] for cells in covering_rows(opvet)}
    assert cores == {"large_reduced": "", "large_one_core": "1"}


def test_a_smaller_copy_of_a_guessed_case_is_guessed_too(opvet):
    # The mode is only for long inputs, and tiling does not check that.
    folder = write_operator(
        opvet,
        "twice",
        parameters=PARTS["parameters"] + 'Attr("mode").AttrType(OPTIONAL).String("plain");',
        host_includes="#include <string>",
        tiling="""
          const bool is_split = std::string(context->GetAttrs()->GetStr(0)) == "split";
          if (count < 300000)
            count *= 1 - is_split;
          else if (is_split)
            count = -count;""",
        body="if (count < 0)\ncount = -count;  // split\n" + PARTS["body"],
    )
    table = opvet.table("cases.csv", [row("long", "twice", (300000,))])
    run = opvet("explore", table, "--op", folder, *FLAGS, "--cases", "40")
    assert run.code == 0 and lcov_counts(opvet)[0]["split"] > 0, run.text
    (copy,) = [record for name, record in run.records.items() if "_wide_" in name and "_reduced" in name]
    assert copy["status"] == "skip" and "the attribute 'mode'" in copy["reason"]


# Doubles as many elements as `used` says, and clears the others.
PREFIX = {
    "parameters": 'Input("x").DataType({ge::DT_FLOAT}); Input("used").DataType({ge::DT_INT64});'
    'Output("y").DataType({ge::DT_FLOAT});',
    "arguments": "GM_ADDR x, GM_ADDR used, GM_ADDR y",
    "tiling": "if (context->GetInputShape(1)->GetStorageShape().GetShapeSize() != 1)return ge::GRAPH_FAILED;",
    "golden": "np.where(np.arange(x.size).reshape(x.shape) < others[0].item(), x * 2, 0)",
}
PREFIX_BODY = """
  for (long i = 0; i < count; ++i) out.SetValue(i, 0);
  for (long i = 0; i < *(__gm__ long*)used; ++i) out.SetValue(i, in.GetValue(i) * 2);"""


def explore_prefix(opvet, used, fault=""):
    folder = write_operator(opvet, "twice", body=PREFIX_BODY + fault, **PREFIX)
    cells = {
        "input_shapes": ((500,), (1,)),
        "input_dtypes": ("float32", "int64"),
        "input_data_ranges": ((-1, 1), (used, used)),
    }
    table = opvet.table("cases.csv", [row("a", "twice", (500,), **cells)])
    return opvet("explore", table, "--op", folder, *FLAGS, "--cases", "40")


def test_an_overrun_by_a_count_that_fits_only_the_rows_sizes_is_in_doubt(opvet):
    run = explore_prefix(opvet, 300)
    assert run.code == 0 and "that the values of 'used' fit other sizes" in run.text, run.text


@pytest.mark.parametrize(
    ("used", "fault"),
    [
        (1, "if (count % 2 == 1) out.SetValue(count, 0);"),
        (499, "if (count % 2 == 1 && *(__gm__ long*)used > 0) out.SetValue(count, 0);"),
        (300, "if (count == 500 && *(__gm__ long*)used > 0) out.SetValue(count, 0);"),
    ],
    ids=["whatever_the_count", "count_moves_with_its_dim", "in_the_row"],
)
def test_any_other_overrun_beside_a_count_fails(opvet, used, fault):
    run = explore_prefix(opvet, used, fault)
    assert run.code == 1 and "out_of_bounds" in run.text, run.text
