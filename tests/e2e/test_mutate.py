"""opvet mutate tells the faults that a table catches from those it misses and those that change nothing."""

import csv
from pathlib import Path

import pytest
from ascend_operators import PARTS, row, write_operator

EXAMPLES = Path(__file__).parents[2] / "examples"

BODY = """
  using namespace AscendC;
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 32768);
  auto local = buffer.Get<float>();
  for (long start = 0; start < count; start += 4096) {
    const int length = count - start < 4096 ? count - start : 4096;
    const DataCopyExtParams burst{1, uint32_t(length * 4), 0, 0, 0};
    DataCopyPad(local, in[start], burst, DataCopyPadExtParams<float>());
    SetFlag<HardEvent::MTE2_V>(0);
    WaitFlag<HardEvent::MTE2_V>(0);  // needed
    Adds(local, local, 0.0f, length);  // idle
    Muls(local, local, 2.0f, length);  // doubles
    SetFlag<HardEvent::V_MTE3>(0);
    WaitFlag<HardEvent::V_MTE3>(0);
    DataCopyPad(out[start], local, burst);  // stores
    SetFlag<HardEvent::MTE3_MTE2>(0);
    WaitFlag<HardEvent::MTE3_MTE2>(0);  // between passes
  }
  PipeBarrier<PIPE_ALL>();  // needless
"""


def by_remark(run):
    return {
        (record["details"]["source"].rpartition("// ")[2], name.rpartition(":")[2]): record
        for name, record in run.records.items()
    }


@pytest.fixture
def aligned(opvet):
    folder = write_operator(opvet, "twice", body=BODY)
    return opvet.table("cases.csv", [row("aligned", "twice", (64,))]), "--op", folder


def test_each_mutant_is_caught_missed_or_equivalent(opvet, aligned):
    run = opvet("mutate", *aligned, "--explore", "--cases", "60")
    mutants = by_remark(run)
    statuses = {
        ("doubles", "dropped"): "pass",
        ("doubles", "constant"): "pass",
        ("doubles", "shorter"): "pass",
        ("idle", "constant"): "pass",
        ("needed", "no_event"): "pass",
        ("stores", "longer"): "pass",
        ("stores", "destination_moved"): "pass",
        ("doubles", "rounded_down"): "fail",
        ("stores", "rounded_up"): "fail",
        ("between passes", "no_event"): "fail",
        ("doubles", "longer"): "skip",
        ("needless", "dropped"): "skip",
    }
    assert run.code == 1 and {key: mutants[key]["status"] for key in statuses} == statuses
    assert mutants["needed", "no_event"]["details"]["caught_as"].startswith("race")
    survivor = mutants["stores", "rounded_up"]
    assert "no row makes a call that this alters" in survivor["findings"][0]["message"]
    assert survivor["details"]["caught_by_made_case"] in (opvet.folder / "opvet-out/catching.csv").read_text()

    assert opvet("run", "opvet-out/catching.csv", "--out", "plain").code == 0
    both = opvet("mutate", "opvet-out/catching.csv", *aligned, "--cases", "60", "--out", "both", out="both")
    assert both.code == 0, both.text


def test_a_survivor_is_not_called_equivalent_for_want_of_time(opvet, aligned):
    mutants = by_remark(opvet("mutate", *aligned, "--cases", "60", "--time", "1e-9"))
    assert mutants["doubles", "dropped"]["status"] == "pass"
    assert mutants["needless", "dropped"]["status"] == "fail"
    assert not any("caught_by_made_case" in mutant["details"] for mutant in mutants.values())


def test_without_made_cases_nothing_is_called_equivalent(opvet, aligned):
    run = opvet("mutate", *aligned, "--cases", "0", "--mutant", "*:PipeBarrier:*")
    assert [record["status"] for record in run.records.values()] == ["fail"]
    assert len(opvet("mutate", *aligned, "--cases", "0", "--sample", "3").records) == 3


def test_a_loose_tolerance_lets_a_wrong_result_survive(opvet):
    folder = write_operator(opvet, "twice", body=BODY)
    table = opvet.table("cases.csv", [row("loose", "twice", (64,), absolute_precision=100)])
    run = opvet("mutate", table, "--op", folder, "--cases", "20", "--mutant", "*:Muls:constant")
    assert run.code == 1 and "results change, and still pass" in run.text


