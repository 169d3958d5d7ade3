"""Writes one process's step of a model dump, in msprobe's format."""

import contextlib
import json
import linecache
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import numpy as np
import torch
from torch._subclasses.fake_tensor import is_fake
from torch.utils._python_dispatch import _disable_current_modes

from opvet import _native
from opvet._arrays import View, view_of

_FORMAT = 2  # Of what opvet adds to msprobe's. Dumps without the member are format 1.
_DEEPEST_NESTING = 8
_DEEPEST_STACK = 24

Stack = tuple[tuple[CodeType, int], ...]


def current_stack() -> Stack:
    """The user's frames, innermost first."""
    frames: list[tuple[CodeType, int]] = []
    frame: FrameType | None = sys._getframe(1)
    while frame and len(frames) < _DEEPEST_STACK:
        file = frame.f_code.co_filename
        if "/opvet/_capture" not in file and "/torch/" not in file:
            frames.append((frame.f_code, frame.f_lineno))
        frame = frame.f_back
    return tuple(frames)


def _frame_text(code: CodeType, line: int) -> str:
    source = linecache.getline(code.co_filename, line).strip()
    return f"File {code.co_filename}, line {line}, in {code.co_name}, \n {source}"


def tensors_in(value: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, torch.Tensor]]:
    """Each with its place, as a dump spells it."""
    if isinstance(value, torch.Tensor):
        yield path, value
    elif isinstance(value, list | tuple | Mapping) and depth < _DEEPEST_NESTING:
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from tensors_in(item, f"{path}.{key}", depth + 1)


def _statistics(view: View) -> dict[str, Any]:
    try:
        return _native.statistics(view)
    except ValueError:  # The core does not know the dtype.
        return dict.fromkeys(("Max", "Min", "Mean", "Norm"))


def _bytes_of(dense: View) -> View:
    values: Any = dense.owner
    return View("uint8", (values.nbytes,), (1,), dense.address, values)


def _setting(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, bool | int | float | str):
        kind = next(kind for kind in (bool, int, float, str) if isinstance(value, kind))
        return {"type": kind.__name__, "value": kind(value)}
    if isinstance(value, slice):
        bounds = (value.start, value.stop, value.step)
        return {"type": "slice", "value": [None if bound is None else int(bound) for bound in bounds]}
    if isinstance(value, torch.dtype | torch.device):
        return {"type": f"torch.{type(value).__name__}", "value": str(value)}
    if isinstance(value, torch.memory_format):
        return {"type": "torch.memory_format", "format": str(value).removeprefix("torch.")}
    return {"type": "ellipsis", "value": "..."} if value is ... else None


class DumpWriter:
    def __init__(self, folder: Path, task: str, level: str, filtered: bool) -> None:
        self.records: dict[str, Any] = {}
        self._parents: dict[str, str | None] = {}
        self._stacks: dict[Stack, list[str]] = {}
        self._saved: dict[tuple[str, str, tuple[int, ...]], tuple[Path, dict[str, Any]]] = {}  # By content.
        self._filtered = filtered
        self._folder = folder
        self._data = folder / "dump_tensor_data"
        self._task = task
        self._level = level
        (self._data if task == "tensor" else folder).mkdir(parents=True, exist_ok=True)
        # If this run dies, an earlier one's index must not describe its files.
        (folder / "dump.json").unlink(missing_ok=True)
        # Writing over a file would also change the others that are links to it.
        for file in self._data.glob("*.pt"):
            file.unlink()

    def add(self, name: str, record: dict[str, Any], parent: str | None, stack: Stack) -> None:
        self.records[name] = record
        self._parents[name] = parent
        self._stacks.setdefault(stack, []).append(name)

    def describe(self, value: Any, name: str, depth: int = 0) -> Any:
        """The JSON for a value. Its tensors are saved under `name`, with their place in it added."""
        if isinstance(value, torch.Tensor):
            return self._tensor(value, name)
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.dtype.isnative:
            with torch._C.DisableTorchFunction(), _disable_current_modes():
                return self._tensor(torch.from_numpy(value.copy()), name)
        if isinstance(value, torch.Size):
            return {"type": "torch.Size", "value": list(value)}
        if isinstance(value, list | tuple | range) and depth < _DEEPEST_NESTING:
            return [self.describe(item, f"{name}.{index}", depth + 1) for index, item in enumerate(value)]
        if isinstance(value, Mapping) and depth < _DEEPEST_NESTING:
            return {str(key): self.describe(item, f"{name}.{key}", depth + 1) for key, item in value.items()}
        return _setting(value)

    def _tensor(self, tensor: torch.Tensor, name: str) -> Any:
        with torch._C.DisableTorchFunction(), _disable_current_modes():
            # Under vmap, and while a compiler traces, a tensor has no values of its own.
            unreal = torch._C._functorch.is_functorch_wrapped_tensor(tensor) or is_fake(tensor)
            if unreal or tensor.is_meta or tensor.is_nested or tensor.is_quantized:
                return None
            # Of a tensor that is spread over the ranks, each dumps its own part.
            local = getattr(tensor, "_local_tensor", tensor)
            view = view_of(local.detach().to_dense().cpu().contiguous())
            leaf = {"type": "torch.Tensor", "dtype": str(tensor.dtype), "shape": list(view.shape)}
            if self._task == "tensor" and local.numel() > 0:
                figures = self._save(view, self._data / (name.replace("/", "_") + ".pt"))
            else:
                figures = _statistics(view)
            if self._task == "checksum":
                figures["md5"] = _native.checksum(_bytes_of(view))
            return leaf | figures | {"requires_grad": tensor.requires_grad}

    def _save(self, view: View, file: Path) -> dict[str, Any]:
        """msprobe's format names a row by its file, so values that are saved already get a hard link."""
        content = _native.content_hash(_bytes_of(view)), view.dtype, view.shape
        first, figures = self._saved.get(content) or (None, _statistics(view))
        with contextlib.suppress(OSError):  # A file system may have no links, or only so many to a file.
            if first:
                os.link(first, file)
                return figures | {"data_name": file.name}
        values: Any = view.owner
        file.unlink(missing_ok=True)
        torch.save(values if values.untyped_storage().nbytes() == values.nbytes else values.clone(), file)
        self._saved[content] = file, figures
        return figures | {"data_name": file.name}

    def close(self) -> None:
        header = {
            "task": "tensor" if self._task == "tensor" else "statistics",
            "level": self._level,
            "framework": "pytorch",
            "dump_data_dir": str(self._data.resolve()),
            "opvet_format": _FORMAT,
            "filtered": self._filtered,
        }
        stacks = {
            str(index): [names, [_frame_text(*frame) for frame in stack]]
            for index, (stack, names) in enumerate(self._stacks.items())
        }
        (self._folder / "stack.json").write_text(_object_text(stacks))
        (self._folder / "construct.json").write_text(_object_text(self._parents))
        (self._folder / "dump.json").write_text(
            f'{json.dumps(header)[:-1]}, "data": {_object_text(self.records)}}}\n'
        )


def _object_text(members: Mapping[str, Any]) -> str:
    """A member to a line, since `indent` turns off the quick encoder."""
    lines = ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in members.items())
    return f"{{\n{lines}\n}}"
