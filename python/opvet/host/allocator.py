"""Sets up glibc's allocator, from which NumPy and PyTorch take their CPU tensors."""

import ctypes
import weakref

_libc = ctypes.CDLL(None)
_libc.sbrk.restype = ctypes.c_size_t
_mallopt = _libc.mallopt

_M_MXFAST = 1
_M_TRIM_THRESHOLD = -1
_M_MMAP_MAX = -4
_M_PERTURB = -6
_KEPT_BYTES = 1 << 30

# A large result then reuses the last one's pages, where a fresh mapping would fault on each.
_mallopt(_M_MMAP_MAX, 0)
_mallopt(_M_TRIM_THRESHOLD, _KEPT_BYTES)
# An aligned block is cut from a slightly larger one. Unless the offcuts merge back, its room is too small
# for the next of its size.
_mallopt(_M_MXFAST, 0)


class _Heap:
    end_at_last_trim: int = _libc.sbrk(0)


# The bytes that were added as a guard, for each storage that the operator allocated.
guards: weakref.WeakKeyDictionary[object, range] = weakref.WeakKeyDictionary()


def fill_new_memory(byte: int | None) -> None:
    """From now on every allocation starts full of this byte; None stops that."""
    # glibc fills with the complement of the low byte, and takes 0 for "off".
    _mallopt(_M_PERTURB, 0 if byte is None else 0x100 | (byte ^ 0xFF))


def release_if_grown() -> None:
    """Small blocks that live on fragment the heap, so its free pages are given back now and then."""
    end = _libc.sbrk(0)
    if end > _Heap.end_at_last_trim + _KEPT_BYTES:
        _libc.malloc_trim(0)
        _Heap.end_at_last_trim = _libc.sbrk(0)
