"""Operators whose inputs have a structure. Each kernel asserts what a real one would silently count on."""

from itertools import pairwise

import numpy as np

_random = np.random.default_rng(0)


def normal(*shape):
    return _random.standard_normal(shape).astype(np.float32)


def wide(reference, x, *others):
    return reference(x.astype(np.float64), *others).astype(x.dtype)


def pick(logits, labels):
    chosen = logits[np.arange(len(labels)), np.where(labels == -100, 0, labels)]
    return np.where(labels == -100, 0, chosen)


def pick_kernel(logits, labels):
    assert ((labels == -100) | ((labels >= 0) & (labels < logits.shape[1]))).all()
    return pick(logits, labels)


def pick_in_a_byte(logits, labels):
    return pick(logits, np.where(labels < 0, labels, labels % 256))


def store(cache, rows, slots):
    cache = cache.copy()
    cache[slots] = rows
    return cache


def store_last_first(cache, rows, slots):
    return store(cache, np.broadcast_to(rows, cache[slots].shape)[::-1], slots[::-1])


def accumulate(table, rows, slots):
    table = table.copy()
    np.add.at(table, slots, rows)
    return table


def accumulate_without_atomics(table, rows, slots):
    return store(table, table[slots] + rows, slots)


def segment_sums(x, cu_seqlens, max_seqlen):
    return np.stack([x[start:end].sum(0) for start, end in pairwise(cu_seqlens)])


def segment_sums_kernel(x, cu_seqlens, max_seqlen):
    lengths = np.diff(cu_seqlens)
    assert (
        cu_seqlens[0] == 0 and cu_seqlens[-1] == len(x) and lengths.min() >= 0 and lengths.max() <= max_seqlen
    )
    return wide(segment_sums, x, cu_seqlens, max_seqlen)


def segment_sums_never_empty(x, cu_seqlens, max_seqlen):
    sums = segment_sums_kernel(x, cu_seqlens, max_seqlen)
    sums[np.diff(cu_seqlens) == 0] = 1
    return sums


def paged_sum(cache, table, lengths):
    tokens = cache[table].reshape(len(table), -1, cache.shape[2])
    return np.stack([row[:length].sum(0) for row, length in zip(tokens, lengths, strict=True)])


def paged_sum_kernel(cache, table, lengths):
    assert (table >= 0).all() and (lengths <= table.shape[1] * cache.shape[1]).all()
    return wide(paged_sum, cache, table, lengths)


def paged_sum_of_four_pages(cache, table, lengths):
    return paged_sum_kernel(cache, table, np.minimum(lengths, 4 * cache.shape[1]))


def shift(x, table, positions):
    return x + table[positions]


def shift_by_slice(x, table, positions):
    return (
        x + table[positions[0] : positions[0] + len(positions)]
        if len(positions)
        else shift(x, table, positions)
    )


def shift_from_zero(x, table, positions):
    return x + table[: len(positions)]


def masked(x, mask):
    if x.ndim != 2 or x.shape != mask.shape:
        raise ValueError("a matrix and its mask")
    return np.where(mask, x, 0)


def masked_by_count(x, mask):
    return masked(x, np.arange(x.shape[1]) < mask.sum(1, keepdims=True))


def masked_but_for_a_first_tile(x, mask):
    y = masked(x, mask)
    y[~mask[:, :64].any(1) & mask[:, 64:].any(1)] = np.nan
    return y


def dequantise(x, scales):
    return x * np.repeat(scales, 32, 1)[:, : x.shape[1]]


def dequantise_kernel(x, scales):
    return dequantise(
        x, scales.ravel()[: len(x) * -(-x.shape[1] // 32)].reshape(len(x), -(-x.shape[1] // 32))
    )


def dequantise_whole_groups(x, scales):
    y = dequantise(x, scales)
    y[:, x.shape[1] // 32 * 32 :] = 0
    return y


def rotate(x, cos):
    return x * cos


def rotate_by_first_half(x, cos):
    return x * np.tile(cos[..., : cos.shape[-1] // 2], 2)
