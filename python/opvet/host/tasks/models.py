"""A KernelBench task: its sizes, its inputs, and its module as the reference."""

import contextlib
import difflib
import functools
import hashlib
import warnings
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import Any

import torch

from opvet.host import CaseError, hooks, values
from opvet.host.channel import Message
from opvet.host.failures import blamed_on
from opvet.host.tasks import lowering, modes
from opvet.host.tasks.lowering import Sizes
from opvet.host.tasks.sized_files import sized_file
from opvet.host.torch_framework import FRAMEWORK

_PARAMETER_SPREAD = 0.5


def task_module(path: str, sizes: Sizes) -> ModuleType:
    with modes.OnHost():
        module = sized_file(path).module(sizes)
    for name in ("Model", "get_inputs"):
        if not hasattr(module, name):
            raise CaseError(f"{path} defines no {name}; a solution is named with --target")
    return module


def built(model_class: Any, request: Message) -> Any:
    """Reference and solution are seeded alike, so their weights agree if they draw them in the same order."""
    task = task_module(request["task"], request["sizes"])
    hooks.seed_generators(request["seed"])
    with modes.OnHost():
        arguments: list[Any] = getattr(task, "get_init_inputs", list)()
    hooks.seed_generators(request["seed"])
    return model_class(*arguments)


def _reference(request: Message) -> Any:
    model_class = task_module(request["task"], request["sizes"]).Model
    with modes.OnHost():
        return built(model_class, request)


def _drawn(request: Message) -> list[Any]:
    task = task_module(request["task"], request["sizes"])
    hooks.seed_generators(request["seed"] ^ 1)
    with modes.OnHost():
        return list(task.get_inputs())


def _loose_tensors(model: Any) -> Iterator[torch.Tensor]:
    """Those that a module keeps as plain attributes."""
    for module in model.modules():
        yield from modes.tensors_in([value for name, value in vars(module).items() if name[:1] != "_"])


def digests_of(model: Any) -> Message:
    """Of each parameter by its name, and of the other floating tensors that the module holds."""

    def digest(tensor: torch.Tensor) -> str:
        flat = tensor.detach().cpu().reshape(-1).contiguous().view(torch.uint8)
        return f"{tuple(tensor.shape)} {hashlib.sha256(flat.numpy().data).hexdigest()}"

    others = [*model.buffers(), *_loose_tensors(model)]
    return {
        "parameters": [[name, digest(tensor)] for name, tensor in model.named_parameters()],
        "others": [digest(tensor) for tensor in others if tensor.is_floating_point()],
    }


def digests(request: Message) -> Message:
    with blamed_on("the task's Model"):
        return {"digests": digests_of(_reference(request))}


def give_parameters(model: Any, request: Message, tensors: Sequence[Any]) -> None:
    own = dict(model.named_parameters())
    for index, name in request["parameters"]:
        own[name].data = tensors[index]


def reference(request: Message, tensors: Sequence[Any]) -> Callable[..., Any]:
    """Built anew for each call, since running statistics and hidden states change it."""
    model = _reference(request).to(FRAMEWORK.dtype(request["dtype"]))
    if floating := [tensor for tensor in tensors if tensor.is_floating_point()]:
        model.to(floating[0].device, floating[0].dtype)
        for tensor in filter(torch.is_floating_point, _loose_tensors(model)):
            tensor.data = tensor.to(floating[0])
    give_parameters(model, request, tensors)
    return model


@contextlib.contextmanager
def _without_memory() -> Iterator[None]:
    with torch.device("meta"), torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def _elements(request: Message, runs: bool, sizes: Sizes) -> int | None:
    """Of the inputs, the parameters and, if the module `runs` without values, its largest result."""
    request = request | {"sizes": sizes}
    try:
        task_module(request["task"], sizes)
        with _without_memory():
            model, arguments = _reference(request), _drawn(request)
            with modes.OnHost(), modes.LargestResult() as largest:
                if runs and any(result.numel() == 0 for result in modes.tensors_in(model(*arguments))):
                    return None
    except Exception:
        return None
    return largest.elements + sum(
        tensor.numel() for tensor in modes.tensors_in([arguments, *model.parameters()])
    )


@functools.cache
def _lowered(path: str, pinned: tuple[tuple[str, int], ...]) -> Sizes:
    stated = sized_file(path).stated
    sizes, request = stated | dict(pinned), {"task": path, "seed": 0}
    free = [name for name in stated if name not in dict(pinned) and lowering.is_size(name, stated[name])]
    if not free:
        return sizes
    runs = _elements(request, True, sizes) is not None
    return lowering.lowered(sizes, free, functools.partial(_elements, request, runs))