def test_a_mutant_that_only_the_rows_range_hides_is_not_skipped(opvet):
    body = BODY.replace("Adds(local, local, 0.0f, length);  // idle", "Abs(local, local, length);")
    folder = write_operator(opvet, "twice", body=body, golden="np.abs(x) * 2")
    table = opvet.table("cases.csv", [row("positive", "twice", (64,), input_data_ranges=((1, 2),))])
    run = opvet("mutate", table, "--op", folder, "--cases", "40", "--mutant", "*:Abs:dropped")
    (record,) = run.records.values()
    assert record["status"] == "fail" and "caught_by_made_case" in record["details"]


def catching_rows(opvet):
    with (opvet.folder / "opvet-out/catching.csv").open() as file:
        return list(csv.DictReader(file))


def written_row_catches(opvet, folder, table, mutant):
    run = opvet("mutate", table, "--op", folder, "--explore", "--cases", "2", "--mutant", mutant)
    assert [record["status"] for record in run.records.values()] == ["fail"], run.text
    flags = ("--op", folder, "--cases", "0", "--mutant", mutant, "--out", "again")
    again = opvet("mutate", "opvet-out/catching.csv", *flags, out="again")
    return [record["status"] for record in again.records.values()] == ["pass"]


def test_a_fault_that_padding_hides_gets_a_row_of_whole_blocks(opvet):
    body = BODY.replace("2.0f, length);", "2.0f, (length + 15) / 16 * 16);")
    folder = write_operator(opvet, "twice", body=body)
    table = opvet.table("cases.csv", [row("ragged", "twice", (21,))])
    assert written_row_catches(opvet, folder, table, "*:Muls:shorter")
    assert "sim_cores" not in catching_rows(opvet)[0]


def test_a_constant_input_does_not_hide_what_whole_blocks_show(opvet):
    body = BODY.replace("2.0f, length);", "2.0f, (length + 255) / 256 * 256);")
    folder = write_operator(opvet, "twice", body=body)
    table = opvet.table("cases.csv", [row("zeros", "twice", (1021,), input_data_ranges=((0, 0),))])
    assert written_row_catches(opvet, folder, table, "*:Muls:shorter")
    assert catching_rows(opvet)[0]["input_shapes"] == "((1024,),)"


def test_two_lengths_are_made_whole_at_once(opvet):
    body = """
      AscendC::TPipe pipe;
      AscendC::TBuf<> buffer;
      pipe.InitBuffer(buffer, 32);
      auto factor = buffer.Get<float>();
      factor.SetValue(0, 2);  // only for whole tiles
      const float own = count < 0 ? factor.GetValue(0) : 2;
      for (long i = 0; i < count || i < -count; ++i) out.SetValue(i, in.GetValue(i) * own);"""
    tiling = "if (shape.GetDimNum() == 4 && shape.GetDim(1) == 64 && shape.GetDim(3) == 64) count = -count;"
    folder = write_operator(opvet, "twice", body=body, tiling=tiling)
    table = opvet.table("cases.csv", [row("a", "twice", (3, 5, 7, 9))])
    line = (folder / "op_kernel/twice.cpp").read_text().partition("// only for")[0].count("\n") + 1
    assert written_row_catches(opvet, folder, table, f"twice.cpp:{line}:SetValue:dropped")


def test_a_buffer_that_only_another_tiling_key_fills_is_filled(opvet):
    body = BODY.replace("InitBuffer(buffer, 32768)", "InitBuffer(buffer, 16384)")
    folder = write_operator(opvet, "twice", body=body, tiling="context->SetTilingKey(count > 1000);")
    table = opvet.table("cases.csv", [row("a", "twice", (64,))])
    assert written_row_catches(opvet, folder, table, "*:Muls:longer")


def test_a_pursuit_that_the_operators_own_fault_stops_goes_on_in_another_kernel(opvet):
    # The kernel for two axes is wrong on all but tiny cases.
    tiling = (
        "context->SetTilingKey(shape.GetDimNum() == 2); if (shape.GetDimNum() == 2 && count > 64) --count;"
    )
    folder = write_operator(opvet, "twice", body=BODY, tiling=tiling)
    rows = [row(f"of_{size}", "twice", (2, size)) for size in (3, 4, 5)] + [row("flat", "twice", (5000,))]
    flags = ("--op", folder, "--cases", "1", "--mutant", "*:PipeBarrier:*")
    run = opvet("mutate", opvet.table("cases.csv", rows), *flags)
    assert [record["status"] for record in run.records.values()] == ["skip"], run.text


