"""Made-up cases keep the example's structure, and stay within what the operator offers."""

import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

from opvet import check

sys.path.insert(0, str(Path(__file__).parent / "operators"))
import structured as ops
from structured import normal

SLOTS = np.random.default_rng(0).permutation(128)[:12]
LABELS = normal(6, 50), np.array([3, -100, 41, 7, 7, 0])
CACHE = normal(128, 5), normal(12, 5), SLOTS
PACKED = normal(40, 3), np.array([0, 10, 15, 40], np.int32), 25
PAGED = normal(20, 8, 5), SLOTS.argsort().reshape(3, 4), np.array([30, 9, 17])
POSITIONS = normal(6, 5), normal(40, 5), np.arange(6)
PADDED = normal(3, 16), np.arange(16) < np.array([[16], [5], [9]])
CAUSAL = normal(16, 16), np.tril(np.ones((16, 16), bool))
GROUPS = normal(3, 128), normal(3, 4)
X = normal(4, 8)


@pytest.fixture
def failure(tmp_path):
    def message(*arguments, **keywords):
        with pytest.raises(AssertionError) as caught:
            check(*arguments, **{"cases": 30, "probe": "none", "out": tmp_path / "out"} | keywords)
        return str(caught.value)

    return message


@pytest.mark.parametrize(
    ("kernel", "reference", "example", "structure"),
    [
        (ops.pick_kernel, ops.pick, LABELS, "'is': 'indices', 'of': (0, 1), 'sentinel': -100"),
        (ops.store_last_first, ops.store, CACHE, "'is': 'distinct', 'of': (0, 0)"),
        (ops.segment_sums_kernel, ops.segment_sums, PACKED, "'is': 'offsets', 'of': (0, 0)"),
        (ops.paged_sum_kernel, ops.paged_sum, PAGED, "'is': 'lengths', 'of': [(1, 1), (0, 1)]"),
        (ops.shift_by_slice, ops.shift, POSITIONS, "'is': 'positions', 'of': (1, 0)"),
        (ops.masked_by_count, ops.masked, PADDED, "'padding'"),
        (ops.dequantise_kernel, ops.dequantise, GROUPS, ", 33)"),
        (ops.rotate_by_first_half, ops.rotate, (X, np.tile(normal(4, 4), 2)), "'equal_halves'"),
    ],
)
def test_a_kernel_may_count_on_its_example_s_structure(kernel, reference, example, structure, tmp_path):
    check(kernel, reference, *example, cases=25, probe="layout:broadcast,special:ties", out=tmp_path)
    assert structure in (tmp_path / "explored.csv").read_text()


@pytest.mark.parametrize(
    ("kernel", "reference", "example", "smallest"),
    [
        (ops.pick_in_a_byte, ops.pick, LABELS, r"\d{3}\], int64 \[\d+\] \(indices"),
        (ops.accumulate_without_atomics, ops.accumulate, CACHE, r"int64 \[2\] \(indices"),
        (ops.segment_sums_never_empty, ops.segment_sums, PACKED, r"\(offsets, edge empty\)"),
        (ops.paged_sum_of_four_pages, ops.paged_sum, PAGED, r"\(lengths"),
        (ops.shift_from_zero, ops.shift, POSITIONS, r"\(positions, edge"),
        (ops.masked_but_for_a_first_tile, ops.masked, CAUSAL, r"65\] \(causal, edge"),
        (ops.dequantise_whole_groups, ops.dequantise, GROUPS, r"float32 \[1, 1\], float32 \[1, 1\]"),
    ],
)
def test_a_fault_within_the_structure_is_shrunk_and_replays(
    kernel, reference, example, smallest, failure, opvet
):
    message = failure(kernel, reference, *example)
    assert re.search(f"smallest: .*{smallest}", message), message
    again = opvet(*shlex.split(re.search("replay: (.*)", message)[1])[1:])
    assert again.code == 1 and "1 failed" in again.text


