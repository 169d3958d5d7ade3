"""Softmax along the last axis, with a running maximum."""

import torch
import triton
import triton.language as tl


@triton.jit
def _softmax(x, y, columns, block: tl.constexpr):
    start = tl.program_id(0) * columns
    top = -float("inf")
    total = 0.0
    for first in range(0, columns, block):
        at = first + tl.arange(0, block)
        values = tl.load(x + start + at, mask=at < columns, other=-float("inf")).to(tl.float32)
        higher = tl.maximum(top, tl.max(values))
        shift = tl.where(higher != -float("inf"), higher, 0.0)
        total = total * tl.exp(top - shift) + tl.sum(tl.exp(values - shift))
        top = higher
    for first in range(0, columns, block):
        at = first + tl.arange(0, block)
        values = tl.load(x + start + at, mask=at < columns).to(tl.float32)
        tl.store(y + start + at, tl.exp(values - top) / total, mask=at < columns)


def kernel(x: torch.Tensor) -> torch.Tensor:
    x = x.contiguous()
    y = torch.empty_like(x)
    if x.numel():
        _softmax[(x.numel() // x.shape[-1],)](x, y, x.shape[-1], 128)
    return y


def reference(x: torch.Tensor) -> torch.Tensor:
    return torch.softmax(x, -1)


def example() -> list[torch.Tensor]:
    return [torch.randn(4, 256).half()]
