"""Mechanical mutants of Triton kernels, in Triton's interpreter: `opvet.check` against `assert_close`."""

import collections
import contextlib
import csv
import importlib
import io
import itertools
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any

import torch
from _mutation import Mutant, mutants_of

import opvet

os.environ["TRITON_INTERPRET"] = "1"
KERNELS = Path(__file__).resolve().parent / "triton_kernels"
EQUIVALENT = {
    (row["kernel"], row["change"])
    for row in csv.DictReader((KERNELS / "equivalent.csv").read_text().splitlines())
}


def example_of(module: ModuleType) -> list[Any]:
    torch.manual_seed(0)
    return module.example()


def check_fails(module: ModuleType, **keywords: Any) -> bool:
    with contextlib.redirect_stderr(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            opvet.check(module.kernel, module.reference, *example_of(module), **keywords)
        except AssertionError:
            return True
    return False


def failed_on_first_cases(folder: Path, names: list[str]) -> set[str]:
    """`check` begins with the example's sizes and with odd ones. One run for all mutants is quicker."""
    with (folder / "explored.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["testcase_name"] != "example"][:2]
    with (folder / "first.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        for name, row in itertools.product(names, rows):
            cells = {
                "testcase_name": f"{name}-{row['testcase_name']}",
                "api_name": row["api_name"].replace("opvet_checked.fn", f"{name}.kernel"),
                "golden_api": f"{folder.name}.reference",
                "op_dir": folder.parent,
                "probe": "layout:stepped",
            }
            writer.writerow(row | cells)
    line = [os.environ["OPVET"], "run", "first.csv", "--python", sys.executable, "-j", "1", "--out", "first"]
    subprocess.run(line, cwd=folder, stdout=subprocess.DEVNULL, check=False)
    records = map(json.loads, (folder / "first" / "results.jsonl").read_text().splitlines())
    return {record["case"].partition("-")[0] for record in records if record.get("status") == "fail"}


def assert_close_on_example(module: ModuleType) -> None:
    def results(function: Any, widen: bool) -> list[Any]:
        inputs = example_of(module)
        wide = [one.float() if widen and one.is_floating_point() else one for one in inputs]
        output = function(*wide)
        output = output.to(inputs[0].dtype) if widen else output
        leaves = [one for one in inputs if one.requires_grad]
        return [output, *(torch.autograd.grad(output, leaves, torch.randn_like(output)) if leaves else ())]

    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    torch.testing.assert_close(results(module.kernel, False), results(module.reference, True))


def assert_close_fails(module: ModuleType) -> bool:
    """In a process of its own, since a mutant may crash."""
    process = multiprocessing.get_context("fork").Process(target=assert_close_on_example, args=(module,))
    process.start()
    process.join()
    return process.exitcode != 0


def write_mutants(file: Path, root: Path) -> dict[str, Mutant]:
    mutants = {
        f"{file.stem}_{number}": mutant
        for number, mutant in enumerate(mutants_of(file.read_text()))
        if (file.stem, mutant.change) not in EQUIVALENT
    }
    (root / file.name).write_text(file.read_text())
    for name, mutant in mutants.items():
        (root / f"{name}.py").write_text(mutant.source)
    importlib.invalidate_caches()
    return mutants


def main(chosen: list[str]) -> None:
    torch.set_num_threads(1)
    counts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    files = [file for file in sorted(KERNELS.glob("*.py")) if file.stem in chosen or not chosen]
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        sys.path.insert(0, scratch)
        tempfile.tempdir = scratch
        for file in files:
            mutants = write_mutants(file, root)
            original = importlib.import_module(file.stem)
            if check_fails(original, out=root / file.stem) or assert_close_fails(original):
                sys.exit(f"{file.name} is rejected as it stands")
            early = failed_on_first_cases(root / file.stem, list(mutants))
            for name, mutant in mutants.items():
                module = importlib.import_module(name)
                caught = name in early or check_fails(module)
                counts[mutant.kind].update(
                    all=1, check=int(caught), assert_close=int(assert_close_fails(module))
                )
                if not caught:
                    print(f"  missed: {file.name}:{mutant.line}: {mutant.change}", flush=True)
    counts["all"] = sum(counts.values(), collections.Counter())
    for kind, count in counts.items():
        shares = (
            f"{tool} {count[tool]} ({count[tool] / count['all']:.1%})" for tool in ("check", "assert_close")
        )
        print(f"mutants, {kind}: of {count['all']},", ", ".join(shares))
    print(f"{len(files)} kernels pass unchanged; {time.monotonic() - start:.0f} s; target 99%")


if __name__ == "__main__":
    main(sys.argv[1:])
