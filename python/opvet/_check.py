"""`opvet explore` on Python callables, with a table written from example inputs."""

import csv
import inspect
import os
import shutil
import sys
import tempfile
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from opvet import _native, _portable, _program
from opvet._arrays import device_of, is_torch, view_of

_MODULE = "opvet_checked"
_SOURCE = """\
from pathlib import Path

import {imports}
from opvet._portable import load

_fn, _reference, _constants = load(Path(__file__).with_suffix(".pickle"))


def fn({parameters}):
    return _fn({arguments})


def reference({parameters}):
    return _reference({arguments})
"""
_MOST_SHOWN = 5


def check(
    fn: Callable[..., Any],
    reference: Callable[..., Any],
    *example_inputs: Any,
    cases: int = 200,
    seed: int = 0,
    ranges: Sequence[tuple[float, float] | None] = (),
    contract: str = "",
    probe: str = "all",
    out: str | os.PathLike[str] | None = None,
) -> None:
    """Raises AssertionError, with the smallest failing case, unless `fn` agrees with `reference`.

    Both are called on the example inputs, and on `cases` others with different sizes, layouts and values.
    The reference gets float64. `ranges` has an entry for each array or list of arrays, and bounds its
    values. `contract` and `probe` take the words of the table column and the flag. The case files stay in
    `out`; without it, in a temporary folder that is removed after a pass.

    Raises ValueError when the values could not be checked, as when the reference refuses the example.
    """
    __tracebackhide__ = True
    if _portable.in_worker:
        return
    call = _Call.of(fn, example_inputs)
    if len(ranges) > len(call.tensors):
        raise ValueError(f"ranges has {len(ranges)} entries for {len(call.tensors)} array arguments")
    folder = Path(out or tempfile.mkdtemp(prefix="opvet-check-")).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    _refuse_to_overwrite(folder)
    caller = sys._getframe(1).f_globals
    _portable.save((fn, reference, call.constants), caller, folder / f"{_MODULE}.pickle")
    (folder / f"{_MODULE}.py").write_text(call.source(caller), encoding="utf-8")
    row = call.row(ranges) | {"golden_api": _reference_name(fn, reference, call), "contract": contract}
    row["op_dir"] = str(folder)  # Absolute, so that a replay works from any folder.
    example = {**row, "testcase_name": "example", "manual_tensor_binaries": call.save_tensors(folder)}
    table = folder / "cases.csv"
    with table.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(example))
        writer.writeheader()
        writer.writerows([row, example])

    # The two rows share the budget, and the example cannot use its half.
    flags = [f"--cases={2 * cases}", f"--seed={seed}", f"--probe={probe}", f"--out={folder}"]
    done = _program.run(["explore", str(table), *flags, *call.device_flags()])
    if done.returncode not in (0, 1):
        raise ValueError(done.stdout.strip() or f"opvet ended with status {done.returncode}")
    _conclude(list(_program.read_journal(folder).records.values()), done.returncode, done.stdout)
    if out is None:
        shutil.rmtree(folder)


def _refuse_to_overwrite(folder: Path) -> None:
    table = folder / "cases.csv"
    ours = table.exists() and f"{_MODULE}.fn".encode() in table.read_bytes()
    for file in [] if ours else [*folder.glob("cases.csv"), *folder.glob("input_*.bin")]:
        raise ValueError(f"{file} would be overwritten, and opvet did not write it; give another `out`")


def _conclude(records: list[_program.Record], status: int, printed: str) -> None:
    __tracebackhide__ = True
    failures = [record for record in records if record["status"] == "fail"]
    if failures:
        failures.sort(key=lambda record: "shrunk" not in record)
        shown = [f"{record['case']}\n{_program.explanation(record)}" for record in failures[:_MOST_SHOWN]]
        raise AssertionError("\n\n".join([f"{len(failures)} of {len(records)} cases failed", *shown]))
    checked = [record for record in records if (record["status"], record["values"]) == ("pass", "checked")]
    if status != 0 or not checked:
        raise ValueError(f"the values could not be checked:\n{printed.strip()}")
    for warning in next((record["warnings"] for record in checked if record["case"] == "example"), []):
        warnings.warn(f"opvet.check: {warning}", stacklevel=3)


def _reference_name(fn: object, reference: object, call: "_Call") -> str:
    """Under its own name, a framework's operator brings what opvet knows of its ties and dtypes."""
    if reference is fn:
        return f"{_MODULE}.fn"
    name = getattr(reference, "__name__", "")
    stock = getattr(sys.modules[call.framework], name, None) is reference
    plain = not call.attributes and not call.constants
    return f"{call.framework}.{name}" if stock and plain else f"{_MODULE}.reference"


