"""What libclang finds in a C header: functions, enums, and macros that are integers or rename functions.

`opvet describe` runs this file with the header, the patterns of -k and the compiler's flags, and reads JSON
from its last line. It is no host, since starting one takes longer than the whole job.
"""

import fnmatch
import gc
import json
import os
import re
import sys
from collections.abc import Iterator
from typing import Any

try:
    from clang import cindex
except ModuleNotFoundError:
    sys.exit("`opvet describe` needs libclang: pip install libclang")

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
_REAL_PARTS = re.compile(r"_*(x|r|re|real)_*", re.IGNORECASE)
_NOT_NUMBERS = (_Type.RECORD, _Type.FUNCTIONPROTO, _Type.FUNCTIONNOPROTO, _Type.VECTOR, _Type.LONGDOUBLE)


def _bare_name(type_: Any) -> str:
    return " ".join(word for word in type_.spelling.split() if word not in ("const", "volatile", "struct"))


def _is_complex(type_: Any) -> bool:
    if type_.kind != _Type.RECORD:
        return type_.kind == _Type.COMPLEX
    fields = list(type_.get_fields())
    parts = [field.type.get_canonical().kind for field in fields]
    is_pair = parts in ([_Type.FLOAT] * 2, [_Type.DOUBLE] * 2)
    return is_pair and (
        "complex" in type_.spelling.lower() or bool(_REAL_PARTS.fullmatch(fields[0].spelling))
    )


def _fields(record: Any, enums: Facts) -> list[Facts]:
    """Empty for a struct that a description cannot lay out."""
    if record.kind != _Type.RECORD or record.get_declaration().kind == _Cursor.UNION_DECL:
        return []
    fields, end = [], 0
    for field in record.get_fields():
        type_, length = field.type.get_canonical(), 0
        # Packed and over-aligned structs place their fields elsewhere.
        start = -(-end // type_.get_align()) * type_.get_align()
        end = start + type_.get_size()
        if type_.kind == _Type.CONSTANTARRAY:
            type_, length = type_.element_type, type_.get_array_size()
        facts = _type_facts(type_, enums)
        is_plain = type_.kind == _Type.POINTER or not (facts["opaque"] or facts["pointers"])
        if not is_plain or field.is_bitfield() or field.get_field_offsetof() != 8 * start:
            return []
        fields.append({**facts, "field": field.spelling, "length": length})
    return fields


def _type_facts(written: Any, enums: Facts, structs: Facts | None = None) -> Facts:
    """`name` is what a description calls the innermost type; `opaque` names one that is no number."""
    type_, pointers = written.get_canonical(), 0
    constant = pair = False
    while type_.kind in _POINTERS:
        constant = constant or (type_.is_const_qualified() and type_.kind != _Type.POINTER)
        # Only a parameter's outermost array becomes a pointer. Any other lies in place.
        in_place = pointers > 0 and type_.kind not in _POINTERS[:2]
        pair = in_place and type_.get_array_size() == 2
        type_ = type_.get_pointee() if type_.kind in _POINTERS[:2] else type_.element_type
        pointers += not in_place
    facts: Facts = {"name": _bare_name(type_), "pointers": pointers, "opaque": ""}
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
        if structs is not None and facts["name"].isidentifier() and (fields := _fields(type_, enums)):
            structs[facts["name"]] = fields
        facts.update(name="void", opaque=facts["name"])
    elif type_.kind == _Type.BOOL:
        facts["name"] = "bool"
    return facts


def _declarations(parent: Any, kinds: tuple[Any, ...]) -> Iterator[tuple[Any, str]]:
    """Each with the name of its file."""
    for cursor in parent.get_children():
        kind = cursor.kind
        if kind in (_Cursor.LINKAGE_SPEC, _Cursor.UNEXPOSED_DECL):
            yield from _declarations(cursor, kinds)
        elif kind in kinds and (file := cursor.location.file):
            yield cursor, file.name


def _locate(header: str, flags: list[str]) -> str:
    """A file, or a name as `#include` takes it."""
    if os.path.isfile(header):
        return os.path.abspath(header)
    unit = cindex.Index.create().parse("name.c", flags, unsaved_files=[("name.c", f"#include <{header}>")])
    for included in unit.get_includes():
        return os.path.abspath(included.include.name)
    sys.exit("there is no such file, here or where the compiler looks for headers")


def _is_mistake(note: Any) -> bool:
    """Another compiler's intrinsics use built-in functions that libclang does not have."""
    file = note.location.file
    return note.severity >= cindex.Diagnostic.Error and not (file and file.name.endswith("intrin.h"))


def _parse(header: str, flags: list[str]) -> Any:
    """As C, or else as C++."""
    mistakes = []
    for language in ("c", "c++"):
        unit = cindex.Index.create().parse(
            header,
            ["-x", language, "-ferror-limit=0", *flags],
            options=cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD,
        )
        mistakes = list(filter(_is_mistake, unit.diagnostics))
        if not mistakes:
            return unit
    first = mistakes[0]
    advice = "; name its folder with --include" if "file not found" in first.spelling else ""
    sys.exit(f"{first.location.file}:{first.location.line}: {first.spelling}{advice}")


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
        for cursor, file in _declarations(unit.cursor, (_Cursor.ENUM_DECL,))
        if file == "constants.cpp" and cursor.location.line not in bad_lines
        for member in cursor.get_children()
        if member.kind == _Cursor.ENUM_CONSTANT_DECL and -(1 << 63) <= member.enum_value < 1 << 63
    ]


