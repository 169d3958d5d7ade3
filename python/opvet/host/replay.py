"""Runs a call of a PyTorch dump again, alone and in float64."""

import ast
import contextlib
import functools
import os
from collections.abc import Callable, Sequence
from typing import Any

import torch

from opvet.host import CaseError, CaseSkip, hooks, names, plugins, subjects, torch_framework
from opvet.host.channel import Message
from opvet.host.failures import blamed_on

PREFIXES = {
    "Functional": "torch.nn.functional",
    "Tensor": "torch.Tensor",
    "Torch": "torch",
    "VF": "torch",
    "NPU": "torch_npu",
    "Aten": "torch.ops.aten",
}
_PARTLY_RECORDED = "the dump holds only the last step of this gradient"
# Kernels that keep 16-bit values between their steps.
_FUSED = ("attention", "cross_entropy", "nll_loss", "log_softmax", "_norm")
_RESHAPES = (
    "View",
    "Reshape",
    "Expand",
    "TBackward",
    "Transpose",
    "Squeeze",
    "Unsqueeze",
    "Permute",
    "Clone",
)
_WIDE = {torch.complex32: torch.complex128, torch.complex64: torch.complex128}


def _find(kind: str, api: str) -> Any:
    """A dump is data, so its names reach operators only: nothing that opens a file or runs other code."""
    family, _, member = api.replace(".", "_").partition("_")
    if kind == "Torch" and family in ("linalg", "fft", "special"):
        return getattr(getattr(torch._C, f"_{family}"), f"{family}_{member}", None)
    if api == "from_file" or "." in api:
        return None
    if kind in ("Torch", "VF") and (
        hasattr(torch._C._VariableFunctions, api) or api in torch.functional.__all__
    ):
        return getattr(torch if kind == "Torch" else torch._C._VariableFunctions, api, None)
    # Such as `log_sigmoid`, which users call by another name.
    if kind == "Torch" and hasattr(torch.ops.aten, api):
        return getattr(torch._C._nn, api, None)
    owners = {"Functional": torch.nn.functional, "Tensor": torch.Tensor, "Aten": torch.ops.aten}
    function = getattr(owners.get(kind), api, None) if kind in owners else None
    foreign = not (getattr(function, "__module__", None) or "torch").startswith("torch")
    return None if foreign or isinstance(function, type) else function


def operator(request: Message) -> Callable[..., Any]:
    function = _find(request["kind"], request["api"])
    if not callable(function):
        raise CaseSkip("it is not one of PyTorch's own operators, and no --plugin has its golden")
    return function


def table_name(kind: str, api: str) -> str:
    return f"{PREFIXES.get(kind, f'torch.ops.{kind.lower()}')}.{api}"


@functools.cache
def plugin_of(paths: tuple[str, ...], kind: str, api: str) -> dict[str, Any]:
    """The hooks of the plugin that registers the operator, under the name that a table would give it."""
    for path in paths:
        names.add_search_folder(path if os.path.isdir(path) else os.path.dirname(path))
    return plugins.find(paths, "e2e", [table_name(kind, api), api]).load()


def _golden(implementation: Any) -> Callable[..., Any]:
    callee = subjects.library_callee(implementation, "torch")

    def call(*args: Any, **kwargs: Any) -> Any:
        with blamed_on("the plugin's golden"):
            return callee.function(*args, **kwargs) if callee else hooks.call(implementation, args, kwargs)

    return call


def setting(leaf: Message) -> Any:
    """The value of a leaf that is not a tensor."""
    kind, text = leaf["type"], leaf["text"]
    if kind in ("torch.dtype", "torch.memory_format", "torch.layout"):
        return getattr(torch, text.removeprefix("torch."), None)
    if kind == "torch.device" or leaf["path"] == "input.device":
        return "cpu"
    if kind in ("", "ellipsis", "str"):
        return {"": None, "ellipsis": ..., "str": text}[kind]
    try:
        value: Any = float(text) if "float" in kind else ast.literal_eval(text)
        return slice(*value) if kind == "slice" else value
    except (ValueError, SyntaxError, TypeError):
        raise CaseSkip(f"the dump does not hold the value of a {kind}") from None


