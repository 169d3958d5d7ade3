"""libdevice for Triton's interpreter, where its functions are empty or refuse to run."""

import importlib
import inspect
import math
from typing import Any

import numpy as np

_AS_IN_NUMPY = """sqrt cbrt exp exp2 expm1 log log1p log2 log10 sin cos tan sinh cosh tanh floor ceil trunc
    rint fabs fmod fmax fmin hypot copysign isnan isinf signbit""".split()  # noqa: SIM905
# By CUDA's symbol, less its `__nv_`, its `fast_` and its letter for the type.
_FUNCTIONS: dict[str, Any] = {
    **{name: getattr(np, name) for name in _AS_IN_NUMPY},
    **{
        f"a{name}": getattr(np, f"arc{name}")
        for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")
    },
    **{name: np.vectorize(getattr(math, name), otypes=[float]) for name in ("erf", "erfc")},
    **dict.fromkeys(("pow", "powi"), np.power),
    **dict.fromkeys(("finite", "isfinite"), np.isfinite),
    **dict.fromkeys(("nearbyint", "llrint"), np.rint),
    **dict.fromkeys(("fdivide", "fdiv_rn", "ddiv_rn"), np.divide),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "exp10": lambda x: 10.0**x,
    "round": lambda x: np.trunc(x) + np.copysign(np.abs(x - np.trunc(x)) >= 0.5, x),
}


def _function_of(symbol: str) -> Any:
    name = symbol.removeprefix("__nv_").removeprefix("fast_")
    for candidate in (name, name.removesuffix("f"), name.removesuffix("d")):
        if candidate in _FUNCTIONS:
            return _FUNCTIONS[candidate]
    raise NotImplementedError(f"it has no {symbol} of libdevice")


def _interpreted(fn: Any) -> Any:
    def call(*args: Any, **kwargs: Any) -> Any:
        # This code runs with the globals of the function that it is given to.
        from triton.runtime.interpreter import interpreter_semantic

        return fn(*args, **kwargs | {"_semantic": interpreter_semantic})

    return call


def teach(interpreter: Any) -> None:
    """Kernels have imported the functions by now, so those very objects get another body."""

    def compute(
        _: Any, _library: str, _path: str, symbol: str, arguments: Any, dtype: Any, _pure: bool
    ) -> Any:
        result = _function_of(symbol)(*(argument.data.astype(np.float64) for argument in arguments))
        return interpreter.TensorHandle(result.astype(interpreter._get_np_dtype(dtype)), dtype.scalar)

    interpreter.InterpreterBuilder.create_extern_elementwise = compute
    cuda = vars(importlib.import_module("triton.language.extra.cuda.libdevice"))
    portable = vars(importlib.import_module("triton.language.extra.libdevice"))
    portable["_cuda"] = cuda
    for name, function in cuda.items():
        if not inspect.isfunction(function) or len(function.__closure__ or ()) != 1:
            continue
        function.__code__ = _interpreted(None).__code__
        if inspect.isfunction(portable.get(name)):
            portable[name].__code__ = eval(f"lambda *args: _cuda[{name!r}](*args)").__code__
