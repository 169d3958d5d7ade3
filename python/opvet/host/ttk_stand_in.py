"""The parts of TTK that plugins import."""

import functools
import importlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opvet.host import dtypes, frameworks, signatures

MODULES = (
    "ttk.utilities",
    "ttk.utilities.dtypes",
    "ttk.utilities.simple_param_extractor",
    "ttk.core_modules.framework_api.api_model",
    "ttk.core_modules.framework_api.info_keeper",
    "ttk.core_modules.framework_api.framework_api_info_keeper",
)
__all__ = [
    "APIParamInfo",
    "FrameworkApiInfoKeeper",
    "ParamInfo",
    "get_dtype_range",
    "numpy_to_torch_tensor",
    "str_to_torch_dtype",
    "torch_to_numpy_tensor",
]

# numpy_bfloat16() and its like.
for _name in (
    "bfloat16",
    "int4",
    "hifloat8",
    "float8_e4m3fn",
    "float8_e5m2",
    "float8_e8m0",
    "float4_e2m1",
    "float4_e1m2",
):
    globals()[f"numpy_{_name}"] = functools.partial(dtypes.ttk_dtype, _name)
    __all__ += [f"numpy_{_name}"]

_ALIASES = {"fp16": "float16", "fp32": "float32", "float": "float32", "double": "float64", "bf16": "bfloat16"}

registered_signatures: dict[str, list[signatures.Signature]] = {}


def str_to_torch_dtype(name: str) -> Any:
    return frameworks.framework("torch").dtype(_ALIASES.get(name, name))


def get_dtype_range(dtype: Any) -> tuple[Any, Any]:
    ml_dtypes = importlib.import_module("ml_dtypes")
    dtype = dtypes.numpy_dtype(_ALIASES.get(dtype, dtype)) if isinstance(dtype, str) else np.dtype(dtype)
    limits = ml_dtypes.iinfo(dtype) if "int" in dtype.name else ml_dtypes.finfo(dtype)
    return limits.min, limits.max


def numpy_to_torch_tensor(array: NDArray[Any] | None, is_complex32: bool = False) -> Any:
    """Shares the memory. Types that only ml_dtypes has cross as their bits."""
    import torch

    if array is None:
        return None
    if is_complex32:
        return torch.view_as_complex(torch.from_numpy(array))
    if array.dtype.isbuiltin == 1:
        return torch.from_numpy(array)
    bits = torch.from_numpy(array.view(f"int{8 * array.itemsize}"))
    return bits.view(str_to_torch_dtype(dtypes.dtype_name(array.dtype)))


def torch_to_numpy_tensor(tensor: Any) -> NDArray[Any] | None:
    import torch

    if tensor is None:
        return None
    tensor = tensor.detach().cpu()
    name = str(tensor.dtype).removeprefix("torch.").removesuffix("fnu")
    if name == "complex32":
        return torch.view_as_real(tensor).numpy()
    if name == "bfloat16" or name.startswith("float8"):
        return (
            tensor.view(getattr(torch, f"int{8 * tensor.element_size()}"))
            .numpy()
            .view(dtypes.numpy_dtype(name))
        )
    return tensor.numpy()


@dataclass
class ParamInfo:
    name: str
    type: str = ""
    default: Any = None
    is_optional: bool = False
    is_keyword_only: bool = False
    is_var_positional: bool = False
    is_mutable: bool = False


@dataclass
class APIParamInfo:
    api_name: str
    params: list[ParamInfo] = field(default_factory=list)
    source: str = ""
    overloads: list[list[ParamInfo]] = field(default_factory=list)


class FrameworkApiInfoKeeper:
    def register(self, api_name: str, params: Any, source: str = "") -> None:
        if isinstance(params, APIParamInfo):
            params = params.overloads or params.params
        overloads = params if params and isinstance(params[0], list) else [params]
        registered_signatures[api_name] = [_signature(overload) for overload in overloads]


def _signature(params: list[ParamInfo]) -> signatures.Signature:
    parameters = [
        signatures.Parameter(
            param.name,
            signatures.type_from_text(param.type),
            required=not param.is_optional and param.default is None,
            nullable=param.is_optional,
            keyword_only=param.is_keyword_only,
            written=param.is_mutable,
            out=param.name == "out",
            default=param.default,
        )
        for param in params
        if not param.is_var_positional
    ]
    return signatures.Signature(parameters, more_positional=len(parameters) < len(params))