def _is_tensor(value: object) -> bool:
    return is_torch(value) or isinstance(value, np.ndarray)


def _is_literal(value: object) -> bool:
    if type(value) in (list, tuple):
        return all(type(item) is int for item in value)  # type: ignore[attr-defined]
    return type(value) in (bool, int, float)


def _parameter_names(fn: Callable[..., Any], count: int) -> list[str]:
    """The function's own where it tells them, since `dim` and `eps` are explored by their meaning."""
    try:
        parameters = list(inspect.signature(fn).parameters.values())
    except (TypeError, ValueError):
        parameters = []
    own = [one.name for one in parameters if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)]
    usable = len(own) >= count and not any(name.startswith("_") for name in own)
    return own[:count] if usable else [f"argument{index}" for index in range(count)]


def _each(value: Any, read: Callable[[Any], Any]) -> Any:
    return read(value) if _is_tensor(value) else tuple(map(read, value))


def _drawn_range(tensor: Any) -> tuple[Any, Any]:
    """Integers may be indices or divisors, so they stay within the example's."""
    view = view_of(tensor)
    if "int" not in view.dtype or 0 in view.shape:
        return None, None
    values = tensor.cpu().numpy() if is_torch(tensor) else tensor
    return int(values.min()), int(values.max())


@dataclass
class _Call:
    """The example's arguments by name, sorted by how they reach a worker."""

    names: list[str]
    tensors: dict[str, Any]
    attributes: dict[str, Any]
    constants: dict[str, Any]

    @staticmethod
    def of(fn: Callable[..., Any], inputs: Sequence[Any]) -> "_Call":
        call = _Call(_parameter_names(fn, len(inputs)), {}, {}, {})
        for name, value in zip(call.names, inputs, strict=True):
            is_list = isinstance(value, list | tuple) and value and all(map(_is_tensor, value))
            if _is_tensor(value) or is_list:
                call.tensors[name] = value
            else:
                (call.attributes if _is_literal(value) else call.constants)[name] = value
        if len({is_torch(tensor) for tensor in call.flat()}) != 1:
            raise TypeError("check needs example inputs that are all NumPy arrays or all PyTorch tensors")
        return call

    def flat(self) -> list[Any]:
        groups = ([value] if _is_tensor(value) else value for value in self.tensors.values())
        return [tensor for group in groups for tensor in group]

    @property
    def framework(self) -> str:
        return "torch" if is_torch(self.flat()[0]) else "numpy"

    def device_flags(self) -> list[str]:
        devices = [device for device in map(device_of, self.flat()) if device != "cpu"]
        return [f"--device={device}" for device in devices[:1]]

    def source(self, caller: dict[str, Any]) -> str:
        tensor = "torch.Tensor" if self.framework == "torch" else "numpy.ndarray"
        types = {
            name: tensor if _is_tensor(value) else f"list[{tensor}]" for name, value in self.tensors.items()
        }
        for name, value in self.attributes.items():
            types[name] = "list[int]" if isinstance(value, list | tuple) else type(value).__name__

        def passed(name: str) -> str:
            if name in self.constants:
                return f"_constants[{name!r}]"
            return (
                f"(*{name},)"
                if isinstance(self.tensors.get(name, self.attributes.get(name)), tuple)
                else name
            )

        return _SOURCE.format(
            # Workers are forked from a process that holds what this module imports.
            imports="numpy, torch" if "torch" in caller else self.framework,
            parameters=", ".join(f"{name}: {types[name]!r}" for name in self.names if name in types),
            arguments=", ".join(map(passed, self.names)),
        )

    def row(self, ranges: Sequence[tuple[float, float] | None]) -> dict[str, object]:
        def cell(read: Callable[[Any], Any]) -> tuple[Any, ...]:
            return tuple(_each(value, read) for value in self.tensors.values())

        drawn = list(cell(_drawn_range))
        for index, stated in enumerate(ranges):
            drawn[index] = tuple(map(float, stated)) if stated else drawn[index]
        return {
            "testcase_name": "case",
            "api_name": f"{_MODULE}.fn",
            "tensor_view_shapes": cell(lambda tensor: tuple(tensor.shape)),
            "tensor_dtypes": cell(lambda tensor: view_of(tensor).dtype),
            "input_data_ranges": tuple(drawn),
            "attributes": self.attributes,
        }

    def save_tensors(self, folder: Path) -> tuple[str, ...]:
        files = []
        for index, tensor in enumerate(self.flat()):
            files.append(str(folder / f"input_{index}.bin"))
            _native.save(view_of(tensor), Path(files[-1]))
        return tuple(files)
