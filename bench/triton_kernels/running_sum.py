"""The running sum of each row, in blocks."""

import torch
import triton
import triton.language as tl


@triton.jit
def _running_sum(x, y, columns, block: tl.constexpr):
    start = tl.program_id(0) * columns
    carried = 0.0
    for index in range(tl.cdiv(columns, block)):
        at = index * block + tl.arange(0, block)
        values = tl.load(x + start + at, mask=at < columns, other=0.0).to(tl.float32)
        tl.store(y + start + at, carried + tl.cumsum(values), mask=at < columns)
        carried += tl.sum(values)


def kernel(x: torch.Tensor) -> torch.Tensor:
    rows, columns = x.shape
    y = x.new_empty(rows, columns)
    _running_sum[(rows,)](x.contiguous(), y, columns, 64)
    return y


def reference(x: torch.Tensor) -> torch.Tensor:
    return x.cumsum(-1)


def example() -> list[torch.Tensor]:
    return [torch.randn(4, 200)]
