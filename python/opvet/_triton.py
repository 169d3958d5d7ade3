"""Lets `check` run a Triton kernel on a machine with no GPU."""

import importlib
import os
import sys
from collections.abc import Callable
from typing import Any

_OPTIONS = ("do_not_specialize", "do_not_specialize_on_alignment", "debug", "noinline")


def needs_interpreter() -> bool:
    """Whether the caller has Triton, has not chosen how it runs, and has no device for it."""
    if "triton" not in sys.modules or "TRITON_INTERPRET" in os.environ:
        return False
    backends = importlib.import_module("triton.backends").backends
    return not any(backend.driver.is_active() for backend in backends.values())


def is_script_kernel(value: Any) -> bool:
    """A worker cannot import a kernel of `__main__`, and must decorate it again to interpret it."""
    kind = type(value)
    is_kernel = kind.__name__ == "JITFunction" and kind.__module__.startswith("triton.")
    return is_kernel and value.fn.__module__ == "__main__"


def reduced(kernel: Any) -> tuple[Callable[..., Any], tuple[Any, ...]]:
    return _decorated, (
        kernel.fn,
        {name: getattr(kernel, name) for name in _OPTIONS if hasattr(kernel, name)},
    )


def _decorated(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    return importlib.import_module("triton").jit(function, **options)
