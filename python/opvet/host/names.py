"""Finds callables by their dotted names, and tells which framework's tensors they take."""

import ast
import difflib
import importlib
import importlib.machinery
import importlib.util
import inspect
import os
import sys
import types
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from opvet.host import CaseError
from opvet.host.failures import blamed_on

_SHORT_NAMES = {"np": "numpy", "tf": "tensorflow"}
# Whose tensors the functions of a package take. Where code imports several, the first decides.
_FRAMEWORKS = {
    "tensorflow": "tensorflow",
    "npu_device": "tensorflow",
    "npu_bridge": "tensorflow",
    "torch": "torch",
    "torch_npu": "torch",
    "triton": "torch",
    "onnx": "onnx",
    "numpy": "numpy",
    "scipy": "numpy",
}
_STOCK_NAMESPACES = ("aten", "prims")


def root_of(name: str) -> str:
    root = name.partition(".")[0]
    return _SHORT_NAMES.get(root, root)


def library_framework(name: str) -> str | None:
    return _FRAMEWORKS.get(root_of(name))


def is_stock(name: str) -> bool:
    """Whether the name is one of a framework's own operators."""
    if name.startswith("torch.ops."):
        return name.split(".")[2] in _STOCK_NAMESPACES
    return root_of(name) in _FRAMEWORKS.values()


def is_installed(package: str) -> bool:
    return package in sys.modules or importlib.util.find_spec(package) is not None


def add_search_folder(folder: str | Path) -> None:
    """Last, so that a stray `utils.py` or `random/` beside a case file shadows nothing."""
    path = os.path.abspath(folder)
    if path not in sys.path:
        sys.path.append(path)


def imports_in(source: bytes) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return set()
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    return {module.partition(".")[0] for module in modules}


def framework_among(packages: Iterable[str]) -> str | None:
    """Nearly everything imports NumPy as well, so that comes last."""
    found = {_FRAMEWORKS.get(package) for package in packages} - {"onnx"}  # It has no tensors of its own.
    return next((name for name in _FRAMEWORKS.values() if name in found), None)


def imports_of(name: str) -> set[str]:
    """What the modules on the way to `name` import, read without running them."""
    packages: set[str] = set()
    folders = None
    for part in name.split(".")[:-1]:
        spec = importlib.machinery.PathFinder.find_spec(part, folders)
        if spec is None:
            break
        if spec.origin and spec.origin.endswith(".py"):
            packages |= imports_in(Path(spec.origin).read_bytes())
        folders = spec.submodule_search_locations or []
    return packages


def framework_of(function: Any) -> str | None:
    """From its annotations, else the modules that its body uses, else those that its file imports."""
    function = inspect.unwrap(function)
    annotations = " ".join(map(str, getattr(function, "__annotations__", {}).values()))
    if "ndarray" in annotations.lower():
        return "numpy"
    if "torch." in annotations:
        return "torch"
    module = sys.modules.get(getattr(function, "__module__", None) or "")
    known = getattr(function, "__globals__", vars(module) if module else {})
    used = getattr(getattr(function, "__code__", None), "co_names", ())
    in_body = [_package_of(known[name]) if name in known else name for name in used]
    return framework_among([*in_body, _package_of(type(function))]) or framework_among(
        map(_package_of, list(known.values()))
    )


def _package_of(value: Any) -> str:
    name = value.__name__ if isinstance(value, types.ModuleType) else getattr(value, "__module__", None)
    return name.partition(".")[0] if isinstance(name, str) else ""


def resolve(name: str) -> Any:
    """Also takes `module:function`."""
    parts = name.replace(":", ".").split(".")
    if len(parts) < 2 or not all(parts):
        raise CaseError(f"'{name}' is not a dotted Python name, such as package.module.function")
    parts[0] = root_of(parts[0])
    with blamed_on(f"importing {name}"):
        found = importlib.import_module(parts[0])
        if parts[:2] == ["torch", "ops"] and len(parts) > 3:
            _load_extension(found.ops, parts[2], parts[3])
        for index in range(1, len(parts)):
            found = _member(found, ".".join(parts[:index]), parts[index])
    return found


def _member(owner: Any, path: str, name: str) -> Any:
    if hasattr(owner, name):
        return getattr(owner, name)
    if "__path__" in vars(owner) and not path.startswith("torch.ops") and is_installed(f"{path}.{name}"):
        return importlib.import_module(f"{path}.{name}")
    near = difflib.get_close_matches(name, [other for other in dir(owner) if not other.startswith("__")], 1)
    raise CaseError(f"{path} has no '{name}'" + (f"; did you mean '{near[0]}'?" if near else ""))


def _load_extension(ops: Any, namespace: str, operator: str) -> None:
    """An extension registers its operators when the package of its namespace's name is imported."""
    if namespace in _STOCK_NAMESPACES or hasattr(getattr(ops, namespace), operator):
        return
    for folder in reversed(_cann_package_folders()):
        if folder not in sys.path:
            sys.path.insert(0, folder)
    importlib.import_module("torch_npu" if namespace == "npu" else namespace)


def _cann_package_folders() -> list[str]:
    homes = [os.environ.get(name) for name in ("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME")]
    homes.append(os.path.dirname(os.environ.get("ASCEND_OPP_PATH", "").rstrip("/")))
    folders = [os.path.join(home, "python", "site-packages") for home in homes if home]
    return [folder for folder in folders if os.path.isdir(folder)]
