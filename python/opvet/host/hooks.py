"""Fits a call's arguments to whatever parameters a plugin's hook declares."""

import functools
import inspect
import random
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from opvet.host import CaseError
from opvet.host.channel import Message


class Argument(NamedTuple):
    name: str
    value: Any
    needed: bool  # A hook that does not take it answers another question.
    keyword_only: bool
    is_tensor: bool
    is_out: bool


class Declared(NamedTuple):
    positional: list[str]
    required: list[str]
    names: frozenset[str]
    more_positional: bool
    more_keywords: bool

    def accepted(self, keywords: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in keywords.items() if self.more_keywords or name in self.names}


@functools.cache
def declared(function: Callable[..., Any], skip_self: bool = False) -> Declared:
    try:
        entries = list(inspect.signature(function).parameters.values())[skip_self:]
    except (TypeError, ValueError):
        return Declared([], [], frozenset(), True, False)
    named = [entry for entry in entries if entry.kind not in (entry.VAR_POSITIONAL, entry.VAR_KEYWORD)]
    return Declared(
        [entry.name for entry in named if entry.kind != entry.KEYWORD_ONLY],
        [entry.name for entry in named if entry.default is entry.empty],
        frozenset(entry.name for entry in named),
        any(entry.kind == entry.VAR_POSITIONAL for entry in entries),
        any(entry.kind == entry.VAR_KEYWORD for entry in entries),
    )


def input_names(hook: Any) -> list[str]:
    return declared(hook.__call__, True).positional if inspect.isclass(hook) else declared(hook).positional


def takes_keyword(hook: Any, name: str) -> bool:
    if not inspect.isclass(hook):
        return bool(declared(hook).accepted({name: None}))
    methods = [hook.__call__] if hook.__init__ is object.__init__ else [hook.__init__, hook.__call__]
    return any(declared(method, True).accepted({name: None}) for method in methods)


def read_arguments(request: Message, decode: Callable[[Any], Any]) -> tuple[list[Argument], dict[str, Any]]:
    arguments = [Argument(name, decode(value), *flags) for name, value, *flags in request["arguments"]]
    return arguments, {name: decode(value) for name, value in request["extras"].items()}


def seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


def call(hook: Any, arguments: Sequence[Argument], extras: Mapping[str, Any], by_name: bool = False) -> Any:
    """By position as far as the hook has room, and by name from there. Classes go by name alone."""
    if inspect.isclass(hook):
        return _call_class(hook, arguments, extras)
    wanted = declared(hook)
    if by_name:
        return _call_by_name(hook, wanted, arguments, extras)
    argument_names = {argument.name for argument in arguments}
    positional = [argument for argument in arguments if not argument.keyword_only]
    # A reference need not have a place for the output.
    if not wanted.more_positional and len([name for name in wanted.positional if name not in extras]) < len(
        positional
    ):
        positional = [
            argument for argument in positional if not argument.is_out or argument.name in wanted.names
        ]

    args: list[Any] = []
    for argument in positional:
        place = wanted.positional[len(args)] if len(args) < len(wanted.positional) else None
        meant_for_another = place != argument.name and (
            place in argument_names or place in extras or argument.name in wanted.names
        )
        if (place is None and not wanted.more_positional) or (meant_for_another and not argument.is_tensor):
            break
        args.append(argument.value)

    placed = {id(argument) for argument in positional[: len(args)]}
    keywords = dict(extras)
    for argument in arguments:
        if id(argument) in placed:
            continue
        if argument.name in wanted.names or (argument.name and wanted.more_keywords):
            keywords[argument.name] = argument.value
        elif argument.needed:
            raise CaseError(
                f"the plugin's {hook.__name__} has no parameter for '{argument.name or 'an input'}'"
            )
    for name in wanted.positional[: len(args)]:
        keywords.pop(name, None)
    return hook(*args, **wanted.accepted(keywords))


def _call_by_name(
    function: Any,
    wanted: Declared,
    arguments: Sequence[Argument],
    extras: Mapping[str, Any],
    taken: frozenset[str] = frozenset(),
) -> Any:
    """A parameter that no argument is named after takes the next unclaimed one."""
    inputs = [argument for argument in arguments if not argument.is_out]
    pool = {argument.name: argument.value for argument in inputs if argument.name} | dict(extras)
    keywords = {name: pool[name] for name in wanted.names if name in pool}
    unclaimed = [argument for argument in inputs if argument.name not in wanted.names | taken]
    for name in wanted.positional:
        if name not in keywords and unclaimed and (name in wanted.required or unclaimed[0].is_tensor):
            keywords[name] = unclaimed.pop(0).value
    if wanted.more_positional:
        leading = [keywords.pop(name) for name in wanted.positional if name in keywords]
        return function(
            *leading, *(argument.value for argument in unclaimed if argument.is_tensor), **keywords
        )
    if wanted.more_keywords:
        refused = ("",) if _takes_self(function) else ("", "self")
        spare = {argument.name: argument.value for argument in unclaimed if argument.name not in refused}
        keywords = spare | dict(extras) | keywords
    return function(**keywords)


def _takes_self(function: Any) -> bool:
    """Whether an input may be passed as `self=`: `def __call__(self, /, **kwargs)` makes room for it."""
    own = getattr(function, "__func__", None) or type(function).__call__
    first = next(iter(inspect.signature(own).parameters.values()), None)
    return not inspect.isfunction(function) and first is not None and first.kind == first.POSITIONAL_ONLY


def _call_class(hook: Any, arguments: Sequence[Argument], extras: Mapping[str, Any]) -> Any:
    pool = {argument.name: argument.value for argument in arguments if not argument.is_out} | dict(extras)
    making = declared(hook.__init__, True)
    settings = {name: value for name, value in pool.items() if name in making.names}
    if making.more_keywords and hook.__init__ is not object.__init__ and "__init__" in vars(hook):
        settings = dict(extras) | settings
    return _call_by_name(hook(**settings), declared(hook.__call__, True), arguments, extras, making.names)
