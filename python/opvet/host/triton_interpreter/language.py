"""Where Triton's interpreter reads a kernel as plain Python, and the compiler does not."""

import ast
import functools
import inspect
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import triton.language as tl


def _is_tensor(value: Any) -> bool:
    return isinstance(value, tl.tensor)


def _joined(is_and: bool, *operands: Callable[[], Any]) -> Any:
    """`and` and `or` of tensors go element by element. Only a constant cuts them short."""
    tensors = []
    for operand in operands:
        value = operand()
        if _is_tensor(value):
            tensors.append(value if value.dtype == tl.int1 else value != 0)
        elif bool(value) != is_and:
            return value
    return functools.reduce(operator.and_ if is_and else operator.or_, tensors) if tensors else value


def _negated(value: Any) -> Any:
    return value == 0 if _is_tensor(value) else not value


def _value_of(constant: Any) -> Any:
    """The compiler wraps whatever is no tensor in a `constexpr`."""
    return constant.value if _is_tensor(constant) else getattr(constant, "value", constant)


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


class _AsCompiled:
    """Mixed into the interpreter's own transformer of a kernel's source."""

    generic_visit: Callable[[ast.AST], Any]

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        self.generic_visit(node)
        operands = [ast.Lambda(ast.arguments([], [], None, [], [], None, []), value) for value in node.values]
        return ast.copy_location(
            _call("_opvet_joined", ast.Constant(isinstance(node.op, ast.And)), *operands), node
        )

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        is_not = isinstance(node.op, ast.Not)
        return ast.copy_location(_call("_opvet_negated", node.operand), node) if is_not else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        unwraps = node.attr == "value" and isinstance(node.ctx, ast.Load)
        return ast.copy_location(_call("_opvet_value_of", node.value), node) if unwraps else node

    def visit_For(self, node: ast.For) -> ast.stmt:
        self.generic_visit(node)
        loop = node.iter
        if isinstance(loop, ast.Call) and ast.unparse(loop.func).rpartition(".")[2] == "range":
            steps = [word.value for word in loop.keywords if word.arg in ("arg2", "step")]
            node.iter = ast.copy_location(_call("_opvet_counted", *loop.args, *steps), loop)
        return node


def _tensors_in(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple):
        for member in value:
            yield from _tensors_in(member)
    elif hasattr(value, "data_ptr") or hasattr(value, "base"):
        yield value if hasattr(value, "device") else getattr(value, "base", value)


def _pass_arguments(interpreter: Any, scalar: Callable[[Any, Any], Any]) -> None:
    executor, convert = interpreter.GridExecutor, interpreter._implicit_cvt
    to_host, to_device = executor._init_args_hst, executor._restore_args_dev
    float_type = tl.float32

    def on_host(self: Any, args: Any, kwargs: Any) -> Any:
        """What is on the CPU stays, so any object with a `data_ptr` serves, as it does on a GPU."""
        nonlocal float_type
        annotations = " ".join(map(str, inspect.get_annotations(self.fn).values()))
        float_type = tl.float64 if "fp64" in annotations or "float64" in annotations else tl.float32
        devices = {str(getattr(one, "device", "cpu")) for one in _tensors_in((*args, *kwargs.values()))}
        return (args, kwargs) if devices <= {"cpu"} else to_host(self, args, kwargs)

    def restore(self: Any, args: Any, host_args: Any, *keywords: Any) -> None:
        if host_args is not args:
            to_device(self, args, host_args, *keywords)

    def converted(argument: Any) -> Any:
        """A float is a float32 value: it can be cast, and it widens a 16-bit operand."""
        return scalar(argument, float_type) if isinstance(argument, float) else convert(argument)

    executor._init_args_hst, executor._restore_args_dev = on_host, restore
    interpreter._implicit_cvt = converted


def teach(interpreter: Any) -> None:
    def scalar(value: Any, dtype: Any) -> Any:
        data = np.array([value], interpreter._get_np_dtype(dtype))
        return tl.tensor(interpreter.TensorHandle(data, dtype), dtype)

    def counted(*bounds: Any) -> Iterator[Any]:
        """The variable of a loop is a tensor, unless the loop is a `static_range`."""
        numbers = [operator.index(bound) for bound in bounds]
        is_wide = any(_is_tensor(bound) and bound.dtype.primitive_bitwidth == 64 for bound in bounds)
        dtype = tl.int64 if is_wide or max(map(abs, numbers)) >= 2**31 else tl.int32
        return (scalar(index, dtype) for index in range(*numbers))

    vars(interpreter).update(
        _opvet_joined=_joined, _opvet_negated=_negated, _opvet_counted=counted, _opvet_value_of=_value_of
    )
    transformer = type("Transformer", (_AsCompiled, interpreter.ASTTransformer), {})
    interpreter.FunctionRewriter.ast_transformer = transformer()
    _pass_arguments(interpreter, scalar)
