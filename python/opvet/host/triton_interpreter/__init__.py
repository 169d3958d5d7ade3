"""Keeps what Triton's interpreter cannot do from being blamed on a kernel.

`language`, `bfloat16` and `libdevice` make it compute as a GPU does. `bounds` and `offsets` check its
addresses, and `pace` counts and cuts its work.
"""

import contextlib
import dataclasses
import functools
import importlib
import math
import os
import sys
import traceback
from collections.abc import Iterator
from typing import Any

from opvet.host import CaseSkip
from opvet.host.triton_interpreter import pace

_MODULE = "triton.runtime.interpreter"
# The interpreter holds these as integers: it rounds them otherwise than a GPU does, and adds their bits.
_MISHANDLED = {"fp8e": "float8"}
_MOST_BREACHES = 3
_met: set[str] = set()


@dataclasses.dataclass
class Seen:
    """Filled in when the call has ended."""

    breaches: list[str] = dataclasses.field(default_factory=list)
    warnings: list[str] = dataclasses.field(default_factory=list)


_UNWATCHED = contextlib.nullcontext(Seen())


def _watch_values(interpreter: Any) -> None:
    """Every value of a kernel is a TensorHandle, whether it was loaded, cast or computed."""
    own = interpreter.TensorHandle.__init__

    def noting(self: Any, *args: Any, **kwargs: Any) -> None:
        own(self, *args, **kwargs)
        pace.meter.count(self.data.size)
        if word := _MISHANDLED.get(getattr(self.dtype, "name", "")[:4]):
            _met.add(word)

    interpreter.TensorHandle.__init__ = noting


def _spare_tuning() -> None:
    """Timing needs a GPU's driver, so an autotuned kernel gets its first configuration."""
    tuner = importlib.import_module("triton.runtime.autotuner").Autotuner
    tuner._bench = lambda *_, **__: [0.0, 0.0, 0.0]
    tuner.check_disk_cache = lambda _self, _key, _configs, tune: tune()


@functools.cache
def _prepare() -> None:
    from opvet.host.triton_interpreter import bfloat16, bounds, language, libdevice, offsets

    interpreter = importlib.import_module(_MODULE)
    _spare_tuning()
    for mend in (bfloat16.teach, language.teach, libdevice.teach, pace.quicken):
        mend(interpreter)
    for watch in (bounds.watch, offsets.watch, _watch_values):
        watch(interpreter)


def _lack(error: BaseException) -> str | None:
    """What the interpreter has no code for, if that is why a kernel stopped in it."""
    if isinstance(error, RuntimeError) and "0 active drivers" in str(error):
        return "its launcher asks for a GPU's driver"
    if type(error).__name__ != "InterpreterError":
        return None
    while error.__cause__ is not None:
        error = error.__cause__
    modules = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__)]
    is_ours = bool(modules) and modules[-1].startswith((_MODULE, __name__))
    return str(error) if isinstance(error, NotImplementedError) and is_ours else None


def watched(most_steps: int | None = None) -> contextlib.AbstractContextManager[Seen]:
    """Skips a call in which the interpreter met something that it lacks, or a type that it gets wrong.

    Raises TooSlow once the call is seen to need more than `most_steps`.
    """
    if "triton" not in sys.modules or os.environ.get("TRITON_INTERPRET", "0").lower() in ("", "0", "false"):
        return _UNWATCHED
    return _watching(most_steps)


@contextlib.contextmanager
def _watching(most_steps: int | None) -> Iterator[Seen]:
    from opvet.host.triton_interpreter import bounds, offsets

    _prepare()
    bounds.breaches.clear()
    offsets.warnings.clear()
    seen = Seen()
    pace.meter.steps, pace.meter.limit = 0, most_steps or math.inf
    _met.clear()
    try:
        yield seen
        seen.breaches = list(bounds.breaches.values())[:_MOST_BREACHES]
        seen.warnings = list(offsets.warnings.values())
    except Exception as error:
        if lack := _lack(error):
            raise CaseSkip(f"Triton's interpreter cannot run this kernel ({lack}); use a GPU") from error
        if not _met:
            raise
    finally:
        pace.meter.limit = math.inf
    if _met:
        raise CaseSkip(
            f"Triton's interpreter does not compute {min(_met)} as a GPU does; use another dtype or a GPU"
        )
