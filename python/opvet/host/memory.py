"""The tensors of messages, as views of the worker's shared memory."""

import ctypes
import math
import mmap
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opvet.host import CaseError, channel, dtypes

ARENA = 4

# "dtype", "shape", "strides" (in elements), "slot" ([offset, size] in the arena), "data" (the byte of the
# slot where element 0 is) and "storage" ([first byte, bytes] in the slot).
Wire = dict[str, Any]

# As in src/tensor/arena.cpp.
_INACCESSIBLE_BYTES = 1 << 20
_MAP_FIXED = 0x10
_MAP_FAILED = ctypes.c_void_p(-1).value

_mmap = ctypes.CDLL(None).mmap
_mmap.restype = ctypes.c_void_p
_mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long]

_mapped: dict[int, "ctypes.Array[ctypes.c_char]"] = {}


class _Scratch:
    """The slot that came with the request, from which small results are cut."""

    slot: Sequence[int] = (0, 0)
    used = 0


def begin_request(request: channel.Message) -> None:
    _Scratch.slot = request["scratch"]
    _Scratch.used = 0


def slot(tensor: Wire) -> "ctypes.Array[ctypes.c_char]":
    """The whole slot that holds the tensor, mapped between inaccessible pages."""
    offset, size = tensor["slot"]
    buffer = _mapped.get(offset)
    if buffer is None:
        fenced = _mmap(None, size + 2 * _INACCESSIBLE_BYTES, 0, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1, 0)
        begin = fenced + _INACCESSIBLE_BYTES
        access = mmap.PROT_READ | mmap.PROT_WRITE
        if (
            fenced == _MAP_FAILED
            or _mmap(begin, size, access, mmap.MAP_SHARED | _MAP_FIXED, ARENA, offset) != begin
        ):
            raise CaseError(f"cannot map {size} bytes of shared memory")
        buffer = _mapped[offset] = (ctypes.c_char * size).from_address(begin)
    return buffer


def address(tensor: Wire) -> int:
    """Of element 0."""
    return ctypes.addressof(slot(tensor)) + tensor["data"]


def storage(tensor: Wire) -> tuple[int, int]:
    """The address and the bytes of the tensor's storage."""
    first, size = tensor["storage"]
    return ctypes.addressof(slot(tensor)) + first, size


def array(tensor: Wire) -> NDArray[Any]:
    """A writable view. complex32 is float16 with a last axis of 2."""
    dtype = dtypes.numpy_dtype(tensor["dtype"])
    size = dtypes.element_size(tensor["dtype"])
    shape = tensor["shape"]
    strides = [stride * size for stride in tensor["strides"]]
    if tensor["dtype"] == "complex32":
        shape, strides = [*shape, 2], [*strides, dtype.itemsize]
    return np.ndarray(shape, dtype, memoryview(slot(tensor)), tensor["data"], strides)


def allocate(dtype: str, shape: Sequence[int]) -> Wire:
    """A dense, uninitialised result."""
    size = math.prod(shape) * dtypes.element_size(dtype)
    first = _Scratch.used
    if first + size < _Scratch.slot[1]:
        place = _Scratch.slot
        _Scratch.used += (size | 63) + 1
    else:
        place, first = channel.ask({"allocate": size})["slot"], 0
    strides = [1] * len(shape)
    for axis in range(len(shape) - 1, 0, -1):
        strides[axis - 1] = strides[axis] * (shape[axis] or 1)
    return {
        "dtype": dtype,
        "shape": list(shape),
        "strides": strides,
        "slot": place,
        "data": first,
        "storage": [first, size],
    }


def store(values: NDArray[Any], dtype: str | None = None) -> Wire:
    """A dense copy as a result, cast to `dtype` if that is given."""
    dtype = dtype or dtypes.dtype_name(values.dtype)
    result = allocate(dtype, values.shape[:-1] if dtype == "complex32" else values.shape)
    place = array(result)
    # Two packages have types for the same bits, and no cast between them.
    same_bits = values.dtype.isbuiltin != 1 and dtypes.dtype_name(values.dtype) == dtype
    np.copyto(
        place, values.view(place.dtype) if same_bits and values.dtype.isnative else values, casting="unsafe"
    )
    return result
