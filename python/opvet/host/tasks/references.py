"""Runs and times the reference of a task, in either format."""

import contextlib
import functools
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import torch

from opvet.host import allocator, calls, frameworks, hooks
from opvet.host.channel import Message
from opvet.host.failures import blamed_on
from opvet.host.tasks import goldens, models, modes
from opvet.host.torch_framework import FRAMEWORK

_CULPRIT = "the task's reference"
# Of the largest result: more than rounding to 16 bits could hide.
_PLAIN_DIFFERENCE = 1 / 16


def arguments_of(request: Message, tensors: Sequence[Any]) -> tuple[list[Any], dict[str, Any]]:
    decode = FRAMEWORK.decoder(tensors)
    return decode(request["args"]), {name: decode(value) for name, value in request["kwargs"].items()}


def halve(arguments: Any) -> None:
    for tensor in filter(torch.is_floating_point, modes.tensors_in(arguments)):
        tensor.div_(2)


def _ready_call(request: Message, tensors: Sequence[Any]) -> Callable[[], Any]:
    function = (models if request["format"] == "models" else goldens).reference(request, tensors)
    args, kwargs = arguments_of(request, tensors)
    hooks.seed_generators(request["seed"])
    return functools.partial(function, *args, **kwargs)


@torch.no_grad()
def compute(request: Message) -> Message:
    allocator.release_if_grown()
    casts = modes.WideCasts()
    with blamed_on(_CULPRIT), contextlib.ExitStack() as contexts:
        contexts.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore")
        call = _ready_call(request, FRAMEWORK.tensors(request["tensors"]))
        contexts.enter_context(modes.OnHost())
        if not request["promoted"]:
            contexts.enter_context(modes.QuickProducts())
        if request["widens_casts"]:
            contexts.enter_context(FRAMEWORK.wide_defaults())
            contexts.enter_context(casts)
        result = call()
        contexts.close()
        return {
            "results": frameworks.export_results(result, FRAMEWORK, request, []),
            "as_written": not casts.changed,
        }


def _differ_plainly(one: torch.Tensor, other: torch.Tensor) -> bool:
    if one.shape != other.shape or not one.is_floating_point() or one.numel() == 0:
        return False
    one, other = (torch.nan_to_num(tensor.double(), 0, 0, 0) for tensor in (one, other))
    # A result that only rounding makes, such as the mean of normalised values, changes by chance.
    return bool((one - other).abs().max() > max(_PLAIN_DIFFERENCE * one.abs().max().item(), 1e-4))


@torch.no_grad()
def follows_its_inputs(request: Message) -> Message:
    tensors = FRAMEWORK.tensors(request["tensors"])
    halved = [tensor if tensor is None else tensor.clone() for tensor in tensors]
    halve(arguments_of(request, halved))
    try:
        with modes.OnHost():
            first, second = (modes.tensors_in(_ready_call(request, given)()) for given in (tensors, halved))
    except Exception:
        return {"follows": False}
    return {"follows": any(map(_differ_plainly, first, second))}


@torch.no_grad()
def time(request: Message) -> Message:
    with blamed_on(f"timing {_CULPRIT}"), FRAMEWORK.placed(request["tensors"], request["device"]) as tensors:
        return {"microseconds": calls.timings(FRAMEWORK, _ready_call(request, tensors), request)}
