"""Calls an operator through torch.compile."""

import importlib
from collections.abc import Callable, Mapping
from typing import Any

import torch

from opvet.host import CaseSkip
from opvet.host.channel import Message
from opvet.host.hooks import shared_out

# The one case that is compiled now, and its graph.
_current: dict[str, Callable[..., Any]] = {}


def compiled(function: Callable[..., Any], request: Message, hooks: Mapping[str, Any]) -> Callable[..., Any]:
    graph = request["graph"]
    backend = hooks.get("compile_backend") or _device_backend(request.get("device", "cpu"), graph["aclgraph"])

    def compile_once(make: Callable[[], Any], key: str) -> Callable[..., Any]:
        if key not in _current:
            # Past a few recompilations of one function, Dynamo would quietly run it eagerly.
            torch.compiler.reset()
            _current.clear()
            _current[key] = torch.compile(
                make(), backend=backend, dynamic=graph["dynamic"], fullgraph=graph["fullgraph"]
            )
        return _current[key]

    key = repr(
        (
            graph,
            request["args"],
            request["kwargs"],
            [wire and (wire["shape"], wire["strides"], wire["dtype"]) for wire in request["tensors"]],
        )
    )

    def plain(*args: Any, **kwargs: Any) -> Any:
        return compile_once(lambda: lambda *a, **k: function(*a, **k), key)(*args, **kwargs)

    def as_module(*args: Any, **kwargs: Any) -> Any:
        module = hooks["torch_graph"]
        settings, kwargs = shared_out(module, args, kwargs)
        return compile_once(lambda: module(**settings), key)(*args, **kwargs)

    return as_module if "torch_graph" in hooks else plain


def _device_backend(device: str, aclgraph: bool) -> Any:
    if not device.startswith("npu"):
        if aclgraph:
            raise CaseSkip("an ACL graph needs --device npu")
        return "inductor"
    torchair = importlib.import_module("torch_npu.dynamo.torchair")
    config = torchair.CompilerConfig()
    if aclgraph:
        config.mode = "reduce-overhead"
    return torchair.get_npu_backend(compiler_config=config)
