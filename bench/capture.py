"""`opvet.capture` on three decoding steps, beside a plain dumper that saves each call's tensors."""

import contextlib
import hashlib
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

import opvet

WIDTH, LAYERS, TOKENS = 576, 8, 3


class PlainDumper(TorchFunctionMode):
    """Takes PyTorch's own statistics of each tensor, and with a folder saves it."""

    def __init__(self, folder: Path | None) -> None:
        super().__init__()
        self.folder, self.count = folder, 0

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        for tensor in filter(torch.is_tensor, (*args, *(kwargs or {}).values(), result)):
            values = tensor.detach().clone()
            for figure in (values.max(), values.min(), values.mean(), values.norm(dtype=torch.float64)):
                figure.item()
            if self.folder:
                self.count += 1
                torch.save(values, self.folder / f"{self.count}.pt")
        return result


def seconds(model: torch.nn.Module, watcher: Callable[[Path], Any], folder: Path) -> float:
    folder.mkdir()
    start = time.perf_counter()
    with torch.no_grad(), watcher(folder):
        x = torch.ones(1, WIDTH)
        for _ in range(TOKENS):
            x = model(x)
    return time.perf_counter() - start


def main() -> None:
    nn = torch.nn
    layers = [
        part
        for _ in range(LAYERS)
        for part in (nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH))
    ]
    model = nn.Sequential(*layers)
    watchers: dict[str, Callable[[Path], Any]] = {
        "warm": lambda folder: opvet.capture(model, folder, task="statistics"),
        "bare": lambda _: contextlib.nullcontext(),
        "tensor": lambda folder: opvet.capture(model, folder),
        "plain tensor": PlainDumper,
        "statistics": lambda folder: opvet.capture(model, folder, task="statistics"),
        "plain statistics": lambda _: PlainDumper(None),
    }
    with tempfile.TemporaryDirectory() as scratch:
        times = {name: seconds(model, watcher, Path(scratch, name)) for name, watcher in watchers.items()}
        files = {file.stat().st_ino: file for file in Path(scratch, "tensor").rglob("*") if file.is_file()}
        stored = sum(file.stat().st_size for file in files.values())
        tensors = (torch.load(file).numpy() for file in files.values() if file.suffix == ".pt")
        distinct = sum({hashlib.sha1(tensor).digest(): tensor.nbytes for tensor in tensors}.values())
    for task in ("tensor", "statistics"):
        ours, plain = (times[name] - times["bare"] for name in (task, f"plain {task}"))
        print(f"{task}: adds {ours:.2f} s, plain {plain:.2f} s, {plain / ours:.1f} times less, target 5")
    print(f"bytes: {stored / distinct:.2f} times those of the distinct tensors, target 1.2 at most")


if __name__ == "__main__":
    main()
