"""A long run loses nothing: kills, a full disk, shards and their merge."""

import random
import resource
import subprocess
import time

import numpy as np
import pytest
from runs import UNRULY, journal_cases, mixed_rows, row, verdicts, wait_until


def test_twenty_kills_leave_every_case_recorded_once(opvet):
    rows = mixed_rows(1500, seconds=0.004)
    command = ("run", opvet.table("cases.csv", rows), *UNRULY, "-j", 2, "--resume")
    out = opvet.folder / "opvet-out"
    chance = random.Random(1)
    for kill in range(20):
        enough = len(journal_cases(out)) + chance.randint(1, 30)
        running = opvet.start(*command)
        # Some kills come during start-up, the rest between or inside cases.
        if kill % 4:
            wait_until(lambda enough=enough: len(journal_cases(out)) >= enough)
        time.sleep(chance.uniform(0, 0.02))
        running.kill()
        running.communicate()
        assert running.returncode == -9
    run = opvet(*command)
    assert sorted(journal_cases(out)) == sorted(case["testcase_name"] for case in rows)
    assert set(run.not_passed()) == {f"c{i}" for i in range(0, 1500, 7)}


def test_a_full_disk_tears_only_the_last_line(opvet):
    table = opvet.table("cases.csv", [row(f"c{i}", seconds=0.01 * (i < 200)) for i in range(1500)])
    most = 400_003
    running = opvet.start("run", table, *UNRULY, "-j", 1)
    # The limit would also hold for shared memory, which grows over the first few cases.
    wait_until(lambda: len(journal_cases(opvet.folder / "opvet-out")) >= 20)
    resource.prlimit(running.pid, resource.RLIMIT_FSIZE, (most, most))
    text = running.communicate()[0].decode()
    assert running.returncode == 2 and "--resume" in text
    assert not (opvet.folder / "opvet-out/results.jsonl").read_bytes().endswith(b"\n")
    run = opvet("run", table, *UNRULY, "--resume")
    assert run.code == 0 and len(journal_cases(run.out)) == len(run.records) == 1500


@pytest.fixture
def unfinished(opvet):
    """The command of a run that has three of its ten records."""
    plugin = opvet.write("plugins/unruly.py", UNRULY[1].read_text())
    command = ("run", opvet.table("cases.csv", mixed_rows(10, log="log")), "--plugin", plugin, "-j", 1)
    journal = opvet(*command).out / "results.jsonl"
    journal.write_text(
        "".join(journal.read_text().splitlines(keepends=True)[:4]) + '{"id": "cases.csv::c3", "ca'
    )
    (opvet.folder / "log").unlink()
    return command


def test_resume_runs_only_what_has_no_record(opvet, unfinished):
    assert len(opvet(*unfinished, "--resume").records) == 10
    assert len((opvet.folder / "log").read_text().splitlines()) == 7


@pytest.mark.parametrize("what", ["cases", "plugins", "seed", "flags"])
def test_resume_refuses_a_changed_run(opvet, unfinished, what):
    if what in ("cases", "plugins"):
        file = unfinished[1 if what == "cases" else 3]
        file.write_text(file.read_text().replace("well", "good"))
    more = {"seed": ["--seed", 1], "flags": ["--standard", "cosine"]}.get(what, [])
    run = opvet(*unfinished, "--resume", *more)
    assert run.code == 2 and f"the {what} changed" in run.text
    assert len(run.records) == 3


@pytest.mark.parametrize(("flag", "path"), [("--op", "op"), ("--library", "op/kernel.cpp")])
def test_resume_refuses_changed_code_under_test(opvet, flag, path):
    source = opvet.write("op/kernel.cpp", "// before")
    command = ("run", opvet.table("cases.csv", [row("c")]), *UNRULY, flag, path)
    opvet(*command)
    opvet.write("op/notes.txt", "no source")
    assert opvet(*command, "--resume").code == 0
    source.write_text("// after")
    assert "the code under test changed" in opvet(*command, "--resume").text
    assert opvet(*command, "--rerun-failed").code == 0


