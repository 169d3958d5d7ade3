"""Calls a plugin's hook with the arguments that src/targets/python/binding.cpp chose for it."""

import dataclasses
import inspect
import random
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from opvet.host import CaseError, values
from opvet.host.channel import Message
from opvet.host.signatures import Parameter, Signature, declared


class Argument(NamedTuple):
    name: str
    value: Any
    is_tensor: bool
    is_out: bool


def read_arguments(request: Message, decode: Callable[[Any], Any]) -> tuple[list[Argument], dict[str, Any]]:
    arguments = [Argument(name, decode(value), *flags) for name, value, *flags in request["arguments"]]
    return arguments, {name: decode(value) for name, value in request["extras"].items()}


def seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


def is_module_class(kind: Any) -> bool:
    return inspect.isclass(kind) and any(
        base.__module__ == "torch.nn.modules.module" for base in kind.__mro__
    )


def _calling(hook: Any) -> Signature:
    if not inspect.isclass(hook):
        return declared(hook.forward if is_module_class(type(hook)) else hook)
    name = "forward" if is_module_class(hook) else "__call__"
    is_method = not isinstance(inspect.getattr_static(hook, name, None), staticmethod | classmethod)
    return declared(getattr(hook, name), skip_self=is_method)


def _making(hook: Any) -> Signature:
    if not inspect.isclass(hook):
        return Signature()
    found = declared(hook.__init__, skip_self=True)
    # An inherited **kwargs, such as that of `object`, refuses everything.
    return Signature(found.parameters, more_keywords=found.more_keywords and "__init__" in vars(hook))


def input_names(hook: Any) -> list[str]:
    return _calling(hook).positional()


def describe(hook: Any) -> Message:
    """A class as one function: what only `__init__` takes is a keyword. Annotations mean nothing to TTK."""
    calling, making = _calling(hook), _making(hook)
    needed = {one.name for one in calling.parameters + making.parameters if one.required}
    parameters = {
        one.name: dataclasses.replace(one, type="any", nullable=False, out=False)
        for one in calling.parameters
    }
    for one in making.parameters:
        parameters.setdefault(one.name, Parameter(one.name, keyword_only=True))
    for name, parameter in parameters.items():
        parameter.required = name in needed
    whole = Signature(
        list(parameters.values()), calling.more_positional, calling.more_keywords or making.more_keywords
    )
    return {"overloads": [whole.message()], "is_class": inspect.isclass(hook)}


def placed(
    places: Message, arguments: Sequence[Argument], extras: Mapping[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    def value(source: int | str | list[Any]) -> Any:
        if isinstance(source, list):  # A default.
            return values.decode(source[0])
        return extras[source] if isinstance(source, str) else arguments[source].value

    return list(map(value, places["args"])), {name: value(at) for name, at in places["kwargs"].items()}


def shared_out(
    hook: Any, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keywords for a class's `__init__`, and those for its call."""
    calling, making = _calling(hook), _making(hook)
    given = dict(zip(calling.positional(), args, strict=False)) | dict(kwargs)
    if lost := kwargs.keys() - calling.accepted(kwargs).keys() - making.accepted(kwargs).keys():
        raise CaseError(f"the plugin's {hook.__name__} has no parameter for '{min(lost)}'")
    for_call = {
        name: value
        for name, value in calling.accepted(kwargs).items()
        if calling.has(name) or not making.has(name)
    }
    if "self" in given:
        del given["self"]
        # Only `def __call__(self, /, **kwargs)` has room for an input of that name.
        own = next(iter(declared(hook.__call__).parameters), None)
        if not calling.has("self") and not (own and own.positional_only):
            for_call.pop("self", None)
    return making.accepted(given), for_call


def call(hook: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    if not inspect.isclass(hook):
        return hook(*args, **kwargs)
    settings, kwargs = shared_out(hook, args, kwargs)
    made: Any = hook(**settings)
    return made(*args, **kwargs)
