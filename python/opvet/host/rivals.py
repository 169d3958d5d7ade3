"""Runs a plugin's `third_party`: another implementation, in the declared dtypes, on a device of its own."""

import functools
from typing import Any

from opvet.host import CaseError, calls, failures, frameworks, hooks, names, references
from opvet.host.channel import Message
from opvet.host.subjects import Callee, Subject, library_callee, subject


def _choice(found: Subject) -> tuple[str, Any]:
    """The framework, and its implementation."""
    declared = found.hooks.get("third_party", found.spec["target"])
    if not isinstance(declared, dict):
        known = (
            names.library_framework(declared) if isinstance(declared, str) else names.framework_of(declared)
        )
        return known or (found.target.framework.name if found.target else "torch"), declared
    wanted = [names.root_of(provider) for provider in found.spec["providers"]]
    for provider, implementation in declared.items():
        package = names.root_of(provider)
        if (
            (package in wanted or not wanted)
            and names.library_framework(package)
            and names.is_installed(package)
        ):
            return package, implementation
    raise CaseError(
        f"the plugin's third_party needs one of {', '.join(declared)}, installed and allowed by --provider"
    )


def locate(request: Message) -> Message:
    return {"host": _choice(subject(request["subject"]))[0]}


def describe(request: Message) -> Message:
    framework, implementation = _choice(subject(request["subject"]))
    callee = library_callee(implementation, framework)
    return {
        "function": callee and callee.message(),
        "hook": None if callee else hooks.describe(implementation),
    }


def run(request: Message) -> Message:
    found = subject(request["subject"])
    framework, implementation = _choice(found)
    callee = library_callee(implementation, framework) or Callee(
        "", implementation, frameworks.framework(framework)
    )
    owner, device = callee.framework, request["device"]
    try:
        with (
            failures.blamed_on("the plugin's third_party"),
            owner.placed(request["tensors"], device) as tensors,
        ):
            if callee.name:
                call = calls.bound_call(callee, callee.function, request, tensors)
            else:
                arguments, extras = references.hook_arguments(found, request, owner, tensors)
                args, kwargs = hooks.placed(request["places"]["third_party"], arguments, extras)
                call = functools.partial(hooks.call, implementation, args, kwargs)
            if request["repeats"]:
                return {"microseconds": calls.timings(owner, call, request)}
            return {"results": frameworks.export_results(call(), owner, request, tensors)}
    except failures.DeviceUnavailable as error:
        raise CaseError(f"the third party cannot run: {error}") from error
