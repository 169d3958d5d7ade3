"""The cross entropy of each row. A label of -100 gives 0."""

import torch
import triton
import triton.language as tl


@triton.jit
def _cross_entropy(logits, labels, losses, classes, width: tl.constexpr):
    row = tl.program_id(0)
    label = tl.load(labels + row)
    loss = 0.0
    if label != -100:
        logits += row * classes
        at = tl.arange(0, width)
        values = tl.load(logits + at, mask=at < classes, other=-float("inf")).to(tl.float32)
        top = tl.max(values)
        loss = top - tl.load(logits + label) + tl.log(tl.sum(tl.exp(values - top)))
    tl.store(losses + row, loss)


def kernel(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    rows, classes = logits.shape
    losses = logits.new_empty(rows)
    width = triton.next_power_of_2(classes)
    _cross_entropy[(rows,)](logits.contiguous(), labels.contiguous(), losses, classes, width)
    return losses


def reference(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.cross_entropy(logits, labels, reduction="none")


def example() -> list[torch.Tensor]:
    return [torch.randn(6, 50).half(), torch.tensor([3, 49, -100, 0, 17, 30])]
