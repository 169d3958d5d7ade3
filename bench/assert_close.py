"""opvet.assert_close against torch.testing.assert_close: large and small, passing and failing."""

import contextlib
import sys
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import torch

MI = 1 << 20


def close_pair(shape: tuple[int, ...], dtype: torch.dtype) -> tuple[torch.Tensor, torch.Tensor]:
    if dtype.is_complex:
        real, imaginary = (close_pair(shape, dtype.to_real()) for _ in range(2))
        return torch.complex(real[0], imaginary[0]), torch.complex(real[1], imaginary[1])
    expected = torch.randn(shape).to(dtype)
    if not dtype.is_floating_point:
        return expected.clone(), expected
    return torch.nextafter(expected, torch.zeros((), dtype=dtype)), expected


def races() -> Iterator[tuple[str, Any, Any, int]]:
    """What is compared, its two sides, and the target."""
    for dtype in (torch.float32, torch.float16):
        yield f"64 Mi {dtype}", *close_pair((64 * MI,), dtype), 20
    for dtype, target in ((torch.bool, 2), (torch.int8, 2), (torch.int64, 2), (torch.complex64, 10)):
        yield f"16 Mi {dtype}", *close_pair((16 * MI,), dtype), target
    actual, expected = close_pair((4096, 4096), torch.float32)
    yield "16 Mi, transposed", actual.t(), expected.t(), 15
    yield "16 Mi, all wrong", actual * 1.01, expected, 5
    actual[:, -3:] = 0
    yield "16 Mi, wrong tails", actual, expected, 5
    yield "16 elements", *close_pair((16,), torch.float32), 3
    small = [close_pair((8, 8), torch.float32) for _ in range(1000)]
    yield "1,000 small tensors", [pair[0] for pair in small], [pair[1] for pair in small], 3


def compare(assert_close: Callable[[Any, Any], None], actual: Any, expected: Any) -> None:
    with contextlib.suppress(AssertionError):
        assert_close(actual, expected)


def main() -> None:
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "python"))
    import opvet

    for what, actual, expected, target in races():
        calls = 1000 if len(actual) == 16 else 1
        ours, peer = (
            min(timeit.repeat(partial(compare, function, actual, expected), number=calls, repeat=5)) / calls
            for function in (opvet.assert_close, torch.testing.assert_close)
        )
        print(
            f"assert_close, {what}: {ours * 1e3:.3g} ms, torch.testing.assert_close {peer * 1e3:.3g} ms, "
            f"{peer / ours:.1f} times faster, target {target}"
        )


if __name__ == "__main__":
    main()
