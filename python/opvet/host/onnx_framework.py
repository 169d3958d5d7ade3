"""ONNX operators, each as a model of one node: on ONNX Runtime, and on ONNX's reference evaluator."""

import difflib
import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import onnx
import onnx.reference
from onnx.helper import np_dtype_to_tensor_dtype

from opvet.host import CaseError, CaseSkip, dtypes, signatures
from opvet.host.frameworks import Abilities, Framework

_Option = onnx.defs.OpSchema.FormalParameterOption
_ATTRIBUTE_TYPES = {
    "INT": "integer",
    "INTS": "integers",
    "FLOAT": "real",
    "FLOATS": "reals",
    "STRING": "text",
}
_DTYPE_ATTRIBUTES = ("to", "dtype")
_SUMMING_POOLS = ("AveragePool", "LpPool")
# ONNX Runtime trails the newest operator set.
_DEFAULT_OPSET = 21


@dataclass(frozen=True)
class Operator:
    schema: Any
    opset: int

    def __call__(self, *inputs: Any, **attributes: Any) -> Any:
        return Runner(self, 0, _run_on_evaluator)(*inputs, **attributes)


@dataclass(frozen=True)
class Runner:
    operator: Operator
    outputs: int  # 0: those that the operator always has.
    run: Callable[[Any, dict[str, Any]], Any]

    def __call__(self, *inputs: Any, **attributes: Any) -> Any:
        schema = self.operator.schema
        names = [entry.name for entry in schema.inputs]
        given = dict(zip(names, inputs, strict=False)) | {
            name: attributes.pop(name) for name in names if name in attributes
        }
        flat = [item for value in inputs for item in (value if _is_tensor_list(value) else [value])]
        flat += [given.get(name) for name in names[len(inputs) :]]
        while flat and flat[-1] is None:
            flat.pop()
        feeds = {
            f"input{index}": _as_array(value, schema.inputs[min(index, len(names) - 1)], flat[0])
            for index, value in enumerate(flat)
            if value is not None
        }
        # Split has as many outputs as its arguments ask for.
        parts = attributes.get("num_outputs") or (0 if given.get("split") is None else len(given["split"]))
        outputs = [f"output{index}" for index in range(self.outputs or parts or schema.min_output)]
        node = onnx.helper.make_node(
            schema.name,
            [f"input{index}" if value is not None else "" for index, value in enumerate(flat)],
            outputs,
            **{name: _as_attribute(name, value) for name, value in attributes.items()},
        )
        described = [
            onnx.helper.make_tensor_value_info(name, np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in feeds.items()
        ]
        graph = onnx.helper.make_graph(
            [node], "case", described, list(map(onnx.helper.make_empty_tensor_value_info, outputs))
        )
        model = onnx.helper.make_model_gen_version(
            graph, opset_imports=[onnx.helper.make_opsetid("", self.operator.opset)]
        )
        return self.run(model, feeds)


def _is_tensor_list(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, np.ndarray) for item in value)


def _as_array(value: Any, parameter: Any, first: Any) -> Any:
    """An attribute may give an input such as `axes` or `min`."""
    array = np.array(value, order="C")
    if isinstance(value, np.ndarray):
        return array
    if parameter.type_str == "tensor(float)":
        return array.astype(np.float32)
    return array.astype(first.dtype) if array.dtype.kind == "f" else array


def _as_attribute(name: str, value: Any) -> Any:
    is_dtype = name in _DTYPE_ATTRIBUTES and isinstance(value, str)
    return np_dtype_to_tensor_dtype(dtypes.numpy_dtype(value)) if is_dtype else value


def _run_on_evaluator(model: Any, feeds: dict[str, Any]) -> Any:
    evaluator = onnx.reference.ReferenceEvaluator(model)
    if model.graph.node[0].op_type not in _SUMMING_POOLS or not np.isnan(feeds["input0"]).any():
        return evaluator.run(None, feeds)
    # The evaluator pads with NaN, and so leaves an input's own NaN out of its windows too.
    holes = np.isnan(feeds["input0"])
    (pooled,) = evaluator.run(None, {"input0": np.where(holes, 0, feeds["input0"])})
    (reached,) = evaluator.run(None, {"input0": holes.astype(pooled.dtype)})
    return [np.where(reached > 0, np.nan, pooled).astype(pooled.dtype)]


def _run_on_runtime(model: Any, feeds: dict[str, Any]) -> Any:
    if lacking := [x.dtype for x in feeds.values() if x.dtype.isbuiltin != 1]:
        raise CaseSkip(f"ONNX Runtime takes no NumPy arrays of {lacking[0]}")
    return _session(model.SerializeToString()).run(None, feeds)


@functools.lru_cache(maxsize=1)
def _session(model: bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except onnxruntime.capi.onnxruntime_pybind11_state.NotImplemented as error:
        raise CaseSkip(f"ONNX Runtime has no kernel for these types: {error}") from error
    except onnxruntime.capi.onnxruntime_pybind11_state.InvalidGraph as error:
        raise CaseError(f"the case is not a valid ONNX node: {error}") from error


class Onnx(Framework):
    name = "onnx"
    abilities = Abilities()

    def as_target(self, function: Operator) -> Runner:
        return Runner(function, 0, _run_on_runtime)

    def as_reference(self, function: Operator) -> Runner:
        return Runner(function, 0, _run_on_evaluator)

    def with_outputs(self, function: Any, count: int) -> Any:
        return replace(function, outputs=count) if isinstance(function, Runner) else function

    def resolve(self, name: str) -> Operator:
        """`onnx.Op` or `onnx.OPSET.Op`."""
        *version, operator = name.split(".")[1:]
        if not onnx.defs.has(operator) or not all(map(str.isdigit, version)):
            near = difflib.get_close_matches(
                operator, [schema.name for schema in onnx.defs.get_all_schemas()], 1
            )
            raise CaseError(
                f"{name} is not an ONNX operator" + (f"; did you mean 'onnx.{near[0]}'?" if near else "")
            )
        first = min(
            schema.since_version
            for schema in onnx.defs.get_all_schemas_with_history()
            if (schema.name, schema.domain) == (operator, "")
        )
        opset = (
            int(version[0]) if version else max(first, min(_DEFAULT_OPSET, onnx.defs.onnx_opset_version()))
        )
        if opset < first:
            raise CaseError(f"{operator} came with operator set {first}, so {name} does not exist")
        return Operator(onnx.defs.get_schema(operator, opset), opset)

    def schemas(self, name: str, function: Any) -> list[signatures.Signature]:
        schema = getattr(function, "operator", function).schema
        variadic = any(entry.option == _Option.Variadic for entry in schema.inputs)
        parameters = [
            signatures.Parameter(
                entry.name, "any" if variadic else "tensor", required=entry.option != _Option.Optional
            )
            for entry in schema.inputs
        ]
        for attribute in schema.attributes.values():
            kind = _ATTRIBUTE_TYPES.get(attribute.type.name, "other")
            parameters.append(
                signatures.Parameter(attribute.name, kind, required=attribute.required, keyword_only=True)
            )
        return [signatures.Signature(parameters, more_positional=variadic)]

    def is_view_of(self, value: Any, tensor: Any) -> bool:
        return False


FRAMEWORK = Onnx()
