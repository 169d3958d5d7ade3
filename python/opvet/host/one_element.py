"""TTK's goldens call `int()` and `float()` on inputs of shape (1,), which NumPy 2.4 no longer allows."""

import operator
from typing import Any

import numpy as np


class OneElement(np.ndarray[Any, Any]):
    def __int__(self) -> int:
        return int(self.item())

    def __index__(self) -> int:
        return operator.index(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False, /) -> Any:
        """Only results of one element stay of this class."""
        plain = np.asarray(result)
        if plain.ndim == 0:
            return plain[()]
        return plain.view(OneElement) if plain.size == 1 else plain