def test_a_longer_length_is_pursued_in_a_second_kernel(opvet):
    body = BODY.replace("InitBuffer(buffer, 32768)", "InitBuffer(buffer, TILING_KEY_IS(1) ? 16384 : 32768)")
    tiling = "context->SetTilingKey(shape.GetDimNum() == 7);"
    folder = write_operator(opvet, "twice", body=body, tiling=tiling)
    rows = [row("roomy", "twice", (2, 3)), row("tight", "twice", (1,) * 6 + (1000,))]
    assert written_row_catches(opvet, folder, opvet.table("cases.csv", rows), "*:Muls:longer")


def test_a_factor_of_zero_does_not_hide_what_needs_other_values_too(opvet):
    body = BODY.replace("Adds(local, local, 0.0f, length);  // idle", "Mins(local, local, 100.0f, length);")
    folder = write_operator(
        opvet,
        "twice",
        parameters=PARTS["parameters"] + 'Attr("scale").Float();',
        tiling="count = count << 8 | long(*context->GetAttrs()->GetFloat(0) * 4) & 255;",
        body="const float scale = int8_t(count) / 4.0f; count >>= 8;" + body.replace("2.0f", "scale"),
        golden="np.minimum(x, 100) * kwargs['scale']",
    )
    table = opvet.table("cases.csv", [row("a", "twice", (512,), attributes={"scale": 0.0})])
    assert written_row_catches(opvet, folder, table, "*:Mins:dropped")


@pytest.mark.parametrize(("size", "statuses"), [(64, set()), (70, {"pass"})])
def test_a_call_on_no_lane_is_not_reached(opvet, size, statuses):
    tail = """
      Muls(local, local, 2.0f, 64);
      PipeBarrier<PIPE_V>();
      auto* rest = (__ubuf__ float*)local.GetPhyAddr() + 64;
      __VEC_SCOPE__ {
        uint32_t left = length - 64;
        MicroAPI::MaskReg mask = MicroAPI::UpdateMask<float>(left);
        MicroAPI::RegTensor<float> lanes;
        MicroAPI::LoadAlign(lanes, rest);
        MicroAPI::Add(lanes, lanes, lanes, mask);
        MicroAPI::StoreAlign(rest, lanes, mask);
      }"""
    body = BODY.replace("Muls(local, local, 2.0f, length);  // doubles", tail)
    folder = write_operator(opvet, "twice", chip="ascend950", body=body)
    table = opvet.table("cases.csv", [row("a", "twice", (size,))])
    mutants = ("--mutant", "*:Add:*", "--mutant", "*:StoreAlign:*")
    run = opvet("mutate", table, "--op", folder, "--cases", "0", *mutants)
    assert {record["status"] for record in run.records.values()} == statuses, run.text


def test_a_row_that_runs_twice_for_determinism_sees_no_change_where_there_is_none(opvet):
    folder = write_operator(opvet, "twice", body=BODY)
    table = opvet.table("cases.csv", [row("a", "twice", (64,), attributes={"batch_deterministic_level": 1})])
    run = opvet("mutate", table, "--op", folder, "--cases", "0", "--mutant", "*:PipeBarrier:*")
    assert "no row's results change" in run.text


def test_a_wait_between_passes_gets_a_row_with_few_cores(opvet):
    body = BODY.replace(
        "start = 0; start < count; start += 4096",
        "start = GetBlockIdx() * 4096; start < count; start += GetBlockNum() * 4096",
    )
    folder = write_operator(
        opvet,
        "twice",
        body=body,
        host_includes='#include "tiling/platform/platform_ascendc.h"',
        tiling="*context->GetTilingData<long>() = count; return context->SetBlockDim("
        "platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv());",
    )
    table = opvet.table("cases.csv", [row("short", "twice", (64,))])
    line = (folder / "op_kernel/twice.cpp").read_text().partition("// between passes")[0].count("\n") + 1
    assert written_row_catches(opvet, folder, table, f"twice.cpp:{line}:WaitFlag:no_event")
    assert [cells["sim_cores"] for cells in catching_rows(opvet)] == ["1"]

    rows = [
        row(name, "twice", (64,), sim_cores=cores)
        for name, cores in (("three", 3), ("all", None), ("none", 0))
    ]
    records = opvet("run", opvet.table("cores.csv", rows), "--op", folder).records
    assert [records[name]["details"]["block_dim"] for name in ("three", "all")] == ["3", "40"]
    assert "sim_cores" in records["none"]["reason"]


