import numpy as np


def doubled(x):
    return x + x


def doubled_in_fours(x):
    """Forgets a last block that is not full."""
    result = np.zeros_like(x)
    whole = x.size // 4 * 4
    result.flat[:whole] = 2 * x.flat[:whole]
    return result


def reference(x):
    return 2 * x