def _sizes(request: Message) -> Sizes:
    stated, pinned = sized_file(request["task"]).stated, request["sizes"]
    for name in pinned.keys() - stated.keys():
        near = difflib.get_close_matches(name, stated, 1)
        raise CaseError(f"the task has no size '{name}'" + (f"; did you mean '{near[0]}'?" if near else ""))
    return _lowered(request["task"], tuple(pinned.items())) if request["lowers"] else stated | pinned


def _encoded(value: Any, name: str, tensors: list[tuple[str, torch.Tensor]]) -> Any:
    if isinstance(value, torch.Tensor):
        tensors.append((name, value))
        return {"$": "tensor", "v": len(tensors) - 1}
    if not modes.tensors_in(value):
        return values.encode(value)
    if isinstance(value, dict):
        return {"$": "dict", "v": [list(value), _encoded(list(value.values()), name, tensors)]}
    items = [_encoded(item, f"{name}[{index}]", tensors) for index, item in enumerate(value)]
    return {"$": "tuple", "v": items} if isinstance(value, tuple) else items


def _outline(request: Message) -> tuple[Any, list[Any]]:
    """The module and its arguments, with no values unless the task needs some to make them."""
    task_module(request["task"], request["sizes"])
    with contextlib.suppress(Exception), _without_memory():
        return _reference(request), _drawn(request)
    with blamed_on("making the task's Model and inputs"):
        return _reference(request), _drawn(request)


def describe(request: Message) -> Message:
    sizes, stated = _sizes(request), sized_file(request["task"]).stated
    model, arguments = _outline(request | {"sizes": sizes})
    names = [*hooks.input_names(type(model)), *[""] * len(arguments)]
    tensors: list[tuple[str, torch.Tensor]] = []
    args = [_encoded(value, name, tensors) for value, name in zip(arguments, names, strict=False)]
    parameters = list(model.named_parameters())
    dropouts = [layer for layer in model.modules() if isinstance(layer, torch.nn.modules.dropout._DropoutNd)]
    return {
        "sizes": [
            [name, size]
            for name, size in sizes.items()
            if name in request["sizes"] or lowering.is_size(name, stated[name])
        ],
        "lowered": [
            f"{name} from {stated[name]} to {size}"
            for name, size in sizes.items()
            if size != stated[name] and name not in request["sizes"]
        ],
        "args": args,
        "parameters": [[len(tensors) + index, name] for index, (name, _) in enumerate(parameters)],
        "tensors": [
            {
                "name": name,
                "dtype": request["dtype"] if tensor.is_floating_point() else str(tensor.dtype),
                "shape": list(tensor.shape),
            }
            for name, tensor in tensors + parameters
        ],
        "drops": any(layer.p > 0 for layer in dropouts),
    }


def _fill(tensors: list[Any], made: list[Any]) -> None:
    if [tensor.shape for tensor in tensors] != [value.shape for value in made]:
        raise CaseError("the task's tensors have other shapes each time that they are drawn")
    for tensor, value in zip(tensors, made, strict=True):
        tensor.copy_(value)


def _gives_finite_results(request: Message, tensors: list[Any]) -> bool:
    copies = [tensor.clone() for tensor in tensors]
    try:
        with modes.OnHost():
            result = reference(request, copies)(*FRAMEWORK.decoder(copies)(request["args"]))
    except Exception:
        return False
    return all(tensor.isfinite().all() for tensor in modes.tensors_in(result))


@torch.no_grad()
def draw(request: Message) -> Message:
    tensors = FRAMEWORK.tensors(request["tensors"])
    changes = []
    with blamed_on("making the task's Model and inputs"):
        parameters = dict(_reference(request).named_parameters())
        for name in request["free_parameters"]:
            # A scale of ones or a bias of zeros would let a solution leave it out.
            if (parameter := parameters[name]).numel() and parameter.min() == parameter.max():
                parameter += (2 * torch.rand(parameter.shape) - 1) * _PARAMETER_SPREAD
                changes.append(f"uneven {name}")
        if request["varied"]:
            with modes.Signed():
                signed = modes.tensors_in(_drawn(request))
            _fill(tensors, [*signed, *parameters.values()])
            if _gives_finite_results(request, tensors):
                return {"changes": ", ".join(["signed inputs", *changes])}
        _fill(tensors, [*modes.tensors_in(_drawn(request)), *parameters.values()])
    return {"changes": ", ".join(changes)}
