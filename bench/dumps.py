"""`opvet compare -tp -gp` beside `msprobe compare`, on the same dumps with a warm cache."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch

OPVET = os.environ["OPVET"]
MSPROBE = Path(sys.executable).with_name("msprobe")
DISTINCT = 200


def write_side(folder: Path, tensors: int, shape: tuple[int, ...], noise: float) -> Path:
    """GELU calls, each an input and an output. Files past the first few hundred are links to those."""
    data = folder / "dump_tensor_data"
    data.mkdir(parents=True)
    saved: dict[tuple[int, str], dict[str, Any]] = {}
    records = {}
    for call in range(tensors // 2):
        name = f"Functional.gelu.{call}.forward"
        if call < DISTINCT:
            torch.manual_seed(call)
            given = torch.randn(shape) * (1 + noise * torch.randn(shape))
            for role, tensor in (("input", given), ("output", torch.nn.functional.gelu(given))):
                leaf = {
                    "type": "torch.Tensor",
                    "dtype": "torch.float32",
                    "shape": shape,
                    "requires_grad": False,
                }
                figures = {
                    "Max": tensor.max(),
                    "Min": tensor.min(),
                    "Mean": tensor.mean(),
                    "Norm": tensor.norm(),
                }
                saved[call, role] = leaf | {key: figure.item() for key, figure in figures.items()}
                torch.save(tensor, data / f"{name}.{role}.0.pt")
        leaves = {}
        for role in ("input", "output"):
            leaves[role] = [saved[call % DISTINCT, role] | {"data_name": f"{name}.{role}.0.pt"}]
            if call >= DISTINCT:
                os.link(
                    data / f"Functional.gelu.{call % DISTINCT}.forward.{role}.0.pt",
                    data / f"{name}.{role}.0.pt",
                )
        records[name] = {"input_args": leaves["input"], "input_kwargs": {}, "output": leaves["output"]}
    header = {"task": "tensor", "level": "L1", "framework": "pytorch", "dump_data_dir": str(data)}
    (folder / "dump.json").write_text(json.dumps({**header, "data": records}, indent=1))
    return folder / "dump.json"


def write_pair(folder: Path, tensors: int, shape: tuple[int, ...]) -> list[str]:
    target = write_side(folder / "target", tensors, shape, 1e-6)
    bench = write_side(folder / "bench", tensors, shape, 0)
    os.sync()
    return ["compare", "-tp", str(target), "-gp", str(bench), "-o", str(folder / "out")]


def seconds(command: list[Any], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def heap_mib(command: list[Any]) -> float:
    """The most anonymous memory seen, which leaves out mapped files."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak = max([peak, *(int(line.split()[1]) for line in lines if line.startswith("RssAnon"))])
            time.sleep(0.002)
    return peak / 1024


def race(what: str, arguments: list[str], target: int) -> float:
    ours, peer = seconds([OPVET, *arguments], 4), seconds([MSPROBE, *arguments])
    print(
        f"compare {what}: {ours:.2f} s, msprobe {peer:.1f} s, {peer / ours:.0f} times faster, target {target}"
    )
    print(f"compare {what}, heap: {heap_mib([OPVET, *arguments]):.0f} MiB, target under 200", flush=True)
    return ours


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        race("1 GB a side in 400 tensors", write_pair(Path(scratch), 400, (640, 1024)), 30)
    with tempfile.TemporaryDirectory() as scratch:
        arguments = write_pair(Path(scratch), 2, (1 << 13, 1 << 14))
        print(f"compare tensors of 512 MiB, heap: {heap_mib([OPVET, *arguments]):.0f} MiB, target under 200")
    with tempfile.TemporaryDirectory() as scratch:
        many = race("20,000 small tensors", write_pair(Path(scratch, "many"), 20_000, (16, 16)), 100)
        more = seconds([OPVET, *write_pair(Path(scratch, "more"), 200_000, (16, 16))])
        print(f"compare 200,000 small tensors: {more:.1f} s, {more / many:.1f} times as long, target 10")


if __name__ == "__main__":
    main()
