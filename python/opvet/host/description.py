"""The references of C API descriptions: NumPy expressions over logical operands."""

import ast
import difflib
import importlib
import math
import re
import runpy
from collections.abc import Sequence
from functools import cache
from types import CodeType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opvet.host import CaseError, memory
from opvet.host.values import decode

# Up to here, sums of float64 products are done in long double: more exact, and without NumPy's own BLAS.
_LONG_DOUBLE_ELEMENTS = 1 << 16
# How much larger than the right side a diagonally dominant system's solution is taken to get.
_SOLUTION_GROWTH = 16
_SOLUTION = re.compile(r"\bsolution\b(?:\[(-?\d+)\]|\.(\w+))?")

Request = dict[str, Any]
Names = dict[str, Any]


class _AddEveryTerm(ast.NodeTransformer):
    """With absolute values for its names, the result is the sum of the magnitudes of the terms."""

    def visit_Sub(self, _: ast.Sub) -> ast.Add:
        return ast.Add()

    def visit_USub(self, _: ast.USub) -> ast.UAdd:
        return ast.UAdd()


class _JoinMembers(ast.NodeTransformer):
    """Makes one name of a sparse operand's array, such as `A.row_array`."""

    def __init__(self, members: frozenset[str]) -> None:
        self.members = members

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        name = ast.unparse(node)
        if name in self.members:
            return ast.copy_location(ast.Name(name, ast.Load()), node)
        return self.generic_visit(node)


def _parsed(code: str, place: str) -> ast.expr:
    try:
        return ast.parse(f"({code}\n)", mode="eval").body
    except SyntaxError as error:
        raise CaseError(f"{place}: `{code}` is not a Python expression: {error.msg}") from None


@cache
def _equations(code: str, place: str) -> list[tuple[str, str]]:
    """The left and the right side of each."""
    body = _parsed(code, place)
    sides = []
    for equation in body.elts if isinstance(body, ast.Tuple) else [body]:
        if not (isinstance(equation, ast.Compare) and [type(test) for test in equation.ops] == [ast.Eq]):
            raise CaseError(f"{place}: a residual is an equation, such as `A @ solution == b`")
        sides.append((ast.unparse(equation.left), ast.unparse(equation.comparators[0])))
        if not _SOLUTION.search(sides[-1][0]):
            raise CaseError(f"{place}: the left side of a residual must use `solution`")
    return sides


@cache
def _compiled(code: str, place: str, magnitudes: bool, members: frozenset[str]) -> CodeType:
    body = _JoinMembers(members).visit(_parsed(code, place))
    return compile(ast.Expression(_AddEveryTerm().visit(body) if magnitudes else body), place, "eval")


class _Solution(tuple[Any, ...]):
    """A call's outputs, by position and by name."""

    def __new__(cls, names: Sequence[str], outputs: Sequence[Any]) -> "_Solution":
        solution = super().__new__(cls, outputs)
        vars(solution).update(zip(names, outputs, strict=True))
        return solution


class _ElementwiseMath:
    """Python's `math` for arrays. It has functions that NumPy lacks, such as `erf` and `lgamma`."""

    def __getattr__(self, name: str) -> Any:
        member = getattr(math, name)
        return np.vectorize(member, otypes=[np.float64]) if callable(member) else member


def _modules(code: str, place: str) -> Names:
    try:
        return {"scipy": importlib.import_module("scipy")} if "scipy." in code else {}
    except ModuleNotFoundError:
        raise CaseError(f"{place}: the reference needs SciPy: pip install scipy") from None


@cache
def _helpers(files: tuple[str, ...]) -> Names:
    names: Names = {"np": np, "math": _ElementwiseMath()}
    for file in files:
        names.update(runpy.run_path(file))
    return names


def _widened(tensors: Sequence[memory.Wire], request: Request) -> list[NDArray[Any]]:
    arrays = [memory.array(tensor) for tensor in tensors]
    extended = request["sums_products"] and all(array.size <= _LONG_DOUBLE_ELEMENTS for array in arrays)

    def widen(array: NDArray[Any]) -> NDArray[Any]:
        if array.dtype.kind in "iub":
            return array.astype(np.int64)
        if array.dtype.kind == "c":
            return array.astype(np.clongdouble if extended and array.itemsize == 16 else np.complex128)
        return array.astype(np.longdouble if extended and array.itemsize == 8 else np.float64)

    return [widen(array) for array in arrays]


def _names(request: Request) -> Names:
    operands, solution = request["operands"], request["solution"]
    arrays = _widened([*operands.values(), *solution], request)
    names = {name: decode(value) for name, value in request["values"].items()}
    names.update(zip(operands, arrays, strict=False))
    if solution:
        names["solution"] = (
            arrays[-1] if len(solution) == 1 else _Solution(request["names"], arrays[len(operands) :])
        )
    return names


