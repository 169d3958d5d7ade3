"""`opvet explore` on Python callables, with a table written from example inputs."""

import csv
import shutil
import sys
import tempfile
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from opvet import _coverage, _maker, _native, _portable, _program, _search, _signatures
from opvet._arrays import device_of, is_torch, view_of

_MODULE = "opvet_checked"
_SOURCE = """\
from pathlib import Path

import {imports}
from opvet._portable import Example, keeping_shape, load

_fn, _reference, _constants = load(Path(__file__).with_suffix(".pickle"))


def fn({parameters}):
    return _fn({arguments})


def reference({reference_parameters}):
    return {reference_call}


fn.opvet_example = Example([_fn], *{example!r})
reference.opvet_example = Example([_reference, *_constants.values()], None, [], [], [])
"""
_MOST_SHOWN = 5
_OWN_VALUES_ADVICE = (
    "The example's own values pass. If the operator needs values of a special form, such as normalised rows, "
    "give check `ranges=`, or a function that builds them as `inputs=`."
)


def check(
    fn: Callable[..., Any],
    reference: Callable[..., Any],
    *example_inputs: Any,
    cases: int = 200,
    seed: int = 0,
    ranges: Sequence[tuple[float, float] | None] = (),
    contract: str = "",
    probe: str = "all",
    inputs: Callable[..., Any] | None = None,
    vary: str | Sequence[str] | None = None,
    dtypes: Any = None,
    out: Any = None,
    kwargs: Mapping[str, Any] | None = None,
    **example_keywords: Any,
) -> None:
    """Raises AssertionError, with the smallest failing case, unless `fn` agrees with `reference`.

    Both are called on the example inputs, and on `cases` others with different sizes, layouts and values.
    The reference gets float64. `ranges` has an entry for each array or list of arrays, and bounds its
    values. `contract` and `probe` take the words of the table column and the flag. The case files stay in
    `out`; without it, in a temporary folder that is removed after a pass.

    `inputs` builds the arguments from named sizes, a `dtype` and a `generator`, in place of an example.
    `vary` and `dtypes` narrow the search, as in `vary="-ranks"` and `dtypes=[torch.float16]`.

    Other keywords are the example's, and so is an `out` that is an array. `kwargs` holds any whose name
    `check` has taken. The gradient of each tensor with `requires_grad` is checked too.

    Raises ValueError when the values could not be checked, as when the reference refuses the example.
    """
    __tracebackhide__ = True
    if _portable.in_worker:
        return
    keywords = {**example_keywords, **(kwargs or {})}
    if _is_tensor(out) or isinstance(out, list | tuple):
        keywords["out"], out = out, None
    if inputs is not None:
        made, made_keywords = _maker.first_arguments(inputs, seed)
        example_inputs, keywords = example_inputs or made, made_keywords | keywords
    call = _Call.of(fn, reference, example_inputs, keywords)
    if len(ranges) > len(call.tensors):
        raise ValueError(f"ranges has {len(ranges)} entries for {len(call.tensors)} array arguments")
    folder = Path(out or tempfile.mkdtemp(prefix="opvet-check-")).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    _refuse_to_overwrite(folder)
    caller = sys._getframe(1).f_globals
    _portable.save((fn, reference, call.constants), caller, folder / f"{_MODULE}.pickle")
    (folder / f"{_MODULE}.py").write_text(call.source(caller, _stock_name(reference)), encoding="utf-8")
    row = call.row(ranges) | {"golden_api": _reference_name(fn, reference, call), "contract": contract}
    if _signatures.works_in_place(fn, [*call.names, *call.defaults]):
        row["contract"] = ", ".join(filter(None, [contract, "in_place"]))
    row["op_dir"] = str(folder)  # Absolute, so that a replay works from any folder.
    example = {**row, "testcase_name": "example", "manual_tensor_binaries": call.save_tensors(folder)}
    search = _search.flags(vary, dtypes)
    if inputs is not None:
        row["attributes"] = call.attributes | _maker.attributes(inputs)
        kept = [name for name in call.names if name not in call.constants]
        plugin = _maker.write_plugin(inputs, f"{_MODULE}.fn", call.names, kept, caller, folder)
        search.append(f"--plugin={plugin}")
    table = folder / "cases.csv"
    with table.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(example))
        writer.writeheader()
        writer.writerows([row, example])

    # The two rows share the budget, and the example cannot use its half.
    flags = [f"--cases={2 * cases}", f"--seed={seed}", f"--probe={probe}", f"--out={folder}"]
    done = _program.run(["explore", str(table), *flags, *search, *call.device_flags()])
    if done.returncode not in (0, 1):
        raise ValueError(done.stdout.strip() or f"opvet ended with status {done.returncode}")
    records = list(_program.read_journal(folder).records.values())
    _conclude(records, done.returncode, done.stdout)
    tried, left_out = call.coverage(ranges, contract)
    left_out += _search.narrowings(inputs, vary)
    defaulted = _search.left_at_default(fn, call.names)
    print(_coverage.summary(records, folder, tried, left_out, defaulted), file=sys.stderr)
    for warning in _coverage.warnings_of(records):
        warnings.warn(f"opvet.check: {warning}", stacklevel=2)
    if out is None:
        shutil.rmtree(folder)


