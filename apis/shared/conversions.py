"""Sparse formats, as index arrays. Indices count from 0 unless a function is given `first`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def offsets_of(rows: Array, count: int) -> Array:
    return np.concatenate([[0], np.bincount(rows, minlength=count).cumsum()])


def rows_of(offsets: Array) -> Array:
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def by_column(columns: Array) -> Array:
    return np.argsort(columns, kind="stable")


def transposed_pattern(offsets: Array, columns: Array, count: int, first: int) -> tuple[Array, Array]:
    return offsets_of(columns - first, count) + first, rows_of(offsets)[by_column(columns)] + first


def turned(blocks: Array, outer: int) -> Array:
    """Transposes each block, which is stored flat as `outer` lines."""
    return blocks.reshape(len(blocks), outer, blocks.shape[1] // outer).swapaxes(1, 2).reshape(blocks.shape)


def in_blocks(
    rows: Array, columns: Array, values: Array, count: int, block: tuple[int, int], order: str, first: int
) -> tuple[Array, Array, Array, int]:
    """The values, offsets, indices and number of the blocks that hold an entry."""
    height, width = block
    corners, owners = np.unique(np.stack([rows // height, columns // width], 1), axis=0, return_inverse=True)
    blocks = np.zeros((len(corners), height * width), values.dtype)
    row, column = rows % height, columns % width
    blocks[owners.ravel(), row * width + column if order == "ROW" else column * height + row] = values
    return blocks, offsets_of(corners[:, 0], -(-count // height)) + first, corners[:, 1] + first, len(blocks)


def compressed(matrix: Array, form: str, first: int) -> tuple[Array, Array, Array, int]:
    """The values, row array, column array and number of the elements that are not zero."""
    rows, columns = np.nonzero(matrix.T)[::-1] if form == "CSC" else np.nonzero(matrix)
    row_array = offsets_of(rows, matrix.shape[0]) if form == "CSR" else rows
    column_array = offsets_of(columns, matrix.shape[1]) if form == "CSC" else columns
    return matrix[rows, columns], row_array + first, column_array + first, len(rows)


def chosen_blocks(matrix: Array, indices: Array, size: int) -> Array:
    """Each in column-major order."""
    down, across = matrix.shape[0] // size, matrix.shape[1] // size
    blocks = np.pad(matrix, ((0, 0), (0, size))).reshape(down, size, across + 1, size).transpose(0, 2, 3, 1)
    return blocks[np.arange(down)[:, None], np.where((indices >= 0) & (indices < across), indices, across)]


def shuffled(count: int, drawn: Array) -> Array:
    """A permutation that follows from the drawn values, and so from the case's seed."""
    keys = np.arange(count, dtype=np.uint64) + np.uint64(
        abs(np.nan_to_num(drawn.ravel()[:8]).clip(-(2**20), 2**20).sum()) * 4096
    )
    for _ in range(2):
        keys *= np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(29)
    return np.argsort(keys)


def with_nonzeros(drawn: Array, count: int) -> Array:
    """Exactly that many elements are not zero. The zeros have both signs."""
    flat = np.where(drawn == 0, 1, drawn).ravel()
    cleared = shuffled(flat.size, drawn)[count:]
    flat[cleared] = np.copysign(0, flat[cleared])
    return flat.reshape(drawn.shape)


def distinct(drawn: Array, count: int, is_sorted: bool) -> Array:
    chosen = np.resize(shuffled(count, drawn), len(drawn))
    return np.sort(chosen) if is_sorted else chosen


def scattered(vector: Array, indices: Array, values: Array) -> Array:
    result = vector.copy()
    result[indices] = values
    return result


def reordered(order: Array, *arrays: Array) -> tuple[Array, ...]:
    return tuple(array[order] for array in arrays)
