"""Runs and times the callable under test."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any

from opvet.host import (
    CaseError,
    CaseSkip,
    DeviceLost,
    allocator,
    dtypes,
    failures,
    frameworks,
    hooks,
    triton_interpreter,
)
from opvet.host.channel import Message
from opvet.host.reuse import EarlierCall
from opvet.host.subjects import Callee, Subject, subject
from opvet.host.triton_interpreter import pace

# An NPU may go on taking work after these, where a GPU refuses all that follows a fault.
_NPU_FAULTS = ("aicore exception", "vector core exception")

# NumPy's and glibc's caches of freed blocks end here.
_CACHED_BYTES = 1024


def _small_result_sizes(request: Message) -> set[int]:
    """In bytes. A result has the width of an input, or that of a sum or an index."""
    counts = [count for count in request["result_elements"] if 0 < count <= _CACHED_BYTES]
    if not counts:
        return set()
    widths = {4, 8, *(dtypes.element_size(wire["dtype"]) for wire in request["tensors"] if wire)}
    return {count * width for count in counts for width in widths if count * width <= _CACHED_BYTES}


def bound_call(
    callee: Callee,
    function: Callable[..., Any],
    request: Message,
    tensors: Sequence[Any],
    replaced: dict[str, Any] | None = None,
) -> Callable[[], Any]:
    decode = callee.framework.decoder(tensors, request.get("device", "cpu"))
    args = [decode(value) for value in request["args"]]
    kwargs = {name: decode(value) for name, value in request["kwargs"].items()}
    for name, value in (replaced or {}).items():
        position = [argument[0] for argument in request["arguments"]].index(name)
        if position < len(args):
            args[position] = value
        else:
            kwargs[name] = value
    function = callee.framework.with_outputs(function, request.get("outputs", 0))
    return completed(callee, functools.partial(function, *args, **kwargs), request, tensors)


def completed(
    callee: Callee, call: Callable[[], Any], request: Message, tensors: Sequence[Any]
) -> Callable[[], Any]:
    """With the modules' state and the backward pass, where the request has those."""
    if "gradients" in request:
        from opvet.host.gradients import with_gradients

        return functools.partial(with_gradients, call, request, tensors, callee.holding)
    if "state" not in request:
        return call

    def with_state() -> Any:
        with callee.holding(request, tensors):
            return call()

    return with_state


def _guards(request: Message) -> Any:
    if "guard_own_memory" not in request:
        return None
    from opvet.host.torch_guards import OwnMemory

    return OwnMemory(request["fill"])


def _ready_call(
    found: Subject, target: Callee, request: Message, tensors: Sequence[Any]
) -> Callable[[], Any]:
    device = request.get("device", "cpu")
    places = request.get("places", {})
    replaced: dict[str, Any] = {}
    if places:
        arguments, extras = hooks.read_arguments(request, target.framework.decoder(tensors, device))
    if "npu_preprocess" in places:
        with failures.blamed_on("NPU_PREPROCESS_FAILURE: npu_preprocess"):
            args, kwargs = hooks.placed(places["npu_preprocess"], arguments, extras)
            replaced = hooks.call(found.hooks["npu_preprocess"], args, kwargs) or {}
            if unknown := set(replaced) - {argument.name for argument in arguments}:
                raise CaseError(f"npu_preprocess returned '{min(unknown)}', which is not a parameter")
    function = target.framework.prepared(target.function, request, found.hooks)
    if "seed" in request:
        hooks.seed_generators(request["seed"])
    if "torch_graph" not in places:
        return bound_call(target, function, request, tensors, replaced)
    arguments = [one._replace(value=replaced.get(one.name, one.value)) for one in arguments]
    args, kwargs = hooks.placed(places["torch_graph"], arguments, extras)
    return completed(target, functools.partial(function, *args, **kwargs), request, tensors)


def on_device(handler: Callable[[Message], Message]) -> Callable[[Message], Message]:
    @functools.wraps(handler)
    def guarded(request: Message) -> Message:
        try:
            return handler(request)
        except failures.DeviceUnavailable as error:
            return {"unavailable": str(error)}

    return guarded


@on_device
def run(request: Message) -> Message:
    return run_subject(subject(request["subject"]), request)


def run_subject(found: Subject, request: Message) -> Message:
    target = found.target
    assert target is not None
    owner, device = target.framework, request.get("device", "cpu")
    refusal = ""
    try:
        with owner.placed(request["tensors"], device) as tensors:
            call = _ready_call(found, target, request, tensors)
            if not target.stock or device != "cpu":
                allocator.release_if_grown()
                owner.poison_cached_memory(device, list(_small_result_sizes(request)), request["fill"])
            guards = _guards(request)
            allocator.fill_new_memory(request["fill"])
            try:
                with (
                    triton_interpreter.watched(request.get("most_steps")) as seen,
                    guards or contextlib.nullcontext(),
                ):
                    earlier = EarlierCall(call, owner, request, tensors) if "earlier" in request else None
                    result = call()
                owner.finish(device)
            except pace.TooSlow:
                return {"too_slow": True}
            except (CaseError, CaseSkip):
                raise
            except ModuleNotFoundError as missing:
                raise CaseError(failures.describe(missing)) from missing
            except Exception as error:
                refusal = f"{target.name} raised {failures.describe(error)}"
                if device.startswith("npu") and any(fault in refusal for fault in _NPU_FAULTS):
                    raise DeviceLost(refusal) from error
                if "0 active drivers" in refusal:
                    raise CaseError(
                        "Triton finds no GPU; to run the kernel in its interpreter, set TRITON_INTERPRET=1"
                    ) from error
                # A full device says nothing of the operator.
                if type(error).__name__ == "OutOfMemoryError":
                    raise CaseError(refusal) from error
                if target.stock:
                    return {"refusal": refusal}
                return {"refusal": refusal, "deliberate": failures.is_deliberate(error)}
            finally:
                allocator.fill_new_memory(None)
            reply: Message = {"results": frameworks.export_results(result, owner, request, tensors)}
            if "in_place" in request:
                reply["handed_back"] = frameworks.handed_back(result, owner, tensors)
            if pace.meter.steps:
                reply["steps"] = pace.meter.steps
            if guards or seen.breaches:
                reply["breaches"] = seen.breaches + (guards.breaches() if guards else [])
            if seen.warnings:
                reply["warnings"] = seen.warnings
            if earlier:
                reply["held"] = earlier.results_then_and_now()
            return reply
    except DeviceLost:
        if not refusal:
            raise
        return {"fault": refusal, "retire": True}


def timings(owner: frameworks.Framework, call: Callable[[], Any], request: Message) -> list[float]:
    device = request.get("device", "cpu")
    for _ in range(request.get("warmup", 1)):
        call()
    return [
        owner.microseconds(call, device, request.get("cold_cache", False)) for _ in range(request["repeats"])
    ]


@on_device
def time(request: Message) -> Message:
    found = subject(request["subject"])
    target = found.target
    assert target is not None
    with (
        failures.blamed_on(f"timing {target.name}"),
        target.framework.placed(request["tensors"], request.get("device", "cpu")) as tensors,
    ):
        return {
            "microseconds": timings(target.framework, _ready_call(found, target, request, tensors), request)
        }