def _refuse_to_overwrite(folder: Path) -> None:
    table = folder / "cases.csv"
    ours = table.exists() and f"{_MODULE}.fn".encode() in table.read_bytes()
    for file in [] if ours else [*folder.glob("cases.csv"), *folder.glob("input_*.bin")]:
        raise ValueError(f"{file} would be overwritten, and opvet did not write it; give another `out`")


def _fails_only_on_drawn_values(records: list[_program.Record]) -> bool:
    """The two rows differ in nothing else."""
    failed = {
        record["case"]
        for record in records
        if record["status"] == "fail" and "probe" not in record.get("details", {})
    }
    return "case" in failed and "example" not in failed


def _conclude(records: list[_program.Record], status: int, printed: str) -> None:
    __tracebackhide__ = True
    failures = [record for record in records if record["status"] == "fail"]
    if failures:
        failures.sort(key=lambda record: "shrunk" not in record)
        shown = [f"{record['case']}\n{_program.explanation(record)}" for record in failures[:_MOST_SHOWN]]
        shown += [_OWN_VALUES_ADVICE] if _fails_only_on_drawn_values(records) else []
        raise AssertionError("\n\n".join([f"{len(failures)} of {len(records)} cases failed", *shown]))
    checked = [record for record in records if (record["status"], record["values"]) == ("pass", "checked")]
    if status != 0 or not checked:
        raise ValueError(f"the values could not be checked:\n{printed.strip()}")


def _stock_name(reference: object) -> str:
    """By its name, a framework's operator brings what opvet knows of its ties and dtypes."""
    name, torch = getattr(reference, "__name__", ""), sys.modules.get("torch")
    homes: dict[str, object] = {"numpy": np}
    if torch:
        homes |= {"torch": torch, "torch.Tensor": torch.Tensor, "torch.nn.functional": torch.nn.functional}
    return next(
        (f"{path}.{name}" for path, home in homes.items() if getattr(home, name, None) is reference), ""
    )


def _reference_name(fn: object, reference: object, call: "_Call") -> str:
    if reference is fn:
        return f"{_MODULE}.fn"
    name = getattr(reference, "__name__", "")
    stock = getattr(sys.modules[call.framework], name, None) is reference
    plain = not call.attributes and not call.constants and not call.keywords
    return f"{call.framework}.{name}" if stock and plain else f"{_MODULE}.reference"


def _is_tensor(value: object) -> bool:
    return is_torch(value) or isinstance(value, np.ndarray)


def _is_literal(value: object) -> bool:
    if type(value) in (list, tuple):
        return all(type(item) is int for item in value)  # type: ignore[attr-defined]
    return type(value) in (bool, int, float)


