"""opvet mutate tells the faults that a table catches from those it misses and those that change nothing."""

from pathlib import Path

import pytest
from ascend_operators import row, write_operator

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
