"""Functions that build a call's arguments from named sizes, a dtype and a generator."""

import inspect
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from opvet import _portable

_GENERATORS = ("generator", "rng")
# For a size that has no default. Round, since a first case should be one that any kernel takes.
_USUAL_SIZE = 16
_PLUGIN = """\
from pathlib import Path

from opvet._portable import load

__spec__ = {{"{operator}": "Inputs"}}


class Inputs:
    make_inputs = load(Path(__file__).with_suffix(".pickle"))
"""


def dtype_name(dtype: Any) -> str:
    is_named = isinstance(dtype, str) or type(dtype).__module__ == "torch"
    return str(dtype).removeprefix("torch.") if is_named else np.dtype(dtype).name


def parameters_of(make: Callable[..., Any]) -> dict[str, Any]:
    """Its sizes and flags at their defaults, and its dtype by name."""
    found: dict[str, Any] = {}
    for name, entry in inspect.signature(make).parameters.items():
        if name in _GENERATORS or entry.kind in (entry.VAR_POSITIONAL, entry.VAR_KEYWORD):
            continue
        has_default = entry.default is not entry.empty
        if name == "dtype":
            found[name] = (
                dtype_name(entry.default) if has_default and entry.default is not None else "float32"
            )
        elif not has_default or isinstance(entry.default, int):
            found[name] = entry.default if has_default else _USUAL_SIZE
    return found


def call(make: Callable[..., Any], parameters: Mapping[str, Any], with_torch: bool, seed: int) -> Any:
    """Returns a mapping of keywords, or a sequence of arguments."""
    torch = sys.modules["torch"] if with_torch else None
    keywords = dict(parameters)
    if "dtype" in keywords:
        keywords["dtype"] = getattr(torch, keywords["dtype"]) if torch else np.dtype(keywords["dtype"])
    for name in set(_GENERATORS) & set(inspect.signature(make).parameters):
        keywords[name] = (
            torch.Generator().manual_seed(seed)
            if torch and name == "generator"
            else np.random.default_rng(seed)
        )
    made = make(**keywords)
    return made if isinstance(made, Mapping | list | tuple) else (made,)


def first_arguments(make: Callable[..., Any], seed: int) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """The positional and keyword arguments that it makes at its defaults."""
    parameters = parameters_of(make)
    if not parameters:
        raise TypeError("inputs= needs a function of named sizes, such as `lambda rows=8, columns=64: ...`")
    # Only a call tells whose dtype and generator it wants.
    try:
        made = call(make, parameters, "torch" in sys.modules, seed)
    except (TypeError, AttributeError):
        if "torch" not in sys.modules:
            raise
        made = call(make, parameters, False, seed)
    return ((), dict(made)) if isinstance(made, Mapping) else (tuple(made), {})


class _Named:
    """Names what `make` returns, and drops the arguments that reach a worker as constants."""

    def __init__(self, make: Callable[..., Any], names: list[str], kept: list[str]) -> None:
        self._make, self._names, self._kept = make, names, kept

    @property
    def __signature__(self) -> inspect.Signature:
        return inspect.signature(self._make)

    def __call__(self, **keywords: Any) -> dict[str, Any]:
        made = self._make(**keywords)
        if not isinstance(made, Mapping):
            made = dict(zip(self._names, made if isinstance(made, list | tuple) else (made,), strict=False))
        return {name: made[name] for name in self._kept if name in made}


def write_plugin(
    make: Callable[..., Any],
    operator: str,
    names: list[str],
    kept: list[str],
    caller: dict[str, Any],
    folder: Path,
) -> Path:
    """A plugin whose `make_inputs` is `make`."""
    plugin = folder / "opvet_inputs.py"
    _portable.save(_Named(make, names, kept), caller, plugin.with_suffix(".pickle"))
    plugin.write_text(_PLUGIN.format(operator=operator), encoding="utf-8")
    return plugin


def attributes(make: Callable[..., Any]) -> dict[str, Any]:
    """Its parameters as a row holds them."""
    return {f"@{name}": value for name, value in parameters_of(make).items()}
