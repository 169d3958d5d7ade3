"""What `opvet.capture` needs to know of an operator that PyTorch's dispatcher shows."""

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

import torch

from opvet._capture_files import tensors_in

# Under inference_mode, the dispatcher also shows the operators that are made of the first.
_CASTS = frozenset(("_to_copy", "to", "type_as"))
# These copy or allocate as a tensor's layout demands, which differs between devices.
_MOVES = frozenset(("clone", "contiguous", "copy_", "_unsafe_view", "set_", "resize_", "zero_", "fill_"))
# Collectives may still be running when they return.
_LEFT_OUT_NAMESPACES = ("c10d", "_c10d", "_dtensor", "prim", "profiler")


class Role(NamedTuple):
    api: str = ""
    computes: bool = False
    casts: bool = False
    writes: tuple[tuple[int, str], ...] = ()  # The position and name of each argument that it writes.

    def written(self, args: Any, kwargs: Mapping[str, Any]) -> list[torch.Tensor]:
        values = [args[at] if at < len(args) else kwargs.get(name) for at, name in self.writes]
        return [tensor for _, tensor in tensors_in(values)]


@functools.cache
def role_of(operator: Any) -> Role:
    if not isinstance(operator, torch._ops.OpOverload) or operator.namespace.startswith(_LEFT_OUT_NAMESPACES):
        return Role()
    name = operator.overloadpacket.__name__
    stock = operator.namespace == "aten"
    if stock and name in _CASTS:
        return Role("Aten._to_copy", casts=True)
    writes = tuple(
        (at, argument.name)
        for at, argument in enumerate(operator._schema.arguments)
        if argument.alias_info and argument.alias_info.is_write
    )
    moves = stock and (name in _MOVES or name.startswith("new_") or name.endswith("_like"))
    views = operator.is_view or torch.Tag.inplace_view in operator.tags
    return Role(f"{operator.namespace.capitalize()}.{name}", not moves and not views, False, writes)
