"""What differs between frameworks. The base class is NumPy; the others are imported only when needed."""

import contextlib
import functools
import importlib
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from time import perf_counter_ns  # Taken now, before the code under test can replace it.
from typing import Any

import numpy as np

from opvet.host import CaseError, CaseSkip, dtypes, memory, names, signatures, values
from opvet.host.channel import Message
from opvet.host.memory import Wire

# Larger than the last cache level of any processor.
COLD_CACHE_BYTES = 256 << 20

# Cases plant infinities and zeros on purpose.
np.seterr(all="ignore")


@dataclass(frozen=True)
class Abilities:
    """What opvet may ask of a framework. `Abilities` in src/targets/python/subject.h receives it."""

    views: bool = False  # Its tensors lie over the case's memory, with the case's strides.
    negative_strides: bool = False
    gradients: bool = False
    graphs: bool = False  # `prepared` can compile a callable.
    bfloat16: bool = True
    wide_scalars: bool = False  # Its operators keep scalars in float32 beside narrower tensors.
    guards_own_memory: bool = False  # See torch_guards.py.
    devices: bool = False  # `placed` can move tensors off the CPU.


class Framework:
    name = "numpy"
    abilities = Abilities(views=True, negative_strides=True, bfloat16=False)

    def as_target(self, function: Any) -> Any:
        """What `resolve` gave, ready to be tested."""
        return function

    def as_reference(self, function: Any) -> Any:
        return function

    def with_outputs(self, function: Any, count: int) -> Any:
        """For operators that give as many outputs as are asked of them. 0: the case lists none."""
        return function

    def resolve(self, name: str) -> Any:
        return names.resolve(name)

    def schemas(self, name: str, function: Any) -> list[signatures.Signature]:
        """The overloads that the framework itself records for the operator."""
        if isinstance(function, np.ufunc):
            inputs = ["x"] if function.nin == 1 else [f"x{index + 1}" for index in range(function.nin)]
            parameters = [signatures.Parameter(input_name, positional_only=True) for input_name in inputs]
            parameters.append(signatures.Parameter("out", required=False, keyword_only=True, out=True))
            parameters.append(signatures.Parameter("dtype", "dtype", required=False, keyword_only=True))
            return [signatures.Signature(parameters)]
        return []

    def has_dtype(self, name: str) -> bool:
        return True

    def dtype(self, name: str) -> Any:
        return dtypes.numpy_dtype(name)

    def tensor(self, wire: Wire) -> Any:
        return memory.array(wire)

    def export(self, value: Any) -> Wire:
        array = np.asarray(value)
        if array.dtype.kind in "OUS":
            raise CaseError(f"a result of type {type(value).__name__} cannot be judged")
        return memory.store(array)

    def scalar(self, dtype: str, value: Any) -> Any:
        return np.array(value, self.dtype(dtype))

    def generator(self, state: Mapping[str, int], device: str) -> Any:
        return np.random.default_rng(state.get("seed", 0))

    def is_view_of(self, value: Any, tensor: Any) -> bool:
        """Whether both are the same elements of the same memory."""
        return isinstance(value, np.ndarray) and value.__array_interface__ == tensor.__array_interface__

    def shares_memory(self, value: Any, tensor: Any) -> bool:
        """Errs towards yes."""
        return not isinstance(value, np.ndarray) or np.may_share_memory(value, tensor)

    def assign(self, tensor: Any, values: Any) -> None:
        """In place, and so that the framework knows of the change."""
        tensor[...] = values

    def tensors(self, wires: Sequence[Wire | None]) -> list[Any]:
        return [wire and self.tensor(wire) for wire in wires]

    def placed(
        self, wires: Sequence[Wire | None], device: str
    ) -> contextlib.AbstractContextManager[list[Any]]:
        """The tensors on the device. What happens to their memory there is brought back afterwards."""
        if not device.startswith("cpu"):
            raise CaseSkip(f"{self.name} operators run only on the CPU here, not on {device}")
        return contextlib.nullcontext(self.tensors(wires))

    def wide_defaults(self) -> contextlib.AbstractContextManager[None]:
        """Results that follow no input's dtype come in float64."""
        return contextlib.nullcontext()

    def kept_wide(self, call: Callable[[], Any], tensors: Sequence[Any]) -> Any:
        """Calls a user's reference, whose own casts to float32 must not undo the promotion of `tensors`."""
        return call()

    def prepared(
        self, function: Callable[..., Any], request: Message, hooks: Mapping[str, Any]
    ) -> Callable[..., Any]:
        """The callable in the form that the request asks for, such as a compiled graph."""
        return function

    def poison_cached_memory(self, device: str, sizes: Sequence[int], fill: int) -> None:
        """NumPy hands out small freed buffers as they are, perhaps holding an earlier answer."""
        [np.full(size, fill, np.uint8) for size in sizes for _ in range(8)]

    def finish(self, device: str) -> None:
        """Waits for the device."""

    def microseconds(self, call: Callable[[], Any], device: str, cold_cache: bool) -> float:
        if cold_cache:
            np.ones(COLD_CACHE_BYTES, np.uint8)
        start = perf_counter_ns()
        call()
        return (perf_counter_ns() - start) / 1000

    def decoder(self, tensors: Sequence[Any], device: str = "cpu") -> Callable[[Any], Any]:
        """Makes the arguments of a request."""
        tags: values.Tags = {
            "tensor": tensors.__getitem__,
            "dtype": self.dtype,
            "name": names.resolve,
            "scalar": lambda pair: self._scalars(*pair),
            "generator": lambda state: self.generator(state, device),
        }
        return lambda tagged: values.decode(tagged, tags)

    def _scalars(self, dtype: str, value: Any) -> Any:
        return (
            [self.scalar(dtype, item) for item in value]
            if isinstance(value, list)
            else self.scalar(dtype, value)
        )


