"""Finds where the elements of a NumPy, PyTorch or DLPack array lie."""

import ctypes
import math
import sys
from typing import Any, NamedTuple

import numpy as np

_DLPACK_CPU = 1
_DLPACK_SIZED_TYPES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}
_DLPACK_OTHER_TYPES = {6: "bool", 10: "float8_e4m3fn", 12: "float8_e5m2", 14: "float8_e8m0fnu"}


class View(NamedTuple):
    """Elements in this process's memory. Strides count elements."""

    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    address: int
    owner: object  # Keeps them alive.


class _DLTensor(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("rank", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    ]


_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def is_torch(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def is_array(value: object) -> bool:
    return not isinstance(value, np.generic) and (hasattr(value, "__dlpack__") or hasattr(value, "__array__"))


def device_of(array: Any) -> str:
    if is_torch(array):
        return str(array.device)
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack_device__"):
        return "cpu"
    kind, number = array.__dlpack_device__()
    return "cpu" if kind == _DLPACK_CPU else f"DLPack device {int(kind)}:{number}"


def is_plain_torch(value: Any) -> bool:
    """A tensor whose values are those in its strided memory on the CPU."""
    torch = sys.modules.get("torch")
    return (
        torch is not None
        and type(value) is torch.Tensor
        and value.is_cpu
        and value.layout is torch.strided
        and not (value.is_quantized or value.is_nested or value.is_conj() or value.is_neg())
    )


def view_of(array: Any) -> View:
    """Copies only what is not plain strided memory on the CPU."""
    if is_torch(array):
        return _torch_view(array)
    if isinstance(array, np.ma.MaskedArray):
        raise TypeError("a mask would be ignored; pass the array's filled() or compressed()")
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack__"):
        return _numpy_view(np.asarray(array))
    on_cpu = device_of(array) == "cpu"
    return _dlpack_view(array.__dlpack__() if on_cpu else array.__dlpack__(dl_device=(_DLPACK_CPU, 0)))


def _torch_view(tensor: Any) -> View:
    if not is_plain_torch(tensor):
        tensor = tensor.dequantize() if tensor.is_quantized else tensor
        tensor = tensor.detach().to_dense().cpu().resolve_conj().resolve_neg()
    return plain_torch_view(tensor)


def plain_torch_view(tensor: Any) -> View:
    address = tensor.data_ptr()
    if address == 0 and tensor.numel() > 0:
        raise TypeError(f"a {type(tensor).__name__} has no memory of its own to read")
    return View(
        str(tensor.dtype).removeprefix("torch."), tuple(tensor.shape), tensor.stride(), address, tensor
    )


def _numpy_view(array: np.ndarray[Any, Any]) -> View:
    if array.dtype.kind in "OSUMm" or array.dtype.names:
        raise TypeError(f"arrays of dtype {array.dtype} cannot be judged")
    whole_steps = all(stride % array.itemsize == 0 for stride in array.strides)
    if not (array.dtype.isnative and array.flags.aligned and whole_steps):
        array = array.astype(array.dtype.newbyteorder("="), order="C")
    strides = tuple(stride // array.itemsize for stride in array.strides)
    return View(array.dtype.name, array.shape, strides, array.ctypes.data, array)


def _dlpack_view(capsule: object) -> View:
    """The capsule stays unconsumed, so its own destructor frees the tensor."""
    tensor = _DLTensor.from_address(_capsule_pointer(capsule, b"dltensor"))
    sized = _DLPACK_SIZED_TYPES.get(tensor.code)
    dtype = f"{sized}{tensor.bits}" if sized else _DLPACK_OTHER_TYPES.get(tensor.code)
    if dtype is None or tensor.lanes != 1 or tensor.bits < 8 or tensor.device[0] != _DLPACK_CPU:
        raise TypeError(f"DLPack arrays of type code {tensor.code} with {tensor.bits} bits cannot be judged")
    shape = tuple(tensor.shape[: tensor.rank])
    dense = [math.prod(shape[axis + 1 :]) for axis in range(tensor.rank)]
    strides = tuple(tensor.strides[: tensor.rank] if tensor.strides else dense)
    return View(dtype, shape, strides, (tensor.data or 0) + tensor.byte_offset, capsule)
