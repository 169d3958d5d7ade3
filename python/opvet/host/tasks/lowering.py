"""Halves a task's sizes until it is small enough to be judged in float64 on a CPU."""

from collections.abc import Callable, Iterator

Sizes = dict[str, int]

MOST_ELEMENTS = 1 << 18
_LEAST_HALVED = 16
_LEAST_HALVED_BATCH = 4
_GROUP = 16


def _is_batch(name: str) -> bool:
    return "batch" in name.lower()


def _is_count(name: str) -> bool:
    return "group" in name.lower() or "head" in name.lower()


def is_size(name: str, value: int) -> bool:
    """Smaller numbers are strides, paddings, axes and the like, for which a solution may be specialised."""
    return value >= (_LEAST_HALVED_BATCH if _is_batch(name) else _LEAST_HALVED)


def _half(size: int) -> int:
    """An odd size is there to leave a partial block, so it stays odd."""
    return size // 2 | size % 2


def _steps(sizes: Sizes, free: list[str]) -> Iterator[tuple[list[str], float]]:
    """Sizes to halve together, and the share of the elements that may be left afterwards."""
    # Rows keep their length for as long as fewer of them will do.
    if batches := list(filter(_is_batch, free)):
        yield batches, 0.75
    for value in sorted({sizes[name] for name in free}, reverse=True):
        equal = [name for name in free if sizes[name] == value]
        # A norm over groups of one or two values gives little but rounding.
        if counts := [name for name in free if _is_count(name) and value > sizes[name] > value / _GROUP / 2]:
            yield equal + counts, 1
        yield equal, 1
        yield from (([name], 1) for name in equal if len(equal) > 1)
    if len(free) > 1:
        yield free, 1


def lowered(sizes: Sizes, free: list[str], elements: Callable[[Sizes], int | None]) -> Sizes:
    """`elements` counts what the task holds at those sizes, and gives None where it refuses them."""
    count = elements(sizes)
    while count is not None and count > MOST_ELEMENTS:
        for names, share in _steps(sizes, [name for name in free if is_size(name, sizes[name])]):
            smaller = sizes | {name: _half(sizes[name]) for name in names}
            fewer = elements(smaller)
            if fewer is not None and fewer < share * count:
                sizes, count = smaller, fewer
                break
        else:
            break
    return sizes
