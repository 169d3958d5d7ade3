"""Each probe fires on an operator that passes its plain row, and stays quiet on the correct twin."""

import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent.parent / "zoo"))
import catalogue

# The step, the operator that it exposes, and the first finding's kind.
EXPOSED = [
    ("layout:transposed", "torch_add_ignores_strides", "value"),
    ("layout:stepped", "torch_add_ignores_strides", "nonfinite"),
    ("layout:reversed", "c_axpy_returns_if_backwards", "value"),
    ("layout:reversed_stepped", "c_dot_starts_at_wrong_end", "value"),
    ("layout:padded", "c_gemm_ignores_leading_dimension", "nonfinite"),
    ("layout:offset", "torch_gelu_ignores_offset", "nonfinite"),
    ("layout:misaligned", "c_axpy_assumes_aligned", "nonfinite"),
    ("layout:broadcast", "torch_add_ignores_zero_stride", "nonfinite"),
    ("layout:page_start", "torch_row_sum_prefetches_behind", "crash"),
    ("layout:far", "c_softmax_narrow_index", "nonfinite"),
    ("layout:in_place", "c_gelu_reads_after_writing", "value"),
    ("layout:in_place", "torch_gelu_out_reads_after_writing", "value"),
    ("special:negative", "c_row_max_starts_from_zero", "value"),
    ("special:zeros", "torch_relu_skips_zeros", "unwritten"),
    ("special:halfway", "torch_to_bfloat16_ties_away", "value"),
    ("special:large_mean", "c_layer_norm_mean_of_squares", "value"),
    ("special:negative_mean", "torch_softmax_finite_stand_in", "nonfinite"),
    ("special:large", "torch_softmax_unscaled", "nonfinite"),
    ("special:huge", "c_norm_unscaled", "nonfinite"),
    ("special:subnormal_all", "c_axpy_flushes", "value"),
    ("special:nan", "c_relu_drops_nan", "nonfinite"),
    ("special:inf_rows", "torch_masked_sum_multiplies_by_mask", "nonfinite"),
    ("special:masked_runs", "c_softmax_masked_tile", "nonfinite"),
    ("special:wide_integers", "torch_floor_divide_through_float", "value"),
    ("order", "torch_layer_norm_caches_weight", "nondeterministic"),
    ("batch", "c_row_sum_splits_by_batch", "batch_variant"),
    ("batch", "torch_addmm_splits_by_batch", "batch_variant"),
]
OPERATORS = {operator.name: operator for operator in catalogue.OPERATORS}


def twin_of(name):
    return OPERATORS[name]._replace(variant="plain", fault=None).name


@pytest.fixture(scope="module")
def probed(module_opvet):
    """Each exposed operator with its step and with none, and its twin with that step."""
    folder = module_opvet.folder
    catalogue.write_files(folder, module_opvet.program.with_name("libzoo.so"))
    rows = {"c": [], "torch": []}
    for step, name, _ in EXPOSED:
        for role, tested, probe in (
            ("plain", name, ""),
            ("faulty", name, step),
            ("twin", twin_of(name), step),
        ):
            row = catalogue.row_of(OPERATORS[tested]) | {"probe": probe}
            row["name" if "name" in row else "testcase_name"] = f"{role} {name} {step}"
            rows[OPERATORS[name].target].append(row)
    tables = [module_opvet.table(f"probed_{target}.csv", members) for target, members in rows.items()]
    # An operator with stale state must not meet what another row left behind.
    return module_opvet("run", *tables, "--plugin", "plugin.py", "--proc-no-reuse")


@pytest.mark.parametrize(("step", "name", "kind"), EXPOSED)
def test_a_step_fires_where_the_plain_run_passes(probed, step, name, kind):
    assert probed.status(f"plain {name} {step}") == "pass"
    record = probed.records[f"faulty {name} {step}"]
    assert (record["status"], record["details"].get("probe")) == ("fail", step)
    assert kind in probed.kinds(record["case"])
    assert f"probe {step}, " in record["findings"][0]["message"]


@pytest.mark.parametrize(("step", "name", "kind"), EXPOSED)
def test_a_step_is_quiet_on_the_twin(probed, step, name, kind):
    assert probed.status(f"twin {name} {step}") == "pass", probed.said(f"twin {name} {step}")
    assert "not run" not in probed.said(f"twin {name} {step}")


