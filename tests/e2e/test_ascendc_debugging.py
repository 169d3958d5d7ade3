"""What a simulated kernel prints reaches its author, and a kernel that never ends is stopped at its line."""

import re

import pytest
from ascend_operators import row, write_operator

PRINTING = r"""
  AscendC::TPipe pipe;
  AscendC::TBuf<> buffer;
  pipe.InitBuffer(buffer, 32);
  auto local = buffer.Get<float>();
  local.SetValue(0, 1.5f);
  AscendC::printf("%s holds %ld, ", "x", count);
  AscendC::printf("%d %u %x %.2f %f\n", -1, 7u, 255, 0.25f, half(2));
  AscendC::printf("%d\n", 0.5f);
  printf("plain \033[2J\n");
  AscendC::DumpTensor(local, 5, 3);
  for (long i = 0; i < count; ++i) out.SetValue(i, in.GetValue(i) * (count == 3 ? 1 : FACTOR));
  AscendC::DumpAccChkPoint(out, 6, 1, 100);
"""

LOOPS = """
  volatile bool always = true;
  if (count == 1) while (always) {}  // spins
  for (long i = 0; count == 2; i += count / 4) out.SetValue(i, in.GetValue(i));  // stalls
  for (unsigned long i = 1; count == 3 && i != 0; i += 2) {}  // counts
  // Each of these changes one thing only, for more than a second: a variable, then a static one.
  static long left;
  for (long i = 0; count == 4 && i < 3'000'000'000; ++i) {}
  for (left = 0; count == 4 && left < 500'000'000; ++left) {}
  for (long i = 0; i < count; ++i) out.SetValue(i, in.GetValue(i) * FACTOR);
"""


def test_prints_go_to_the_terminal_for_one_case_and_else_to_the_failures_folder(opvet):
    folder = write_operator(
        opvet, "twice", body=PRINTING, kernel_includes="#include <cstdio>\nfloat FACTOR = 2;"
    )
    table = opvet.table("cases.csv", [row("right", "twice", (2,)), row("wrong", "twice", (3,))])

    alone = opvet("run", table, "--op", folder, "-k", "right")
    assert alone.code == 0, alone.text
    assert "core 0: x holds 2, -1 7 ff 0.25 2.000000\n" in alone.text
    assert "core 0: (the arguments do not fit this format) %d" in alone.text
    assert "core 0: plain ?[2J" in alone.text
    assert re.search(
        r"core 0: DumpTensor 5 at twice.cpp:\d+: 3 of float in UB\n *core 0: 1.5 \? \?\n", alone.text
    )
    assert re.search(r"100 of float in output y.*\n *core 0: \S+ \(the rest is out of bounds\)", alone.text)

    both = opvet("run", table, "--op", folder)
    assert both.status("right") == "pass" and "x holds" not in both.text + str(both.records)
    prints = opvet.folder / both.records["wrong"]["details"]["prints"]
    assert prints.read_text().startswith("core 0: x holds 3") and prints.name in both.text

    opvet("run", table, "--op", folder, "-k", "right")
    assert not prints.parent.exists()


@pytest.mark.parametrize(
    ("count", "timeout", "line", "said"),
    [
        (1, 200, "spins", "endless loop"),
        (2, 200, "stalls", "endless loop"),
        (3, 8, "counts", "still running"),
    ],
)
def test_a_kernel_that_never_ends_is_stopped_at_its_line(opvet, count, timeout, line, said):
    folder = write_operator(opvet, "twice", body=LOOPS)
    table = opvet.table("cases.csv", [row("loop", "twice", (count,))])
    run = opvet("run", table, "--op", folder, "--timeout", timeout)
    source = (folder / "op_kernel/twice.cpp").read_text().splitlines()
    number = next(at for at, text in enumerate(source, 1) if text.endswith(f"// {line}"))
    assert run.kinds("loop") == {"timeout"}
    assert f"twice.cpp:{number}: core 0: " in run.said("loop") and said in run.said("loop")


def test_a_long_loop_that_ends_is_left_alone(opvet):
    folder = write_operator(opvet, "twice", body=LOOPS)
    run = opvet("run", opvet.table("cases.csv", [row("long", "twice", (4,))]), "--op", folder)
    assert run.code == 0, run.text
