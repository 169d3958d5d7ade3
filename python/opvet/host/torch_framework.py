"""PyTorch: tensors over the shared memory, and operators' schemas."""

import contextlib
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch

from opvet.host import CaseError, CaseSkip, memory, signatures, torch_devices, torch_wide
from opvet.host.channel import Message
from opvet.host.frameworks import Abilities, Framework
from opvet.host.memory import Wire

_TORCH_NAMES = {"float8_e8m0": "float8_e8m0fnu"}
_NAMES = """float16 bfloat16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64 bool complex32
    complex64 complex128 float8_e5m2 float8_e4m3fn float8_e8m0""".split()  # noqa: SIM905
_DTYPES = {name: dtype for name in _NAMES if (dtype := getattr(torch, _TORCH_NAMES.get(name, name), None))}
_DTYPE_NAMES = {dtype: name for name, dtype in _DTYPES.items()}
# Python functions whose (*args) no schema describes.
_VARIADIC = {"einsum": "(str equation, ...)"}


def _dtype(name: str) -> Any:
    if name not in _DTYPES:
        raise CaseSkip(f"PyTorch has no dtype {name}")
    return _DTYPES[name]


def _view(wire: Wire) -> Any:
    """Its storage is just the one that the case describes, so `storage_offset` is the case's too."""
    dtype = _dtype(wire["dtype"])
    first, size = wire["storage"]
    width = dtype.itemsize
    if size < width:
        return torch.empty_strided(wire["shape"], wire["strides"], dtype=dtype)
    storage = torch.frombuffer(memory.slot(wire), dtype=dtype, count=size // width, offset=first)
    # Not a view to autograd, which would refuse in-place calls and gradients on it.
    return storage.set_(
        storage.untyped_storage(), (wire["data"] - first) // width, wire["shape"], wire["strides"]
    )


def is_plain(value: Any) -> bool:
    """A tensor with elements of its own, of a dtype that opvet knows."""
    return (
        type(value) in (torch.Tensor, torch.nn.Parameter)
        and value.layout == torch.strided
        and value.dtype in _DTYPE_NAMES
        and not (value.is_meta or value.is_nested)
    )


def export(value: Any) -> Wire:
    if value.layout != torch.strided:
        value = value.to_dense()
    if value.dtype not in _DTYPE_NAMES:
        raise CaseError(f"tensors of dtype {value.dtype} cannot be judged")
    wire = memory.allocate(_DTYPE_NAMES[value.dtype], value.shape)
    _view(wire).copy_(value.detach() if value.requires_grad else value)
    return wire


def _as_python_binding(signature: signatures.Signature) -> signatures.Signature:
    """`torch.f` calls the schema's `self` `input`, and gathers its outputs in one `out`."""
    parameters = [parameter for parameter in signature.parameters if not parameter.out]
    if len(parameters) < len(signature.parameters):
        parameters.append(signatures.Parameter("out", keyword_only=True, written=True, out=True))
    for parameter in parameters:
        parameter.name = "input" if parameter.name == "self" else parameter.name
    return signatures.Signature(parameters, signature.more_positional)


class Torch(Framework):
    name = "torch"
    abilities = Abilities(
        views=True, gradients=True, graphs=True, wide_scalars=True, guards_own_memory=True, devices=True
    )

    def export(self, value: Any) -> Wire:
        return export(value)

    def schemas(self, name: str, function: Any) -> list[signatures.Signature]:
        if isinstance(function, torch._ops.OpOverloadPacket):
            schemas = [getattr(function, overload)._schema for overload in function.overloads()]
            return [signatures.from_schema(str(schema)) for schema in schemas]
        function = getattr(function, "_opoverload", function)
        if isinstance(function, torch._ops.OpOverload):
            return [signatures.from_schema(str(function._schema))]
        if not name.startswith("torch.") or name.startswith("torch.ops."):
            return []
        if inspect.isfunction(function) and (own := signatures.from_function(function)):
            # The annotations are TorchScript's: where they say a list, one number means something else.
            for parameter in own.parameters:
                parameter.type = "other" if parameter.type in ("integers", "reals") else parameter.type
            return [own]
        operator = getattr(function, "__name__", "")
        schemas = list(map(str, torch._C._jit_get_schemas_for_operator(f"aten::{operator}")))
        # The others are TorchScript's, on numbers and lists.
        found = [
            _as_python_binding(signatures.from_schema(schema)) for schema in schemas if "Tensor" in schema
        ]
        for signature in found:
            # A wrapper such as max_pool2d picks its operator by a keyword of its own.
            signature.more_keywords = inspect.isfunction(function)
        return [*found, signatures.from_schema(_VARIADIC[operator])] if operator in _VARIADIC else found

    def has_dtype(self, name: str) -> bool:
        return name in _DTYPES

    def dtype(self, name: str) -> Any:
        return _dtype(name)

    def tensor(self, wire: Wire) -> Any:
        return _view(wire)

    def scalar(self, dtype: str, value: Any) -> Any:
        return torch.tensor(value, dtype=_dtype(dtype))

    def generator(self, state: Mapping[str, int], device: str) -> Any:
        generator = torch.Generator(device).manual_seed(state.get("seed", 0))
        if state.get("offset") and not device.startswith("cpu"):
            generator.set_offset(state["offset"])
        return generator

    def is_view_of(self, value: Any, tensor: Any) -> bool:
        return (
            isinstance(value, torch.Tensor)
            and isinstance(tensor, torch.Tensor)
            and value.layout == torch.strided
            and (value.data_ptr(), value.dtype, value.shape)
            == (tensor.data_ptr(), tensor.dtype, tensor.shape)
            and value.numel() > 0
        )

    def shares_memory(self, value: Any, tensor: Any) -> bool:
        if not is_plain(value):
            return True  # There is no telling.
        storage = tensor.untyped_storage()
        return bool(storage.data_ptr() <= value.data_ptr() < storage.data_ptr() + storage.nbytes())

    def assign(self, tensor: Any, values: Any) -> None:
        tensor.detach().copy_(values)

    def placed(self, wires: Sequence[Wire | None], device: str) -> Any:
        if device == "cpu":
            return contextlib.nullcontext(self.tensors(wires))
        return torch_devices.moved(wires, device, _dtype)

    @contextlib.contextmanager
    def wide_defaults(self) -> Iterator[None]:
        before = torch.get_default_dtype()
        torch._C._set_default_dtype(torch.float64)
        try:
            yield
        finally:
            torch._C._set_default_dtype(before)

    def kept_wide(self, call: Callable[[], Any], tensors: Sequence[Any]) -> Any:
        return torch_wide.kept_wide(call, tensors)

    def prepared(
        self, function: Callable[..., Any], request: Message, hooks: Mapping[str, Any]
    ) -> Callable[..., Any]:
        if "seed" in request and not request.get("device", "cpu").startswith("cpu"):
            torch_devices.backend(request["device"]).manual_seed(request["seed"])
        torch_devices.set_deterministic_level(request.get("deterministic", 0), request.get("device", "cpu"))
        if "graph" in request:
            from opvet.host import torch_graphs

            function = torch_graphs.compiled(function, request, hooks)
        return function

    def poison_cached_memory(self, device: str, sizes: Sequence[int], fill: int) -> None:
        if device.startswith("cpu"):
            super().poison_cached_memory(device, sizes, fill)
        else:
            torch_devices.poison_free_memory(device, fill)

    def finish(self, device: str) -> None:
        if device != "cpu":
            # A launch that failed unchecked is reported by the next one, which must not be another case's.
            torch.ones(1, device=device)
            torch_devices.backend(device).synchronize()

    def microseconds(self, call: Callable[[], Any], device: str, cold_cache: bool) -> float:
        if device.startswith("cpu"):
            return super().microseconds(call, device, cold_cache)
        return torch_devices.microseconds(call, device, cold_cache)


FRAMEWORK = Torch()
