"""Mechanical mutants of a Python file with Triton kernels. Each differs from it in one place."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass

_SWAPPED: dict[type[ast.AST], type[ast.operator]] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mod,
    ast.Mod: ast.FloorDiv,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
}
_OFF_BY_ONE: dict[type[ast.AST], type[ast.cmpop]] = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
}
_NEGATED: dict[type[ast.AST], type[ast.cmpop]] = {ast.Eq: ast.NotEq, ast.NotEq: ast.Eq}
_OPPOSITES = {"max": "min", "min": "max", "maximum": "minimum", "minimum": "maximum"}

Change = tuple[str, ast.AST]


@dataclass(frozen=True)
class Mutant:
    kind: str
    line: int
    change: str
    source: str


def _changed(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _plus(node: ast.expr, step: int) -> ast.expr:
    return ast.BinOp(node, ast.Add() if step > 0 else ast.Sub(), ast.Constant(1))


def _called_name(call: ast.Call) -> str:
    return getattr(call.func, "attr", getattr(call.func, "id", ""))


def _changes_anywhere(node: ast.AST) -> Iterator[Change]:
    if not isinstance(node, ast.Call):
        return
    if _called_name(node) == "contiguous" and isinstance(node.func, ast.Attribute):
        yield "dropped contiguous", node.func.value
    if _called_name(node) == "cdiv":
        yield "off by one", ast.BinOp(node.args[0], ast.FloorDiv(), node.args[1])


def _changes_of_call(call: ast.Call) -> Iterator[Change]:
    name = _called_name(call)
    if name in ("load", "store") and any(word.arg in ("mask", "boundary_check") for word in call.keywords):
        kept = [word for word in call.keywords if word.arg not in ("mask", "other", "boundary_check")]
        yield "dropped mask", _changed(call, keywords=kept)
    if name == "where":
        yield "dropped mask", call.args[1]
    if name == "range":
        stop = min(1, len(call.args) - 1)
        arguments = [_plus(one, -1) if at == stop else one for at, one in enumerate(call.args)]
        yield "off by one", _changed(call, args=arguments)
    if isinstance(call.func, ast.Attribute) and name == "to":
        yield "dropped cast", call.func.value
    if isinstance(call.func, ast.Attribute) and name in _OPPOSITES:
        yield "swapped operator", _changed(call, func=_changed(call.func, attr=_OPPOSITES[name]))


def _changes_in_kernel(node: ast.AST) -> Iterator[Change]:
    if isinstance(node, ast.BinOp | ast.AugAssign) and type(node.op) in _SWAPPED:
        yield "swapped operator", _changed(node, op=_SWAPPED[type(node.op)]())
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        comparison = type(node.ops[0])
        if comparison in _OFF_BY_ONE:
            yield "off by one", _changed(node, ops=[_OFF_BY_ONE[comparison]()])
        if comparison is ast.Lt:
            yield "off by one", _changed(node, comparators=[_plus(node.comparators[0], -1)])
        if comparison in _NEGATED:
            yield "swapped operator", _changed(node, ops=[_NEGATED[comparison]()])
    if isinstance(node, ast.Call):
        yield from _changes_of_call(node)


def _with_replaced(source: str, node: ast.expr | ast.stmt, text: str) -> str:
    """The other lines keep their numbers."""
    lines = source.encode().split(b"\n")
    first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
    joined = lines[first][: node.col_offset] + text.encode() + lines[last][node.end_col_offset :]
    lines[first : last + 1] = [joined, *[b""] * (last - first)]
    return b"\n".join(lines).decode()


def mutants_of(source: str) -> Iterator[Mutant]:
    for function in ast.walk(ast.parse(source)):
        if not isinstance(function, ast.FunctionDef):
            continue
        is_kernel = any("triton.jit" in ast.unparse(decorator) for decorator in function.decorator_list)
        for node in (node for statement in function.body for node in ast.walk(statement)):
            if not isinstance(node, ast.expr | ast.stmt):
                continue
            for kind, new in (*_changes_anywhere(node), *(_changes_in_kernel(node) if is_kernel else ())):
                text = ast.unparse(new)
                mutated = _with_replaced(source, node, f"({text})" if isinstance(new, ast.expr) else text)
                yield Mutant(kind, node.lineno, f"{ast.unparse(node)} -> {text}", mutated)
