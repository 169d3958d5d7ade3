"""Keeps a promoted reference in float64, where its author cast to float32 to gain precision."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

_CASTS = {"to", "type", "sum", "mean", "cumsum", "softmax", "log_softmax"}
# Accumulators start as these. A table that is computed in float32, such as of angles, stays so.
_BLANKS = {"zeros", "zeros_like", "new_zeros", "empty", "empty_like", "new_empty", "ones", "eye"}


class _KeptWide(TorchFunctionMode):
    changed = False

    def __torch_function__(
        self, func: Any, types: Any, args: tuple[Any, ...] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        name, kwargs = getattr(func, "__name__", ""), kwargs or {}
        values = (*args, *kwargs.values())
        is_wide = bool(args) and isinstance(args[0], torch.Tensor) and args[0].dtype is torch.float64
        if name == "view" and self.changed and any(isinstance(value, torch.dtype) for value in values):
            raise TypeError("the bits of a float32 are needed")
        if name == "float" and is_wide:
            self.changed = True
            return args[0].clone()
        if (name in _BLANKS or (name in _CASTS and is_wide)) and any(
            value is torch.float32 for value in values
        ):
            self.changed = True
            args = tuple(map(_widened, args))
            kwargs = {key: _widened(value) for key, value in kwargs.items()}
            if name in ("to", "type"):
                return func(*args, **kwargs).clone()
        return func(*args, **kwargs)


def _widened(value: Any) -> Any:
    return torch.float64 if value is torch.float32 else value


def kept_wide(call: Callable[[], Any], tensors: Sequence[Any]) -> Any:
    """A reference that cannot run so, as beside a float32 table of its own, runs again as it is written."""
    inputs = [tensor for tensor in tensors if isinstance(tensor, torch.Tensor)]
    if all(tensor.dtype is not torch.float64 for tensor in inputs):
        return call()
    versions = [tensor._version for tensor in inputs]
    mode = _KeptWide()
    try:
        with mode:
            return call()
    except Exception:
        if not mode.changed or versions != [tensor._version for tensor in inputs]:
            raise
    return call()
