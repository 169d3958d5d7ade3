"""Rotary embedding of [tokens, heads, 2 * half], by tables of [tokens, half]."""

import torch
import triton
import triton.language as tl


@triton.jit
def _rope(x, cos, sin, y, heads, half, block: tl.constexpr, width: tl.constexpr):
    token = tl.program_id(0)
    head = tl.program_id(1) * block + tl.arange(0, block)[:, None]
    pair = tl.arange(0, width)[None, :]
    c = tl.load(cos + token * half + pair, mask=pair < half).to(tl.float32)
    s = tl.load(sin + token * half + pair, mask=pair < half).to(tl.float32)
    at = (token * heads + head) * (half + half) + pair
    inside = (head < heads) & (pair < half)
    low = tl.load(x + at, mask=inside)
    high = tl.load(x + at + half, mask=inside)
    tl.store(y + at, low * c - high * s, mask=inside)
    tl.store(y + at + half, high * c + low * s, mask=inside)


def kernel(x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor) -> torch.Tensor:
    tokens, heads, size = x.shape
    assert cos.shape == sin.shape == (tokens, size / 2)
    y = x.new_empty(x.shape)
    inputs = x.contiguous(), cos.contiguous(), sin.contiguous()
    _rope[(tokens, triton.cdiv(heads, 8))](*inputs, y, heads, size // 2, 8, triton.next_power_of_2(size // 2))
    return y


def reference(x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor) -> torch.Tensor:
    assert cos.shape == sin.shape == (x.shape[0], x.shape[2] / 2)
    low, high = x.chunk(2, -1)
    cos, sin = cos[:, None], sin[:, None]
    return torch.cat([low * cos - high * sin, high * cos + low * sin], -1)


def example() -> list[torch.Tensor]:
    angles = torch.randn(5, 16)
    return [torch.randn(5, 8, 32), angles.cos(), angles.sin()]
