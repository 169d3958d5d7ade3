"""Ways of running a task's own code that differ from how it is written."""

from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_map_only

from opvet.host import frameworks

SIGNED_LIMIT = 4

_DRAWS = (torch.rand, torch.randn, torch.rand_like, torch.randn_like)
_PRODUCTS = (
    *(getattr(owner, name) for owner in (torch, torch.Tensor) for name in ("matmul", "mm", "bmm")),
    *(getattr(torch, f"conv{kind}{rank}d") for kind in ("", "_transpose") for rank in (1, 2, 3)),
    torch.einsum,
    torch.nn.functional.linear,
)


class _Mode(TorchFunctionMode):
    def __torch_function__(
        self, func: Any, types: Any, args: tuple[Any, ...] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        return self.call(func, list(args), dict(kwargs or {}))

    def call(self, function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> Any:
        raise NotImplementedError


def _is_accelerator(value: Any) -> bool:
    return isinstance(value, str | torch.device) and str(value).startswith(("cuda", "npu"))


class OnHost(_Mode):
    """Tensors that the task sends to an accelerator stay where they are."""

    def call(self, function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> Any:
        if function is torch.Tensor.cuda:
            return args[0]
        if function is torch.Tensor.to and len(args) > 1 and _is_accelerator(args[1]):
            args[1] = args[0].device
        if _is_accelerator(kwargs.get("device")):
            del kwargs["device"]
        return function(*args, **kwargs)


class Signed(_Mode):
    """Uniform draws take both signs. What the task builds from them, such as a triangle, keeps its form."""

    def call(self, function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> Any:
        result = function(*args, **kwargs)
        return (2 * result - 1) * SIGNED_LIMIT if function in (torch.rand, torch.rand_like) else result


class WideCasts(_Mode):
    """A cast to float32, which is meant to gain precision, goes to float64 and so loses none."""

    changed = False

    def call(self, function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> Any:
        if function in _DRAWS:
            # The same numbers as the solution draws.
            return function(*args, **kwargs | {"dtype": torch.float32}).double()
        if function is torch.Tensor.float:
            self.changed = True
            return args[0].double()
        if function is not torch.Tensor.view:
            args = [self._widened(value) for value in args]
            kwargs = {name: self._widened(value) for name, value in kwargs.items()}
        return function(*args, **kwargs)

    def _widened(self, value: Any) -> Any:
        self.changed |= value is torch.float32
        return torch.float64 if value is torch.float32 else value


class QuickProducts(_Mode):
    """16-bit products by way of float32, which most CPUs do a hundred times faster. The sums are as wide."""

    def call(self, function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> Any:
        dtypes = {tensor.dtype for tensor in tensors_in(args)} if function in _PRODUCTS else set()
        if dtypes not in ({torch.float16}, {torch.bfloat16}) or tensors_in(kwargs):
            return function(*args, **kwargs)
        wide = tree_map_only(torch.Tensor, torch.Tensor.float, args)
        return function(*wide, **kwargs).to(dtypes.pop())


class LargestResult(_Mode):
    elements = 0

    def call(self, function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> Any:
        result = function(*args, **kwargs)
        self.elements = max([self.elements, *(tensor.numel() for tensor in tensors_in(result))])
        return result


def tensors_in(value: Any) -> list[torch.Tensor]:
    return [leaf for leaf in frameworks.flatten(value) if isinstance(leaf, torch.Tensor)]
