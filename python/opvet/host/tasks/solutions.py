"""Runs and times the solution of a task."""

import collections
import contextlib
import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

from opvet.host import CaseError, calls, failures, frameworks, hooks, pairing
from opvet.host.channel import Message
from opvet.host.subjects import Callee, Subject
from opvet.host.tasks import framework_calls, models, modes, references, solution_files
from opvet.host.torch_framework import FRAMEWORK

_NAME = "the solution"
_PLAIN_TYPES = (torch.Tensor, torch.nn.Parameter, type(None))


class _Loaded:
    place: Path | str | None = None


def _with_solution(handler: Callable[[Any, Message], Message]) -> Callable[[Message], Message]:
    """A process serves one solution, since what it patches or registers would reach the next."""

    @functools.wraps(handler)
    def serve(request: Message) -> Message:
        place = solution_files.place_of(request)
        if _Loaded.place not in (None, place):
            return {"taken": True, "retire": True}
        _Loaded.place = place
        if "device" not in request:
            os.environ.setdefault("TRITON_INTERPRET", "1")
        with torch.no_grad():
            return handler(solution_files.solution(request), request)

    return serve


@_with_solution
def match(model_class: Any, request: Message) -> Message:
    try:
        held = models.digests_of(models.built(model_class, request))
    except Exception:
        return {}  # The call meets it again, and fails.
    own, theirs = dict(held["parameters"]), dict(request["digests"]["parameters"])
    counterparts = pairing.partners(own, theirs, lambda ours, name: own[ours] == theirs[name])
    all_own = collections.Counter([*own.values(), *held["others"]])
    # A tensor that it derived from a parameter when it was built would not follow a change.
    derives = all_own - collections.Counter([*theirs.values(), *request["digests"]["others"]])
    return {
        "names": [
            [index, counterparts[name]] for index, name in request["parameters"] if name in counterparts
        ],
        "free": [name for name in theirs if name in counterparts and not derives],
        "unlike": [name for name, digest in theirs.items() if digest not in all_own],
    }


def _ready(solution: Any, request: Message, tensors: Sequence[Any]) -> Callable[..., Any]:
    if request["format"] == "models":
        solution = models.built(solution, request).to(
            request.get("device", "cpu"), FRAMEWORK.dtype(request["dtype"])
        )
        models.give_parameters(solution, request, tensors)
    hooks.seed_generators(request["seed"])
    return solution


def _strange_type(result: Any) -> str:
    kinds = [type(value) for value in frameworks.flatten(result)]
    return next((kind.__qualname__ for kind in kinds if kind not in _PLAIN_TYPES), "")


def _same_bits(one: torch.Tensor, other: torch.Tensor) -> bool:
    return one.shape == other.shape and torch.equal(
        *(t.reshape(-1).contiguous().view(torch.uint8) for t in (one, other))
    )


class _WatchedCall(Subject):
    """The solution as the callable under test, and what is seen of one call besides its results."""

    def __init__(self, solution: Any, request: Message) -> None:
        self.target = Callee(_NAME, self._call, FRAMEWORK)
        self.hooks = {}
        self.solution, self.request = solution, request
        self.seen: Message = {
            "operators": [],
            "contiguous": True,
            "strange_type": "",
            "repeats_itself": False,
        }

    def _call(self, *tensors: Any) -> Any:
        function = _ready(self.solution, self.request, tensors)
        args, kwargs = references.arguments_of(self.request, tensors)
        call = functools.partial(function, *args, **kwargs)
        with framework_calls.listed_in(self.seen["operators"]):
            returned = call()
            results = [] if returned is None else frameworks.flatten(returned)
        if strange := _strange_type(results):
            self.seen["strange_type"] = strange
            return None
        self.seen["contiguous"] = all(result.is_contiguous() for result in modes.tensors_in(results))
        if self.request["calls_twice"]:
            FRAMEWORK.finish(self.request.get("device", "cpu"))
            results = [result if result is None else result.clone() for result in results]
            self._call_again(call, modes.tensors_in([args, kwargs]), modes.tensors_in(results))
        return results

    def _call_again(self, call: Callable[[], Any], inputs: list[Any], results: list[Any]) -> None:
        """On other values in the same tensors. A solution that keeps its first result is fast, and wrong."""
        inputs = list(filter(torch.is_floating_point, inputs))
        before = [tensor.clone() for tensor in inputs]
        references.halve(inputs)
        with contextlib.suppress(Exception):
            again = modes.tensors_in(call())
            self.seen["repeats_itself"] = len(again) == len(results) and all(map(_same_bits, again, results))
        for tensor, values in zip(inputs, before, strict=True):
            tensor.copy_(values)


@calls.on_device
@_with_solution
def run(solution: Any, request: Message) -> Message:
    watched = _WatchedCall(solution, request)
    each_tensor = [{"$": "tensor", "v": index} for index in range(len(request["tensors"]))]
    reply = calls.run_subject(watched, request | {"args": each_tensor, "kwargs": {}})
    if "device" not in request and any(word in reply.get("refusal", "") for word in ("CUDA", "cuda", "NPU")):
        raise CaseError(f"{reply['refusal']}; if it needs an accelerator, name that with --device")
    return reply | watched.seen


@calls.on_device
@_with_solution
def time(solution: Any, request: Message) -> Message:
    device = request.get("device", "cpu")
    with failures.blamed_on(f"timing {_NAME}"), FRAMEWORK.placed(request["tensors"], device) as tensors:
        function = _ready(solution, request, tensors)
        args, kwargs = references.arguments_of(request, tensors)

        def call() -> None:
            if strange := _strange_type(function(*args, **kwargs)):
                raise CaseError(f"while it was timed, {_NAME} returned a {strange}, not a plain tensor")

        return {"microseconds": calls.timings(FRAMEWORK, call, request)}
