"""Debugging on the simulator: prints, logs, assertions, endless loops, chains of calls and gdb."""

import contextlib
import os
import pty
import re
import select
from pathlib import Path

import pytest
from ascend_operators import PARTS, row, write_operator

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


@pytest.mark.parametrize(
    ("place", "status", "kinds"),
    [("i", "skip", set()), ("0", "fail", {"timeout"}), ("i - 1", "fail", {"out_of_bounds"})],
)
def test_a_kernel_that_runs_out_of_time_is_only_slow_while_it_writes_new_results(opvet, place, status, kinds):
    body = f"""for (long i = 0; i < count; ++i) {{
      for (long wait = 0; wait < 3'000'000; ++wait) {{}}
      out.SetValue({place}, 1);
    }}"""
    folder = write_operator(opvet, "twice", body=body)
    table = opvet.table("cases.csv", [row("slow", "twice", (1 << 20,))])
    run = opvet("run", table, "--op", folder, "--timeout", 8)
    assert (run.status("slow"), run.kinds("slow")) == (status, kinds), run.said("slow")
    assert ("raise --timeout" in run.said("slow")) == ("timeout" not in kinds)


def test_a_long_loop_that_ends_is_left_alone(opvet):
    folder = write_operator(opvet, "twice", body=LOOPS)
    run = opvet("run", opvet.table("cases.csv", [row("long", "twice", (4,))]), "--op", folder)
    assert run.code == 0, run.text


@pytest.mark.parametrize(
    "assertion",
    [
        "ASSERT(count != 3);",
        'ASSERT_MSG(count != 3, "three");',
        'ASCENDC_ASSERT(count != 3, { KERNEL_LOG(KERNEL_ERROR, "%d, %d", 1, 2); });',
        'ascendc_assert(count != 3, "three");',
        "assert(count != 3);",
    ],
)
def test_every_form_of_assertion_fires(opvet, assertion):
    folder = write_operator(opvet, "twice", body=assertion + PARTS["body"])
    table = opvet.table("cases.csv", [row("holds", "twice", (2,)), row("breaks", "twice", (3,))])
    run = opvet("run", table, "--op", folder)
    assert run.status("holds") == "pass" and "(count != 3) stops the kernel" in run.text


def test_an_assertion_that_the_device_never_compiles_need_not_compile(opvet):
    folder = write_operator(opvet, "twice", body="ASSERT(long_gone > 0);" + PARTS["body"])
    assert opvet("run", opvet.table("cases.csv", [row("a", "twice", (2,))]), "--op", folder).code == 0


def test_tilings_log_is_shown_from_the_level_that_is_asked_for(opvet):
    logs = 'printf("plain\\n"); OP_LOGD(context, "fine %ld", count); OP_LOGW(context, "coarse");'
    includes = '#include <cstdio>\n#include "log/log.h"'
    folder = write_operator(opvet, "twice", tiling=logs, host_includes=includes)
    command = ("run", opvet.table("cases.csv", [row("a", "twice", (2,))]), "--op", folder)
    for level, shown in {
        "3": ["plain"],
        "2": ["plain", "coarse"],
        "0": ["plain", "fine 2", "coarse"],
    }.items():
        run = opvet(*command, env={"ASCEND_GLOBAL_LOG_LEVEL": level})
        assert re.findall(r"tiling: (?:[A-Z]+ twice_tiling.cpp:\d+: )?(.*)", run.text) == shown


HELPERS = """
void inner(AscendC::LocalTensor<float>& local, long index) { local.SetValue(index, 0); }
void outer(AscendC::LocalTensor<float>& local, long index) { inner(local, index); }
constexpr float FACTOR = 2;
"""

OVERRUN = """
  AscendC::TPipe pipe;
  AscendC::TBuf<> buffer;
  pipe.InitBuffer(buffer, 32);
  auto local = buffer.Get<float>();
  local.SetValue(1, 1.5f);
  if (count == 8) outer(local, count);
"""


@pytest.fixture
def overrun(opvet):
    folder = write_operator(opvet, "twice", kernel_includes=HELPERS, body=OVERRUN + PARTS["body"])
    return (
        "run",
        opvet.table("cases.csv", [row("over", "twice", (8,)), row("fine", "twice", (2,))]),
        "--op",
        folder,
    )


def test_a_finding_in_a_helper_shows_the_calls_that_led_to_it(opvet, overrun):
    message = opvet(*overrun).records["over"]["findings"][0]["message"]
    assert re.fullmatch(r"twice.cpp:4: core 0: .*\n  called from twice.cpp:5, from twice.cpp:19", message)


def debug_in_terminal(opvet, arguments, commands):
    """Types each command at gdb's prompt. Returns what the terminal showed, and the exit status."""
    pid, terminal = pty.fork()
    if pid == 0:
        os.chdir(opvet.folder)
        os.execve(opvet.program, [opvet.program, *arguments, "--gdb"], opvet.environment | {"TERM": "dumb"})
    shown, typed = "", 0
    with contextlib.suppress(OSError):
        while select.select([terminal], [], [], 120)[0]:
            shown += os.read(terminal, 4096).decode()
            if typed < min(shown.count("(gdb) "), len(commands)):
                os.write(terminal, f"{commands[typed]}\n".encode())
                typed += 1
    os.close(terminal)
    return shown, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def test_gdb_stops_at_the_finding_and_prints_a_local_tensor(opvet, overrun):
    shown, status = debug_in_terminal(
        opvet, [*overrun, "-k", "over"], ["print index", "print local", "continue"]
    )
    assert "opvet: twice.cpp:4: core 0: SetValue" in shown and "$1 = 8" in shown, shown
    assert "$2 = LocalTensor of 8 float32 at byte 0 of UB = {?, 1.5, ?, ?, ?, ?, ?, ?}" in shown
    assert status == 1


@pytest.mark.parametrize("name", ["row_softmax", "tile_with_axis"])
def test_with_no_finding_gdb_stops_at_the_kernels_start(opvet, name):
    table = Path(__file__).parents[2] / "examples" / name / "tests/st/kernel.csv"
    shown, status = debug_in_terminal(opvet, ["run", table, "--smallest", "1"], ["frame", "continue"])
    assert re.search(rf"#0 +{name}\b.*\sat .*{name}.cpp:", shown, re.DOTALL) and status == 0, shown


def test_gdb_takes_one_case(opvet, overrun):
    run = opvet(*overrun, "--gdb")
    assert run.code == 2 and "2 are selected" in run.text
