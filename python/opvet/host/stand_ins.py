"""Makes the `ttk` and `atk` modules that plugins import, from ours."""

import contextlib
import functools
import importlib
import sys
from types import ModuleType

from opvet.host import atk_stand_in, ttk_stand_in


@functools.cache
def install() -> None:
    # TTK has imported these, and so NumPy knows "bfloat16" and its like by name.
    for package in ("ml_dtypes", "en_dtypes"):
        with contextlib.suppress(ImportError):
            importlib.import_module(package)
    for source in (ttk_stand_in, atk_stand_in):
        for path in source.MODULES:
            module = _module(path)
            vars(module).update({name: getattr(source, name) for name in source.__all__})


def _module(path: str) -> ModuleType:
    if path not in sys.modules:
        sys.modules[path] = ModuleType(path)
        sys.modules[path].__path__ = []
        parent, _, name = path.rpartition(".")
        if parent:
            setattr(_module(parent), name, sys.modules[path])
    return sys.modules[path]
