"""Describes a callable's parameters for src/targets/python/signature.h."""

import ast
import contextlib
import functools
import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from opvet.host import CaseError, values

NO_LITERAL = object()

_ITEM_TYPES = {
    "tensor": "tensor",
    "ndarray": "tensor",
    "scalar": "scalar",
    "number": "scalar",
    "int": "integer",
    "symint": "integer",
    "float": "real",
    "bool": "boolean",
    "str": "text",
    "scalartype": "dtype",
    "dtype": "dtype",
    "generator": "generator",
}
_LIST_TYPES = {"tensor": "tensors", "scalar": "scalars", "integer": "integers", "real": "reals"}
_CONTAINERS = {"list", "tuple", "sequence", "iterable"}
_FILLER = {"optional", "union", "none", "nonetype", "of", "class"}


@dataclass
class Parameter:
    name: str
    type: str = "any"
    required: bool = True
    nullable: bool = False
    positional_only: bool = False
    keyword_only: bool = False
    written: bool = False
    out: bool = False
    default: Any = NO_LITERAL

    def message(self) -> dict[str, Any]:
        entry = dict(vars(self))
        default = entry.pop("default")
        if default is None or isinstance(default, int | float | complex | str | list | tuple):
            entry["default"] = values.encode(default)
        return entry


@dataclass
class Signature:
    parameters: list[Parameter] = field(default_factory=list)
    more_positional: bool = False
    more_keywords: bool = False

    def has(self, name: str) -> bool:
        return any(parameter.name == name for parameter in self.parameters)

    def positional(self) -> list[str]:
        return [parameter.name for parameter in self.parameters if not parameter.keyword_only]

    def accepted(self, keywords: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in keywords.items() if self.more_keywords or self.has(name)}

    def message(self) -> dict[str, Any]:
        names = [
            parameter.name if parameter.required else f"[{parameter.name}]" for parameter in self.parameters
        ]
        return {
            "parameters": [parameter.message() for parameter in self.parameters],
            "more_positional": self.more_positional,
            "more_keywords": self.more_keywords,
            "text": f"({', '.join(names + ['...'] * self.more_positional)})",
        }


def anything() -> Signature:
    """Tensors by position, attributes by keyword."""
    out = Parameter("out", required=False, keyword_only=True, out=True)
    return Signature([out], more_positional=True, more_keywords=True)


def type_from_text(text: str) -> str:
    """Reads a Python annotation or a type of an operator schema."""
    if re.search(r"\[\d+\]", text):
        return "other"  # int[2] takes one number too.
    text = re.sub(r"(?i)ndarray\[.*\]", "ndarray", text)
    words = {word.rpartition(".")[2].lower() for word in re.findall(r"[A-Za-z_][\w.]*", text)} - _FILLER
    kinds = {_ITEM_TYPES.get(word) or _ITEM_TYPES.get(word.removesuffix("s")) for word in words - _CONTAINERS}
    is_list = "[]" in text or bool(words & _CONTAINERS)
    alternatives = re.sub(r"\|\s*None|None\s*\|", "", text).count("|") + text.count("Union")
    if len(kinds) == 1 and None not in kinds and not (is_list and alternatives):
        (kind,) = kinds
        return _LIST_TYPES.get(str(kind), "other") if is_list else str(kind)
    return "any" if "tensor" in kinds or None in kinds or not kinds else "other"


def _split_arguments(text: str) -> list[str]:
    """The comma-separated items up to the parenthesis that closes the list."""
    items, depth = [""], 0
    for token in re.findall(r"\"[^\"]*\"|'[^']*'|.", text, re.DOTALL):
        depth += (token in ("(", "[")) - (token in (")", "]"))
        if depth < 0:
            return [item.strip() for item in items if item.strip()]
        if token == "," and depth == 0:
            items.append("")
        else:
            items[-1] += token
    raise CaseError(f"the schema '({text}' has no closing parenthesis")


