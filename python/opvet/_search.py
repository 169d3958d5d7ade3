"""What `check` may vary beyond the example, going by its keywords and the functions' signatures."""

import inspect
import math
from collections.abc import Collection, Sequence
from typing import Any

from opvet import _maker, _signatures


def flags(vary: str | Sequence[str] | None, dtypes: Any) -> list[str]:
    """Each takes one item, text with commas, or a sequence. An empty one leaves nothing to vary."""
    found = []
    if vary is not None:
        found.append(f"--vary={(vary if isinstance(vary, str) else ','.join(vary)) or 'none'}")
    if dtypes is not None:
        listed = dtypes if isinstance(dtypes, list | tuple | set) else [dtypes]
        names = ",".join(sorted(map(_maker.dtype_name, listed)))
        found.append(f"--dtypes={names}" if names else "--vary=-dtypes")
    return found


def narrowings(inputs: object, vary: str | Sequence[str] | None) -> list[str]:
    """What these keywords keep from being tried."""
    found = [] if inputs is None else ["harsher values than inputs= makes"]
    return found if vary is None else [*found, f"what vary={vary!r} leaves out"]


def _defaults(function: Any) -> dict[str, Any]:
    parameters = _signatures.parameters_of(function) or ()
    return {one.name: one.default for one in parameters if one.default is not one.empty}


def _keyword_defaults(function: Any) -> dict[str, Any]:
    # An autograd function's `apply` takes no keywords.
    if inspect.isclass(getattr(function, "__self__", None)):
        return {}
    by_place = [
        one.name for one in _signatures.parameters_of(function) or () if one.kind == one.POSITIONAL_ONLY
    ]
    return {name: value for name, value in _defaults(function).items() if name not in by_place}


def shared_defaults(fn: Any, reference: Any, given: Collection[str], positional: int) -> dict[str, Any]:
    """The numbers and flags that the example leaves out, and that both functions default alike."""
    ours, theirs = (
        _keyword_defaults(one) or _signatures.schema_defaults(one, given, positional)
        for one in (fn, reference)
    )
    filled = [one.name for one in (_signatures.parameters_of(reference) or [])[:positional]]
    return {
        name: value
        for name, value in ours.items()
        if type(value) in (bool, int, float) and math.isfinite(value) and not name.startswith("_")
        if name not in (*given, *filled) and _is_alike(value, theirs.get(name))
    }


def _is_alike(ours: float, theirs: object) -> bool:
    """A schema writes a factor of 1.0 as 1."""
    return type(theirs) in (type(ours), int if type(ours) is float else None) and theirs == ours


def left_at_default(fn: Any, given: Collection[str]) -> list[str]:
    return [name for name in _defaults(fn) if name not in given]


def optional_names(fn: Any) -> set[str]:
    """The parameters that say that they take None."""
    parameters = _signatures.parameters_of(fn) or ()
    says = ("None", "Optional")
    return {
        one.name for one in parameters if one.default is None or any(s in str(one.annotation) for s in says)
    }