def _magnitude(value: Any) -> Any:
    if isinstance(value, _Solution):
        return _Solution(list(vars(value)), list(map(_magnitude, value)))
    if isinstance(value, tuple):
        return tuple(map(_magnitude, value))
    if isinstance(value, np.ndarray):
        # Integers may serve as indices.
        return np.abs(value).astype(np.int64 if value.dtype.kind == "i" else np.float64, copy=False)
    return abs(value) if isinstance(value, int | float | complex) else value


def _evaluate(request: Request, names: Names, side: str | None = None, magnitudes: bool = False) -> Any:
    place = request["place"]
    members = frozenset(name for name in names if "." in name)
    code = _compiled(side or request["code"], place, magnitudes, members)
    if magnitudes:
        names = {name: _magnitude(value) for name, value in names.items()}
    scope = {**_modules(request["code"], place), **_helpers(tuple(request["helpers"])), **names}
    try:
        with np.errstate(all="ignore"):
            return eval(code, scope)
    except NameError as error:
        near = difflib.get_close_matches(error.name or "", list(scope), n=1)
        raise CaseError(f"{place}: {error}" + (f"; did you mean '{near[0]}'?" if near else "")) from None
    except Exception as error:
        raise CaseError(f"{place}: the reference raised {type(error).__name__}: {error}") from None


def _stored(value: Any) -> memory.Wire:
    array = np.asarray(value)
    with np.errstate(all="ignore"):
        return memory.store(array, {"f": "float64", "c": "complex128"}.get(array.dtype.kind))


def _per_output(result: Any, request: Request) -> list[memory.Wire]:
    results = result if isinstance(result, tuple) else (result,)
    found = [list(np.shape(value)) for value in results]
    if found != request["shapes"]:
        place, shapes = request["place"], request["shapes"]
        raise CaseError(f"{place}: the reference gave the shapes {found}, and the outputs have {shapes}")
    return [_stored(value) for value in results]


def _refuse_nan_from_nothing(result: Any, names: Names, request: Request) -> None:
    """As the mean of no elements is. The library may give anything for such a call."""
    if not request["operands"] or any(names[name].size for name in request["operands"]):
        return
    results = result if isinstance(result, tuple) else (result,)
    if any(np.isnan(value).any() for value in results):
        raise CaseError(f"{request['place']}: the reference has no value for empty operands")


def reference(request: Request) -> dict[str, Any]:
    names = _names(request)
    result = _evaluate(request, names)
    _refuse_nan_from_nothing(result, names, request)
    reply = {"values": _per_output(result, request)}
    if request["sums_products"]:
        reply["magnitudes"] = _per_output(_evaluate(request, names, magnitudes=True), request)
    return reply


def _refuse_near_overflow(right: Any, request: Request) -> None:
    """A correct solution may then be infinite, and no residual can tell it from a wrong one."""
    dtypes = [memory.array(tensor).dtype for tensor in request["operands"].values()]
    limit = min((float(np.finfo(dtype).max) for dtype in dtypes if dtype.kind in "fc"), default=np.inf)
    with np.errstate(over="ignore"):
        if np.any(np.abs(right) > limit / _SOLUTION_GROWTH):
            raise CaseError(
                f"{request['place']}: the right side is too close to overflow to judge a residual"
            )


def _left_out(request: Request) -> list[str]:
    """The outputs that no equation uses."""
    names: list[str] = request["names"]
    used = {match[1] or match[2] for match in _SOLUTION.finditer(request["code"])}
    if len(names) == 1 or None in used:
        return []
    return [name for at, name in enumerate(names) if not used & {name, str(at), str(at - len(names))}]


def residual(request: Request) -> dict[str, Any]:
    """A right side that needs no solution; given one, each equation's sides and magnitudes."""
    names = _names(request)
    equations = _equations(request["code"], request["place"])
    if not request["solution"]:
        rights = [_evaluate(request, names, right) for _, right in equations if not _SOLUTION.search(right)]
        for right in rights:
            _refuse_near_overflow(right, request)
        return {"right": _stored(rights[0] if rights else 0.0), "left_out": _left_out(request)}
    judged = []
    for sides in equations:
        left, right = (np.asarray(_evaluate(request, names, side)) for side in sides)
        dtype = np.result_type(left, right, np.float64)
        magnitudes = sum(_evaluate(request, names, side, magnitudes=True) for side in sides)
        judged.append(
            {
                "left": _stored(left.astype(dtype)),
                "right": _stored(np.broadcast_to(right, left.shape) if right.ndim == 0 else right),
                "magnitudes": _stored(np.asarray(magnitudes, np.float64)),
            }
        )
    return {"equations": judged}
