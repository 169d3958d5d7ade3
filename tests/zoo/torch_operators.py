"""The zoo as torch.ops.zoo.*: wrappers over the C kernels, some with a fault of their own."""

import ctypes
import functools
import inspect
import math

import catalogue
import torch

_library = torch.library.Library("zoo", "DEF")
_kernels = None
_FLOATS = (torch.float32, torch.float16, torch.bfloat16)


def _call(kernel, variant, *arguments):
    def converted(value):
        if isinstance(value, torch.Tensor):
            return ctypes.c_void_p(value.data_ptr())
        return ctypes.c_float(value) if isinstance(value, float) else ctypes.c_int64(value)

    getattr(_kernels, "zoo_" + kernel)(catalogue.variant_number(variant), *map(converted, arguments))


def _wide(x, variant=None):
    """As float32, in the caller's own memory where it is that already."""
    if x.dtype not in _FLOATS:
        raise TypeError(f"no kernel for {x.dtype}")
    if variant == "ignores_offset" and x.is_contiguous():
        x = x.as_strided(x.shape, x.stride(), 0)
    return x.float()


def _rows(x):
    rows = _wide(x).reshape(math.prod(x.shape[:-1]), x.shape[-1] if x.dim() else 1)
    return rows if rows.stride(1) == 1 else rows.contiguous()


def _reduced(kernel, variant, x):
    rows = _rows(x)
    y = torch.empty(x.shape[:-1])
    _call(kernel, variant, *rows.shape, rows, rows.stride(0), y)
    return y.to(x.dtype)


def _mapped(kernel, variant, x):
    y = torch.empty(x.shape)
    _call(kernel, variant, x.numel(), _wide(x, variant).contiguous(), y)
    return y


def softmax(variant, x):
    rows = _rows(x)
    y = torch.empty(x.shape)
    _call("softmax", variant, *rows.shape, rows, rows.stride(0), y, rows.shape[1])
    return y.to(x.dtype)


def row_sum(variant, x):
    if variant == "sums_in_storage_type" and x.dim() and x.shape[-1] > 32:
        return functools.reduce(torch.add, [part.sum(-1) for part in x.split(8, -1)])
    if variant == "shuffled" and x.dim():
        x = x[..., torch.randperm(x.shape[-1])]
    return _reduced("row_sum", variant, x)


def row_max(variant, x):
    return _reduced("row_max", variant, x)


def argmax(variant, x):
    if variant == "takes_last_tie" and x.dim():
        return x.shape[-1] - 1 - x.flip(-1).argmax(-1)
    return _wide(x).argmax(-1)


def layer_norm(variant, x, weight):
    rows = _rows(x)
    y = torch.empty(x.shape)
    weights = _wide(weight, variant).contiguous()
    _call("layer_norm", variant, *rows.shape, rows, rows.stride(0), weights, y, rows.shape[1])
    return y.to(x.dtype)


def variance(variant, x):
    wide = _wide(x)
    if variant == "mean_of_squares":
        return (wide.square().mean(-1) - wide.mean(-1).square()).clamp(min=0).to(x.dtype)
    centred = wide.sub_(wide.mean(-1, True)) if variant == "centres_in_place" else wide - wide.mean(-1, True)
    return centred.square().mean(-1).to(x.dtype)


def relu(variant, x):
    return _mapped("relu", variant, x).to(x.dtype)


def gelu(variant, x):
    y = _mapped("gelu", variant, torch.atleast_1d(x) if variant == "adds_an_axis" else x)
    if variant == "truncates" and x.dtype == torch.bfloat16:
        y = (y.view(torch.int32) & -0x10000).view(torch.float32)
    return y.to(x.dtype)


def gelu_out(variant, x, out):
    if out.dtype != torch.float32 or not out.is_contiguous():
        return out.copy_(_mapped("gelu", "plain", x))
    _call("gelu", variant, x.numel(), _wide(x).contiguous(), out)
    return out


def tanh(variant, x):
    wide = _wide(x)
    if variant == "unscaled":
        grown = torch.expm1(2 * wide)
        return (grown / (grown + 2)).to(x.dtype)
    decayed = torch.expm1(-2 * wide.abs())
    return (-decayed / (decayed + 2)).copysign(wide).to(x.dtype)


