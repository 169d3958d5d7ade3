"""bfloat16 for Triton's interpreter, which would truncate it, and add its bits as integers."""

from typing import Any

import ml_dtypes
import numpy as np
import triton.language as tl

_BFLOAT16 = np.dtype(ml_dtypes.bfloat16)


def _in_float32(operation: Any) -> Any:
    """NumPy would add in one long line, where a GPU adds in a tree."""

    def wide(self: Any, value: Any) -> Any:
        if value.handle.data.dtype != _BFLOAT16:
            return operation(self, value)
        results = operation(self, self.to_tensor(value.handle.data, tl.float32))
        if isinstance(results, list):
            return [self.to_tensor(one.handle.data, value.dtype) for one in results]
        return self.to_tensor(results.handle.data.reshape([int(size) for size in results.shape]), value.dtype)

    return wide


class _Memory:
    """The interpreter's native loads, stores and atomics, which know only NumPy's own types."""

    def __init__(self, native: Any) -> None:
        self._native = native

    def __getattr__(self, name: str) -> Any:
        return getattr(self._native, name)

    def load(self, pointers: Any, mask: Any, other: Any, dtype: Any) -> Any:
        if dtype != _BFLOAT16:
            return self._native.load(pointers, mask, other, dtype)
        return self._native.load(pointers, mask, other.view(np.uint16), np.dtype(np.uint16)).view(_BFLOAT16)

    def store(self, pointers: Any, values: Any, mask: Any) -> Any:
        return self._native.store(
            pointers, values.view(np.uint16) if values.dtype == _BFLOAT16 else values, mask
        )

    def atomic_rmw(self, operation: Any, pointers: Any, values: Any, *others: Any) -> Any:
        if values.dtype == _BFLOAT16:
            raise NotImplementedError("it has no atomics on bfloat16")
        return self._native.atomic_rmw(operation, pointers, values, *others)


def teach(interpreter: Any) -> None:
    builder, find_dtype = interpreter.InterpreterBuilder, interpreter._get_np_dtype

    def numpy_dtype(dtype: Any) -> Any:
        return _BFLOAT16 if dtype.scalar.name == "bf16" else find_dtype(dtype)

    def cast(_: Any, source: Any, dtype: Any) -> Any:
        return interpreter.TensorHandle(source.data.astype(interpreter._get_np_dtype(dtype)), dtype.scalar)

    vars(interpreter).update(_get_np_dtype=numpy_dtype, _interpreter=_Memory(interpreter._interpreter))
    builder.cast_impl = cast
    interpreter.ReduceOps.sum = _in_float32(interpreter.ReduceOps.sum)
    interpreter.ScanOps.cumsum = _in_float32(interpreter.ScanOps.cumsum)
