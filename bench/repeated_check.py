"""`opvet.check` several times in one process, as in a test suite."""

import contextlib
import io
import time

import torch

import opvet


def swish(x: torch.Tensor) -> torch.Tensor:
    return (x.float() * torch.sigmoid(x.float())).to(x.dtype)


def reference(x: torch.Tensor) -> torch.Tensor:
    return x * torch.sigmoid(x)


def seconds(cases: int) -> float:
    start = time.perf_counter()
    with contextlib.redirect_stderr(io.StringIO()):
        opvet.check(swish, reference, torch.randn(8, 64), cases=cases, dtypes=[torch.float32])
    return time.perf_counter() - start


def main() -> None:
    first = seconds(200)
    for cases in (200, 1):
        further = min(seconds(cases) for _ in range(3))
        print(
            f"a further check of {cases} cases: {further:.2f} s, the first of 200 {first:.2f} s, target 0.4 s"
        )


if __name__ == "__main__":
    main()
