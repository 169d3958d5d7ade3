"""How LAPACK stores its factors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def multiplied_factors(factors: NDArray[Any], pivots: NDArray[Any]) -> NDArray[Any]:
    """P L U. Pivots count from 1, and one that is out of range gives NaN."""
    rows, rank = len(factors), len(pivots)
    product = (np.tril(factors, -1)[:, :rank] + np.eye(rows, rank)) @ np.triu(factors)[:rank]
    for row, pivot in reversed(list(enumerate(pivots))):
        if not row < pivot <= rows:
            return product * np.nan
        product[[row, pivot - 1]] = product[[pivot - 1, row]]
    return product


def symmetric(matrix: NDArray[Any], uplo: str) -> NDArray[Any]:
    lower = np.tril(matrix if uplo == "L" else matrix.T)
    return lower + np.tril(lower, -1).T
