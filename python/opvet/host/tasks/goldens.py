"""A cann-bench task: the functions of its golden.py."""

import inspect
import os
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from opvet.host import CaseError, frameworks, hooks, signatures, values
from opvet.host.channel import Message
from opvet.host.failures import blamed_on
from opvet.host.tasks.sized_files import sized_file
from opvet.host.torch_framework import FRAMEWORK


def _module(request: Message) -> ModuleType:
    path = os.path.join(request["task"], "golden.py")
    module = sized_file(path).module({})
    if not hasattr(module, request["function"]):
        raise CaseError(f"{path} defines no {request['function']}, which the task's schema names")
    return module


def reference(request: Message, tensors: Sequence[Any]) -> Callable[..., Any]:
    module, name = _module(request), request["function"]
    return getattr(
        module, f"{name}_{'oracle' if request.get('promoted') else 'bench'}", getattr(module, name)
    )


def describe(request: Message) -> Message:
    module = _module(request)
    parameters = inspect.signature(getattr(module, request["function"])).parameters
    defaults = {
        name: parameter.default
        for name, parameter in parameters.items()
        if parameter.default is not parameter.empty and name not in request["inputs"]
    }
    return {
        "parameters": dict.fromkeys(parameters),
        "defaults": values.encode(defaults),
        "corrects_inputs": hasattr(module, "get_input"),
        "maps_outputs": hasattr(module, "get_output"),
    }


def correct_inputs(request: Message) -> Message:
    """Per tensor of the case, what replaces it; None where get_input kept it or edited it in place."""
    hook = _module(request).get_input
    tensors = FRAMEWORK.tensors(request["tensors"])
    decode = FRAMEWORK.decoder(tensors)
    given = {name: decode(value) for name, value in request["kwargs"].items()}
    hooks.seed_generators(request["seed"])
    with blamed_on("the task's get_input"):
        made = hook(**signatures.declared(hook).accepted(given))
        new = {
            id(old): value
            for name, returned in zip(request["inputs"], made, strict=False)
            for old, value in zip(frameworks.flatten(given[name]), frameworks.flatten(returned), strict=False)
            if old is not None and value is not None and value is not old
        }
        return {
            "replacements": [frameworks.export(new[id(old)]) if id(old) in new else None for old in tensors]
        }


def map_outputs(request: Message) -> Message:
    hook = _module(request).get_output
    attributes = {
        name: values.decode(value)
        for name, value in request["kwargs"].items()
        if name not in request["inputs"]
    }
    outputs = [
        tensor if tensor is None else tensor.clone() for tensor in FRAMEWORK.tensors(request["tensors"])
    ]
    with blamed_on("the task's get_output"):
        mapped = hook(*outputs, **signatures.declared(hook).accepted(attributes))
        return {"results": frameworks.export_results(mapped, FRAMEWORK, request, [])}
