"""Calls libopvet.so (src/abi)."""

import ctypes
import functools
import os
import struct
import weakref
from pathlib import Path

from opvet._arrays import View
from opvet._program import program


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(program().with_name("libopvet.so")))
    for function in ("compare", "save", "statistics", "checksum", "dump_tensor"):
        getattr(library, f"opvet_{function}").restype = ctypes.c_char_p
    library.opvet_open_dump.restype = ctypes.c_void_p
    return library


def _tensor(view: View) -> bytes:
    """An `OpvetTensor`."""
    rank = len(view.shape)
    return struct.pack(
        f"31sxP{1 + 2 * rank}q", view.dtype.encode(), view.address, rank, *view.shape, *view.strides
    )


def _call(function: str, *arguments: object) -> str:
    failed = ctypes.c_bool()
    words = (getattr(_library(), function)(*arguments, ctypes.byref(failed)) or b"").decode(errors="replace")
    if failed:
        raise ValueError(words)
    return words


def compare(actual: View, expected: View, rtol: float, atol: float, equal_nan: bool) -> str:
    """What is wrong, or nothing."""
    tolerance = ctypes.c_double(rtol), ctypes.c_double(atol), ctypes.c_bool(equal_nan)
    return _call("opvet_compare", _tensor(actual), _tensor(expected), *tolerance)


def save(view: View, file: Path) -> None:
    _call("opvet_save", _tensor(view), os.fsencode(file))


def statistics(view: View) -> str:
    """The JSON members Max, Min, Mean and Norm, as a dump holds them."""
    return _call("opvet_statistics", _tensor(view))


def checksum(view: View) -> str:
    """msprobe's, which is a CRC-32."""
    return _call("opvet_checksum", _tensor(view))


class SavedTensors:
    """The .pt files of one dump. Equal tensors share one."""

    def __init__(self) -> None:
        self._handle = ctypes.c_void_p(_library().opvet_open_dump())
        weakref.finalize(self, _library().opvet_close_dump, self._handle)

    def save(self, view: View, file: str) -> str:
        """Returns its statistics."""
        return _call("opvet_dump_tensor", self._handle, _tensor(view), os.fsencode(file))
