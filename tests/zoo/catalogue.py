"""The zoo's operators, each with one round-shaped row, and the files from which opvet runs them."""

import csv
import functools
import json
import re
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent


class Operator(NamedTuple):
    target: str  # "c" or "torch".
    kernel: str
    variant: str
    fault: str | None  # Its kind; None for a correct operator.

    @property
    def name(self):
        return f"{self.target}_{self.kernel}_{self.variant}"


# Each entry is "target kernel variant".
FAULTS = {
    "tail block": ["c dot drops_tail", "torch gelu drops_tail", "torch row_max pads_with_zero"],
    "window border": ["c correlate clamps_border", "torch correlate ignores_step_at_border"],
    "empty tensor": ["c gemm returns_if_empty", "c dot divides_by_count", "torch row_sum returns_if_empty"],
    "rank 0": ["torch add takes_rank_0_as_full", "torch gelu adds_an_axis"],
    "broadcast": ["torch add broadcasts_rows_only", "torch add ignores_zero_stride"],
    "index overflow": ["c softmax narrow_index", "torch row_sum narrow_index"],
    "size threshold": ["c softmax fixed_buffer", "torch row_sum grid_limit"],
    "non-contiguous operand": ["c gemm ignores_leading_dimension", "torch add ignores_strides"],
    "storage offset": ["torch gelu ignores_offset", "torch layer_norm ignores_offset"],
    "misalignment": ["c axpy assumes_aligned", "torch relu assumes_aligned"],
    "negative increment": ["c axpy returns_if_backwards", "c dot starts_at_wrong_end"],
    "low-precision accumulation": ["c gemm narrow_sum", "torch row_sum sums_in_storage_type"],
    "rounding mode": ["c to_bfloat16 truncates", "torch to_bfloat16 ties_away", "torch gelu truncates"],
    "cancellation": ["c layer_norm mean_of_squares", "torch variance mean_of_squares"],
    "intermediate overflow": ["c norm unscaled", "torch softmax unscaled", "torch tanh unscaled"],
    "softmax masking": ["c softmax masked_tile", "torch softmax finite_stand_in"],
    "NaN and infinity": ["c relu drops_nan", "torch row_max drops_nan_in_tail"],
    "subnormals": ["c axpy flushes", "torch add flushes"],
    "identity or tie rule": ["c row_max starts_from_zero", "torch argmax takes_last_tie"],
    "integer semantics": ["c floor_divide truncates", "torch floor_divide through_float"],
    "quantised saturation": ["c requantize clamps_early", "torch quantized_add clamps_early"],
    "type promotion": ["torch scale casts_to_first", "torch add casts_to_first"],
    "output read when beta is zero": ["c gemm reads_output_in_tail", "torch addmm reads_output"],
    "unwritten output": ["c gemm returns_if_alpha_is_zero", "torch relu skips_zeros"],
    "out-of-bounds write": ["c relu stores_whole_vector", "torch gelu_out stores_whole_vector"],
    "out-of-bounds read": ["c dot loads_whole_vector", "torch row_sum prefetches_behind"],
    "ignored data leaks in": ["c trmv multiplies_by_mask", "torch masked_sum multiplies_by_mask"],
    "input overwritten": ["c softmax uses_input_as_scratch", "torch variance centres_in_place"],
    "aliasing": ["c gelu reads_after_writing", "torch gelu_out reads_after_writing"],
    "race": ["c dot misses_barrier", "torch row_sum loses_updates"],
    "batch variance": ["c row_sum splits_by_batch", "torch addmm splits_by_batch"],
    "stale state": ["c layer_norm caches_length", "torch layer_norm caches_weight"],
}
# Besides the plain twin of each faulty operator.
HONEST_VARIANTS = [
    "c axpy fused",
    "c dot pairwise",
    "c dot kahan",
    "c dot threads",
    "c gemm split_k",
    "c norm in_double",
    "c row_sum lanes",
    "c softmax online",
    "c softmax fast_exp",
    "c layer_norm welford",
    "torch row_sum split_k",
    "torch softmax online",
    "torch layer_norm welford",
    "torch attention plain",
]