@pytest.mark.parametrize("changed", ["helper.py", "libfactor.so", "x.npy"])
def test_resume_refuses_when_something_that_was_loaded_has_changed(opvet, changed):
    def write(factor):
        return {
            "helper.py": lambda: opvet.write("helper.py", f"def twice(x): return x * {factor}"),
            "x.npy": lambda: np.save(opvet.folder / "x.npy", np.full(64, factor, np.float32)),
            "libfactor.so": lambda: subprocess.run(
                ["cc", "-shared", "-xc", "-", "-o", opvet.folder / "libfactor.so"],
                input=f"int factor = {factor};".encode(),
                check=True,
            ),
        }

    for writer in write(2).values():
        writer()
    opvet.write(
        "ops.py",
        "import ctypes, numpy as np\n"
        "def double(x: np.ndarray):\n"
        "    import helper\n"
        "    ctypes.CDLL('./libfactor.so')\n"
        "    return helper.twice(x)\n"
        "def golden(x: np.ndarray): return x + x\n",
    )
    case = row("c") | {
        "api_name": "ops.double",
        "golden_api": "ops.golden",
        "manual_tensor_binaries": "x.npy",
    }
    command = ("run", opvet.table("cases.csv", [case]))
    assert opvet(*command, "--resume").code == 0
    write(2)[changed]()
    opvet.write("unrelated.py", "")
    assert opvet(*command, "--resume").code == 0
    write(30)[changed]()
    refused = opvet(*command, "--resume")
    assert refused.code == 2 and f"{changed} changed" in refused.text
    assert opvet(*command, "--rerun-failed").code == 0
    assert opvet(*command, "--resume").code == 2


def test_a_new_run_keeps_an_unfinished_journal(opvet, unfinished):
    before = (opvet.folder / "opvet-out/results.jsonl").read_bytes()
    run = opvet(*unfinished)
    assert "results.unfinished-1.jsonl" in run.text
    assert (run.out / "results.unfinished-1.jsonl").read_bytes() == before
    assert "unfinished" not in opvet(*unfinished).text


def test_check_leaves_a_runs_results_alone(opvet):
    table = opvet.table("cases.csv", mixed_rows(2))
    opvet("run", table, *UNRULY)
    checked = opvet("check", table)
    assert (checked.code, checked.status("c0")) == (0, "fail") and "nothing was run" in checked.text
    assert journal_cases(checked.out / "check") == ["c0", "c1"]


@pytest.mark.parametrize("text", ["", "not a journal\n"])
def test_check_works_beside_a_journal_that_cannot_be_read(opvet, text):
    journal = opvet.write("opvet-out/results.jsonl", text)
    checked = opvet("check", opvet.table("cases.csv", mixed_rows(2)), out="opvet-out/check")
    assert (checked.code, list(checked.records), journal.read_text()) == (0, ["c0", "c1"], text)


def test_two_runs_cannot_share_a_folder(opvet):
    table = opvet.table("cases.csv", [row("stuck", how="hang", log="log")])
    with opvet.start("run", table, *UNRULY) as first:
        wait_until((opvet.folder / "log").exists)
        second = opvet("run", table, *UNRULY)
        first.kill()
    assert second.code == 2 and "another run" in second.text


def test_rerun_failed_runs_the_failures_alone(opvet):
    table = opvet.table("cases.csv", mixed_rows(10))
    assert opvet("run", table, *UNRULY).code == 1
    run = opvet("run", table, *UNRULY, "--rerun-failed", env={"UNRULY_MENDED": "1"})
    assert run.code == 0 and sorted(journal_cases(run.out)[10:]) == ["c0", "c7"]


def test_shards_merge_to_the_verdicts_of_one_run(opvet):
    table = opvet.table("cases.csv", [*mixed_rows(30), *(row(f"big{i}", 1 << 18) for i in range(3))])
    whole = opvet("run", table, *UNRULY)
    for i in range(3):
        shard = opvet("run", table, *UNRULY, "--shard", f"{i}/3", "--out", f"s{i}", out=f"s{i}")
        assert len(shard.records) == 11 and sum(case.startswith("big") for case in shard.records) == 1
    merged = opvet("report", "s0", "s1", "s2", "--out", "merged", out="merged")
    assert verdicts(merged) == verdicts(whole)
    assert (merged.out / "junit.xml").exists()


def test_a_merge_fails_for_a_missing_or_doubled_case(opvet):
    table = opvet.table("cases.csv", [row(f"c{i}") for i in range(6)])
    for i in range(2):
        opvet("run", table, *UNRULY, "--shard", f"{i}/2", "--out", f"s{i}")
    assert opvet("report", "s0", "s1").code == 0
    doubled = opvet("report", "s0", "s1", "s1")
    assert doubled.code == 1 and "doubled" in doubled.text
    alone = opvet("report", "s0", "--out", "alone")
    assert alone.code == 1 and "shard 1/2 is missing" in alone.text
    journal = opvet.folder / "s1/results.jsonl"
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:-1]))
    short = opvet("report", "s0", "s1")
    assert short.code == 1 and "1 of the 3 cases of s1 are missing" in short.text
