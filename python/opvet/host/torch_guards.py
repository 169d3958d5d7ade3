"""Guards behind the tensors that an operator allocates for itself."""

import collections
from dataclasses import dataclass
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from opvet.host import allocator
from opvet.host.torch_framework import is_plain

# As in src/tensor/guarded.cpp.
_GUARD_BYTES = 4096
# A guard keeps its tensor alive, so past this the oldest are checked and let go.
_MOST_BYTES_KEPT = 256 << 20

_ALLOCATIONS = frozenset(
    """empty empty_like empty_strided empty_permuted new_empty new_empty_strided zeros zeros_like new_zeros
    ones ones_like new_ones full full_like new_full clone _to_copy""".split()  # noqa: SIM905
)
_OWN_NAMESPACES = ("aten", "prims", "profiler")


@dataclass
class _Guard:
    """The end of a tensor's storage, so that the tensor can still be resized and viewed as usual."""

    made_by: str
    tensor: Any
    shape: Any
    first_byte: int

    def bytes(self) -> Any:
        view = torch.empty(0, dtype=torch.uint8, device=self.tensor.device)
        return view.set_(self.storage, self.first_byte, (_GUARD_BYTES,))

    def __post_init__(self) -> None:
        self.storage = self.tensor.untyped_storage()
        self.storage.resize_(self.first_byte + _GUARD_BYTES)
        allocator.guards[self.storage] = range(self.first_byte, self.storage.nbytes())

    def breach(self, fill: int) -> str | None:
        resized = self.tensor.numel() > self.shape.numel()
        if resized or self.storage.nbytes() != self.first_byte + _GUARD_BYTES:
            return None
        changed = (self.bytes() != fill).view(-1, self.tensor.element_size()).any(1).nonzero()
        if len(changed) == 0:
            return None
        dtype = str(self.tensor.dtype).removeprefix("torch.")
        return (
            f"the {dtype} {list(self.shape)} tensor that it made with {self.made_by}: "
            f"{len(changed)} element{'s' * (len(changed) > 1)} written past its end"
            + (f", from {int(changed[0]) + 1} beyond it" if changed[0] else "")
        )


class OwnMemory(TorchDispatchMode):
    def __init__(self, fill: int) -> None:
        super().__init__()
        self._fill = fill
        self._guards: collections.deque[_Guard] = collections.deque()
        self._bytes_kept = 0
        self._breaches: list[str] = []

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Otherwise each process would import the compiler, which takes seconds."""
        return False

    @classmethod
    def ignore_compile_internals(cls) -> bool:
        """What the operator compiles stays compiled."""
        return True

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func.namespace not in _OWN_NAMESPACES and not types and (key := _device_key(func, args)):
            # A registered operator allocates below the dispatcher, where the mode would be off.
            with self:
                return func.redispatch(torch._C.DispatchKeySet(key), *args, **kwargs)
        result = func(*args, **kwargs)
        made_by = func.overloadpacket.__name__
        if func.namespace == "aten" and made_by in _ALLOCATIONS and is_plain(result) and result.numel() > 0:
            self._guard(made_by, result)
        return result

    def _guard(self, made_by: str, tensor: Any) -> None:
        guard = _Guard(made_by, tensor, tensor.shape, tensor.untyped_storage().nbytes())
        guard.bytes().fill_(self._fill)
        self._guards.append(guard)
        self._bytes_kept += guard.first_byte + _GUARD_BYTES
        while self._bytes_kept > _MOST_BYTES_KEPT and len(self._guards) > 1:
            self._check_oldest()

    def _check_oldest(self) -> None:
        guard = self._guards.popleft()
        self._bytes_kept -= guard.first_byte + _GUARD_BYTES
        if breach := guard.breach(self._fill):
            self._breaches.append(breach)

    def breaches(self) -> list[str]:
        """After the call, and outside the mode."""
        while self._guards:
            self._check_oldest()
        return list(dict.fromkeys(self._breaches))


def _device_key(operator: Any, args: Any) -> Any:
    """The dispatch key of its kernel for these tensors; None unless they are plain ones on one device."""
    tensors = [argument for argument in args if isinstance(argument, torch.Tensor)]
    if len({tensor.device.type for tensor in tensors}) != 1 or not all(map(is_plain, tensors)):
        return None
    return getattr(torch._C.DispatchKey, torch._C._dispatch_key_for_device(tensors[0].device.type))
