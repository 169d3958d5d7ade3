"""Runs a reference, and a plugin's hooks for inputs."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opvet.host import CaseError, allocator, atk, calls, dtypes, frameworks, hooks, values
from opvet.host.channel import Message
from opvet.host.failures import blamed_on
from opvet.host.frameworks import Framework
from opvet.host.one_element import OneElement
from opvet.host.subjects import Callee, Subject, subject


def _as_in_ttk(array: NDArray[Any], dtype: str) -> NDArray[Any]:
    if dtype == "uint1":
        return np.packbits(array)
    array = array.view(dtypes.ttk_dtype(dtype))
    return array.view(OneElement) if array.size == 1 and array.ndim else array


def hook_arguments(
    found: Subject, request: Message, owner: Framework, tensors: list[Any]
) -> tuple[list[hooks.Argument], dict[str, Any]]:
    if found.convention == "kernel":
        for index, wire in enumerate(request["tensors"]):
            if isinstance(tensors[index], np.ndarray):
                tensors[index] = _as_in_ttk(tensors[index], wire["dtype"])
    arguments, extras = hooks.read_arguments(request, owner.decoder(tensors, request.get("device", "cpu")))
    if found.convention != "kernel" and "use_numpy" in extras:
        extras["use_numpy"] = owner.name == "numpy"
    return arguments, extras


def _call_golden(
    found: Subject, places: Message, arguments: list[hooks.Argument], extras: dict[str, Any]
) -> Any:
    """Until lately TTK gave a kernel's rank-0 input the shape (1,), and older goldens need that."""
    hook = found.hooks["golden"]
    try:
        return hooks.call(hook, *hooks.placed(places, arguments, extras))
    except (IndexError, TypeError, ValueError):
        scalars = [isinstance(one.value, np.ndarray) and one.value.ndim == 0 for one in arguments]
        if found.convention == "kernel" and any(scalars):
            vectors = [
                one._replace(value=one.value.reshape(1).view(OneElement)) if is_scalar else one
                for one, is_scalar in zip(arguments, scalars, strict=True)
            ]
            with contextlib.suppress(IndexError, TypeError, ValueError):
                return hooks.call(hook, *hooks.placed(places, vectors, extras))
        raise


def _golden_call(
    found: Subject, callee: Callee, request: Message, owner: Framework, tensors: list[Any]
) -> Callable[[], Any]:
    golden = callee.function
    arguments, extras = hook_arguments(found, request, owner, tensors)
    if isinstance(golden, atk.AtkReference):
        return functools.partial(golden, arguments, extras["testcase_name"])
    call = functools.partial(_call_golden, found, request["places"]["golden"], arguments, extras)
    return calls.completed(callee, call, request, tensors)


def compute(request: Message) -> Message:
    found = subject(request["subject"])
    callee = found.target if "of_target" in request else found.reference[1]
    assert callee is not None
    is_hook = "arguments" in request
    owner = frameworks.able_to_hold(callee.framework, request["tensors"]) if is_hook else callee.framework
    allocator.release_if_grown()
    culprit = "the plugin's golden" if callee.name == "golden" else f"the reference {callee.name}"
    if "reference_device" in request and owner.abilities.devices:
        request["device"] = request["reference_device"]
    with (
        blamed_on(f"{callee.name} in the case's dtypes on the CPU" if "of_target" in request else culprit),
        owner.placed(request["tensors"], request.get("device", "cpu")) as tensors,
    ):
        if "without_out" in request and callee.stock:
            _drop_outs(request)
        if is_hook:
            call = _golden_call(found, callee, request, owner, tensors)
        else:
            call = calls.bound_call(callee, callee.function, request, tensors)

        def seeded() -> Any:
            if "seed" in request:
                hooks.seed_generators(request["seed"])
            return call()

        with owner.wide_defaults() if "wide" in request and callee.stock else contextlib.nullcontext():
            is_own_function = "wide" in request and not callee.stock and not is_hook
            result = owner.kept_wide(seeded, tensors) if is_own_function else seeded()
        return {"results": frameworks.export_results(result, owner, request, tensors)}


def _drop_outs(request: Message) -> None:
    request["kwargs"].pop("out", None)
    request["written"] = []


def describe_row(request: Message) -> Message:
    with blamed_on("the plugin's describe"):
        cells = subject(request["subject"]).hooks["describe"](values.decode(request["parameters"]))
    if not isinstance(cells, dict):
        raise CaseError(f"the plugin's describe must return a dict of shapes and dtypes, not {cells!r:.200}")
    return {"cells": values.encode(cells)}


def customize(request: Message) -> Message:
    found = subject(request["subject"])
    owner = frameworks.able_to_hold(found.hook_framework, request["tensors"])
    tensors = owner.tensors(request["tensors"])
    arguments, extras = hook_arguments(found, request, owner, tensors)
    hooks.seed_generators(request["seed"])
    changed = []
    with blamed_on("the plugin's input hook"):
        if "customize_inputs" in found.hooks:
            args, kwargs = hooks.placed(request["places"]["customize_inputs"], arguments, extras)
            returned = hooks.call(found.hooks["customize_inputs"], args, kwargs)
            made = _returned_inputs(found, arguments, returned)
        else:
            reference = found.reference[1]
            assert reference is not None
            corrected = reference.function.corrected(arguments, extras["testcase_name"])
            pairs = list(zip(arguments, corrected, strict=True))
            made = frameworks.flatten([value for argument, value in pairs if argument.is_tensor])
            changed = [
                [position, values.encode(value)]
                for position, (argument, value) in enumerate(pairs)
                if not argument.is_tensor
                and isinstance(value, int | float | list | tuple)
                and value != argument.value
            ]
        replacements = _replacements(request, tensors, _inputs(arguments), made)
    marked = [index for index, tensor in enumerate(tensors) if getattr(tensor, "requires_grad", False)]
    return {"replacements": replacements, "marked": marked, "changed": changed}


def _inputs(arguments: list[hooks.Argument]) -> list[Any]:
    return frameworks.flatten(
        [argument.value for argument in arguments if argument.is_tensor and not argument.is_out]
    )


def _returned_inputs(found: Subject, arguments: list[hooks.Argument], returned: Any) -> list[Any]:
    made = [] if returned is None else frameworks.flatten(returned)
    given = _inputs(arguments)
    count = len(given)
    # Tables leave out the last inputs when they are absent, and so do hooks.
    if made and all(value is None for value in given[len(made) :]):
        made += given[len(made) :]
    if len(made) not in (0, count) and found.convention != "e2e":
        raise CaseError(f"the plugin's input hook returned {len(made)} values for {count} inputs")
    return made if len(made) == count else []


def _replacements(request: Message, tensors: list[Any], given: list[Any], made: list[Any]) -> list[Any]:
    """Per tensor of the case, what replaces it; None when the hook kept it or edited it in place."""
    new = {id(old): value for old, value in zip(given, made, strict=False) if value is not old}
    replacements = []
    for wire, tensor in zip(request["tensors"], tensors, strict=True):
        value = new.get(id(tensor)) if wire else None
        if wire and wire["dtype"] == "uint1":
            value = np.unpackbits(tensor if value is None else value, count=int(np.prod(wire["shape"])))
        if (
            value is not None
            and wire["dtype"] == "complex32"
            and isinstance(value, np.ndarray)
            and value.dtype.kind == "f"
        ):
            value = value[..., 0] + 1j * value[..., 1]
        replacements.append(None if value is None else frameworks.export(value))
    return replacements