def from_schema(schema: str) -> Signature:
    """Reads text such as `scale(Tensor x, float by=1.0, *, Tensor(a!) out) -> Tensor(a!)`."""
    signature = Signature()
    keyword_only = False
    for item in _split_arguments(schema.partition("(")[2]):
        keyword_only |= item == "*"
        signature.more_positional |= item == "..."
        if item in ("*", "..."):
            continue
        declaration, has_default, default = item.partition("=")
        type_text, _, name = declaration.strip().rpartition(" ")
        if not type_text:
            raise CaseError(f"'{item}' in the schema '{schema}' needs a type and a name")
        kind = type_from_text(re.sub(r"\(.*\)|!", "", type_text))
        written = "!" in type_text
        parameter = Parameter(
            name,
            "other" if kind == "any" else kind,
            required=not has_default,
            nullable=type_text.endswith("?"),
            keyword_only=keyword_only,
            written=written,
            out=written and keyword_only,
        )
        with contextlib.suppress(ValueError, SyntaxError):
            parameter.default = ast.literal_eval(default.strip())
        signature.parameters.append(parameter)
    return signature


def from_function(function: Callable[..., Any]) -> Signature | None:
    """None when it does not tell, as with a compiled function or a wrapper of (*args, **kwargs)."""
    signature = _read(function)
    return None if signature.more_positional and not signature.parameters else signature


def _read(function: Callable[..., Any], skip_self: bool = False) -> Signature:
    try:
        entries = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return Signature(more_positional=True)
    signature = Signature()
    for place, entry in enumerate(entries):
        if entry.kind == entry.VAR_POSITIONAL:
            signature.more_positional = True
        elif entry.kind == entry.VAR_KEYWORD:
            signature.more_keywords = True
        elif place or not skip_self:
            signature.parameters.append(_from_python(entry))
    return signature


# Shared, so callers must not change the result.
declared = functools.cache(_read)


def _from_python(entry: inspect.Parameter) -> Parameter:
    required = entry.default is entry.empty
    annotation = "" if entry.annotation is entry.empty else str(entry.annotation)
    kind = type_from_text(annotation)
    if kind == "any" and isinstance(entry.default, int | float | str | tuple):
        kind = "other"
    if entry.name == "dtype" and kind == "integer":
        kind = "dtype"  # As torch.nn.functional spells it for TorchScript.
    return Parameter(
        entry.name,
        kind,
        required=required,
        nullable=entry.default is None or "None" in annotation or "Optional" in annotation,
        positional_only=entry.kind == entry.POSITIONAL_ONLY,
        keyword_only=entry.kind == entry.KEYWORD_ONLY,
        out=entry.name == "out",
        default=NO_LITERAL if required else entry.default,
    )


def from_stub_file(path: str, operator: str) -> list[Signature]:
    """TTK's `--sig`: annotated functions and schema strings in a .py or .pyi file, which is not run."""
    try:
        with open(path, "rb") as file:
            tree = ast.parse(file.read(), path)
    except (OSError, SyntaxError) as error:
        raise CaseError(f"cannot read the signature file {path}: {error}") from error
    schema = re.compile(rf"\s*(\w+::)?{re.escape(operator)}(\.\w+)?\s*\(.*\)\s*->", re.DOTALL)
    found = []
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name == operator:
            found.append(_from_stub(node.args))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and schema.match(node.value):
            found.append(from_schema(node.value))
    return found


def _from_stub(arguments: ast.arguments) -> Signature:
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = (
        [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults + arguments.kw_defaults
    )
    signature = Signature([], arguments.vararg is not None, arguments.kwarg is not None)
    for entry, node in zip(positional + arguments.kwonlyargs, defaults, strict=True):
        default = inspect.Parameter.empty if node is None else NO_LITERAL
        with contextlib.suppress(ValueError):
            default = default if node is None else ast.literal_eval(node)
        kind = (
            inspect.Parameter.POSITIONAL_OR_KEYWORD if entry in positional else inspect.Parameter.KEYWORD_ONLY
        )
        annotation = ast.unparse(entry.annotation) if entry.annotation else ""
        signature.parameters.append(
            _from_python(inspect.Parameter(entry.arg, kind, default=default, annotation=annotation))
        )
    return signature
