"""Runs a plugin's `make_inputs`."""

import functools
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from opvet._maker import call, dtype_name, parameters_of
from opvet.host import CaseError, frameworks, hooks, values
from opvet.host.channel import Message
from opvet.host.failures import blamed_on
from opvet.host.subjects import subject


def _is_tensor(value: Any) -> bool:
    return hasattr(value, "shape") and hasattr(value, "dtype") and not isinstance(value, np.generic)


def _members(value: Any) -> list[Any]:
    group = value if isinstance(value, list | tuple) else [value]
    return list(group) if all(map(_is_tensor, group)) else []


# A case asks for its shapes and then for its values.
@functools.lru_cache(maxsize=1)
def _made(question: str) -> tuple[dict[str, Any], dict[str, Any]]:
    key, stated, names, seed = json.loads(question)
    found = subject(key)
    make = found.hooks["make_inputs"]
    parameters = parameters_of(make) | {name: values.decode(value) for name, value in stated.items()}
    hooks.seed_generators(seed)
    with blamed_on("make_inputs"):
        made = call(make, parameters, found.hook_framework.name == "torch", seed)
    if isinstance(made, Mapping):
        return parameters, dict(made)
    if len(made) > len(names):
        raise CaseError(f"make_inputs returned {len(made)} arguments, and the operator names {len(names)}")
    return parameters, dict(zip(names, made, strict=False))


def _answer(request: Message) -> tuple[dict[str, Any], dict[str, Any]]:
    return _made(
        json.dumps([request[key] for key in ("subject", "parameters", "names", "seed")], sort_keys=True)
    )


def describe(request: Message) -> Message:
    parameters, arguments = _answer(request)

    def entry(name: str, value: Any) -> Message:
        shapes = [{"dtype": dtype_name(one.dtype), "shape": list(one.shape)} for one in _members(value)]
        if shapes:
            return {"name": name, "tensors": shapes, "is_list": not _is_tensor(value)}
        return {"name": name, "value": values.encode(value)}

    return {
        "parameters": [[name, values.encode(value)] for name, value in parameters.items()],
        "arguments": [entry(name, value) for name, value in arguments.items()],
    }


def tensors(request: Message) -> Message:
    _, arguments = _answer(request)
    return {"tensors": [frameworks.export(one) for value in arguments.values() for one in _members(value)]}
