"""Lists the compute operators of PyTorch that a solution calls, from Python or from its C++ extension."""

import contextlib
import functools
import warnings
from collections.abc import Iterator
from typing import Any

import torch
from torch.autograd import profiler_legacy

# Besides views, these only make, copy, cast or describe a tensor.
_PLUMBING = frozenset(
    """empty empty_like empty_strided empty_permuted zeros zeros_like ones ones_like full full_like new_empty
    new_empty_strided new_zeros new_ones new_full scalar_tensor fill_ zero_ copy_ clone contiguous to _to_copy
    type_as resize_ resize_as_ set_ detach_ lift_fresh item _local_scalar_dense is_nonzero result_type
    record_stream pin_memory _unsafe_view view_as reshape_as expand_as broadcast_tensors
    _has_compatible_shallow_copy_type""".split()  # noqa: SIM905
)


@functools.cache
def _computes(name: str) -> bool:
    if name.removeprefix("aten::") in _PLUMBING:
        return False
    schemas = torch._C._jit_get_schemas_for_operator(name.removesuffix("_"))
    aliases = [result.alias_info for schema in schemas for result in schema.returns]
    return not any(alias and not alias.is_write for alias in aliases)


def _is_the_solutions_own(event: Any) -> bool:
    """It is no step of another of PyTorch's operators."""
    parent = event.cpu_parent
    return parent is None or (not parent.name.startswith("aten::") and _is_the_solutions_own(parent))


@contextlib.contextmanager
def listed_in(operators: list[str]) -> Iterator[None]:
    """A dispatch mode would not see inside a custom operator, and would turn torch.compile off."""
    with warnings.catch_warnings():
        # Its successor starts a tracing library, which prints and takes over the device's events.
        warnings.simplefilter("ignore")
        profile = profiler_legacy.profile()
    with profile:
        yield
    called = (event.name for event in profile.function_events or () if _is_the_solutions_own(event))
    operators += [name for name in dict.fromkeys(called) if name.startswith("aten::") and _computes(name)]
