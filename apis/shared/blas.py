"""What the references of blas.yaml use besides NumPy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def adjoint(matrix: Array) -> Array:
    return matrix.conj().T


def scaled(factor: Any, term: Array) -> Array:
    """A factor of 0 skips its term, so NaN there stays out."""
    return factor * term if factor != 0 else np.zeros_like(term)


def structured(matrix: Array, other: Array) -> Array:
    """A product in which the zeros of a band or a triangle are no terms, and so meet no NaN."""
    finite = np.isfinite(other).all(axis=tuple(range(1, other.ndim)))
    if finite.all():
        return matrix @ other
    product = matrix[:, finite] @ other[finite]
    for index in np.flatnonzero(~finite):
        stored = matrix[:, index] != 0
        product[stored] += np.multiply.outer(matrix[stored, index], other[index])
    return product


def from_diagonals(stored: Array, uplo: str, diag: str) -> Array:
    """The triangle whose diagonals are the rows of `stored`, from the highest down."""
    reach, order = stored.shape[0] - 1, stored.shape[1]
    rows, columns = np.indices((order, order))
    line = rows - columns + (reach if uplo == "UPPER" else 0)
    full = np.where((line >= 0) & (line <= reach), stored[line.clip(0, reach), columns], 0)
    return np.where(rows == columns, 1, full) if diag == "UNIT" else full


def norm(x: Array) -> Any:
    """Without overflow or underflow on the way."""
    return np.nan if np.isnan(x).any() else np.hypot.reduce(abs(x), initial=0)


def one_norms(x: Array) -> Array:
    """BLAS measures a complex number by the sum of its parts."""
    return abs(x.real) + abs(x.imag)


def position(pick: Any, x: Array, dtype: str, first: int) -> int:
    """In the routine's own precision, since that decides what is a tie. NaN wins only by coming first."""
    if x.size == 0:
        return 0
    sizes = one_norms(x.astype(dtype))
    return first if np.isnan(sizes[0]) else int(pick(np.where(np.isnan(sizes), sizes[0], sizes))) + first


def givens(a: Array, b: Array, dtype: str = "float64") -> tuple[Any, ...]:
    """The r, z, c and s of a real rotg. Whether c is 0 is decided in the routine's own precision."""
    if b == 0:
        return a, 0.0, 1.0, 0.0
    if a == 0:
        return b, 1.0, 0.0, 1.0
    scale = max(abs(a), abs(b))
    length = np.copysign(np.hypot(a / scale, b / scale), a if abs(a) > abs(b) else b)
    c, s = a / scale / length, b / scale / length
    return scale * length, s if abs(a) > abs(b) else 1 / c if np.asarray(c, dtype) != 0 else 1.0, c, s


def complex_givens(a: Array, b: Array) -> tuple[Any, ...]:
    """The r, c and s of a complex rotg."""
    length = np.hypot(abs(a), abs(b))
    phase = a / abs(a)
    return phase * length, abs(a) / length, phase * b.conj() / length


def modified_rotation(d1: Any, d2: Any, x1: Any, y1: float) -> tuple[Any, ...]:
    """The d1, d2, x1 and parameters of rotmg. Parameters that the flag implies are left as zeros."""
    p1, p2 = d1 * x1, d2 * y1
    if d1 >= 0 and p2 == 0:
        return d1, d2, x1, np.array([-2.0, 0, 0, 0, 0])
    keeps_order = abs(p1 * x1) > abs(p2 * y1)
    if d1 < 0 or (d2 < 0 and not keeps_order):
        return 0.0, 0.0, 0.0, np.array([-1.0, 0, 0, 0, 0])
    h = np.array([[1, p2 / p1], [-y1 / x1, 1]] if keeps_order else [[p1 / p2, 1], [-1, x1 / y1]])
    growth = h[0, 0] * h[1, 1] - h[0, 1] * h[1, 0]
    weights = np.array([d1, d2] if keeps_order else [d2, d1]) / growth
    # Weights are brought back between 4096^-2 and 4096^2, and the rows of h make up for it.
    scales = np.ones(2)
    for row, weight in enumerate(weights):
        while 0 < abs(weight) < np.inf and not 2.0**-24 < abs(weight) / scales[row] ** 2 < 2.0**24:
            scales[row] *= 4096 if abs(weight) > 1 else 1 / 4096
    flag = -1 if (scales != 1).any() else 0 if keeps_order else 1
    stored = {-1: 1, 0: 1 - np.eye(2), 1: np.eye(2)}[flag] * h * scales[:, None]
    length = (x1 if keeps_order else y1) * growth * scales[0]
    return *(weights / scales**2), length, np.array([flag, *stored.T.flat])