@functools.cache
def framework(name: str) -> Framework:
    return (
        Framework() if name == "numpy" else importlib.import_module(f"opvet.host.{name}_framework").FRAMEWORK
    )


def able_to_hold(preferred: Framework, wires: Sequence[Wire | None]) -> Framework:
    """Hooks get NumPy arrays when the framework lacks one of the dtypes."""
    return (
        preferred if all(preferred.has_dtype(wire["dtype"]) for wire in wires if wire) else framework("numpy")
    )


def flatten(result: Any) -> list[Any]:
    if isinstance(result, dict):
        result = list(result.values())
    if not isinstance(result, list | tuple):
        return [result]
    return [leaf for item in result for leaf in flatten(item)]


def export(value: Any) -> Wire:
    """A copy that opvet can read, of any framework's tensor or of a number."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        return framework("torch").export(value)
    return framework("numpy").export(value)


def export_results(
    result: Any, owner: Framework, request: Message, tensors: Sequence[Any]
) -> list[Message | None]:
    """A result that is one of the written arguments is named, not copied."""
    entries: list[Message | None] = []
    for value in [] if result is None else flatten(result):
        entry: Message = {}
        for index in request.get("written", ()):
            if value is not None and (value is tensors[index] or owner.is_view_of(value, tensors[index])):
                entry["argument"] = index
        if value is not None and not (entry and _unmoved(value, request["tensors"][entry["argument"]])):
            entry["tensor"] = export(value)
        entries.append(entry or None)
    return entries


def handed_back(result: Any, owner: Framework, tensors: Sequence[Any]) -> list[int]:
    """The tensors whose whole memory came back as a result, in any shape."""
    results = [value for value in flatten(result) if hasattr(value, "shape")]
    return [
        index
        for index, tensor in enumerate(tensors)
        if tensor is not None
        and any(
            (value.dtype, math.prod(value.shape)) == (tensor.dtype, math.prod(tensor.shape))
            and owner.shares_memory(value, tensor)
            for value in results
        )
    ]


def _unmoved(value: Any, wire: Wire) -> bool:
    """Calls such as `t_` change a tensor's own shape and strides."""
    if not hasattr(value, "stride"):
        return isinstance(value, np.ndarray)
    return list(value.shape) == wire["shape"] and list(value.stride()) == wire["strides"]
