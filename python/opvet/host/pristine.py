"""The frameworks as they were before any of the user's code ran. Kernels install themselves over those."""

import gc
import sys
from typing import Any

_MODULES = """math numpy numpy.fft numpy.linalg torch torch._C._nn torch.cuda torch.fft torch.functional
    torch.linalg torch.nn torch.nn.functional torch.special tensorflow tensorflow.linalg tensorflow.math
    tensorflow.nn""".split()  # noqa: SIM905

# Each module or class with its members, by its id.
_saved: dict[int, tuple[Any, dict[str, Any]]] = {}
_saved_kernels: set[str] = set()
_saved_modules: set[str] = set()
# Each replacement that was undone, with what it stood for, by its id.
_undone: dict[int, tuple[Any, Any]] = {}


class _Restored:
    module_count = 0


def remember() -> None:
    owners: list[Any] = [sys.modules[name] for name in _MODULES if name in sys.modules]
    if (torch := sys.modules.get("torch")) and hasattr(torch, "nn"):
        layers = [member for member in vars(torch.nn).values() if isinstance(member, type)]
        owners += [torch.Tensor, torch.cuda.Event, *layers]
    _saved.update({id(owner): (owner, dict(vars(owner))) for owner in owners})
    _saved_modules.update(sys.modules)
    _saved_kernels.update(_registered_kernels())


def original(owner: Any, name: str) -> Any:
    _, members = _saved.get(id(owner), (owner, {}))
    return members[name] if name in members else getattr(owner, name)


def _replaced() -> list[tuple[Any, str, Any]]:
    """Each owner, name and what stands there now."""
    found = []
    for owner, members in _saved.values():
        for name, now in vars(owner).items():
            before = members.get(name)
            if now is before:
                continue
            if before is None and isinstance(owner, type):
                before = getattr(owner.__base__, name, None)
            # The NPU's adapter is part of the framework, and a third party may run on it.
            adapter = getattr(now, "__globals__", {}).get("__name__", "").startswith("torch_npu")
            if callable(before) and not adapter:
                found.append((owner, name, now))
    return found


def is_replacement(function: Any) -> bool:
    return any(now is function for _, _, now in _replaced())


def unreplaced(value: Any) -> Any:
    """The framework's own function for one that restore() has found in its place; anything else itself."""
    return _undone[id(value)][1] if id(value) in _undone else value


def restore() -> None:
    """Undoes what has been imported since the last call. Only for a process that runs nothing under test."""
    if len(sys.modules) == _Restored.module_count:
        return
    _Restored.module_count = len(sys.modules)
    for owner, name, now in _replaced():
        members = _saved[id(owner)][1]
        if name in members:
            setattr(owner, name, members[name])
        else:
            delattr(owner, name)
        _undone[id(now)] = (now, getattr(owner, name))
    # `from torch.nn.functional import silu` may have taken a copy.
    for module in sys.modules.keys() - _saved_modules if _undone else ():
        known = getattr(sys.modules[module], "__dict__", {})
        known.update({name: unreplaced(value) for name, value in known.items() if id(value) in _undone})
    if overrides := _registered_kernels() - _saved_kernels:
        for library in gc.get_objects():
            if type(library) is sys.modules["torch"].library.Library and overrides & library._op_impls:
                library._destroy()


def _registered_kernels() -> set[str]:
    """Those of aten's CPU kernels that were registered from Python, as in "aten/silu/CPU"."""
    keys = getattr(sys.modules.get("torch.library"), "_impls", ())
    return {
        key for key in keys if key.startswith("aten/") and (key.endswith(("CPU", "/")) or "/Composite" in key)
    }