def _read(header: str, patterns: list[str], flags: list[str]) -> Facts:
    """The header's functions; for one that only includes others, those of the headers beside it."""
    unit = _parse(header, flags)
    cursors = list(_declarations(unit.cursor, (_Cursor.MACRO_DEFINITION, _Cursor.FUNCTION_DECL)))
    renames: dict[str, str] = {}
    numeric: list[str] = []
    for cursor, file in cursors:
        if cursor.kind == _Cursor.MACRO_DEFINITION and file == header:
            tokens = [token.spelling for token in cursor.get_tokens()]
            if len(tokens) == 2:
                renames.setdefault(tokens[1], tokens[0])
            if len(tokens) > 1 and all(_NUMERIC.fullmatch(token) or token in numeric for token in tokens[1:]):
                numeric.append(tokens[0])
    exported = [
        (cursor, file)
        for cursor, file in cursors
        if cursor.kind == _Cursor.FUNCTION_DECL
        and not cursor.is_definition()
        and cursor.linkage == cindex.LinkageKind.EXTERNAL
    ]
    chosen = [cursor for cursor, file in exported if file == header] or [
        cursor for cursor, file in exported if os.path.dirname(file) == os.path.dirname(header)
    ]

    def is_asked_for(cursor: Any) -> bool:
        name = renames.get(cursor.spelling, cursor.spelling)
        return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)

    if patterns and not any(map(is_asked_for, chosen)):
        chosen += [cursor for cursor, _ in exported if is_asked_for(cursor)]
    enums: Facts = {}
    structs: Facts = {}
    types: list[Facts] = []
    numbers: dict[int, int] = {}

    def number_of(type_: Any) -> int:
        address = type_.data[0]  # Clang keeps each type once.
        if address not in numbers:
            numbers[address] = len(types)
            types.append(_type_facts(type_, enums, structs))
        return numbers[address]

    functions = {
        cursor.mangled_name: {
            "name": renames.get(cursor.spelling, cursor.spelling),
            "symbol": cursor.mangled_name,
            "variadic": cursor.type.kind == _Type.FUNCTIONPROTO and cursor.type.is_function_variadic(),
            "returns": number_of(cursor.result_type),
            "parameters": [
                (argument.spelling, number_of(argument.type)) for argument in cursor.get_arguments()
            ],
        }
        for cursor in chosen
    }
    return {
        "functions": list(functions.values()),
        "types": types,
        "enums": enums,
        "structs": structs,
        "constants": _constants(header, flags, list(dict.fromkeys(numeric))) if numeric else [],
    }


if __name__ == "__main__":
    gc.disable()
    found = _read(_locate(sys.argv[1], sys.argv[3:]), json.loads(sys.argv[2]), sys.argv[3:])
    print(f"\n{json.dumps(found)}", end="", flush=True)
    os._exit(0)  # Taking everything apart would only cost time.
