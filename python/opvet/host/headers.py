"""What libclang finds in a C header: functions, enums, and macros that are integers or rename functions."""

import os
import re
from collections.abc import Iterator
from typing import Any

from opvet.host import CaseError

try:
    from clang import cindex
except ModuleNotFoundError:
    raise CaseError("`opvet describe` needs libclang: pip install libclang") from None

Facts = dict[str, Any]
_Cursor = cindex.CursorKind
_Type = cindex.TypeKind

_POINTERS = (_Type.POINTER, _Type.LVALUEREFERENCE, _Type.INCOMPLETEARRAY, _Type.CONSTANTARRAY)
_SIXTEEN_BITS = {
    "__half": "float16",
    "_Float16": "float16",
    "__nv_bfloat16": "bfloat16",
    "__bf16": "bfloat16",
}
_NUMERIC = re.compile(r"\d\w*|'.'|<<|>>|[-+*/|&~()]")
_NOT_NUMBERS = (_Type.RECORD, _Type.FUNCTIONPROTO, _Type.FUNCTIONNOPROTO, _Type.VECTOR, _Type.LONGDOUBLE)


def _bare_name(type_: Any) -> str:
    return " ".join(word for word in type_.spelling.split() if word not in ("const", "volatile", "struct"))


def _is_complex(type_: Any) -> bool:
    if type_.kind != _Type.RECORD:
        return type_.kind == _Type.COMPLEX
    parts = [field.type.get_canonical().kind for field in type_.get_fields()]
    return parts in ([_Type.FLOAT] * 2, [_Type.DOUBLE] * 2)


def _type_facts(written: Any, enums: Facts) -> Facts:
    """`name` is what a description calls the innermost type; `opaque` names one that it cannot express."""
    type_, pointers = written.get_canonical(), 0
    constant = pair = False
    while type_.kind in _POINTERS:
        constant = constant or (type_.is_const_qualified() and type_.kind != _Type.POINTER)
        # Only a parameter's outermost array becomes a pointer. Any other lies in place.
        in_place = pointers > 0 and type_.kind not in _POINTERS[:2]
        pair = in_place and type_.get_array_size() == 2
        type_ = type_.get_pointee() if type_.kind in _POINTERS[:2] else type_.element_type
        pointers += not in_place
    facts = {"name": _bare_name(type_), "pointers": pointers, "opaque": ""}
    facts["constant"] = pointers > 0 and (constant or type_.is_const_qualified())
    if type_.kind == _Type.ENUM:
        declaration = type_.get_declaration()
        members = [child for child in declaration.get_children() if child.kind == _Cursor.ENUM_CONSTANT_DECL]
        if members and type_.get_size() == 4 and declaration.spelling.isidentifier():
            facts["name"] = declaration.spelling
            enums[declaration.spelling] = [[member.spelling, member.enum_value] for member in members]
        else:
            facts["name"] = _bare_name(declaration.enum_type.get_canonical())
    elif facts["name"] in _SIXTEEN_BITS:
        facts["name"] = _SIXTEEN_BITS[facts["name"]]
    elif pair and type_.kind in (_Type.FLOAT, _Type.DOUBLE):
        facts["name"] = f"complex{16 * type_.get_size()}"
    elif _is_complex(type_):
        facts["name"] = f"complex{8 * type_.get_size()}"
    elif type_.kind in _NOT_NUMBERS:
        facts.update(name="void", opaque=facts["name"])
    elif type_.kind == _Type.BOOL:
        facts["name"] = "bool"
    return facts


def _declarations(parent: Any) -> Iterator[Any]:
    for cursor in parent.get_children():
        if cursor.kind in (_Cursor.LINKAGE_SPEC, _Cursor.UNEXPOSED_DECL):
            yield from _declarations(cursor)
        elif cursor.location.file is not None:
            yield cursor


def _parse(header: str, flags: list[str]) -> Any:
    """As C, or else as C++."""
    mistakes = []
    for language in ("c", "c++"):
        unit = cindex.Index.create().parse(
            header, ["-x", language, *flags], options=cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
        )
        mistakes = [note for note in unit.diagnostics if note.severity >= cindex.Diagnostic.Error]
        if not mistakes:
            return unit
    first = mistakes[0]
    advice = "; name its folder with --include" if "file not found" in first.spelling else ""
    raise CaseError(f"{first.location.file}:{first.location.line}: {first.spelling}{advice}")


def _constants(header: str, flags: list[str], macros: list[str]) -> list[tuple[str, int]]:
    """The macros that are integers, by the compiler's own arithmetic."""
    probes = "".join(f"enum {{ opvet_{name} = ({name}) + 0LL }};\n" for name in macros)
    unit = cindex.Index.create().parse(
        "constants.cpp",
        ["-include", header, "-ferror-limit=0", *flags],
        unsaved_files=[("constants.cpp", probes)],
    )
    mistakes = [note.location for note in unit.diagnostics if note.severity >= cindex.Diagnostic.Error]
    bad_lines = {place.line for place in mistakes if place.file and place.file.name == "constants.cpp"}
    return [
        (member.spelling.removeprefix("opvet_"), member.enum_value)
        for cursor in _declarations(unit.cursor)
        if cursor.location.file.name == "constants.cpp" and cursor.location.line not in bad_lines
        for member in cursor.get_children()
        if member.kind == _Cursor.ENUM_CONSTANT_DECL and -(1 << 63) <= member.enum_value < 1 << 63
    ]


def read(request: Facts) -> Facts:
    """The header's functions; for one that only includes others, those of the headers beside it."""
    header = request["header"]
    cursors = list(_declarations(_parse(header, request["flags"]).cursor))
    renames: dict[str, str] = {}
    numeric: list[str] = []
    for cursor in cursors:
        if cursor.kind == _Cursor.MACRO_DEFINITION and cursor.location.file.name == header:
            tokens = [token.spelling for token in cursor.get_tokens()]
            if len(tokens) == 2:
                renames.setdefault(tokens[1], tokens[0])
            if len(tokens) > 1 and all(_NUMERIC.fullmatch(token) or token in numeric for token in tokens[1:]):
                numeric.append(tokens[0])
    exported = [
        cursor
        for cursor in cursors
        if cursor.kind == _Cursor.FUNCTION_DECL
        and not cursor.is_definition()
        and cursor.linkage == cindex.LinkageKind.EXTERNAL
    ]
    chosen = [cursor for cursor in exported if cursor.location.file.name == header] or [
        cursor for cursor in exported if os.path.dirname(cursor.location.file.name) == os.path.dirname(header)
    ]
    enums: Facts = {}
    functions = {
        cursor.mangled_name: {
            "name": renames.get(cursor.spelling, cursor.spelling),
            "symbol": cursor.mangled_name,
            "variadic": cursor.type.kind == _Type.FUNCTIONPROTO and cursor.type.is_function_variadic(),
            "returns": _type_facts(cursor.result_type, enums),
            "parameters": [
                {"name": argument.spelling, "type": _type_facts(argument.type, enums)}
                for argument in cursor.get_arguments()
            ],
        }
        for cursor in chosen
    }
    return {
        "functions": list(functions.values()),
        "enums": enums,
        "constants": _constants(header, request["flags"], list(dict.fromkeys(numeric))),
    }
