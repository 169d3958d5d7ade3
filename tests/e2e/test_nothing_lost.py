"""opvet removes or overwrites only what it wrote, and leaves no report that has stopped being true."""

import numpy as np
import pytest
from runs import UNRULY, journal_cases, read_csv, row, wait_until

REPORTS = ("results.csv", "junit.xml", "report.html")


def saved_tensors(opvet, run, case):
    return opvet.folder / run.records[case]["details"]["tensors"]


def test_a_new_run_removes_only_the_last_runs_tensors(opvet):
    notes = [
        opvet.write(f"opvet-out/failures/{name}", "mine") for name in ("notes.txt", "a-123456/input_0.npy")
    ]
    first = opvet("run", opvet.table("cases.csv", [row("a", how="wrong"), row("b", how="wrong")]), *UNRULY)
    notes.append(opvet.write(saved_tensors(opvet, first, "b") / "analysis.txt", "mine"))
    assert opvet("run", opvet.table("cases.csv", [row("a")]), *UNRULY).code == 0
    assert {file for file in (first.out / "failures").rglob("*") if file.is_file()} == set(notes)
    assert not saved_tensors(opvet, first, "a").exists()


def test_saved_tensors_that_a_command_reads_stay(opvet):
    first = opvet("run", opvet.table("cases.csv", [row("a", how="wrong")]), *UNRULY)
    saved = saved_tensors(opvet, first, "a")
    before = (saved / "input_0.npy").read_bytes()
    table = opvet.table(
        "cases.csv", [row("a", how="wrong") | {"manual_tensor_binaries": saved / "input_0.npy"}]
    )
    again = opvet("run", table, *UNRULY)
    assert again.status("a") == "fail" and saved_tensors(opvet, again, "a") != saved
    assert opvet("compare", saved / "output_0.npy", saved / "reference_0.npy").code == 1
    assert (saved / "input_0.npy").read_bytes() == before


@pytest.mark.parametrize("name", [*REPORTS, "results.jsonl", ".lock"])
def test_a_users_file_of_one_of_our_names_is_refused(opvet, name):
    own = opvet.write(name, "my own")
    run = opvet.start("run", opvet.table("cases.csv", [row("a")]), *UNRULY, "--out", ".")
    assert f"{name} would be overwritten" in run.communicate()[0].decode()
    assert (run.returncode, own.read_text()) == (2, "my own")


def test_a_report_that_is_an_input_and_an_empty_out_are_refused(opvet):
    table = opvet.table("cases.csv", [row("a")])
    report = opvet("run", table, *UNRULY).out / "results.csv"
    assert opvet("run", report, *UNRULY).code == 2 and report.exists()
    for command in (("run", table), ("explore", table), ("compare", "a", "b"), ("report", "opvet-out")):
        assert "--out: it is empty" in opvet(*command, "--out", "").text


def test_another_commands_results_are_moved_aside(opvet):
    table = opvet.table("cases.csv", [row("a", how="wrong")])
    saved = saved_tensors(opvet, opvet("run", table, *UNRULY), "a")
    explored = opvet("explore", table, *UNRULY, "--cases", 2)
    assert "the results of `opvet run` are now in opvet-out/earlier-run" in explored.text
    assert opvet("report", "opvet-out/earlier-run").code == 1 and (saved / "input_0.npy").exists()
    # Each command keeps its latest results alone, so the folder does not grow.
    for _ in range(2):
        assert opvet("run", explored.out / "shrunk.csv", *UNRULY).code == 1
        opvet("explore", table, *UNRULY, "--cases", 2)
    assert len(list((explored.out / "failures").iterdir())) == 3


def test_explore_replaces_its_tables_unless_they_are_edited_or_its_input(opvet):
    table = opvet.table("cases.csv", [row("a", how="wrong")])
    shrunk = opvet("explore", table, *UNRULY, "--cases", 2).out / "shrunk.csv"
    before = shrunk.read_text()
    again = opvet("explore", shrunk, *UNRULY, "--cases", 2)
    assert shrunk.read_text() == before and "shrunk-2.csv" in again.text
    edited = opvet.write("opvet-out/shrunk-2.csv", before + "\n")
    assert opvet("explore", table, *UNRULY, "--cases", 2, env={"UNRULY_MENDED": "1"}).code == 0
    assert not shrunk.exists() and edited.read_text() == before + "\n"


def test_no_green_report_outlives_the_start_of_a_run(opvet):
    good = opvet.table("good.csv", [row("a")])
    out = opvet("run", good, *UNRULY).out
    assert opvet("check", good).code == 0 and all((out / name).exists() for name in REPORTS)
    assert opvet("run", opvet.write("broken.csv", "no table"), *UNRULY).code == 2
    assert not any((out / name).exists() for name in REPORTS) and journal_cases(out) == ["a"]

    command = ("e2e", *UNRULY, "--cpu", "-o", "ttk.csv", "-i")
    assert opvet(*command, good).code == 0 and read_csv(opvet.folder / "ttk.csv")
    with opvet.start(*command, opvet.table("stuck.csv", [row("a", how="hang", log="log")])) as running:
        wait_until((opvet.folder / "log").exists)
        running.kill()
    assert not any((out / name).exists() for name in REPORTS) and not read_csv(opvet.folder / "ttk.csv")


def test_ttks_result_file_replaces_only_an_earlier_one(opvet):
    table = opvet.table("cases.csv", [row("a")])
    other = opvet.table("other.csv", [row("b") | {"remark": "one more column"}])
    command = ("e2e", *UNRULY, "--cpu", "-i")
    assert [opvet(*command, table, "-o", "out.csv").code for _ in range(2)] == [0, 0]
    files = {file: file.read_bytes() for file in (table, other, opvet.folder / "out.csv")}
    for flags, words in (
        ((table, "-o", "cases.csv"), "their own table"),
        (("out.csv", "--rerun", "precision_status", "-o", "./out"), "their own table"),
        ((table, "-o", other), "opvet did not write it"),
        ((table, "-o", "new.csv", "--po", other), "opvet did not write it"),
        ((other, "-a", "out.csv"), "has other columns"),
    ):
        run = opvet(*command, *flags)
        assert run.code == 2 and words in run.text
    assert {file: file.read_bytes() for file in files} == files


def test_a_probes_failure_keeps_the_tensors_that_show_it(opvet):
    opvet.write(
        "ops.py",
        "import numpy as np\n"
        "def relu(x: np.ndarray): return np.where(x > 0, x, 0)\n"
        "def reference(x: np.ndarray): return np.maximum(x, 0)\n",
    )
    case = row("a") | {"api_name": "ops.relu", "golden_api": "ops.reference", "probe": "special:nan"}
    run = opvet("run", opvet.table("cases.csv", [case]))
    x, output, reference = (
        np.load(saved_tensors(opvet, run, "a") / f"{name}_0.npy") for name in ("input", "output", "reference")
    )
    assert np.isnan(x).any() and not np.isnan(output).any() and (np.isnan(reference) == np.isnan(x)).all()


def test_results_csv_says_that_it_is_utf8(opvet):
    run = opvet("check", opvet.table("cases.csv", [row("加法")]))
    assert (run.out / "results.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")
    assert read_csv(run.out / "results.csv")[0]["case"] == "加法"
