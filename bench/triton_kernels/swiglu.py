"""SiLU of one input times the other, and its backward pass."""

from typing import Any

import torch
import triton
import triton.language as tl


@triton.jit
def _forward(gate, up, y, count, block: tl.constexpr):
    at = tl.program_id(0) * block + tl.arange(0, block)
    inside = at < count
    g = tl.load(gate + at, mask=inside).to(tl.float32)
    tl.store(y + at, g * tl.sigmoid(g) * tl.load(up + at, mask=inside), mask=inside)


@triton.jit
def _backward(gate, up, dy, d_gate, d_up, count, block: tl.constexpr):
    at = tl.program_id(0) * block + tl.arange(0, block)
    inside = at < count
    g = tl.load(gate + at, mask=inside).to(tl.float32)
    sigmoid = tl.sigmoid(g)
    weighted = tl.load(dy + at, mask=inside) * sigmoid
    tl.store(d_up + at, weighted * g, mask=inside)
    slope = weighted * (1 + g * (1 - sigmoid))
    tl.store(d_gate + at, slope * tl.load(up + at, mask=inside), mask=inside)


class _SwiGlu(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, gate: torch.Tensor, up: torch.Tensor) -> torch.Tensor:
        gate, up = gate.contiguous(), up.contiguous()
        ctx.save_for_backward(gate, up)
        y = torch.empty_like(gate)
        _forward[(triton.cdiv(y.numel(), 512),)](gate, up, y, y.numel(), 512)
        return y

    @staticmethod
    def backward(ctx: Any, *incoming: Any) -> Any:
        gate, up = ctx.saved_tensors
        gradients = torch.empty_like(gate), torch.empty_like(up)
        _backward[(triton.cdiv(up.numel(), 512),)](
            gate, up, incoming[0].contiguous(), *gradients, up.numel(), 512
        )
        return gradients


def kernel(gate: torch.Tensor, up: torch.Tensor) -> Any:
    assert gate.shape == up.shape
    assert gate.dtype == up.dtype
    return _SwiGlu.apply(gate, up)


def reference(gate: torch.Tensor, up: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.silu(gate) * up


def example() -> list[torch.Tensor]:
    return [torch.randn(4, 256, dtype=torch.float16, requires_grad=True) for _ in range(2)]