def add(variant, x, y):
    dtype = torch.result_type(x, y)
    if variant == "casts_to_first":
        y = y.to(x.dtype)
    wide_x, wide_y = (part.to(dtype) if part.dim() == 0 else part for part in (x, y))
    wide_x, wide_y = torch.broadcast_tensors(_wide(wide_x), _wide(wide_y))
    walked_densely = {
        "ignores_strides": y.shape == wide_y.shape and 0 not in y.stride(),
        "ignores_zero_stride": y.shape == wide_y.shape and 0 in y.stride(),
        "broadcasts_rows_only": y.dim() > 1 and y.shape[-1] == 1,
        "takes_rank_0_as_full": y.dim() == 0,
    }.get(variant, False)
    total = wide_x.clone(memory_format=torch.contiguous_format)
    _call("axpy", variant, total.numel(), 1.0, wide_y if walked_densely else wide_y.contiguous(), 1, total, 1)
    return total.to(dtype)


def scale(variant, x, factor):
    dtype = torch.result_type(x, factor)
    if variant == "casts_to_first" and not x.is_floating_point():
        factor = int(factor)
    return (x.float() * factor).to(dtype)


def to_bfloat16(variant, x):
    y = torch.empty(x.shape, dtype=torch.bfloat16)
    _call("to_bfloat16", variant, x.numel(), _wide(x).contiguous(), y)
    return y


def floor_divide(variant, x, divisor):
    if x.dtype != torch.int32:
        raise TypeError(f"no kernel for {x.dtype}")
    y = torch.empty(x.shape, dtype=x.dtype)
    _call("floor_divide", variant, x.numel(), x.contiguous(), divisor, y)
    return y


def quantized_add(variant, x, y, shift):
    total = x.short() + y.short()
    if variant == "clamps_early":
        total = total.clamp(-128, 127)
    return (total - shift).clamp(-128, 127).to(torch.int8)


def masked_sum(variant, x, mask):
    kept = x * mask if variant == "multiplies_by_mask" else torch.where(mask, x, 0)
    return _reduced("row_sum", "lanes", kept)


def addmm(variant, c, a, b, beta):
    left, right = _rows(a), _rows(b)
    (m, k), n = left.shape, right.shape[1]
    y = _wide(c).expand(m, n).clone(memory_format=torch.contiguous_format)
    _call("gemm", variant, m, n, k, 1.0, left, left.stride(0), right, right.stride(0), float(beta), y, n)
    return y.to(a.dtype)


def correlate(variant, x, w, padding, dilation):
    y = torch.empty(len(x) + 2 * padding - (len(w) - 1) * dilation)
    _call(
        "correlate",
        variant,
        len(x),
        len(w),
        padding,
        dilation,
        *map(torch.Tensor.contiguous, map(_wide, (x, w))),
        y,
    )
    return y.to(x.dtype)


def attention(variant, q, k, v):
    """As fused kernels do, it rounds the unnormalised weights to its dtype before the second product."""
    scores = _wide(q) @ _wide(k).mT * q.shape[-1] ** -0.5
    if scores.numel() == 0:
        return (scores @ _wide(v)).to(q.dtype)
    weights = torch.exp(scores - scores.amax(-1, True))
    return (weights.to(q.dtype).float() @ _wide(v) / weights.sum(-1, True)).to(q.dtype)


def _schema(function):
    types = {"factor": "Scalar", "beta": "float", "out": "*, Tensor(a!)"}
    types |= dict.fromkeys(["divisor", "shift", "padding", "dilation"], "int")
    names = list(inspect.signature(function).parameters)[1:]
    parameters = ", ".join(f"{types.get(name, 'Tensor')} {name}" for name in names)
    return f"({parameters}) -> Tensor" + ("(a!)" if "out" in names else "")


def register(library):
    global _kernels
    _kernels = ctypes.CDLL(library)
    for operator in catalogue.OPERATORS:
        if operator.target == "torch":
            function = globals()[operator.kernel]
            _library.define(operator.name + _schema(function))
            _library.impl(operator.name, functools.partial(function, operator.variant), "CPU")
