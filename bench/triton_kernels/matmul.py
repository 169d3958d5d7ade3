"""A tiled matrix product."""

import torch
import triton
import triton.language as tl


@triton.jit
def _matmul(a, b, c, rows, columns, depth, tile: tl.constexpr):
    across = tl.cdiv(columns, tile)
    row = tl.program_id(0) // across * tile + tl.arange(0, tile)[:, None]
    column = tl.program_id(0) % across * tile + tl.arange(0, tile)[None, :]
    total = tl.zeros((tile, tile), tl.float32)
    for first in range(0, depth, tile):
        k = first + tl.arange(0, tile)
        left = tl.load(a + row * depth + k[None, :], mask=(row < rows) & (k[None, :] < depth), other=0.0)
        inside = (k[:, None] < depth) & (column < columns)
        right = tl.load(b + k[:, None] * columns + column, mask=inside, other=0.0)
        total += tl.dot(left, right, input_precision="ieee")
    tl.store(c + row * columns + column, total, mask=(row < rows) & (column < columns))


def kernel(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    (rows, depth), (_, columns) = a.shape, b.shape
    c = a.new_empty(rows, columns)
    tiles = triton.cdiv(rows, 32) * triton.cdiv(columns, 32)
    _matmul[(tiles,)](a.contiguous(), b.contiguous(), c, rows, columns, depth, 32)
    return c


def reference(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return a @ b


def example() -> list[torch.Tensor]:
    return [torch.randn(64, 32), torch.randn(32, 96)]