@pytest.mark.parametrize("classes", [50, 300])
def test_a_sentinel_that_only_the_reference_knows_is_tried(failure, classes):
    def first_class_if_ignored(logits, labels):
        return logits[np.arange(len(labels)), np.maximum(labels, 0)]

    example = normal(6, classes), np.array([3, 9, 41, 7, 7, 0])
    assert "edge ignored" in failure(first_class_if_ignored, ops.pick, *example, vary="edges")
    check(ops.pick_kernel, ops.pick, *example, cases=10, probe="none", vary="edges")


def test_shrinking_keeps_to_the_output_that_was_wrong(failure):
    def two_faults(x):
        return 2 * x + (len(x) < 3), 3 * x + (len(x) >= 5)

    message = failure(two_faults, lambda x: (2 * x, 3 * x), normal(9), cases=1, vary="sizes")
    assert "output 1" in message and "smallest: float32 [5]" in message


def test_a_sentinel_is_tried_on_an_example_of_one_row(failure):
    def first_class_if_ignored(x, y):
        return x[np.arange(len(y)), np.maximum(y, 0)]

    assert "edge ignored" in failure(first_class_if_ignored, ops.pick, normal(1, 50), np.array([3]), cases=60)


def test_indices_are_found_where_the_reference_skips_the_first(failure):
    def shifted(pick):
        return lambda x, t: pick(x[:-1], t[1:])

    def first_class_if_ignored(x, t):
        return x[np.arange(len(t)), np.maximum(t, 0)]

    example = normal(7, 50), np.array([3, 9, 41, 7, 7, 0, 5])
    assert "edge ignored" in failure(
        shifted(first_class_if_ignored), shifted(ops.pick), *example, vary="edges"
    )
    check(shifted(ops.pick_kernel), shifted(ops.pick), *example, cases=10, probe="none", vary="edges")


def test_only_a_reference_that_provides_for_negative_indices_singles_out_minus_one(failure):
    def from_the_end(table, ids):
        return table[ids]

    def masked(table, ids):
        return np.where((ids >= 0)[:, None], table[np.maximum(ids, 0)], 0)

    def matched(table, ids):
        return (ids[:, None] == np.arange(len(table))) @ table

    example = normal(50, 4), np.array([3, 9, 41, 7, 7, 0])
    assert "edge ignored with -1," in failure(from_the_end, masked, *example, vary="edges")
    check(from_the_end, matched, *example, cases=10, probe="none", vary="edges")


def test_a_reference_that_clamps_singles_out_only_what_it_masks(failure):
    def clamped(x, y):
        return x[np.arange(len(y)), np.maximum(y, 0)]

    def masked(x, y):
        return clamped(x, y) * (y != -100)

    def only_for_its_sentinel(x, y):
        return x[np.arange(len(y)), np.abs(y) % x.shape[1]] * (y != -100)

    example = normal(6, 70), np.array([3, 9, 41, 7, 7, 0])
    assert "edge ignored with -100" in failure(clamped, masked, *example, vary="edges")
    check(only_for_its_sentinel, masked, *example, cases=10, probe="none", vary="edges")


def test_a_valid_class_is_tried_as_the_ignored_one(failure):
    def ignoring(x, y, ignore_index=-100):
        return np.where(y == ignore_index, 0, x[np.arange(len(y)), np.maximum(y, 0)])

    def only_its_own(x, y, ignore_index=-100):
        return np.where(y == ignore_index, 0, x[np.arange(len(y)), np.abs(y) % x.shape[1]])

    assert "ignore_index=0" in failure(lambda x, y, ignore_index=-100: ignoring(x, y), ignoring, *LABELS)
    check(only_its_own, ignoring, *LABELS, cases=40, probe="none")


@pytest.mark.parametrize("classes", [50, 100, 300])
def test_a_reference_that_counts_from_the_end_has_no_sentinel(classes):
    def gather(logits, labels):
        return logits[np.arange(len(labels)), labels]

    example = normal(6, classes), np.array([3, 9, 41, 7, 7, 0])
    check(
        lambda logits, labels: gather(logits, np.abs(labels)),
        gather,
        *example,
        cases=10,
        probe="none",
        vary="edges",
    )


