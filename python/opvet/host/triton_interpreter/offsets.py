"""Notices a kernel that reaches along its largest tensor in 32 bits, and so cannot reach past 2^31 elements.

No tensor that large can be run here. But a small one shows the same arithmetic: a whole block of 32-bit
offsets lies in its second half.
"""

from typing import Any

import numpy as np

from opvet.host.triton_interpreter.bounds import kernel_line

# The padding of a block may reach the second half of a smaller tensor.
_LEAST_ELEMENTS = 128
# Of the present call: one warning, for the first such offset of each kernel.
warnings: dict[str, str] = {}


class _Launch:
    def __init__(self, builder: Any) -> None:
        self._builder = builder
        self._kernel = ""
        self._elements = 0

    def begin(self, kernel: str, arguments: list[Any]) -> None:
        tensors = [one for one in arguments if hasattr(one, "numel") and hasattr(one, "is_contiguous")]
        largest: Any = max(tensors, key=lambda tensor: tensor.numel(), default=None)
        self._kernel, self._elements = kernel, 0
        # After a dim of 1, an inner axis spans the tensor, as the heads of a single token do.
        if tensors and largest.numel() >= _LEAST_ELEMENTS and largest.is_contiguous() and len(largest) > 1:
            self._elements = largest.numel()

    def look_at(self, offsets: Any) -> None:
        if offsets.data.dtype != np.int32 or self._kernel in warnings:
            return
        half = self._elements // 2
        # The first program covers only what fits one block or one loop, whose length is widened with it.
        if not half < offsets.data.flat[0] < self._elements or not any(self._builder.grid_idx):
            return
        if offsets.data.min() > half:
            warnings[self._kernel] = (
                f"32-bit offsets in {self._kernel}: it would miss its place in a tensor of over 2^31 "
                "elements. If it is ever given one, cast the index to int64 before multiplying, for the "
                f"offset in {kernel_line()}"
            )


def watch(interpreter: Any) -> None:
    builder, executor = interpreter.InterpreterBuilder, interpreter.GridExecutor
    launch = _Launch(interpreter.interpreter_builder)
    to_host, advance = executor._init_args_hst, builder.create_addptr
    multiply, cast = builder.create_mul, builder.create_int_cast

    def begin(self: Any, args: Any, kwargs: Any) -> Any:
        launch.begin(self.fn.__name__, [*args, *kwargs.values()])
        return to_host(self, args, kwargs)

    def advanced(self: Any, pointers: Any, offsets: Any) -> Any:
        launch.look_at(offsets)
        return advance(self, pointers, offsets)

    def multiplied(*args: Any) -> Any:
        product = multiply(*args)
        product.set_attr("is_product", True)
        return product

    def widened(self: Any, source: Any, dtype: Any, is_signed: bool) -> Any:
        """A product has wrapped around by the time that it is cast."""
        if "is_product" in source.attr and dtype.scalar.primitive_bitwidth == 64:
            launch.look_at(source)
        return cast(self, source, dtype, is_signed)

    executor._init_args_hst, builder.create_addptr = begin, advanced
    builder.create_mul, builder.create_int_cast = multiplied, widened
