"""The files of the modules that this process has imported, on which its verdicts depend."""

import sys

# These are too many to list, and change only with their version.
_FRAMEWORKS = frozenset({"numpy", "onnx", "onnxruntime", "scipy", "sympy", "tensorflow", "torch"})

_listed: set[str] = set()


class _Seen:
    module_count = 0


def _is_watched(name: str) -> bool:
    root, _, rest = name.partition(".")
    if root in _FRAMEWORKS:
        return rest in ("", "version")
    return root not in sys.stdlib_module_names and root not in ("opvet", "__main__")


def new_files() -> list[str]:
    """Each is given once."""
    if len(sys.modules) == _Seen.module_count:
        return []
    _Seen.module_count = len(sys.modules)
    names = [name for name in sys.modules.keys() - _listed if _is_watched(name)]
    _listed.update(sys.modules)
    files = (getattr(sys.modules.get(name), "__dict__", {}).get("__file__") for name in names)
    return [file for file in files if isinstance(file, str)]
