"""Keeps what Triton's interpreter cannot do from being blamed on a kernel."""

import contextlib
import functools
import importlib
import os
import sys
import traceback
from collections.abc import Iterator
from typing import Any

import numpy as np

from opvet.host import CaseSkip

_MODULE = "triton.runtime.interpreter"
# The interpreter holds these as integers: it truncates them where a GPU rounds, and adds their bits.
_MISHANDLED = {"bf16": "bfloat16", "fp8e": "float8"}
_met: set[str] = set()
# The commonest functions of libdevice, each of one floating argument.
_LIBDEVICE: dict[str, Any] = {
    "rsqrt": lambda x: 1 / np.sqrt(x),
    **{name: getattr(np, name) for name in ("sqrt", "exp", "exp2", "expm1", "log", "log1p", "log2", "tanh")},
}


@functools.cache
def _watch_types() -> None:
    """Every value of a kernel is a TensorHandle, whether it was loaded, cast or computed."""
    handle = importlib.import_module(_MODULE).TensorHandle
    own = handle.__init__

    def noting(self: Any, *args: Any, **kwargs: Any) -> None:
        own(self, *args, **kwargs)
        if word := _MISHANDLED.get(getattr(self.dtype, "name", "")[:4]):
            _met.add(word)

    handle.__init__ = noting


@functools.cache
def _spare_tuning() -> None:
    """Timing needs a GPU's driver, so an autotuned kernel gets its first configuration."""
    tuner = importlib.import_module("triton.runtime.autotuner").Autotuner
    tuner._bench = lambda *_, **__: [0.0, 0.0, 0.0]
    tuner.check_disk_cache = lambda _self, _key, _configs, tune: tune()


@functools.cache
def _type_float_arguments() -> None:
    """A compiled kernel gets a float as a float32 value, which it may cast. The interpreter does not."""
    interpreter, language = importlib.import_module(_MODULE), importlib.import_module("triton.language")
    own = interpreter._implicit_cvt

    class Castable(float):
        def to(self, *args: Any, **kwargs: Any) -> Any:
            return language.full((), float(self), language.float32).to(*args, **kwargs)

        cast = to

    def converted(argument: Any) -> Any:
        given = own(argument)
        return Castable(given) if type(given) is float else given

    vars(interpreter)["_implicit_cvt"] = converted


def _computed(name: str, argument: Any) -> Any:
    """In float64, and rounded once. libdevice has no narrower type than float32."""
    data = argument.handle.data
    if data.dtype not in (np.float32, np.float64):
        raise TypeError(f"libdevice has no {name} for {argument.dtype}")
    result = np.asarray(_LIBDEVICE[name](data.astype(np.float64)), data.dtype)
    return type(argument)(type(argument.handle)(result, argument.handle.dtype), argument.type)


@functools.cache
def _fill_libdevice() -> None:
    """Kernels have imported its empty functions by now, so those very objects get a body."""
    library = vars(importlib.import_module("triton.language.extra.libdevice"))
    library["_computed"] = _computed
    for name in _LIBDEVICE:
        library[name].__code__ = eval(f"lambda argument: _computed({name!r}, argument)").__code__


def _origin(value: Any) -> str:
    return f"{getattr(value, '__module__', '')} {getattr(value, '__name__', '')}"


def _lack(error: BaseException) -> str | None:
    """What the interpreter has no code for, if that is why a kernel stopped in it."""
    if isinstance(error, RuntimeError) and "0 active drivers" in str(error):
        return "its launcher asks for a GPU's driver"
    if type(error).__name__ != "InterpreterError":
        return None
    while error.__cause__ is not None:
        error = error.__cause__
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, NotImplementedError) and frames and frames[-1].f_globals.get("__name__") == _MODULE:
        return str(error)
    # Its other libdevice functions are empty, so they return None.
    used = [f"{name} {_origin(one.f_globals.get(name))}" for one in frames for name in one.f_code.co_names]
    if "NoneType" in str(error) and any("libdevice" in text for text in used):
        return "it has no libdevice functions"
    return None


@contextlib.contextmanager
def watched() -> Iterator[None]:
    """Skips a call in which the interpreter met something that it lacks, or a type that it gets wrong."""
    if "triton" not in sys.modules or os.environ.get("TRITON_INTERPRET", "0").lower() in ("", "0", "false"):
        yield
        return
    _watch_types()
    _spare_tuning()
    _type_float_arguments()
    _fill_libdevice()
    _met.clear()
    try:
        yield
    except Exception as error:
        if lack := _lack(error):
            raise CaseSkip(f"Triton's interpreter cannot run this kernel ({lack}); use a GPU") from error
        if not _met:
            raise
    if _met:
        raise CaseSkip(
            f"Triton's interpreter does not compute {min(_met)} as a GPU does; use another dtype or a GPU"
        )