def _members(value: Any) -> Sequence[Any]:
    return [value] if _is_tensor(value) else value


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
    keywords: list[str]  # The names that are passed as keywords.
    written: list[str]
    outputs: list[str]  # Written, and not given to the reference, which returns their values.
    defaults: dict[str, Any] = field(default_factory=dict)  # Left out of the example, and open to vary.
    optional: set[str] = field(default_factory=set)

    @staticmethod
    def of(
        fn: Callable[..., Any], reference: Callable[..., Any], inputs: Sequence[Any], keywords: dict[str, Any]
    ) -> "_Call":
        names = _signatures.positional_names(fn, reference, len(inputs))
        for name in keywords:
            if name in names or not _signatures.takes_keyword(fn, name):
                problem = "is given twice" if name in names else "is neither check's nor the function's"
                raise TypeError(f"the keyword '{name}' {problem}")
        call = _Call([*names, *keywords], {}, {}, {}, list(keywords), [], [])
        for name, value in zip(call.names, [*inputs, *keywords.values()], strict=True):
            is_list = isinstance(value, list | tuple) and value and all(map(_is_tensor, value))
            if _is_tensor(value) or is_list:
                call.tensors[name] = value
            else:
                (call.attributes if _is_literal(value) else call.constants)[name] = value
        if len({is_torch(tensor) for tensor in call.flat()}) != 1:
            raise TypeError("check needs example inputs that are all NumPy arrays or all PyTorch tensors")
        call.written = [name for name in _signatures.written_names(fn, call.names) if name in call.tensors]
        is_last = "out" in keywords or names[-1:] == ["out"]
        position = None if "out" in keywords else len(names) - 1
        if "out" in call.tensors and is_last and not _signatures.needs(reference, "out", position):
            call.outputs = ["out"]
        call.defaults = _search.shared_defaults(fn, reference, call.names, len(inputs))
        call.optional = _search.optional_names(fn) & set(call.tensors) - set(call.written)
        return call

    @property
    def differentiated(self) -> list[str]:
        def wants_gradient(value: Any) -> bool:
            return any(getattr(one, "requires_grad", False) for one in _members(value))

        return [name for name, value in self.tensors.items() if wants_gradient(value)]

    def coverage(self, ranges: Sequence[object], contract: str) -> tuple[list[str], list[str]]:
        """What the example made `check` try, and leave out."""
        tried, left_out = [], []
        if self.differentiated:
            tried.append(f"the gradients of {', '.join(self.differentiated)}")
            left_out.append("calls without requires_grad")
        elif self.framework == "torch":
            left_out.append("gradients, since no example has requires_grad")
        if self.constants:
            left_out.append(f"other values of {', '.join(self.constants)}")
        if bounded := [name for name, stated in zip(self.tensors, ranges, strict=False) if stated]:
            left_out.append(f"values outside the range of {', '.join(bounded)}")
        if contract:
            left_out.append(f"what the contract excuses ({contract})")
        return tried, left_out

    def flat(self) -> list[Any]:
        return [tensor for value in self.tensors.values() for tensor in _members(value)]

    @property
    def framework(self) -> str:
        return "torch" if is_torch(self.flat()[0]) else "numpy"

    def device_flags(self) -> list[str]:
        devices = [device for device in map(device_of, self.flat()) if device != "cpu"]
        return [f"--device={device}" for device in devices[:1]]

    def source(self, caller: dict[str, Any], stock_reference: str) -> str:
        tensor = "torch.Tensor" if self.framework == "torch" else "numpy.ndarray"
        types = {
            name: tensor if _is_tensor(value) else f"list[{tensor}]" for name, value in self.tensors.items()
        }
        for name, value in self.attributes.items():
            types[name] = "list[int]" if isinstance(value, list | tuple) else type(value).__name__

        types |= {name: f"{types[name]} | None" for name in self.optional}

        def passed(name: str) -> str:
            if name in self.constants:
                return f"_constants[{name!r}]"
            return (
                f"(*{name},)"
                if isinstance(self.tensors.get(name, self.attributes.get(name)), tuple)
                else name
            )

        def parameters(names: list[str]) -> str:
            own = [f"{name}: {types[name]!r}" for name in names if name in types]
            return ", ".join(own + [f"{name}={value!r}" for name, value in self.defaults.items()])

        def arguments(names: list[str]) -> str:
            own = [f"{name}=" * (name in self.keywords) + passed(name) for name in names]
            return ", ".join(own + [f"{name}={name}" for name in self.defaults])

        of_reference = [name for name in self.names if name not in self.outputs]
        reference_call = f"_reference({arguments(of_reference)})"
        if "out" in of_reference and _is_tensor(self.tensors.get("out")):
            reference_call = f"keeping_shape(out, lambda: {reference_call})"
        dtypes = (view_of(tensor).dtype for tensor in self.flat())
        dtype = next((dtype for dtype in dtypes if "float" in dtype), None)
        return _SOURCE.format(
            # Workers are forked from a process that holds what this module imports.
            imports="numpy, torch" if "torch" in caller else self.framework,
            parameters=parameters(self.names),
            arguments=arguments(self.names),
            reference_parameters=parameters(of_reference),
            reference_call=reference_call,
            example=(dtype, self.differentiated, self.written, self.outputs, stock_reference),
        )

    def row(self, ranges: Sequence[tuple[float, float] | None]) -> dict[str, object]:
        def cell(read: Callable[[Any], Any]) -> tuple[Any, ...]:
            return tuple(_each(value, read) for value in self.tensors.values())

        drawn = list(cell(_drawn_range))
        for index, stated in enumerate(ranges):
            drawn[index] = tuple(map(float, stated)) if stated else drawn[index]
        return {
            "testcase_name": "case",
            "api_name": f"{_MODULE}.fn" + ".backward" * bool(self.differentiated),
            "tensor_view_shapes": cell(lambda tensor: tuple(tensor.shape)),
            "tensor_dtypes": cell(lambda tensor: view_of(tensor).dtype),
            "input_data_ranges": tuple(drawn),
            "attributes": self.attributes,
            "output_tensor_indexes": tuple(map(list(self.tensors).index, self.outputs)) or "",
        }

    def save_tensors(self, folder: Path) -> tuple[str, ...]:
        files = []
        for index, tensor in enumerate(self.flat()):
            files.append(str(folder / f"input_{index}.bin"))
            _native.save(view_of(tensor), Path(files[-1]))
        return tuple(files)
