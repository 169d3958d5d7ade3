"""TTK's built-in goldens: the library function that an operator's name suggests."""

import pkgutil
import re

import numpy as np

_NUMPY = {
    "floor_div": "floor_divide",
    "neg": "negative",
    "assign_add": "add",
    "assign_sub": "subtract",
    "mod": "fmod",
    **{name: f"arc{name[1:]}" for name in ("acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh")},
    **{
        name: name.replace("_", "")
        for name in ("is_finite", "is_nan", "is_inf", "is_pos_inf", "is_neg_inf", "is_close")
    },
    # TTK has no golden for these, whose meaning is plain.
    "mul": "multiply",
    "sub": "subtract",
    "real_div": "true_divide",
    "ger": "outer",
}

_TORCH = {
    "InplaceOne": "ones_like",
    "InplaceZero": "zeros_like",
    "MaxDim": "max",
    "Max": "amax",
    "VarCorrection": "var",
    "StdMeanCorrection": "std_mean",
    "Matmul": "matmul",
    "BatchMatMul": "bmm",
    "AminmaxAll": "aminmax",
    "AminmaxDim": "aminmax",
    **{name: name.lower() for name in ("IsFinite", "IsInf", "IsClose", "ArgMax", "ArgMin", "LogSumExp")},
}
_TORCH_HOMES = ("torch", "torch.nn.functional", "torch.ops.aten")
_DROPPED = (r"^inplace_", r"_scalar$", r"_tensor$", r"_v2$", r"s$")


def for_kernel(op: str, any_namesake: bool) -> str | None:
    """A NumPy function such as `split` differs from the operator of its name. An elementwise one does not."""
    name = _NUMPY.get(op, op)
    function = vars(np).get(name)
    is_plain = op in _NUMPY or (isinstance(function, np.ufunc) and function.signature is None)
    return f"numpy.{name}" if is_plain or (any_namesake and callable(function)) else None


def for_aclnn(api: str) -> str | None:
    stem = api.removeprefix("aclnn")
    name = _TORCH.get(stem) or re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", stem).lower()
    while name:
        for spelling in (name, f"_{name}"):
            for home in _TORCH_HOMES:
                if callable(getattr(pkgutil.resolve_name(home), spelling, None)):
                    return f"{home}.{spelling}"
        name = next((re.sub(part, "", name) for part in _DROPPED if re.search(part, name)), "")
    return None