KERNELS = """
import numpy as np

def shuffled_sum(x):
    return np.cumsum(np.random.default_rng().permutation(x))[-1:]

def dense_only(x):
    if not x.flags.c_contiguous:
        raise ValueError("x must be contiguous")
    return x * 2

def channels_first(x):
    return 2 * (x.ravel("K").reshape(x.shape) if x.strides[1] == x.itemsize else x)

def drops_nan(x):
    return np.fmax(x, 0)

def flushes(x):
    return np.where(abs(x) < 1.2e-38, 0, x)

def reads_past_end(x):
    np.lib.stride_tricks.as_strided(x, (x.size + 1,), (x.itemsize,)).copy()
    return x * 2

def welford_pairs(x):
    first, second = x[:, :1], x[:, 1:]
    mean = first + (second - first) / 2
    return (x - mean) / np.sqrt((second - first) * (second - mean) / 2 + x.dtype.type(1e-5))

def layer_norm(x):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + x.dtype.type(1e-5))

divides_by_one_more = lambda x: x.sum(-1) / x.dtype.type(x.shape[-1] + 1)
row_mean = lambda x: x.mean(-1)
first_largest = lambda x: x.argmax(keepdims=True)
last_largest = lambda x: x.size - 1 - x[::-1].argmax(keepdims=True)
total = lambda x: x.sum(keepdims=True)
doubled = lambda x: x * 2
plain_norm = lambda x: np.sqrt((x * x).sum(keepdims=True))
scaled_norm = lambda x: np.hypot.reduce(x, keepdims=True)
relu = lambda x: np.maximum(x, 0)
same = lambda x: x.copy()
"""


def run_kernel(opvet, kernel, reference, shape, *flags, **cells):
    opvet.write("kernels.py", KERNELS)
    row = {"testcase_name": "case", "api_name": f"kernels.{kernel}", "golden_api": f"kernels.{reference}"}
    table = opvet.table(
        "cases.csv", [row | {"tensor_view_shapes": (shape,), "tensor_dtypes": ("float32",)} | cells]
    )
    return opvet("run", table, *flags)


@pytest.mark.parametrize(
    ("kernel", "reference", "probe", "word"),
    [
        ("shuffled_sum", "total", "repeat", "nondeterministic"),
        ("dense_only", "doubled", "layout", "refuses_layouts"),
        ("drops_nan", "relu", "special", "finite_only"),
        ("last_largest", "first_largest", "special:ties", "any_tie_order"),
        ("flushes", "same", "special", "flushes_subnormals"),
    ],
)
def test_the_message_names_the_declaration_that_allows_it(opvet, kernel, reference, probe, word):
    undeclared = run_kernel(opvet, kernel, reference, (4096,), "--probe", probe)
    assert undeclared.status("case") == "fail"
    assert f"`{word}`" in undeclared.said("case")
    assert run_kernel(opvet, kernel, reference, (4096,), "--probe", probe, contract=word).not_passed() == {}


@pytest.mark.parametrize(
    ("kernel", "shape", "step"),
    [("channels_first", (2, 3, 4, 5), "layout:channels_last"), ("reads_past_end", (64,), "layout:page_end")],
)
def test_placements(opvet, kernel, shape, step):
    assert run_kernel(opvet, kernel, "doubled", shape).status("case") == "pass"
    assert run_kernel(opvet, kernel, "doubled", shape, "--probe", step).status("case") == "fail"


def test_a_rounded_mean_is_no_fault_on_large_values(opvet):
    """Two values always normalise to -1 and 1, so moving the inputs shows none of that rounding."""
    run = run_kernel(opvet, "welford_pairs", "layer_norm", (500, 2), "--probe", "special:large")
    assert run.not_passed() == {}


def test_a_constant_factor_is_not_blamed_on_precision(opvet):
    run = run_kernel(opvet, "divides_by_one_more", "row_mean", (64, 4096))
    assert run.kinds("case") == {"value"} and "contract" not in run.said("case")


def test_a_reference_that_overflows_is_named_and_the_kernel_is_not(opvet):
    wide = {"tensor_dtypes": ("float64",)}
    probed = run_kernel(opvet, "scaled_norm", "plain_norm", (8,), "--probe", "special:huge", **wide)
    assert probed.code == 0 and "the reference's intermediate values overflow" in probed.said("case")
    wide["input_data_ranges"] = ((1e200, 2e200),)
    for kernel, reference in (("scaled_norm", "plain_norm"), ("plain_norm", "scaled_norm")):
        run = run_kernel(opvet, kernel, reference, (8,), **wide)
        assert (run.code, "only the reference" in run.said("case")) == (1, reference == "plain_norm")


def test_special_values_stay_inside_a_stated_range(opvet):
    run = run_kernel(opvet, "drops_nan", "relu", (64,), "--probe", "special", input_data_ranges=((-5, 5),))
    assert run.not_passed() == {}


def test_a_deterministic_level_overrides_the_declaration(opvet):
    run = run_kernel(opvet, "shuffled_sum", "total", (4096,), "--dl", "1", contract="nondeterministic")
    assert run.kinds("case") == {"nondeterministic"}


def test_a_misspelt_probe_is_refused(opvet):
    run = run_kernel(opvet, "flushes", "same", (4,), "--probe", "layuot")
    assert run.code == 2
    assert "did you mean 'layout'" in run.text
