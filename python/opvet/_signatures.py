"""What a callable that is given to `check` tells of its parameters."""

import functools
import inspect
import sys
from collections.abc import Callable, Collection
from typing import Any

_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def _schema_arguments(function: Any) -> list[Any]:
    """Of a registered PyTorch operator."""
    if type(function).__module__ not in ("torch._ops", "torch._library.custom_ops"):
        return []
    overload = getattr(function, "_opoverload", function)
    schema = getattr(getattr(overload, "default", overload), "_schema", None)
    return list(schema.arguments) if schema else []


def parameters_of(function: Any) -> list[inspect.Parameter] | None:
    """None when it does not tell. A module and an autograd function's `apply` have those of `forward`."""
    torch, skipped = sys.modules.get("torch"), 0
    owner: Any = getattr(function, "__self__", None)
    if torch and isinstance(function, torch.nn.Module):
        function = function.forward
    elif torch and torch.autograd.Function in getattr(owner, "__mro__", ()):
        function, skipped = owner.forward, int(owner.setup_context is torch.autograd.Function.setup_context)
    try:
        return list(inspect.signature(function).parameters.values())[skipped:]
    except (TypeError, ValueError):
        return None


def schema_defaults(function: Any, given: Collection[str], positional: int) -> dict[str, Any]:
    """Of a PyTorch operator with no Python signature: those that every overload that fits the call has."""
    overloads = [_schema_arguments(function)]
    if inspect.isbuiltin(function) and (function.__module__ or "").partition(".")[0] == "torch":
        schemas = sys.modules["torch"]._C._jit_get_schemas_for_operator(f"aten::{function.__name__}")
        overloads = [list(schema.arguments) for schema in schemas if "Tensor" in str(schema)]
    left_out = [
        [one for one in arguments[positional:] if one.name not in given]
        for arguments in overloads
        if sum(not one.kwarg_only for one in arguments) >= positional
    ]
    first, *others = [
        {one.name: one.default_value for one in arguments}
        for arguments in left_out
        if all(one.has_default_value() for one in arguments)
    ] or [{}]
    return {name: value for name, value in first.items() if all(one.get(name) == value for one in others)}


def positional_names(fn: Callable[..., Any], reference: Callable[..., Any], count: int) -> list[str]:
    """The functions' own where they tell them, since `dim` and `eps` are explored by their meaning."""
    for function in (fn, reference):
        own = [argument.name for argument in _schema_arguments(function)] or [
            one.name for one in parameters_of(function) or () if one.kind in _POSITIONAL
        ]
        if len(own) >= count and not any(name.startswith("_") for name in own):
            return own[:count]
    return [f"argument{index}" for index in range(count)]


def takes_keyword(function: Any, name: str) -> bool:
    parameters = parameters_of(function)
    return parameters is None or any(one.name == name or one.kind == one.VAR_KEYWORD for one in parameters)


def needs(function: Any, name: str, position: int | None) -> bool:
    """Whether it cannot be called without this argument. A keyword has no `position`."""
    parameters = parameters_of(function) or []
    if position is None:
        return any(one.name == name and one.default is one.empty for one in parameters)
    return any(one.kind in _POSITIONAL and one.default is one.empty for one in parameters[position:])


def works_in_place(fn: Any, given: Collection[str]) -> bool:
    """Whether a flag such as `in_place` is on, as a default that is not `given` or as a module's setting."""
    settings = {one.name: one.default for one in parameters_of(fn) or ()}
    settings |= fn.keywords if isinstance(fn, functools.partial) else getattr(fn, "__dict__", {})
    return any(
        value is True and name.startswith(("inplace", "in_place")) and name not in given
        for name, value in settings.items()
    )


def written_names(fn: Any, names: list[str]) -> list[str]:
    """The arguments that its schema marks as written, or that PyTorch's custom does: `relu_` and `out`."""
    marked = [one.name for one in _schema_arguments(fn) if one.alias_info and one.alias_info.is_write]
    own_name = getattr(fn, "__name__", "")
    first = names[:1] if own_name.endswith("_") and not own_name.endswith("__") and not marked else []
    return [name for name in names if name in (*marked, *first, "out")]
