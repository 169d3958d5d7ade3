"""Finds the solution of a task."""

import contextlib
import glob
import importlib
import os
import re
import sys
from pathlib import Path
from typing import Any

import torch

from opvet.host import CaseError, names
from opvet.host.channel import Message
from opvet.host.failures import blamed_on
from opvet.host.tasks.sized_files import sized_file

# Both the package and the namespace of operators in which cann-bench looks.
_PACKAGE = "cann_bench"


def _in_folder(folder: Path, request: Message) -> Path:
    if request["format"] == "goldens":
        own_file = folder / f"{request['function']}.py"
        if (folder / "__init__.py").is_file():
            return folder
        return own_file if own_file.is_file() or not (folder / _PACKAGE).is_dir() else folder / _PACKAGE
    task = Path(request["task"]).resolve()
    level, number = re.fullmatch(r"level_?(\d+)", task.parent.name), re.match(r"\d+", task.name)
    if (folder / task.name).is_file() or not (level and number):
        return folder / task.name
    # As KernelBench's own scripts name what they generate.
    samples = sorted(folder.glob(f"level_{level[1]}_problem_{glob.escape(number[0])}_sample_*_kernel.py"))
    if len(samples) > 1:
        raise CaseError(f"{folder} has {len(samples)} solutions of this task; name one, such as {samples[0]}")
    return samples[0] if samples else folder / task.name


def place_of(request: Message) -> Path | str:
    """A file, a package's folder, or a dotted name."""
    target = request["target"]
    if not target:
        return Path(request["task"]) if request["format"] == "models" else _PACKAGE
    if not (os.path.exists(target) or target.endswith(".py") or os.sep in target):
        return target
    place = _in_folder(Path(target), request) if os.path.isdir(target) else Path(target)
    if not place.exists():
        raise CaseError(f"there is no solution {place}")
    return place


def _module_at(place: Path | str, request: Message) -> Any:
    if isinstance(place, Path) and place.is_file():
        file = sized_file(str(place))
        if request["format"] == "goldens":
            return file.module({})
        # Solutions copy the task's sizes. A number of the same name and another value is their own.
        stated = sized_file(request["task"]).stated
        return file.module(
            {name: size for name, size in request["sizes"].items() if file.stated.get(name) == stated[name]}
        )
    if isinstance(place, Path):
        if (parent := str(place.resolve().parent)) not in sys.path:
            sys.path.insert(0, parent)
        place = place.resolve().name
    if "." in place or ":" in place:
        return names.resolve(place)
    if not names.is_installed(place):
        raise CaseError(
            f"there is no package {place}; name the solution with --target, or its source with --op"
        )
    with blamed_on(f"importing {place}"):
        return importlib.import_module(place)


def solution(request: Message) -> Any:
    """The class of a KernelBench solution, or the function of a cann-bench one."""
    place = place_of(request)
    found = _module_at(place, request)
    if callable(found):
        return found
    name = "ModelNew" if request["format"] == "models" else request["function"]
    for owner in (found, getattr(torch.ops, _PACKAGE)):
        with contextlib.suppress(AttributeError):
            return getattr(owner, name)
    raise CaseError(
        f"{place} defines no {name}" + ("" if request["target"] else "; name the solution with --target")
    )
