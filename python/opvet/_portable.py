"""Carries callables, lambdas and closures among them, from this process into opvet's workers."""

import importlib
import importlib.machinery
import importlib.util
import inspect
import marshal
import os
import pickle
import sys
import types
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

from opvet import _triton

# True in a worker, where importing the caller's module must not start a check of its own.
in_worker = False


@dataclass
class Example:
    """What a host learns of the example: the `opvet_example` of each function that `check` writes."""

    used: list[Any]  # The user's function, then the arguments that are passed as they are.
    dtype: str | None  # Of the first floating tensor.
    differentiated: list[str]
    written: list[str]
    outputs: list[str]
    stock_reference: str = ""  # Its name, where the reference is a framework's operator.


def keeping_shape(out: Any, call: Callable[[], Any]) -> Any:
    """PyTorch would resize an `out` that does not fit, where a kernel could not."""
    shape = out.shape
    result = call()
    if out.shape != shape:
        raise ValueError(f"the result has the shape {list(out.shape)}, and `out` {list(shape)}")
    return result


def _member(module: str, path: str) -> Any:
    found = importlib.import_module(module)
    for name in path.split("."):
        found = getattr(found, name)
    return found


def operator_name(value: Any) -> str | None:
    """`torch.ops.NS.NAME` for a registered PyTorch operator."""
    if type(value).__module__ not in ("torch._ops", "torch._library.custom_ops") or not callable(value):
        return None
    return f"torch.ops.{getattr(value, '_opoverload', value)}"


class _Pickler(cloudpickle.Pickler):
    """Operators, JIT kernels and other decorated functions go by name, since they cannot go by value."""

    def reducer_override(self, value: Any) -> Any:
        if name := operator_name(value):
            return _member, ("torch", name.removeprefix("torch."))
        # cloudpickle drops the file's name, which places a failure and leads Triton to a kernel's source.
        if isinstance(value, types.CodeType):
            return marshal.loads, (marshal.dumps(value),)
        if _triton.is_script_kernel(value):
            return _triton.reduced(value)
        if callable(value) and not inspect.isroutine(value) and not inspect.isclass(value):
            module, name = getattr(value, "__module__", "__main__"), getattr(value, "__name__", None)
            if module != "__main__" and name and getattr(sys.modules.get(module), name, None) is value:
                return _member, (module, name)
        return super().reducer_override(value)


def save(payload: object, caller: dict[str, Any], file: Path) -> None:
    """`caller` holds the globals of the calling module, whose imports may register operators."""
    modules = {name: module for name, module in list(sys.modules.items()) if name != "__main__"}
    imports = [value.__name__ for value in caller.values() if isinstance(value, types.ModuleType)]
    spaces = {name: getattr(module, "__dict__", {}) for name, module in modules.items()}
    setting = {
        "path": [os.path.abspath(folder) for folder in sys.path],
        "files": {name: space.get("__file__") for name, space in spaces.items()},
        "imports": [name for name in (*imports, caller.get("__name__")) if name in modules],
        "variables": {"TRITON_INTERPRET": "1"} if _triton.needs_interpreter() else {},
        "libraries": sorted(sys.modules["torch"].ops.loaded_libraries) if "torch" in modules else [],
    }
    with file.open("wb") as stream:
        pickle.dump(setting, stream)
        try:
            _Pickler(stream).dump(payload)
        except (TypeError, RuntimeError, pickle.PicklingError) as error:
            raise TypeError(
                f"the functions cannot be sent to a worker ({error}); define them at the top of a module"
            ) from error


class _CallersModules:
    """Finds what the caller loaded from off its path: pytest's test modules, extensions built on the fly."""

    def __init__(self, files: dict[str, str | None]) -> None:
        self._files = files

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> importlib.machinery.ModuleSpec | None:
        if file := self._files.get(name):
            return importlib.util.spec_from_file_location(name, file)
        is_parent = name in self._files and any(other.startswith(name + ".") for other in self._files)
        return importlib.machinery.ModuleSpec(name, None, is_package=True) if is_parent else None


def load(file: Path) -> Any:
    global in_worker
    in_worker = True
    with file.open("rb") as stream:
        setting = pickle.load(stream)
        os.environ.update(setting.get("variables", {}))
        sys.path[:] = dict.fromkeys([*setting["path"], *sys.path])
        sys.meta_path.append(_CallersModules(setting["files"]))
        for name in setting["imports"]:
            importlib.import_module(name)
        for library in setting["libraries"]:
            _member("torch", "ops.load_library")(library)
        return pickle.load(stream)
