"""What an earlier release wrote opens, whole, in today's program."""

import csv
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

RELEASES = sorted(folder for folder in (Path(__file__).parents[1] / "stored").iterdir() if folder.is_dir())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(opvet, request):
    shutil.copytree(request.param, opvet.folder, dirs_exist_ok=True)
    return opvet


@pytest.mark.parametrize(
    ("folder", "count"), [("run", 2), ("explored", 3), ("baseline", 1), ("compared", 15)]
)
def test_a_journal_gives_its_reports_again(stored, folder, count):
    journal = stored.folder / folder / "results.jsonl"
    before = journal.read_bytes()
    run = stored("report", folder, out=folder)
    assert journal.read_bytes() == before
    with (run.out / "results.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == count
    assert [(row["case"], row["status"]) for row in rows] == [
        (r["case"], r["status"]) for r in run.records.values()
    ]
    for row, record in zip(rows, run.records.values(), strict=True):
        assert all(finding["message"] in " ".join(row.values()) for finding in record["findings"])
    assert (run.out / "report.html").is_file()


def test_a_shrunk_table_fails_as_it_did_and_passes_once_mended(stored):
    run = stored("run", "explored/shrunk.csv")
    assert (run.code, run.kinds("wrong"), run.records["wrong"]["metrics"][0]["shape"]) == (
        1,
        {"value"},
        [1, 1],
    )
    assert stored("run", "explored/shrunk.csv", "--target", "kernels.doubled").code == 0
    assert stored("run", "explored/explored.csv", "--target", "kernels.doubled").code == 0


def test_prepared_data_is_used_whatever_the_seed(stored):
    run = stored("run", "cases.csv", "--manual-data-dirs", "prepared", "--seed", "7")
    assert (run.status("right"), run.kinds("wrong")) == ("pass", {"value"})
    (used,) = run.out.glob("failures/*/input_0.npy")
    assert np.load(used).tobytes() == (stored.folder / "prepared/wrong/input_0_float16.bin").read_bytes()


def test_a_baseline_gives_its_times(stored):
    run = stored("bench", "cases.csv", "-k", "right", "--baseline", "baseline", "--repeats", "5")
    assert run.records["right"]["timing"]["baseline_us"] == 0.36


@pytest.mark.parametrize(("factor", "code"), [(2, 0), (3, 1)])
def test_a_description_judges_its_library(stored, factor, code):
    body = f"for (int i = 0; i < n; i++) y[i] = {factor} * x[i];"
    source = stored.write("twice.c", f"void twice(int n, const float* x, float* y) {{ {body} }}")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", stored.folder / "libtwice.so"], check=True)
    run = stored("run", stored.write("calls.csv", "function,n\ntwice,5\n"), "--api", "twice.yaml")
    assert (run.code, [record["status"] for record in run.records.values()]) == (
        code,
        ["fail" if code else "pass"],
    )


def test_a_captured_dump_shows_its_origin(stored):
    for command in (["compare", "faulty", "trusted"], ["replay", "faulty"]):
        run = stored(*command)
        assert run.code == 1
        assert "ORIGIN Torch.tanh.0.forward " in run.text
    assert stored("compare", "trusted", "trusted").code == 0
    # It holds only a part of the gradient of `linear`.
    assert stored("replay", "trusted", "--allow-unchecked").code == 0
