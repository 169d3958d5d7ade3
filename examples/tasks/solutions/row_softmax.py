"""A Triton solution of the task in ../row_softmax."""

import torch
import triton
import triton.language as tl


@triton.jit
def kernel(x_pointer, y_pointer, columns, BLOCK: tl.constexpr):
    places = tl.program_id(0) * columns + tl.arange(0, BLOCK)
    inside = tl.arange(0, BLOCK) < columns
    x = tl.load(x_pointer + places, mask=inside, other=-float("inf")).to(tl.float32)
    powers = tl.exp(x - tl.max(x, axis=0))
    tl.store(y_pointer + places, powers / tl.sum(powers, axis=0), mask=inside)


def row_softmax(x):
    y = torch.empty_like(x)
    if x.numel():
        columns = x.shape[-1]
        kernel[(x.numel() // columns,)](x, y, columns, BLOCK=triton.next_power_of_2(columns))
    return y