def _nested(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    if not all(key.isdigit() and int(key) < 1 << 16 for key in node):
        return {key: _nested(value) for key, value in node.items()}
    # Empty lists leave no leaf, only a gap.
    return tuple(_nested(node.get(str(index), ())) for index in range(max(map(int, node), default=-1) + 1))


def arguments(leaves: Sequence[Message], value: Callable[[Message], Any]) -> tuple[Any, dict[str, Any]]:
    tree: dict[str, Any] = {}
    for leaf in leaves:
        *parents, last = leaf["path"].split(".")[1:] or ["0"]
        functools.reduce(lambda node, key: node.setdefault(key, {}), parents, tree)[last] = value(leaf)
    positional = {key: item for key, item in tree.items() if key.isdigit()}
    return _nested(positional), {key: _nested(item) for key, item in tree.items() if not key.isdigit()}


def _at(result: Any, path: str) -> torch.Tensor:
    value = result if isinstance(result, list | tuple) else [result]
    for key in path.split(".")[1:]:
        value = value[int(key)]
    if not isinstance(value, torch.Tensor):
        raise TypeError(f"{path} is not a tensor here")
    return value


def _steps(node: Any, sources: set[Any]) -> int:
    """How many autograd nodes do arithmetic, counted to 2."""
    if node in sources:
        return 0
    count = int(not any(word in node.name() for word in _RESHAPES))
    for earlier, _ in node.next_functions:
        count += _steps(earlier, sources) if count < 2 else 0
    return count


def _gradients(
    request: Message, result: Any, tensors: Sequence[torch.Tensor], sources: set[Any]
) -> list[torch.Tensor]:
    """What the call's last autograd node gives, which is all that a dump records."""
    outputs = {path: _at(result, path) for path in request["results"]}
    node = next((output.grad_fn for output in outputs.values() if output.grad_fn), None)
    if node is None or node in sources or any(earlier not in sources for earlier, _ in node.next_functions):
        raise CaseSkip(_PARTLY_RECORDED)
    seeds = {}
    for path, output in outputs.items():
        # The device derived its gradient from its own rounded output.
        output.data.copy_(tensors[request["results"][path]])
        if output.grad_fn is node and f"input.{output.output_nr}" in request["gradients"]:
            seeds[output] = tensors[request["gradients"][f"input.{output.output_nr}"]]
    given: list[Any] = []
    node.register_hook(lambda gradients, _: given.extend(gradients))
    torch.autograd.backward(list(seeds), list(seeds.values()))
    return [_at(given, path) for path in request["wanted"]]


def _call(request: Message, function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
    if request["api"] not in ("__getitem__", "__setitem__"):
        try:
            return function(*args, **kwargs)
        except TypeError as error:
            if "missing 1 required positional" not in str(error):
                raise
        # An empty list leaves no leaf, so as the last argument it leaves no trace.
        return function(*args, (), **kwargs)
    # A dump writes a list and a tuple alike, and as an index they mean different things.
    tensor, index, *rest = args
    if "list_index" not in request:
        with contextlib.suppress(IndexError, RuntimeError):
            result = function(*args)
            return tensor if rest else result
    result = function(tensor, (index,), *rest)
    return tensor if rest else result


def _outputs(request: Message, result: Any, tensors: Sequence[torch.Tensor]) -> list[torch.Tensor]:
    """A golden may return what its operator writes."""
    numbers = {leaf["path"]: leaf.get("tensor") for leaf in request["leaves"]}
    returned = 0 if result is None else len(result) if isinstance(result, list | tuple) else 1
    return [
        tensors[numbers[request["written"][path]]]
        if path in request["written"] and int(path.split(".")[1]) >= returned
        else _at(result, path)
        for path in request["wanted"]
    ]


def _run(request: Message, golden: Any) -> tuple[list[torch.Tensor], bool]:
    backward = "gradients" in request
    if golden and backward:
        raise CaseSkip("a golden does not say how its operator's gradient is worked out")
    function = _golden(golden) if golden else operator(request)

    def widen(dtype: torch.dtype) -> torch.dtype:
        if request["own_dtype"]:
            return dtype
        return torch.float64 if dtype.is_floating_point else _WIDE.get(dtype, dtype)

    views = map(torch_framework.FRAMEWORK.tensor, request["tensors"])
    tensors = [view.to(widen(view.dtype), copy=True) for view in views]
    sources: set[Any] = {None}
    # Autograd's graph shows whether a call is made of several, but it refuses `out`.
    counts_steps = not (backward or golden or request["written"] or "_backward" in request["api"]) and all(
        leaf["path"] != "input.out" for leaf in request["leaves"]
    )

    def value(leaf: Message) -> Any:
        if "tensor" not in leaf:
            given = setting(leaf)
            if isinstance(given, float) and "scale_factor" not in leaf["path"]:
                rounded = (
                    torch.tensor(given, dtype=torch.float64).to(getattr(torch, request["scalars"])).double()
                )
                return rounded.item() if rounded.isfinite() else given
            return widen(given) if isinstance(given, torch.dtype) else given
        tensor = tensors[leaf["tensor"]]
        # A fused step takes a gradient scaler's state in float32, whatever its weights' dtype.
        if not golden and leaf["path"] in ("input.grad_scale", "input.found_inf"):
            return tensor.float().round() if leaf["path"] == "input.found_inf" else tensor.float()
        if (backward and leaf["requires_grad"]) or (
            counts_steps and leaf["path"] == "input.0" and tensor.is_floating_point()
        ):
            # Not a leaf of autograd's, so that the call may write to it.
            tensor = tensor.requires_grad_().clone()
            sources.add(tensor.grad_fn)
        return tensor

    args, kwargs = arguments(request["leaves"], value)
    result = _call(request, function, args, kwargs)
    if backward:
        return _gradients(request, result, tensors, sources), True
    outputs = _outputs(request, result, tensors)
    fused = not golden and any(word in request["api"] for word in _FUSED)
    return outputs, fused or _steps(outputs[0].grad_fn, sources) > 1


def run(request: Message) -> Message:
    plugin = plugin_of(tuple(request["plugins"]), request["kind"], request["api"])
    request["own_dtype"] |= not plugin.get("promote", True)
    try:
        with contextlib.nullcontext() if request["own_dtype"] else torch_framework.FRAMEWORK.wide_defaults():
            outputs, composite = _run(request, plugin.get("golden"))
    except (
        RuntimeError,
        KeyError,
        TypeError,
        ValueError,
        IndexError,
        AttributeError,
        AssertionError,
    ) as error:
        cause = str(error).partition("\n")[0]
        if "golden" in plugin:
            raise CaseError(f"the plugin's golden does not give the dumped outputs: {cause}") from None
        raise CaseSkip(f"it does not run alone in float64: {cause}") from None
    return {
        "outputs": [torch_framework.export(output) for output in outputs],
        "composite": composite,
        "promoted": not request["own_dtype"],
        "contract": plugin.get("contract", ""),
    }