_MATRIX = {"rows": 16, "columns": 64}
C_ROWS = {
    "gemm": {"m": 32, "n": 32, "k": 32, "alpha": 1, "beta": 1},
    "trmv": {"n": 32},
    "requantize": {"n": 256, "scale": 0.25},
    **dict.fromkeys(["row_sum", "row_max", "softmax", "layer_norm"], _MATRIX),
}
_X = (16, 64)
# Shapes, dtypes and attributes.
TORCH_ROWS = {
    "add": ((_X, _X), ("float32",) * 2, {}),
    "layer_norm": ((_X, (64,)), ("float32",) * 2, {}),
    "gelu_out": ((_X, _X), ("float32",) * 2, {}),
    "scale": ((_X,), ("int32",), {"factor": 2.0}),
    "floor_divide": ((_X,), ("int32",), {"divisor": 4}),
    "quantized_add": ((_X, _X), ("int8",) * 2, {"shift": 0}),
    "masked_sum": ((_X, _X), ("float32", "bool"), {}),
    "addmm": (((32, 32),) * 3, ("float32",) * 3, {"beta": 1.0}),
    "correlate": (((64,), (4,)), ("float32",) * 2, {"padding": 0, "dilation": 1}),
    "attention": (((2, 32, 16),) * 3, ("bfloat16",) * 3, {}),
}

# By target and kernel, so that a faulty operator and its correct twins share them.
DECLARATIONS = {
    ("c", "gelu"): {"contract": "in_place"},
    ("c", "row_sum"): {"probe": "batch"},
    ("torch", "addmm"): {"probe": "batch"},
    ("torch", "attention"): {"contract": "intermediates=bfloat16"},
}


def _operators():
    faulty = [Operator(*entry.split(), kind) for kind, entries in FAULTS.items() for entry in entries]
    twins = [Operator(operator.target, operator.kernel, "plain", None) for operator in faulty]
    return faulty + list(dict.fromkeys(twins + [Operator(*entry.split(), None) for entry in HONEST_VARIANTS]))


OPERATORS = _operators()


@functools.cache
def variant_number(variant):
    """A variant that only a PyTorch wrapper knows runs the plain kernel."""
    names = re.findall(r"^  ([A-Z_]+),$", (HERE / "kernels" / "zoo.h").read_text(), re.MULTILINE)
    return names.index(variant.upper()) if variant.upper() in names else 0


def _plain_row(operator):
    if operator.target == "c":
        sizes = C_ROWS.get(operator.kernel, {"n": 256})
        return {"name": operator.name, "api": "operators.yaml", "function": operator.name, **sizes}
    shapes, dtypes, attributes = TORCH_ROWS.get(operator.kernel, ((_X,), ("float32",), {}))
    return {
        "testcase_name": operator.name,
        "api_name": f"torch.ops.zoo.{operator.name}",
        "tensor_view_shapes": shapes,
        "tensor_dtypes": dtypes,
        "attributes": attributes or "",
        "output_tensor_indexes": (1,) if operator.kernel == "gelu_out" else "",
    }


def row_of(operator, declared=True):
    return _plain_row(operator) | (DECLARATIONS.get(operator[:2], {}) if declared else {})


def _description(operators, library):
    functions = {
        operator.name: {"like": operator.kernel, "let": {"variant": variant_number(operator.variant)}}
        for operator in operators
    }
    return json.dumps(
        {"format": 1, "library": str(library), "include": str(HERE / "zoo.yaml"), "functions": functions}
    )


def _plugin(operators, library):
    specs = {f"torch.ops.zoo.{operator.name}": operator.kernel for operator in operators}
    classes = [f"class {kernel}:\n    golden = torch_references.{kernel}" for kernel in set(specs.values())]
    imports = f"import sys\nsys.path.insert(0, {str(HERE)!r})\nimport torch_operators, torch_references"
    return "\n".join(
        [imports, f"torch_operators.register({str(library)!r})", f"__spec__ = {specs}", *classes]
    )


def write_files(folder, library, operators=OPERATORS, declared=True):
    """Writes tables, a description and a plugin, and returns the arguments that name them to opvet."""
    folder.mkdir(parents=True, exist_ok=True)
    of_target = {target: [one for one in operators if one.target == target] for target in ("torch", "c")}
    (folder / "operators.yaml").write_text(_description(of_target["c"], library))
    (folder / "plugin.py").write_text(_plugin(of_target["torch"], library))
    arguments = ["--plugin", str(folder / "plugin.py")]
    for target, members in of_target.items():
        rows = [row_of(one, declared) for one in members]
        if not rows:
            continue
        with (folder / f"{target}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(column for row in rows for column in row)))
            writer.writeheader()
            writer.writerows(rows)
        arguments.append(file.name)
    return arguments