def test_a_plugins_loose_tolerance_gives_way_in_the_written_row(opvet):
    folder = write_operator(opvet, "twice", body=BODY)
    (folder / "tests/assets/golden.py").write_text(
        "__spec__ = {'twice': 'Twice'}\n"
        "class Twice:\n"
        "    tolerance = {'float32': {'standard': 'isclose', 'atol': 1e30}}\n"
        "    @staticmethod\n"
        "    def golden(x, **others):\n"
        "        return x * 2\n"
    )
    table = opvet.table("cases.csv", [row("a", "twice", (64,))])
    assert written_row_catches(opvet, folder, table, "*:Muls:constant")
    assert catching_rows(opvet)[0]["standard"] == "auto"


def test_special_values_judge_though_the_operator_is_wrong_on_some(opvet):
    body = BODY.replace("Adds(local, local, 0.0f, length);  // idle", "Mins(local, local, 100.0f, length);")
    golden = "np.where(x == 0, 1, np.minimum(x, 100) * 2)"
    folder = write_operator(opvet, "twice", body=body, golden=golden)
    table = opvet.table("cases.csv", [row("a", "twice", (64,))])
    assert written_row_catches(opvet, folder, table, "*:Mins:dropped")
    steps = catching_rows(opvet)[0]["probe"].split()
    assert "special:sweep" in steps and "special:zeros" not in steps


def test_an_attributes_value_is_planted_among_the_inputs(opvet):
    body = """
      AscendC::TPipe pipe;
      AscendC::TBuf<> buffer;
      pipe.InitBuffer(buffer, 32);
      auto fallback = buffer.Get<float>();
      fallback.SetValue(0, 5);  // only for 777
      for (long i = 0; i < count; ++i) out.SetValue(i, in.GetValue(i) == 777 ? fallback.GetValue(0) : 0);"""
    parameters = PARTS["parameters"] + 'Attr("marker").Int();'
    folder = write_operator(opvet, "twice", body=body, parameters=parameters, golden="(x == 777) * x / 155.4")
    table = opvet.table("cases.csv", [row("a", "twice", (64,), attributes={"marker": 777})])
    line = (folder / "op_kernel/twice.cpp").read_text().partition("// only for")[0].count("\n") + 1
    assert written_row_catches(opvet, folder, table, f"twice.cpp:{line}:SetValue:dropped")
    assert "777" in catching_rows(opvet)[0]["input_data_ranges"]


def test_a_mutant_whose_pursuit_ran_out_of_time_is_not_skipped(opvet, aligned):
    run = opvet("mutate", *aligned, "--time", "1e-6", "--mutant", "*:PipeBarrier:*")
    assert [record["status"] for record in run.records.values()] == ["fail"]


def test_a_row_that_fails_by_itself_catches_nothing(opvet):
    folder = write_operator(opvet, "twice", body=BODY, golden="x * 3")
    run = opvet(
        "mutate", opvet.table("cases.csv", [row("a", "twice", (64,))]), "--op", folder, "--cases", "0"
    )
    assert run.code == 1 and list(run.records) == ["a"] and "judges no mutant" in run.text


def test_other_cases_than_a_simulated_operators_are_refused(opvet):
    run = opvet("mutate", EXAMPLES / "numpy/cases.csv")
    assert run.code == 2 and "no case of an Ascend C operator" in run.text


@pytest.mark.parametrize(("name", "one"), [("row_softmax", "one_column"), ("tile_with_axis", "default_axis")])
def test_one_row_of_an_example_misses_faults_that_the_written_rows_catch(opvet, name, one):
    table = EXAMPLES / name / "tests/st/kernel.csv"
    run = opvet("mutate", table, "-k", one, "--explore", "--cases", "30", "--sample", "12")
    found = [name for name, record in run.records.items() if "caught_by_made_case" in record["details"]]
    assert found and {"pass", "fail"} <= {record["status"] for record in run.records.values()}
    chosen = [word for name in found for word in ("--mutant", name)]
    again = opvet("mutate", "opvet-out/catching.csv", "--cases", "0", *chosen, "--out", "again", out="again")
    assert again.code == 0 and sorted(again.records) == sorted(found)