def counted(ids):
    return np.bincount(ids.ravel(), minlength=8)


def squared_error(x, t):
    return (x - t.astype(x.dtype)) ** 2


PLAIN = np.array([[3, 0, 7], [1, 1, 5], [6, 2, 4], [0, 7, 3]])


@pytest.mark.parametrize(
    ("heedless", "reference", "example", "sentinel"),
    [
        (lambda ids: counted(np.abs(ids)), lambda ids: counted(ids[ids != -1]), [PLAIN], -1),
        (lambda ids: counted(np.abs(ids)), lambda ids: counted(ids[ids >= 0]), [PLAIN], -1),
        (squared_error, lambda x, t: squared_error(x, t) * (t != -100), [normal(4, 3), PLAIN], -100),
        (
            squared_error,
            lambda x, t: np.where(t == -1, x, squared_error(x, t)),
            [normal(4, 3), PLAIN % 2],
            -1,
        ),
    ],
)
def test_a_sentinel_is_tried_among_plain_integers(failure, capsys, heedless, reference, example, sentinel):
    assert f"with {sentinel} among its values" in failure(heedless, reference, *example, vary="edges")
    check(lambda *values: reference(*values), reference, *example, cases=10, probe="none", vary="edges")
    assert f"but for {sentinel}" in capsys.readouterr().err


@pytest.mark.parametrize(
    "reference",
    [
        squared_error,
        lambda x, t: x * (t % 2).astype(x.dtype),
        lambda x, t: x * (t != 0),
        lambda x, t: x * np.maximum(t, 0).astype(x.dtype),
        lambda x, t: x * np.exp2(t.astype(x.dtype)),
        lambda x, t: x * np.arange(100, dtype=x.dtype)[t],
        lambda x, t: x * (t[..., None] == np.arange(20)).sum(-1, dtype=x.dtype),
    ],
)
def test_plain_integers_get_no_sentinel_that_the_reference_does_not_provide_for(reference):
    def only_from_zero(x, t):
        return np.where(t < 0, 7, reference(x, t))

    check(only_from_zero, reference, normal(4, 3), PLAIN + 9, cases=10, probe="none", vary="edges")


def scaled_along(x, scale, axis):
    """Like many a reference, it does not look at the scale's shape."""
    lines = np.moveaxis(x, axis, -1)
    return np.moveaxis(lines * np.resize(scale, lines.shape[-1]), -1, axis)


def test_an_input_that_lies_along_an_axis_follows_it(failure, capsys):
    scale = normal(4, 1)
    check(lambda x, scale, axis: x * scale, scaled_along, X, scale, 0, cases=30, probe="none")
    assert "other values of axis" in capsys.readouterr().err
    by_rows = failure(lambda x, scale, axis: scaled_along(x, scale, 0), scaled_along, X, scale, 0)
    assert "axis=" in by_rows and "which the example does not have" in by_rows


def test_an_input_that_fits_the_axis_by_chance_stays_as_it_is(capsys):
    def with_row_bias(x, bias, axis):
        return (x.astype(float) + np.resize(bias, (*x.shape[:-1], 1))).max(axis).astype(x.dtype)

    def reference(x, bias, axis):
        return (x + bias).max(axis)

    check(with_row_bias, reference, X, normal(4, 1), 0, cases=30, probe="none", vary="-empty")
    assert "other values of axis" in capsys.readouterr().err


def test_an_edge_is_left_out_where_the_reference_gives_nan():
    def mean(x, lengths):
        return np.array(
            [row[:length].sum() / np.float32(length) for row, length in zip(x, lengths, strict=True)], x.dtype
        )

    def kernel(x, lengths):
        return ops.wide(mean, x, np.maximum(lengths, 1))

    check(kernel, mean, X, np.array([8, 3, 5, 1]), cases=15, probe="none", vary="edges")


