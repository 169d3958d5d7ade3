"""The inputs and result of each cube call, as bytes. The numbers are small and whole, so sums are exact."""

import functools

import numpy as np
from ml_dtypes import bfloat16, float4_e2m1fn, float8_e4m3fn

__golden__ = {"kernel": {"cube_calls": "golden"}}
__input__ = {"kernel": {"cube_calls": "inputs"}}

RANDOM = np.random.default_rng(7)
A, B, BIAS = (RANDOM.integers(-7, 8, shape) for shape in ((30, 60), (60, 64), 64))
PICTURE, FILTER = RANDOM.integers(-7, 8, (11, 6, 16)), RANDOM.integers(-7, 8, (64, 64))
BATCHES_OF_A, BATCHES_OF_B = RANDOM.integers(-7, 8, (4, 30, 60)), RANDOM.integers(-7, 8, (2, 60, 64))
C = A @ B
# Numbers that a 4-bit float holds, with a power of two for each 32 along k.
DEEP_A, DEEP_B = (RANDOM.integers(-4, 5, shape) for shape in ((30, 128), (128, 64)))
POWERS_OF_A, POWERS_OF_B = (RANDOM.integers(-2, 3, (side, 4)) for side in (30, 64))
SCALED = (DEEP_A * 2.0 ** POWERS_OF_A.repeat(32, 1)) @ (DEEP_B * 2.0 ** POWERS_OF_B.repeat(32, 1).T)
SCALES, OFFSETS = np.arange(1, 65, dtype=np.float32) / 64, np.arange(-32, 32)
WORDS = SCALES.view(np.uint32) | (OFFSETS & 511) << 37 | 1 << 46
ONLY_ON_950 = {"whole_bytes", "whole_floats", "by_columns", "from_vector_cores", "small_floats", "to_columns"}
ONLY_ON_950 |= {"to_vector_cores", "scaled", "scaled_nibbles", "matmul_scaled", "matmul_scaled_turned"}
ONLY_ON_950 |= {"packed_convolution"}
ONLY_ON_910B = {"nibbles"}
f2, f4, i1, i4 = np.float16, np.float32, np.int8, np.int32


def strips(matrix, width=16, rows=None):
    padded = np.pad(matrix, ((0, (rows or len(matrix)) - len(matrix)), (0, -matrix.shape[1] % width)))
    return padded.reshape(len(padded), -1, width).swapaxes(0, 1)


def quantized(scale, offset):
    return np.clip(np.clip(np.rint(C * scale), -256, 255) + offset, -128, 127).astype(i1)


def nibbles(matrix):
    return (matrix[:, ::2] & 15 | matrix[:, 1::2] << 4).astype(np.uint8)


def small_nibbles(matrix):
    return nibbles(matrix.astype(float4_e2m1fn).view(np.uint8))


def scales(arrange_a, arrange_b):
    """Those of A, and from byte 128 those of B."""
    of_a, of_b = arrange_a(POWERS_OF_A).ravel(), arrange_b(POWERS_OF_B).ravel()
    return (np.concatenate([np.resize(of_a, 128), of_b]) + 127).astype(np.uint8)


def by_pairs(powers):
    return powers.reshape(-1, 2, 2).swapaxes(0, 1)


def in_fractals(powers):
    return np.pad(powers, ((0, -len(powers) % 16), (0, 0))).reshape(-1, 16, 2, 2).swapaxes(1, 2)


def tiles_of(triangle):
    return np.kron(triangle(np.ones((2, 2))), np.ones((16, 32)))[:30]


def windows():
    padded = np.pad(PICTURE, ((1, 0), (1, 0), (0, 0)), constant_values=3)
    return np.array([padded[y : y + 3 : 2, x : x + 2].ravel() for y in range(0, 10, 2) for x in range(6)])


def case(result, kind=f2, a=A, b=B.T, extra=BIAS):
    return a.astype(kind), b.astype(kind), extra, result


