"""Screens two PyTorch tensors where they lie, so that only a pair that may fail is copied to the host."""

import sys
from collections.abc import Iterator
from typing import Any

_PIECE = 1 << 24
# The device's own roundings must not hide an element that is just outside the tolerance.
_MARGIN = 1 - 1e-4


def can_screen(actual: Any, expected: Any) -> bool:
    torch = sys.modules.get("torch")
    return (
        torch is not None
        and all(type(one) in (torch.Tensor, torch.nn.Parameter) for one in (actual, expected))
        and all(one.layout is torch.strided for one in (actual, expected))
        and not any(
            one.is_cpu or one.is_meta or one.is_quantized or one.is_nested for one in (actual, expected)
        )
        and (actual.device, actual.dtype, actual.shape) == (expected.device, expected.dtype, expected.shape)
    )


def surely_close(actual: Any, expected: Any, rtol: float, atol: float) -> bool:
    """False leaves the question open."""
    torch = sys.modules["torch"]
    try:
        verdicts = [_close(*pair, rtol, atol) for pair in _pieces(actual.detach(), expected.detach())]
        return bool(torch.stack(verdicts).all())
    except RuntimeError:  # The device lacks an operator for this dtype, or memory.
        return False


def _pieces(actual: Any, expected: Any) -> Iterator[tuple[Any, Any]]:
    if actual.numel() <= _PIECE:
        yield actual, expected
        return
    axis = next(axis for axis, length in enumerate(actual.shape) if length > 1)
    for halves in zip(actual.chunk(2, axis), expected.chunk(2, axis), strict=True):
        yield from _pieces(*halves)


def _close(actual: Any, expected: Any, rtol: float, atol: float) -> Any:
    if not (actual.is_floating_point() or actual.is_complex()) or rtol == atol == 0:
        return (actual == expected).all()
    torch = sys.modules["torch"]
    wide = expected.to(torch.promote_types(expected.dtype, torch.float32))
    excess = (actual - wide).abs().sub_(wide.abs(), alpha=rtol * _MARGIN)
    return (excess <= atol * _MARGIN).all()
