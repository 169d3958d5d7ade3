"""False alarms on work that nobody here wrote: PyTorch's operators, on PyTorch's own OpInfo samples.

`bench/opinfo.py [SEED [FOLDER]]` draws another sample, and keeps its table and results in FOLDER.
"""

import collections
import csv
import functools
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map_only

from opvet.host import CaseSkip, replay_rows, signatures, torch_framework

DTYPES = (torch.float32, torch.float16, torch.bfloat16)
SAMPLES_EACH = 3
SAMPLES_SEEN = 60


class Call(NamedTuple):
    name: str
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def outputs(self, dtype: torch.dtype | None = None) -> list[torch.Tensor]:
        def given(tensor: torch.Tensor) -> torch.Tensor:
            return (tensor.to(dtype) if dtype and tensor.is_floating_point() else tensor).clone()

        args, kwargs = tree_map_only(torch.Tensor, given, (self.args, self.kwargs))
        return [leaf for leaf in tree_leaves(self.function(*args, **kwargs)) if torch.is_tensor(leaf)]


def public_callable(info: Any) -> tuple[str, Any] | None:
    for name in (f"torch.{info.name}", f"torch.Tensor.{info.name}"):
        function = functools.reduce(lambda at, part: getattr(at, part, None), name.split(".")[1:], torch)
        if callable(function) and not isinstance(function, type) and "__" not in name:
            return name, function
    return None


def sampled_calls(seed: int) -> Iterator[Call]:
    choice = random.Random(seed)
    for info in op_db:
        found = public_callable(info)
        for dtype in DTYPES if found else ():
            if not found or not info.supports_dtype(dtype, "cpu"):
                continue
            torch.manual_seed(choice.getrandbits(32))
            drawn = info.sample_inputs_func(info, "cpu", dtype, False)
            samples = list(itertools.islice(drawn, SAMPLES_SEEN))
            for sample in choice.sample(samples, min(SAMPLES_EACH, len(samples))):
                call = Call(*found, (sample.input, *sample.args), sample.kwargs)
                tensors = filter(torch.is_tensor, tree_leaves((call.args, call.kwargs)))
                if all(tensor.layout == torch.strided for tensor in tensors):
                    yield call._replace(args=tree_map_only(torch.Tensor, dense, call.args))


def dense(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.detach().clone(memory_format=torch.contiguous_format)


def row_of(call: Call, case: str, folder: Path) -> dict[str, Any] | None:
    """None where PyTorch refuses the call, or a row cannot hold its arguments."""
    tensors: list[torch.Tensor] = []

    def held(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return tuple(map(held, value))
        if not torch.is_tensor(value):
            return value
        tensors.append(dense(value))
        return replay_rows.Slot(len(tensors) - 1)

    def saved(number: int) -> str:
        torch.save(tensors[number], folder / f"{case}.{number}.pt")
        return f"{case}.{number}.pt"

    args, kwargs = held(call.args), {name: held(value) for name, value in call.kwargs.items()}
    known = [
        *torch_framework.FRAMEWORK.schemas(call.name, call.function),
        signatures.from_function(call.function),
    ]
    try:
        call.outputs()
        bound = next(filter(None, (replay_rows.bind(one, args, kwargs) for one in known if one)))
    except (CaseSkip, StopIteration, AssertionError, RuntimeError, TypeError, ValueError, IndexError):
        return None

    def cell(entry: Callable[[int], Any]) -> tuple[Any, ...]:
        return tuple(
            tuple(map(entry, slot)) if isinstance(slot, list) else None if slot is None else entry(slot)
            for slot in bound["slots"]
        )

    return {
        "testcase_name": case,
        "api_name": call.name,
        "tensor_view_shapes": cell(lambda number: tuple(tensors[number].shape)),
        "tensor_dtypes": cell(lambda number: str(tensors[number].dtype).removeprefix("torch.")),
        "attributes": bound["attributes"],
        "manual_tensor_binaries": cell(saved),
    }


def shown_imprecise(call: Call) -> bool:
    """Without opvet: the result is steadily over an ULP from float64's, and a wider call is much nearer."""
    try:
        own, again = call.outputs(), call.outputs()
        wider = call.outputs(torch.float32), call.outputs(torch.float64)
    except RuntimeError:
        return False
    if not all(map(torch.allclose, *([one.double().nan_to_num() for one in run] for run in (own, again)))):
        return False
    for actual, by_float32, exact in zip(own, *wider, strict=True):
        if actual.shape != exact.shape or not actual.is_floating_point():
            continue
        best = (by_float32 if actual.itemsize < 4 else exact).to(actual.dtype)
        error, least = ((one.double() - exact).abs().nan_to_num(torch.inf) for one in (actual, best))
        rounding = torch.finfo(actual.dtype).eps * exact.abs()
        # Float32 has no wider call to compare with, so it is held to the largest result.
        limit = rounding if actual.itemsize < 4 else 32 * rounding.nan_to_num(0, 0).max()
        if ((error > limit) & (error > 2 * least)).any():
            return True
    return False


def measure(seed: int, folder: Path) -> None:
    calls, rows = {}, []
    for number, call in enumerate(sampled_calls(seed)):
        case = f"{call.name.removeprefix('torch.')}_{number}"
        if row := row_of(call, case, folder):
            calls[case] = call
            rows.append(row)
    with (folder / "cases.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)

    start = time.monotonic()
    command = [Path(os.environ["OPVET"]).resolve(), "run", "cases.csv", "--python", sys.executable]
    subprocess.run([*command, "--out", "out"], cwd=folder, stdout=subprocess.DEVNULL, check=False)
    seconds = time.monotonic() - start
    lines = map(json.loads, (folder / "out/results.jsonl").read_text().splitlines())
    records = [record for record in lines if "id" in record]
    counts = collections.Counter(
        "unchecked" if record["status"] == "pass" and record["values"] != "checked" else record["status"]
        for record in records
    )
    callables = len({call.name for call in calls.values()})
    tally = ", ".join(f"{count} {status}" for status, count in counts.most_common())
    print(f"opinfo: {len(records)} rows of {callables} callables in {seconds:.0f} s: {tally}")
    failed = [record["case"] for record in records if record["status"] == "fail"]
    alarms = [case for case in failed if not shown_imprecise(calls[case])]
    print(
        "  shown imprecise without opvet:",
        *sorted({calls[case].name for case in failed if case not in alarms}),
    )
    print(f"  false alarms: {len(alarms)}, target 0", *alarms)


def main() -> None:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[2] if len(sys.argv) > 2 else scratch)
        folder.mkdir(exist_ok=True)
        measure(int(sys.argv[1]) if len(sys.argv) > 1 else 0, folder)


if __name__ == "__main__":
    main()
