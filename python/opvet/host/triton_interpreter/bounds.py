"""Checks each address that an interpreted kernel loads or stores against the memory of its arguments."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from opvet.host import allocator

# Of the present call, by the line that made them.
breaches: dict[str, str] = {}


@dataclass
class _Span:
    """An argument's whole storage, since a kernel may be given a view and reach the rest from it."""

    name: str
    first: int
    end: int

    def distance(self, address: int) -> int:
        return max(self.first - address, address + 1 - self.end)


def _spans_of(name: str, value: Any) -> Iterator[_Span | None]:
    """None for a pointer whose memory is not known."""
    if isinstance(value, tuple):
        for index, member in enumerate(value):
            yield from _spans_of(f"{name}[{index}]", member)
    elif hasattr(value, "untyped_storage"):
        storage = value.untyped_storage()
        guard = allocator.guards.get(storage)
        size = guard.start if guard and guard.stop == storage.nbytes() else storage.nbytes()
        yield _Span(name, storage.data_ptr(), storage.data_ptr() + size)
    elif hasattr(value, "base"):
        yield from _spans_of(name, value.base)
    elif hasattr(value, "data_ptr"):
        yield None


def kernel_line() -> str:
    frame = sys._getframe()
    while frame.f_back and frame.f_globals["__name__"].startswith(("triton.", "opvet.host.")):
        frame = frame.f_back
    return f"{frame.f_code.co_name} ({frame.f_code.co_filename}:{frame.f_lineno})"


class _Launch:
    spans: list[_Span] | None = None  # None where the kernel has pointers from elsewhere.

    def allowed(self, verb: str, pointers: Any, mask: Any) -> Any:
        """The mask less the lanes that are out of bounds, which would end or corrupt the process."""
        if not self.spans:
            return mask
        addresses, active = np.broadcast_arrays(pointers.data, mask.data)
        used = addresses[active.astype(bool, copy=False)]
        if used.size == 0:
            return mask
        width = max(1, pointers.get_element_ty().primitive_bitwidth // 8)
        low, high = int(used.min()), int(used.max()) + width
        if any(span.first <= low and high <= span.end for span in self.spans):
            return mask
        inside = np.zeros(addresses.shape, bool)
        for span in self.spans:
            inside |= (addresses >= span.first) & (addresses < max(span.end - width + 1, 0))
        stray = addresses[active.astype(bool) & ~inside]
        if stray.size:
            self._note(verb, int(stray[0]), stray.size, width)
        return type(mask)(active.astype(bool) & inside, mask.dtype)

    def _note(self, verb: str, address: int, count: int, width: int) -> None:
        nearest = min(self.spans or (), key=lambda span: span.distance(address))
        side = "before the start" if address < nearest.first else "past the end"
        elements = -(-max(nearest.distance(address), 1) // width)
        line = kernel_line()
        breaches.setdefault(
            line,
            f"{line} {verb} {count} element{'s' * (count > 1)} outside its arguments, "
            f"the first of them {elements} {side} of `{nearest.name}`",
        )


def watch(interpreter: Any) -> None:
    builder, executor, launch = interpreter.InterpreterBuilder, interpreter.GridExecutor, _Launch()
    load, store, atomic = builder.create_masked_load, builder.create_masked_store, builder.create_atomic_rmw
    to_host, to_pointer = executor._init_args_hst, builder.create_int_to_ptr

    def begin(self: Any, args: Any, kwargs: Any) -> Any:
        args, kwargs = to_host(self, args, kwargs)
        named = [*zip(self.arg_names, args, strict=False), *kwargs.items()]
        spans = [span for name, value in named for span in _spans_of(name, value)]
        launch.spans = None if None in spans else [span for span in spans if span]
        return args, kwargs

    def from_integer(*args: Any) -> Any:
        launch.spans = None
        return to_pointer(*args)

    def checked_load(self: Any, pointers: Any, mask: Any, *others: Any, **keywords: Any) -> Any:
        return load(self, pointers, launch.allowed("reads", pointers, mask), *others, **keywords)

    def checked_store(self: Any, pointers: Any, values: Any, mask: Any, *others: Any) -> Any:
        return store(self, pointers, values, launch.allowed("writes", pointers, mask), *others)

    def checked_atomic(self: Any, operation: Any, pointers: Any, values: Any, mask: Any, *others: Any) -> Any:
        return atomic(self, operation, pointers, values, launch.allowed("updates", pointers, mask), *others)

    executor._init_args_hst, builder.create_int_to_ptr = begin, from_integer
    builder.create_masked_load, builder.create_masked_store = checked_load, checked_store
    builder.create_atomic_rmw = checked_atomic