@pytest.mark.parametrize(
    "cells",
    [
        {"input_structures": (None, {"is": "offsets", "of": (0, 0)}), "attributes": {"max_seqlen": 40}},
        {"attributes": {"max_seqlen": 25, "cu_seqlens": [0, 10, 15, 40]}},
    ],
)
def test_a_table_states_offsets_or_spells_them_out(opvet, cells):
    opvet.write("structured.py", Path(ops.__file__).read_text())
    row = {
        "testcase_name": "row",
        "api_name": "structured.segment_sums_kernel",
        "golden_api": "structured.segment_sums",
    }
    row |= {"tensor_view_shapes": ((40, 3), (4,)), "tensor_dtypes": ("float32", "int32")}
    run = opvet("explore", opvet.table("cases.csv", [row | cells]), "--cases", 20, "--probe", "none")
    assert (run.code, len(run.records)) == (0, 20)
    assert "((129, " in (run.out / "explored.csv").read_text()


def affine(x, weight=None, bias=None, floor=0.0):
    return np.maximum(x * (1 if weight is None else weight) + (0 if bias is None else bias), floor)


def test_optional_tensors_are_left_out_and_defaults_are_varied(failure):
    def needs_weight(x, weight=None, bias=None):
        return affine(x, weight, None if weight is None else bias)

    def ignores_floor(x, weight=None, floor=0.0):
        return affine(x, weight)

    assert "input 1 (weight) left out" in failure(
        needs_weight, affine, X, normal(8), normal(8), vary="optional"
    )
    assert 'vary="-floor"' in failure(ignores_floor, affine, X, vary="attributes")
    check(ignores_floor, affine, X, cases=5, probe="none", vary="-floor")


def test_a_flag_keeps_to_the_values_that_mean_something(failure):
    def reference(x, negated, power):
        return (-x if negated else x) * 2.0**power

    def kernel(x, negated, power):
        return reference(x, negated == 1, power)

    check(kernel, reference, X, 0, 0, cases=5, probe="none", vary="attributes")
    assert "power=" in failure(
        lambda x, negated, power: kernel(x, negated, power % 2), reference, X, 0, 0, vary="attributes"
    )


def test_a_failure_outside_the_example_names_the_keyword_that_ends_it(failure):
    def kernel(x):
        return x * (2 if x.ndim == 2 and x.dtype == np.float32 else 3)

    message = failure(kernel, lambda x: x + x, X, cases=12)
    assert 'vary="-ranks"' in message and 'dtypes="float32"' in message
    check(kernel, lambda x: x + x, X, cases=12, probe="none", vary="-ranks", dtypes=[np.float32])
    with pytest.raises(ValueError, match="did you mean 'ranks'"):
        check(kernel, lambda x: x + x, X, vary="rank")


def test_what_either_side_refuses_is_not_offered():
    def kernel(x, factor):
        assert x.dtype.kind == "f"
        if x.ndim != 2 and x.size < 30:
            raise ValueError("a small case must be a matrix")
        return x * factor + (x.dtype == np.float16)

    def reference(x, factor):
        if x.dtype == np.float16:
            raise TypeError("unsupported dtype")
        return x * factor

    check(kernel, reference, X, 2.0, cases=40, probe="none")


def test_broadcasting_is_not_offered_only_where_most_of_it_is_wrong(failure):
    def reference(x, weight, bias):
        return x * weight + bias

    def kernel(wrong):
        return lambda x, weight, bias: (
            reference(x, weight, bias) + wrong(x.shape[-1:], weight.shape, bias.shape)
        )

    example = X, normal(8), normal(8)
    check(
        kernel(lambda *shapes: len(set(shapes)) > 1),
        reference,
        *example,
        cases=5,
        probe="none",
        vary="broadcasts",
    )
    assert "(bias) of rank 0" in failure(
        kernel(lambda x, weight, bias: bias == ()), reference, *example, vary="broadcasts"
    )


