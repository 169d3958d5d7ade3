"""opvet's dtype names as NumPy types."""

import functools
import importlib
import importlib.util
from typing import Any

import numpy as np

from opvet.host import CaseError

# The types that NumPy lacks: the package that has each, its name there, and its bytes.
_EXTENDED = {
    "bfloat16": ("ml_dtypes", "bfloat16", 2),
    "float8_e5m2": ("ml_dtypes", "float8_e5m2", 1),
    "float8_e4m3fn": ("ml_dtypes", "float8_e4m3fn", 1),
    "float8_e8m0": ("ml_dtypes", "float8_e8m0fnu", 1),
    "float4_e2m1": ("ml_dtypes", "float4_e2m1fn", 1),
    "int4": ("ml_dtypes", "int4", 1),
    "hifloat8": ("en_dtypes", "hifloat8", 1),
    "float4_e1m2": ("en_dtypes", "float4_e1m2", 1),
    "hifloat4": ("en_dtypes", "float4_e1m2", 1),
    "complex32": ("numpy", "float16", 4),
    "uint1": ("numpy", "uint8", 1),
}
_OUR_NAMES = {"float8_e8m0fnu": "float8_e8m0", "float4_e2m1fn": "float4_e2m1"}


@functools.cache
def element_size(name: str) -> int:
    return _EXTENDED[name][2] if name in _EXTENDED else np.dtype(name).itemsize


@functools.cache
def numpy_dtype(name: str) -> np.dtype[Any]:
    if name not in _EXTENDED:
        return np.dtype(name)
    package, attribute, _ = _EXTENDED[name]
    try:
        return np.dtype(getattr(importlib.import_module(package), attribute))
    except ModuleNotFoundError as missing:
        raise CaseError(
            f"{name} arrays need the Python package '{package}', which is not installed"
        ) from missing


@functools.cache
def ttk_dtype(name: str) -> np.dtype[Any]:
    """TTK takes two types from en_dtypes that ml_dtypes has under other names, and goldens test the name."""
    if name in _OUR_NAMES.values() and importlib.util.find_spec("en_dtypes"):
        return np.dtype(getattr(importlib.import_module("en_dtypes"), name))
    return numpy_dtype(name)


@functools.cache
def dtype_name(dtype: np.dtype[Any]) -> str:
    name = _OUR_NAMES.get(dtype.name, dtype.name)
    if name not in _EXTENDED and (dtype.kind not in "biufc" or name in ("float128", "complex256")):
        raise CaseError(f"arrays of dtype {dtype} cannot be judged")
    return name
