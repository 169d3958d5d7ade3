"""Runs a Python file with other values for the whole numbers that it assigns at module level."""

import ast
import functools
import importlib.util
import os
import sys
from collections.abc import Iterator, Mapping
from types import CodeType, ModuleType

from opvet.host import CaseError, names
from opvet.host.failures import blamed_on

_SIZES = "__opvet_sizes__"
_ARITHMETIC = (ast.BinOp, ast.Constant, ast.operator)


def _whole_number(node: ast.expr) -> int | None:
    """The value of `4096` or `2048 * 2`."""
    if not all(isinstance(part, _ARITHMETIC) for part in ast.walk(node)):
        return None
    value = eval(compile(ast.Expression(node), "<size>", "eval"))
    return value if type(value) is int else None


def _numbers(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr, int]]:
    """Each whole number of an assignment with its name, such as `width` or `input_shape[0]`."""
    items = value.elts if isinstance(value, ast.Tuple | ast.List) else []
    if isinstance(target, ast.Tuple | ast.List):
        for part, item in zip(target.elts, items, strict=False):
            yield from _numbers(part, item)
    elif isinstance(target, ast.Name):
        named = [(f"{target.id}[{index}]", item) for index, item in enumerate(items)] or [(target.id, value)]
        yield from (
            (name, node, number) for name, node in named if (number := _whole_number(node)) is not None
        )


def _names_in(node: ast.AST, use: type[ast.expr_context]) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, use)}


class _LookUpSizes(ast.NodeTransformer):
    def __init__(self, name_of: Mapping[ast.AST, str]) -> None:
        self.name_of = name_of

    def visit(self, node: ast.AST) -> ast.AST:
        if node not in self.name_of:
            return self.generic_visit(node)
        look_up = ast.Subscript(ast.Name(_SIZES, ast.Load()), ast.Constant(self.name_of[node]), ast.Load())
        return ast.copy_location(look_up, node)


class SizedFile:
    """The file runs once. For other sizes, only the assignments that follow from them run again."""

    def __init__(self, path: str) -> None:
        self.path = os.path.abspath(path)
        with blamed_on(f"reading {path}"), open(path, "rb") as file:
            try:
                tree = ast.parse(file.read(), self.path)
            except SyntaxError as error:
                raise CaseError(f"{path}:{error.lineno}: {error.msg}") from error
            found = [
                number
                for statement in tree.body
                if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value
                for number in _numbers(
                    statement.targets[0] if isinstance(statement, ast.Assign) else statement.target,
                    statement.value,
                )
            ]
        self.stated = {name: number for name, _, number in found}
        # A name may be assigned twice, and then its last value is the size.
        _LookUpSizes({node: name for name, node, number in found if number == self.stated[name]}).visit(tree)
        self._whole = compile(ast.fix_missing_locations(tree), self.path, "exec", dont_inherit=True)
        self._assignments = self._dependent_assignments(tree)
        self._module: ModuleType | None = None

    def _dependent_assignments(self, tree: ast.Module) -> CodeType:
        sized, kept = {_SIZES}, list[ast.stmt]()
        for statement in tree.body:
            is_assignment = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
            if is_assignment and sized & (_names_in(statement, ast.Load) | _names_in(statement, ast.Store)):
                sized |= _names_in(statement, ast.Store)
                kept.append(statement)
        return compile(ast.Module(kept, []), self.path, "exec", dont_inherit=True)

    def module(self, sizes: Mapping[str, int]) -> ModuleType:
        wanted = self.stated | {name: size for name, size in sizes.items() if name in self.stated}
        with blamed_on(f"loading {self.path}"):
            if self._module is None:
                self._module = self._run(wanted)
            elif vars(self._module)[_SIZES] != wanted:
                known = vars(self._module)
                known[_SIZES] = wanted
                try:
                    exec(self._assignments, known)
                except Exception:
                    known[_SIZES] = None
                    raise
        return self._module

    def _run(self, sizes: dict[str, int]) -> ModuleType:
        names.add_search_folder(os.path.dirname(self.path))
        spec = importlib.util.spec_from_file_location(f"opvet_task_{len(sys.modules)}", self.path)
        if spec is None:
            raise CaseError(f"{self.path} is not a Python file")
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        vars(module)[_SIZES] = sizes
        exec(self._whole, vars(module))
        return module


@functools.cache
def sized_file(path: str) -> SizedFile:
    return SizedFile(path)