def test_two_like_operands_offer_broadcasting_once_one_broadcast_is_right(failure):
    def kernel(right):
        return lambda x, y: x + y + (x.shape != y.shape and not right(y))

    options = {"cases": 5, "probe": "none", "vary": "broadcasts"}
    check(kernel(lambda y: False), lambda x, y: x + y, X, X, **options)
    assert 'vary="-broadcasts"' in failure(kernel(lambda y: y.ndim == 0), lambda x, y: x + y, X, X, **options)


def test_mixed_dtypes_are_offered_only_where_the_result_is_promoted(failure):
    def promotes_wrongly(x, y):
        return x + y + (x.dtype != y.dtype)

    options = {"cases": 5, "probe": "none", "vary": "dtypes"}
    check(lambda x, y: x + y.astype(x.dtype), lambda x, y: x + y, X, X, **options)
    assert "dtypes=" in failure(promotes_wrongly, lambda x, y: x + y, X, X, **options)


def doubled(x):
    return x + x


def test_an_empty_batch_may_only_be_declined_on_purpose(failure, capsys):
    def divides_by(axis):
        return lambda x: x * (2 * x.shape[axis] // x.shape[axis])

    def asserts_rows(x):
        assert len(x) > 0
        return 2 * x

    options = {"cases": 40, "probe": "none", "vary": "sizes"}
    for kernel, axis in ((divides_by(1), "x[1]"), (asserts_rows, "x[0]")):
        check(kernel, doubled, X, **options)
        assert f"empty along {axis} were not explored" in capsys.readouterr().err
    assert "ZeroDivisionError" in failure(divides_by(0), doubled, X, **options)


def test_a_stated_limit_is_kept_to_and_what_lies_within_it_is_still_tested(failure, capsys):
    def kernel(declines, factor=lambda width: 2):
        def scale(x):
            if declines(x.shape[1]):
                raise ValueError("not for this width")
            return x * factor(x.shape[1])

        return scale

    def past_a_buffer(x):
        buffer = np.empty((len(x), 64), x.dtype)[:, : x.shape[1]]
        return np.add(x, x, out=buffer)

    options = {"cases": 60, "probe": "none", "vary": "sizes"}
    check(kernel(lambda width: width > 64), doubled, X, **options)
    assert "sizes of x[1] past 64 were not explored" in capsys.readouterr().err
    wrong_at_the_limit = kernel(lambda width: width > 64, lambda width: 2 + (width == 64))
    assert ", 64]" in failure(wrong_at_the_limit, doubled, X, **options)
    assert "not for this width" in failure(kernel(lambda width: width % 4), doubled, X, **options)
    assert "broadcast" in failure(past_a_buffer, doubled, X, **options)


def test_a_layout_may_only_be_declined_on_purpose(failure, capsys):
    def asserts_dense(x):
        assert x.flags.c_contiguous
        return 2 * x

    def takes_it_for_dense(x):
        return 2 * np.frombuffer(x, x.dtype).reshape(x.shape)

    options = {"cases": 3, "probe": "layout:stepped", "vary": "edges"}
    check(asserts_dense, doubled, X, **options)
    assert "some layouts were not explored" in capsys.readouterr().err
    assert "refuses_layouts" in failure(takes_it_for_dense, doubled, X, **options)


def triangular(size=8, columns=3, *, dtype, generator):
    matrix = np.tril(generator.uniform(-1, 1, (size, size))) / max(size, 1) + 2 * np.eye(size)
    return matrix.astype(dtype), generator.standard_normal((size, columns)).astype(dtype), size


def product(matrix, x, size):
    return matrix @ x


def test_inputs_builds_the_arguments_and_still_shrinks(failure, opvet):
    def kernel(matrix, x, size):
        assert size == len(matrix) and (np.diag(matrix) >= 1).all()
        return ops.wide(product, np.tril(matrix), x, size)

    def faulty(matrix, x, size):
        return kernel(matrix, x, size) * (1 + (size > 20))

    check(kernel, product, inputs=triangular, cases=12, probe="special:large,order")
    message = failure(faulty, product, inputs=triangular)
    assert "float32 [21, 21], float32 [21, 1]" in message
    assert "1 failed" in opvet(*shlex.split(re.search("replay: (.*)", message)[1])[1:]).text


def test_a_plugin_makes_the_inputs_of_a_row_that_has_none(opvet):
    source = """
import numpy as np
__spec__ = {"made.root": "Root"}
def root(x, scale):
    return np.sqrt(x) * scale * (1 + (x.size > 40))
class Root:
    def golden(x, scale):
        return np.sqrt(x) * scale
    def make_inputs(count=8, *, generator):
        return generator.uniform(1, 2, count).astype(np.float32), 0.5
"""
    flags = (
        opvet.table("cases.csv", [{"testcase_name": "row", "api_name": "made.root"}]),
        "--plugin",
        opvet.write("made.py", source),
    )
    assert opvet("run", *flags).code == 0
    run = opvet("explore", *flags, "--cases", 10)
    assert [one["shrunk"]["shapes"] for one in run.records.values() if one["status"] == "fail"] == [[[41]]]


def test_the_interpreter_s_limits_are_not_blamed_on_a_triton_kernel(opvet):
    kernel = """
import torch, triton, triton.language as tl
from triton.language.extra import libdevice

@triton.autotune([triton.Config({}, num_warps=4), triton.Config({}, num_warps=8)], ["count"])
@triton.jit
def _scale(x, y, count, EXTERNAL: tl.constexpr):
    at = tl.arange(0, 1024)
    values = tl.load(x + at, mask=at < count).to(tl.float32)
    if EXTERNAL:
        values = libdevice.erfinv(values)
    tl.store(y + at, values * 1.3, mask=at < count)

def scale(x: torch.Tensor, external: bool, short: int):
    y = torch.empty_like(x)
    _scale[(1,)](x, y, x.numel() - short, external)
    return y

def reference(x, external, short):
    return x.double() * 1.3
"""
    opvet.write("kernel.py", kernel)
    rows = [
        ("right", "float32", False, 0),
        ("wrong", "float32", False, 1),
        ("narrow", "float8_e5m2", False, 0),
        ("external", "float32", True, 0),
    ]
    common = {"api_name": "kernel.scale", "golden_api": "kernel.reference", "tensor_view_shapes": ((1000,),)}
    table = [
        common
        | {
            "testcase_name": name,
            "tensor_dtypes": dtype,
            "attributes": {"external": external, "short": short},
        }
        for name, dtype, external, short in rows
    ]
    run = opvet("run", opvet.table("cases.csv", table), "-j", 1, env={"TRITON_INTERPRET": "1"})
    assert [run.status(name) for name, *_ in rows] == ["pass", "fail", "skip", "skip"]


@pytest.mark.parametrize(("made", "status"), [("np.abs(dims)", 0), ("np.abs(dims)[::-1]", 1)])
def test_a_list_that_is_the_shape_of_an_output_gets_no_negative_size(opvet, made, status):
    source = f"import numpy as np\ndef right(x, dims): return np.resize(x, {made})\n"
    opvet.write("own.py", source + "def unsigned(x, dims): return right(x, dims) + (min(dims) < 0)\n")
    row = {"testcase_name": "case", "op_name": "spread", "attributes": {"dims": [5, 9][:: 1 - 2 * status]}}
    row |= {"input_shapes": ((4,),), "output_shapes": ((5, 9),)}
    row |= {"input_dtypes": ("float32",), "output_dtypes": ("float32",)}
    flags = "--target", "own.unsigned", "--reference", "own.right", "--vary", "attributes", "--probe", "none"
    run = opvet("explore", opvet.table("cases.csv", [row]), *flags, "--cases", 12)
    assert run.code == status and ("it needs dims" in run.text) == bool(status), run.text