def basic():
    filled = np.concatenate([np.full((3, 60), 2), A[3:]])
    fractals = scales(in_fractals, in_fractals)
    bytes_ = quantized(0.75, -5)
    return {
        "squares_of_bytes": case(C.astype(i4), i1, b=B),
        "squares_of_halves": case(C.astype(f4), b=B),
        "squares_of_floats": case(C.astype(f4), f4, b=B),
        "whole_bytes": case(C.astype(i4), i1, b=B),
        "whole_floats": case(C.astype(f4), f4, b=B),
        "pictures_of_floats": case(C.astype(f4), f4, a=A.T, b=B),
        "convolution": case((windows() @ FILTER).astype(f4), a=PICTURE, b=FILTER.T),
        "packed_convolution": case((windows() @ FILTER).astype(f4), a=PICTURE, b=FILTER),
        "by_columns": case(C.astype(f4), a=A.T),
        "fractals_from_global": case(C.astype(f4), a=strips(A, rows=32).reshape(8, -1)[::-1]),
        "filled": case((filled @ B).astype(f4)),
        "from_vector_cores": case(C.astype(f4), a=np.pad(A, ((0, 0), (0, 4)))),
        "halves": case(C.astype(f4)),
        "bfloats": case(C.astype(f4), bfloat16),
        "floats": case((C * (1 + 2**-12)).astype(f4), f4, a=A * (1 + 2**-12)),
        "hf32": case(C.astype(f4), f4, a=A * (1 + 2**-12)),
        "bytes": case(C.astype(i4), i1),
        "small_floats": case(C.astype(f4), float8_e4m3fn),
        "nibbles": case(C.astype(i4), np.uint8, a=nibbles(A), b=nibbles(B.T)),
        "scaled": case(SCALED.astype(f4), float8_e4m3fn, DEEP_A, DEEP_B.T, fractals),
        "scaled_nibbles": case(
            SCALED.astype(f4), np.uint8, small_nibbles(DEEP_A), small_nibbles(DEEP_B), fractals
        ),
        "float_bias": case((C + BIAS).astype(f4), extra=BIAS.astype(f4)),
        "half_bias": case((C + BIAS).astype(f4), extra=BIAS.astype(f2)),
        "vector": case(C[0].astype(f4)),
        "twice_with_unit_flags": case((2 * C).astype(f4)),
        "to_halves_with_relu": case(np.maximum(C, 0).astype(f2)),
        "to_bfloats": case(C.astype(bfloat16)),
        "dequantized": case((C * 0.75).astype(f2), i1),
        "quantized": case(bytes_),
        "requantized_by_column": case(quantized(SCALES, OFFSETS), i1, extra=WORDS),
        "to_fractals": case(strips(C).astype(f4)),
        "to_merged_fractals": case(np.concatenate([bytes_[:, :32].ravel(), bytes_[:, 32:48].ravel()])),
        "to_split_fractals": case(strips(C, 8).astype(f4)),
        "two_matrices": case(strips(C, 32).astype(f4)),
        "to_columns": case(C.T.astype(f4)),
        "added_atomically": case((2 * C).astype(f4)),
        "by_registers": case(quantized(SCALES, OFFSETS), i1, extra=WORDS),
        "scales_by_register": case(quantized(SCALES, OFFSETS), i1, extra=WORDS),
        "back_to_l1": case((C[:, :60] @ B).astype(f4)),
        "to_vector_cores": case(C.astype(f4)),
    }


def matmuls():
    tiles = np.concatenate([C[r : r + 16, c : c + 32].ravel() for c in (0, 32) for r in (0, 16)]).astype(f4)
    batches = BATCHES_OF_A @ BATCHES_OF_B.repeat(2, axis=0)
    return {
        "matmul": case(C.astype(f4), b=B),
        "matmul_on_all_cores": case((C + BIAS).astype(f4), b=B, extra=BIAS.astype(f4)),
        "matmul_into_ub": case(tiles, b=B),
        "matmul_ahead_into_ub": case(tiles, b=B),
        "matmul_of_columns": case(C.T.astype(f4), a=A.T, b=B),
        "matmul_of_fractals": case(strips(C).astype(f4), a=strips(A, rows=32), b=strips(B, rows=64)),
        "matmul_transposed": case(C.astype(f4), a=A.T),
        "matmul_in_two_steps": case(C.astype(f4), b=B),
        "matmul_never_in_sequence": case(
            (C + np.pad(C[:16, :16], np.c_[[0, 0], np.subtract(C.shape, 16)])).astype(f4), b=B
        ),
        "matmul_partial_sums": case(C[:16, :32].astype(f4), b=B),
        "matmul_from_the_chip": case(C.astype(f4), b=B),
        "matmul_requantized": case(quantized(SCALES, OFFSETS), i1, b=B, extra=WORDS),
        "matmul_scaled": case(SCALED.astype(f4), float8_e4m3fn, DEEP_A, DEEP_B, scales(np.array, by_pairs)),
        "matmul_scaled_turned": case(
            SCALED.astype(f4),
            np.uint8,
            small_nibbles(DEEP_A),
            small_nibbles(DEEP_B),
            scales(by_pairs, np.array),
        ),
        "matmul_upper_triangle": case((C + C * tiles_of(np.triu)).astype(f4), b=B),
        "matmul_lower_triangle": case((C + C * tiles_of(np.tril)).astype(f4), b=B),
        "matmul_batches": case(batches.astype(f4), a=BATCHES_OF_A, b=BATCHES_OF_B),
        "matmul_batches_apart": case(
            batches[::2].astype(f4), a=BATCHES_OF_A, b=np.array([strips(b, rows=64) for b in BATCHES_OF_B])
        ),
        "matmul_batches_by_heads": case(
            batches.swapaxes(0, 1).astype(f4),
            a=BATCHES_OF_A.swapaxes(0, 1),
            b=BATCHES_OF_B.transpose(2, 0, 1),
        ),
        "matmul_on_cube_core": case((C + BIAS).astype(f2), b=B, extra=BIAS.astype(f4)),
    }


@functools.cache
def cases(is_950):
    return {
        name: [np.frombuffer(part.tobytes(), np.uint8).copy() for part in parts]
        for name, parts in (basic() | matmuls()).items()
        if name not in (ONLY_ON_910B if is_950 else ONLY_ON_950)
    }


def case_of(call, is_950):
    return cases(is_950)["matmul" if call.endswith("_its_bias") else call]


def inputs(a, b, extra, call, is_950, **_):
    return case_of(call, is_950)[:3]


def golden(a, b, extra, call, is_950, **_):
    return case_of(call, is_950)[3]
